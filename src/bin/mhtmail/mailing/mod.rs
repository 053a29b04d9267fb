//! Many messages, each at most once. `merge` and `send` go through these steps:
//!
//! 1. Every message is made and checked, and entered in a [`Roll`] under its key.
//! 2. The [`Ledger`] lays the roll beside the journal: who is still due, and is this the same mailing?
//! 3. A [`Run`] asks the user, and its connections take messages from one schedule. Each attempt is on disk first.

mod args;
mod confirm;
mod counts;
mod deliver;
mod digest;
pub(crate) mod interrupt;
pub(crate) mod journal;
mod ledger;
pub(crate) mod parallel;
mod progress;
pub(crate) mod roll;
mod rows;
mod run;
mod save;
mod schedule;
pub(crate) mod suppress;
pub(crate) mod survey;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use args::{JournalArgs, RunArgs};
pub(crate) use confirm::Overview;
pub(crate) use counts::Counts;
pub(crate) use digest::Digest;
pub(crate) use ledger::{Identity, Ledger};
pub(crate) use progress::Bar;
pub(crate) use roll::Roll;
pub(crate) use rows::{ListArgs, Rendered, Rows};
pub(crate) use run::Run;
pub(crate) use save::Destination;

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
