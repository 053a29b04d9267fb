//! Shorthands for making one message through the binary.

use super::{Mail, Run, Sandbox};

impl Sandbox {
    /// Writes `text` as `name`, and composes it to `out.eml`.
    pub(crate) fn try_compose(&self, name: &str, text: impl AsRef<[u8]>, flags: &[&str]) -> Run {
        self.write(name, text).run(&[&["compose", name, "-o", "out.eml"], flags].concat())
    }

    #[track_caller]
    pub(crate) fn compose(&self, name: &str, text: impl AsRef<[u8]>, flags: &[&str]) -> Mail {
        self.try_compose(name, text, flags).ok();
        self.mail("out.eml")
    }
}

/// Text of characters that have broken one mail program or another. It has no line end.
pub(crate) fn awkward_text(rng: &mut fastrand::Rng) -> String {
    const PIECES: [&str; 40] = [
        "a",
        "Zoë",
        "山田",
        "🎈",
        "שלום",
        " ",
        "x y",
        ",",
        ";",
        ":",
        "\"",
        "'",
        "\\",
        "<b>",
        "</p>",
        "&amp;",
        "&",
        "*",
        "_x_",
        "`",
        "|",
        "#",
        "[x](https://example.org)",
        "![x](a.png)",
        "<!--",
        "-->",
        "{{ x }}",
        "{%",
        "=?utf-8?Q?hi?=",
        "=",
        "%41",
        "@",
        "e@example.org",
        "(",
        ")",
        ".",
        "From ",
        "-- ",
        "$5",
        "wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww",
    ];
    let middle: String = (0..rng.usize(1..9)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect();
    format!("{}{}", middle.trim_start(), ["z", "é", "!"][rng.usize(..3)])
}
