//! Handing a message to this machine's mail server.

use std::env;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::thread;
use std::time::{Duration, Instant};

use mhtmail::{Mailbox, Message};

use super::{About, Outcome, Refusal};
use crate::failure::{Failure, Result};

const EX_NOUSER: i32 = 67;
const EX_NOHOST: i32 = 68;
const EX_TEMPFAIL: i32 = 75;

#[derive(Clone)]
pub(super) struct Sendmail {
    program: PathBuf,
    timeout: Duration,
}

impl Sendmail {
    /// A bare name is looked for on `PATH`, and then where mail servers install it: cron's `PATH` lacks those.
    pub(super) fn find(program: &Path, timeout: Option<Duration>) -> Result<Self> {
        let mut places = vec![PathBuf::new()];
        if program.components().count() == 1 {
            places = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
            places.extend(["/usr/sbin", "/usr/lib"].into_iter().filter(|_| cfg!(unix)).map(PathBuf::from));
        }
        let paths = places.iter().map(|place| place.join(program));
        let found = paths.flat_map(|path| [path.clone(), path.with_added_extension(env::consts::EXE_EXTENSION)]);
        let program = found.into_iter().find(|path| path.is_file()).ok_or_else(|| {
            Failure::new(format!("there is no program `{}`", program.display()))
                .with_hint("install a mail server such as Postfix, or give its path alone: `--sendmail=PROGRAM`")
        })?;
        Ok(Self { program, timeout: timeout.unwrap_or(Duration::from_secs(600)) })
    }

    pub(super) fn name(&self) -> String {
        self.program.display().to_string()
    }

    pub(super) fn send(&self, message: &Message) -> Result<String, Refusal> {
        let failed = |about, why: String| Refusal::new(Outcome::Failed, about, Failure::new(why));
        let (Some(sender), [_, ..]) = (message.from(), message.recipients()) else {
            return Err(failed(About::Other, "the message has no sender or no recipient".into()));
        };
        // Not every sendmail honours `--`, and to some a recipient can be a command or a file.
        let mut addresses = message.recipients().iter().chain([sender]).map(Mailbox::address);
        if let Some(address) = addresses.find(|address| address.starts_with(['-', '|', '/'])) {
            let why = format!("sendmail could take the address {address} for an option, a command or a file");
            return Err(failed(About::Address, why));
        }
        let (mut child, output) = self.start(sender, message).map_err(|error| {
            let failure = Failure::new(format!("cannot run {}: {error}", self.name()))
                .with_hint("check that it may be run, and that the folder for temporary files has room");
            Refusal::new(Outcome::Pending, About::Account, failure)
        })?;
        let status = self.wait(&mut child);
        let said = first_words(output);
        let Some(code) = status.and_then(|status| status.code()) else {
            let end = if status.is_some() { "was killed" } else { "did not end in time" };
            let why = format!("it is uncertain whether the message was sent: {} {end}{said}", self.name());
            let hint = "look in the mail server's log first: sending it again may deliver it twice";
            return Err(Refusal::new(Outcome::Uncertain, About::Other, Failure::new(why).with_hint(hint)));
        };
        let reply = format!("{} exited with {code}{said}", self.name());
        match code {
            0 => Ok(reply),
            EX_TEMPFAIL => Err(Refusal::new(Outcome::Pending, About::Other, Failure::new(reply))),
            EX_NOUSER | EX_NOHOST => Err(failed(About::Address, reply)),
            _ => Err(failed(About::Other, reply)),
        }
    }

    /// Gives the child, and the file that takes its output.
    fn start(&self, sender: &Mailbox, message: &Message) -> io::Result<(Child, File)> {
        // From a pipe, sendmail would deliver half a message if this process died in writing it.
        let (input, output) = (local_copy(message)?, tempfile::tempfile()?);
        let mut command = Command::new(&self.program);
        command.args(["-i", "-f", sender.address(), "--"]).args(message.recipients().iter().map(Mailbox::address));
        command.stdin(input).stdout(output.try_clone()?).stderr(output.try_clone()?).env_remove("MHTMAIL_PASSWORD");
        // Ctrl-C must not reach it: a message in flight is finished.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        Ok((command.spawn()?, output))
    }

    /// `None` if it had to be stopped.
    fn wait(&self, child: &mut Child) -> Option<ExitStatus> {
        let start = Instant::now();
        while start.elapsed() < self.timeout {
            match child.try_wait() {
                Ok(None) => {
                    thread::sleep((start.elapsed() / 8).clamp(Duration::from_micros(500), Duration::from_millis(50)))
                }
                ended => return ended.ok().flatten(),
            }
        }
        let _ = child.kill().and_then(|()| child.wait());
        None
    }
}

/// A nameless file with the message in it. sendmail wants LF line ends.
fn local_copy(message: &Message) -> io::Result<File> {
    let (bytes, mut file) = (message.to_bytes(), BufWriter::with_capacity(1 << 16, tempfile::tempfile()?));
    let mut start = 0;
    for at in memchr::memmem::find_iter(&bytes, b"\r\n") {
        file.write_all(&bytes[start..at])?;
        start = at + 1;
    }
    file.write_all(&bytes[start..])?;
    file.rewind()?;
    Ok(file.into_inner()?)
}

/// The start of what the program printed, on one line and after a colon; or nothing.
fn first_words(mut output: File) -> String {
    let mut bytes = Vec::new();
    let _ = output.rewind().and_then(|()| output.take(1000).read_to_end(&mut bytes));
    let words = String::from_utf8_lossy(&bytes).split_whitespace().collect::<Vec<_>>().join(" ");
    if words.is_empty() { words } else { format!(": {words}") }
}
