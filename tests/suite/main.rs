//! Drives the real binary and the public library, with a module for each feature. Needs no other program.

mod accounts;
mod archives;
mod checks;
mod lists;
mod mailings;
mod preview;
mod sending;
mod support;
