//! SMTP and sendmail behind one face.

use mhtmail::Message;
use mhtmail::smtp::Client;

use super::Refusal;
use super::sendmail::Sendmail;

/// A server, with everything that is needed to log in.
pub(crate) struct Transport {
    name: String,
    unopened: Connection,
}

/// Takes one message at a time. It opens again by itself after the server has ended it.
pub(crate) struct Connection(Route);

#[derive(Clone)]
enum Route {
    /// With what to tell a user whose login is refused.
    Smtp(Box<Client>, String),
    Sendmail(Sendmail),
}

impl Transport {
    pub(super) fn smtp(client: Client, login_advice: String) -> Self {
        Self { name: client.url(), unopened: Connection(Route::Smtp(Box::new(client), login_advice)) }
    }

    pub(super) fn sendmail(sendmail: Sendmail) -> Self {
        Self { name: sendmail.name(), unopened: Connection(Route::Sendmail(sendmail)) }
    }

    /// The server and user, without a secret. It is the same in every run, so a daily limit is counted under it.
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Connects and logs in, and sends nothing.
    pub(crate) fn connect(&self) -> Result<Connection, Refusal> {
        let mut connection = self.unopened.another();
        if let Route::Smtp(client, advice) = &mut connection.0 {
            client.connect().map_err(|error| Refusal::from_smtp(&error, advice))?;
        }
        Ok(connection)
    }
}

impl Connection {
    /// Makes one attempt. `Ok` means that the message is sent, and holds the server's reply.
    pub(crate) fn send(&mut self, message: &Message) -> Result<String, Refusal> {
        match &mut self.0 {
            Route::Smtp(client, advice) => match client.send(message) {
                Ok(receipt) => Ok(receipt.reply().to_owned()),
                Err(error) => Err(Refusal::from_smtp(&error, advice)),
            },
            Route::Sendmail(sendmail) => sendmail.send(message),
        }
    }

    /// One more connection to the same server, for another thread. It opens at its first message.
    pub(crate) fn another(&self) -> Self {
        Self(self.0.clone())
    }
}
