//! Lists as people save them: CSV and TSV, .xlsx and .ods, JSON and JSON Lines.
//!
//! A list is read once, into a snapshot that the file's later changes do not reach. Of the rest of the binary, this
//! module uses only `failure`.

mod columns;
mod delimited;
mod json;
mod number;
mod ods;
mod table;
mod text;
mod workbook;
mod xlsx;

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use serde_json::Value;

pub(crate) use columns::Columns;
pub(crate) use table::{Row, Table};

use crate::failure::{Failure, Result};

/// What a file cannot say for itself.
#[derive(Default, Clone, Copy)]
pub(crate) struct Options<'a> {
    pub(crate) encoding: Option<&'a str>,
    pub(crate) sheet: Option<&'a str>,
}

/// Named columns, and rows that have a cell for each.
pub(crate) struct List {
    pub(crate) columns: Columns,
    table: Table,
    /// How many of the table's rows are titles and headings.
    start: usize,
}

impl List {
    /// Reads a file, or standard input for `-`.
    pub(crate) fn open(file: &Path, options: Options) -> Result<Self> {
        Self::choose(read_file(file, options)?).map_err(|failure| failure.in_file(file))
    }

    /// Reads a list from memory. Its content tells its format.
    #[cfg_attr(not(test), allow(dead_code, reason = "the entry for fuzzing"))]
    pub(crate) fn from_bytes(bytes: &[u8], options: Options) -> Result<Self> {
        Self::choose(read(io::Cursor::new(bytes), "", options)?)
    }

    /// Of a workbook's sheets, takes the only one that could be meant.
    fn choose(mut tables: Vec<Table>) -> Result<Self> {
        tables.retain(|table| table.len() > 0);
        if tables.len() > 1 {
            let names = |tables: &[Table]| listing(tables.iter().map(|table| &*table.sheet));
            let all = names(&tables);
            tables.retain(|table| table.head().is_ok_and(|rows| rows.iter().any(columns::could_be_of_a_list)));
            if tables.len() != 1 {
                let names = if tables.is_empty() { all } else { names(&tables) };
                return Err(Failure::new(format!("more than one sheet could be the list: {names}"))
                    .with_hint("choose one with `--sheet NAME`"));
            }
        }
        let mut table = tables.pop().ok_or_else(|| {
            Failure::new("the list is empty").with_hint("write a row of headings, such as `email,name`, and rows below")
        })?;
        let (columns, start) = columns::find(&mut table)?;
        table.doubts.extend(columns.doubts());
        Ok(Self { columns, table, start })
    }

    pub(crate) fn len(&self) -> usize {
        self.table.len() - self.start
    }

    pub(crate) fn row(&self, index: usize) -> Result<Row> {
        let mut row = self.table.row(self.start + index)?;
        let (width, cells) = (self.columns.len(), row.cells.len());
        if self.table.is_delimited && (cells < self.columns.required() || row.width() > width) {
            let advice =
                if cells > width { "put quotes around a cell that holds the separator" } else { "add the rest" };
            row.fault.get_or_insert(format!("the headings name {width} cells and the row has {cells}: {advice}"));
        }
        row.cells.resize(width, if self.table.keys.is_some() { Value::Null } else { Value::from("") });
        Ok(row)
    }

    /// What was read in a way that the author may not expect.
    pub(crate) fn doubts(&self) -> &[Failure] {
        &self.table.doubts
    }
}

/// Every row of a file, titles and headings too: a table for each sheet that is shown.
pub(crate) fn read_file(file: &Path, options: Options) -> Result<Vec<Table>> {
    let failed = |error| Failure::io("read", file, &error);
    let ending = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let tables = if file.is_file() {
        read(File::open(file).map_err(failed)?, &ending, options)
    } else {
        // A pipe cannot go back to its start.
        let mut copy = table::spool();
        match file == Path::new("-") {
            true => io::copy(&mut io::stdin(), &mut copy),
            false => File::open(file).and_then(|mut pipe| io::copy(&mut pipe, &mut copy)),
        }
        .and_then(|_| copy.rewind())
        .map_err(failed)?;
        read(copy, &ending, options)
    };
    tables.map_err(|failure| failure.in_file(file))
}

fn read(mut input: impl Read + Seek, ending: &str, options: Options) -> Result<Vec<Table>> {
    let mut magic = Vec::new();
    input.by_ref().take(4).read_to_end(&mut magic).and_then(|_| input.rewind()).map_err(unreadable)?;
    match &*magic {
        b"PK\x03\x04" => return workbook::read(input, options.sheet),
        b"\xd0\xcf\x11\xe0" => {
            return Err(Failure::new("this is an old .xls workbook, or one with a password")
                .with_hint("save it as .xlsx without a password, or as CSV"));
        }
        _ if options.sheet.is_some() => {
            return Err(Failure::new("this list has no sheets").with_hint("leave out `--sheet`"));
        }
        _ => {}
    }
    let mut chunks = text::Chunks::new(input, options.encoding)?.peekable();
    let start = chunks.peek().and_then(|chunk| chunk.as_deref().ok()).unwrap_or_default();
    let is_json = matches!(ending, "json" | "jsonl" | "ndjson") || json::starts(start);
    Ok(vec![if is_json { json::read(chunks)? } else { delimited::read(text::lines(chunks))? }])
}

fn unreadable(error: io::Error) -> Failure {
    Failure::new(format!("cannot read it: {error}")).with_hint("check the file and the disk")
}

/// `` `a`, `b` ``.
fn listing<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests;
