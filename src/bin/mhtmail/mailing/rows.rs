//! A document and a list together: what each row gets, or why it gets nothing.

use std::path::{Path, PathBuf};

use mhtmail::{Checker, Content, Template, Warning};
use serde::{Serialize, Serializer};

use crate::failure::{Failure, Result};
use crate::list::{self, Columns, List, Row};
use crate::output;
use crate::source::Source;

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "List")]
pub(crate) struct ListArgs {
    /// Fill the document from each row of this file: CSV, TSV, .xlsx, .ods, JSON or JSON Lines
    #[arg(long, value_name = "LIST")]
    pub(crate) list: Option<PathBuf>,
    /// Read the list in this encoding, such as windows-1252 or shift_jis [default: UTF-8]
    #[arg(long, value_name = "NAME", requires = "list")]
    pub(crate) list_encoding: Option<String>,
    /// Read this sheet of a workbook
    #[arg(long, value_name = "NAME", requires = "list")]
    sheet: Option<String>,
}

impl ListArgs {
    /// Reads the list, if there is one. Without a `to` of its own, the document goes to the list's address column.
    pub(crate) fn open(&self, source: &Source) -> Result<Option<Rows>> {
        let options = list::Options { encoding: self.list_encoding.as_deref(), sheet: self.sheet.as_deref() };
        self.list.as_deref().map(|file| Rows::open(file, options, source.clone())).transpose()
    }
}

/// A snapshot of the list, and the template that it fills. Any thread may render any row.
pub(crate) struct Rows {
    list: List,
    file: PathBuf,
    template: Template,
    checker: Checker,
    doubts: Vec<Failure>,
}

pub(crate) struct Rendered {
    /// Its cells, and its line in the list.
    pub(crate) row: Row,
    /// What it gets, or why it is invalid. The failure's place is in the document, if anywhere.
    pub(crate) content: Result<Content>,
}

impl Rows {
    fn open(file: &Path, options: list::Options, mut source: Source) -> Result<Self> {
        let list = List::open(file, options)?;
        if !source.document.has("to") {
            let column = list.columns.address().map_err(|failure| failure.in_file(file))?;
            source.document.set("to", [format!("{{{{ {} }}}}", list.columns.name(column))])?;
        }
        if !output::is_standard(file) {
            source.assets = source.assets.withhold(file);
        }
        source.assets = source.inputs.iter().fold(source.assets, |assets, input| assets.withhold(input));
        let is_given = |name: &&str| source.variables.as_ref().is_some_and(|given| given.contains_key(*name));
        let hidden = list.columns.names().map(|(name, _)| name).filter(is_given).map(|name| {
            Failure::new(format!("the column `{name}` hides the value of that name from `--var` or `--data`"))
                .with_hint("rename one of the two")
        });
        let doubts = list.doubts().iter().cloned().chain(hidden).map(|doubt| doubt.in_file(file)).collect();
        let checker = Checker::new().document(&source.document);
        Ok(Self { template: source.template()?, checker, list, file: file.to_owned(), doubts })
    }

    pub(crate) fn len(&self) -> usize {
        self.list.len()
    }

    pub(crate) fn file(&self) -> &Path {
        &self.file
    }

    pub(crate) fn columns(&self) -> &Columns {
        &self.list.columns
    }

    /// Warnings about the list as a whole.
    pub(crate) fn doubts(&self) -> &[Failure] {
        &self.doubts
    }

    /// What is worth saying of a row's message even unasked.
    pub(crate) fn warnings(&self, content: &Content) -> Vec<Warning> {
        self.checker.quick_check(content)
    }

    pub(crate) fn row(&self, index: usize) -> Result<Row> {
        self.list.row(index)
    }

    /// Fails only if the snapshot cannot be read.
    pub(crate) fn render(&self, index: usize) -> Result<Rendered> {
        let row = self.list.row(index)?;
        let content = match &row.fault {
            Some(fault) => Err(Failure::new(fault)),
            None => self.content(&row),
        };
        Ok(Rendered { row, content })
    }

    fn content(&self, row: &Row) -> Result<Content> {
        let render = |stand_in| self.template.render(&Named { columns: self.columns(), row, stand_in });
        if row.flaws.is_empty() {
            return Ok(render(None)?);
        }
        // Flawed cells are not read if their absence and some text in their place give the same message.
        match (render(None), render(Some(&"#N/A".into()))) {
            (Ok(without), Ok(with)) if without.fingerprint() == with.fingerprint() => Ok(with),
            (Err(without), Err(with)) if without.message() == with.message() => Err(with.into()),
            _ => Err(Failure::new(row.flaws.iter().map(|flaw| &*flaw.1).collect::<Vec<_>>().join("; "))),
        }
    }
}

/// A row as a template sees it.
struct Named<'a> {
    columns: &'a Columns,
    row: &'a Row,
    /// What a flawed cell holds, if it exists at all.
    stand_in: Option<&'a serde_json::Value>,
}

impl Serialize for Named<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let cell = |column| if self.row.flaw(column).is_some() { self.stand_in } else { self.row.cells.get(column) };
        serializer.collect_map(self.columns.names().filter_map(|(name, column)| Some((name, cell(column)?))))
    }
}
