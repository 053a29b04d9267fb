//! The subcommands, and the flags that all of them take.

use std::path::PathBuf;

use crate::{account, archive, check, dkim, inspect, merge, preview, send, status, unpack};

/// Turn Markdown or HTML into mail that is right in every client, and never mail anyone twice.
#[derive(clap::Parser)]
#[command(name = "mhtmail", version)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) global: Global,
}

#[derive(clap::Subcommand)]
pub(crate) enum Command {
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
    /// Set up, list, test and remove the accounts to send from
    Account(Box<account::Args>),
    /// Make a key to sign mail with
    Dkim(dkim::Args),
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
