//! The question that a terminal gets before a mailing goes out.

use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Write};

use super::failure::{Failure, Result};
use super::report;

const KEYBOARD: &str = if cfg!(windows) { "CONIN$" } else { "/dev/tty" };
const SCREEN: &str = if cfg!(windows) { "CONOUT$" } else { "/dev/tty" };

/// Whether somebody is there to answer. `is_input_used` says that standard input held the document, the list or a message.
pub(crate) fn has_person(is_input_used: bool) -> bool {
    io::stdin().is_terminal() || (is_input_used && io::stderr().is_terminal())
}

/// Shows `question`, and tells whether the answer is yes.
pub(crate) fn confirm(question: &str) -> Result<bool> {
    match ask(question) {
        Ok(answer) => Ok(matches!(&*answer.trim().to_lowercase(), "y" | "yes")),
        Err(error) => Err(Failure::new(format!("cannot ask before sending: {error}")).with_hint("add `--yes`")),
    }
}

fn ask(question: &str) -> io::Result<String> {
    let mut output: Box<dyn Write> = Box::new(io::stderr());
    if !io::stderr().is_terminal()
        && let Ok(screen) = File::options().write(true).open(SCREEN)
    {
        output = Box::new(screen);
    }
    let mut input: Box<dyn BufRead> = if io::stdin().is_terminal() {
        Box::new(io::stdin().lock())
    } else {
        Box::new(BufReader::new(File::open(KEYBOARD)?))
    };
    write!(output, "{} [y/N] ", report::printable(question))?;
    let mut answer = String::new();
    input.read_line(&mut answer)?;
    Ok(answer)
}
