//! The addresses that `--suppress` leaves out, and the files that a mailing remembers for them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use mhtmail::Mailbox;

use crate::failure::{Failure, Result};
use crate::{list, output, report};

#[derive(Default)]
pub(crate) struct Suppressed(HashSet<String>);

impl Suppressed {
    /// Takes every address in the files, in whatever column, with or without headings.
    pub(crate) fn read(files: &[PathBuf], encoding: Option<&str>) -> Result<Self> {
        let mut suppressed = Self::default();
        for file in files {
            let read = |encoding| list::read_file(file, list::Options { encoding, sheet: None });
            let tables = match read(None) {
                Err(_) if encoding.is_some() && file.is_file() => read(encoding),
                tables => tables,
            };
            let (mut rows, mut found) = (0, 0);
            for table in tables? {
                rows += table.len();
                for index in 0..table.len() {
                    found += suppressed.add_row(&table.row(index)?, file);
                }
            }
            // A lone row is the headings of a file that nobody is in yet.
            if found == 0 && rows > 1 {
                let doubt = Failure::new("it holds no address, so it leaves nobody out").in_file(file);
                report::doubt(&doubt.with_hint("write one address a line"));
            }
        }
        Ok(suppressed)
    }

    /// Returns how many addresses the row has.
    fn add_row(&mut self, row: &list::Row, file: &Path) -> usize {
        let cells: Vec<_> =
            row.cells.iter().map(|cell| cell.as_str().map_or_else(|| cell.to_string(), String::from)).collect();
        let is_gap = |c: char| c.is_whitespace() || "<>()[],;:\"\u{200b}\u{feff}".contains(c);
        let mut found = 0;
        for word in cells.iter().flat_map(|cell| cell.split(is_gap)).filter(|word| word.contains('@')) {
            // A mark at its edge may be part of the address, or only stand beside it.
            let forms = [word, word.trim_matches(|c: char| !c.is_alphanumeric())];
            let addresses: Vec<Mailbox> = forms.iter().filter_map(|form| form.parse().ok()).collect();
            if addresses.is_empty() {
                let doubt = Failure::new(format!("`{word}` is not a whole address, so it leaves nobody out"));
                report::doubt(&doubt.in_file(file).on_line(row.line).with_hint("write each address in full"));
            }
            found += addresses.len();
            self.0.extend(addresses.iter().map(|mailbox| mailbox.address().to_lowercase()));
        }
        found
    }

    pub(crate) fn has(&self, mailbox: &Mailbox) -> bool {
        !self.0.is_empty() && self.0.contains(&mailbox.address().to_lowercase())
    }
}

/// The files given now, and those that the mailing remembers. One that is gone is an error, unless another is given.
pub(crate) fn with_remembered(given: &[PathBuf], remembered: &[String], journal: &Path) -> Result<Vec<PathBuf>> {
    let mut files = given.to_vec();
    for file in remembered.iter().map(|name| journal.with_file_name("").join(name)) {
        let gone = || Failure::new("this mailing leaves out the addresses in this file, and it is gone").in_file(&file);
        match file.exists() {
            true if given.iter().any(|new| new.canonicalize().ok() == file.canonicalize().ok()) => {}
            true => files.push(file),
            false if given.is_empty() => {
                return Err(gone().with_hint("put it back, or name its new place with `--suppress`"));
            }
            false => report::doubt(&gone().with_hint("the file that `--suppress` names takes its place")),
        }
    }
    Ok(files)
}

/// The name by which a later run finds `file`, from any folder, and after the journal's folder has moved.
pub(crate) fn lasting_name(file: &Path, journal: &Path) -> Result<String> {
    let unfit = |why: &str| {
        Failure::new(format!("a mailing reads its `--suppress` file again at each run, and {why}"))
            .in_file(file)
            .with_hint("save the addresses in a file with a plain name")
    };
    if output::is_standard(file) || !file.is_file() {
        return Err(unfit("this is not a file"));
    }
    let real_folder = |path| output::folder_of(path).canonicalize().map_err(|error| Failure::io("find", path, &error));
    let whole = real_folder(file)?.join(file.file_name().unwrap_or_default());
    let name = whole.strip_prefix(real_folder(journal)?).unwrap_or(&whole);
    name.to_str().map(String::from).ok_or_else(|| unfit("this name is not UTF-8"))
}
