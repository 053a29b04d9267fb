//! `mhtmail status`: what the journal says about a mailing.

use std::path::{Path, PathBuf};

use mhtmail::ErrorKind;
use mhtmail::mailing::{Journal, Mailing, Record, State};

use crate::args::global::Global;
use crate::args::mailing::JournalArgs;
use crate::ui::console::Console;
use crate::ui::failure::{Exit, Failure, Result};
use crate::ui::output::Output;
use crate::ui::{csv, mailing, report};

/// With the lines above them, they fit a small screen.
const MOST_ROWS: usize = 16;
const COLUMNS: [&str; 9] = ["recipients", "status", "reply", "time", "message_id", "attempts", "key", "file", "line"];

#[derive(clap::Args)]
#[command(mut_arg("mailing", |arg| arg.help("Show the mailing of this name [default: the document's]")))]
pub(crate) struct Args {
    /// The mailing's document, the folder of files that `send` was given, or the journal itself
    file: PathBuf,
    /// Print every row, for a spreadsheet
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Record the message with this address or key as sent: an uncertain one that did arrive, or one whose address has changed
    #[arg(long, value_name = "ADDRESS")]
    mark_sent: Vec<String>,
    #[command(flatten)]
    journal: JournalArgs,
}

pub(crate) fn run(args: &Args, global: &Global) -> Result<Exit> {
    let (path, name) = args.find()?;
    for which in &args.mark_sent {
        global
            .console
            .progress(&format!("Marked the message to {} as sent.", Journal::mark_sent(&path, &name, which)?));
    }
    let journal = Journal::open(path)?;
    if journal.has_lost_records() {
        let message = "the journal has lost the records of a run, so some messages shown as pending may have been sent";
        report::warn(message, "repeat the command that sent the mailing: it will stop and explain what to do");
    }
    if global.console.json {
        let counts = journal.counts(&name)?;
        let mut json = mailing::json(counts, None);
        json.add("bounced", &counts.bounced());
        json.add("replied", &counts.replied());
        for (answer, count) in counts.rsvps() {
            json.add(answer, &count);
        }
        report::json(&json)?;
        return Ok(Exit::Done);
    }
    let mut out = Output::create(Path::new("-"))?;
    if args.csv {
        out.write(|out| csv::write_row(out, COLUMNS.map(String::from)))?;
        journal.for_each_record(&name, |record| out.write(|out| csv::write_row(out, cells(record))))?;
    } else {
        for line in lines(&journal, &name, global.console)? {
            out.write(|out| writeln!(out, "{}", report::printable(&line)))?;
        }
    }
    out.finish()?;
    Ok(Exit::Done)
}

impl Args {
    /// The journal's file, and the name of the mailing that is meant.
    fn find(&self) -> Result<(PathBuf, String)> {
        let ending = self.file.extension().unwrap_or_default().to_ascii_lowercase();
        let beside = self.file.with_file_name(Journal::FILE_NAME);
        let (usual_path, usual_name) = match ending.to_str() {
            _ if self.file.is_dir() => (self.file.join(Journal::FILE_NAME), None),
            Some("journal") => (self.file.clone(), None),
            Some("eml") => (beside, Some(Mailing::SAVED_FILES.into())),
            _ => (beside, Some(self.file.file_stem().unwrap_or_default().to_string_lossy().into())),
        };
        let path = self.journal.journal.clone().unwrap_or(usual_path);
        if !path.exists() {
            return Err(Failure::of_kind(ErrorKind::Journal, "there is no journal here, so nothing has been sent")
                .in_file(&path)
                .with_hint("if the mailing was sent with `--journal FILE`, give that here too"));
        }
        let names = Journal::open(&path)?.mailing_names()?;
        let name =
            choose(&names, self.journal.mailing.clone().or(usual_name)).map_err(|failure| failure.in_file(&path))?;
        Ok((path, name))
    }
}

fn choose(names: &[String], wanted: Option<String>) -> Result<String> {
    let find = |wanted: &str| names.iter().find(|name| name.to_lowercase() == wanted.to_lowercase());
    let (found, why_not) = match (wanted, names) {
        (_, []) => {
            return Err(Failure::of_kind(
                ErrorKind::Journal,
                "the journal has no mailing yet, so nothing has been sent",
            ));
        }
        (None, [only]) => return Ok(only.clone()),
        (None, _) => (find(Mailing::SAVED_FILES), "the journal has several mailings".into()),
        (Some(wanted), _) => (find(&wanted), format!("the journal has no mailing `{wanted}`")),
    };
    let quoted: Vec<_> = names.iter().map(|name| format!("`{name}`")).collect();
    let hint = format!("choose one with `--mailing NAME`: {}", quoted.join(", "));
    found.cloned().ok_or_else(|| Failure::of_kind(ErrorKind::Journal, why_not).with_hint(hint))
}

fn lines(journal: &Journal, name: &str, console: Console) -> Result<Vec<String>> {
    let mut last_sent = None;
    let mut rows = Vec::new();
    let mut more = 0;
    journal.for_each_record(name, |record| {
        if record.state() == State::Sent {
            last_sent = last_sent.max(record.time());
        }
        if console.verbose || (record.needs_attention() && rows.len() < MOST_ROWS) {
            rows.push(describe(record));
        } else if record.needs_attention() {
            more += 1;
        }
        Ok::<_, Failure>(())
    })?;
    let mut lines = vec![format!("Mailing `{name}`: {}", journal.counts(name)?)];
    if let Some(time) = last_sent {
        lines.push(format!("The last message was sent on {}", report::local_time(time)));
    }
    if let Some(newest) = journal.mailing_names()?.pop()
        && newest != name
    {
        lines.push(format!("The journal's newest mailing is `{newest}`: see `--mailing`"));
    }
    if journal.is_in_use() {
        lines.push("A run is using the journal now; its messages in flight count as uncertain".into());
    }
    if !rows.is_empty() {
        lines.push(String::new());
    }
    lines.extend(rows);
    if more > 0 {
        lines
            .push(format!("… and {more} more. `--verbose` shows every row, and `--csv` writes them for a spreadsheet"));
    }
    Ok(lines)
}

fn describe(record: &Record<'_>) -> String {
    let mut reason = record.reason().unwrap_or_default();
    if record.has_reply() {
        reason += " (replied)";
    }
    if let Some(answer) = record.rsvp() {
        reason += &format!(" ({answer})");
    }
    let said: Vec<_> = [record.recipients(), &reason].into_iter().filter(|text| !text.is_empty()).collect();
    let place = report::place(Some(record.file()), record.line());
    let mut line = format!("{:10} {place}{}", record.state().name(), said.join(": "));
    if let (State::Uncertain, Some(id)) = (record.state(), record.message_id()) {
        line += &format!(" (Message-ID <{id}>)");
    }
    line
}

fn cells(record: &Record<'_>) -> [String; COLUMNS.len()] {
    let time = record.time().and_then(|time| jiff::Timestamp::try_from(time).ok());
    [
        record.recipients().into(),
        record.state().name().into(),
        record.reason().unwrap_or_default(),
        time.map(|time| time.to_string()).unwrap_or_default(),
        record.message_id().unwrap_or_default().into(),
        record.attempts().to_string(),
        record.key().unwrap_or_default().into(),
        record.file().display().to_string(),
        record.line().map(|line| line.to_string()).unwrap_or_default(),
    ]
}
