//! Puts attempts on disk, from many connections at once.

use std::borrow::BorrowMut;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rusqlite::params;

use super::{Journal, now};
use crate::base::cache::lock;
use crate::base::error::{Error, ErrorKind, Result};
use crate::mailing::State;
use crate::mailing::inbox::mailto_of;
use crate::mailing::keys::join_addresses;
use crate::message::Message;

const DAY: i64 = 24 * 60 * 60;
const UNANSWERED: &str = "the run ended before the server's answer was recorded";
/// So many transactions make a log of about 4 MB.
const WRITES_PER_CHECKPOINT: usize = 500;

/// A message that is about to pass the point of no return. It is uncertain until its answer is recorded.
pub(in crate::mailing) struct Attempt {
    pub(in crate::mailing) record: i64,
    /// For a second copy of an uncertain message, how often that was tried. Otherwise it must be pending.
    pub(in crate::mailing) uncertain_attempts: Option<usize>,
    pub(in crate::mailing) message_id: String,
    pub(in crate::mailing) envelope: String,
    pub(in crate::mailing) unsubscribe: Option<String>,
    pub(in crate::mailing) recipients: usize,
}

impl Attempt {
    /// That of a pending record.
    pub(in crate::mailing) fn of(record: i64, message: &Message) -> Self {
        Self {
            record,
            uncertain_attempts: None,
            message_id: message.id().unwrap_or_default().to_owned(),
            envelope: join_addresses(message.recipients()),
            unsubscribe: mailto_of(message),
            recipients: message.recipients().len(),
        }
    }
}

pub(in crate::mailing) enum Change {
    /// An attempt is sent, or stays uncertain.
    Answer { record: i64, outcome: State, reply: String },
    /// Nobody got it. `was_committed` says whether that was found after its [`Attempt`] was recorded.
    Refusal { record: i64, outcome: State, reply: String, was_committed: bool, is_doubtful: bool },
    /// Its doubtful refusal was about it after all.
    Failure { record: i64 },
    /// It stays as it was, and nothing went out.
    Note { record: i64, reply: String },
    /// Its copy is in Sent.
    Copied { record: i64 },
}

/// Whoever finds the journal free writes what all connections have brought, so that they share one flush.
pub(in crate::mailing) struct Log<J> {
    waiting: Mutex<Waiting>,
    writer: Mutex<Writer<J>>,
}

#[derive(Default)]
struct Waiting {
    changes: Vec<Change>,
    attempts: Vec<Attempt>,
    /// Which of these attempts are on disk. One of their connections writes them all. The others wait here, and not for
    /// the writer, which may be busy with the next flush by then.
    begun: Arc<OnceLock<Vec<i64>>>,
}

struct Writer<J> {
    journal: J,
    account: String,
    is_flushing: bool,
    writes: usize,
    /// After one write has failed, none is trusted.
    error: Option<Error>,
    /// The files were tampered with. Answers are still written, but no attempt.
    tampering: Option<Error>,
}

impl<J: BorrowMut<Journal>> Log<J> {
    pub(in crate::mailing) fn new(journal: J, account: &str) -> Self {
        let writer =
            Writer { journal, account: account.to_owned(), is_flushing: true, writes: 0, error: None, tampering: None };
        Self { waiting: Mutex::default(), writer: Mutex::new(writer) }
    }

    /// When this succeeds, the message was still due, and the attempt survives a power cut.
    pub(in crate::mailing) fn begin(&self, attempt: Attempt) -> Result<()> {
        let record = attempt.record;
        let begun = {
            let mut waiting = lock(&self.waiting);
            waiting.attempts.push(attempt);
            Arc::clone(&waiting.begun)
        };
        let begun = begun.get_or_init(|| {
            let mut writer = lock(&self.writer);
            let Waiting { changes, attempts, .. } = self.take_waiting();
            writer.write(&changes, &attempts)
        });
        self.write_changes_if_free();
        if begun.contains(&record) { Ok(()) } else { Err(self.with_writer(|writer| writer.why_not_begun())) }
    }

    /// When this succeeds, the change survives a kill. After a power cut, its message may be uncertain instead.
    pub(in crate::mailing) fn record(&self, change: Change) -> Result<()> {
        lock(&self.waiting).changes.push(change);
        self.with_writer(|writer| {
            writer.write(&self.take_changes(), &[]);
            writer.error.clone().map_or(Ok(()), Err)
        })
    }

    /// Like `record`, but if another connection is writing, it leaves the change to that one. The change is still written
    /// no later than this connection's next attempt. An error shows then, or in [`error`](Self::error).
    pub(in crate::mailing) fn record_soon(&self, change: Change) {
        lock(&self.waiting).changes.push(change);
        self.write_changes_if_free();
    }

    /// Why a write has failed, if one has.
    pub(in crate::mailing) fn error(&self) -> Option<Error> {
        self.with_writer(|writer| writer.error.clone())
    }

    /// Reads or changes the journal between attempts, in one transaction that survives a kill.
    pub(in crate::mailing) fn transaction<T>(&self, change: impl FnOnce(&Journal) -> Result<T>) -> Result<T> {
        self.with_writer(|writer| {
            if let Some(error) = &writer.error {
                return Err(error.clone());
            }
            writer.transaction(false, change).inspect_err(|error| writer.error = Some(error.clone()))
        })
    }

    /// Whether it takes no more attempts.
    pub(in crate::mailing) fn has_failed(&self) -> bool {
        self.with_writer(|writer| writer.error.is_some() || writer.tampering.is_some())
    }

    pub(in crate::mailing) fn into_journal(self) -> J {
        self.writer.into_inner().unwrap_or_else(PoisonError::into_inner).journal
    }

    /// Whoever lets go of the writer looks for the changes that were left to it meanwhile.
    fn with_writer<T>(&self, work: impl FnOnce(&mut Writer<J>) -> T) -> T {
        let value = work(&mut lock(&self.writer));
        self.write_changes_if_free();
        value
    }

    fn write_changes_if_free(&self) {
        while self.has_changes_alone() {
            let Ok(mut writer) = self.writer.try_lock() else { return };
            writer.write(&self.take_changes(), &[]);
        }
    }

    /// An attempt that waits takes the changes along, in its own transaction.
    fn has_changes_alone(&self) -> bool {
        let waiting = lock(&self.waiting);
        !waiting.changes.is_empty() && waiting.attempts.is_empty()
    }

    fn take_changes(&self) -> Vec<Change> {
        std::mem::take(&mut lock(&self.waiting).changes)
    }

    /// The lock ends here, so that others can queue during the write.
    fn take_waiting(&self) -> Waiting {
        std::mem::take(&mut lock(&self.waiting))
    }
}

impl<J: BorrowMut<Journal>> Writer<J> {
    fn why_not_begun(&self) -> Error {
        self.error.clone().or_else(|| self.tampering.clone()).unwrap_or_else(|| {
            Error::new(
                ErrorKind::Journal,
                "another program changed the record of a message that was about to be sent, so the run stops",
            )
            .in_file(self.journal.borrow().path())
            .with_hint("repeat the command")
        })
    }

    /// Returns the records whose attempts are on disk now.
    fn write(&mut self, changes: &[Change], attempts: &[Attempt]) -> Vec<i64> {
        let attempts = if attempts.is_empty() || self.is_intact() { attempts } else { &[] };
        if self.error.is_some() || (changes.is_empty() && attempts.is_empty()) {
            return Vec::new();
        }
        self.try_write(changes, attempts).unwrap_or_else(|error| {
            self.error = Some(error);
            Vec::new()
        })
    }

    fn try_write(&mut self, changes: &[Change], attempts: &[Attempt]) -> Result<Vec<i64>> {
        let account = self.account.clone();
        self.transaction(!attempts.is_empty(), |journal| {
            changes.iter().try_for_each(|change| journal.apply(change))?;
            let mut begun = Vec::new();
            for attempt in attempts {
                if journal.begin(attempt, &account)? {
                    begun.push(attempt.record);
                }
            }
            Ok(begun)
        })
    }

    fn transaction<T>(&mut self, needs_flush: bool, change: impl FnOnce(&Journal) -> Result<T>) -> Result<T> {
        let journal = self.journal.borrow();
        if self.is_flushing != needs_flush {
            let pragma = if needs_flush { "PRAGMA synchronous = FULL" } else { "PRAGMA synchronous = NORMAL" };
            journal.ask(|db| db.execute_batch(pragma))?;
            self.is_flushing = needs_flush;
        }
        let value = journal.transaction(|| change(journal))?;

        self.writes += 1;
        if self.writes.is_multiple_of(WRITES_PER_CHECKPOINT) && self.is_intact() {
            // What was written holds, even if nothing more can be.
            self.error = self.journal.borrow_mut().checkpoint().err();
        }
        Ok(value)
    }

    fn is_intact(&mut self) -> bool {
        if self.tampering.is_none() {
            self.tampering = self.journal.borrow_mut().verify().err();
        }
        self.tampering.is_none()
    }
}

impl Journal {
    /// Returns whether the message was still due.
    fn begin(&self, attempt: &Attempt, account: &str) -> Result<bool> {
        let Attempt { record, uncertain_attempts, message_id, envelope, unsubscribe, recipients } = attempt;
        let time = now();
        let changed = self.change(
            "UPDATE messages SET outcome = 'uncertain', attempts = attempts + 1, doubtful = 0, time = ?1, message_id = ?2,
                reply = ?3, account = ?4, envelope = ?5, unsubscribe = ?8
            WHERE id = ?6 AND skipped IS NULL AND iif(?7 IS NULL, outcome = 'pending', outcome = 'uncertain' AND attempts = ?7)",
            params![time, message_id, UNANSWERED, account, envelope, record, uncertain_attempts, unsubscribe],
        )?;
        if changed > 0 {
            self.run("INSERT INTO usage VALUES (?, ?, ?, ?)", params![record, account, time, recipients])?;
        }
        Ok(changed > 0)
    }

    fn apply(&self, change: &Change) -> Result<()> {
        match change {
            Change::Answer { record, outcome, reply } => self
                .run("UPDATE messages SET outcome = ?, reply = ? WHERE id = ?", params![outcome.name(), reply, record]),
            Change::Refusal { record, outcome, reply, was_committed: true, is_doubtful } => {
                let latest = "SELECT rowid FROM usage WHERE message = ? ORDER BY rowid DESC LIMIT 1";
                self.run(&format!("DELETE FROM usage WHERE rowid = ({latest})"), [record])?;
                self.run(
                    "UPDATE messages SET outcome = ?, reply = ?, doubtful = ? WHERE id = ?",
                    params![outcome.name(), reply, is_doubtful, record],
                )
            }
            Change::Refusal { record, outcome: State::Uncertain, reply, .. } | Change::Note { record, reply } => {
                self.run("UPDATE messages SET reply = ? WHERE id = ? AND outcome != 'sent'", params![reply, record])
            }
            Change::Refusal { record, outcome, reply, is_doubtful, .. } => self.run(
                "UPDATE messages SET outcome = ?, reply = ?, doubtful = ?, attempts = attempts + 1, time = ?
                WHERE id = ? AND outcome = 'pending'",
                params![outcome.name(), reply, is_doubtful, now(), record],
            ),
            Change::Copied { record } => self.run("UPDATE messages SET copied = ? WHERE id = ?", (now(), record)),
            Change::Failure { record } => self.run(
                "UPDATE messages SET outcome = 'failed', doubtful = 0 WHERE id = ? AND outcome = 'pending'",
                [record],
            ),
        }
    }

    /// The addresses of a message that this account's server has accepted, if there is one.
    pub(in crate::mailing) fn accepted_before(&self, account: &str) -> Result<Option<String>> {
        let sql = "SELECT recipients FROM messages
            WHERE outcome = 'sent' AND attempts > 0 AND coalesce(account, ?1) = ?1 ORDER BY id DESC LIMIT 1";
        Ok(self.collect(sql, [account], |row| row.get(0))?.pop())
    }

    /// The recipients that count against the account's daily limit, by the time at which they stop counting.
    pub(in crate::mailing) fn usage(&self, account: &str) -> Result<Vec<(i64, usize)>> {
        self.collect(
            "SELECT time + ?1, sum(recipients) FROM usage WHERE account = ?2 AND time + ?1 > ?3 GROUP BY time ORDER BY time",
            (DAY, account, now()),
            |row| Ok((row.get(0)?, row.get(1)?)),
        )
    }

    pub(in crate::mailing) fn forget_old_usage(&self) -> Result<()> {
        self.run("DELETE FROM usage WHERE time <= ?", [now() - DAY])
    }
}
