//! Reads a message back with mail-parser, which shares no code with what wrote it.

use mail_parser::{Address, Message, MessageParser, MimeHeaders, PartType};

pub(crate) struct Mail {
    pub(crate) raw: String,
    pub(crate) parsed: Message<'static>,
}

impl Mail {
    /// Parses `bytes`, and asserts that they are fit for the wire.
    #[track_caller]
    pub(crate) fn parse(bytes: impl AsRef<[u8]>) -> Self {
        let raw = String::from_utf8(bytes.as_ref().to_vec()).unwrap();
        assert!(raw.ends_with("\r\n"), "no final CRLF");
        for line in raw.split("\r\n") {
            assert!(line.len() <= 998 && !line.contains(['\r', '\n', '\0']), "not a line of mail: {line:?}");
            assert!(line.is_ascii() || line.contains('@'), "8-bit text outside an address: {line:?}");
        }
        Self { parsed: MessageParser::new().parse(&raw).unwrap().into_owned(), raw }
    }

    /// The parts, as in `alternative[text/plain, text/html]`.
    pub(crate) fn tree(&self) -> String {
        self.subtree(0)
    }

    fn subtree(&self, index: u32) -> String {
        let part = &self.parsed.parts[index as usize];
        let kind = part.content_type().unwrap();
        let subtype = kind.subtype().unwrap();
        match &part.body {
            PartType::Multipart(children) => {
                format!(
                    "{subtype}[{}]",
                    children.iter().map(|&child| self.subtree(child)).collect::<Vec<_>>().join(", ")
                )
            }
            _ => format!("{}/{subtype}", kind.ctype()),
        }
    }

    /// The text part, with LF line ends.
    pub(crate) fn text(&self) -> String {
        self.parsed.body_text(0).unwrap().replace("\r\n", "\n")
    }

    /// The HTML part, with LF line ends.
    pub(crate) fn html(&self) -> String {
        self.parsed.body_html(0).unwrap().replace("\r\n", "\n")
    }

    pub(crate) fn subject(&self) -> &str {
        self.parsed.subject().unwrap_or_default()
    }

    /// A header as it was written, unfolded.
    pub(crate) fn header(&self, name: &str) -> Option<String> {
        let (_, value) = self.parsed.headers_raw().find(|(key, _)| key.eq_ignore_ascii_case(name))?;
        Some(value.replace("\r\n", "").trim().to_owned())
    }

    /// The names and addresses in `To`.
    pub(crate) fn to(&self) -> Vec<(&str, &str)> {
        let mailboxes = self.parsed.to().into_iter().flat_map(Address::iter);
        mailboxes.map(|mailbox| (mailbox.name().unwrap_or_default(), mailbox.address().unwrap_or_default())).collect()
    }

    /// The Content-IDs and bytes of the inline parts.
    pub(crate) fn images(&self) -> Vec<(&str, &[u8])> {
        self.parsed.parts.iter().filter_map(|part| Some((part.content_id()?, part.contents()))).collect()
    }

    /// The names and bytes of the attachments.
    pub(crate) fn attachments(&self) -> Vec<(&str, &[u8])> {
        let parts = self.parsed.parts.iter();
        let attached = parts.filter(|part| part.content_disposition().is_some_and(|header| header.is_attachment()));
        attached.map(|part| (part.attachment_name().unwrap(), part.contents())).collect()
    }
}
