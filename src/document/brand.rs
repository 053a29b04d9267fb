//! The table `brand`. It stays a variable too, since an older document may use its name for one.

use super::ignored::{IgnoredKey, unknown_entry};
use super::{Document, Field, Key};
use crate::base::error::{Error, ErrorKind, Result, Warning, quote};
use crate::base::value::Value;

pub(super) const NAME: &str = "brand";
const ENTRIES: [&str; 6] = ["name", "logo", "url", "color", "font", "footer"];

/// Gives the document a field `entry:text` for each entry, if `value` has the shape of a brand.
pub(super) fn add(document: &mut Document, value: &Value, line: usize) -> Result<()> {
    document.fields.retain(|field| field.key != Key::Brand);
    let table = match value {
        Value::Object(table) => table,
        // `{color: #7a1f1f}` is no YAML, since the comment takes the closing brace.
        Value::String(text) if text.starts_with('{') && text.contains("color: #") => return Err(unquoted_colour()),
        _ => return Ok(()),
    };
    if let Some((name, _)) = table.iter().find(|(name, _)| !ENTRIES.contains(&name.as_str())) {
        ignore(document, &unknown_entry(name, &ENTRIES), line);
        return Ok(());
    }
    if let Some((name, _)) = table.iter().find(|(_, value)| value.is_array() || value.is_object()) {
        ignore(document, &format!("{} takes text, not a table or a list", quote(name)), line);
        return Ok(());
    }
    if table.get("color").is_some_and(Value::is_null) {
        return Err(unquoted_colour());
    }
    for name in ENTRIES {
        let text = match table.get(name) {
            None | Some(Value::Null) => continue,
            Some(Value::String(text)) => text.clone(),
            Some(other) => other.to_string(),
        };
        document.fields.push(Field { key: Key::Brand, text: format!("{name}:{text}"), line: Some(line) });
    }
    Ok(())
}

fn ignore(document: &mut Document, why: &str, line: usize) {
    let warning = Warning::new("ignored-key", format!("`{NAME}` has no effect: {why}"))
        .with_hint(format!("its keys are {}, each with text", ENTRIES.join(", ")))
        .on_line(line)
        .in_file_if_named(document.file.as_ref());
    document.ignored.push(IgnoredKey { variable: NAME.into(), warning });
}

fn unquoted_colour() -> Error {
    Error::new(
        ErrorKind::Input,
        "the brand's `color` is empty: without quotes, YAML reads `#` as the start of a comment",
    )
    .with_hint("write it like `color: \"#7a1f1f\"`")
}
