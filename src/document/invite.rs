//! The key `invite`. It acts only as a table of known keys with `id` and `start`, and stays a variable in any case.

use super::ignored::{IgnoredKey, unknown_entry};
use super::{Document, Field, Key, keys};
use crate::base::error::{Result, Warning, quote};
use crate::base::value::Value;

pub(crate) const INVITE: &str = "invite";
/// Fingerprints have them in this order, whatever the document's is.
const KEYS: [&str; 9] = ["id", "start", "zone", "end", "title", "location", "url", "revision", "cancelled"];
const NEEDED: [&str; 2] = ["id", "start"];

/// Why a table with these keys is no invitation.
pub(super) fn fault<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Option<String> {
    if let Some(unknown) = names.clone().find(|name| !KEYS.contains(name)) {
        return Some(unknown_entry(unknown, &KEYS));
    }
    NEEDED.iter().find(|needed| !names.clone().any(|name| name == **needed)).map(|name| format!("it has no `{name}`"))
}

/// Each entry of the table becomes a field whose text is `name: value`, as a header does.
pub(super) fn add(document: &mut Document, value: &Value, line: usize) -> Result<()> {
    let Value::Object(table) = value else { return Ok(()) };
    let nested = table.iter().find(|(_, value)| value.is_object() || value.is_array());
    let not_text = nested.map(|(name, _)| format!("{} is a table or a list", quote(name)));
    if let Some(fault) = fault(table.keys().map(String::as_str)).or(not_text) {
        let warning = Warning::new("ignored-key", format!("`{INVITE}` is not a valid invitation: {fault}"))
            .with_hint(format!("it needs `id` and `start`, and may have {}", KEYS[NEEDED.len()..].join(", ")));
        let warning = warning.on_line(line).in_file_if_named(document.file.as_ref());
        document.ignored.push(IgnoredKey { variable: INVITE.into(), warning });
        return Ok(());
    }
    if document.has_invitation() {
        return Err(keys::takes_one_value(INVITE));
    }
    for name in KEYS {
        let text = match table.get(name) {
            None | Some(Value::Null) => continue,
            Some(Value::String(text)) => format!("{name}: {text}"),
            Some(other) => format!("{name}: {other}"),
        };
        document.fields.push(Field { key: Key::Invite, text, line: Some(line) });
    }
    Ok(())
}

impl Document {
    pub(crate) fn has_invitation(&self) -> bool {
        self.fields.iter().any(|field| field.key == Key::Invite)
    }
}
