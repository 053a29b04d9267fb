//! One look over the body before it is themed: its depth, its title, and placeholders that nobody filled.

use super::nesting::Nesting;
use crate::error::Result;
use crate::html::{self, Kind};

#[derive(Default)]
pub(super) struct Outline {
    /// The text of `<title>`, else of the first heading.
    pub(super) title: String,
    /// The first thing outside code that looks like a template's tag.
    pub(super) placeholder: Option<String>,
}

impl Outline {
    pub(super) fn of(body: &str) -> Result<Self> {
        let (mut outline, mut nesting) = (Self::default(), Nesting::default());
        let (mut title, mut heading, mut is_heading_read) = (String::new(), String::new(), false);
        let (mut is_in_heading, mut is_in_title) = (false, false);
        for token in html::tokens(body) {
            nesting.follow(&token)?;
            match &token.kind {
                Kind::Start(tag) => {
                    is_in_title = tag.name == "title" && title.is_empty() && !nesting.is_in("svg");
                    is_in_heading |= is_heading(&tag.name) && !is_heading_read;
                    heading.push_str(if is_in_heading && tag.name == "br" { " " } else { "" });
                    for (_, value) in tag.attributes().filter(|(_, value)| value.contains(['{', '%'])) {
                        outline.look_at(&percent_encoding::percent_decode_str(value).decode_utf8_lossy());
                    }
                }
                Kind::End(name) => {
                    is_in_title = false;
                    if is_in_heading && is_heading(name) {
                        (is_in_heading, is_heading_read) = (false, !heading.trim().is_empty());
                    }
                }
                Kind::Text => {
                    if is_in_title || is_in_heading {
                        if is_in_title { &mut title } else { &mut heading }.push_str(&html::decode(token.source));
                    }
                    if token.source.contains('{')
                        && !["code", "pre", "style", "script"].iter().any(|name| nesting.is_in(name))
                    {
                        outline.look_at(token.source);
                    }
                }
                Kind::Comment | Kind::Doctype => {}
            }
        }
        let chosen = if title.trim().is_empty() { heading } else { title };
        outline.title = chosen.split_ascii_whitespace().collect::<Vec<_>>().join(" ").replace(char::is_control, "");
        Ok(outline)
    }

    pub(super) fn look_at(&mut self, text: &str) {
        if self.placeholder.is_none() {
            self.placeholder = placeholder(text).map(str::to_owned);
        }
    }
}

fn is_heading(name: &str) -> bool {
    matches!(name.as_bytes(), [b'h', b'1'..=b'6'])
}

/// The first `{{ name }}` or `{% word %}` in `text`.
pub(crate) fn placeholder(text: &str) -> Option<&str> {
    const LONGEST: usize = 200;
    text.match_indices('{').find_map(|(at, _)| {
        let rest = &text[at..text.floor_char_boundary(at + LONGEST)];
        let close = [("{{", "}}"), ("{%", "%}")].into_iter().find(|(open, _)| rest.starts_with(open))?.1;
        let end = rest[2..].find(close)? + 2;
        rest[2..end]
            .trim_start_matches([' ', '-'])
            .starts_with(|c: char| c.is_alphabetic() || c == '_')
            .then(|| &rest[..end + 2])
    })
}
