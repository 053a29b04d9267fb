//! The connections of a run. Each takes a message from the schedule, puts the attempt on disk, and then sends.

use std::collections::HashSet;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::interrupt::Grace;
use super::journal::{Event, Log, State};
use super::schedule::{Job, Next, Schedule};
use super::{Bar, Run, locked, parallel};
use crate::failure::{Exit, Failure, Result};
use crate::report;
use crate::transport::{About, Connection, Outcome, Refusal, Transport};

/// `timeout` and some supervisors send their signal twice, which is not a user who insists.
const INSISTENCE: Duration = Duration::from_secs(1);

struct Delivery<'a> {
    run: &'a Run<'a>,
    /// A test has none.
    log: Option<Log<'a>>,
    schedule: Mutex<Schedule>,
    halted: Condvar,
    grace: Grace,
    bar: Bar,
    hints: Mutex<HashSet<String>>,
}

/// Works through the schedule, and hands it back with what became of it.
pub(super) fn deliver<'a>(
    run: &'a Run,
    mut schedule: Schedule,
    transport: &Transport,
    width: usize,
    log: Option<Log<'a>>,
) -> Schedule {
    let mut first = match transport.connect() {
        Ok(connection) => Some(connection),
        Err(refusal) => {
            schedule.halt(refusal.into());
            return schedule;
        }
    };
    let total = schedule.within_allowance();
    let (schedule, halted, hints) = (Mutex::new(schedule), Condvar::new(), Mutex::default());
    let (grace, bar) = (Grace::new(), Bar::new("sending", total, run.global));
    let delivery = Delivery { run, log, schedule, halted, grace, bar, hints };
    thread::scope(|scope| {
        let (is_working, all_done) = mpsc::channel::<()>();
        for _ in 0..width.min(total) {
            let (connection, is_working, delivery) = (first.take(), is_working.clone(), &delivery);
            let work = move || {
                let _until_done = is_working;
                match connection.map_or_else(|| transport.connect(), Ok) {
                    Ok(mut connection) => delivery.work(&mut connection).unwrap_or_else(|cause| delivery.halt(cause)),
                    // Many servers allow only so many connections.
                    Err(refusal) => delivery.tell(&format!("Going on with one connection fewer: {}", refusal.reply)),
                }
            };
            parallel::spawn(scope, work).map(drop).unwrap_or_else(|cause| delivery.halt(cause));
        }
        drop(is_working);
        let mut interrupted = None;
        while all_done.recv_timeout(Duration::from_millis(100)) == Err(RecvTimeoutError::Timeout) {
            delivery.watch(&mut interrupted);
        }
    });
    let mut schedule = delivery.schedule.into_inner().unwrap_or_else(PoisonError::into_inner);
    if delivery.grace.is_interrupted() {
        schedule.halt(interruption());
    }
    schedule
}

fn interruption() -> Failure {
    Failure::new("interrupted").with_exit(Exit::Interrupted)
}

impl Delivery<'_> {
    fn work(&self, connection: &mut Connection) -> Result<()> {
        while let Some(job) = self.next()? {
            let (entry, record) = (&self.run.roll.entries[job.entry], job.record);
            let message = match (self.run.make)(entry, job.message_id.as_deref()) {
                Ok(message) => message,
                Err(fault) => {
                    self.record(Event::Note { record, reply: fault.message.clone() });
                    self.complain(&job, &fault);
                    locked(&self.schedule).leave(&job);
                    continue;
                }
            };
            let message_id = message.id().unwrap_or_default().to_owned();
            self.record(Event::Begin { record, message_id, recipients: job.recipients });
            self.flush()?;
            let started = Instant::now();
            match connection.send(&message) {
                Ok(reply) => {
                    self.record(Event::End { record, outcome: State::Sent, reply, was_refused: false });
                    locked(&self.schedule).sent();
                    self.bar.advance();
                }
                Err(refusal) => self.refused(job, &self.weighed(refusal), started),
            }
        }
        Ok(())
    }

    /// The last outcome shares a flush with the next attempt, unless there is time to wait.
    fn next(&self) -> Result<Option<Job>> {
        loop {
            if self.grace.is_interrupted() {
                self.halt(interruption());
            }
            let next = locked(&self.schedule).next(Instant::now());
            match next {
                Next::Send(job) => return Ok(Some(job)),
                Next::Done => return self.flush().map(|()| None),
                Next::Wait(until) => {
                    self.flush()?;
                    let (schedule, wait) = (locked(&self.schedule), until.saturating_duration_since(Instant::now()));
                    drop(self.halted.wait_timeout_while(schedule, wait, |it| it.stop.is_none() && it.has_waiting()));
                }
            }
        }
    }

    /// An address that gets a copy of every message would fail them all, like a rule of the server's.
    fn weighed(&self, refusal: Refusal) -> Refusal {
        let names = |address| refusal.failure.message.split([' ', ':']).any(|word| word == address);
        let is_shared = self.run.overview.copies.iter().any(|(_, copy)| names(copy.address()));
        if refusal.about == About::Address && is_shared { Refusal { about: About::Other, ..refusal } } else { refusal }
    }

    fn refused(&self, job: Job, refusal: &Refusal, started: Instant) {
        let outcome = match refusal.outcome {
            // That this attempt was refused says nothing of the one before.
            _ if job.message_id.is_some() => State::Uncertain,
            Outcome::Failed => State::Failed,
            Outcome::Pending => State::Pending,
            Outcome::Uncertain => State::Uncertain,
        };
        let (reply, was_refused) = (refusal.reply.clone(), refusal.outcome != Outcome::Uncertain);
        self.record(Event::End { record: job.record, outcome, reply, was_refused });
        if refusal.outcome != Outcome::Pending {
            self.complain(&job, &refusal.failure);
            self.bar.advance();
        }
        let shown = self.placed(&job, &refusal.failure);
        let is_tried_again = locked(&self.schedule).refused(job, refusal, started, Instant::now());
        self.halted.notify_all();
        match (refusal.outcome, refusal.about) {
            (Outcome::Pending, _) if is_tried_again => self.tell(&format!("Will try again: {}", shown.message)),
            (Outcome::Pending, About::Address | About::Other) => self.bar.above(|| report::doubt(&shown)),
            _ => {}
        }
    }

    /// What the main thread does, ten times a second.
    fn watch(&self, interrupted: &mut Option<Instant>) {
        let counts = locked(&self.schedule).counts;
        let troubles = [State::Failed, State::Uncertain].into_iter().filter(|&state| counts[state] > 0);
        self.bar.refresh(troubles.map(|state| format!("({} {}) ", counts[state], state.name())).collect());
        self.halted.notify_all();
        match interrupted {
            None if self.grace.is_interrupted() => {
                self.halt(interruption());
                self.tell("Finishing the messages in flight. Another Ctrl-C leaves them uncertain.");
                *interrupted = Some(Instant::now());
            }
            Some(time) if time.elapsed() > INSISTENCE => self.grace.end(),
            _ => {}
        }
    }

    fn halt(&self, cause: Failure) {
        locked(&self.schedule).halt(cause);
        self.halted.notify_all();
    }

    fn record(&self, event: Event) {
        if let Some(log) = &self.log {
            log.add(event);
        }
    }

    fn flush(&self) -> Result<()> {
        self.log.as_ref().map_or(Ok(()), Log::flush)
    }

    fn tell(&self, text: &str) {
        self.bar.above(|| report::progress(self.run.global, text));
    }

    fn complain(&self, job: &Job, fault: &Failure) {
        let hint = fault.hint.clone().filter(|hint| locked(&self.hints).insert(hint.clone()));
        self.bar.above(|| report::failure(&Failure { hint, ..self.placed(job, fault) }));
    }

    /// `fault` with the row's place and address in its message.
    fn placed(&self, job: &Job, fault: &Failure) -> Failure {
        let entry = &self.run.roll.entries[job.entry];
        let whom = if fault.message.contains(entry.to()) { String::new() } else { format!("{}: ", entry.to()) };
        Failure::new(format!("{}{whom}{}", self.run.roll.place(entry), fault.message))
    }
}
