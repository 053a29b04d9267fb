//! Ctrl-C and SIGTERM. They end the program at once, except while there is something to finish or to clear away.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::failure::{Exit, Failure, Result};

struct Flags {
    is_deadly: Arc<AtomicBool>,
    has_come: Arc<AtomicBool>,
}

static FLAGS: LazyLock<Flags> = LazyLock::new(|| {
    let flags = Flags { is_deadly: Arc::new(true.into()), has_come: Arc::default() };
    for signal in [SIGINT, SIGTERM] {
        // Without a handler a signal is a crash, which the journal survives.
        let _ = flag::register_conditional_shutdown(signal, Exit::Interrupted as i32, flags.is_deadly.clone());
        let _ = flag::register(signal, flags.has_come.clone());
    }
    flags
});

/// From now on, a signal gives the exit code for an interruption.
pub(crate) fn listen() {
    LazyLock::force(&FLAGS);
}

/// While one exists, a signal is only noted.
pub(super) struct Grace(());

impl Grace {
    pub(super) fn new() -> Self {
        FLAGS.is_deadly.store(false, Ordering::SeqCst);
        Self(())
    }

    pub(super) fn is_interrupted(&self) -> bool {
        FLAGS.has_come.load(Ordering::SeqCst)
    }

    pub(super) fn check(&self) -> Result<()> {
        match self.is_interrupted() {
            true => Err(Failure::new("interrupted, and nothing was written").with_exit(Exit::Interrupted)),
            false => Ok(()),
        }
    }

    /// Lets the next signal end the program.
    pub(super) fn end(&self) {
        FLAGS.is_deadly.store(true, Ordering::SeqCst);
    }
}

impl Drop for Grace {
    fn drop(&mut self) {
        self.end();
    }
}
