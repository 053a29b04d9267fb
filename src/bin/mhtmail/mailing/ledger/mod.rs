//! A roll laid beside the journal: who is still due, and whether this is the mailing that it seems to be.

mod guard;

use std::collections::HashSet;
use std::path::Path;

use super::journal::{Journal, Mailing, Record, State};
use super::roll::{Keys, Roll, Skip};
use super::schedule::Job;
use super::{Counts, Digest, RunArgs};
use crate::failure::{Failure, Result};
use crate::report;

const UNLISTED: &str = "no longer in the list";

/// What a run says about its mailing.
#[derive(Default)]
pub(crate) struct Identity {
    pub(crate) name: String,
    /// Whether the user chose the name.
    pub(crate) is_named: bool,
    pub(crate) is_resumed: bool,
    /// The document's file, as the journal names it, and a digest of it.
    pub(crate) document: Option<(String, Digest)>,
    pub(crate) suppressions: Vec<String>,
}

/// What the journal has on one entry.
#[derive(Default, Clone)]
struct Past {
    record: Option<i64>,
    outcome: State,
    was_tried: bool,
    /// Kept only for an uncertain message.
    message_id: Option<Box<str>>,
}

pub(crate) struct Ledger {
    pub(super) journal: Journal,
    pub(crate) identity: Identity,
    /// As it was before this run.
    mailing: Option<Mailing>,
    /// For each entry of the roll.
    past: Vec<Past>,
    /// The records that no entry matches: those worth keeping, and the others.
    unlisted: Vec<i64>,
    stale: Vec<i64>,
    /// The entries that have gone out, and would now be different.
    changed: Vec<usize>,
    pub(super) last_sent: Option<i64>,
}

impl Ledger {
    /// Takes the journal for this run alone.
    pub(crate) fn hold(path: &Path, identity: Identity, keys: &Keys) -> Result<Self> {
        let journal = Journal::hold(path)?;
        let mailing = journal.mailing(&identity.name)?;
        if let Some(begun) = mailing.as_ref().filter(|it| it.has_begun && it.key_column.as_deref() != keys.column()) {
            let (how, mend) = match begun.key_column.as_deref() {
                None => ("its rows by their address".into(), "use `merge` without `--key`".into()),
                column if column == Keys::MessageId.column() => ("saved files".into(), "use `send`".into()),
                Some(column) => (format!("its rows by the column `{column}`"), format!("use `merge --key {column}`")),
            };
            return Err(Failure::new(format!("the mailing `{}` knows {how}, and that cannot change", begun.name))
                .with_hint(format!("{mend}, or start another mailing with `--mailing NAME`")));
        }
        let (past, unlisted, stale, changed) = Default::default();
        Ok(Self { journal, identity, mailing, past, unlisted, stale, changed, last_sent: None })
    }

    pub(crate) fn remembered_suppressions(&self) -> Result<Vec<String>> {
        self.mailing.as_ref().map_or(Ok(Vec::new()), |mailing| self.journal.suppressions(mailing.id))
    }

    /// Finds each entry's record. An entry that would reach somebody a second time becomes invalid.
    pub(crate) fn compare(&mut self, roll: &mut Roll) -> Result<()> {
        self.past = vec![Past::default(); roll.entries.len()];
        let Some(mailing) = &self.mailing else { return Ok(()) };
        let has_same_keys = mailing.key_column.as_deref() == roll.keys.column();
        let (is_merge, mut dropped) = (!matches!(roll.keys, Keys::MessageId), 0);
        // Who got the message of a key that is now somebody else's, as when a running number has moved.
        let (mut displaced, mut passed_over) = (HashSet::new(), Vec::new());
        self.journal.each(mailing.id, |record| {
            self.last_sent = self.last_sent.max(record.time.filter(|_| record.outcome == State::Sent));
            let found = record.key.filter(|_| has_same_keys).map(|key| roll.find(key)).unwrap_or_default();
            for &(at, is_same) in found.iter().filter(|_| record.outcome.has_gone()) {
                let entry = &mut roll.entries[at];
                if !is_same || !(is_merge || entry.to().eq_ignore_ascii_case(record.recipients)) {
                    entry.skip.get_or_insert_with(|| Skip::Invalid(other_recipients(record, is_merge).into()));
                } else if entry.fingerprint.is_some() && entry.fingerprint != Digest::parse(record.fingerprint) {
                    self.changed.push(at);
                    if !entry.to().eq_ignore_ascii_case(record.recipients) && matches!(roll.keys, Keys::Column(_)) {
                        displaced.insert(record.recipients.to_lowercase());
                        passed_over.push((at, record.recipients.to_owned()));
                    }
                }
            }
            match found.iter().find(|&&(at, is_same)| is_same && !self.past[at].outcome.has_gone()) {
                Some(&(at, _)) => {
                    let Record { id, outcome, attempts, message_id, .. } = *record;
                    let message_id = message_id.filter(|_| outcome == State::Uncertain).map(Box::from);
                    self.past[at] = Past { record: Some(id), outcome, was_tried: attempts > 0, message_id };
                }
                None if !has_same_keys => self.stale.push(record.id),
                None if !is_merge || record.skipped == Some(UNLISTED) => {}
                None if record.attempts == 0 && record.skipped.is_some() => self.stale.push(record.id),
                None => {
                    dropped += usize::from(record.state() == State::Pending);
                    self.unlisted.push(record.id);
                }
            }
            Ok(())
        })?;
        for (entry, past) in roll.entries.iter_mut().zip(&self.past).filter(|_| !displaced.is_empty()) {
            if !past.outcome.has_gone() && displaced.contains(&entry.to().to_lowercase()) {
                let fault =
                    Failure::new(format!("{} has had this mailing, under a key that another row has now", entry.to()));
                entry.skip.get_or_insert(Skip::Invalid(fault.with_hint("give each row the key that it had").into()));
            }
        }
        for (entry, earlier) in passed_over.iter().map(|(at, earlier)| (&roll.entries[*at], earlier)) {
            let message =
                format!("{}this row's key went to {earlier}, so {} gets nothing", roll.place(entry), entry.to());
            report::warn(&message, "to mail this row, give it a key that no row has had");
        }
        if dropped > 0 {
            let message =
                format!("the list no longer has {}, which will not be mailed", report::count(dropped, "pending row"));
            report::warn(&message, "`mhtmail status` names them");
        }
        Ok(())
    }

    /// The messages to send. One that was refused before comes last, so that it cannot hold up the others for good.
    pub(super) fn due(&self, roll: &Roll, args: &RunArgs) -> Vec<Job> {
        let mut due: Vec<_> = roll.ready().map(|(at, _)| at).filter(|&at| args.wants(self.past[at].outcome)).collect();
        due.sort_by_key(|&at| self.past[at].was_tried);
        due.into_iter().map(|at| Job::new(at, &roll.entries[at], self.past[at].message_id.clone())).collect()
    }

    pub(super) fn sent_before(&self) -> usize {
        self.past.iter().filter(|past| past.outcome == State::Sent).count()
    }

    /// Puts the whole roll into the journal, and gives each job its record.
    pub(super) fn enter(&mut self, roll: &Roll, jobs: &mut [Job]) -> Result<()> {
        let (journal, identity) = (&self.journal, &self.identity);
        let is_due: HashSet<_> = jobs.iter().filter(|job| job.message_id.is_some()).map(|job| job.entry).collect();
        journal.prepare_to_write()?;
        journal.transaction(|| {
            let mailing = journal.begin_mailing(&identity.name, roll.keys.column())?;
            identity
                .document
                .iter()
                .try_for_each(|(file, digest)| journal.add_document(mailing, file, &digest.to_string()))?;
            journal.set_suppressions(mailing, &identity.suppressions)?;
            journal.forget_old_usage()?;
            self.stale.iter().try_for_each(|&record| journal.forget(record))?;
            self.unlisted.iter().try_for_each(|&record| journal.mark_unlisted(record, UNLISTED))?;
            for (at, (entry, past)) in roll.entries.iter().zip(&mut self.past).enumerate() {
                let (file, skipped) = (roll.file(entry).to_string_lossy(), entry.why_skipped());
                let record = Record {
                    key: entry.key.as_deref(),
                    file: &file,
                    line: entry.line,
                    // The journal goes on saying where a message really went.
                    recipients: if past.outcome.has_gone() && !is_due.contains(&at) { "" } else { entry.to() },
                    fingerprint: &entry.fingerprint.map(|digest| digest.to_string()).unwrap_or_default(),
                    skipped: skipped.as_deref(),
                    ..Record::default()
                };
                match past.record {
                    Some(id) => journal.revise(&Record { id, ..record })?,
                    None => past.record = Some(journal.add(mailing, &record)?),
                }
            }
            Ok(())
        })?;
        jobs.iter_mut().for_each(|job| job.record = self.past[job.entry].record.unwrap_or_default());
        Ok(())
    }

    /// The whole mailing's counts; for saved files, those of the files that this run was given.
    pub(super) fn counts(&self, roll: &Roll) -> Result<Counts> {
        let given = || self.past.iter().filter_map(|past| past.record).collect::<HashSet<_>>();
        let (given, mut counts) = (matches!(roll.keys, Keys::MessageId).then(given), Counts::default());
        if let Some(mailing) = self.journal.mailing(&self.identity.name)? {
            self.journal.each(mailing.id, |record| {
                counts[record.state()] += usize::from(given.as_ref().is_none_or(|given| given.contains(&record.id)));
                Ok(())
            })?;
        }
        Ok(counts)
    }
}

fn other_recipients(record: &Record, is_merge: bool) -> Failure {
    match is_merge {
        true => Failure::new(format!("this mailing has gone to {}, and this row would repeat it", record.recipients))
            .with_hint("give those who have not had it a row of their own"),
        false => Failure::new(format!("a message with its Message-ID has gone to others: {}", record.recipients))
            .with_hint("to send it as a new message, remove its `Message-ID:` line"),
    }
}
