use mhtmail::{Assets, Attachment, Document, Mailbox, Message, Renderer};

use crate::support::{Mail, Sandbox, awkward_text};

#[test]
fn names_read_back_and_only_they_are_encoded() {
    let mail =
        Sandbox::new().compose("a.md", "To: \"Müller, Zoë\" <z@example.org>, 营业部 <sales@example.org>\n\nHi", &[]);
    assert_eq!(mail.to(), [("Müller, Zoë", "z@example.org"), ("营业部", "sales@example.org")]);
    assert!(mail.raw.is_ascii() && mail.header("To").unwrap().contains("<sales@example.org>"));
}

#[test]
fn each_encoded_word_is_whole_and_short() {
    let subject = format!("x{}", "🎈".repeat(35));
    let mail = Sandbox::new().compose("a.md", "Hi", &["--subject", &subject]);
    assert_eq!(mail.subject(), subject);
    for word in mail.header("Subject").unwrap().split_whitespace() {
        let alone = Mail::parse(format!("Subject: {word}\r\n\r\n"));
        assert!(word.len() <= 75 && !alone.subject().contains('\u{fffd}'), "{word}");
    }
}

#[test]
fn an_attachment_keeps_its_bytes_and_its_name() {
    let (sandbox, name, bytes) = (Sandbox::new(), "四半期報告書_最終版_確認用_二〇二六年.pdf", b"%PDF\r\n\n\r\0\xff");
    let mail = sandbox.write(name, bytes).write("a.txt", "one\ntwo").compose(
        "a.md",
        "Hi",
        &["--attach", name, "--attach", "a.txt"],
    );
    assert_eq!(mail.attachments(), [(name, &bytes[..]), ("a.txt", b"one\ntwo")]);
    assert!(mail.raw.contains("filename*") && mail.raw.contains("name=\"=?utf-8?"));
}

#[test]
fn a_long_unsubscribe_url_stays_literal() {
    let url = format!("https://example.com/u?t={}", "a".repeat(196));
    let text = format!(
        "---\nunsubscribe: {url}, leave@example.com\none-click: true\nlist-id: Café <news.example.com>\n---\nHi"
    );
    let mail = Sandbox::new().compose("a.md", text, &[]);
    assert!(mail.raw.contains(&format!("List-Unsubscribe: <{url}>,\r\n <mailto:leave@example.com>\r\n")));
    assert_eq!(mail.header("List-Unsubscribe-Post").unwrap(), "List-Unsubscribe=One-Click");
    assert_eq!(mail.header("List-Id").unwrap(), "=?utf-8?B?Q2Fmw6k=?= <news.example.com>");
}

#[test]
fn a_domain_is_written_in_punycode() {
    let mail = Sandbox::new().compose("a.md", "From: a@grün.example\nTo: b@grün.example\n\nHi", &[]);
    assert_eq!(mail.to(), [("", "b@xn--grn-ioa.example")]);
    assert!(mail.header("Message-ID").unwrap().ends_with("@xn--grn-ioa.example>"));
}

#[test]
fn mixed_line_ends_and_long_lines_survive() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.compose("a.md", "one\ntwo\r\nthree\rfour", &[]).text(), "one\ntwo\nthree\nfour\n");
    let line = format!("<p>{}</p>", "é=x.".repeat(1500));
    assert!(sandbox.compose("a.html", format!("<html>{line}"), &[]).html().contains(&line));
}

#[test]
fn no_flag_can_add_a_header() {
    let sandbox = Sandbox::new();
    for flag in ["--from", "--to", "--cc", "--reply-to", "--subject", "--message-id", "--date", "--attach"] {
        sandbox.try_compose("a.md", "Hi", &[flag, "a@example.org\r\nBcc: b@example.org"]).exits(1);
    }
    for header in ["X-A: b\nBcc: b@example.org", "Bcc: b@example.org", "X A: b", "Content-Type: text/x", "nothing"] {
        sandbox.try_compose("a.md", "Hi", &["--header", header]).exits(1).says("help:");
    }
    assert_eq!(sandbox.names(""), ["a.md"]);
}

#[test]
fn any_subject_name_file_name_and_body_read_back() {
    let (mut rng, renderer) = (fastrand::Rng::with_seed(2), Renderer::new(Assets::new()));
    for _ in 0..300 {
        let [subject, name, file, body] = std::array::from_fn(|_| awkward_text(&mut rng));
        let file = file.replace(['/', '\\'], "-");
        let escaped = body.replace('&', "&amp;").replace('<', "&lt;");
        let content = renderer.render(&Document::html(&format!("<html><pre>{escaped}</pre>")).unwrap()).unwrap();
        let message = Message::builder(content)
            .from("a@example.com".parse().unwrap())
            .to(Mailbox::new(&name, "b@example.org").unwrap())
            .subject(&subject)
            .attach(Attachment::new(&file, body.as_bytes()).unwrap())
            .build()
            .unwrap();
        let mail = Mail::parse(message.to_bytes());
        assert_eq!((mail.subject(), mail.to()), (&*subject, vec![(&*name, "b@example.org")]), "{}", mail.raw);
        assert_eq!(mail.attachments(), [(&*file, body.as_bytes())], "{}", mail.raw);
        assert_eq!(mail.text(), format!("    {body}\n"));
        let names: Vec<_> = mail.parsed.headers_raw().map(|(name, _)| name).collect();
        assert_eq!(names, ["From", "To", "Subject", "Date", "Message-ID", "MIME-Version", "Content-Type"]);
        assert_eq!(message.recipients().len(), 1);
    }
}
