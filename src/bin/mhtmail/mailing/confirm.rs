//! The summary and the question that a terminal gets before a mailing goes out.

use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Write};

use mhtmail::{Mailbox, Message};

use crate::failure::{Failure, Result};
use crate::report;
use crate::transport::Setup;

/// What the messages of a run have in common.
#[derive(Default)]
pub(crate) struct Overview {
    /// The first valid message.
    pub(crate) sample: Option<Message>,
    /// Who gets a copy of every message, and in which field.
    pub(crate) copies: Vec<(&'static str, Mailbox)>,
}

impl Overview {
    pub(crate) fn sender(&self) -> Option<&Mailbox> {
        self.sample.as_ref()?.from()
    }

    /// Keeps the first message. A run has one account, so a later one whose sender has another is refused.
    pub(crate) fn note(&mut self, message: Message, setup: &Setup) -> Result<()> {
        match (&self.sample, message.from()) {
            (None, _) => self.sample = Some(message),
            (Some(first), Some(sender)) if !setup.is_one_account(first.from(), Some(sender)) => {
                let why = format!("the sender {} has another account than that of the first message", sender.address());
                return Err(
                    Failure::new(why).with_hint("send each account's mail apart, or choose one with `--account`")
                );
            }
            _ => {}
        }
        Ok(())
    }

    /// Labelled lines about a run that goes to `recipients`.
    pub(crate) fn describe<'a>(&self, mut recipients: impl Iterator<Item = &'a str>) -> Vec<(&'static str, String)> {
        let named: Vec<_> = recipients.by_ref().take(3).collect();
        let (more, Some(sample)) = (recipients.count(), &self.sample) else { return Vec::new() };
        let mut lines = vec![
            ("From", self.sender().map_or_else(|| "nobody yet".into(), Mailbox::to_string)),
            ("To", named.join("; ") + &if more > 0 { format!(" and {more} more") } else { String::new() }),
        ];
        let each = report::count(named.len() + more, "message");
        lines.extend(self.copies.iter().map(|(field, mailbox)| (*field, format!("{mailbox}, who gets all {each}"))));
        lines.extend([("Subject", sample.subject().to_owned()), ("Size", report::size(sample.size()))]);
        lines
    }

    pub(crate) fn table(lines: &[(&str, String)]) -> String {
        lines.iter().map(|(label, text)| format!("{label:9}{text}\n")).collect()
    }
}

/// Shows `question` and waits for a yes, if a person is there to give it. `is_input_used` says that standard input
/// held the document or the list.
pub(super) fn ask(question: &str, is_input_used: bool) -> Result<()> {
    let (has_input, has_output) = (io::stdin().is_terminal(), io::stderr().is_terminal());
    if !(has_input || (is_input_used && has_output)) {
        return Ok(());
    }
    let (keyboard, screen) = if cfg!(windows) { ("CONIN$", "CONOUT$") } else { ("/dev/tty", "/dev/tty") };
    let converse = || {
        let mut output: Box<dyn Write> = match has_output {
            true => Box::new(io::stderr()),
            false => File::options().write(true).open(screen).map_or(Box::new(io::stderr()), |file| Box::new(file)),
        };
        let mut input: Box<dyn BufRead> =
            if has_input { Box::new(io::stdin().lock()) } else { Box::new(BufReader::new(File::open(keyboard)?)) };
        write!(output, "{} [y/N] ", report::printable(question))?;
        let mut answer = String::new();
        input.read_line(&mut answer).map(|_| answer)
    };
    match converse().map(|answer| answer.trim().to_lowercase()).as_deref() {
        Ok("y" | "yes") => Ok(()),
        Ok(_) => Err(Failure::new("nothing was sent, since the answer was not yes")),
        Err(error) => Err(Failure::new(format!("cannot ask before sending: {error}")).with_hint("add `--yes`")),
    }
}
