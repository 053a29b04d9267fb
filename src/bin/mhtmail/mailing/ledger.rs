//! A roll laid beside the journal: who is still due, and whether this is the mailing that it seems to be.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::Path;

use super::journal::{Journal, Mailing, Record, State, local_time};
use super::roll::{Entry, Keys, Roll, Skip};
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
    /// A digest of the document's file.
    pub(crate) document: Option<Digest>,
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
        self.journal.each(mailing.id, |record| {
            self.last_sent = self.last_sent.max(record.time.filter(|_| record.outcome == State::Sent));
            let found = record.key.filter(|_| has_same_keys).map(|key| roll.find(key)).unwrap_or_default();
            for &(at, is_same) in found.iter().filter(|_| record.outcome.has_gone()) {
                let entry = &mut roll.entries[at];
                if !is_same || !(is_merge || entry.to().eq_ignore_ascii_case(record.recipients)) {
                    entry.skip.get_or_insert_with(|| Skip::Invalid(other_recipients(record, is_merge).into()));
                } else if entry.fingerprint.is_some() && entry.fingerprint != Digest::parse(record.fingerprint) {
                    self.changed.push(at);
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

    /// Stops a run that may mean another mailing than the one that it names.
    pub(super) fn guard(&self, roll: &Roll, due: &[Job]) -> Result<()> {
        if matches!(roll.keys, Keys::MessageId) {
            for entry in self.changed.iter().map(|&at| &roll.entries[at]) {
                let doubt = Failure::new("it has changed since a message with its Message-ID went out");
                let hint = "to send it as a new message, remove its `Message-ID:` line";
                report::doubt(&doubt.in_file(roll.file(entry)).with_hint(hint));
            }
            return Ok(());
        }
        self.refuse_changes(roll)?;
        let fingerprints =
            LazyCell::new(|| HashSet::from_iter(due.iter().filter_map(|job| roll.entries[job.entry].fingerprint)));
        let is_other = |other: &Mailing| other.has_begun && self.mailing.as_ref().is_none_or(|own| own.id != other.id);
        let mut others = self.journal.mailings()?.into_iter().rev().filter(|other| is_other(other) && !due.is_empty());
        others.try_for_each(|other| self.refuse_copy(&other, roll, &fingerprints))
    }

    fn refuse_changes(&self, roll: &Roll) -> Result<()> {
        let Some(mailing) = self.mailing.as_ref().filter(|it| it.has_begun && !self.identity.is_resumed) else {
            return Ok(());
        };
        let is_comparable = |(entry, past): (&Entry, &Past)| past.outcome.has_gone() && entry.fingerprint.is_some();
        let what = match self.changed.iter().min().map(|&at| &roll.entries[at]) {
            Some(first) => {
                let (rows, place) = (report::count(self.changed.len(), "row"), roll.place(first));
                format!("{rows} that went out would now get something else ({place}{})", first.to())
            }
            // With none of the rows that went out at hand, only the document can tell.
            None if !roll.entries.iter().zip(&self.past).any(is_comparable)
                && self.knows_document(mailing)? == Some(false) =>
            {
                "its document is another now".into()
            }
            None => return Ok(()),
        };
        let when = self.last_sent.map(|time| format!(" on {}", local_time(time))).unwrap_or_default();
        Err(Failure::new(format!("the mailing `{}` has changed since it was sent{when}: {what}", mailing.name))
            .with_hint(
                "if it is the same mailing, corrected, add `--resume`: only those who have not had it get it\n\
             if it is the next one, name it with `--mailing NAME`: everybody gets it",
            ))
    }

    fn refuse_copy(&self, other: &Mailing, roll: &Roll, fingerprints: &HashSet<Digest>) -> Result<()> {
        let (mut same_messages, mut same_people) = (0, 0);
        self.journal.each(other.id, |record| {
            if record.outcome.has_gone() {
                same_messages +=
                    usize::from(Digest::parse(record.fingerprint).is_some_and(|it| fingerprints.contains(&it)));
                same_people += usize::from(record.key.is_some_and(|key| !roll.find(key).is_empty()));
            }
            Ok(())
        })?;
        let is_new = self.mailing.as_ref().is_none_or(|own| !own.has_begun);
        let (Identity { name, is_named, is_resumed, .. }, old) = (&self.identity, &other.name);
        let go_on = format!("to go on with that mailing, add `--mailing {}`", for_a_shell(old));
        let repeated =
            format!("{} of this run went out already, in the mailing `{old}`", report::count(same_messages, "message"));
        let refuse = |message: String| {
            Err(Failure::new(message)
                .with_hint(format!("{go_on}\nto mail everybody anew, name another: `--mailing NAME`")))
        };
        if *is_resumed && self.mailing.is_none() && same_people > 0 {
            return Err(Failure::new(format!(
                "there is no mailing `{name}` to resume, and `{old}` went to these people"
            ))
            .with_hint(format!("{go_on}\nto start a new one, leave out `--resume`")));
        }
        match (is_named, same_messages > 0) {
            (true, true) if is_new => report::warn(&repeated, "under another name, they go out again"),
            (false, true) => return refuse(repeated),
            (false, false) if is_new && self.knows_document(other)? == Some(true) => {
                return refuse(format!("this document went out already, as the mailing `{old}`"));
            }
            _ => {}
        }
        Ok(())
    }

    fn knows_document(&self, mailing: &Mailing) -> Result<Option<bool>> {
        let known = self.journal.documents(mailing.id)?;
        Ok(self.identity.document.map(|digest| known.contains(&digest.to_string())))
    }

    /// Puts the whole roll into the journal, and gives each job its record.
    pub(super) fn enter(&mut self, roll: &Roll, jobs: &mut [Job]) -> Result<()> {
        let (journal, identity) = (&self.journal, &self.identity);
        let is_due: HashSet<_> = jobs.iter().filter(|job| job.message_id.is_some()).map(|job| job.entry).collect();
        journal.prepare_to_write()?;
        journal.transaction(|| {
            let mailing = journal.begin_mailing(&identity.name, roll.keys.column())?;
            identity.document.iter().try_for_each(|digest| journal.add_document(mailing, &digest.to_string()))?;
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

fn for_a_shell(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
