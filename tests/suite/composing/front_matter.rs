use crate::support::Sandbox;

#[test]
fn the_three_kinds_and_every_way_of_saving_them_agree() {
    let sandbox = Sandbox::new();
    let kinds = [
        "---\nFrom: a@example.com\nto: [b@example.org, '\"Doe, J\" <j@example.org>']\nsubject: 'Grüße'\n---\nHi\n",
        "---\nfrom: a@example.com\nto:\n  - b@example.org\n  - \"Doe, J\" <j@example.org>\nsubject: >\n  Grüße\n---\nHi\n",
        "+++\nfrom = \"a@example.com\"\nto = [\"b@example.org\", '\"Doe, J\" <j@example.org>']\nsubject = \"Grüße\"\n+++\nHi\n",
        "From: a@example.com\nTo: b@example.org,\n \"Doe, J\" <j@example.org>\nSubject: Grüße\n\nHi\n",
    ];
    for text in kinds {
        let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let texts = [
            text.to_owned(),
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            format!("\u{feff}{text}"),
            format!("\n{text}"),
        ];
        for saved in texts.into_iter().map(String::into_bytes).chain([utf16]) {
            let mail = sandbox.compose("a.md", saved, &[]);
            assert_eq!(mail.to(), [("", "b@example.org"), ("Doe, J", "j@example.org")], "{text}");
            assert_eq!((mail.subject(), &*mail.text()), ("Grüße", "Hi\n"), "{text}");
        }
    }
}

#[test]
fn a_subject_means_what_it_says() {
    let sandbox = Sandbox::new();
    for subject in [
        "Re: issue #12",
        "[ANN] 1.10",
        "1.10",
        "yes",
        "null",
        "*new* & {odd}",
        "\"Quoted\" start",
        "50% # off",
        "- dash",
        "@all",
    ] {
        assert_eq!(sandbox.compose("a.md", format!("---\nsubject: {subject}\n---\nHi"), &[]).subject(), subject);
    }
}

#[test]
fn a_missing_subject_is_the_title_or_the_first_heading() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.compose("a.md", "---\ntitle: One\ntags: [a, b]\n---\n# Two", &[]).subject(), "One");
    assert_eq!(sandbox.compose("a.html", "<title>A &amp; B</title><h1>Two</h1>", &[]).subject(), "A & B");
    assert_eq!(sandbox.compose("a.md", "Text\n\n## The *real* one\n# Later", &[]).subject(), "The real one");
}

#[test]
fn rules_and_prose_are_not_front_matter() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox.compose("a.md", "Note: this stays.\n\n---\nand: this\n\n---\nEnd", &[]).text().contains("and: this")
    );
    assert!(sandbox.compose("a.md", "---\nJust a rule above.\n", &[]).text().contains("Just a rule"));
}

#[test]
fn a_flag_replaces_its_whole_field() {
    let text = "To: a@example.org, b@example.org\nSubject: Old\nX-Tag: old\nX-Kept: yes\n\nHi";
    let mail =
        Sandbox::new().compose("a.md", text, &["--to", "c@example.org", "--subject", "New", "--header", "X-Tag: new"]);
    assert_eq!((mail.to(), mail.subject()), (vec![("", "c@example.org")], "New"));
    assert_eq!([mail.header("X-Tag").unwrap(), mail.header("X-Kept").unwrap()], ["new", "yes"]);
}

#[test]
fn piped_text_names_recipients_only_when_asked() {
    let (sandbox, text) = (Sandbox::new(), "To: x@example.org\n\nHi");
    let plain = sandbox.run_with_input(&["compose", "-"], text);
    assert!(!plain.ok().stdout.split("\r\n\r\n").next().unwrap().contains("x@example.org"));
    assert!(
        sandbox
            .run_with_input(&["compose", "-", "--front-matter"], text)
            .ok()
            .stdout
            .contains("\r\nTo: <x@example.org>")
    );
}

#[test]
fn mistakes_are_refused_with_their_line_and_their_mend() {
    let sandbox = Sandbox::new();
    for (text, place, words) in [
        (&b"---\nto: a@example.org\nbbc: b@example.org\n---\n"[..], "a.md:3", "`bcc`"),
        (b"---\nattachment: a.pdf\n---\n", "a.md:2", "`attach`"),
        (b"---\nto: a@example.org\n\nHi", "a.md:1", "never closed"),
        (b"---\nsubject: x\nto: not an address\n---\n", "a.md:3", "not an address"),
        (b"---\nto: a@example.org b@example.org\n---\n", "a.md:2", "a@example.org b@example.org"),
        (b"---\nsubject: \"a\\nBcc: b@example.org\"\n---\n", "a.md:2", "line break"),
        (b"+++\nsubject = \"x\"\nto = a\n+++\n", "a.md:3", "TOML"),
        (b"---\nattach: gone.pdf\n---\n", "a.md:2", "gone.pdf"),
        (b"---\ntheme: fancy\n---\n", "a.md:2", "`newsletter`"),
        (b"---\nunsubscribe: mailto:a@example.com\none-click: true\n---\n", "a.md:3", "https"),
        (b"Hello\nGr\xfc\xdfe aus K\xf6ln", "a.md:2", "--encoding windows-1252"),
    ] {
        sandbox.try_compose("a.md", text, &[]).exits(1).says(place).says(words).says("help:");
        assert_eq!(sandbox.names(""), ["a.md"]);
    }
    sandbox.try_compose("a.md", "Hi", &["--encoding", "klingon"]).exits(1).says("not a known encoding");
    sandbox.try_compose("a.md", "---\nsubjet: x\ntoc: true\n---\nHi", &[]).ok().says("a.md:2").says("`subject`");
}

#[test]
fn a_named_or_declared_encoding_is_read() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.compose("a.md", b"K\xf6ln", &["--encoding", "latin1"]).text(), "Köln\n");
    let mail = sandbox.compose("a.html", b"<html><meta charset=shift_jis><p>\x93\xfa\x96\x7b", &[]);
    assert_eq!(mail.text(), "日本\n");
    assert!(!mail.html().contains("shift_jis"));
}

#[test]
fn a_header_that_will_not_be_one_is_warned_about() {
    let sandbox = Sandbox::new();
    sandbox.try_compose("a.md", "Date: today\nBcc: b@example.org\n\nHi", &[]).ok().says("a.md:2").says("sent as text");
    sandbox.try_compose("a.md", "Subject: Hi\nReminder: keys\n\nHi", &[]).ok().says("a.md:2").says("is not sent");
}
