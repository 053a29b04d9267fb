//! Sending one message, with no journal.

use std::thread;

use mhtmail::{Mailbox, Message};

use super::{About, Connection, Outcome, Profile, RETRY_WAITS, Refusal};
use crate::cli::Global;
use crate::failure::{Exit, Failure, Result};
use crate::report;

/// Sends `message`, which is signed already, and reports how that ended.
pub(crate) fn send_one(profile: &Profile, message: &Message, global: &Global) -> Result<Exit> {
    if message.recipients().is_empty() {
        return Err(Failure::new("the message has no recipient")
            .with_hint("add `to: name@example.org` to the front matter, or give `--to`"));
    }
    let transport = profile.transport()?;
    if message.from().is_none() {
        return Err(Failure::new("the message has no sender")
            .with_hint("add `from: Your Name <you@example.com>` to the front matter, or give `--from`"));
    }
    let result = transport.connect().and_then(|connection| persist(connection, message, global));
    let recipients: Vec<_> = message.recipients().iter().map(Mailbox::address).collect();
    if global.json {
        let (outcome, reply) = match &result {
            Ok(reply) => ("sent", reply),
            Err(Refusal { outcome: Outcome::Failed, reply, .. }) => ("failed", reply),
            Err(Refusal { outcome: Outcome::Pending, reply, .. }) => ("pending", reply),
            Err(Refusal { outcome: Outcome::Uncertain, reply, .. }) => ("uncertain", reply),
        };
        let json = serde_json::json!({"outcome": outcome, "message_id": message.id(), "recipients": recipients, "reply": reply});
        // The exit code must tell what became of the message, even with nobody left to read this.
        report::json(&json).unwrap_or_else(|failure| report::failure(&failure));
    }
    let whom = if recipients.len() > 3 { report::count(recipients.len(), "recipient") } else { recipients.join(", ") };
    report::progress(global, &format!("Sent to {whom} ({}): {}", report::size(message.size()), result?));
    Ok(Exit::Done)
}

fn persist(mut connection: Connection, message: &Message, global: &Global) -> Result<String, Refusal> {
    for wait in RETRY_WAITS {
        match connection.send(message) {
            Err(refusal) if refusal.outcome == Outcome::Pending && refusal.about != About::Account => {
                report::progress(global, &format!("Trying again in {} s: {}", wait.as_secs(), refusal.failure.message));
                thread::sleep(wait);
            }
            result => return result,
        }
    }
    connection.send(message)
}
