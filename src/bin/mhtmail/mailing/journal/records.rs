//! The journal's mailings and their messages.

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Params, params};

use super::Journal;
use crate::failure::Result;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum State {
    Sent,
    #[default]
    Pending,
    Failed,
    Uncertain,
    /// Never an outcome: a message that is left out keeps the one that it had.
    Skipped,
}

impl State {
    pub(crate) const ALL: [Self; 5] = [Self::Sent, Self::Pending, Self::Failed, Self::Uncertain, Self::Skipped];

    pub(crate) fn name(self) -> &'static str {
        ["sent", "pending", "failed", "uncertain", "skipped"][self as usize]
    }

    /// Whether its recipients may have the message.
    pub(crate) fn has_gone(self) -> bool {
        matches!(self, Self::Sent | Self::Uncertain)
    }
}

impl FromSql for State {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let name = value.as_str()?;
        Self::ALL.into_iter().find(|state| state.name() == name).ok_or(FromSqlError::InvalidType)
    }
}

#[derive(Clone)]
pub(crate) struct Mailing {
    pub(crate) id: i64,
    pub(crate) name: String,
    pub(crate) key_column: Option<String>,
    /// The file of its latest run.
    pub(crate) document: Option<String>,
    /// Whether anybody may have it.
    pub(crate) has_begun: bool,
}

/// A row of the table `messages`.
#[derive(Default)]
pub(crate) struct Record<'a> {
    pub(crate) id: i64,
    pub(crate) key: Option<&'a str>,
    pub(crate) file: &'a str,
    pub(crate) line: Option<usize>,
    pub(crate) recipients: &'a str,
    pub(crate) fingerprint: &'a str,
    pub(crate) outcome: State,
    pub(crate) skipped: Option<&'a str>,
    pub(crate) attempts: usize,
    pub(crate) time: Option<i64>,
    pub(crate) message_id: Option<&'a str>,
    pub(crate) reply: Option<&'a str>,
}

impl<'a> Record<'a> {
    const COLUMNS: &'static str =
        "id, key, file, line, recipients, fingerprint, outcome, skipped, attempts, time, message_id, reply";

    fn read(row: &'a rusqlite::Row) -> rusqlite::Result<Self> {
        let text = |index: usize| Ok::<_, rusqlite::Error>(row.get_ref(index)?.as_str_or_null()?);
        Ok(Self {
            id: row.get(0)?,
            key: text(1)?,
            file: text(2)?.unwrap_or_default(),
            line: row.get(3)?,
            recipients: text(4)?.unwrap_or_default(),
            fingerprint: text(5)?.unwrap_or_default(),
            outcome: row.get(6)?,
            skipped: text(7)?,
            attempts: row.get(8)?,
            time: row.get(9)?,
            message_id: text(10)?,
            reply: text(11)?,
        })
    }

    pub(crate) fn state(&self) -> State {
        if self.skipped.is_some() && !self.outcome.has_gone() { State::Skipped } else { self.outcome }
    }

    /// The server's reply, or why the message is left out.
    pub(crate) fn reason(&self) -> &str {
        self.skipped.filter(|_| self.state() == State::Skipped).or(self.reply).unwrap_or_default()
    }
}

impl Journal {
    /// Oldest first.
    pub(crate) fn mailings(&self) -> Result<Vec<Mailing>> {
        let sql = "SELECT id, name, key_column, document,
                EXISTS (SELECT 1 FROM messages WHERE mailing = mailings.id AND outcome IN ('sent', 'uncertain'))
            FROM mailings ORDER BY id";
        self.collect(sql, [], |row| {
            Ok(Mailing {
                id: row.get(0)?,
                name: row.get(1)?,
                key_column: row.get(2)?,
                document: row.get(3)?,
                has_begun: row.get(4)?,
            })
        })
    }

    pub(crate) fn mailing(&self, name: &str) -> Result<Option<Mailing>> {
        Ok(self.mailings()?.into_iter().find(|mailing| mailing.name.to_lowercase() == name.to_lowercase()))
    }

    /// Visits a mailing's messages, in the order in which they were first seen.
    pub(crate) fn each(&self, mailing: i64, mut visit: impl FnMut(&Record) -> Result<()>) -> Result<()> {
        let sql = format!("SELECT {} FROM messages WHERE mailing = ? ORDER BY id", Record::COLUMNS);
        let mut statement = self.ask(|db| db.prepare(&sql))?;
        let mut rows = self.ask(|_| statement.query([mailing]))?;
        while let Some(row) = self.ask(|_| rows.next())? {
            visit(&self.ask(|_| Record::read(row))?)?;
        }
        Ok(())
    }

    pub(crate) fn documents(&self, mailing: i64) -> Result<Vec<String>> {
        self.collect("SELECT digest FROM documents WHERE mailing = ?", [mailing], |row| row.get(0))
    }

    pub(crate) fn suppressions(&self, mailing: i64) -> Result<Vec<String>> {
        self.collect("SELECT file FROM suppressions WHERE mailing = ?", [mailing], |row| row.get(0))
    }

    /// Makes the mailing, or starts it afresh if nobody has had it. Returns its id.
    pub(crate) fn begin_mailing(&self, name: &str, key_column: Option<&str>) -> Result<i64> {
        let Some(mailing) = self.mailing(name)? else {
            self.run("INSERT INTO mailings (name, key_column) VALUES (?, ?)", (name, key_column))?;
            return Ok(self.db.last_insert_rowid());
        };
        if !mailing.has_begun {
            self.run("DELETE FROM documents WHERE mailing = ?", [mailing.id])?;
            self.run("UPDATE mailings SET key_column = ? WHERE id = ?", (key_column, mailing.id))?;
        }
        Ok(mailing.id)
    }

    pub(crate) fn add_document(&self, mailing: i64, file: &str, digest: &str) -> Result<()> {
        self.run("UPDATE mailings SET document = ? WHERE id = ?", (file, mailing))?;
        self.run("INSERT OR IGNORE INTO documents VALUES (?, ?)", (mailing, digest))
    }

    pub(crate) fn set_suppressions(&self, mailing: i64, files: &[String]) -> Result<()> {
        self.run("DELETE FROM suppressions WHERE mailing = ?", [mailing])?;
        files.iter().try_for_each(|file| self.run("INSERT OR IGNORE INTO suppressions VALUES (?, ?)", (mailing, file)))
    }

    /// Adds a pending message, and returns its id.
    pub(crate) fn add(&self, mailing: i64, new: &Record) -> Result<i64> {
        self.run(
            "INSERT INTO messages (mailing, key, file, line, recipients, fingerprint, skipped) VALUES (?,?,?,?,?,?,?)",
            params![mailing, new.key, new.file, new.line, new.recipients, new.fingerprint, new.skipped],
        )?;
        Ok(self.db.last_insert_rowid())
    }

    /// Notes how a known message stands in today's list. Empty recipients or an empty fingerprint stay as they were.
    pub(crate) fn revise(&self, new: &Record) -> Result<()> {
        self.run(
            "UPDATE messages SET key = ?, file = ?, line = ?, recipients = coalesce(nullif(?, ''), recipients),
                fingerprint = coalesce(nullif(?, ''), fingerprint), skipped = ? WHERE id = ?",
            params![new.key, new.file, new.line, new.recipients, new.fingerprint, new.skipped, new.id],
        )
    }

    pub(crate) fn mark_unlisted(&self, id: i64, why: &str) -> Result<()> {
        self.run("UPDATE messages SET line = NULL, skipped = ? WHERE id = ?", (why, id))
    }

    pub(crate) fn forget(&self, id: i64) -> Result<()> {
        self.run("DELETE FROM messages WHERE id = ? AND outcome NOT IN ('sent', 'uncertain')", [id])
    }

    pub(super) fn run(&self, sql: &str, parameters: impl Params) -> Result<()> {
        self.ask(|db| db.prepare_cached(sql)?.execute(parameters)).map(drop)
    }

    pub(super) fn collect<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnMut(&rusqlite::Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.ask(|db| db.prepare(sql)?.query_map(parameters, read)?.collect())
    }
}
