//! `mhtmail unpack`.

use crate::cli::Global;
use crate::failure::{Exit, Failure, Result};

#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_: &Args, _: &Global) -> Result<Exit> {
    Err(Failure::usage("this command is not built yet"))
}
