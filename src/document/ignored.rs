//! Keys that ask for something that mhtmail does not do. Ignored in silence, `encrypt` would send a secret in clear.

use super::settings;
use crate::base::error::{Warning, quote};
use crate::base::spelling;
use crate::base::value::Value;

/// Such a key. Its warning is due only if no template prints it.
#[derive(Clone)]
pub(crate) struct IgnoredKey {
    /// Its name in a template.
    pub(crate) variable: String,
    pub(crate) warning: Warning,
}

/// `key` is `name` in lower case, with dashes.
pub(super) fn of_variable(name: &str, key: &str, value: &Value) -> Option<IgnoredKey> {
    let (result, hint) = match key {
        "encrypt" => ("the message is not encrypted", "write `pgp: encrypt` in its place"),
        "sign" => ("the message gets no personal signature", "write `pgp: sign` in its place"),
        "gpg" | "openpgp" if value.as_str().is_some_and(|text| settings::protection(text).is_ok()) => {
            ("the message is neither signed nor encrypted", "the key is `pgp`")
        }
        "send-at" => ("sending does not wait", "remove it, and start the sending at that time, as with `at` or cron"),
        _ => return None,
    };
    let is_off = match value {
        Value::Null | Value::Bool(false) => true,
        Value::String(text) => ["", "false", "no", "off"].iter().any(|word| text.trim().eq_ignore_ascii_case(word)),
        _ => false,
    };
    if is_off {
        return None;
    }
    let warning = Warning::new("ignored-key", format!("{} has no effect: {result}", quote(name))).with_hint(hint);
    Some(IgnoredKey { variable: key.replace('-', "_"), warning })
}

/// Why a table cannot have an entry of this name.
pub(super) fn unknown_entry(name: &str, known: &[&'static str]) -> String {
    let guess = spelling::nearest(name, known.iter().copied()).map(|meant| format!("; did you mean `{meant}`?"));
    format!("{} is not one of its keys{}", quote(name), guess.unwrap_or_default())
}
