//! Takes what a reader sees out of a finished page: its lines and tables, and the lists and quotes that they stand in.

use std::fmt::Write;

use super::Block;
use super::phrase::{Phrase, Span};
use super::table::{Cell, Table};
use crate::html::{self, Kind, Tag, Token};
use crate::{css, marker};

/// Stands before the number of a group of blocks in the outline.
pub(super) const NUMBER_SIGN: char = '#';
/// Stands for a blank line in the outline.
pub(super) const BLANK: &str = "_";
const CODE_INDENT: &str = "    ";

/// The outline, which is HTML, and what its numbers stand for: each is the blocks between two edges of a list or
/// a quote. `tokens` are well nested.
pub(super) fn blocks(tokens: &[Token<'_>]) -> (String, Vec<Vec<Block>>) {
    let mut reader = Reader::default();
    let mut tokens = tokens.iter();
    while let Some(token) = tokens.next() {
        match &token.kind {
            Kind::Start(tag) if is_hidden(tag) => skip(tag, &mut tokens),
            Kind::Start(tag) if tag.name == "table" && holds_data(tag, tokens.as_slice()) => {
                reader.end_line(Gap::Paragraph);
                reader.table = Some(Table::default());
            }
            Kind::Start(tag) => reader.start(tag),
            Kind::End(name) => reader.end(name),
            Kind::Text => reader.text(&html::decode(token.source)),
            Kind::Comment | Kind::Doctype => {}
        }
    }
    reader.end_line(Gap::None);
    (reader.outline, reader.groups)
}

fn is_hidden(tag: &Tag) -> bool {
    let is_zero = |length: &str| length.trim_end_matches(char::is_alphabetic).parse() == Ok(0.0);
    let style = tag
        .get("style")
        .filter(|style| ["none", "hidden", "opacity"].iter().any(|word| style.to_ascii_lowercase().contains(word)));
    let has = |property, test: &dyn Fn(&str) -> bool| {
        style.and_then(|style| css::property(style, property)).is_some_and(test)
    };
    matches!(&*tag.name, "head" | "style" | "script" | "title" | "template" | "svg" | "select" | "rp")
        || tag.get("hidden").is_some()
        || has("display", &|value| value.eq_ignore_ascii_case("none"))
        || has("visibility", &|value| value.eq_ignore_ascii_case("hidden"))
        || has("opacity", &is_zero)
        || (has("max-height", &is_zero) && has("overflow", &|value| value.eq_ignore_ascii_case("hidden")))
}

fn skip<'a>(tag: &Tag, tokens: &mut impl Iterator<Item = &'a Token<'a>>) {
    let mut depth = usize::from(!tag.is_void() && !tag.is_self_closing());
    while depth > 0 {
        match tokens.next().map(|token| &token.kind) {
            Some(Kind::Start(inner)) if inner.name == tag.name => depth += 1,
            Some(Kind::End(name)) if *name == tag.name => depth -= 1,
            Some(_) => {}
            None => return,
        }
    }
}

/// Whether a table has rows and columns of text, and so is no layout. `inside` are the tokens after its start tag.
fn holds_data(table: &Tag, inside: &[Token<'_>]) -> bool {
    let (mut full_rows, mut cells_with_text, mut is_counted) = (0, 0, false);
    let (mut has_header, mut has_blocks) = (false, false);
    for token in inside {
        match &token.kind {
            Kind::Start(tag) => match &*tag.name {
                "table" => return false,
                "td" | "th" => (is_counted, has_header) = (false, has_header || tag.name == "th"),
                "img" | "ul" | "ol" | "pre" | "h1" | "h2" | "h3" | "br" => has_blocks = true,
                _ => {}
            },
            Kind::Text if !is_counted && !is_blank(&html::decode(token.source)) => {
                (cells_with_text, is_counted) = (cells_with_text + 1, true)
            }
            Kind::End(name) if name == "tr" => full_rows += usize::from(std::mem::take(&mut cells_with_text) > 1),
            Kind::End(name) if name == "table" => break,
            _ => {}
        }
    }
    // Receipts mark their tables as presentation, and layouts use `<th>` for columns that stack.
    let is_declared = has_header && table.get("role").is_none() && table.get("cellpadding").is_none();
    is_declared || (full_rows > 1 && !has_blocks)
}

/// Spaces, and the characters that hand-coded mail pads with.
fn is_blank(text: &str) -> bool {
    text.chars().all(|c| c.is_whitespace() || matches!(c, '\u{200b}'..='\u{200d}' | '\u{34f}' | '\u{ad}' | '\u{feff}'))
}

/// What separates the next line from the last.
#[derive(Default, Clone, Copy, PartialEq, PartialOrd)]
enum Gap {
    #[default]
    None,
    Line,
    Paragraph,
}

#[derive(Default)]
struct Reader {
    outline: String,
    groups: Vec<Vec<Block>>,
    /// Start tags that enter the outline only once they have something to show.
    unwritten: Vec<String>,
    gap: Gap,
    line: Phrase,
    has_space: bool,
    underline: Option<char>,
    pre_depth: usize,
    code_depth: usize,
    is_superscript: bool,
    /// The URL of the open link, and its text so far.
    link: Option<(String, String)>,
    table: Option<Table>,
}

impl Reader {
    fn start(&mut self, tag: &Tag) {
        match &*tag.name {
            "a" => {
                let leads_out = |url: &&str| {
                    !matches!(*url, "" | "mailto:" | "tel:")
                        && !url.starts_with('#')
                        && !url.starts_with("cid:")
                        && !url.starts_with("data:")
                };
                self.link = tag.get("href").map(str::trim).filter(leads_out).map(|url| (url.to_owned(), String::new()));
            }
            "img" => match tag.get("alt").map(str::trim).filter(|alt| !is_blank(alt)) {
                Some(alt) if self.link.is_some() => self.text(&format!(" {alt} ")),
                Some(alt) => self.text(&format!("[{alt}]")),
                None => {}
            },
            "br" if self.pre_depth > 0 => self.text("\n"),
            "br" => {
                self.end_line(if self.line.0.is_empty() && self.gap == Gap::Line { Gap::Paragraph } else { Gap::Line })
            }
            "sup" => self.is_superscript = true,
            "rt" => self.text("("),
            "tr" if self.table.is_some() => self.table.iter_mut().for_each(|table| table.rows.push(Vec::new())),
            "td" | "th" if self.table.is_some() => self.start_cell(tag),
            name => self.edge(name, Some(tag)),
        }
    }

    fn end(&mut self, name: &str) {
        match name {
            "a" => {
                if let Some((url, label)) = self.link.take() {
                    self.has_space &= !label.ends_with(' ') || label.trim().is_empty();
                    self.push_space();
                    self.has_space = label.ends_with(' ');
                    self.line.0.push(Span::Target { label, url });
                }
            }
            "sup" => self.is_superscript = false,
            "rt" => self.text(")"),
            "td" | "th" if self.table.is_some() => {
                let row = self.table.as_mut().and_then(|table| table.rows.last_mut());
                if let Some(cell) = row.and_then(|row| row.iter_mut().rfind(|cell| cell.is_open)) {
                    (cell.phrase, cell.is_open) = (std::mem::take(&mut self.line), false);
                }
            }
            "caption" if self.table.is_some() => {
                let table = self.table.take();
                self.end_line(Gap::Line);
                self.table = table;
            }
            "table" if self.table.is_some() => {
                let mut table = self.table.take().unwrap_or_default();
                table.rows.retain(|row| row.iter().any(|cell| !cell.phrase.0.is_empty()));
                self.push(Block::Table(table));
                self.end_line(Gap::Paragraph);
            }
            name => self.edge(name, None),
        }
    }

    /// The start of an element, with its tag, or its end.
    fn edge(&mut self, name: &str, start: Option<&Tag>) {
        let step = |depth: usize| if start.is_some() { depth + 1 } else { depth.saturating_sub(1) };
        match name {
            "code" | "kbd" | "samp" if self.pre_depth == 0 => {
                self.has_space &= start.is_some();
                self.code_depth += usize::from(start.is_some());
                self.text("`");
                self.code_depth = self.code_depth.saturating_sub(usize::from(start.is_none()));
            }
            "del" | "s" | "strike" => self.text("~~"),
            "q" => self.text("\""),
            "pre" if self.table.is_none() => {
                self.end_line(Gap::Paragraph);
                self.pre_depth = step(self.pre_depth);
            }
            "hr" if self.table.is_none() => {
                self.end_line(Gap::Paragraph);
                self.text("* * *");
                self.end_line(Gap::Paragraph);
            }
            "blockquote" | "ul" | "ol" | "li" if self.table.is_none() => self.nest(name, start),
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "p" | "table" | "tr" | "dl" | "figure" | "details"
            | "address" => {
                self.end_line(Gap::Paragraph);
                self.underline = [("h1", '='), ("h2", '-')]
                    .into_iter()
                    .find(|&(level, _)| level == name && start.is_some())
                    .map(|(_, line)| line);
            }
            "div" | "td" | "th" | "dt" | "dd" | "li" | "center" | "section" | "article" | "header" | "footer"
            | "main" | "nav" | "aside" | "summary" | "figcaption" | "caption" | "form" | "pre" => {
                self.end_line(Gap::Line)
            }
            _ => {}
        }
    }

    fn nest(&mut self, name: &str, start: Option<&Tag>) {
        self.end_line(Gap::None);
        match start {
            Some(tag) => {
                let first = tag.get("start").and_then(|number| number.trim().parse::<i32>().ok());
                self.unwritten
                    .push(first.map_or_else(|| format!("<{name}>"), |first| format!("<{name} start={first}>")));
            }
            None if self.unwritten.pop().is_some() => {}
            None => {
                self.outline.extend(["</", name, ">"]);
                self.gap = Gap::Paragraph;
            }
        }
    }

    fn start_cell(&mut self, tag: &Tag) {
        let alignment = tag.get("style").and_then(|style| css::property(style, "text-align")).or(tag.get("align"));
        let is_right_aligned = alignment.is_some_and(|side| side.eq_ignore_ascii_case("right"));
        let span = tag.get("colspan").and_then(|span| span.trim().parse().ok()).unwrap_or(1_usize).clamp(1, 50);
        if let Some(row) = self.table.as_mut().and_then(|table| table.rows.last_mut()) {
            let text_at = if is_right_aligned { span - 1 } else { 0 };
            let cell =
                |at| Cell { is_header: tag.name == "th", is_right_aligned, is_open: at == text_at, ..Cell::default() };
            row.extend((0..span).map(cell));
        }
    }

    fn text(&mut self, text: &str) {
        if let Some((_, label)) = &mut self.link {
            label.push_str(text);
        }
        if self.pre_depth > 0 {
            return self.preformatted(text);
        }
        if std::mem::take(&mut self.is_superscript)
            && text.starts_with(|c: char| c.is_ascii_digit())
            && !marker::is_in(text)
        {
            self.push_word("^");
        }
        for (index, word) in text.split([' ', '\n', '\t', '\r', '\x0c']).enumerate() {
            self.has_space |= index > 0 || (!word.is_empty() && word.trim().is_empty());
            // A joiner inside a word or an emoji is kept.
            if !is_blank(word) {
                self.push_space();
                self.push_word(&word.replace('\u{a0}', " ").replace('\u{ad}', ""));
            }
        }
    }

    fn preformatted(&mut self, text: &str) {
        for piece in text.split_inclusive('\n') {
            if self.line.0.is_empty() && piece != "\n" {
                self.line.0.push(Span::Whole(CODE_INDENT.into()));
            }
            self.line.0.push(Span::Whole(piece.trim_end_matches('\n').to_owned()));
            if piece.ends_with('\n') {
                self.end_line(Gap::Line);
            }
        }
    }

    fn push_space(&mut self) {
        if std::mem::take(&mut self.has_space) && !self.line.0.is_empty() {
            let is_in_code = matches!(self.line.0.last(), Some(Span::Whole(_))) && self.code_depth > 0;
            self.append(" ", is_in_code);
        }
    }

    fn push_word(&mut self, word: &str) {
        self.append(word, self.code_depth > 0);
    }

    fn append(&mut self, text: &str, is_whole: bool) {
        match (self.line.0.last_mut(), is_whole) {
            (Some(Span::Whole(last)), true) | (Some(Span::Words(last)), false) => last.push_str(text),
            (_, true) => self.line.0.push(Span::Whole(text.to_owned())),
            (_, false) => self.line.0.push(Span::Words(text.to_owned())),
        }
    }

    fn end_line(&mut self, gap: Gap) {
        // A cell is one phrase, whatever blocks it has.
        self.has_space = self.table.is_some();
        if self.table.is_some() {
            return;
        }
        let line = std::mem::take(&mut self.line);
        if !line.0.is_empty() {
            self.push(match self.underline {
                _ if self.pre_depth > 0 => Block::Verbatim(line),
                Some(underline) if gap != Gap::Line => Block::Heading(line, underline),
                _ => Block::Prose(line),
            });
        }
        if gap > self.gap {
            self.gap = gap;
        }
    }

    fn push(&mut self, block: Block) {
        let gap = std::mem::take(&mut self.gap);
        let is_same_group = self.unwritten.is_empty() && !self.outline.ends_with('>');
        if let Some(group) = self.groups.last_mut().filter(|_| is_same_group) {
            return group.extend((gap == Gap::Paragraph).then_some(Block::Blank).into_iter().chain([block]));
        }
        let starts_list = self.unwritten.first().is_some_and(|tag| tag.starts_with("<ul") || tag.starts_with("<ol"));
        if self.unwritten.is_empty() {
            self.outline.push_str("<p>");
        } else if starts_list && gap == Gap::Paragraph && !self.groups.is_empty() {
            // QUIRK: html2text puts no blank line before a list.
            self.outline.extend(["<p>", BLANK]);
        }
        self.outline.extend(self.unwritten.drain(..));
        let _ = write!(self.outline, "{NUMBER_SIGN}{}", self.groups.len());
        self.groups.push(vec![block]);
    }
}
