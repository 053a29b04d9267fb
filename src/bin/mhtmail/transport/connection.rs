//! SMTP and sendmail behind one face.

use std::sync::Arc;

use mhtmail::Message;
use mhtmail::smtp::{Cause, Client, SendError};

use super::Refusal;
use super::sendmail::Sendmail;
use crate::account::{Account, Tokens};
use crate::failure::Result;

/// A server, with everything that is needed to log in.
pub(crate) struct Transport {
    name: String,
    unopened: Connection,
}

/// Takes one message at a time. It opens again by itself after the server has ended it.
pub(crate) struct Connection(Route);

#[derive(Clone)]
enum Route {
    Smtp(Box<Smtp>),
    Sendmail(Sendmail),
}

#[derive(Clone)]
struct Smtp {
    client: Client,
    tokens: Option<Arc<Tokens>>,
    /// What to tell a user whose login is refused.
    login_advice: String,
}

impl Transport {
    /// Gives `client` the account's secret.
    pub(super) fn smtp(client: Client, account: &Account) -> Result<Self> {
        let (name, tokens) = (client.url(), Tokens::of(account).map(Arc::new));
        let client = match tokens.clone() {
            Some(tokens) => client.oauth2(move || Ok(tokens.get()?)),
            None if client.needs_password() => client.password(account.password(&name)?),
            None => client,
        };
        let smtp = Smtp { client, tokens, login_advice: account.login_advice() };
        Ok(Self { name, unopened: Connection(Route::Smtp(Box::new(smtp))) })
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
        if let Route::Smtp(smtp) = &mut connection.0 {
            smtp.attempt(Client::connect)?;
        }
        Ok(connection)
    }
}

impl Connection {
    /// Makes one attempt. `Ok` means that the message is sent, and holds the server's reply.
    pub(crate) fn send(&mut self, message: &Message) -> Result<String, Refusal> {
        match &mut self.0 {
            Route::Smtp(smtp) => Ok(smtp.attempt(|client| client.send(message))?.reply().to_owned()),
            Route::Sendmail(sendmail) => sendmail.send(message),
        }
    }

    /// One more connection to the same server, for another thread. It opens at its first message.
    pub(crate) fn another(&self) -> Self {
        Self(self.0.clone())
    }

    /// What [`Transport::connect`] has shown to work.
    pub(crate) fn describe(&self) -> String {
        match &self.0 {
            Route::Smtp(smtp) if smtp.client.user().is_some() => format!("Logged in to {}", smtp.client.url()),
            Route::Smtp(smtp) => format!("Connected to {}, without a login", smtp.client.url()),
            Route::Sendmail(sendmail) => format!("Found {}", sendmail.name()),
        }
    }
}

impl Smtp {
    /// A refused login leaves a message unsent, so a new token may have a second try.
    fn attempt<T>(&mut self, step: impl Fn(&mut Client) -> Result<T, SendError>) -> Result<T, Refusal> {
        let mut result = step(&mut self.client);
        let is_refused = |error: &SendError| error.cause() == Cause::Login && error.code().is_some();
        if result.as_ref().is_err_and(is_refused) && self.tokens.as_ref().is_some_and(|tokens| tokens.discard()) {
            result = step(&mut self.client);
        }
        result.map_err(|error| Refusal::from_smtp(&error, &self.login_advice))
    }
}
