//! The front matter's fields to headers and attachments. Each field is taken apart first and filled afterwards, so a
//! value can never add a recipient or a header.

use super::plan::{Expansion, Fields, RenderPlan};
use super::{link, outline};
use crate::base::error::{Error, ErrorKind, Result, quote};
use crate::base::limits;
use crate::base::marker::{self, Values};
use crate::content::Attachment;
use crate::content::Headers;
use crate::document::Key;
use crate::mime::address::{self, Mailbox};
use crate::mime::header;

/// `subject` is the one that the skeleton settled on, in markers.
pub(super) fn headers(plan: &RenderPlan<'_>, marked: &Fields<'_>, values: &Values, subject: &str) -> Result<Headers> {
    let fields = FieldReader { plan, fields: marked, values };
    let mut headers = Headers {
        from: fields.each(Key::From, sender)?.pop(),
        return_path: fields.each(Key::ReturnPath, return_path)?.pop(),
        to: fields.each(Key::To, mailboxes)?,
        cc: fields.each(Key::Cc, mailboxes)?,
        bcc: fields.each(Key::Bcc, mailboxes)?,
        reply_to: fields.each(Key::ReplyTo, mailboxes)?,
        subject: fields
            .each(Key::Subject, |text, values| line("the subject", text, values).map(|line| vec![line]))?
            .concat(),
        pgp: plan.document.settings.pgp,
        others: Vec::new(),
    };
    if headers.subject.trim().is_empty() {
        headers.subject = line("the subject", subject, values)?;
    }
    let templated_to = marked.all(Key::To).find(|(field, _)| plan.is_templated() && field.text.contains('{'));
    if headers.to.is_empty()
        && let Some((field, _)) = templated_to
    {
        let error = invalid("`to` is empty".into(), "give this row an address").with_remedy("give-address");
        return Err(plan.document.blame(field, error));
    }
    let mut add = |name: &str, values: Vec<String>, separator| {
        if !values.is_empty() {
            headers.others.push((name.to_owned(), values.join(separator)));
        }
    };
    add("In-Reply-To", fields.each(Key::InReplyTo, message_ids)?, " ");
    add("References", fields.each(Key::References, message_ids)?, " ");
    add("List-Id", fields.each(Key::ListId, list_id)?, "");
    let unsubscribe = fields.each(Key::Unsubscribe, unsubscribe)?;
    let has_url = unsubscribe.iter().any(|link| link.starts_with("<https:"));
    add("List-Unsubscribe", unsubscribe, ", ");
    add(
        "List-Unsubscribe-Post",
        fields.each(Key::OneClick, |text, values| one_click(&values.fill(text), has_url))?,
        "",
    );
    headers.others.extend(fields.each(Key::Headers, extra_header)?);
    Ok(headers)
}

pub(super) fn attachments(plan: &RenderPlan<'_>, expansion: &Expansion<'_>) -> Result<Vec<Attachment>> {
    let size = std::cell::Cell::new(0);
    FieldReader { plan, fields: &expansion.fields, values: &expansion.values }.each(Key::Attach, |text, values| {
        let found = expansion.files.attachments(text, values)?;
        size.update(|size| size + found.iter().map(|attachment| attachment.bytes().len()).sum::<usize>());
        limits::check_size("the message", size.get(), limits::MESSAGE_BYTES).map(|()| found)
    })
}

struct FieldReader<'a> {
    plan: &'a RenderPlan<'a>,
    fields: &'a Fields<'a>,
    values: &'a Values,
}

impl FieldReader<'_> {
    fn each<T>(&self, key: Key, read: impl Fn(&str, &Values) -> Result<Vec<T>>) -> Result<Vec<T>> {
        let mut all = Vec::new();
        for (field, text) in self.fields.all(key).filter(|(_, text)| !text.trim().is_empty()) {
            let read =
                header::check_value(format_args!("`{}`", key.name()), text).and_then(|()| read(text, self.values));
            all.extend(read.map_err(|error| self.plan.document.blame(field, suggest_value(error, text)))?);
        }
        Ok(all)
    }
}

/// If the field still has a `{{ … }}`, the likely cause is that a template was rendered without values.
fn suggest_value(error: Error, text: &str) -> Error {
    match outline::placeholder(text) {
        Some(_) => error.with_hint("render the document as a template, with a value for it").with_remedy("give-value"),
        None => error,
    }
}

fn invalid(message: String, hint: &str) -> Error {
    Error::new(ErrorKind::Header, message).with_hint(hint)
}

fn line(what: &str, marked: &str, values: &Values) -> Result<String> {
    let text = values.fill_line(marked);
    header::check_value(what, &text).map_err(|error| values.blame(marked, error))?;
    Ok(text)
}

fn sender(marked: &str, values: &Values) -> Result<Vec<Mailbox>> {
    match mailbox(marked.trim().trim_end_matches([',', ';']), values)? {
        Some(sender) => Ok(vec![sender]),
        None => Err(values.blame(marked, invalid("`from` is empty".into(), "give this row a sender"))),
    }
}

/// None, where a value leaves it empty: bounces then go to the sender.
fn return_path(marked: &str, values: &Values) -> Result<Vec<Mailbox>> {
    Ok(mailbox(marked.trim(), values)?.into_iter().collect())
}

fn mailboxes(marked: &str, values: &Values) -> Result<Vec<Mailbox>> {
    let mut found = Vec::new();
    for entry in address::split_list(marked) {
        match values.list(entry) {
            Some(items) => {
                for item in items.iter().filter(|item| !item.trim().is_empty()) {
                    found.push(item.parse().map_err(|error| values.blame(entry, error))?);
                }
            }
            None => found.extend(mailbox(entry, values)?),
        }
    }
    Ok(found)
}

/// One mailbox, or none where a value leaves the address empty.
fn mailbox(marked: &str, values: &Values) -> Result<Option<Mailbox>> {
    let (name, address) = address::split_mailbox(marked)?;
    let filled = values.fill(address);
    let mailbox = match marker::sole(marked) {
        _ if filled.trim().is_empty() && marker::is_in(address) => return Ok(None),
        Some(_) => filled.parse(),
        None => Mailbox::new(&values.fill_line(&name), &filled),
    };
    mailbox.map(Some).map_err(|error| values.blame(address, suggest_split(error, address, values)))
}

/// A value stays one address, unless the author splits it.
fn suggest_split(error: Error, marked: &str, values: &Values) -> Error {
    let Some(value) = marker::sole(marked).map(|index| values.get(index)) else { return error };
    let are_addresses = |separator: &&str| {
        let parts: Vec<_> = value.text.split(separator).filter(|part| !part.trim().is_empty()).collect();
        parts.len() > 1 && parts.iter().all(|part| part.parse::<Mailbox>().is_ok())
    };
    match ([",", ";", "/", "\n", " "].into_iter().find(are_addresses), &value.site) {
        (Some(separator), Some(site)) => {
            let split = format!("{{{{ {} | split({separator:?}) }}}}", site.expression);
            error.with_hint(format!("keep one; or, to mail them all, write the recipients as `{split}`"))
        }
        _ => error,
    }
}

fn message_ids(marked: &str, values: &Values) -> Result<Vec<String>> {
    let text = values.fill_line(marked);
    let ids = text.split([' ', '\t', ',', '>']).filter(|id| !id.is_empty());
    ids.map(|id| header::message_id(id.strip_prefix('<').unwrap_or(id)).map(|id| format!("<{id}>"))).collect()
}

fn list_id(marked: &str, values: &Values) -> Result<Vec<String>> {
    let (name, id) = address::split_mailbox(marked)?;
    let name = values.fill_line(&name);
    let id = values.fill(id);
    let is_label =
        |label: &str| !label.is_empty() && label.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_+=".contains(&b));
    if !id.contains('.') || !id.split('.').all(is_label) {
        return Err(invalid(
            format!("{} is not a valid `list-id`", quote(&id)),
            "write it like `Club News <news.example.com>`",
        ));
    }
    Ok(vec![format!("{} <{id}>", header::phrase(&name)).trim_start().to_owned()])
}

pub(super) fn unsubscribe(marked: &str, values: &Values) -> Result<Vec<String>> {
    // A comma may be part of a URL, unless another URL follows it.
    let spaced = marked.replace(",http", " http").replace(",mailto:", " mailto:").replace(",<", " <");
    let mut links = Vec::new();
    for entry in spaced.split_whitespace() {
        let entry = entry.trim_end_matches(',').trim_start_matches('<').trim_end_matches('>');
        if !entry.is_empty() {
            links.push(format!("<{}>", unsubscribe_url(entry, values)?));
        }
    }
    Ok(links)
}

fn unsubscribe_url(marked: &str, values: &Values) -> Result<String> {
    let is_bare_address = marked.contains('@') && !marked.contains(':');
    let scheme = if is_bare_address { "mailto:" } else { "" };
    let url = link::fill(&format!("{scheme}{marked}"), values, &[])?;
    let is_usable = |url: &url::Url| url.scheme() == "https" || (url.scheme() == "mailto" && url.path().contains('@'));
    let Some(parsed) = url::Url::parse(&url).ok().filter(is_usable) else {
        return Err(invalid(
            format!("{} is not a URL or an address for unsubscribing", quote(&url)),
            "give an `https://` URL, a `mailto:` address, or both with a comma between them",
        ));
    };
    let fits_a_header =
        url.starts_with(parsed.scheme()) && url.bytes().all(|b| b.is_ascii_graphic() && !b"<>".contains(&b));
    if fits_a_header { Ok(url) } else { Ok(parsed.as_str().replace('<', "%3C").replace('>', "%3E")) }
}

fn one_click(text: &str, has_url: bool) -> Result<Vec<String>> {
    match &*text.trim().to_ascii_lowercase() {
        "false" | "no" | "off" => Ok(Vec::new()),
        "true" | "yes" | "on" if has_url => Ok(vec!["List-Unsubscribe=One-Click".into()]),
        "true" | "yes" | "on" => Err(invalid(
            "`one-click` needs an https URL in `unsubscribe`".into(),
            "add a URL that takes a POST, or remove `one-click`",
        )),
        _ => Err(invalid(format!("`one-click` cannot be {}", quote(text)), "write `true` or `false`")),
    }
}

fn extra_header(marked: &str, values: &Values) -> Result<Vec<(String, String)>> {
    let Some((name, value)) = marked.split_once(':').filter(|(name, _)| !marker::is_in(name)) else {
        return Err(invalid(format!("{} is not a header", quote(marked)), "write `Name: value`, with a fixed name"));
    };
    let name = name.trim();
    let value = value.trim();
    header::check_extra_name(name)?;
    let value = if header::holds_mailboxes(name) {
        mailboxes(value, values)?.iter().map(Mailbox::to_string).collect::<Vec<_>>().join(", ")
    } else {
        line(name, value, values)?
    };
    Ok(vec![(name.to_owned(), value)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ways_to_unsubscribe_are_parted_only_between_urls() {
        let links = unsubscribe("<https://example.com/a,b>,mailto:u@example.com, v@example.com", &Values::default());
        assert_eq!(links.unwrap(), ["<https://example.com/a,b>", "<mailto:u@example.com>", "<mailto:v@example.com>"]);
        assert!(unsubscribe("http://example.com/", &Values::default()).is_err());
    }
}
