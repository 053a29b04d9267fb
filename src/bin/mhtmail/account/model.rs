//! An account: a sender, a server, and how to log in there.

use std::path::{Path, PathBuf};
use std::time::Duration;

use mhtmail::Mailbox;
use mhtmail::smtp::Client;

use super::providers::Provider;
use super::secrets;
use crate::failure::Result;
use crate::transport::{DkimArgs, Limits};

/// It has no `Debug`, since a URL or a command may hold a secret.
#[derive(Clone, Default)]
pub(crate) struct Account {
    /// Empty for a server that a flag or the environment names.
    pub(crate) name: String,
    pub(crate) from: Option<Mailbox>,
    pub(crate) server: Option<Server>,
    pub(crate) provider: Option<&'static Provider>,
    pub(crate) ca_file: Option<PathBuf>,
    pub(crate) timeout: Option<Duration>,
    pub(crate) login: Login,
    pub(crate) own_limits: Limits,
    pub(crate) dkim: DkimArgs,
}

#[derive(Clone)]
pub(crate) enum Server {
    Smtp(String),
    Sendmail(PathBuf),
}

/// Where the secret comes from. `MHTMAIL_PASSWORD` beats any other password.
#[derive(Clone, Default)]
pub(crate) enum Login {
    #[default]
    Prompt,
    PasswordFile(PathBuf),
    PasswordCommand(String),
    TokenCommand(String),
    OAuth(Box<OAuth>),
}

/// An OAuth2 client, and its service.
#[derive(Clone)]
pub(crate) struct OAuth {
    pub(crate) client_id: String,
    pub(crate) token_url: String,
    pub(crate) auth_url: Option<String>,
    pub(crate) device_url: Option<String>,
    pub(crate) scope: Option<String>,
    pub(crate) token_file: PathBuf,
}

impl Account {
    /// The provider that the account names, or that its server belongs to.
    pub(crate) fn provider(&self) -> Option<&'static Provider> {
        match &self.server {
            Some(Server::Smtp(url)) => self.provider.or_else(|| Provider::of_url(url)),
            _ => self.provider,
        }
    }

    pub(crate) fn limits(&self) -> Limits {
        self.own_limits.or(self.provider().map_or(Limits::NONE, |provider| provider.limits))
    }

    /// The files that hold its secrets and keys.
    pub(crate) fn files(&self) -> impl Iterator<Item = &Path> {
        [self.secret_file(), self.dkim.dkim_key.as_deref(), self.ca_file.as_deref()].into_iter().flatten()
    }

    pub(super) fn secret_file(&self) -> Option<&Path> {
        match &self.login {
            Login::PasswordFile(file) => Some(file),
            Login::OAuth(oauth) => Some(&oauth.token_file),
            _ => None,
        }
    }

    /// Gives `client` what it needs to log in.
    pub(crate) fn with_secret(&self, client: Client) -> Result<Client> {
        let password = match (&self.login, secrets::variable("MHTMAIL_PASSWORD")) {
            (Login::TokenCommand(_) | Login::OAuth(_), _) => return super::oauth::attach(self, client),
            _ if !client.needs_password() => return Ok(client),
            (_, Some(password)) => password,
            (Login::PasswordFile(file), _) => secrets::first_line(file)?,
            (Login::PasswordCommand(command), _) => secrets::from_command("password-command", command)?,
            (Login::Prompt, _) => secrets::ask_password(&client.url())?,
        };
        Ok(client.password(password))
    }

    /// What to do about a refused login, in this program's terms.
    pub(crate) fn login_advice(&self) -> String {
        let (name, provider) = (&self.name, self.provider());
        let mut advice = match (&self.login, provider.and_then(|provider| Some((provider.title, provider.password?)))) {
            (Login::OAuth(_), _) => return format!("to log in again, run `mhtmail account login {name}`"),
            (Login::TokenCommand(_), _) => return "the token came from the account's `token-command`".into(),
            (_, Some((title, password))) => format!("{title} wants {password}\n"),
            (_, None) => String::new(),
        };
        advice += &match &self.login {
            _ if secrets::variable("MHTMAIL_PASSWORD").is_some() => "the password came from MHTMAIL_PASSWORD\n".into(),
            Login::PasswordFile(_) => format!("to store another password, run `mhtmail account login {name}`\n"),
            Login::PasswordCommand(_) => "the password came from the account's `password-command`\n".into(),
            _ => String::new(),
        };
        if provider.is_none_or(|provider| provider.oauth.is_some()) {
            advice += "for OAuth2, run `mhtmail account add --client-id ID`, and then `mhtmail account login`";
        }
        advice.trim_end().to_owned()
    }
}
