//! `mhtmail merge`: one message for each row of a list, checked, saved or sent.

use std::fs;
use std::path::{Path, PathBuf};

use mhtmail::Mailbox;

use crate::cli::Global;
use crate::failure::{Exit, Failure, Result};
use crate::mailing::journal::Journal;
use crate::mailing::roll::Entry;
use crate::mailing::suppress::{self, Suppressed};
use crate::mailing::survey::{Merge, Purpose};
use crate::mailing::{self, Destination, Identity, JournalArgs, Ledger, ListArgs, Overview, Roll, Rows, Run, RunArgs};
use crate::source::{self, DocumentArgs};
use crate::transport::{DkimArgs, SendArgs, Setup};
use crate::{output, report};

#[derive(clap::Args)]
#[command(mut_arg("list", |list| list.required(true)))]
#[command(after_help = "With neither --send nor -o, every row is checked and nothing else is done.\n\
    The command may be repeated at any time: nobody gets a mailing twice.")]
pub(crate) struct Args {
    /// The document, Markdown or HTML
    file: PathBuf,
    /// Send the messages, and record each in the journal
    #[arg(long, conflicts_with_all = ["output", "draft"])]
    send: bool,
    /// Save the messages in a new folder, in a file that ends in .mbox, or with `-` as an mbox on standard output
    #[arg(long, short, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Save drafts, which a mail client opens for editing
    #[arg(long, requires = "output")]
    draft: bool,
    /// Send the first row's message to this address alone, and record nothing
    #[arg(long, value_name = "ADDRESS", requires = "send", conflicts_with = "output")]
    test_to: Option<Mailbox>,
    #[command(flatten)]
    list: ListArgs,
    /// Tell rows apart by this column, so that one address can get several messages [default: by their address]
    #[arg(long, value_name = "COLUMN")]
    key: Option<String>,
    /// Go on without the invalid rows
    #[arg(long)]
    skip_invalid: bool,
    /// Leave out the addresses in this file; the mailing reads it again at each run
    #[arg(long, value_name = "FILE")]
    suppress: Vec<PathBuf>,
    #[command(flatten)]
    run: RunArgs,
    /// Go on with a mailing whose document or data was corrected; those who have had it get nothing
    #[arg(long)]
    resume: bool,
    #[command(flatten)]
    journal: JournalArgs,
    #[command(flatten)]
    document: DocumentArgs,
    #[command(flatten)]
    transport: SendArgs,
    #[command(flatten)]
    dkim: DkimArgs,
}

pub(crate) fn run(args: &Args, global: &Global) -> Result<Exit> {
    mailing::interrupt::listen();
    let purpose = args.purpose(global)?;
    let destination = args.output.as_deref().map(Destination::new).transpose()?;
    let setup = Setup::load(global, &args.transport, &args.dkim)?;
    let rows = args.open(&setup)?;
    let key = args.key.as_deref().map(|name| rows.columns().find(name).map_err(|it| it.in_file(rows.file())));
    let key = key.transpose()?;

    let (mut ledger, suppressions) = match args.send && args.test_to.is_none() {
        true => args.hold_journal(&rows, key).map(|(ledger, files)| (Some(ledger), files))?,
        false => (None, args.suppress.clone()),
    };
    let suppressed = Suppressed::read(&suppressions, args.list.list_encoding.as_deref())?;
    let merge = Merge { rows: &rows, key, suppressed: &suppressed, setup: &setup, purpose };
    let (mut roll, overview) = merge.survey(global)?;
    ledger.iter_mut().try_for_each(|ledger| ledger.compare(&mut roll))?;
    roll.report_invalid(args.skip_invalid)?;

    let profile = setup.profile(overview.sender())?;
    let make = |entry: &Entry, id: Option<&str>| {
        let message = args.test_to.iter().fold(merge.message(entry, id)?, |it, to| it.with_recipients([to.clone()]));
        if message.is_draft() { Ok(message) } else { profile.sign(message) }
    };
    if args.send {
        let is_input_used = args.inputs().any(|input| !input.is_file());
        let (roll, overview, profile) = (&roll, &overview, &profile);
        let run = Run { roll, overview, make: &make, profile, args: &args.run, global, is_input_used };
        return ledger.map_or_else(|| run.test(), |ledger| run.send(ledger));
    }
    let limit = args.run.limit.unwrap_or(usize::MAX);
    let saved = destination.map(|it| it.write(&roll, limit, |entry| make(entry, None), global)).transpose()?;
    conclude(&roll, &overview, saved.zip(args.output.as_deref()), global)
}

impl Args {
    fn inputs(&self) -> impl Iterator<Item = &Path> {
        [&self.file].into_iter().chain(&self.list.list).chain(&self.suppress).map(PathBuf::as_path)
    }

    fn purpose(&self, global: &Global) -> Result<Purpose> {
        let is_piped = self.output.as_deref().is_some_and(output::is_piped);
        if self.inputs().filter(|input| output::is_standard(input)).count() > 1 {
            return Err(Failure::usage("only one input can come from standard input").with_hint("name a file"));
        }
        if is_piped && global.json {
            return Err(Failure::usage("`--json` and `-o -` both need standard output").with_hint("give `-o` a name"));
        }
        Ok(match (self.send, &self.output) {
            (true, _) => Purpose::Send,
            (false, Some(_)) => Purpose::Save { is_draft: self.draft, is_piped },
            (false, None) => Purpose::Check,
        })
    }

    fn open(&self, setup: &Setup) -> Result<Rows> {
        let mut source = self.document.load(&self.file)?;
        let journals = [self.journal.path(&self.file), self.file.with_file_name(mailing::journal::FILE_NAME)];
        let journals = journals.iter().flat_map(|journal| Journal::files(journal));
        let private: Vec<_> = journals.chain(setup.private_files()).chain(self.suppress.clone()).collect();
        source.assets = private.iter().fold(source.assets, |assets, file| assets.withhold(file));
        if let Some(out) = self.output.as_deref().filter(|out| !output::is_standard(out)) {
            output::spare_inputs(out, source.inputs.iter().chain(&private).chain(&self.list.list))?;
            source.assets = source.assets.deny(out);
        }
        self.list.open(&source)?.ok_or_else(|| Failure::usage("there is no list").with_hint("name it with `--list`"))
    }

    /// The ledger, and all the files of addresses to leave out.
    fn hold_journal(&self, rows: &Rows, key: Option<usize>) -> Result<(Ledger, Vec<PathBuf>)> {
        let is_file = !source::is_piped(&self.file) && self.file.is_file();
        let (is_named, name) = (self.journal.mailing.is_some(), self.journal.name(&self.file));
        if !is_file && !is_named {
            return Err(Failure::usage("a mailing is named after its document, and a pipe has no name")
                .with_hint("name it with `--mailing NAME`"));
        }
        let path = self.journal.path(if is_file { &self.file } else { Path::new("-") });
        let document = is_file.then(|| fs::read(&self.file).map_err(|error| Failure::io("read", &self.file, &error)));
        let file = suppress::lasting_name(&self.file, &path).unwrap_or_else(|_| self.file.display().to_string());
        let document = document.transpose()?.map(|bytes| (file, mailing::Digest::of(bytes)));
        let identity = Identity { name, is_named, is_resumed: self.resume, document, suppressions: Vec::new() };
        let mut ledger = Ledger::hold(&path, identity, &Merge::keys(rows, key))?;
        let files = suppress::with_remembered(&self.suppress, &ledger.remembered_suppressions()?, &path)?;
        ledger.identity.suppressions =
            files.iter().map(|it| suppress::lasting_name(it, &path)).collect::<Result<_>>()?;
        Ok((ledger, files))
    }
}

/// Ends a run that sent nothing. `saved` is how many messages were written, and where.
fn conclude(roll: &Roll, overview: &Overview, saved: Option<(usize, &Path)>, global: &Global) -> Result<Exit> {
    let left_out: String = roll.left_out().map(|(count, why)| format!(", {count} {why}")).collect();
    let summary = match saved {
        Some((count, place)) => {
            let place = if output::is_standard(place) { Path::new("standard output") } else { place };
            format!("Wrote {} to {}{left_out}", report::count(count, "message"), place.display())
        }
        None => {
            let table = Overview::table(&overview.describe(roll.ready().map(|(_, entry)| entry.to())));
            let ready = report::count(roll.ready().count(), "message");
            format!("{table}Checked {ready}{left_out}. Nothing was sent: add `--send`, or save them with `-o`")
        }
    };
    report::progress(global, &summary);
    if global.json {
        report::json(&roll.counts().json())?;
    }
    Ok(if roll.invalid() > 0 { Exit::NeedsLook } else { Exit::Done })
}
