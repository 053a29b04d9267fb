//! The subcommands, and the flags that all of them take.

use std::path::PathBuf;

use crate::{account, archive, check, compose, dkim, inspect, merge, new, preview, send, status, unpack};

const START: &str =
    "To start:\n  mhtmail new note\n  mhtmail preview note.md\n  mhtmail account add\n  mhtmail compose note.md --send";
const EXIT_CODES: &str = "Exit codes:
  0    done
  1    refused, and nothing was sent
  2    wrong usage
  3    needs a look: a message is uncertain, or some went and others did not
  75   messages remain pending, and repeating the command is safe
  130  interrupted";

/// Turn Markdown or HTML into mail that is right in every client, and never mail anyone twice.
#[derive(clap::Parser)]
#[command(name = "mhtmail", version, after_help = START, after_long_help = [START, EXIT_CODES].join("\n\n"))]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) global: Global,
}

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Make a message from a Markdown or HTML file, and save or send it
    Compose(Box<compose::Args>),
    /// Make one message for each row of a list, and check, save or send them
    Merge(Box<merge::Args>),
    /// Send saved .eml files, each at most once
    Send(Box<send::Args>),
    /// Show how far a mailing has come, and the rows that need a look
    Status(status::Args),
    /// Pack a page or a whole site into one .mht file
    Archive(Box<archive::Args>),
    /// Show the headers and parts of a .mht or .eml file
    Inspect(inspect::Args),
    /// Turn a .mht or .eml file into a folder that any browser opens
    Unpack(unpack::Args),
    /// Find what will go wrong for the readers of a message
    Check(Box<check::Args>),
    /// Show a message in the browser, and follow every change to it
    Preview(Box<preview::Args>),
    /// Write a starter: a note, a newsletter or a receipt
    New(new::Args),
    /// Set up, list, test and remove the accounts to send from
    Account(Box<account::Args>),
    /// Make a key to sign mail with
    Dkim(dkim::Args),
    /// Print a script that lets a shell complete commands and flags
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    Man,
}

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "General", next_display_order = 900)]
pub(crate) struct Global {
    /// Read accounts from this file [default: MHTMAIL_CONFIG, else config.toml in the configuration folder]
    #[arg(long, global = true, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub(crate) json: bool,
    /// Print no progress and no summary, only warnings and errors
    #[arg(long, short, global = true, conflicts_with = "verbose")]
    pub(crate) quiet: bool,
    /// Print more, such as the SMTP dialogue (without secrets)
    #[arg(long, short, global = true)]
    pub(crate) verbose: bool,
}
