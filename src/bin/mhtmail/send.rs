//! `mhtmail send`: saved .eml files, each at most once.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use mhtmail::Message;

use crate::cli::Global;
use crate::failure::{Exit, Failure, Result};
use crate::mailing::roll::{self, Entry, Keys};
use crate::mailing::{
    self, Bar, Digest, Identity, JournalArgs, Ledger, Overview, Roll, Run, RunArgs, journal, parallel,
};
use crate::output;
use crate::transport::{DkimArgs, SendArgs, Setup};

/// Enough for the library to see that a message is past its limit.
const MOST_BYTES: u64 = (256 << 20) + 1;

#[derive(clap::Args)]
#[command(mut_arg("mailing", |arg| arg.help("Record them under this name, and so send them anew")))]
#[command(after_help = "The command may be repeated at any time: no message goes out twice.")]
pub(crate) struct Args {
    /// The .eml files, or a folder of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    journal: JournalArgs,
    #[command(flatten)]
    transport: SendArgs,
    #[command(flatten)]
    dkim: DkimArgs,
}

pub(crate) fn run(args: &Args, global: &Global) -> Result<Exit> {
    mailing::interrupt::listen();
    let setup = Setup::load(global, &args.transport, &args.dkim)?;
    let files = args.files.iter().map(|file| Saved::find(file)).collect::<Result<Vec<_>>>()?;
    let files: Vec<_> = files.into_iter().flatten().collect();
    let journal = args.journal.journal.clone().map_or_else(|| journal_beside(&files), Ok)?;
    let (mut roll, overview) = survey(&files, &setup, global)?;
    roll.report_invalid(false)?;

    let name = args.journal.mailing.clone().unwrap_or_else(|| JournalArgs::SAVED_FILES.into());
    let mut ledger = Ledger::hold(&journal, Identity { name, ..Identity::default() }, &Keys::MessageId)?;
    ledger.compare(&mut roll)?;
    roll.report_invalid(false)?;

    let profile = setup.profile(overview.sender())?;
    let make = |entry: &Entry, id: Option<&str>| {
        let (message, fingerprint, _) = files[entry.index].read()?;
        if Some(fingerprint) != entry.fingerprint {
            return Err(Failure::new("the file has changed since it was checked, so it stays pending")
                .with_hint("repeat the command to check it again"));
        }
        profile.sign(id.into_iter().try_fold(message, Message::with_id)?)
    };
    let is_input_used = files.iter().any(|file| file.piped.is_some());
    let (roll, overview, profile) = (&roll, &overview, &profile);
    Run { roll, overview, make: &make, profile, args: &args.run, global, is_input_used }.send(ledger)
}

struct Saved {
    path: PathBuf,
    /// What came from a pipe, which cannot be read twice.
    piped: Option<Vec<u8>>,
}

impl Saved {
    /// The file itself, or a folder's .eml files in the order of their names.
    fn find(path: &Path) -> Result<Vec<Self>> {
        let failed = |error| Failure::io("read", path, &error);
        if output::is_standard(path) || !path.is_dir() {
            let piped = (output::is_standard(path) || !path.is_file()).then(|| bytes_of(path)).transpose()?;
            return Ok(vec![Self { path: path.to_owned(), piped }]);
        }
        let entries: io::Result<Vec<_>> = fs::read_dir(path).map_err(failed)?.map(|entry| Ok(entry?.path())).collect();
        let mut paths = entries.map_err(failed)?;
        // As `*.eml` does, this passes over hidden files.
        let is_shown = |path: &Path| !path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b".");
        paths
            .retain(|path| is_shown(path) && path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("eml")));
        paths.sort();
        if paths.is_empty() {
            return Err(Failure::new("the folder has no .eml file").in_file(path).with_hint("check the path"));
        }
        Ok(paths.into_iter().map(|path| Self { path, piped: None }).collect())
    }

    /// The message, a digest of the file, and its key: its own Message-ID, else that digest.
    fn read(&self) -> Result<(Message, Digest, String)> {
        let bytes = self.piped.clone().map_or_else(|| bytes_of(&self.path), Ok)?;
        let message = Message::from_eml(&bytes)?;
        if message.recipients().is_empty() {
            return Err(Failure::new("the message has no recipient").with_hint("add a `To:` line to its headers"));
        }
        let own_id = message.id().filter(|id| memchr::memmem::find(&bytes, id.as_bytes()).is_some());
        let digest = digest_of_lines(&bytes);
        let key = own_id.map_or_else(|| digest.to_string(), String::from);
        Ok((message, digest, key))
    }
}

fn bytes_of(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = match output::is_standard(path) {
        true => io::stdin().take(MOST_BYTES).read_to_end(&mut bytes),
        false => File::open(path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes)),
    };
    read.map_err(|error| Failure::io("read", path, &error))?;
    Ok(bytes)
}

/// The same whatever an editor did to the line ends and to the file's two ends.
fn digest_of_lines(bytes: &[u8]) -> Digest {
    let mut rest = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).trim_ascii();
    let mut lines = Vec::with_capacity(rest.len());
    while let Some(at) = memchr::memchr(b'\r', rest) {
        lines.extend_from_slice(&rest[..at]);
        rest = &rest[at + 1..];
        lines.extend((!rest.starts_with(b"\n")).then_some(b'\n'));
    }
    lines.extend_from_slice(rest);
    Digest::of(lines)
}

fn journal_beside(files: &[Saved]) -> Result<PathBuf> {
    let mut folders: Vec<_> =
        files.iter().map(|it| if it.piped.is_some() { Path::new(".") } else { output::folder_of(&it.path) }).collect();
    folders.dedup();
    match folders.iter().find(|folder| folder.canonicalize().ok() != folders[0].canonicalize().ok()) {
        None => Ok(folders[0].strip_prefix(".").unwrap_or(folders[0]).join(journal::FILE_NAME)),
        Some(other) => {
            let both = format!("{} and {}", folders[0].display(), other.display());
            Err(Failure::new(format!("the files are in several folders, {both}, and each has its own journal"))
                .with_hint("send one folder at a time, or name one journal for all with `--journal FILE`"))
        }
    }
}

fn survey(files: &[Saved], setup: &Setup, global: &Global) -> Result<(Roll, Overview)> {
    let mut roll = Roll::new(Keys::MessageId, files.iter().map(|file| file.path.clone()).collect(), files.len());
    let (mut overview, bar) = (Overview::default(), Bar::new("checking", files.len(), global));
    let enter = |(index, read): (usize, Result<(Message, Digest, String)>)| {
        bar.advance();
        let entry = read.and_then(|(message, digest, key)| {
            let (to, recipients) = (Some(roll::addresses(message.recipients())), message.recipients().len());
            overview.note(message, setup)?;
            let (key, digest) = (Some(key.into()), Some(digest));
            Ok(Entry { index, key, to, recipients, fingerprint: digest, data: digest, ..Entry::default() })
        });
        match entry {
            Ok(entry) => roll.add(entry),
            Err(fault) => roll.add_invalid(Entry { index, ..Entry::default() }, fault),
        }
        Ok(())
    };
    parallel::in_order(files.len(), |index| (index, files[index].read()), enter)?;
    Ok((roll.finish(), overview))
}
