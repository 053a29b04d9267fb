//! Printing, prompts, progress, signals, exit codes, and requests from the user's browser.

pub(crate) mod console;
pub(crate) mod csv;
pub(crate) mod failure;
pub(crate) mod finding;
pub(crate) mod hints;
pub(crate) mod interrupt;
pub(crate) mod json;
pub(crate) mod json_error;
pub(crate) mod loopback;
pub(crate) mod mailing;
pub(crate) mod output;
mod progress;
pub(crate) mod prompt;
pub(crate) mod report;
pub(crate) mod reporter;
pub(crate) mod status_command;
