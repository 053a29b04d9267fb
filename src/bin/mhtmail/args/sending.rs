//! The flags about servers and keys, laid over the configuration.

use std::path::{Path, PathBuf};
use std::time::Duration;

use mhtmail::mailing::Journal;
use mhtmail::{Error, ErrorKind, Mailbox, Message, Pgp};

use super::global::Global;
use crate::config::account::{Account, DkimKey, Server};
use crate::config::file::Config;
use crate::config::profile::Profile;
use crate::config::{limits, secrets, values};
use crate::ui::failure::Result;

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Sending")]
pub(crate) struct SendArgs {
    /// Use this account [default: the one with the sender's address, else the default account]
    #[arg(long, value_name = "NAME")]
    pub(crate) account: Option<String>,
    /// Send through this server: smtps://user@host, or smtp://user@host:587 for STARTTLS [default: MHTMAIL_SMTP]
    #[arg(long, value_name = "URL")]
    pub(crate) smtp: Option<String>,
    /// Hand the mail to this machine's mail server
    #[arg(long, value_name = "PROGRAM", num_args = 0..=1, require_equals = true, default_missing_value = "sendmail")]
    #[arg(conflicts_with = "smtp")]
    pub(crate) sendmail: Option<PathBuf>,
    /// Trust the CA certificates in this PEM file, and not the system's
    #[arg(long, value_name = "FILE")]
    pub(crate) ca_file: Option<PathBuf>,
    /// Greet the server with this name [default: the account's, else 127.0.0.1 or, if refused, the sender's domain]
    #[arg(long, value_name = "NAME", value_parser = values::helo)]
    pub(crate) helo: Option<String>,
    /// Wait at most this long for the server at any one step [default: 20 to connect, 60 for a reply, 600 after a message]
    #[arg(long, value_name = "SECONDS", value_parser = limits::seconds)]
    pub(crate) timeout: Option<Duration>,
}

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Signing")]
pub(crate) struct DkimArgs {
    /// Sign with this private key, RSA or Ed25519 in PEM form
    #[arg(long, value_name = "FILE", requires = "dkim_selector")]
    pub(crate) dkim_key: Option<PathBuf>,
    /// The key's name in DNS, before `._domainkey`
    #[arg(long, value_name = "NAME", requires = "dkim_key")]
    pub(crate) dkim_selector: Option<String>,
    /// Sign for this domain [default: the sender's]
    #[arg(long, value_name = "NAME", requires = "dkim_key")]
    pub(crate) dkim_domain: Option<String>,
}

impl DkimArgs {
    pub(crate) fn key(&self) -> Option<DkimKey> {
        Some(DkimKey {
            file: self.dkim_key.clone()?,
            selector: self.dkim_selector.clone()?,
            domain: self.dkim_domain.clone(),
        })
    }
}

/// The flags and the configuration. Loading it reads one small file, and runs nothing.
#[derive(Clone)]
pub(crate) struct Setup {
    pub(crate) config: Config,
    /// The account that `--account` names.
    named: Option<Account>,
    send: SendArgs,
    dkim: DkimArgs,
    /// The user's address that the mail being answered was sent to.
    pub(crate) addressed_as: Option<Mailbox>,
    is_verbose: bool,
}

impl Setup {
    pub(crate) fn load(global: &Global, send: &SendArgs, dkim: &DkimArgs) -> Result<Self> {
        let config = Config::load(global.config.as_deref())?;
        let named = send.account.as_deref().map(|name| config.named(name).cloned()).transpose()?;
        Ok(Self {
            config,
            named,
            send: send.clone(),
            dkim: dkim.clone(),
            addressed_as: None,
            is_verbose: global.console.verbose,
        })
    }

    /// The sender of a message that names none.
    pub(crate) fn default_sender(&self) -> Option<&Mailbox> {
        self.account(self.addressed_as.as_ref())?.from.as_ref()
    }

    pub(crate) fn names_account(&self) -> bool {
        self.named.is_some()
    }

    /// The one that `--account` names, or else the one for mail from `sender`.
    pub(crate) fn account(&self, sender: Option<&Mailbox>) -> Option<&Account> {
        self.named.as_ref().or_else(|| self.config.account_for(sender))
    }

    /// The configuration, what is beside it, keys and secrets: no output may replace them, and no value of a list may attach them.
    pub(crate) fn private_files(&self) -> Vec<PathBuf> {
        let flags = [&self.dkim.dkim_key, &self.send.ca_file].into_iter().flatten().map(PathBuf::as_path);
        let configured = self.config.accounts.iter().flat_map(Account::files);
        let mut files: Vec<_> = flags.chain(configured).chain([&*self.config.path]).map(Path::to_owned).collect();
        files.extend(self.config.do_not_mail().map(|list| list.path().to_owned()));
        files.extend(self.config.journals().file().map(Path::to_owned));
        files.extend(self.config.once_journal().map(Journal::files).unwrap_or_default());
        files
    }

    /// It signs with the `pgp-key` of each sender's account.
    pub(crate) fn pgp(&self) -> Pgp {
        let Self { named, config, .. } = self.clone();
        Pgp::new().signer(move |sender| named.as_ref().or_else(|| config.account_for(Some(sender)))?.pgp_key.clone())
    }

    /// A run has one account, so a message whose sender has another than that of the `first` is refused.
    pub(crate) fn check_account(&self, message: &Message, first: &Message) -> Result<(), Error> {
        let account = |message: &Message| self.config.account_for(message.from()).map(|account| &account.name);
        let Some(sender) = message.from() else { return Ok(()) };
        if self.named.is_some() || Some(sender) == first.from() || account(message) == account(first) {
            return Ok(());
        }
        let why =
            format!("the sender {} belongs to a different account than the first message's sender", sender.address());
        Err(Error::new(ErrorKind::Setup, why)
            .with_hint("send each account's mail separately, or choose one with `--account`"))
    }

    /// The account for mail from `sender`, with the flags laid over it.
    pub(crate) fn profile(&self, sender: Option<&Mailbox>) -> Result<Profile> {
        let mut account = self.account(sender).cloned().unwrap_or_default();
        if let Some(server) = self.given_server() {
            // An account's secrets and limits belong to its own server.
            account = Account {
                server: Some(server),
                from: account.from,
                return_path: account.return_path,
                dkim: account.dkim,
                ..Account::default()
            };
        }
        account.ca_file = self.send.ca_file.clone().or(account.ca_file);
        account.helo = self.send.helo.clone().or(account.helo);
        account.timeout = self.send.timeout.or(account.timeout);
        account.dkim = self.dkim.key().or(account.dkim);
        Profile::new(account, self.config.accounts.len(), self.is_verbose)
    }

    /// The named or default account as it is, whatever server `MHTMAIL_SMTP` names.
    pub(crate) fn mailbox_profile(&self) -> Result<Profile> {
        let account = self.named.as_ref().or_else(|| self.config.default_account()).cloned().unwrap_or_default();
        Profile::new(Account { dkim: None, ..account }, self.config.accounts.len(), self.is_verbose)
    }

    fn given_server(&self) -> Option<Server> {
        if let Some(program) = &self.send.sendmail {
            return Some(Server::Sendmail(program.clone()));
        }
        let variable = if self.named.is_none() { secrets::variable("MHTMAIL_SMTP") } else { None };
        self.send.smtp.clone().or(variable).map(Server::Smtp)
    }
}
