//! The configuration's text to accounts. No error repeats a value, which may be a secret in the wrong place.

use std::path::{Path, PathBuf};
use std::time::Duration;

use mhtmail::Mailbox;
use toml_edit::{Document, Item};

use super::account::{self, Account, DkimKey, Login, LoginKind, OAuth, Server};
use super::defaults::{self, Defaults};
use super::graph::{self, GraphSettings};
use super::imap::{ImapSettings, SentCopy};
use super::limits::Limits;
use super::paths::{StoredSecret, resolve};
use super::providers::{self, Provider, SmtpUser};
use super::section::{ConfigText, Section};
use super::values::{
    NO_SECRETS, bare_address, check_name, helo, imap_without_password, safe_url, url_without_password,
};
use crate::ui::failure::{Failure, Result};

const START_ACCOUNT: &str = "start an account with `[accounts.NAME]`";

const SERVER_KEYS: [&str; 2] = ["smtp", "sendmail"];
const GRAPH_KEYS: [&str; 2] = ["send-by", "graph-url"];
const LOGIN_KEYS: [&str; 4] = ["password-file", "password-command", "token-command", "client-id"];
const OAUTH_KEYS: [&str; 5] = ["tenant", "auth-url", "token-url", "device-url", "scope"];
const IMAP_KEYS: [&str; 5] = ["imap", "sent-folder", "drafts-folder", "sent-copy", "read-inbox"];
const OTHER_KEYS: [&str; 13] = [
    "from",
    "return-path",
    "helo",
    "pgp-key",
    "provider",
    "ca-file",
    "timeout",
    "rate",
    "daily-limit",
    "connections",
    "dkim-key",
    "dkim-selector",
    "dkim-domain",
];

pub(super) struct Parsed {
    pub(super) default: Option<String>,
    pub(super) accounts: Vec<Account>,
    pub(super) do_not_mail: Option<PathBuf>,
}

pub(super) fn parse(path: &Path, text: &str) -> Result<Parsed> {
    let file = ConfigText { path, text };
    let document = Document::parse(text).map_err(|error| {
        let failure = Failure::setup(format!("this is not TOML: {}", error.message().trim().replace('\n', "; ")))
            .with_hint("write `key = \"text\"`; around a path with backslashes, use single quotes");
        file.place(failure, error.span())
    })?;
    let root = Section { file, table: document.as_table(), span: None };
    root.check_keys(&["default", "do-not-mail", "accounts"])?;
    let default = root.text("default")?;
    let accounts = match root.section("accounts", START_ACCOUNT)? {
        Some(section) => section.accounts()?,
        None => Vec::new(),
    };
    if default.is_some_and(|name| account::find(&accounts, name).is_none()) {
        return Err(root.wrong("default", "is not the name of an account", &account::choices(&accounts)));
    }
    let do_not_mail = root.text("do-not-mail")?.map(|file| resolve(path, file));
    Ok(Parsed { default: default.map(str::to_owned), accounts, do_not_mail })
}

impl Section<'_> {
    fn accounts(&self) -> Result<Vec<Account>> {
        let mut accounts = Vec::new();
        for (name, _) in self.table.iter() {
            check_name(name).map_err(|failure| self.at(name, failure))?;
            if account::find(&accounts, name).is_some() {
                return Err(self.wrong(name, "differs from another account only in letter case", "rename one"));
            }
            if let Some(section) = self.section(name, START_ACCOUNT)? {
                accounts.push(section.account(name)?);
            }
        }
        Ok(accounts)
    }

    fn account(&self, name: &str) -> Result<Account> {
        self.check_keys(
            &[&SERVER_KEYS[..], &GRAPH_KEYS, &LOGIN_KEYS, &OAUTH_KEYS, &IMAP_KEYS, &OTHER_KEYS, &["defaults"]].concat(),
        )?;
        let from = self.read("from", |text| Ok(text.parse::<Mailbox>()?))?;
        let provider = self.read("provider", |key| {
            Provider::named(key).map_err(|hint| Failure::setup("this provider is not known").with_hint(hint))
        })?;
        let rate = self
            .read("rate", |text| text.parse().map_err(|hint| Failure::setup("this is not a rate").with_hint(hint)))?;
        let (server, provider) = match self.graph(provider, from.as_ref())? {
            Some(graph) => (Server::Graph(graph), provider.or(graph::likely_provider(from.as_ref()))),
            None => (self.server(provider, from.as_ref())?, provider),
        };
        let mut account = Account {
            name: name.to_owned(),
            imap: self.imap(&server)?,
            server: Some(server),
            return_path: self.read("return-path", bare_address)?,
            helo: self.helo()?,
            pgp_key: self.text("pgp-key")?.map(str::to_owned),
            provider,
            ca_file: self.path("ca-file")?,
            timeout: self.number("timeout")?.map(|seconds| Duration::from_secs(seconds as u64)),
            login: Login::Prompt,
            imap_oauth: None,
            defaults: self.defaults()?,
            own_limits: Limits {
                rate,
                daily_limit: self.number("daily-limit")?,
                connections: self.number("connections")?,
            },
            dkim: self.dkim(from.as_ref())?,
            from,
        };
        account.login = self.login(&account)?;
        account.imap_oauth = self.imap_oauth(&account);
        Ok(account)
    }

    fn defaults(&self) -> Result<Defaults> {
        let mut defaults = Defaults::default();
        let hint = "put them under a line like `[accounts.work.defaults]`";
        let Some(section) = self.section("defaults", hint)? else { return Ok(defaults) };
        section.check_keys(&defaults::KEYS)?;
        for (key, item) in section.table.iter() {
            defaults.add(key, item, self.file.path).map_err(|failure| section.at(key, failure))?;
        }
        Ok(defaults)
    }

    fn server(&self, provider: Option<&Provider>, from: Option<&Mailbox>) -> Result<Server> {
        self.one_of(&SERVER_KEYS)?;
        if let Some(program) = self.text("sendmail")? {
            let is_path = program.contains(std::path::is_separator);
            return Ok(Server::Sendmail(if is_path { resolve(self.file.path, program) } else { program.into() }));
        }
        if let Some(url) = self.read("smtp", url_without_password)? {
            return Ok(Server::Smtp(url));
        }
        if let Some(url) = provider.and_then(|provider| provider.url(from)) {
            return Ok(Server::Smtp(url));
        }
        let hint = match provider {
            Some(provider @ Provider { user: SmtpUser::Issued(user), .. }) => {
                format!("give it `smtp = \"{}\"`\nUSER is {user}", provider.url_pattern())
            }
            _ => "give it `smtp = \"smtps://user@host\"`, or `provider` and `from`, or `sendmail`".to_owned(),
        };
        Err(self.at("", Failure::setup("this account has no server").with_hint(hint)))
    }

    fn graph(&self, provider: Option<&Provider>, from: Option<&Mailbox>) -> Result<Option<GraphSettings>> {
        let url = self.text("graph-url")?.map(str::to_owned);
        match self.text("send-by")? {
            Some(graph::SEND_BY) => {}
            Some(_) => {
                return Err(self.wrong("send-by", "can only be `graph`", "for SMTP or sendmail, remove this line"));
            }
            None if url.is_none() => return Ok(None),
            None => return Err(self.wrong("graph-url", "has no use without `send-by`", "add `send-by = \"graph\"`")),
        }
        for key in ["smtp", "sendmail", "helo", "return-path"] {
            self.one_of(&["send-by", key])?;
        }
        if provider.is_some_and(|provider| !graph::serves(provider)) {
            return Err(self.wrong(
                "provider",
                "does not offer Microsoft Graph",
                "write `microsoft-365` or `outlook`, or remove `send-by`",
            ));
        }
        if self.first_of(&["client-id", "token-command"]).is_none() {
            return Err(self.wrong("send-by", "needs OAuth2", "give `client-id` or `token-command`, and no password"));
        }
        let user =
            from.ok_or_else(|| self.wrong("send-by", "needs a sender", "give the mailbox's address as `from`"))?;
        let settings = GraphSettings { user: user.clone(), url };
        settings.name().map_err(|error| self.at("graph-url", error.into()))?;
        Ok(Some(settings))
    }

    fn imap(&self, server: &Server) -> Result<Option<ImapSettings>> {
        let Some(mut client) = self.read("imap", imap_without_password)? else {
            let Some(stray) = self.first_of(&IMAP_KEYS) else { return Ok(None) };
            return Err(self.wrong(stray, "has no use without `imap`", "add that, or remove this line"));
        };
        if let Some(name) = self.text("sent-folder")? {
            client = client.sent_folder(name);
        }
        if let Some(name) = self.text("drafts-folder")? {
            client = client.drafts_folder(name);
        }
        let sent_copy = self.read("sent-copy", |text| {
            text.parse().map_err(|hint| Failure::setup("this is not a valid value for `sent-copy`").with_hint(hint))
        })?;
        let usual_copy = match server {
            Server::Smtp(url) if providers::files_sent_mail(url) => SentCopy::None,
            Server::Graph(_) => SentCopy::None,
            _ => SentCopy::First,
        };
        let reads_inbox = self.value("read-inbox", Item::as_bool, "is not true or false", "write it without quotes")?;
        Ok(Some(ImapSettings {
            client,
            sent_copy: sent_copy.unwrap_or(usual_copy),
            reads_inbox: reads_inbox.unwrap_or(true),
        }))
    }

    fn helo(&self) -> Result<Option<String>> {
        self.one_of(&["sendmail", "helo"])?;
        self.read("helo", |text| helo(text).map_err(|hint| Failure::setup("this is not a host name").with_hint(hint)))
    }

    fn login(&self, account: &Account) -> Result<Login> {
        let key = self.one_of(&LOGIN_KEYS)?;
        if key != Some("client-id")
            && let Some(stray) = self.first_of(&OAUTH_KEYS)
        {
            return Err(self.wrong(stray, "has no use without `client-id`", "add that, or remove this line"));
        }
        let Some(key) = key else { return Ok(Login::Prompt) };
        if account.login_kind() == LoginKind::None {
            return Err(self.wrong(key, "has no use without a user", "name one: `smtp = \"smtps://user@host\"`"));
        }
        let value = self.text(key)?.unwrap_or_default().to_owned();
        Ok(match key {
            "password-file" => Login::PasswordFile(resolve(self.file.path, &value)),
            "password-command" => Login::PasswordCommand(value),
            "token-command" => Login::TokenCommand(value),
            _ => Login::OAuth(Box::new(self.oauth(value, account)?)),
        })
    }

    fn oauth(&self, client_id: String, account: &Account) -> Result<OAuth> {
        let known = account.provider().and_then(|provider| provider.oauth.as_ref());
        let tenant = self.text("tenant")?.or(known.map(|known| known.tenant)).unwrap_or_default();
        let url = |key, usual: Option<&str>| -> Result<_> {
            let url = self.read(key, safe_url)?.or(usual.map(str::to_owned));
            Ok(url.map(|url| url.replace("{tenant}", tenant)))
        };
        let auth_url = url("auth-url", known.map(|known| known.auth_url))?;
        let device_url = url("device-url", known.and_then(|known| known.device_url))?;
        let token_url = url("token-url", known.map(|known| known.token_url))?;
        let has_flow = auth_url.is_some() || device_url.is_some();
        let token_url = match token_url {
            Some(url) if has_flow => url,
            _ => {
                let hint = "give `token-url`, and `auth-url` or `device-url`; or a `provider` that has OAuth2";
                return Err(self.wrong("client-id", "is set, but the OAuth2 service's URLs are missing", hint));
            }
        };
        let usual_scope = match account.server {
            Some(Server::Graph(_)) => Some(graph::SCOPE.to_owned()),
            _ => known.map(|known| known.scopes(account.imap.is_some())),
        };
        let scope = self.text("scope")?.map(str::to_owned).or(usual_scope);
        let token_file = resolve(self.file.path, &StoredSecret::Tokens.path(&account.name));
        Ok(OAuth { client_id, token_url, auth_url, device_url, scope, token_file })
    }

    /// A Microsoft token serves one resource, so IMAP cannot share Graph's.
    fn imap_oauth(&self, account: &Account) -> Option<OAuth> {
        let (Some(Server::Graph(_)), Some(_), Login::OAuth(oauth)) = (&account.server, &account.imap, &account.login)
        else {
            return None;
        };
        let scope = account.provider()?.oauth.as_ref()?.imap_scope?;
        Some(OAuth {
            scope: Some(format!("{scope} offline_access")),
            token_file: resolve(self.file.path, &StoredSecret::ImapTokens.path(&account.name)),
            ..(**oauth).clone()
        })
    }

    fn dkim(&self, from: Option<&Mailbox>) -> Result<Option<DkimKey>> {
        let Some(given) = self.first_of(&["dkim-key", "dkim-selector", "dkim-domain"]) else { return Ok(None) };
        let file = self.path("dkim-key")?;
        let selector = self.text("dkim-selector")?;
        // The key is published under the account's domain, whoever else a message may be from.
        let domain = self.text("dkim-domain")?.or(from.map(Mailbox::domain));
        let (Some(file), Some(selector)) = (file, selector) else {
            return Err(self.wrong(given, "is not enough to sign with", "give both `dkim-key` and `dkim-selector`"));
        };
        Ok(Some(DkimKey { file, selector: selector.to_owned(), domain: domain.map(str::to_owned) }))
    }

    fn check_keys(&self, known: &[&str]) -> Result<()> {
        let Some((key, _)) = self.table.iter().find(|(key, _)| !known.contains(key)) else { return Ok(()) };
        let hint = if matches!(key, "password" | "token" | "client-secret") {
            NO_SECRETS.into()
        } else if key != "default"
            && let Some(meant) = likely_meant(key, known)
        {
            format!("did you mean `{meant}`?")
        } else if self.span.is_none() {
            "an account's keys go under a line like `[accounts.work]`".into()
        } else if defaults::KEYS.contains(&key) {
            "put it under a line like `[accounts.work.defaults]`".into()
        } else if key == "default" {
            "move this line above the first `[accounts.…]`".into()
        } else if matches!(key, "host" | "port" | "user" | "username" | "server") {
            "write `smtp = \"smtps://user@host:465\"`".into()
        } else {
            format!("the keys are {}", known.join(", "))
        };
        Err(self.wrong(key, "is not a known key", &hint))
    }
}

/// The known key that `typed` is a misspelling of.
fn likely_meant<'a>(typed: &str, known: &[&'a str]) -> Option<&'a str> {
    let distance = |key: &str| strsim::damerau_levenshtein(key, &typed.to_lowercase());
    let nearest = known.iter().copied().min_by_key(|key| distance(key))?;
    if distance(nearest) <= 2 { Some(nearest) } else { None }
}

#[test]
fn microsoft_is_asked_for_imap_only_if_the_account_has_it() {
    let scope = |line: &str| {
        let text = format!("[accounts.a]\nfrom = 'a@example.com'\nprovider = 'outlook'\nclient-id = 'x'\n{line}");
        let parsed = parse(Path::new("config.toml"), &text).unwrap();
        let Login::OAuth(oauth) = &parsed.accounts[0].login else { panic!("not OAuth2") };
        oauth.scope.clone().unwrap()
    };
    let sending = "https://outlook.office.com/SMTP.Send offline_access";
    assert_eq!(scope(""), sending);
    let imap = "imap = 'imaps://a@mail.example'";
    assert_eq!(scope(imap), format!("{sending} https://outlook.office.com/IMAP.AccessAsUser.All"));
    assert_eq!(scope(&format!("{imap}\nscope = 'own'")), "own");
}
