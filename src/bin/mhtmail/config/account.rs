//! An account: a sender, a server, and how to log in there.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use mhtmail::Mailbox;
use mhtmail::smtp::Client;

use super::defaults::Defaults;
use super::graph::GraphSettings;
use super::imap::ImapSettings;
use super::limits::Limits;
use super::providers::Provider;
use super::secrets;
use crate::ui::failure::Result;

/// It has no `Debug`, since a URL or a command may hold a secret.
#[derive(Clone, Default)]
pub(crate) struct Account {
    /// Empty for a server that a flag or the environment names.
    pub(crate) name: String,
    pub(crate) from: Option<Mailbox>,
    /// The envelope's sender, where bounces go. It has no name.
    pub(crate) return_path: Option<Mailbox>,
    pub(crate) server: Option<Server>,
    /// The name in EHLO, as [`values::helo`](super::values::helo) gives it.
    pub(crate) helo: Option<String>,
    pub(crate) imap: Option<ImapSettings>,
    pub(crate) provider: Option<&'static Provider>,
    pub(crate) ca_file: Option<PathBuf>,
    pub(crate) timeout: Option<Duration>,
    pub(crate) login: Login,
    /// A login of its own for IMAP, where the tokens of `login` are for Graph.
    pub(crate) imap_oauth: Option<OAuth>,
    pub(crate) defaults: Defaults,
    pub(crate) own_limits: Limits,
    pub(crate) dkim: Option<DkimKey>,
    pub(crate) pgp_key: Option<String>,
}

#[derive(Clone)]
pub(crate) struct DkimKey {
    pub(crate) file: PathBuf,
    pub(crate) selector: String,
    /// If not the sender's.
    pub(crate) domain: Option<String>,
}

#[derive(Clone)]
pub(crate) enum Server {
    Smtp(String),
    Sendmail(PathBuf),
    Graph(GraphSettings),
}

impl Server {
    /// With its port, and without a password.
    pub(crate) fn name(&self) -> String {
        match self {
            Self::Smtp(url) => Client::new(url).map(|client| client.url()).unwrap_or_default(),
            Self::Sendmail(program) => program.display().to_string(),
            Self::Graph(graph) => graph.name().unwrap_or_default(),
        }
    }

    pub(crate) fn user(&self) -> Option<String> {
        match self {
            Self::Smtp(url) => Client::new(url).ok()?.user().map(str::to_owned),
            Self::Sendmail(_) => None,
            Self::Graph(graph) => Some(graph.user.address().to_owned()),
        }
    }
}

/// Where the secret comes from. `MHTMAIL_PASSWORD` takes precedence over any password but a typed one.
#[derive(Clone, Default)]
pub(crate) enum Login {
    #[default]
    Prompt,
    /// A password that is being tried before it is stored.
    Typed(String),
    PasswordFile(PathBuf),
    PasswordCommand(String),
    TokenCommand(String),
    OAuth(Box<OAuth>),
}

/// How an account logs in, as `account list` says it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LoginKind {
    /// Its server has no user, and it has no mailbox.
    None,
    Prompt,
    PasswordFile,
    PasswordCommand,
    TokenCommand,
    OAuth,
}

impl fmt::Display for LoginKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::None => "none",
            Self::Prompt => "prompt",
            Self::PasswordFile => "password-file",
            Self::PasswordCommand => "password-command",
            Self::TokenCommand => "token-command",
            Self::OAuth => "oauth2",
        })
    }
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
        let Some(provider) = self.provider() else { return self.own_limits };
        self.own_limits.or(provider.limits(self.likely_sender().as_ref().map(Mailbox::domain)))
    }

    /// `from`, else the user if that is an address.
    fn likely_sender(&self) -> Option<Mailbox> {
        if self.from.is_some() {
            return self.from.clone();
        }
        self.server.as_ref()?.user()?.parse().ok()
    }

    /// The files that hold its secrets and keys.
    pub(crate) fn files(&self) -> Vec<&Path> {
        let mut files = Vec::new();
        if let Some(file) = self.secret_file() {
            files.push(file);
        }
        if let Some(oauth) = &self.imap_oauth {
            files.push(&oauth.token_file);
        }
        if let Some(key) = &self.dkim {
            files.push(&key.file);
        }
        if let Some(file) = &self.ca_file {
            files.push(file);
        }
        files
    }

    pub(crate) fn secret_file(&self) -> Option<&Path> {
        match &self.login {
            Login::PasswordFile(file) => Some(file),
            Login::OAuth(oauth) => Some(&oauth.token_file),
            _ => None,
        }
    }

    pub(crate) fn logs_in_to_send(&self) -> bool {
        self.server.as_ref().and_then(Server::user).is_some()
    }

    pub(crate) fn login_kind(&self) -> LoginKind {
        if !self.logs_in_to_send() && self.imap.is_none() {
            return LoginKind::None;
        }
        match self.login {
            Login::Prompt | Login::Typed(_) => LoginKind::Prompt,
            Login::PasswordFile(_) => LoginKind::PasswordFile,
            Login::PasswordCommand(_) => LoginKind::PasswordCommand,
            Login::TokenCommand(_) => LoginKind::TokenCommand,
            Login::OAuth(_) => LoginKind::OAuth,
        }
    }

    /// `server` is named in the question, if it comes to one.
    pub(super) fn password(&self, server: &str) -> Result<String> {
        if let Some(password) = self.password_from_environment() {
            return Ok(password);
        }
        match &self.login {
            Login::Typed(password) => Ok(password.clone()),
            Login::PasswordFile(file) => secrets::first_line(file),
            Login::PasswordCommand(command) => secrets::from_command("password-command", command),
            _ => secrets::ask_password(server),
        }
    }

    fn password_from_environment(&self) -> Option<String> {
        let password = secrets::variable("MHTMAIL_PASSWORD")?;
        match &self.login {
            // The password that is tried must be the one that will be stored.
            Login::Typed(typed) if *typed != password => None,
            _ => Some(password),
        }
    }

    /// What to do about a refused login, in this program's terms.
    pub(super) fn login_advice(&self) -> String {
        match self.login_kind() {
            LoginKind::None => String::new(),
            LoginKind::OAuth => format!("to log in again, run `mhtmail account login {}`", self.name),
            LoginKind::TokenCommand => "the token came from the account's `token-command`".into(),
            LoginKind::Prompt | LoginKind::PasswordFile | LoginKind::PasswordCommand => self.password_advice(),
        }
    }

    fn password_advice(&self) -> String {
        let provider = self.provider();
        let mut lines = Vec::new();
        if let Some(Provider { title, password: Some(password), .. }) = provider {
            lines.push(format!("{title} wants {password}"));
        }
        if self.password_from_environment().is_some() {
            lines.push("the password came from MHTMAIL_PASSWORD".into());
        } else if let Login::PasswordFile(_) = self.login {
            lines.push(format!("to store another password, run `mhtmail account login {}`", self.name));
        } else if let Login::PasswordCommand(_) = self.login {
            lines.push("the password came from the account's `password-command`".into());
        }
        if provider.is_none_or(|provider| provider.oauth.is_some()) {
            let oauth = "for OAuth2, set the account up with `mhtmail account add --client-id ID`, \
                         and run `mhtmail account login`";
            lines.push(oauth.into());
        }
        lines.join("\n")
    }
}

/// Names are compared without regard to letter case.
pub(super) fn find<'a>(accounts: &'a [Account], name: &str) -> Option<&'a Account> {
    accounts.iter().find(|account| account.name.eq_ignore_ascii_case(name))
}

/// The hint for a name that is none of theirs.
pub(super) fn choices(accounts: &[Account]) -> String {
    if accounts.is_empty() {
        return "add one with `mhtmail account add`".into();
    }
    let names: Vec<_> = accounts.iter().map(|account| &*account.name).collect();
    format!("the accounts are: {}", names.join(", "))
}
