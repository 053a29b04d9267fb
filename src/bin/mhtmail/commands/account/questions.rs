//! What `account add` asks on a terminal.

use std::io::{self, Write};
use std::path::Path;

use mhtmail::Mailbox;
use mhtmail::smtp::Client;

use super::add_args::AddArgs;
use crate::config::providers::{ANY_ORGANIZATION, Endpoints, PROVIDERS, Provider, SmtpUser, server_url};
use crate::config::{secrets, values};
use crate::ui::failure::{Failure, Result};
use crate::ui::report;

const NEW_PASSWORD: &str = "Password (kept in a file that only you can read; empty to be asked each time)";

/// Fills in what the flags left out, and gives the password if one was typed.
pub(super) fn complete(args: &mut AddArgs) -> Result<Option<String>> {
    let from = match args.from.take() {
        Some(from) => from,
        None => sender()?,
    };
    let address = from.address().to_owned();
    args.from = Some(from);
    args.guess_provider();
    if args.provider.is_none() && !args.has_server() {
        args.provider = provider()?;
    }
    if !args.has_server() {
        match args.provider {
            None => own_server(args, &address)?,
            Some(provider) => args.smtp = provider_server(provider, &address)?,
        }
    }
    if !needs_password(args)? {
        return Ok(None);
    }
    if let Some(provider) = args.provider.or_else(|| Provider::of_url(args.smtp.as_ref()?)) {
        if let Some(oauth) = provider.required_oauth() {
            oauth_client(args, provider.title, oauth)?;
            return Ok(None);
        }
        if let Some(password) = provider.password {
            report::detail(&format!("{} wants {password}.", provider.title));
        }
    }
    Ok(secrets::ask(NEW_PASSWORD))
}

pub(super) fn wants_test() -> Result<bool> {
    ask("Test the account before it is saved? Nothing is sent. (yes or no)", "yes", yes_or_no)
}

pub(super) enum AfterFailure {
    TryAgain,
    SaveAnyway,
    GiveUp,
}

pub(super) fn after_failure() -> Result<AfterFailure> {
    ask("Try again, save it anyway, or give up? (again, save or quit)", "again", |text| match &*text.to_lowercase() {
        "a" | "again" => Ok(AfterFailure::TryAgain),
        "s" | "save" => Ok(AfterFailure::SaveAnyway),
        "q" | "quit" => Ok(AfterFailure::GiveUp),
        _ => Err(Failure::new("type again, save or quit")),
    })
}

/// Asks again for what can make a test fail, and gives the password to store.
pub(super) fn revise(args: &mut AddArgs, password: Option<String>) -> Result<Option<String>> {
    report::detail("Correct what is wrong. An empty answer keeps the earlier one.");
    if let Some(url) = &args.smtp {
        args.smtp = Some(ask("Server's URL", url, values::url_without_password)?);
        ca_file(args)?;
    } else if let Some(provider) = args.provider
        && let SmtpUser::SenderAddress = provider.user
        && let Some(from) = &args.from
    {
        let name = from.name().unwrap_or_default();
        args.from = Some(ask("Your mail address", from.address(), |address| Ok(Mailbox::new(name, address)?))?);
    }
    if !needs_password(args)? {
        return Ok(None);
    }
    let question = if password.is_some() { "Password (empty to keep the one that you typed)" } else { NEW_PASSWORD };
    Ok(secrets::ask(question).or(password))
}

/// Whether there is a user, and no flag says where the secret comes from.
fn needs_password(args: &AddArgs) -> Result<bool> {
    let has_user = match &args.smtp {
        Some(url) => Client::new(url)?.needs_password(),
        None => args.sendmail.is_none(),
    };
    Ok(has_user && !args.has_secret())
}

fn oauth_client(args: &mut AddArgs, title: &str, oauth: &Endpoints) -> Result<()> {
    report::detail(&format!("{title} needs OAuth2, with a client id of your own:\n{}.", oauth.registration));
    args.client_id = Some(ask("Client id", "", required)?);
    if args.tenant.is_none() && oauth.tenant == ANY_ORGANIZATION {
        let usual = args.from.as_ref().map_or("", Mailbox::domain);
        args.tenant = Some(ask("Tenant (its id or its domain)", usual, required)?);
    }
    Ok(())
}

fn sender() -> Result<Mailbox> {
    let mailbox: Mailbox = ask("Your mail address", "", |text| Ok(text.parse()?))?;
    if mailbox.name().is_some() {
        return Ok(mailbox);
    }
    ask("Your name, as readers will see it", "", |name| Ok(Mailbox::new(name, mailbox.address())?))
}

/// `None` for a server that is not in the list.
fn provider() -> Result<Option<&'static Provider>> {
    let titles = PROVIDERS.iter().map(|provider| provider.title).chain(["Another server"]);
    let menu: String = titles.enumerate().map(|(index, title)| format!("\n  {:>2}  {title}", index + 1)).collect();
    report::detail(&format!("Who sends your mail?{menu}"));
    let last = PROVIDERS.len() + 1;
    ask("Number", &last.to_string(), |text| match text.parse::<usize>() {
        Ok(number) if (1..=last).contains(&number) => Ok(PROVIDERS.get(number - 1)),
        _ => Provider::named(text).map(Some).map_err(|_| Failure::new(format!("type a number from 1 to {last}"))),
    })
}

fn own_server(args: &mut AddArgs, address: &str) -> Result<()> {
    let place = ask("Server (its host name, or a whole smtp:// or smtps:// URL)", "", |text| {
        let url = if text.contains("://") { text.to_owned() } else { format!("smtp://{text}") };
        Client::new(&url)?;
        Ok(text.to_owned())
    })?;
    args.smtp = Some(if place.contains("://") { place } else { url_for(&place, address)? });
    if args.ca_file.is_none() {
        ca_file(args)?;
    }
    Ok(())
}

/// It is asked for only where a server of the user's own speaks TLS.
fn ca_file(args: &mut AddArgs) -> Result<()> {
    if args.provider.is_some() || args.smtp.as_ref().is_none_or(|url| url.ends_with("?tls=none")) {
        return Ok(());
    }
    let usual = args.ca_file.as_ref().map_or("none".into(), |file| file.display().to_string());
    args.ca_file = ask("CA file, if its certificate is from a private CA", &usual, |text| {
        if text == "none" {
            return Ok(None);
        }
        let path = Path::new(text);
        Ok(Some(path.canonicalize().map_err(|error| Failure::io("read", path, &error))?))
    })?;
    Ok(())
}

/// `place` is a host, with or without a port.
fn url_for(place: &str, address: &str) -> Result<String> {
    let (host, port) = if let Some((host, text)) = place.rsplit_once(':')
        && let Ok(port) = port(text)
    {
        (host, port)
    } else {
        (place, ask("Port", "587", port)?)
    };
    let user = ask("User name (`none` for no login)", address, required)?;
    let url = server_url(if user == "none" { "" } else { &user }, host, port);
    // Only for a loopback host, which is plain unless it says so, does this make another URL.
    let encrypted = Client::new(&format!("{url}?tls=required"))?.url();
    if encrypted == Client::new(&url)?.url() {
        return Ok(url);
    }
    let needs_tls = ask("Require STARTTLS, though the server is on this machine? (yes or no)", "no", yes_or_no)?;
    Ok(if needs_tls { encrypted } else { format!("{url}?tls=none") })
}

/// `None` where the provider's name says it all.
fn provider_server(provider: &Provider, address: &str) -> Result<Option<String>> {
    let checked = |host: String| -> Result<String> {
        Client::new(&server_url("", &host, provider.port))?;
        Ok(host)
    };
    let mut host = provider.host.to_owned();
    if provider.needs_region() {
        host = ask("Region, such as eu-west-1", "", |region| checked(provider.host.replace('*', &required(region)?)))?;
    } else if let Some(others) = &provider.other_hosts {
        report::detail(others.advice);
        host = ask("Server", provider.host, |host| checked(host.to_owned()))?;
    }
    let user = match provider.user {
        SmtpUser::Issued(advice) => {
            report::detail(&format!("The user name is {advice}."));
            ask("SMTP user name", "", required)?
        }
        _ if host == provider.host => return Ok(None),
        SmtpUser::SenderAddress => address.to_owned(),
        SmtpUser::Fixed(user) => user.to_owned(),
    };
    Ok(Some(server_url(&user, &host, provider.port)))
}

fn port(text: &str) -> Result<u16> {
    match text.parse() {
        Ok(port) if port > 0 => Ok(port),
        _ => Err(Failure::new("most servers use 587 or 465")),
    }
}

fn yes_or_no(text: &str) -> Result<bool> {
    match &*text.to_lowercase() {
        "y" | "yes" => Ok(true),
        "n" | "no" => Ok(false),
        _ => Err(Failure::new("type yes or no")),
    }
}

fn required(text: &str) -> Result<String> {
    if text.is_empty() { Err(Failure::new("this cannot be left empty")) } else { Ok(text.to_owned()) }
}

/// Asks until `read` takes the answer. An empty answer is `usual`.
fn ask<T>(question: &str, usual: &str, read: impl Fn(&str) -> Result<T>) -> Result<T> {
    let shown = if usual.is_empty() { String::new() } else { format!(" [{usual}]") };
    loop {
        let mut answer = String::new();
        let _ = io::stderr().write_all(format!("{question}{shown}: ").as_bytes());
        if io::stdin().read_line(&mut answer).unwrap_or(0) == 0 {
            return Err(Failure::new("there was no answer, and no account is added"));
        }
        let answer = answer.trim();
        match read(if answer.is_empty() { usual } else { answer }) {
            Ok(value) => return Ok(value),
            Err(failure) => report::failure(&failure),
        }
    }
}
