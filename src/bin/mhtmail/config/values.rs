//! Checks of single settings, whether they come from the configuration or from a flag.

use std::net::IpAddr;

use mhtmail::smtp::Client;
use mhtmail::{Mailbox, imap};

use crate::ui::failure::{Failure, Result};

pub(super) const NO_SECRETS: &str = "secrets stay out of this file: remove it, and run `mhtmail account login`, \
                                     or give `password-command` or `password-file`";

/// The name is part of the names of its secrets' files.
pub(crate) fn check_name(name: &str) -> Result<()> {
    if name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_alphanumeric() || "-_.@".contains(c)) {
        return Ok(());
    }
    Err(Failure::setup("this cannot be an account's name").with_hint("use letters, digits and hyphens, as in `work`"))
}

/// A host name in ASCII, or an address literal, as EHLO takes it (RFC 5321, section 4.1.3).
pub(crate) fn helo(text: &str) -> Result<String, &'static str> {
    const FORM: &str = "write a host name such as `mail.example.com`, or an address such as `[192.0.2.1]`";
    match ip_address(text) {
        Some(IpAddr::V4(address)) => return Ok(format!("[{address}]")),
        Some(IpAddr::V6(address)) => return Ok(format!("[IPv6:{address}]")),
        None => {}
    }
    let host = idna::domain_to_ascii_strict(text.strip_suffix('.').unwrap_or(text)).map_err(|_| FORM)?;
    let is_mistyped_address = host.chars().all(|c| c.is_ascii_digit() || c == '.');
    if is_mistyped_address { Err(FORM) } else { Ok(host) }
}

/// With or without the brackets of an address literal.
fn ip_address(text: &str) -> Option<IpAddr> {
    let Some(literal) = text.strip_prefix('[') else { return text.parse().ok() };
    let literal = literal.strip_suffix(']')?.to_ascii_lowercase();
    match literal.strip_prefix("ipv6:") {
        Some(address) => address.parse().ok().map(IpAddr::V6),
        None => literal.parse().ok(),
    }
}

pub(super) fn bare_address(text: &str) -> Result<Mailbox> {
    let mailbox: Mailbox = text.parse()?;
    Ok(Mailbox::new("", mailbox.address())?)
}

pub(crate) fn url_without_password(url: &str) -> Result<String> {
    let client = Client::new(url)?;
    if client.user().is_some() && !client.needs_password() {
        return Err(Failure::setup("the server's URL holds a password").with_hint(NO_SECRETS));
    }
    Ok(url.to_owned())
}

pub(super) fn imap_without_password(url: &str) -> Result<imap::Client> {
    let client = imap::Client::new(url)?;
    if !client.needs_password() {
        return Err(Failure::setup("the server's URL holds a password").with_hint(NO_SECRETS));
    }
    Ok(client)
}

/// Tokens never travel in clear.
pub(super) fn safe_url(text: &str) -> Result<String> {
    let is_safe = |url: url::Url| match (url.scheme(), url.host_str()) {
        ("http", Some(host)) => matches!(host, "localhost" | "127.0.0.1" | "[::1]"),
        (scheme, _) => scheme == "https",
    };
    if url::Url::parse(text).is_ok_and(is_safe) {
        return Ok(text.to_owned());
    }
    Err(Failure::setup("this is not an https URL").with_hint("only a loopback address may use `http://`"))
}

#[test]
fn a_helo_is_a_host_name_or_an_address_literal() {
    for (typed, name) in [
        ("Mail.Example.com.", "mail.example.com"),
        ("grün.example", "xn--grn-ioa.example"),
        ("laptop", "laptop"),
        ("192.0.2.1", "[192.0.2.1]"),
        ("[192.0.2.1]", "[192.0.2.1]"),
        ("2001:db8::1", "[IPv6:2001:db8::1]"),
        ("[ipv6:2001:DB8::1]", "[IPv6:2001:db8::1]"),
    ] {
        assert_eq!(helo(typed).as_deref(), Ok(name));
    }
    for typed in
        ["", ".", "a b", "a\r\nRSET", "a..example", "-a.example", "a@example.com", "192.0.2.256", "[example.com]"]
    {
        assert!(helo(typed).is_err(), "{typed:?}");
    }
}
