//! Rows as a file holds them, kept in a temporary file once they are many.

use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::sync::{Mutex, PoisonError};

use serde_json::Value;
use tempfile::SpooledTempFile;

use crate::failure::{Failure, Result};

/// How many rows are looked at to find the headings.
const HEAD: usize = 100;

#[derive(Debug, Clone, Default)]
pub(crate) struct Row {
    /// The line that it starts on, or its number in a spreadsheet.
    pub(crate) line: usize,
    pub(crate) cells: Vec<Value>,
    /// Why it cannot be mailed as it stands.
    pub(crate) fault: Option<String>,
    /// The columns whose cell has no value to use, and why. They matter only if something reads them.
    pub(crate) flaws: Vec<(usize, String)>,
}

impl Row {
    pub(super) fn new(line: usize) -> Self {
        Self { line, ..Self::default() }
    }

    pub(super) fn push(&mut self, text: &str) {
        self.cells.push(super::text::trim(text).into());
    }

    pub(crate) fn flaw(&self, column: usize) -> Option<&str> {
        self.flaws.iter().find(|flaw| flaw.0 == column).map(|flaw| &*flaw.1)
    }

    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|cell| cell.as_str().unwrap_or_default())
    }

    /// The number of cells up to the last that holds something.
    pub(super) fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| cell != "" && !cell.is_null()).map_or(0, |last| last + 1)
    }
}

pub(super) fn spool() -> SpooledTempFile {
    SpooledTempFile::new(1 << 20)
}

pub(super) struct TableWriter {
    spool: BufWriter<SpooledTempFile>,
    offsets: Vec<u64>,
    doubts: Vec<Failure>,
}

impl TableWriter {
    pub(super) fn new() -> Self {
        Self { spool: BufWriter::new(spool()), offsets: vec![0], doubts: Vec::new() }
    }

    /// Adds a row, unless it is blank.
    pub(super) fn push(&mut self, row: &Row) -> Result<()> {
        if row.width() > 0 {
            let record = serde_json::to_vec(&(row.line, &row.cells, &row.fault, &row.flaws))
                .map_err(|error| failed(error.into()))?;
            self.spool.write_all(&record).map_err(failed)?;
            self.offsets.push(self.offsets[self.offsets.len() - 1] + record.len() as u64);
        }
        Ok(())
    }

    /// Keeps the first doubt of each kind.
    pub(super) fn doubt(&mut self, line: usize, message: &str, hint: &str) {
        if self.doubts.iter().all(|doubt| doubt.message != message) {
            self.doubts.push(Failure::new(message).on_line(line).with_hint(hint));
        }
    }

    pub(super) fn finish(self, sheet: &str) -> Result<Table> {
        let mut spool = self.spool.into_inner().map_err(|error| failed(error.into_error()))?;
        spool.rewind().map_err(failed)?;
        let (reader, sheet) = (Mutex::new((BufReader::new(spool), 0)), sheet.to_owned());
        Ok(Table { reader, offsets: self.offsets, doubts: self.doubts, sheet, keys: None, is_delimited: false })
    }
}

pub(crate) struct Table {
    /// The rows, and the offset that the reader is at.
    reader: Mutex<(BufReader<SpooledTempFile>, u64)>,
    /// Where each row starts, and where the last one ends.
    offsets: Vec<u64>,
    pub(super) doubts: Vec<Failure>,
    pub(super) sheet: String,
    /// The headings, where each row names its own cells.
    pub(super) keys: Option<Vec<String>>,
    /// Whether only its place in the row tells a cell's column, so that a stray separator shifts the rest.
    pub(super) is_delimited: bool,
}

impl Table {
    pub(crate) fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    pub(crate) fn row(&self, index: usize) -> Result<Row> {
        let (start, end) = (self.offsets[index], self.offsets[index + 1]);
        let mut record = vec![0; (end - start) as usize];
        {
            let (reader, at) = &mut *self.reader.lock().unwrap_or_else(PoisonError::into_inner);
            if std::mem::replace(at, u64::MAX) != start {
                reader.seek(io::SeekFrom::Start(start)).map_err(failed)?;
            }
            reader.read_exact(&mut record).map_err(failed)?;
            *at = end;
        }
        let (line, cells, fault, flaws) = serde_json::from_slice(&record).map_err(|error| failed(error.into()))?;
        Ok(Row { line, cells, fault, flaws })
    }

    pub(super) fn head(&self) -> Result<Vec<Row>> {
        (0..self.len().min(HEAD)).map(|index| self.row(index)).collect()
    }
}

fn failed(error: io::Error) -> Failure {
    Failure::new(format!("cannot keep a copy of the list in the temporary folder: {error}"))
        .with_hint("free some space there, or name another folder in TMPDIR")
}
