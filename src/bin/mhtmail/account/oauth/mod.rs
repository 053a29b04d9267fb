//! OAuth2: logging in, and keeping an access token fresh.

use std::fmt;

use mhtmail::smtp::Client;

use super::model::Login;
use super::{Account, secrets};
use crate::failure::{Failure, Result};

/// Carries a failure to get a token through the SMTP client, with its mend and its exit code.
#[derive(Debug)]
pub(crate) struct TokenError(pub(crate) Failure);

impl fmt::Display for TokenError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for TokenError {}

pub(super) fn attach(account: &Account, client: Client) -> Result<Client> {
    let Login::TokenCommand(command) = account.login.clone() else {
        return Err(Failure::new("only `token-command` gives OAuth2 tokens so far"));
    };
    Ok(client.oauth2(move || Ok(secrets::from_command("token-command", &command).map_err(TokenError)?)))
}
