//! `mhtmail status`: what the journal says about a mailing.

use std::io::Write;
use std::path::{Path, PathBuf};

use crate::cli::Global;
use crate::failure::{Exit, Failure, Result};
use crate::mailing::journal::{self, Journal, Mailing, Record, State};
use crate::mailing::{Counts, JournalArgs};
use crate::output::Output;
use crate::report;

const COLUMNS: [&str; 9] = ["recipients", "status", "reply", "time", "message_id", "attempts", "key", "file", "line"];

#[derive(clap::Args)]
#[command(mut_arg("mailing", |arg| arg.help("Show the mailing of this name [default: the document's]")))]
pub(crate) struct Args {
    /// The mailing's document, the folder of files that `send` was given, or the journal itself
    file: PathBuf,
    /// Print every row, for a spreadsheet
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    journal: JournalArgs,
}

pub(crate) fn run(args: &Args, global: &Global) -> Result<Exit> {
    let (journal, mailing) = args.find()?;
    let mut out = Output::create(Path::new("-"))?;
    if args.csv {
        out.write(|out| write_csv(out, COLUMNS.map(String::from)))?;
        journal.each(mailing.id, |record| out.write(|out| write_csv(out, cells(record))))?;
        return out.finish().map(|()| Exit::Done);
    }
    let (mut counts, mut last_sent, mut rows) = (Counts::default(), None, Vec::new());
    journal.each(mailing.id, |record| {
        let state = record.state();
        counts[state] += 1;
        last_sent = last_sent.max(record.time.filter(|_| state == State::Sent));
        let needs_a_look = state != State::Sent && !matches!(record.reason(), "" | journal::SUPPRESSED);
        rows.extend((!global.json && (needs_a_look || global.verbose)).then(|| describe(record)));
        Ok(())
    })?;
    if global.json {
        return report::json(&counts.json()).map(|()| Exit::Done);
    }
    let mut lines = vec![format!("Mailing `{}`: {counts}", mailing.name)];
    lines.extend(last_sent.map(|time| format!("The last message was sent on {}", journal::local_time(time))));
    let later: Vec<_> = journal.mailings()?.into_iter().filter(|other| other.id > mailing.id).collect();
    lines.extend(
        later.last().map(|newest| format!("The journal's newest mailing is `{}`: see `--mailing`", newest.name)),
    );
    if journal.is_in_use() {
        lines.push("A run is using the journal now; its messages in flight count as uncertain".into());
    }
    lines.extend((!rows.is_empty()).then(String::new).into_iter().chain(rows));
    lines.iter().try_for_each(|line| out.write(|out| writeln!(out, "{}", report::printable(line))))?;
    out.finish().map(|()| Exit::Done)
}

impl Args {
    fn find(&self) -> Result<(Journal, Mailing)> {
        let ending = self.file.extension().unwrap_or_default().to_ascii_lowercase();
        let (beside, name) = match ending.to_str() {
            _ if self.file.is_dir() => (self.file.join(journal::FILE_NAME), None),
            Some("journal") => (self.file.clone(), None),
            Some("eml") => (self.journal.path(&self.file), Some(JournalArgs::SAVED_FILES.into())),
            _ => (self.journal.path(&self.file), Some(self.journal.name(&self.file))),
        };
        let path = self.journal.journal.clone().unwrap_or(beside);
        if !path.exists() {
            return Err(Failure::new("there is no journal here, so nothing has been sent")
                .in_file(&path)
                .with_hint("if the mailing was sent with `--journal FILE`, give that here too"));
        }
        let journal = Journal::open(&path)?;
        let (name, all) = (self.journal.mailing.clone().or(name), journal.mailings()?);
        let found = match (&name, &all[..]) {
            (Some(name), _) => journal.mailing(name)?,
            (None, [only]) => Some(only.clone()),
            (None, _) => journal.mailing(JournalArgs::SAVED_FILES)?,
        };
        let names: Vec<_> = all.iter().map(|mailing| format!("`{}`", mailing.name)).collect();
        let choose = format!("choose one with `--mailing NAME`: {}", names.join(", "));
        let missing = match name {
            _ if all.is_empty() => Failure::new("the journal has no mailing yet, so nothing has been sent"),
            Some(name) => Failure::new(format!("the journal has no mailing `{name}`")).with_hint(choose),
            None => Failure::new("the journal has several mailings").with_hint(choose),
        };
        Ok((journal, found.ok_or_else(|| missing.in_file(&path))?))
    }
}

fn describe(record: &Record) -> String {
    let (place, state) = (report::place(Some(Path::new(record.file)), record.line), record.state());
    let id = record.message_id.filter(|_| state == State::Uncertain).map(|id| format!(" (Message-ID <{id}>)"));
    let said: Vec<_> = [record.recipients, record.reason()].into_iter().filter(|text| !text.is_empty()).collect();
    format!("{:10} {place}{}{}", state.name(), said.join(": "), id.unwrap_or_default())
}

fn cells(record: &Record) -> [String; COLUMNS.len()] {
    let time = record.time.and_then(|time| jiff::Timestamp::from_second(time).ok());
    [
        record.recipients.into(),
        record.state().name().into(),
        record.reason().into(),
        time.map(|time| time.to_string()).unwrap_or_default(),
        record.message_id.unwrap_or_default().into(),
        record.attempts.to_string(),
        record.key.unwrap_or_default().into(),
        record.file.into(),
        record.line.map(|line| line.to_string()).unwrap_or_default(),
    ]
}

fn write_csv(out: &mut dyn Write, cells: [String; COLUMNS.len()]) -> std::io::Result<()> {
    let spelled = cells.map(|cell| {
        // A spreadsheet would run it as a formula.
        let mark =
            if cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) { "'" } else { "" };
        let cell = format!("{mark}{}", report::printable(&cell));
        if cell.contains([',', ';', '"', '\t', '\n']) { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell }
    });
    writeln!(out, "{}", spelled.join(","))
}
