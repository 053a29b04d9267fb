//! Writing a .mht file.

mod parts;
mod single;

use std::io::Write;

use sha2::{Digest, Sha256};

use super::DEFAULT_BASE;
use crate::content::Content;
use crate::error::{Result, Warning};
use crate::mime::encode;

const SHELL_ID: &str = "shell@site.invalid";

/// When an archive opens with a page that only holds a frame.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shell {
    /// Only for several pages, or for links to a fragment.
    #[default]
    Auto,
    /// Even where no link needs it.
    Always,
    /// The classic form.
    Never,
}

/// How the pages of a site name each other and their resources.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Links {
    /// By each part's absolute `Content-Location`.
    #[default]
    Location,
    /// By `cid:` and each part's `Content-ID`.
    Cid,
}

struct Options {
    shell: Shell,
    base: String,
    subject: Option<String>,
    date: Option<String>,
}

/// Writes a .mht file. The same input gives the same bytes.
#[must_use]
pub struct ArchiveBuilder {
    content: Content,
    options: Options,
}

impl ArchiveBuilder {
    /// One rendered document, with its images and attachments but not its recipients.
    pub fn from_content(content: Content) -> Self {
        Self { content, options: Options { shell: Shell::Auto, base: DEFAULT_BASE.into(), subject: None, date: None } }
    }

    /// Adds a `Date` header, from the form of RFC 5322 or ISO 8601. By default there is none.
    pub fn date(mut self, date: impl Into<String>) -> Self {
        self.options.date = Some(date.into());
        self
    }

    /// Writes the archive, and returns what its author should know.
    pub fn write(self, mut out: impl Write) -> Result<Vec<Warning>> {
        single::write(&self.content, &self.options, &mut out).map(|()| Vec::new())
    }
}

fn content_id(path: &str) -> String {
    format!("{}@site.invalid", encode::hex(&Sha256::digest(path)[..10]))
}

/// `template` with each `{{name}}` replaced, in one pass, so that no value is read as a name.
fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let mut pieces = template.split("{{");
    let mut out = pieces.next().unwrap_or_default().to_owned();
    for (name, rest) in pieces.filter_map(|piece| piece.split_once("}}")) {
        out.extend(values.iter().filter(|&&(key, _)| key == name).map(|&(_, value)| value).chain([rest]));
    }
    out
}
