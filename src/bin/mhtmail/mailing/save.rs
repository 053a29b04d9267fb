//! A mailing written to an mbox or a folder, whole or not at all.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use mhtmail::Message;

use super::interrupt::Grace;
use super::parallel;
use super::progress::Bar;
use super::roll::{Entry, Roll};
use crate::cli::Global;
use crate::failure::{Failure, Result};
use crate::output::{self, Output};

pub(crate) enum Destination {
    Mbox(PathBuf),
    Folder(PathBuf),
}

impl Destination {
    pub(crate) fn new(path: &Path) -> Result<Self> {
        let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_device = path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir());
        let is_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
        if output::is_standard(path) || (!is_folder && (ending == "mbox" || is_device)) {
            return Ok(Self::Mbox(path.to_owned()));
        }
        let hint = "give `-o` a new or empty folder, or a name that ends in `.mbox`";
        if !is_folder && matches!(&*ending, "eml" | "mht" | "mhtml" | "html" | "txt") {
            return Err(Failure::usage(format!("a mailing does not fit one .{ending} file")).with_hint(hint));
        }
        let taken = |why: &str| Err(Failure::new(why).in_file(path).with_hint(hint));
        match fs::read_dir(path).map(|mut entries| entries.any(|entry| !is_litter(&entry))) {
            Ok(true) => taken("the folder is not empty, and old messages would mix with the new"),
            Err(_) if path.is_file() => taken("this is a file, not a folder"),
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Failure::io("read", path, &error)),
            _ => Ok(Self::Folder(path.to_owned())),
        }
    }

    /// Writes the first `limit` messages of the roll, and returns how many there were.
    pub(crate) fn write(
        &self,
        roll: &Roll,
        limit: usize,
        make: impl Fn(&Entry) -> Result<Message> + Sync,
        global: &Global,
    ) -> Result<usize> {
        let entries: Vec<_> = roll.ready().map(|(_, entry)| entry).take(limit).collect();
        // A pipe leaves nothing to clear away, and may block for good.
        let is_pipe =
            matches!(self, Self::Mbox(path) if output::is_standard(path) || (path.exists() && !path.is_file()));
        let grace = (!is_pipe).then(Grace::new);
        let bar = if is_pipe { Bar::hidden() } else { Bar::new("writing", entries.len(), global) };
        let each = |write: &mut dyn FnMut(usize, Message) -> Result<()>| {
            let work = |at| (at, make(entries[at]));
            parallel::in_order(entries.len(), work, |(at, message)| {
                grace.as_ref().map_or(Ok(()), Grace::check)?;
                bar.advance();
                write(at, message?)
            })
        };
        match self {
            Self::Mbox(path) => {
                let mut mbox = Output::create(path)?;
                each(&mut |_, message| mbox.write(|out| message.write_mbox(out)))?;
                mbox.finish()?;
            }
            Self::Folder(path) => {
                let name = |at: usize| file_name(at + 1, entries.len(), entries[at].key.as_deref().unwrap_or_default());
                fill_folder(path, |staging| {
                    each(&mut |at, message| {
                        let written = File::create_new(staging.join(name(at))).and_then(|file| message.write_eml(file));
                        written.map_err(|error| Failure::io("write", &path.join(name(at)), &error))
                    })
                })?;
            }
        }
        Ok(entries.len())
    }
}

/// What a file manager leaves in a folder that its owner takes for empty.
fn is_litter(entry: &io::Result<fs::DirEntry>) -> bool {
    entry.as_ref().is_ok_and(|entry| matches!(entry.file_name().to_str(), Some(".DS_Store" | "desktop.ini")))
}

/// Lets `fill` write into a hidden folder, whose files then go to `folder`.
fn fill_folder(folder: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let failed = |error| Failure::io("write", folder, &error);
    // A folder that is there may be a mount point, or where the user's shell stands, so it is never replaced.
    let is_new = !folder.exists();
    let parent = if is_new { output::folder_of(folder) } else { folder };
    fs::create_dir_all(parent).map_err(failed)?;
    let hidden = tempfile::Builder::new().prefix(".mhtmail-").tempdir_in(parent).map_err(failed)?;
    let staging = hidden.path().join("new");
    fs::create_dir(&staging).map_err(failed)?;
    fill(&staging)?;
    if is_new {
        return fs::rename(staging, folder).map_err(failed);
    }
    let names: io::Result<Vec<_>> = fs::read_dir(&staging).map_err(failed)?.map(|file| Ok(file?.file_name())).collect();
    names.map_err(failed)?.iter().try_for_each(|name| fs::rename(staging.join(name), folder.join(name))).map_err(failed)
}

/// `007-ada@example.org.eml`: names sort in the list's order, and are safe on any system whatever the key.
fn file_name(number: usize, count: usize, key: &str) -> String {
    let safe = |c: char| if c.is_ascii_alphanumeric() || "@+-.".contains(c) { c } else { '_' };
    let label: String = key.chars().take(60).map(safe).collect();
    format!("{number:0width$}-{}.eml", label.replace("..", "__").trim_end_matches('.'), width = count.to_string().len())
}
