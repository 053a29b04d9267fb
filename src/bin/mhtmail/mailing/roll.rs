//! The messages of one run as they were checked, each known by its key.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mhtmail::Mailbox;

use super::journal::{SUPPRESSED, State};
use super::{Counts, Digest};
use crate::failure::{Failure, Result};
use crate::report;

const SEPARATOR: &str = ", ";

/// What tells one message of a mailing from another.
#[derive(Clone)]
pub(crate) enum Keys {
    Address,
    Column(String),
    MessageId,
}

impl Keys {
    /// As the journal stores it. No column's name has a hyphen.
    pub(super) fn column(&self) -> Option<&str> {
        match self {
            Self::Address => None,
            Self::Column(name) => Some(name),
            Self::MessageId => Some("Message-ID"),
        }
    }

    /// What a key lays claim to: each of its addresses, in any letter case. A spreadsheet drops a number's zeros.
    fn claims<'a>(&self, key: &'a str) -> impl Iterator<Item = (&'a str, Digest)> + use<'a> {
        let parts = key.splitn(if matches!(self, Self::Address) { usize::MAX } else { 1 }, SEPARATOR);
        let is_exact = matches!(self, Self::MessageId);
        parts.map(move |part| match part.bytes().all(|b| b.is_ascii_digit()) {
            _ if is_exact => (part, Digest::of(part)),
            true => (part, Digest::of(part.trim_start_matches('0'))),
            false => (part, Digest::of(part.to_lowercase())),
        })
    }

    fn digests(&self, key: Option<&str>) -> Vec<Digest> {
        key.into_iter().flat_map(|key| self.claims(key)).map(|(_, digest)| digest).collect()
    }
}

/// The addresses as one text, the same in any order.
pub(crate) fn addresses<'a>(mailboxes: impl IntoIterator<Item = &'a Mailbox>) -> Box<str> {
    let mut addresses: Vec<_> = mailboxes.into_iter().map(Mailbox::address).collect();
    addresses.sort_by_cached_key(|address| address.to_lowercase());
    addresses.dedup_by(|a, b| a.eq_ignore_ascii_case(b));
    addresses.join(SEPARATOR).into()
}

#[derive(Default)]
pub(crate) struct Entry {
    /// Its place among the rows or the files.
    pub(crate) index: usize,
    pub(crate) line: Option<usize>,
    pub(crate) key: Option<Box<str>>,
    /// Whom it is for, if the key does not say so.
    pub(crate) to: Option<Box<str>>,
    /// How many get it, copies included.
    pub(crate) recipients: usize,
    /// Of what they get, where a run needs to know.
    pub(crate) fingerprint: Option<Digest>,
    /// Of its source, which an exact repeat shares.
    pub(crate) data: Option<Digest>,
    pub(crate) skip: Option<Skip>,
}

pub(crate) enum Skip {
    Suppressed,
    Invalid(Arc<Failure>),
}

impl Entry {
    pub(crate) fn to(&self) -> &str {
        self.to.as_deref().or(self.key.as_deref()).unwrap_or_default()
    }

    fn fault(&self) -> Option<&Arc<Failure>> {
        match &self.skip {
            Some(Skip::Invalid(fault)) => Some(fault),
            _ => None,
        }
    }

    pub(super) fn why_skipped(&self) -> Option<String> {
        let invalid = self.fault().map(|fault| format!("invalid: {}", fault.message));
        invalid.or_else(|| self.skip.as_ref().map(|_| SUPPRESSED.into()))
    }
}

pub(crate) struct Roll {
    pub(super) keys: Keys,
    /// The list, or a file for each message.
    files: Vec<PathBuf>,
    pub(super) entries: Vec<Entry>,
    owners: HashMap<Digest, usize>,
    /// The exact repeats, which have no entry.
    repeats: usize,
    /// One slip in the document can make every row invalid, and is kept once.
    last_fault: Option<Arc<Failure>>,
}

impl Roll {
    pub(crate) fn new(keys: Keys, files: Vec<PathBuf>, count: usize) -> Self {
        let (entries, owners) = (Vec::with_capacity(count), HashMap::with_capacity(count));
        Self { keys, files, entries, owners, repeats: 0, last_fault: None }
    }

    /// Adds a message. If its key is taken, it is a repeat or invalid.
    pub(crate) fn add(&mut self, mut entry: Entry) {
        let claims: Vec<_> = self.keys.claims(entry.key.as_deref().unwrap_or_default()).collect();
        match claims.iter().find_map(|(part, claim)| Some((part, &self.entries[*self.owners.get(claim)?]))) {
            None => {
                self.owners.extend(claims.into_iter().map(|(_, claim)| (claim, self.entries.len())));
                self.entries.push(entry);
            }
            Some((_, first)) if first.data == entry.data => self.repeats += 1,
            Some((part, first)) if entry.skip.is_none() => {
                let clash = self.clash(part, first);
                self.add_invalid(entry, clash);
            }
            Some(_) => {
                entry.to = entry.to.or(entry.key.take());
                self.entries.push(entry);
            }
        }
    }

    pub(crate) fn add_invalid(&mut self, mut entry: Entry, fault: Failure) {
        let last = self.last_fault.take().filter(|last| said(last) == said(&fault));
        let fault = self.last_fault.insert(last.unwrap_or_else(|| Arc::new(fault))).clone();
        entry.skip = Some(Skip::Invalid(fault));
        self.entries.push(entry);
    }

    /// Lets invalid rows have the keys that no valid row took, so that the journal still knows them.
    pub(crate) fn finish(mut self) -> Self {
        for (at, entry) in self.entries.iter_mut().enumerate().filter(|(_, entry)| entry.fault().is_some()) {
            let claims = self.keys.digests(entry.key.as_deref());
            if claims.iter().any(|claim| self.owners.contains_key(claim)) {
                let key = entry.key.take();
                entry.to = entry.to.take().or(key);
            } else {
                self.owners.extend(claims.into_iter().map(|claim| (claim, at)));
            }
        }
        self
    }

    fn clash(&self, key: &str, first: &Entry) -> Failure {
        let line = first.line.unwrap_or_default();
        match &self.keys {
            Keys::Address => Failure::new(format!("{key} is on line {line} too, with other data"))
                .with_hint("keep one of the two; if each should get a message, tell rows apart with `--key COLUMN`"),
            Keys::Column(name) => Failure::new(format!("the {name} `{key}` is on line {line} too, with other data"))
                .with_hint("give each row a key of its own"),
            Keys::MessageId => {
                Failure::new(format!("it has the Message-ID of {}, and other content", self.file(first).display()))
                    .with_hint("remove its `Message-ID:` line, and it gets a new one")
            }
        }
    }

    /// The entries that share anything with a key of the journal's, and whether each has just that key.
    pub(super) fn find(&self, key: &str) -> Vec<(usize, bool)> {
        let claims = self.keys.digests(Some(key));
        let mut found: Vec<_> = claims.iter().filter_map(|claim| self.owners.get(claim).copied()).collect();
        found.dedup();
        let is_same = |at: usize| self.keys.digests(self.entries[at].key.as_deref()) == claims;
        found.into_iter().map(|at| (at, is_same(at))).collect()
    }

    pub(super) fn file(&self, entry: &Entry) -> &Path {
        &self.files[if entry.line.is_some() { 0 } else { entry.index }]
    }

    /// `list.csv:7: `.
    pub(super) fn place(&self, entry: &Entry) -> String {
        report::place(Some(self.file(entry)), entry.line)
    }

    /// The entries that are not left out, with their positions.
    pub(crate) fn ready(&self) -> impl Iterator<Item = (usize, &Entry)> {
        self.entries.iter().enumerate().filter(|(_, entry)| entry.skip.is_none())
    }

    pub(crate) fn invalid(&self) -> usize {
        self.entries.iter().filter_map(Entry::fault).count()
    }

    /// How many rows get no message, and why.
    pub(crate) fn left_out(&self) -> impl Iterator<Item = (usize, &'static str)> {
        let suppressed = self.entries.iter().filter(|entry| matches!(entry.skip, Some(Skip::Suppressed))).count();
        let all = [(self.invalid(), "invalid"), (suppressed, "suppressed"), (self.repeats, "repeated")];
        all.into_iter().filter(|(count, _)| *count > 0)
    }

    /// The counts of a run that has no journal.
    pub(crate) fn counts(&self) -> Counts {
        let state = |entry: &Entry| if entry.skip.is_some() { State::Skipped } else { State::Pending };
        self.entries.iter().map(state).collect()
    }

    /// Lists every invalid entry, and fails unless they are to be skipped.
    pub(crate) fn report_invalid(&self, is_skipping: bool) -> Result<()> {
        let (mut groups, mut places) = (Vec::<(&Failure, Vec<&Entry>)>::new(), HashMap::new());
        for (entry, fault) in self.entries.iter().filter_map(|entry| Some((entry, entry.fault()?))) {
            let at = *places.entry((said(fault), self.file(entry))).or_insert(groups.len());
            groups.extend((at == groups.len()).then(|| (&**fault, Vec::new())));
            groups[at].1.push(entry);
        }
        let mut hints = HashSet::new();
        for (fault, entries) in &groups {
            let hint = fault.hint.clone().filter(|hint| hints.insert(hint.clone()));
            let placed = Failure { hint, ..self.placed(fault, entries) };
            if is_skipping { report::doubt(&placed) } else { report::failure(&placed) }
        }
        let (noun, hint) = match self.keys {
            Keys::MessageId => ("file", "mend them, or leave them out"),
            _ if self.ready().next().is_none() => ("row", "mend the list or the document"),
            _ => ("row", "mend them, or go on without them: `--skip-invalid`"),
        };
        match self.invalid() {
            0 => Ok(()),
            invalid if is_skipping && invalid < self.entries.len() => Ok(()),
            invalid => {
                let (all, verb) = (report::count(self.entries.len(), noun), if invalid == 1 { "is" } else { "are" });
                Err(Failure::new(format!("{invalid} of {all} {verb} invalid, so nothing was done")).with_hint(hint))
            }
        }
    }

    fn placed(&self, fault: &Failure, entries: &[&Entry]) -> Failure {
        let (first, file) = (entries[0], self.file(entries[0]));
        let Some(line) = first.line else { return fault.clone().in_file(file) };
        let mut message = format!("{}{}", report::place(fault.file.as_deref(), fault.line), fault.message);
        if entries.len() > 1 {
            message += &format!(" (on lines {})", ranges(entries.iter().filter_map(|entry| entry.line)));
        }
        Failure::new(message).in_file(file).on_line(line)
    }
}

fn said(fault: &Failure) -> (&str, Option<&Path>, Option<usize>) {
    (&fault.message, fault.file.as_deref(), fault.line)
}

/// `2, 3, 7-12`.
fn ranges(lines: impl Iterator<Item = usize>) -> String {
    let lines: Vec<_> = lines.collect();
    let spelled = lines.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, _, _, _, .., last] => format!("{first}-{last}"),
        _ => run.iter().map(usize::to_string).collect::<Vec<_>>().join(", "),
    });
    spelled.collect::<Vec<_>>().join(", ")
}
