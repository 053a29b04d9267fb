//! The flags of `mhtmail account add`, and the lines of configuration that they make.

use std::path::{self, Path, PathBuf};

use mhtmail::Mailbox;

use crate::args::sending::DkimArgs;
use crate::config::account::Server;
use crate::config::providers::{Provider, SmtpUser};
use crate::config::{graph, values};
use crate::ui::failure::{Failure, Result};

#[derive(clap::Args, Clone)]
#[group(id = "new-account")]
pub(super) struct AddArgs {
    /// A short name for it, such as `work` [default: the provider, or the sender's domain]
    pub(super) name: Option<String>,
    /// The sender, as `Name <name@example.com>`
    #[arg(long, value_name = "ADDRESS")]
    pub(super) from: Option<Mailbox>,
    /// gmail, google-workspace, microsoft-365, outlook, icloud, fastmail, ses, yahoo, zoho, gmx, gmx-com, mailgun,
    /// postmark, sendgrid, resend or brevo [default: guessed from the address]
    #[arg(long, value_name = "NAME", value_parser = Provider::named)]
    pub(super) provider: Option<&'static Provider>,
    /// Any server: smtps://user@host, or smtp://user@host:587 for STARTTLS
    #[arg(long, value_name = "URL")]
    pub(super) smtp: Option<String>,
    /// Hand the mail to this machine's mail server
    #[arg(long, value_name = "PROGRAM", num_args = 0..=1, require_equals = true, default_missing_value = "sendmail")]
    #[arg(conflicts_with_all = ["smtp", "provider"])]
    pub(super) sendmail: Option<PathBuf>,
    /// Send through Microsoft Graph, for a Microsoft mailbox whose SMTP is turned off
    #[arg(long, value_name = "WAY", value_parser = [graph::SEND_BY])]
    #[arg(conflicts_with_all = ["smtp", "sendmail", "helo", "return_path", "password_command", "password_file"])]
    send_by: Option<String>,
    /// The URL of Microsoft Graph [default: https://graph.microsoft.com/v1.0]
    #[arg(long, value_name = "URL", requires = "send_by")]
    graph_url: Option<String>,
    /// The mailbox, for Sent and Drafts: imaps://user@host, or `none` [default: the provider's]
    #[arg(long, value_name = "URL")]
    imap: Option<String>,
    /// Trust the CA certificates in this PEM file, and not the system's
    #[arg(long, value_name = "FILE")]
    pub(super) ca_file: Option<PathBuf>,
    /// Where bounces go [default: to the sender]
    #[arg(long, value_name = "ADDRESS")]
    return_path: Option<Mailbox>,
    /// Greet the server with this host name or IP address
    #[arg(long, value_name = "NAME", value_parser = values::helo, conflicts_with = "sendmail")]
    helo: Option<String>,
    /// Make it the default account; the first account becomes the default anyway
    #[arg(long)]
    pub(super) default: bool,

    /// Run this for the password, such as `pass show mail`
    #[arg(long, value_name = "COMMAND", group = "secret", help_heading = "Login")]
    password_command: Option<String>,
    /// Read the password from this file, which only you may read
    #[arg(long, value_name = "FILE", group = "secret", help_heading = "Login")]
    password_file: Option<PathBuf>,
    /// Run this for an OAuth2 access token
    #[arg(long, value_name = "COMMAND", group = "secret", help_heading = "Login")]
    token_command: Option<String>,
    /// Log in with OAuth2, as this client
    #[arg(long, value_name = "ID", group = "secret", help_heading = "Login")]
    pub(super) client_id: Option<String>,
    /// The Microsoft tenant, for an app that is registered in only one
    #[arg(long, value_name = "ID", help_heading = "Login")]
    pub(super) tenant: Option<String>,

    /// The OAuth2 authorization URL, for logging in with a browser
    #[arg(long, value_name = "URL", help_heading = OTHER_SERVICE)]
    auth_url: Option<String>,
    /// The OAuth2 device authorization URL, for logging in with a code
    #[arg(long, value_name = "URL", help_heading = OTHER_SERVICE)]
    device_url: Option<String>,
    /// The OAuth2 token URL
    #[arg(long, value_name = "URL", help_heading = OTHER_SERVICE)]
    token_url: Option<String>,
    /// The scopes to ask for, with spaces between them
    #[arg(long, value_name = "SCOPES", help_heading = OTHER_SERVICE)]
    scope: Option<String>,

    #[command(flatten)]
    dkim: DkimArgs,
}

const OTHER_SERVICE: &str = "Another OAuth2 service";

impl AddArgs {
    pub(super) fn has_server(&self) -> bool {
        self.smtp.is_some() || self.sendmail.is_some()
    }

    pub(super) fn has_secret(&self) -> bool {
        self.password_file.is_some()
            || self.password_command.is_some()
            || self.token_command.is_some()
            || self.client_id.is_some()
    }

    pub(super) fn guess_provider(&mut self) {
        if self.provider.is_none() && !self.has_server() {
            self.provider = match self.send_by {
                Some(_) => graph::likely_provider(self.from.as_ref()),
                None => self.from.as_ref().and_then(|from| Provider::of_domain(from.domain())),
            };
        }
    }

    /// What the flags must say. The rest is checked as it would be in the file.
    pub(super) fn check(&self) -> Result<()> {
        let lacks = |what: &str, hint: &str| Err(Failure::usage(format!("the account needs {what}")).with_hint(hint));
        if self.has_server() {
            return Ok(());
        }
        if self.from.is_none() {
            return lacks("a sender", "give `--from you@example.com`; on a terminal, it is asked for");
        }
        let Some(provider) = self.provider else {
            return lacks("a server", "give `--provider NAME`, `--smtp smtps://user@host` or `--sendmail`");
        };
        if let SmtpUser::Issued(user) = provider.user {
            let what = if provider.needs_region() { "a region and a user" } else { "a user" };
            return lacks(what, &format!("give `--smtp {}`\nUSER is {user}", provider.url_pattern()));
        }
        if let Some(oauth) = provider.required_oauth()
            && !self.has_secret()
        {
            return lacks("OAuth2", &format!("{}; then give its id with `--client-id`", oauth.registration));
        }
        Ok(())
    }

    /// What may have been typed in answer to a question, quoted for a shell. None of it is secret.
    pub(super) fn answers_as_flags(&self) -> Result<String> {
        let mut flags = Vec::new();
        for (key, value) in self.keys()? {
            if matches!(key, "from" | "provider" | "smtp" | "send-by" | "graph-url" | "ca-file") {
                flags.push(format!("--{key} '{}'", value.replace('\'', r"'\''")));
            }
        }
        Ok(flags.join(" "))
    }

    /// The SMTP server tells the provider, so that the secret goes to no other than it was meant for.
    fn imap_url(&self) -> Option<String> {
        match self.imap.as_deref() {
            Some("none") => return None,
            Some(url) => return Some(url.to_owned()),
            // Beside Graph, IMAP costs a second login.
            None if self.send_by.is_some() => return None,
            None => {}
        }
        let smtp = self.smtp.clone().or_else(|| self.provider?.url(self.from.as_ref()))?;
        Provider::of_url(&smtp)?.imap_url(&Server::Smtp(smtp).user()?)
    }

    /// The lines of its table. In the file a path is relative to the file, so these are made absolute.
    pub(super) fn keys(&self) -> Result<Vec<(&'static str, String)>> {
        let file = |path: &Option<PathBuf>| path.as_deref().map(absolute).transpose();
        let sendmail = match &self.sendmail {
            Some(name) if name.components().count() == 1 => Some(name.display().to_string()),
            path => file(path)?,
        };
        let keys = [
            ("from", self.from.as_ref().map(ToString::to_string)),
            ("return-path", self.return_path.as_ref().map(|mailbox| mailbox.address().to_owned())),
            ("provider", self.provider.map(|provider| provider.key.to_owned())),
            ("smtp", self.smtp.clone()),
            ("helo", self.helo.clone()),
            ("sendmail", sendmail),
            ("send-by", self.send_by.clone()),
            ("graph-url", self.graph_url.clone()),
            ("imap", self.imap_url()),
            ("ca-file", file(&self.ca_file)?),
            ("password-command", self.password_command.clone()),
            ("password-file", file(&self.password_file)?),
            ("token-command", self.token_command.clone()),
            ("client-id", self.client_id.clone()),
            ("tenant", self.tenant.clone()),
            ("auth-url", self.auth_url.clone()),
            ("device-url", self.device_url.clone()),
            ("token-url", self.token_url.clone()),
            ("scope", self.scope.clone()),
            ("dkim-key", file(&self.dkim.dkim_key)?),
            ("dkim-selector", self.dkim.dkim_selector.clone()),
            ("dkim-domain", self.dkim.dkim_domain.clone()),
        ];
        Ok(keys.into_iter().filter_map(|(key, value)| Some((key, value?))).collect())
    }
}

fn absolute(file: &Path) -> Result<String> {
    let unreadable = |error| Failure::io("read", file, &error);
    file.metadata().map_err(unreadable)?;
    let found = path::absolute(file).map_err(unreadable)?;
    found.into_os_string().into_string().map_err(|_| {
        Failure::setup("the configuration cannot hold a path that is not UTF-8").in_file(file).with_hint("rename it")
    })
}
