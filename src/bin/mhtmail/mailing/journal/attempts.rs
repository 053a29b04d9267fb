//! Puts attempts on disk, from many connections at once.

use std::sync::Mutex;

use rusqlite::params;

use super::{Journal, State, now};
use crate::failure::{Failure, Result};
use crate::mailing::locked;

const DAY: i64 = 24 * 60 * 60;
const UNANSWERED: &str = "the run ended before the server's answer was recorded";

pub(crate) enum Event {
    /// The message is about to go out. It is uncertain until its `End`.
    Begin {
        record: i64,
        message_id: String,
        recipients: usize,
    },
    End {
        record: i64,
        outcome: State,
        reply: String,
        was_refused: bool,
    },
    /// It stays as it was, and nothing went out.
    Note {
        record: i64,
        reply: String,
    },
}

/// Whoever finds the journal free writes what all connections have brought, so that they share one flush.
pub(crate) struct Log<'a> {
    waiting: Mutex<Vec<Event>>,
    /// After one write has failed, none is trusted.
    journal: Mutex<(&'a mut Journal, Option<Failure>)>,
    account: &'a str,
}

impl<'a> Log<'a> {
    pub(crate) fn new(journal: &'a mut Journal, account: &'a str) -> Self {
        Self { waiting: Mutex::default(), journal: Mutex::new((journal, None)), account }
    }

    pub(crate) fn add(&self, event: Event) {
        locked(&self.waiting).push(event);
    }

    /// Every event added so far is on disk when this returns.
    pub(crate) fn flush(&self) -> Result<()> {
        let (journal, failure) = &mut *locked(&self.journal);
        let events = std::mem::take(&mut *locked(&self.waiting));
        if failure.is_none() && !events.is_empty() {
            *failure = journal.transaction(|| events.iter().try_for_each(|it| journal.apply(it, self.account))).err();
        }
        failure.clone().map_or(Ok(()), Err)
    }
}

impl Journal {
    fn apply(&self, event: &Event, account: &str) -> Result<()> {
        match event {
            Event::Begin { record, message_id, recipients } => {
                let time = now();
                self.run("INSERT INTO usage VALUES (?, ?, ?, ?)", params![record, account, time, recipients])?;
                self.run(
                    "UPDATE messages SET outcome = 'uncertain', attempts = attempts + 1, time = ?, message_id = ?,
                        reply = ? WHERE id = ?",
                    params![time, message_id, UNANSWERED, record],
                )
            }
            Event::End { record, outcome, reply, was_refused } => {
                if *was_refused {
                    let latest = "SELECT rowid FROM usage WHERE message = ? ORDER BY rowid DESC LIMIT 1";
                    self.run(&format!("DELETE FROM usage WHERE rowid = ({latest})"), [record])?;
                }
                self.run(
                    "UPDATE messages SET outcome = ?, reply = ? WHERE id = ?",
                    params![outcome.name(), reply, record],
                )
            }
            Event::Note { record, reply } => {
                self.run("UPDATE messages SET reply = ? WHERE id = ?", params![reply, record])
            }
        }
    }

    /// The recipients that count against the account's daily limit, by the time at which they stop counting.
    pub(crate) fn usage(&self, account: &str) -> Result<Vec<(i64, usize)>> {
        self.collect(
            "SELECT time + ?1, sum(recipients) FROM usage WHERE account = ?2 AND time + ?1 > ?3 GROUP BY time ORDER BY time",
            (DAY, account, now()),
            |row| Ok((row.get(0)?, row.get(1)?)),
        )
    }

    pub(crate) fn forget_old_usage(&self) -> Result<()> {
        self.run("DELETE FROM usage WHERE time <= ?", [now() - DAY])
    }
}
