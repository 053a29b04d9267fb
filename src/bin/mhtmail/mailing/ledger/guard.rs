//! Whether a run is the mailing that it seems to be.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::{Identity, Ledger, Past};
use crate::failure::{Failure, Result};
use crate::mailing::Digest;
use crate::mailing::journal::{Mailing, State, local_time};
use crate::mailing::roll::{Entry, Keys, Roll};
use crate::mailing::schedule::Job;
use crate::{output, report};

impl Ledger {
    /// Stops a run that may mean another mailing than the one that it names.
    pub(in crate::mailing) fn guard(&self, roll: &Roll, due: &[Job]) -> Result<()> {
        if matches!(roll.keys, Keys::MessageId) {
            for entry in self.changed.iter().map(|&at| &roll.entries[at]) {
                let doubt = Failure::new("it has changed since a message with its Message-ID went out");
                let hint = "to send it as a new message, remove its `Message-ID:` line";
                report::doubt(&doubt.in_file(roll.file(entry)).with_hint(hint));
            }
            return Ok(());
        }
        let mailings = self.journal.mailings()?;
        self.refuse_forgotten_name(&mailings, due)?;
        self.refuse_changes(roll)?;
        self.warn_of_forgotten_suppressions(&mailings)?;
        let fingerprints =
            LazyCell::new(|| HashSet::from_iter(due.iter().filter_map(|job| roll.entries[job.entry].fingerprint)));
        let is_other = |other: &Mailing| other.has_begun && self.mailing.as_ref().is_none_or(|own| own.id != other.id);
        let mut others = mailings.iter().rev().filter(|other| is_other(other) && !due.is_empty());
        others.try_for_each(|other| self.refuse_copy(other, roll, &fingerprints))
    }

    /// A file that last went out under `--mailing` does not start, or go back to, the mailing of its own name.
    fn refuse_forgotten_name(&self, mailings: &[Mailing], due: &[Job]) -> Result<()> {
        let Some((file, _)) = self.identity.document.as_ref().filter(|_| !self.identity.is_named) else {
            return Ok(());
        };
        let latest = mailings.iter().rfind(|mailing| mailing.has_begun && mailing.document.as_ref() == Some(file));
        let own = self.mailing.as_ref().filter(|own| own.has_begun);
        let Some(latest) = latest.filter(|latest| own.is_none_or(|own| own.id < latest.id)) else { return Ok(()) };
        let is_repeat = own.map_or(Ok(None), |own| self.knows_document(own))? == Some(true) || due.is_empty();
        if is_repeat && self.changed.is_empty() {
            return Ok(());
        }
        Err(Failure::new(format!("this document's latest mailing is `{}`, and this run names none", latest.name))
            .with_hint(ways_on(latest)))
    }

    fn warn_of_forgotten_suppressions(&self, mailings: &[Mailing]) -> Result<()> {
        let is_new = self.mailing.is_none() && self.identity.suppressions.is_empty();
        let Some(last) = mailings.iter().rfind(|mailing| is_new && mailing.document.is_some()) else { return Ok(()) };
        for file in self.journal.suppressions(last.id)? {
            let message =
                format!("the mailing `{}` left out the addresses in {file}, and this one does not", last.name);
            report::warn(&message, "to leave them out again, add `--suppress` and that file");
        }
        Ok(())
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
        let (mut same_messages, mut same_people, mut is_unfinished) = (0, 0, false);
        self.journal.each(other.id, |record| {
            is_unfinished |= record.state() == State::Pending;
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
        let refuse = |message: String| Err(Failure::new(message).with_hint(ways_on(other)));
        let is_gone = |file: &String| !output::folder_of(self.journal.path()).join(file).exists();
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
            (false, false)
                if is_new && is_unfinished && same_people > 0 && other.document.as_ref().is_some_and(is_gone) =>
            {
                return refuse(format!(
                    "the mailing `{old}` to these people is unfinished and its document is gone: this may be it, renamed"
                ));
            }
            _ => {}
        }
        Ok(())
    }

    fn knows_document(&self, mailing: &Mailing) -> Result<Option<bool>> {
        let known = self.journal.documents(mailing.id)?;
        Ok(self.identity.document.as_ref().map(|(_, digest)| known.contains(&digest.to_string())))
    }
}

fn ways_on(other: &Mailing) -> String {
    format!(
        "to go on with that mailing, add `--mailing {}`\nto mail everybody anew, name another: `--mailing NAME`",
        for_a_shell(&other.name)
    )
}

fn for_a_shell(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
