use std::io::Cursor;

use image::{Rgba, RgbaImage};

use super::assert_has;
use crate::support::{Sandbox, png};

const THEMES: [&str; 3] = ["note", "newsletter", "notice"];

fn branded(entries: &str) -> String {
    format!("---\nunsubscribe: mailto:u@example.com, https://example.com/leave\nbrand:\n  {entries}\n---\nHi")
}

/// A square of one grey in the middle of a transparent one.
fn mark(grey: u8) -> Vec<u8> {
    let is_inside = |at| (10..30).contains(&at);
    let pixel = |x, y| Rgba([grey, grey, grey, if is_inside(x) && is_inside(y) { 255 } else { 0 }]);
    let mut bytes = Cursor::new(Vec::new());
    RgbaImage::from_fn(40, 40, pixel).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

#[test]
fn each_theme_gets_a_masthead_a_footer_and_the_colour() {
    let sandbox = Sandbox::new();
    sandbox.write("my logo.png", png(80, 80, 0));
    let entries = "name: Chess & <Go>\n  logo: my logo.png\n  url: https://example.com/\n  color: '#7a1f1f'\n  \
        font: Open Sans\n  footer: 1 Example Street";
    for theme in THEMES {
        let mail =
            sandbox.compose("a.md", branded(entries) + " [Go](https://example.com){.button}", &["--theme", theme]);
        for piece in ["Chess &amp; &lt;Go&gt;", "background-color:#7a1f1f", "'Open Sans'", "prefers-color-scheme: dark"]
        {
            assert_has(&mail.html(), piece);
        }
        assert!(!mail.html().contains("var(") && !mail.html().contains("{{"), "{}", mail.html());
        assert_has(&mail.text(), "1 Example Street");
        assert_has(&mail.text(), "Unsubscribe <https://example.com/leave>");
        assert_eq!(mail.images().len(), 1);
    }
}

#[test]
fn the_link_to_unsubscribe_is_in_the_documents_language_or_the_authors_words() {
    let sandbox = Sandbox::new();
    let german = branded("name: Verein").replacen("---\n", "---\nlang: de-AT\n", 1);
    assert_has(&sandbox.compose("a.md", german, &[]).text(), "Abmelden <https://example.com/leave>");
    let own = sandbox.compose("a.md", branded("footer: '[Leave]({{ unsubscribe_url }})'"), &["--var", "a=b"]).text();
    assert!(own.contains("Leave <https://example.com/leave>") && !own.contains("Unsubscribe"), "{own}");
}

#[test]
fn a_value_in_a_brand_stays_text() {
    let document = branded("name: '{{ shop }}'\n  footer: '{{ shop }}'");
    let html = Sandbox::new().compose("a.md", document, &["--var", "shop=<b>*x*"]).html();
    assert_eq!(html.matches("&lt;b&gt;*x*").count(), 2, "{html}");
}

#[test]
fn a_logo_that_would_vanish_gets_a_plate() {
    let sandbox = Sandbox::new();
    let beside_the_mark = |grey| {
        let mail = sandbox.write("logo.png", mark(grey)).compose("a.md", branded("logo: logo.png\n  color: navy"), &[]);
        let sent = image::load_from_memory(mail.images()[0].1).unwrap().into_rgba8();
        sent.get_pixel(2, sent.height() / 2).0
    };
    assert_eq!(beside_the_mark(0), [255; 4]);
    assert_eq!(beside_the_mark(255), [0, 0, 128, 255]);
    assert_eq!(beside_the_mark(140)[3], 0);
}

#[test]
fn a_mistake_in_a_brand_is_an_error_with_its_line() {
    for (entries, words) in [
        ("color: #7a1f1f", "without quotes"),
        ("color: reddish", "not a colour"),
        ("font: a}b", "not the name of a font"),
        ("url: example.com", "not a link"),
        ("logo: gone.png", "gone.png"),
    ] {
        Sandbox::new().try_compose("a.md", branded(entries), &[]).exits(1).says("a.md:3").says(words);
    }
}

#[test]
fn a_brand_of_another_shape_is_only_a_variable() {
    let sandbox = Sandbox::new();
    let plain = sandbox.compose("a.md", "Acme", &[]).html();
    for (brand, body) in [("Acme", "{{ brand }}"), ("{name: Acme, motto: Go}", "{{ brand.name }}")] {
        let run = sandbox.try_compose("a.md", format!("---\nbrand: {brand}\n---\n{body}"), &["--var", "a=b"]);
        assert!(!run.ok().stderr.contains("brand"), "{}", run.stderr);
        assert_eq!(sandbox.mail("out.eml").html(), plain);
    }
    sandbox
        .try_compose("a.md", branded("colour: red"), &[])
        .ok()
        .says("`colour` is not one of its keys; did you mean `color`?");
}

#[test]
fn only_a_brand_that_acts_makes_another_mailing() {
    let server = crate::support::server::Server::start();
    let exit_after_change = |theme: &str| {
        let sandbox = Sandbox::new();
        let send = |colour: &str, list: &str| {
            let head = format!("from: a@example.com\nsubject: Hi\ntheme: {theme}\nbrand: {{color: {colour}}}");
            sandbox.write("a.md", format!("---\n{head}\n---\nHi")).write("list.csv", list);
            sandbox.run(&["merge", "a.md", "--list", "list.csv", "--send", "--yes", "--smtp", &server.url()])
        };
        send("red", "email\nb@example.org\n").ok();
        send("blue", "email\nb@example.org\nc@example.org\n")
    };
    exit_after_change("none").ok();
    exit_after_change("notice").exits(1).says("--resume");
}
