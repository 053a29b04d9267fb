//! Makes every row's message once before any goes out, to find what is wrong while nothing is lost.

use mhtmail::{Content, Mailbox, Message};

use super::roll::{Entry, Keys, Roll, Skip, addresses};
use super::suppress::Suppressed;
use super::{Bar, Digest, Overview, Rendered, Rows, parallel};
use crate::cli::Global;
use crate::failure::{Failure, Result};
use crate::list::Row;
use crate::report;
use crate::transport::Setup;

/// From this many messages on, a mailing should say how to leave it.
const LARGE: usize = 100;
/// Warnings that differ from row to row would bury everything else.
const MOST_WARNINGS: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Check,
    Send,
    Save { is_draft: bool, is_piped: bool },
}

/// How rows become messages.
pub(crate) struct Merge<'a> {
    pub(crate) rows: &'a Rows,
    pub(crate) key: Option<usize>,
    pub(crate) suppressed: &'a Suppressed,
    pub(crate) setup: &'a Setup,
    pub(crate) purpose: Purpose,
}

impl Merge<'_> {
    pub(crate) fn keys(rows: &Rows, key: Option<usize>) -> Keys {
        key.map_or(Keys::Address, |column| Keys::Column(rows.columns().name(column).to_owned()))
    }

    /// Checks every row, and prints the warnings.
    pub(crate) fn survey(&self, global: &Global) -> Result<(Roll, Overview)> {
        let mut roll = Roll::new(Self::keys(self.rows, self.key), vec![self.rows.file().to_owned()], self.rows.len());
        let (mut overview, mut warnings) = (Overview::default(), Vec::new());
        let bar = Bar::new("checking", self.rows.len(), global);
        let enter = |checked: Result<(Entry, Result<Option<Made>>)>| {
            bar.advance();
            let (entry, made) = checked?;
            match made.and_then(|made| made.map_or(Ok(()), |made| overview.admit(made, self.setup, &mut warnings))) {
                Ok(()) => roll.add(entry),
                Err(fault) => roll.add_invalid(entry, fault),
            }
            Ok(())
        };
        parallel::in_order(self.rows.len(), |index| self.check(index), enter)?;
        drop(bar);
        let roll = roll.finish();
        self.rows.doubts().iter().for_each(report::doubt);
        warnings.iter().for_each(report::warning);
        self.warn(&roll, &overview);
        Ok((roll, overview))
    }

    /// The message of an entry that was checked. It is not signed yet.
    pub(crate) fn message(&self, entry: &Entry, id: Option<&str>) -> Result<Message> {
        let content = self.rows.render(entry.index)?.content?;
        // The list, the document and what all rows share are in memory. A row's own files are read again.
        if self.purpose == Purpose::Send && Some(self.fingerprint(&content)) != entry.fingerprint {
            return Err(Failure::new("one of this row's files has changed since it was checked, so it stays pending")
                .with_hint("repeat the command to check it again"));
        }
        self.build(content, id)
    }

    /// The row's entry, and its message unless it is suppressed.
    fn check(&self, index: usize) -> Result<(Entry, Result<Option<Made>>)> {
        let Rendered { row, content } = self.rows.render(index)?;
        let mut entry = Entry { index, line: Some(row.line), data: Some(data_of(&row)), ..Entry::default() };
        let listed: Option<Mailbox> = content.is_err().then(|| self.listed_address(&row)).flatten();
        let to = content.as_ref().map_or(listed.as_slice(), Content::to);
        let named = Some(addresses(to)).filter(|named| !named.is_empty());
        (entry.key, entry.to) = match self.key {
            Some(column) => (Some(text_of(&row, column)).filter(|key| !key.is_empty()).map(Box::from), named),
            None => (named, None),
        };
        if let (Ok(content), Purpose::Send) = (&content, self.purpose) {
            entry.fingerprint = Some(self.fingerprint(content));
        }
        if !to.is_empty() && to.iter().all(|mailbox| self.suppressed.has(mailbox)) && entry.key.is_some() {
            entry.skip = Some(Skip::Suppressed);
            return Ok((entry, Ok(None)));
        }
        let made = content.and_then(|content| {
            if let Some(flaw) = self.key.and_then(|column| row.flaw(column)) {
                return Err(Failure::new(flaw));
            }
            if let (Some(column), None) = (self.key, &entry.key) {
                let name = self.rows.columns().name(column);
                return Err(Failure::new(format!("the key `{name}` is empty")).with_hint("give every row its own key"));
            }
            let copies = content.cc().iter().map(|it| ("Cc", it)).chain(content.bcc().iter().map(|it| ("Bcc", it)));
            let copies =
                copies.filter(|(_, it)| !self.suppressed.has(it)).map(|(field, it)| (field, it.clone())).collect();
            let warnings = self.rows.warnings(&content);
            // This one goes nowhere, and needs no random Message-ID.
            let message = self.build(content, Some("checked@mhtmail.invalid"))?;
            entry.recipients = message.recipients().len();
            Ok(Some(Made { message, copies, warnings }))
        });
        Ok((entry, made))
    }

    /// The address of a row that cannot be rendered, as far as the list tells it.
    fn listed_address(&self, row: &Row) -> Option<Mailbox> {
        text_of(row, self.rows.columns().address().ok()?).parse().ok()
    }

    /// The account may give the sender, and then a change of account is a change of the message.
    fn fingerprint(&self, content: &Content) -> Digest {
        let sender = self.setup.default_sender().filter(|_| content.from().is_none());
        Digest::of(content.fingerprint() + &sender.map(Mailbox::to_string).unwrap_or_default())
    }

    fn build(&self, content: Content, id: Option<&str>) -> Result<Message> {
        let sender = content.from().or(self.setup.default_sender()).cloned();
        let is_draft = match self.purpose {
            Purpose::Save { is_draft: false, is_piped: true } if !content.bcc().is_empty() => {
                return Err(Failure::new("mail with Bcc goes to standard output only as a draft")
                    .with_hint("the next program might show Bcc to everybody: write to a file, or add `--draft`"));
            }
            Purpose::Save { is_draft: true, .. } => true,
            purpose => sender.is_none() && purpose != Purpose::Send,
        };
        let mut builder = Message::builder(content).draft(is_draft);
        builder = sender.into_iter().fold(builder, |builder, sender| builder.from(sender));
        let message = id.into_iter().fold(builder, |builder, id| builder.message_id(id)).build()?;
        match (message.recipients().iter().find(|it| self.suppressed.has(it)), self.purpose) {
            (None, _) => Ok(message),
            (Some(copy), Purpose::Save { .. }) => {
                Err(Failure::new(format!("{} is suppressed, and a saved message would name it", copy.address()))
                    .with_hint("take the address out of the row, or use `--send`, which leaves it off the envelope"))
            }
            (Some(_), _) => {
                let others: Vec<_> =
                    message.recipients().iter().filter(|it| !self.suppressed.has(it)).cloned().collect();
                Ok(message.with_recipients(others))
            }
        }
    }

    fn warn(&self, roll: &Roll, overview: &Overview) {
        if self.rows.len() == 0 {
            report::doubt(&Failure::new("the list has headings, and no rows").in_file(self.rows.file()));
        }
        let Some(sample) = &overview.sample else { return };
        if sample.from().is_none() && !matches!(self.purpose, Purpose::Save { is_draft: true, .. }) {
            report::warn(
                "there is no sender, so the messages are drafts and cannot be sent",
                "add `from: Your Name <you@example.com>` to the front matter, or give `--from`",
            );
        }
        let count = roll.ready().count();
        if count >= LARGE && !has_unsubscribe(sample) {
            report::warn(
                &format!("{count} messages have no `unsubscribe`, and large providers take such mail for spam"),
                "add `unsubscribe: https://…` or `unsubscribe: mailto:…` to the front matter",
            );
        }
    }
}

struct Made {
    message: Message,
    copies: Vec<(&'static str, Mailbox)>,
    warnings: Vec<mhtmail::Warning>,
}

impl Overview {
    fn admit(&mut self, made: Made, setup: &Setup, warnings: &mut Vec<mhtmail::Warning>) -> Result<()> {
        // The words of a warning about one place may differ from row to row.
        let earlier = warnings.len();
        for warning in made.warnings {
            let is_alike = |said: &mhtmail::Warning| (said.code(), said.line()) == (warning.code(), warning.line());
            if warnings.len() < MOST_WARNINGS && !warnings[..earlier].iter().any(is_alike) {
                warnings.push(warning);
            }
        }
        match self.sample {
            Some(_) => self.copies.retain(|copy| made.copies.contains(copy)),
            None => self.copies = made.copies,
        }
        self.note(made.message, setup)
    }
}

fn has_unsubscribe(message: &Message) -> bool {
    let bytes = message.to_bytes();
    let mut head = bytes.split(|&b| b == b'\n').take_while(|line| *line != b"\r");
    head.any(|line| line.to_ascii_lowercase().starts_with(b"list-unsubscribe:"))
}

fn text_of(row: &Row, column: usize) -> String {
    match &row.cells[column] {
        serde_json::Value::Null => String::new(),
        cell => cell.as_str().map_or_else(|| cell.to_string(), |text| text.trim().to_owned()),
    }
}

/// The same for rows that differ only in the letter case of an address.
fn data_of(row: &Row) -> Digest {
    let mut bytes = Vec::with_capacity(256);
    for cell in &row.cells {
        match cell.as_str() {
            Some(address) if address.contains('@') => bytes.extend(address.to_lowercase().as_bytes()),
            Some(text) => bytes.extend(text.as_bytes()),
            None => bytes.extend(cell.to_string().as_bytes()),
        }
        // No UTF-8 has this byte.
        bytes.push(0xff);
    }
    Digest::of(bytes)
}
