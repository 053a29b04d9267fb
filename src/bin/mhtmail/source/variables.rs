//! The values of `--data` and `--var`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::data;
use crate::failure::{Failure, Result};

pub(crate) type Variables = serde_json::Map<String, Value>;

pub(super) fn assignment(typed: &str) -> Result<(String, String), &'static str> {
    let (key, value) = typed.split_once('=').ok_or("write it like `name=Ada`")?;
    let key = key.trim().replace(['-', ' '], "_");
    let is_name = key.starts_with(|c: char| !c.is_numeric()) && key.chars().all(|c| c.is_alphanumeric() || c == '_');
    if is_name { Ok((key, value.to_owned())) } else { Err("a key is letters, digits and `_`, as in `first_name=Ada`") }
}

/// A later file beats an earlier one, and `--var` beats all.
pub(super) fn gather(files: &[PathBuf], assignments: &[(String, String)]) -> Result<Option<Variables>> {
    let mut variables = Variables::new();
    for file in files {
        variables.extend(read(file).map_err(|failure| failure.in_file(file))?);
    }
    variables.extend(assignments.iter().map(|(key, value)| (key.clone(), value.as_str().into())));
    Ok((!files.is_empty() || !assignments.is_empty()).then_some(variables))
}

fn read(file: &Path) -> Result<Variables> {
    let bytes = super::read(file)?;
    if bytes.len() as u64 == super::MOST_READ {
        return Err(
            Failure::new("the data is over the limit of 16 MiB").with_hint("for many recipients, use `merge --list`")
        );
    }
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    if is_damaged || text.contains('\0') {
        return Err(Failure::new("the data is not text in UTF-8").with_hint("save it as UTF-8"));
    }
    let value = match file.extension().and_then(|ending| ending.to_str()).map(str::to_ascii_lowercase).as_deref() {
        Some("json") => {
            serde_json::from_str(&text).map_err(|error| malformed("JSON", &error.to_string(), Some(error.line())))?
        }
        Some("toml") => from_toml(&text)?,
        // JSON is YAML too.
        _ => from_yaml(&text)?,
    };
    match value {
        Value::Object(variables) => Ok(variables),
        _ => Err(Failure::new("the data has no names at its top")
            .with_hint("write a table such as `{\"name\": \"Ada\"}`; for a list of recipients, use `merge --list`")),
    }
}

fn from_yaml(text: &str) -> Result<Value> {
    data::from_yaml(text)
        .map_err(|error| malformed("YAML", &error.to_string(), error.location().map(|place| place.line() as usize)))
}

fn from_toml(text: &str) -> Result<Value> {
    let line = |at: usize| text.bytes().take(at).filter(|&b| b == b'\n').count() + 1;
    let table = text.parse().map_err(|error: toml::de::Error| {
        malformed("TOML", error.message(), error.span().map(|span| line(span.start)))
    })?;
    Ok(data::from_toml(toml::Value::Table(table)))
}

fn malformed(format: &str, cause: &str, line: Option<usize>) -> Failure {
    let cause = cause.split(" at line ").next().unwrap_or_default();
    let failure = Failure::new(format!("the data is not {format}: {cause}"))
        .with_hint("check the quotes, commas and brackets there");
    Failure { line, ..failure }
}
