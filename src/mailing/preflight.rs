//! Makes every message once before any goes out, to find what is wrong while nothing is lost.

use std::fmt;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use super::batch::{Batch, Entry, Label};
use super::deliver::Delivery;
use super::event::{Event, Report};
use super::held_back::HeldBack;
use super::invitations::Invitations;
use super::keys::Keys;
use super::schedule::{Job, Schedule};
use super::source::{Checked, Source, Verdict};
use super::standing::{Standing, Standings};
use super::tally::{Finding, Tally};
use super::{Counts, Pace, State, Summary, left_out, parallel};
use crate::base::error::{Error, ErrorKind, Result};
use crate::message::Message;
use crate::message::protection::{Protector, Unprotected};
use crate::mime::address::Mailbox;
use crate::transport::Transport;

/// Many more warnings would bury everything else.
const MOST_WARNINGS: usize = 20;

/// The caller's own rule for each message. It also gets the first valid message.
pub(super) type Rule = dyn Fn(&Message, &Message) -> Result<()> + Send + Sync;
type Signer = dyn Fn(Message) -> Result<Message> + Send + Sync;

/// A mailing whose messages have all been made and checked. It can save them, or send some as a test.
pub struct Preflight {
    pub(super) source: Box<dyn Source>,
    pub(super) batch: Batch,
    pub(super) invitations: Invitations,
    /// The first valid message.
    sample: Option<Message>,
    /// Who gets a copy of every message, and in which field.
    copies: Vec<(&'static str, Mailbox)>,
    /// The rows that have no entry of their own.
    pub(super) merged: Standings,
    pub(super) findings: Vec<Finding>,
    pub(super) limit: usize,
    pub(super) protector: Protector,
    signer: Option<Box<Signer>>,
}

impl Preflight {
    /// Checks every message, and reports the warnings.
    pub(super) fn run(
        source: Box<dyn Source>,
        rule: Option<&Rule>,
        held_back: &HeldBack,
        limit: usize,
        report: Report<'_>,
    ) -> Result<Self> {
        let total = source.len();
        let mut collector = Collector {
            source: &*source,
            rule,
            batch: Batch::new(source.keys(), source.files(), total),
            sample: None,
            copies: Vec::new(),
            merged: Standings::default(),
            tally: Tally::default(),
            invitations: Invitations::default(),
        };
        parallel::in_order(
            total,
            |index| source.check(index),
            |checked| {
                let (label, verdict) = checked?;
                report(Event::Checked { done: label.index + 1, total });
                collector.add(label, verdict)
            },
        )?;
        source.finish_checking()?;
        let Collector { mut batch, sample, copies, merged, tally, invitations, .. } = collector;
        batch.finish();

        let valid = batch.ready().count();
        let mut warnings = source.warnings();
        warnings.extend(held_back.near_misses(&batch, sample.as_ref()));
        warnings.extend([left_out::nobody(&batch), left_out::line_without_address(&batch)].into_iter().flatten());
        let mut findings: Vec<_> = warnings.into_iter().map(Finding::of_the_whole).collect();
        let mut of_rows = tally.finish(&batch, valid);
        let of_the_whole =
            sample.as_ref().map(|sample| source.warnings_of_the_whole(sample, valid)).unwrap_or_default();
        of_rows.retain(|finding| of_the_whole.iter().all(|other| other.code() != finding.warning.code()));
        let told = findings.iter().chain(of_rows.iter().take(MOST_WARNINGS)).map(|finding| &finding.warning);
        for warning in told.chain(&of_the_whole) {
            report(Event::Warning(warning));
        }
        findings.extend(of_rows);
        findings.extend(of_the_whole.into_iter().map(Finding::of_the_whole));
        Ok(Self {
            source,
            batch,
            invitations,
            sample,
            copies,
            merged,
            findings,
            limit,
            protector: Protector::default(),
            signer: None,
        })
    }

    /// The first valid message, unsigned, and perhaps under a stand-in Message-ID. If it is to be encrypted, it has no body.
    pub fn sample(&self) -> Option<&Message> {
        self.sample.as_ref()
    }

    /// The addresses of each valid message, in the list's order, with `, ` between those of one message.
    pub fn recipients(&self) -> impl Iterator<Item = &str> {
        self.batch.ready().map(Entry::to)
    }

    /// Who gets a copy of every message, with the field: `Cc` or `Bcc`.
    pub fn copies(&self) -> impl Iterator<Item = (&str, &Mailbox)> {
        self.copies.iter().map(|(field, mailbox)| (*field, mailbox))
    }

    /// The valid messages as pending, and the others as skipped. Rows that are excluded or not chosen do not count.
    pub fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        for entry in self.batch.chosen() {
            counts.add(if entry.is_ready() { State::Pending } else { State::Skipped });
        }
        counts
    }

    /// The number of invalid rows.
    pub fn invalid(&self) -> usize {
        self.batch.entries().filter_map(Entry::error).count()
    }

    /// How many rows have each standing, where any has it. Every row is counted once, and a valid one is due.
    pub fn standings(&self) -> impl Iterator<Item = (Standing, usize)> + use<> {
        let mut standings = self.merged.clone();
        self.batch.entries().for_each(|entry| standings.add(entry.standing()));
        standings.into_pairs()
    }

    /// Passes each message that is no draft through `sign`, just before it is saved or sent.
    #[must_use]
    pub fn sign_with(self, sign: impl Fn(Message) -> Result<Message> + Send + Sync + 'static) -> Self {
        Self { signer: Some(Box::new(sign)), ..self }
    }

    /// Sends the first message, or as many as the mailing's limit, to `recipient` alone. The headers stay as they are,
    /// and no record is kept.
    pub fn send_test(
        &self,
        recipient: &Mailbox,
        transport: &(impl Transport + Clone),
        pace: &Pace,
        stop: &AtomicBool,
        report: impl Fn(Event<'_>) + Sync,
    ) -> Summary {
        let count = if self.limit == usize::MAX { 1 } else { self.limit };
        let jobs = self.batch.ready().take(count).map(|entry| Job::new(entry.at, entry.recipients())).collect();
        let delivery = Delivery {
            preflight: self,
            log: None,
            dead: &Mutex::default(),
            copier: None,
            only_to: Some(recipient),
            earlier_probe: None,
            stop,
            report: &report,
        };
        let (counts, stop) =
            delivery.run(Schedule::new(jobs, pace, usize::MAX, Instant::now()), transport, 1).into_result();
        Summary { counts, this_run: counts, invalid: self.invalid(), stop }
    }

    /// An entry's message, only to be shown.
    pub(super) fn stand_in(&self, entry: Entry<'_>) -> Result<Message> {
        self.make_again(entry, None)?.stand_in(&self.protector)
    }

    /// An entry's message, ready for the wire, with this Message-ID if one is given. A test copy goes `only_to` one
    /// address, and is encrypted for that one.
    pub(super) fn message(&self, entry: Entry<'_>, id: Option<&str>, only_to: Option<&Mailbox>) -> Result<Message> {
        let mut message = self.make_again(entry, id)?;
        if let Some(recipient) = only_to {
            message = message.map(|message| Ok(message.with_recipients([recipient.clone()])))?;
        }
        let message = message.protect(&self.protector)?;
        match &self.signer {
            // A saved file that is sent goes without its mark of a draft.
            Some(sign) if !message.is_draft() || self.batch.keys == Keys::MessageId => sign(message),
            _ => Ok(message),
        }
    }

    /// Fails if the message is no longer the one that was checked.
    fn make_again(&self, entry: Entry<'_>, id: Option<&str>) -> Result<Unprotected> {
        let checked = entry.fingerprints().map(|fingerprints| fingerprints.own);
        self.source.message(entry.index(), checked, id)
    }
}

impl fmt::Debug for Preflight {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Preflight").field("counts", &self.counts()).finish_non_exhaustive()
    }
}

/// Takes the checked messages in their order.
struct Collector<'a> {
    source: &'a dyn Source,
    rule: Option<&'a Rule>,
    batch: Batch,
    sample: Option<Message>,
    copies: Vec<(&'static str, Mailbox)>,
    merged: Standings,
    tally: Tally,
    invitations: Invitations,
}

impl Collector<'_> {
    fn add(&mut self, label: Label, verdict: Verdict) -> Result<()> {
        let checked = match verdict {
            Verdict::Invalid(error) => return self.batch.add_invalid(label, error),
            Verdict::Grouped => {
                self.merged.add(Standing::Grouped);
                return Ok(());
            }
            Verdict::PassedOver(why, warnings) => {
                self.tally.add(self.batch.len(), warnings, |_| 0);
                return self.batch.add_passed_over(label, why);
            }
            Verdict::HeldBack(why) => Err(why),
            Verdict::Ready(checked) => match self.apply_rule(&checked.message) {
                Ok(()) => Ok(checked),
                Err(error) => return self.batch.add_invalid(label, error),
            },
        };
        let mut clash = None;
        if let Some((part, owner)) = self.batch.owners(&label.key).next() {
            if self.source.is_repeat(owner.index(), label.index)? {
                self.merged.add(Standing::Repeated);
                return Ok(());
            }
            clash = Some(key_is_taken(&self.batch.keys, part, owner));
        }
        match (checked, clash) {
            (Err(why), _) => self.batch.add_held_back(label, why),
            (Ok(_), Some(error)) => self.batch.add_invalid(label, error),
            (Ok(checked), None) => self.admit(label, *checked),
        }
    }

    fn apply_rule(&self, message: &Message) -> Result<()> {
        self.rule.map_or(Ok(()), |rule| rule(message, self.sample.as_ref().unwrap_or(message)))
    }

    /// Adds a valid message, and notes what it shares with the others.
    fn admit(&mut self, label: Label, Checked { message, copies, warnings, html_size, event }: Checked) -> Result<()> {
        if let Some(event) = event
            && let Err(error) = self.invitations.add(self.batch.len(), label.line, event)
        {
            return self.batch.add_invalid(label, error);
        }
        self.tally.add(self.batch.len(), warnings, |code| match code {
            "gmail-clipping" => html_size,
            "message-too-large" => message.size(),
            _ => 0,
        });
        let recipients = message.recipients().len();
        if self.sample.is_none() {
            self.sample = Some(message);
            self.copies = copies;
        } else {
            self.copies.retain(|copy| copies.contains(copy));
        }
        self.batch.add_ready(label, recipients)
    }
}

fn key_is_taken(keys: &Keys, part: &str, owner: Entry<'_>) -> Error {
    let invalid = |message: String| Error::new(ErrorKind::List, message);
    let line = owner.line().unwrap_or_default();
    match keys {
        Keys::Address => invalid(format!("{part} is on line {line} too, with other data"))
            .with_hint(
                "to send them one message together, add `group: true` to the front matter\n\
                 if each should get a message, tell rows apart by a key column",
            )
            .with_remedy("choose-key"),
        Keys::Column(name) => invalid(format!("the {name} `{part}` is on line {line} too, with other data"))
            .with_hint("give each row a key of its own, or send them one message together with `group: true`"),
        Keys::MessageId => {
            invalid(format!("it has the same Message-ID as {}, but different content", owner.file().display()))
                .with_hint("remove its `Message-ID:` line, and it gets a new one")
        }
    }
}
