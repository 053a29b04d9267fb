//! A server's URL. It may hold a password, so no error repeats any of it.

use std::fmt;
use std::net::{IpAddr, Ipv6Addr};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use crate::base::error::{Error, ErrorKind, Result};
use crate::mime::address::ascii_host;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Security {
    /// From the start.
    Tls,
    StartTls,
    Plain,
}

/// What the URLs of one protocol have in common.
pub(crate) struct Protocol {
    /// With an `s` after it, it is the scheme for TLS from the start.
    pub(crate) scheme: &'static str,
    pub(crate) tls_port: u16,
    pub(crate) starttls_port: u16,
    pub(crate) plain_port: u16,
}

#[derive(Clone)]
pub(crate) struct Endpoint {
    pub(crate) protocol: &'static Protocol,
    pub(crate) user: Option<String>,
    pub(crate) host: String,
    pub(crate) port: u16,
    pub(crate) security: Security,
}

impl Endpoint {
    /// Gives the endpoint and the password.
    pub(crate) fn parse(url: &str, protocol: &'static Protocol) -> Result<(Self, Option<String>)> {
        let Protocol { scheme, starttls_port, .. } = protocol;
        Self::read(url, protocol).map_err(|why| {
            Error::new(ErrorKind::Setup, format!("the server's URL {why}")).with_hint(format!(
                "write `{scheme}s://user@host` for TLS from the start, \
                 or `{scheme}://user@host:{starttls_port}` for STARTTLS\n\
                 for a server on this machine, write `{scheme}://localhost:PORT`"
            ))
        })
    }

    /// People type addresses as user names, so the host follows the last `@`.
    fn read(url: &str, protocol: &'static Protocol) -> Result<(Self, Option<String>), String> {
        let name = protocol.scheme;
        let (scheme, rest) = url.trim().split_once("://").unwrap_or_default();
        let (login, place) = rest.rsplit_once('@').unwrap_or(("", rest));
        let (place, query) = place.split_once('?').unwrap_or((place, ""));
        let starts_with_tls = match scheme.to_ascii_lowercase().strip_prefix(name) {
            Some("s") => true,
            Some("") => false,
            _ => return Err(format!("does not start with `{name}s://` or `{name}://`")),
        };
        let (host, port) = host_and_port(place.trim_end_matches('/'))?;
        let (security, usual_port) = match (starts_with_tls, query) {
            (true, "" | "tls=required") => (Security::Tls, protocol.tls_port),
            (false, "") if is_loopback(&host) => (Security::Plain, protocol.plain_port),
            (false, "" | "tls=required") => (Security::StartTls, protocol.starttls_port),
            (false, "tls=none") => (Security::Plain, protocol.plain_port),
            _ => return Err(format!("may end only in `?tls=required` or, after `{name}://`, in `?tls=none`")),
        };
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        let user = decode(user)?;
        let password = decode(password)?;
        if user.is_none() && password.is_some() {
            return Err("has a password but no user name".into());
        }
        Ok((Self { protocol, user, host, port: port.unwrap_or(usual_port), security }, password))
    }

    /// `host:port`.
    pub(crate) fn place(&self) -> String {
        let Self { host, port, .. } = self;
        if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") }
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const ESCAPED: &AsciiSet = &CONTROLS.add(b'%').add(b':').add(b' ');
        f.write_str(self.protocol.scheme)?;
        f.write_str(if self.security == Security::Tls { "s://" } else { "://" })?;
        if let Some(user) = &self.user {
            write!(f, "{}@", utf8_percent_encode(user, ESCAPED))?;
        }
        f.write_str(&self.place())?;
        match (self.security, is_loopback(&self.host)) {
            (Security::StartTls, true) => f.write_str("?tls=required"),
            (Security::Plain, false) => f.write_str("?tls=none"),
            _ => Ok(()),
        }
    }
}

fn host_and_port(place: &str) -> Result<(String, Option<u16>), &'static str> {
    let (host, port) = match place.rsplit_once(':') {
        Some((host, port)) if !place.ends_with(']') => {
            let port = port.parse().ok().filter(|&port| port > 0);
            (host, Some(port.ok_or("has a port that is not a number from 1 to 65535")?))
        }
        _ => (place, None),
    };
    let host = match host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(address) => address.parse::<Ipv6Addr>().ok().map(|address| address.to_string()),
        // Containers are often named with underscores, which a domain may not have.
        None if host.contains('_') && host.is_ascii() => ascii_host(&host.replace('_', "x")).map(|_| host.to_owned()),
        None => ascii_host(host.strip_suffix('.').unwrap_or(host)),
    };
    Ok((host.ok_or("has no valid host name")?, port))
}

fn is_loopback(host: &str) -> bool {
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

fn decode(text: &str) -> Result<Option<String>, &'static str> {
    match percent_decode_str(text).decode_utf8() {
        Ok(text) if !text.contains(char::is_control) => Ok((!text.is_empty()).then(|| text.into_owned())),
        _ => Err("has a user name or password that is not plain text; write `%` as `%25`"),
    }
}
