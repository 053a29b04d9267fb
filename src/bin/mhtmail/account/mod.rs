//! `mhtmail account`, and the configuration that it keeps.

mod add;
mod config;
mod edit;
mod login;
mod model;
mod oauth;
mod parse;
mod providers;
mod questions;
pub(crate) mod secrets;

use std::fs;

use serde_json::json;

pub(crate) use config::Config;
pub(crate) use model::{Account, Server};
pub(crate) use oauth::{TokenError, Tokens};
pub(crate) use providers::Provider;

use crate::cli::Global;
use crate::failure::{Exit, Failure, Result};
use crate::report;
use crate::transport::{DkimArgs, Profile, SendArgs, Setup};
use model::Login;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Set up an account. On a terminal, it asks for what the flags do not say
    Add(Box<add::Args>),
    /// Show the accounts
    List {
        /// Show only this one
        name: Option<String>,
    },
    /// Connect and log in, and send nothing
    Test {
        /// The account [default: the default account]
        #[arg(conflicts_with = "account")]
        name: Option<String>,
        #[command(flatten)]
        send: SendArgs,
    },
    /// Log in with OAuth2, or store a password
    Login(login::Args),
    /// Remove an account, and the secrets stored for it
    Remove {
        /// The account
        name: String,
    },
}

pub(crate) fn run(args: &Args, global: &Global) -> Result<Exit> {
    match &args.action {
        Action::Add(args) => add::run(args, global),
        Action::List { name } => list(name.as_deref(), global),
        Action::Test { name, send } => {
            let send = SendArgs { account: name.clone().or(send.account.clone()), ..send.clone() };
            test(&Setup::load(global, &send, &DkimArgs::default())?.profile(None)?, global)
        }
        Action::Login(args) => login::run(args, global),
        Action::Remove { name } => remove(name, global),
    }?;
    Ok(Exit::Done)
}

fn list(name: Option<&str>, global: &Global) -> Result<()> {
    let config = Config::load(global)?;
    let accounts = match name {
        Some(name) => std::slice::from_ref(config.named(name)?),
        None => &config.accounts,
    };
    if global.json {
        let accounts: Vec<_> = accounts.iter().map(|account| as_json(&config, account)).collect();
        return report::json(&json!({"accounts": accounts}));
    }
    if accounts.is_empty() {
        report::progress(global, "There is no account yet. Add one with `mhtmail account add`.");
        return Ok(());
    }
    report::progress(global, &format!("In {}:\n", config.path.display()));
    report::result(&accounts.iter().map(|account| describe(&config, account)).collect::<Vec<_>>().join("\n\n"))
}

fn as_json(config: &Config, account: &Account) -> serde_json::Value {
    let limits = account.limits();
    json!({
        "name": account.name,
        "default": config.is_default(account),
        "from": account.from.as_ref().map(ToString::to_string),
        "server": account.server.as_ref().map(Server::name),
        "login": account.login_kind(),
        "rate": limits.rate.map(|rate| rate.to_string()),
        "daily_limit": limits.daily_limit,
        "connections": limits.connections,
    })
}

fn describe(config: &Config, account: &Account) -> String {
    let DkimArgs { dkim_selector, dkim_domain, .. } = &account.dkim;
    let domain = dkim_domain.as_deref().unwrap_or("(the sender's domain)");
    let facts = [
        ("from", account.from.as_ref().map(ToString::to_string)),
        ("server", account.server.as_ref().map(Server::name)),
        ("login", Some(account.login_kind().to_owned())),
        ("limits", Some(account.limits().to_string()).filter(|limits| !limits.is_empty())),
        ("DKIM", dkim_selector.as_ref().map(|selector| format!("{selector}._domainkey.{domain}"))),
    ];
    let lines: String =
        facts.iter().filter_map(|(key, fact)| Some(format!("\n  {key:<7} {}", fact.as_ref()?))).collect();
    format!("{}{}{lines}", account.name, if config.is_default(account) { " (default)" } else { "" })
}

fn test(profile: &Profile, global: &Global) -> Result<()> {
    let transport = profile.transport()?;
    let reached = transport.connect()?.describe();
    if global.json {
        return report::json(&json!({"server": transport.name()}));
    }
    report::progress(global, &format!("{reached}. Nothing was sent."));
    Ok(())
}

fn remove(name: &str, global: &Global) -> Result<()> {
    let config = Config::load(global)?;
    let account = config.named(name)?;
    let rest = edit::remove(&config, account)?;
    edit::save(&rest)?;
    // Only what `account` itself stored: a file that the user named is theirs.
    for file in [config::PASSWORD, config::TOKENS].map(|kind| config.secret_file(&account.name, kind)) {
        let is_shared = |other: &Account| matches!(&other.login, Login::PasswordFile(shared) if *shared == file);
        if file.exists() && !rest.accounts.iter().any(is_shared) {
            fs::remove_file(&file).map_err(|error| Failure::io("remove", &file, &error))?;
        }
    }
    report::progress(global, &format!("Removed the account `{}`.", account.name));
    if config.is_default(account) && rest.accounts.len() > 1 {
        report::warn("no account is the default now", &format!("set `default = \"NAME\"` in {}", rest.path.display()));
    }
    if global.json { report::json(&as_json(&config, account)) } else { Ok(()) }
}
