//! What a run would send, and running it.

use std::collections::HashSet;
use std::fmt;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::time::{Instant, SystemTime};

use super::allowance::{account_of, daily_limit_reached};
use super::copies::{Copier, Copies};
use super::dead::Evidence;
use super::deliver::Delivery;
use super::enter::enter;
use super::guard::Identity;
use super::journal::{self, Journal, Log};
use super::keys::{Keys, addresses, first_address};
use super::reconcile::{History, Past};
use super::schedule::{Job, Schedule, Tried, within_allowance};
use super::{Counts, DoNotMail, Event, Pace, Preflight, Standing, State, Stop, Summary};
use crate::base::cache::lock;
use crate::base::error::{Error, Result};
use crate::message::Message;
use crate::mime::address::Mailbox;
use crate::transport::Transport;

/// Who is due, with the journal held so that this stays true. Dropping it records nothing.
pub struct Plan {
    journal: Journal,
    identity: Identity,
    preflight: Preflight,
    history: History,
    jobs: Vec<Job>,
    /// Whether the limit leaves some due messages to a later run.
    is_limited: bool,
    do_not_mail: Option<DoNotMail>,
    copier: Option<Copier>,
}

impl Plan {
    pub(super) fn new(
        journal: Journal,
        identity: Identity,
        preflight: Preflight,
        history: History,
        due: &[usize],
        do_not_mail: Option<DoNotMail>,
    ) -> Self {
        let mut jobs = Vec::with_capacity(due.len().min(preflight.limit));
        for &at in due.iter().take(preflight.limit) {
            let mut job = Job::new(at, preflight.batch.entry(at).recipients());
            job.again = history.past[at].again.clone();
            job.tried = history.past[at].tried;
            jobs.push(job);
        }
        Self {
            journal,
            identity,
            preflight,
            history,
            is_limited: jobs.len() < due.len(),
            jobs,
            do_not_mail,
            copier: None,
        }
    }

    /// The mailing's name in the journal.
    pub fn name(&self) -> &str {
        &self.identity.name
    }

    /// The journal's file.
    pub fn journal(&self) -> &Path {
        self.journal.path()
    }

    /// What was found about all of the messages, due or not.
    pub fn preflight(&self) -> &Preflight {
        &self.preflight
    }

    /// The messages to send, in their order and up to the limit: the addresses of each, and its state now.
    pub fn due(&self) -> impl ExactSizeIterator<Item = (&str, State)> {
        self.jobs.iter().map(|job| (self.preflight.batch.entry(job.entry).to(), self.history.past[job.entry].outcome))
    }

    /// The first message that is due, to show before the run. It is unsigned, and may be sent under another Message-ID.
    /// If it is to be encrypted, it has no body.
    ///
    /// # Errors
    ///
    /// If one of its files has changed since it was checked.
    pub fn first_due(&self) -> Result<Option<Message>> {
        self.jobs.first().map(|job| self.preflight.stand_in(self.preflight.batch.entry(job.entry))).transpose()
    }

    /// How many of the due messages the daily limit has room for now.
    ///
    /// # Errors
    ///
    /// If the journal cannot be read.
    pub fn due_today(&self, transport: &impl Transport, pace: &Pace) -> Result<usize> {
        Ok(within_allowance(&self.jobs, self.allowance(&transport.name(), pace)?))
    }

    /// How many rows have each standing, where any has it. Every row is counted once.
    pub fn standings(&self) -> impl Iterator<Item = (Standing, usize)> + use<> {
        let due: HashSet<_> = self.jobs.iter().map(|job| job.entry).collect();
        let mut standings = self.preflight.merged.clone();
        for entry in self.preflight.batch.entries() {
            standings.add(match self.history.past[entry.at].outcome {
                _ if !entry.is_ready() => entry.standing(),
                _ if due.contains(&entry.at) => Standing::Due,
                State::Sent => Standing::Sent,
                State::Failed => Standing::Failed,
                State::Uncertain => Standing::Uncertain,
                State::Pending | State::Skipped => Standing::Later,
            });
        }
        standings.into_pairs()
    }

    /// When the mailing's latest message was sent.
    pub fn last_sent(&self) -> Option<SystemTime> {
        self.history.last_sent.map(journal::system_time)
    }

    /// Passes each message through `sign` just before it is sent.
    #[must_use]
    pub fn sign_with(self, sign: impl Fn(Message) -> Result<Message> + Send + Sync + 'static) -> Self {
        Self { preflight: self.preflight.sign_with(sign), ..self }
    }

    /// Gives `save` those messages once they are sent and recorded, and never twice, so that it can put them in Sent.
    /// If it fails, that is a warning, and it gets no more in this run.
    #[must_use]
    pub fn keep_copies(self, which: Copies, save: impl FnMut(&Message) -> Result<()> + Send + 'static) -> Self {
        Self { copier: Some(Copier::new(which, Box::new(save))), ..self }
    }

    /// Sends what is due, each connection on a clone of `transport`. Once `stop` is set, it finishes the messages in
    /// flight and returns.
    ///
    /// # Errors
    ///
    /// If the run could not start, and so nothing was sent. Whatever goes wrong later is in the summary.
    pub fn run(
        mut self,
        transport: &(impl Transport + Clone),
        pace: &Pace,
        stop: &AtomicBool,
        report: impl Fn(Event<'_>) + Sync,
    ) -> Result<Summary> {
        let server = transport.name();
        let allowance = self.allowance(&server, pace)?;
        self.enter()?;
        let mut schedule = Schedule::new(std::mem::take(&mut self.jobs), pace, allowance, Instant::now());
        schedule.leaves_due_rows = self.is_limited;
        if schedule.within_allowance() > 0 {
            let earlier_probe = self.journal.accepted_before(account_of(&server))?.as_deref().and_then(first_address);
            let has_accepted_before = earlier_probe.is_some();
            if self.preflight.batch.keys != Keys::MessageId && self.journal.has_copy(&self.identity.name)? {
                self.copier.take_if(|copier| copier.which == Copies::First);
            }
            self.journal.start_log(&self.identity.name)?;
            let dead = Mutex::default();
            let delivery = Delivery {
                preflight: &self.preflight,
                log: Some(Log::new(&mut self.journal, account_of(&server))),
                only_to: None,
                earlier_probe,
                dead: &dead,
                copier: self.copier.as_ref(),
                stop,
                report: &report,
            };
            schedule = delivery.run(schedule, transport, pace.connections);
            if let Some(list) = &self.do_not_mail {
                let evidence = Evidence {
                    dead: std::mem::take(&mut lock(&dead)),
                    revived: self.revived(),
                    has_accepted_now: schedule.counts.of(State::Sent) > 0,
                    has_accepted_before,
                };
                evidence.note(list, &report);
            }
        }
        if let (Some(limit), Some(needed)) = (pace.daily_limit, schedule.held_back()) {
            schedule.halt(match self.journal.usage(account_of(&server)) {
                Ok(usage) => Stop::Paused(daily_limit_reached(limit, needed, &usage, "repeat the command")),
                Err(error) => Stop::Failed(error),
            });
        }
        let (this_run, stop) = schedule.into_result();
        // Mail may have gone out, so no error may take the summary's place.
        let counts = self.counts().inspect_err(|error| report(Event::Error(error))).unwrap_or(this_run);
        if let Err(error) = self.journal.close() {
            report(Event::Error(&error));
        }
        Ok(Summary { counts, this_run, invalid: self.preflight.invalid(), stop })
    }

    /// Notes today's list in the journal, as a run does first, and sends nothing. With nothing due, it is the same as a
    /// run, and needs no transport.
    ///
    /// # Errors
    ///
    /// If the journal cannot be written.
    pub fn record(mut self) -> Result<Summary> {
        self.enter()?;
        Ok(Summary {
            counts: self.counts()?,
            this_run: Counts::default(),
            invalid: self.preflight.invalid(),
            stop: None,
        })
    }

    /// The recipients that the daily limit has room for.
    fn allowance(&self, server: &str, pace: &Pace) -> Result<usize> {
        let Some(limit) = pace.daily_limit else { return Ok(usize::MAX) };
        let used = self.journal.usage(account_of(server))?.iter().map(|(_, recipients)| recipients).sum();
        Ok(limit.saturating_sub(used))
    }

    fn enter(&mut self) -> Result<()> {
        enter(&mut self.journal, &self.identity, &self.preflight, &mut self.history, &mut self.jobs)
    }

    /// The addresses whose messages had been refused, and are sent now.
    fn revived(&self) -> Vec<Mailbox> {
        let was_refused = |past: &&Past| past.tried != Tried::Never && !past.outcome.may_have_arrived();
        let failed = self.history.past.iter().filter(was_refused);
        let sent: Vec<_> = failed.filter_map(|past| self.journal.sent_to(past.record?).ok()?).collect();
        // Of several addresses, the dead one may have been left off.
        sent.iter().filter(|to| addresses(to).count() == 1).filter_map(|to| first_address(to)).collect()
    }

    /// The whole mailing's counts; for saved files or chosen rows, those of the messages that this run was given.
    fn counts(&self) -> Result<Counts> {
        let batch = &self.preflight.batch;
        if batch.keys != Keys::MessageId && !batch.is_narrowed() {
            return self.journal.counts(&self.identity.name);
        }
        let given: HashSet<_> = batch.chosen().filter_map(|entry| self.history.past[entry.at].record).collect();
        let mut counts = Counts::default();
        self.journal.for_each_record(&self.identity.name, |record| {
            if given.contains(&record.id) {
                counts.add_record(record);
            }
            Ok::<_, Error>(())
        })?;
        Ok(counts)
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plan").field("name", &self.identity.name).field("due", &self.jobs.len()).finish_non_exhaustive()
    }
}
