//! What a run has learnt about addresses that do not exist.

use super::do_not_mail::{DoNotMail, Reason, Suppression};
use super::event::{Event, Report};
use super::words::count;
use crate::base::error::{Error, ErrorKind, Result, Warning};
use crate::inbox::diagnosis::diagnose;
use crate::mime::address::Mailbox;
use crate::transport::SendError;

/// With no message accepted in this run, so many unknown addresses more likely show a broken server.
const TOO_MANY_WITHOUT_ACCEPTANCE: usize = 5;

/// The entry for the address that a refusal calls unknown, if it does.
pub(super) fn of_refusal(error: &SendError) -> Option<Suppression> {
    let reply = error.reply()?;
    if error.code()? < 500 || !diagnose(reply).is_dead {
        return None;
    }
    Some(Suppression::new(error.recipient()?, Reason::Bounced).with_note(reply))
}

/// What a run saw of its server.
pub(super) struct Evidence {
    pub(super) dead: Vec<Suppression>,
    /// The addresses that had failed, and whose messages have now been accepted.
    pub(super) revived: Vec<Mailbox>,
    pub(super) has_accepted_now: bool,
    pub(super) has_accepted_before: bool,
}

impl Evidence {
    /// Mail has gone out, so a failure here is only told.
    pub(super) fn note(self, list: &DoNotMail, report: Report<'_>) {
        if let Err(error) = self.try_note(list, report) {
            report(Event::Warning(
                &error.about("the do-not-mail list could not be updated").into_warning("do-not-mail"),
            ));
        }
    }

    fn try_note(self, list: &DoNotMail, report: Report<'_>) -> Result<()> {
        if !self.revived.is_empty() && list.path().exists() {
            for entry in list.remove_where(&self.revived, |entry| entry.reason() == Reason::Bounced)? {
                let news =
                    format!("the server now takes mail for {}, so it is off the do-not-mail list", entry.address());
                report(Event::Warning(&Warning::new("do-not-mail", news)));
            }
        }
        if !self.has_accepted_now && (!self.has_accepted_before || self.dead.len() >= TOO_MANY_WITHOUT_ACCEPTANCE) {
            return Ok(());
        }
        let first = self.dead.first().map(|entry| entry.address().to_owned()).unwrap_or_default();
        let which = match self.dead.len() {
            0 | 1 => format!("{first} does not exist, and is"),
            all => format!("{first} and {} do not exist, and are", count(all - 1, "other")),
        };
        if list.add(self.dead)? > 0 {
            let error = Error::new(ErrorKind::List, format!("{which} now on the do-not-mail list"))
                .with_hint("later mailings leave such an address out, until it is removed from there")
                .with_remedy("undo-bounce");
            report(Event::Warning(&error.into_warning("bounced")));
        }
        Ok(())
    }
}
