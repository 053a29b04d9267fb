//! Errors and warnings as data: a cause, a place and a mend. Only the binary draws them.

use std::fmt;
use std::path::{Path, PathBuf};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// What an [`Error`] is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A document, theme, saved message or archive is not well formed.
    Input,
    /// Text is not in the encoding that it was read with.
    Encoding,
    /// An address or another header value cannot be used.
    Header,
    /// An image, attachment or stylesheet is missing, out of bounds or not what it claims to be.
    Asset,
    /// A template is wrong, or a value does not fit the place where it lands.
    Template,
    /// The input is past one of the documented limits.
    Limit,
    /// A server address, certificate or key cannot be used.
    Setup,
    /// Reading or writing failed.
    Io,
    /// A server did not accept a message.
    Send,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
struct Diagnostic {
    message: String,
    file: Option<PathBuf>,
    line: Option<usize>,
    hint: Option<String>,
}

impl Diagnostic {
    fn new(message: String) -> Self {
        Self { message, ..Self::default() }
    }

    /// The innermost place is the most exact, so a file that is already named stays, with its line.
    fn place_in(&mut self, file: &Path) {
        self.file.get_or_insert_with(|| file.to_owned());
    }

    fn place_on(&mut self, line: Option<usize>) {
        if self.file.is_none() {
            self.line = self.line.or(line);
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{}:{line}: ", file.display())?,
            (Some(file), None) => write!(f, "{}: ", file.display())?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.message)
    }
}

/// The accessors and builders that errors and warnings share.
macro_rules! diagnostic_methods {
    () => {
        /// The cause, in one sentence and without the place.
        pub fn message(&self) -> &str {
            &self.diagnostic.message
        }

        /// The file concerned, if it has a name.
        pub fn file(&self) -> Option<&Path> {
            self.diagnostic.file.as_deref()
        }

        /// The line concerned, counted from 1.
        pub fn line(&self) -> Option<usize> {
            self.diagnostic.line
        }

        /// How to mend it.
        pub fn hint(&self) -> Option<&str> {
            self.diagnostic.hint.as_deref()
        }

        pub(crate) fn with_hint(mut self, hint: impl Into<String>) -> Self {
            self.diagnostic.hint = Some(hint.into());
            self
        }

        /// Call before `in_file`: a line is taken only while no file is named.
        pub(crate) fn on_line(mut self, line: impl Into<Option<usize>>) -> Self {
            self.diagnostic.place_on(line.into());
            self
        }

        pub(crate) fn in_file(mut self, file: Option<impl AsRef<Path>>) -> Self {
            if let Some(file) = file {
                self.diagnostic.place_in(file.as_ref());
            }
            self
        }
    };
}

/// Why something was refused. `Display` gives the place and the cause; [`hint`](Self::hint) gives the mend.
#[derive(Debug, Clone)]
pub struct Error {
    kind: ErrorKind,
    diagnostic: Box<Diagnostic>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, diagnostic: Box::new(Diagnostic::new(message.into())) }
    }

    /// What the error is about.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Says first what the error is about, such as the name of a field.
    pub(crate) fn about(mut self, subject: &str) -> Self {
        self.diagnostic.message = format!("{subject}: {}", self.diagnostic.message);
        self
    }

    diagnostic_methods!();
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostic.fmt(f)
    }
}

impl std::error::Error for Error {}

/// How much a [`Warning`] matters. Later variants matter more.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// Some readers get less than was meant.
    Warning,
    /// Most readers get something broken.
    Error,
}

/// Something that did not stop the work, but that the author should know.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Warning {
    code: &'static str,
    severity: Severity,
    diagnostic: Diagnostic,
}

impl Warning {
    pub(crate) fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self { code, severity: Severity::Warning, diagnostic: Diagnostic::new(message.into()) }
    }

    pub(crate) fn followed_by(mut self, remark: &str) -> Self {
        self.diagnostic.message += remark;
        self
    }

    pub(crate) fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    /// A stable name for this kind of warning, such as `relative-link`.
    pub fn code(&self) -> &str {
        self.code
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    diagnostic_methods!();
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostic.fmt(f)
    }
}

/// The start of `text` in backticks, with control characters spelled out, for use in a message.
pub(crate) fn quote(text: &str) -> String {
    const SHOWN: usize = 120;
    let text = crate::marker::replace(text, |_| "{{ … }}");
    let mut quoted = String::from("`");
    for c in text.chars().take(SHOWN) {
        if c.is_control() { quoted.extend(c.escape_default()) } else { quoted.push(c) }
    }
    if text.chars().nth(SHOWN).is_some() {
        quoted.push('…');
    }
    quoted + "`"
}

/// The line, counted from 1, that holds the byte at `offset`.
pub(crate) fn line_at(text: impl AsRef<[u8]>, offset: usize) -> usize {
    let text = text.as_ref();
    memchr::memchr_iter(b'\n', &text[..offset.min(text.len())]).count() + 1
}
