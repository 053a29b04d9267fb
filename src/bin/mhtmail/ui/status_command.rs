//! The `mhtmail status` command for one mailing, as a hint shows it.

use std::path::Path;

/// It can be pasted into a shell as it is.
pub(crate) fn of(journal: &Path, mailing: &str) -> String {
    // From the current folder, a name that starts with a hyphen is not taken for a flag.
    let start = if journal.to_string_lossy().starts_with('-') { "./" } else { "" };
    let file = format!("{start}{}", journal.display());
    let mut words = vec!["mhtmail".to_owned(), "status".to_owned(), quoted(&file)];
    if !journal.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("journal")) {
        words.push(flag("--journal", &file));
    }
    words.push(flag("--mailing", mailing));
    words.join(" ")
}

/// A value that starts with a hyphen needs the `=`, or it would be read as another flag.
pub(crate) fn flag(name: &str, value: &str) -> String {
    let joint = if value.starts_with('-') { '=' } else { ' ' };
    format!("{name}{joint}{}", quoted(value))
}

fn quoted(word: &str) -> String {
    // Only a NUL cannot be quoted, and no argument had one.
    shlex::try_quote(word).map_or_else(|_| word.to_owned(), Into::into)
}
