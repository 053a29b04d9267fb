//! `mhtmail account`.

mod config;
mod model;
mod oauth;
mod parse;
mod providers;
pub(crate) mod secrets;

pub(crate) use config::Config;
pub(crate) use model::{Account, Server};
pub(crate) use oauth::TokenError;

use crate::cli::Global;
use crate::failure::{Exit, Failure, Result};

#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_: &Args, _: &Global) -> Result<Exit> {
    Err(Failure::usage("this command is not built yet"))
}
