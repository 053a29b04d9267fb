//! The flags that `merge`, `send` and `status` share.

use std::path::{Path, PathBuf};

use clap::builder::RangedU64ValueParser;

use super::journal::{self, State};
use crate::transport::{Limits, Rate};

#[derive(clap::Args)]
#[command(next_help_heading = "Mailing")]
pub(crate) struct RunArgs {
    /// Stop after this many messages; the next run goes on from there
    #[arg(long, value_name = "N")]
    pub(crate) limit: Option<usize>,
    /// Do not ask before sending
    #[arg(long, short)]
    pub(super) yes: bool,
    /// Try these messages again too; an uncertain one may then arrive twice
    #[arg(long, value_name = "WHICH", value_delimiter = ',')]
    retry: Vec<Retry>,
    /// Send no faster than this, such as 30/m [default: the account's]
    #[arg(long, value_name = "N/s|m|h")]
    rate: Option<Rate>,
    /// Mail at most this many recipients in any 24 hours [default: the account's]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    daily_limit: Option<usize>,
    /// Send on this many connections at once [default: the account's, else 1]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=100))]
    connections: Option<usize>,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
enum Retry {
    Failed,
    Uncertain,
}

impl RunArgs {
    pub(super) fn limits(&self) -> Limits {
        Limits { rate: self.rate, daily_limit: self.daily_limit, connections: self.connections }
    }

    /// Whether a message with this outcome is to be tried.
    pub(super) fn wants(&self, outcome: State) -> bool {
        match outcome {
            State::Pending => true,
            State::Failed => self.retry.contains(&Retry::Failed),
            State::Uncertain => self.retry.contains(&Retry::Uncertain),
            State::Sent | State::Skipped => false,
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Mailing")]
pub(crate) struct JournalArgs {
    /// The record of who was mailed [default: mhtmail.journal beside FILE]
    #[arg(long, value_name = "FILE")]
    pub(crate) journal: Option<PathBuf>,
    /// The mailing's name in the journal; under a new name, everybody is mailed anew [default: the document's]
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub(crate) mailing: Option<String>,
}

impl JournalArgs {
    /// The mailing that saved files belong to. No document is likely to have this name.
    pub(crate) const SAVED_FILES: &str = "*.eml";

    /// The journal for `file`.
    pub(crate) fn path(&self, file: &Path) -> PathBuf {
        self.journal.clone().unwrap_or_else(|| file.with_file_name(journal::FILE_NAME))
    }

    /// The mailing that `document` makes.
    pub(crate) fn name(&self, document: &Path) -> String {
        self.mailing.clone().unwrap_or_else(|| document.file_stem().unwrap_or_default().to_string_lossy().into())
    }
}
