//! `mhtmail account add`.

use std::io::{self, IsTerminal};

use super::add_args::AddArgs;
use super::questions::{self, AfterFailure};
use super::{list, test};
use crate::args::global::Global;
use crate::config::account::{Account, Login, LoginKind};
use crate::config::file::Config;
use crate::config::paths::StoredSecret;
use crate::config::profile::Profile;
use crate::config::{edit, secrets, values};
use crate::ui::failure::{Failure, Result};
use crate::ui::report;

pub(super) fn run(args: &AddArgs, global: &Global) -> Result<()> {
    let config = Config::load_or_empty(global.config.as_deref())?;
    if let Some(name) = &args.name {
        check_free(&config, name)?;
    }
    let mut args = args.clone();
    let is_terminal = io::stdin().is_terminal() && io::stderr().is_terminal();
    let password = if is_terminal { questions::complete(&mut args)? } else { None };
    args.guess_provider();
    args.check()?;

    let mut draft = Draft::new(&config, args, password)?;
    // An OAuth2 account has no tokens yet. `account login` gets them, and tests them.
    if is_terminal && draft.account.login_kind() != LoginKind::OAuth && questions::wants_test()? {
        draft = test_until_settled(draft, &config, global)?;
    }
    draft.save()?;

    let path = draft.config.path.display();
    let added = list::describe(&draft.config, &draft.account);
    global.console.progress(&format!("Added to {path}:\n\n{added}\n\n{}", draft.next_step()));
    if global.console.json {
        report::json(&list::as_json(&draft.config, &draft.account))?;
    }
    Ok(())
}

/// An account that is valid, and not saved yet.
struct Draft {
    args: AddArgs,
    /// The one that was typed, which will be stored.
    password: Option<String>,
    /// With the account in it.
    config: Config,
    account: Account,
    has_passed_test: bool,
}

impl Draft {
    fn new(config: &Config, args: AddArgs, password: Option<String>) -> Result<Self> {
        let name = match &args.name {
            Some(name) => name.clone(),
            None => free_name(config, &args)?,
        };
        let mut keys = args.keys()?;
        if password.is_some() {
            keys.push(("password-file", StoredSecret::Password.path(&name)));
        }
        let config = edit::add(config, &name, &keys, args.default)?;
        let account = config.named(&name)?.clone();
        // Reads the DKIM key: a bad one would stop every later command.
        Profile::new(account.clone(), 0, false)?;
        Ok(Self { args, password, config, account, has_passed_test: false })
    }

    fn test(&mut self, global: &Global) -> Result<()> {
        let mut account = self.account.clone();
        if let Some(password) = &self.password {
            account.login = Login::Typed(password.clone());
        }
        test::try_secret(&Profile::new(account, 0, global.console.verbose)?, &self.account, global.console)?;
        self.has_passed_test = true;
        Ok(())
    }

    /// Asks again, with the earlier answers as the defaults, until they make a valid account.
    fn revise(self, config: &Config) -> Result<Self> {
        let Self { mut args, mut password, .. } = self;
        loop {
            password = questions::revise(&mut args, password)?;
            match Self::new(config, args.clone(), password.clone()) {
                Ok(draft) => return Ok(draft),
                Err(failure) => report::failure(&failure),
            }
        }
    }

    fn save(&self) -> Result<()> {
        if let Some(password) = &self.password {
            secrets::write(&self.config.secret_file(&self.account.name, StoredSecret::Password), password.as_bytes())?;
        }
        edit::save(&self.config)
    }

    fn next_step(&self) -> String {
        let name = &self.account.name;
        match self.account.login_kind() {
            LoginKind::OAuth => format!("Next, log in: mhtmail account login {name}"),
            LoginKind::Prompt => format!(
                "The password comes from MHTMAIL_PASSWORD, or is asked for each time. \
                 To store it: mhtmail account login {name}"
            ),
            _ if self.has_passed_test => "Next, write a first message: mhtmail new note".to_owned(),
            _ => format!("Next, try it (nothing is sent): mhtmail account test {name}"),
        }
    }
}

/// Gives the account to save: one that works, or one that the user wants all the same.
fn test_until_settled(mut draft: Draft, config: &Config, global: &Global) -> Result<Draft> {
    while let Err(failure) = draft.test(global) {
        report::failure(&failure);
        match questions::after_failure()? {
            AfterFailure::TryAgain => draft = draft.revise(config)?,
            AfterFailure::SaveAnyway => break,
            AfterFailure::GiveUp => {
                let hint = format!("to start from the same answers, give {}", draft.args.answers_as_flags()?);
                return Err(Failure::setup("no account is added").with_hint(hint));
            }
        }
    }
    Ok(draft)
}

fn check_free(config: &Config, name: &str) -> Result<()> {
    values::check_name(name)?;
    let Some(Account { name, .. }) = config.find(name) else { return Ok(()) };
    Err(Failure::setup(format!("there is an account `{name}` already"))
        .in_file(&config.path)
        .with_hint(format!("change it in that file, or run `mhtmail account remove {name}` first")))
}

/// The provider's name or the sender's domain, with a number if that is taken.
fn free_name(config: &Config, args: &AddArgs) -> Result<String> {
    if let Some(from) = &args.from {
        let has_address = |account: &&Account| account.from.as_ref().is_some_and(|own| own.address() == from.address());
        // The older account would go on being chosen for this sender.
        if let Some(Account { name, .. }) = config.accounts.iter().find(has_address) {
            return Err(Failure::setup(format!("the account `{name}` has this address already"))
                .with_hint(format!("run `mhtmail account remove {name}` first, or give the new one a name")));
        }
    }
    let domain = args.from.as_ref().and_then(|from| from.domain().split('.').next());
    let base = args.provider.map(|provider| provider.key).or(domain).unwrap_or("main");
    let mut name = base.to_owned();
    let mut number = 1;
    while config.find(&name).is_some() {
        number += 1;
        name = format!("{base}-{number}");
    }
    Ok(name)
}
