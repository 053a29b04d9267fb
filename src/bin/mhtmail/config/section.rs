//! A table of the configuration: its values by type, and errors on their lines.

use std::ops::Range;
use std::path::{Path, PathBuf};

use toml_edit::{Item, Key, TableLike};

use super::paths::resolve;
use crate::ui::failure::{Failure, Result};

#[derive(Clone, Copy)]
pub(super) struct ConfigText<'a> {
    pub(super) path: &'a Path,
    pub(super) text: &'a str,
}

impl ConfigText<'_> {
    pub(super) fn place(&self, failure: Failure, span: Option<Range<usize>>) -> Failure {
        let line = span.map(|span| self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1);
        failure.on_line(line).in_file(self.path)
    }
}

pub(super) struct Section<'a> {
    pub(super) file: ConfigText<'a>,
    pub(super) table: &'a dyn TableLike,
    /// Of its name.
    pub(super) span: Option<Range<usize>>,
}

impl<'a> Section<'a> {
    pub(super) fn first_of(&self, keys: &[&'static str]) -> Option<&'static str> {
        keys.iter().copied().find(|key| self.table.contains_key(key))
    }

    /// Which of these keys is there. Two are an error.
    pub(super) fn one_of(&self, keys: &[&'static str]) -> Result<Option<&'static str>> {
        let mut given = keys.iter().copied().filter(|key| self.table.contains_key(key));
        let Some(first) = given.next() else { return Ok(None) };
        if let Some(second) = given.next() {
            return Err(self.wrong(second, &format!("cannot go with `{first}`"), "keep one of the two"));
        }
        Ok(Some(first))
    }

    pub(super) fn section(&self, key: &str, hint: &str) -> Result<Option<Self>> {
        let table = self.value(key, Item::as_table_like, "is not a table", hint)?;
        Ok(table.map(|table| Self { file: self.file, table, span: self.table.key(key).and_then(Key::span) }))
    }

    pub(super) fn text(&self, key: &str) -> Result<Option<&'a str>> {
        let text = |item: &'a Item| item.as_str().map(str::trim).filter(|text| !text.is_empty());
        self.value(key, text, "is empty or not text", &format!("write `{key} = \"…\"`, or remove the line"))
    }

    pub(super) fn number(&self, key: &str) -> Result<Option<usize>> {
        let number = |item: &Item| u32::try_from(item.as_integer()?).ok().filter(|&n| n > 0).map(|n| n as usize);
        self.value(key, number, "is not a whole number above 0", "write it without quotes or units")
    }

    pub(super) fn path(&self, key: &str) -> Result<Option<PathBuf>> {
        Ok(self.text(key)?.map(|path| resolve(self.file.path, path)))
    }

    pub(super) fn read<T>(&self, key: &str, read: impl FnOnce(&str) -> Result<T>) -> Result<Option<T>> {
        let Some(text) = self.text(key)? else { return Ok(None) };
        read(text).map(Some).map_err(|failure| self.at(key, failure))
    }

    pub(super) fn value<T>(
        &self,
        key: &str,
        get: impl Fn(&'a Item) -> Option<T>,
        why: &str,
        hint: &str,
    ) -> Result<Option<T>> {
        let Some(item) = self.table.get(key) else { return Ok(None) };
        get(item).map(Some).ok_or_else(|| self.wrong(key, why, hint))
    }

    pub(super) fn wrong(&self, key: &str, why: &str, hint: &str) -> Failure {
        self.at(key, Failure::setup(format!("`{key}` {why}")).with_hint(hint))
    }

    /// Places `failure` on the line of `key`, or else of the section.
    pub(super) fn at(&self, key: &str, failure: Failure) -> Failure {
        self.file.place(failure, self.table.key(key).and_then(Key::span).or(self.span.clone()))
    }
}
