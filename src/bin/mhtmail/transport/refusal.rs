//! Why a message did not go, whichever way it was to go.

use std::error::Error as _;

use mhtmail::smtp::{self, Cause, SendError};

use crate::account::TokenError;
use crate::failure::{Exit, Failure};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// Nobody got it, and it would be refused again.
    Failed,
    /// Nobody got it, and trying again is safe.
    Pending,
    /// Trying again may deliver it twice.
    Uncertain,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum About {
    /// The login, the certificate, the sender or the quota: the next message would meet it too. Always pending.
    Account,
    /// One of this message's recipients.
    Address,
    /// The message, the connection, or a rule of the server's.
    Other,
}

#[derive(Debug, Clone)]
pub(crate) struct Refusal {
    pub(crate) outcome: Outcome,
    pub(crate) about: About,
    /// The server's reply, or else what happened, on one line.
    pub(crate) reply: String,
    /// What to tell the user, with the exit code for a run that has sent nothing.
    pub(crate) failure: Box<Failure>,
}

impl Refusal {
    pub(super) fn new(outcome: Outcome, about: About, failure: Failure) -> Self {
        let exit = match outcome {
            Outcome::Failed => Exit::Refused,
            Outcome::Pending => Exit::Pending,
            Outcome::Uncertain => Exit::NeedsLook,
        };
        Self { outcome, about, reply: failure.message.clone(), failure: Box::new(failure.with_exit(exit)) }
    }

    pub(super) fn from_smtp(error: &SendError, login_advice: &str) -> Self {
        if let Some(TokenError(failure)) = error.source().and_then(|source| source.downcast_ref()) {
            let failure = Box::new(failure.clone());
            return Self { outcome: Outcome::Pending, about: About::Account, reply: failure.message.clone(), failure };
        }
        let outcome = match error.outcome() {
            smtp::Outcome::Failed => Outcome::Failed,
            smtp::Outcome::Pending => Outcome::Pending,
            _ => Outcome::Uncertain,
        };
        let about = match error.cause() {
            _ if error.is_about_account() => About::Account,
            Cause::Recipient => About::Address,
            _ => About::Other,
        };
        let is_passing = error.cause() == Cause::Quota || error.code().is_some_and(|code| code < 500);
        let advice = match error.cause() {
            Cause::Login if !is_passing && !login_advice.is_empty() => Some(login_advice),
            Cause::Tls if error.hint().is_some_and(|hint| hint.contains("to trust")) => {
                Some("name its file with `--ca-file`, or with `ca-file` in the account")
            }
            _ => None,
        };
        let hint = [error.hint(), advice].into_iter().flatten().collect::<Vec<_>>().join("\n");
        let failure = Failure { hint: Some(hint).filter(|hint| !hint.is_empty()), ..Failure::new(error.to_string()) };
        let mut refusal = Self::new(outcome, about, failure);
        // Waiting does not mend these, and a script that repeats a wrong password gets the account locked.
        if about == About::Account && !is_passing {
            refusal.failure.exit = Exit::Refused;
        }
        if let Some(reply) = error.reply() {
            refusal.reply = reply.to_owned();
        }
        refusal
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        *refusal.failure
    }
}
