//! `--once`: the journal that remembers a key, and what a repeat is told.

use std::fs;
use std::path::PathBuf;

use mhtmail::mailing::{Journal, Once, State};

use crate::config::file::Config;
use crate::ui::console::Console;
use crate::ui::failure::{Exit, Failure, Result};
use crate::ui::json::object;
use crate::ui::{output, report, status_command};

/// The name under which a journal shows its keys.
const MAILING: &str = "*once";

#[derive(clap::Args)]
#[command(next_help_heading = "Sending")]
pub(super) struct OnceArgs {
    /// Send at most one message for this key, ever; a repeat sends nothing
    #[arg(long, value_name = "KEY", requires = "send", conflicts_with_all = ["draft", "to_drafts"])]
    once: Option<String>,
    /// The record of those keys [default: mhtmail.journal beside the configuration]
    #[arg(long, value_name = "FILE", requires = "once")]
    journal: Option<PathBuf>,
}

impl OnceArgs {
    /// The files of a journal that is named, which no output may replace.
    pub(super) fn files(&self) -> Vec<PathBuf> {
        self.journal.as_ref().map(Journal::files).unwrap_or_default()
    }

    /// Waits for this run's turn.
    pub(super) fn hold(&self, config: &Config) -> Result<Option<Once>> {
        let Some(key) = &self.once else { return Ok(None) };
        let journal = self.journal(config)?;
        let once = Once::hold(&journal, key)?;
        config.journals().note(&journal);
        Ok(Some(once))
    }

    /// Ends a run whose key has had its message, or may have.
    pub(super) fn report_repeat(&self, once: &Once, config: &Config, console: Console) -> Result<Exit> {
        if console.json {
            let json = object!({"outcome": once.state().name(), "message_id": once.message_id(), "repeat": true});
            report::json(&json).unwrap_or_else(|failure| report::failure(&failure));
        }
        if once.state() == State::Sent {
            console.progress("A message with this key was sent before. Nothing was sent.");
            return Ok(Exit::Done);
        }
        let status = status_command::of(&self.journal(config)?, MAILING);
        let mark = status_command::flag("--mark-sent", self.once.as_deref().unwrap_or_default());
        Err(Failure::new("this key's message is uncertain: it may have arrived, so nothing was sent")
            .with_hint(format!("if it has arrived, run `{status} {mark}`\nif it has not, send it under a new key"))
            .with_exit(Exit::NeedsLook))
    }

    fn journal(&self, config: &Config) -> Result<PathBuf> {
        self.journal.clone().map_or_else(|| usual_journal(config), Ok)
    }
}

fn usual_journal(config: &Config) -> Result<PathBuf> {
    let journal = config.once_journal().ok_or_else(|| {
        Failure::setup("there is no configuration folder to keep the journal of `--once` in")
            .with_hint("name a file with `--journal FILE`")
    })?;
    fs::create_dir_all(output::folder_of(&journal)).map_err(|error| Failure::io("write", &journal, &error))?;
    Ok(journal)
}
