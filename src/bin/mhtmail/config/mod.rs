//! Accounts, providers, secrets and OAuth2 logins, and from those a transport.

pub(crate) mod account;
pub(crate) mod connection;
mod credentials;
pub(crate) mod defaults;
pub(crate) mod domain_records;
pub(crate) mod edit;
pub(crate) mod file;
pub(crate) mod graph;
mod graph_connection;
pub(crate) mod imap;
pub(crate) mod imap_connection;
pub(crate) mod journals;
pub(crate) mod limits;
pub(crate) mod oauth;
mod parse;
pub(crate) mod paths;
pub(crate) mod profile;
pub(crate) mod providers;
pub(crate) mod secrets;
mod section;
pub(crate) mod values;
