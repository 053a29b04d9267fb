//! What is said before and after a mailing, and its exit code.

use mhtmail::mailing::{Counts, Plan, Preflight, Standing, State, Stop, Summary};
use mhtmail::{Mailbox, Message};

use super::console::Console;
use super::failure::{Exit, Failure, Result};
use super::json::Object;
use super::report::{self, count};

/// Labelled lines.
type Table = Vec<(String, String)>;

/// What the valid messages have in common, as a table.
pub(crate) fn overview(preflight: &Preflight) -> String {
    drawn(&describe(preflight, preflight.sample(), preflight.recipients()))
}

/// The summary and the question before the first `today` messages of `plan` go to `server`. `noun` is what they are made of.
pub(crate) fn question(plan: &Plan, today: usize, server: &str, inbox: Option<&str>, noun: &str) -> Result<String> {
    let mut table = describe(plan.preflight(), plan.first_due()?.as_ref(), plan.due().take(today).map(|(to, _)| to));
    table.push(("Server".into(), server.into()));
    table.push(("Mailing".into(), format!("{} in {}", plan.name(), plan.journal().display())));
    table.extend(inbox.map(|news| ("Inbox".into(), news.into())));
    for (state, risk) in [(State::Uncertain, "which may arrive twice"), (State::Sent, "which will arrive twice")] {
        let again = plan.due().take(today).filter(|&(_, before)| before == state).count();
        if again > 0 {
            table.push(("Again".into(), format!("{again} {}, {risk}", state.name())));
        }
    }
    Ok(format!("{}{}\nSend {}?", drawn(&table), rows_table(plan, today, noun), count(today, "message")))
}

/// Accounts for every row of the list.
pub(crate) fn rows_table(plan: &Plan, today: usize, noun: &str) -> String {
    let mut lines = Vec::new();
    for (standing, rows) in plan.standings() {
        if standing == Standing::Due {
            lines.extend([(today, standing.to_string()), (rows - today, "past the daily limit".into())]);
        } else {
            lines.push((rows, standing.to_string()));
        }
    }
    lines.retain(|&(rows, _)| rows > 0);
    let total: usize = lines.iter().map(|(rows, _)| rows).sum();
    if lines.len() > 1 {
        lines.push((total, "in all".into()));
    }
    let width = total.to_string().len();
    let labels = std::iter::once(noun).chain(std::iter::repeat(""));
    drawn(&labels.zip(lines).map(|(label, (rows, why))| (label.into(), format!("{rows:width$} {why}"))).collect())
}

/// Whether the reason is in the row, and not in the journal.
pub(crate) fn is_left_out(standing: Standing) -> bool {
    !matches!(standing, Standing::Due | Standing::Later | Standing::Sent | Standing::Failed | Standing::Uncertain)
}

/// How many rows get no message, and why: `2 invalid`.
pub(crate) fn left_out(preflight: &Preflight) -> Vec<String> {
    let standings = preflight.standings().filter(|&(standing, _)| is_left_out(standing));
    standings.map(|(why, rows)| format!("{rows} {why}")).collect()
}

pub(crate) fn excluded(mut standings: impl Iterator<Item = (Standing, usize)>) -> usize {
    standings.find(|&(standing, _)| standing == Standing::Excluded).map_or(0, |(_, rows)| rows)
}

/// `sample` is the message to the first of `recipients`.
fn describe<'a>(
    preflight: &Preflight,
    sample: Option<&Message>,
    mut recipients: impl Iterator<Item = &'a str>,
) -> Table {
    let Some(sample) = sample else { return Table::new() };
    let named: Vec<_> = recipients.by_ref().take(3).collect();
    let more = recipients.count();
    let mut to = named.join("; ");
    if more > 0 {
        to += &format!(" and {more} more");
    }
    let from = sample.from().map_or_else(|| "nobody yet".into(), Mailbox::to_string);
    let mut table = vec![("From".into(), from), ("To".into(), to)];
    for (field, mailbox) in preflight.copies() {
        table.push((field.into(), format!("{mailbox}, who gets all {}", count(named.len() + more, "message"))));
    }
    table.push(("Subject".into(), sample.subject().into()));
    table.push(("Size".into(), report::size(sample.size())));
    table
}

fn drawn(table: &Table) -> String {
    table.iter().map(|(label, text)| format!("{label:9}{text}\n")).collect()
}

/// Only a list has rows that are `excluded`.
pub(crate) fn json(counts: Counts, excluded: Option<usize>) -> Object {
    let states = counts.iter().map(|(state, count)| (state.name(), count));
    [("total", counts.total())].into_iter().chain(states).chain(excluded.map(|rows| ("excluded", rows))).collect()
}

/// Tells how a run ended. Mail may have gone out, so nothing here can fail the command.
pub(crate) fn conclude(label: &str, summary: &Summary, excluded: Option<usize>, console: Console) -> Exit {
    let failure = match summary.stop().cloned() {
        Some(Stop::Refused(error)) => Some(Failure::from(error)),
        Some(Stop::Paused(error)) => Some(Failure::from(error).with_exit(Exit::Pending)),
        Some(Stop::Failed(error)) => Some(Failure::from(error)),
        _ => None,
    };
    if let Some(failure) = &failure {
        report::failure(failure);
    }
    let counts = summary.counts();
    let go_on = if counts.of(State::Pending) > 0 { ". Repeat the command to go on" } else { "" };
    console.progress(&format!("{label}: {counts}{go_on}"));
    if console.json {
        report::json(&json(counts, excluded)).unwrap_or_else(|failure| report::failure(&failure));
    }
    exit(summary, failure.is_some_and(|failure| failure.exit == Exit::Refused))
}

/// `is_refused` says that the run stopped for a cause that repeating it will not fix.
fn exit(summary: &Summary, is_refused: bool) -> Exit {
    let has_sent = |counts: Counts| counts.of(State::Sent) + counts.of(State::Uncertain) > 0;
    let counts = summary.counts();
    let has_faults = counts.of(State::Failed) + summary.invalid() > 0;
    if matches!(summary.stop(), Some(Stop::Interrupted)) {
        Exit::Interrupted
    } else if is_refused && !has_sent(summary.this_run()) {
        Exit::Refused
    } else if summary.this_run().of(State::Pending) > 0 && counts.of(State::Pending) > 0 {
        Exit::Pending
    } else if counts.of(State::Uncertain) > 0 || (has_faults && has_sent(counts)) {
        Exit::NeedsLook
    } else if has_faults {
        Exit::Refused
    } else {
        Exit::Done
    }
}

/// `status` is the command that shows this mailing.
pub(crate) fn warn_of_troubles(counts: Counts, status: &str) {
    let see_replies = format!("for the server's replies, run `{status}`");
    let failed = counts.of(State::Failed);
    if failed > 0 {
        let hint = format!("{see_replies}\nto send again, repeat this run's command with `--retry failed`");
        report::warn(&format!("this mailing has {}", count(failed, "failed message")), &hint);
    }
    let uncertain = counts.of(State::Uncertain);
    if uncertain > 0 {
        let hint = format!(
            "{see_replies}\n\
             if one did arrive, add `--mark-sent ADDRESS` to that\n\
             to send again, repeat this run's command with `--retry uncertain`, though one may then arrive twice"
        );
        report::warn(&format!("this mailing has {}", count(uncertain, "uncertain message")), &hint);
    }
}
