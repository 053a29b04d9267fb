//! One run that sends: from the question to the exit code.

use std::time::{Duration, Instant};

use mhtmail::Message;

use super::deliver::deliver;
use super::journal::{Log, State, local_time};
use super::roll::{Entry, Keys, Roll};
use super::schedule::{Job, Schedule};
use super::{Counts, Ledger, Overview, RunArgs, confirm};
use crate::cli::Global;
use crate::failure::{Exit, Failure, Result};
use crate::report;
use crate::transport::{Limits, Profile};

/// Makes an entry's message ready for the wire, with this Message-ID if one is given.
type Make<'a> = dyn Fn(&Entry, Option<&str>) -> Result<Message> + Sync + 'a;

pub(crate) struct Run<'a> {
    pub(crate) roll: &'a Roll,
    pub(crate) overview: &'a Overview,
    pub(crate) make: &'a Make<'a>,
    pub(crate) profile: &'a Profile,
    pub(crate) args: &'a RunArgs,
    pub(crate) global: &'a Global,
    /// Whether standard input held the document, the list or a message.
    pub(crate) is_input_used: bool,
}

impl Run<'_> {
    /// Sends what the journal says is due.
    pub(crate) fn send(&self, mut ledger: Ledger) -> Result<Exit> {
        let mut jobs = ledger.due(self.roll, self.args);
        ledger.guard(self.roll, &jobs)?;
        if jobs.is_empty() {
            let when = ledger.last_sent.map(|time| format!(": the last message was sent on {}", local_time(time)));
            report::progress(self.global, &format!("Nothing is left to send{}", when.unwrap_or_default()));
        }
        jobs.truncate(self.args.limit.unwrap_or(usize::MAX));
        let schedule = match jobs.is_empty() {
            true => ledger.enter(self.roll, &mut jobs).map(|()| self.schedule(jobs, 0))?,
            false => self.send_jobs(&mut ledger, jobs)?,
        };
        // From here on no error may end the command, whose exit code must tell that mail went out.
        let counts = ledger.counts(self.roll).inspect_err(report::failure).unwrap_or(schedule.counts);
        let label = match self.roll.keys {
            Keys::MessageId => "Messages".into(),
            _ => format!("Mailing `{}`", ledger.identity.name),
        };
        let exit = self.conclude(&label, schedule, counts);
        let troubles = [State::Failed, State::Uncertain].into_iter().filter(|&state| counts[state] > 0);
        for state in troubles {
            let (messages, name) = (report::count(counts[state], &format!("{} message", state.name())), state.name());
            let risk = if state == State::Uncertain { ", perhaps for the second time" } else { "" };
            let hint = format!("`mhtmail status` has the server's replies; `--retry {name}` sends again{risk}");
            report::warn(&format!("{messages} to look at"), &hint);
        }
        Ok(exit)
    }

    /// Sends the first messages, and keeps no record.
    pub(crate) fn test(&self) -> Result<Exit> {
        let first = self.roll.ready().take(self.args.limit.unwrap_or(1));
        let schedule = self.schedule(first.map(|(at, entry)| Job::new(at, entry, None)).collect(), usize::MAX);
        let schedule = deliver(self, schedule, &self.profile.transport()?, 1, None);
        let counts = schedule.counts;
        Ok(self.conclude("Test", schedule, counts))
    }

    fn send_jobs(&self, ledger: &mut Ledger, jobs: Vec<Job>) -> Result<Schedule> {
        let (transport, limits) = (self.profile.transport()?, self.limits());
        let account = account_of(transport.name());
        let used: usize = ledger.journal.usage(account)?.iter().map(|(_, recipients)| recipients).sum();
        let mut schedule = self.schedule(jobs, limits.daily_limit.map_or(usize::MAX, |it| it.saturating_sub(used)));
        let today = schedule.within_allowance();
        if today > 0 && !self.args.yes {
            confirm::ask(&self.question(ledger, schedule.jobs_mut(), today, transport.name()), self.is_input_used)?;
        }
        ledger.enter(self.roll, schedule.jobs_mut())?;
        if today > 0 {
            let log = Log::new(&mut ledger.journal, account);
            schedule = deliver(self, schedule, &transport, limits.connections.unwrap_or(1), Some(log));
        }
        if let (Some(limit), Some(needed)) = (limits.daily_limit, schedule.held_back()) {
            let usage = ledger.journal.usage(account);
            schedule.halt(usage.map_or_else(|failure| failure, |usage| daily_limit_reached(limit, needed, &usage)));
        }
        Ok(schedule)
    }

    fn limits(&self) -> Limits {
        self.args.limits().or(self.profile.limits())
    }

    fn schedule(&self, jobs: Vec<Job>, allowance: usize) -> Schedule {
        let interval = self.limits().rate.map_or(Duration::ZERO, |rate| rate.interval());
        Schedule::new(jobs, interval, allowance, Instant::now())
    }

    fn question(&self, ledger: &Ledger, jobs: &[Job], today: usize, server: &str) -> String {
        let mut lines = self.overview.describe(jobs[..today].iter().map(|job| self.roll.entries[job.entry].to()));
        let pace = self.limits().rate.map(|rate| format!(", at most {rate}")).unwrap_or_default();
        lines.push(("Server", format!("{server}{pace}")));
        lines.push(("Mailing", format!("{} in {}", ledger.identity.name, ledger.journal.path().display())));
        let others = [(ledger.sent_before(), "sent before"), (jobs.len() - today, "past the daily limit")];
        let others = others.into_iter().filter(|(count, _)| *count > 0).chain(self.roll.left_out());
        let others: Vec<_> = others.map(|(count, why)| format!("{count} {why}")).collect();
        lines.extend((!others.is_empty()).then(|| ("Left out", others.join(", "))));
        let uncertain = jobs[..today].iter().filter(|job| job.message_id.is_some()).count();
        lines.extend((uncertain > 0).then(|| ("Again", format!("{uncertain} uncertain, which may arrive twice"))));
        format!("{}\nSend {}?", Overview::table(&lines), report::count(today, "message"))
    }

    /// `counts` are those of the whole mailing, and the schedule's are those of this run.
    fn conclude(&self, label: &str, Schedule { stop, counts: run, .. }: Schedule, counts: Counts) -> Exit {
        let has_sent = |counts: &Counts| counts[State::Sent] + counts[State::Uncertain] > 0;
        let has_faults = counts[State::Failed] + self.roll.invalid() > 0;
        let exit = match stop.as_ref().map(|stop| stop.exit) {
            Some(Exit::Interrupted) => Exit::Interrupted,
            Some(Exit::Refused) if !has_sent(&run) => Exit::Refused,
            _ if run[State::Pending] > 0 => Exit::Pending,
            _ if counts[State::Uncertain] > 0 || (has_faults && has_sent(&counts)) => Exit::NeedsLook,
            _ if has_faults => Exit::Refused,
            _ => Exit::Done,
        };
        if let Some(stop) = stop.filter(|stop| stop.exit != Exit::Interrupted) {
            report::failure(&stop);
        }
        let go_on = if counts[State::Pending] > 0 { ". Repeat the command to go on" } else { "" };
        report::progress(self.global, &format!("{label}: {counts}{go_on}"));
        if self.global.json {
            report::json(&counts.json()).unwrap_or_else(|failure| report::failure(&failure));
        }
        exit
    }
}

/// `user@host`: a provider's limit is the same on each of its usual ports.
fn account_of(server: &str) -> &str {
    let Some((_, rest)) = server.split_once("://") else { return server };
    let address = rest.split('?').next().unwrap_or(rest);
    [":25", ":465", ":587"].into_iter().find_map(|port| address.strip_suffix(port)).unwrap_or(address)
}

/// `usage` has the recipients that count now, by the time at which they stop counting.
fn daily_limit_reached(limit: usize, needed: usize, usage: &[(i64, usize)]) -> Failure {
    let mut used: usize = usage.iter().map(|(_, recipients)| recipients).sum();
    let room_at = usage.iter().find(|(_, recipients)| {
        used -= recipients;
        used + needed <= limit
    });
    // Times are shown to the minute, and too early is of no use.
    let shown = |time: i64| local_time(time + 59);
    let hint = match room_at.zip(usage.last()).map(|(first, last)| (shown(first.0), shown(last.0))) {
        _ if needed > limit => format!("the next message alone has {needed} recipients: raise `--daily-limit`"),
        Some((first, last)) if first == last => format!("repeat the command after {first}"),
        Some((first, last)) => format!("repeat the command after {first}; the whole limit is free again on {last}"),
        None => "repeat the command".into(),
    };
    let message = format!("the daily limit of {} is reached", report::count(limit, "recipient"));
    Failure::new(message).with_hint(hint).with_exit(Exit::Pending)
}

#[test]
fn an_account_is_the_same_on_the_usual_ports() {
    assert_eq!(account_of("smtps://ada@mail.example.com:465"), account_of("smtp://ada@mail.example.com:25?tls=none"));
    assert_ne!(account_of("smtp://127.0.0.1:2525"), account_of("smtp://127.0.0.1:2526"));
}
