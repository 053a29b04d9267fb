//! Where each rule draws its line, through the library.

use mhtmail::{Archive, Assets, Checker, Document, Renderer, Warning};

use super::{WORDS, drawing, logo, note, page, saved};
use crate::support::png;

fn check_with(assets: Assets, source: &str) -> Vec<Warning> {
    let document = mhtmail::ReadOptions::new().read(source.as_bytes()).unwrap();
    let content = Renderer::new(assets).render(&document).unwrap();
    Checker::new().document(&document).check(&content)
}

fn check(source: &str) -> Vec<Warning> {
    check_with(Assets::new().with_file("photo.png", png(40, 30, 0)), source)
}

fn check_saved(source: &str) -> Vec<Warning> {
    Checker::new().check_saved(&Archive::parse(source).unwrap())
}

#[track_caller]
fn draws_line(code: &str, check: impl Fn(&str) -> Vec<Warning>, raising: &[&str], passing: &[&str]) {
    let is_wrong = |input: &&str| check(input).iter().any(|finding| finding.code() == code) != raising.contains(input);
    let wrong: Vec<_> = raising.iter().chain(passing).copied().filter(is_wrong).collect();
    assert!(wrong.is_empty(), "{code} is wrong for {wrong:#?}");
}

fn in_note(body: &str) -> Vec<Warning> {
    check(&note(body))
}

fn in_page(body: &str) -> Vec<Warning> {
    check(&page("", body))
}

#[test]
fn a_promise_of_an_attachment_is_told_from_other_uses_of_the_word() {
    let raising = [
        "Attached is the plan.",
        "Please find your invoice attached.",
        "I'm attaching the plan.",
        "It is attached to this mail.",
        "See the attachment.",
        "Anbei der Plan.",
        "Vous trouverez ci-joint le plan.",
        "資料を添付します。",
    ];
    let passing = [
        "> The plan is attached.\n\nThanks.",
        "The shed is attached to the barn.",
        "I have not attached it.",
        "I haven't attached it.",
        "No strings attached.",
        "Thanks for the file you attached.",
        "An unattached trailer.",
        "```\nstate: attached\n```",
        "See https://example.com/attached",
    ];
    draws_line("missing-attachment", in_note, &raising, &passing);
}

#[test]
fn a_link_misleads_only_if_it_shows_an_address_of_another_owner() {
    let raising = [
        "[https://bank.example/login](https://bank.example.org/login)",
        "[Go to www.example.com now](https://example.org)",
        "[shop.example.co.uk](https://other.co.uk)",
        "[example.com](https://example.com@example.org/)",
        "[ada@example.com](mailto:ada@example.org)",
    ];
    let passing = [
        "[main.rs](https://example.com/main.rs)",
        "[Node.js](https://example.com)",
        "[v1.2](https://example.com)",
        "[www.example.com](https://links.example.com/1)",
        "[https://grün.example](https://xn--grn-ioa.example)",
        "[Ada@Example.com](mailto:ada@example.com?subject=Hi)",
        "https://example.com/?next=https://example.org",
    ];
    draws_line("misleading-link", in_note, &raising, &passing);
}

#[test]
fn every_spelling_of_this_machine_is_found() {
    let raising = [
        "<http://127.0.0.1:8000>",
        "<a href='http://[::1]/'>a</a>",
        "[a](HTTP://LOCALHOST)",
        "[a](http://0.0.0.0:80/)",
        "![a](http://app.localhost/a.png)",
    ];
    let passing =
        ["`http://localhost`", "`<a href=\"http://localhost\">`", "<https://10.example>", "<http://192.168.1.4/wiki>"];
    draws_line("localhost-link", in_note, &raising, &passing);
}

#[test]
fn placeholders_of_other_tools_and_of_drafts_are_found() {
    let raising = ["Dear %%name%%,", "Yours, [Your Name]", "[Insert the date]"];
    draws_line(
        "unfilled-placeholder",
        in_note,
        &raising,
        &["50%% or 60%%", "[1] and [sic]", "`%%name%%`", "[Insert coin](https://example.com)"],
    );
    let raising = [
        "Dear *|FNAME|*,",
        "Dear {{ name }},",
        "<a href='https://example.com/%7B%7Bid%7D%7D'>Go</a>",
        "<a href='*|UNSUB|*'>Go</a>",
    ];
    draws_line("unfilled-placeholder", |body| check_saved(&saved("", body)), &raising, &["<code>{{ name }}</code>"]);
    draws_line("unfilled-placeholder", in_page, &["Dear *|FNAME|*,"], &[]);
}

#[test]
fn the_notes_and_headings_that_markdown_links_to_are_anchors() {
    draws_line(
        "missing-anchor",
        in_note,
        &["[Up](#plan)"],
        &["A[^1]\n\n[^1]: B", "# Plan\n\n[Up](#plan)", "[Up](#top)", "[a](#é)<a name=é></a>"],
    );
}

#[test]
fn an_ornament_needs_no_alt_text_but_a_link_does() {
    let raising = ["<img src=photo.png>", "<a href='https://example.com'><img src=photo.png alt=''></a>"];
    let passing = [
        "<img src=photo.png alt=''>",
        "<img src=photo.png width=1 height=1>",
        "<div style='display:none'><img src=photo.png></div>",
        "<a href='https://example.com'><img src=photo.png alt=''> Shop</a>",
    ];
    draws_line("missing-alt", in_page, &raising, &passing);
}

#[test]
fn contrast_follows_the_ground_and_the_size_of_the_text() {
    let raising = [
        "<p style='color:#777'>a</p>",
        "<table bgcolor='#222222'><tr><td>a</table>",
        "<p style='color:rgba(0,0,0,.3)'>a</p>",
        "<div style='background:navy none'><font color=blue>a</font></div>",
    ];
    let passing = [
        "<h1 style='color:#888'>a</h1>",
        "<div style='background:#000'><p style='color:#fff'>a</p></div>",
        "<p style='color:#fff;display:none'>a</p>",
        "<p style='color:#fff;font-size:1px'>a</p>",
        "<p style='color:#eee'>|</p>",
        "<table><tr><td background=photo.png style='color:#fff'>a</table>",
    ];
    draws_line("low-contrast", in_page, &raising, &passing);
    let under_a_rule = "<style>.night { background: #000 }</style><p class=night style='color:#fff'>a</p>";
    draws_line("low-contrast", |body| check_saved(&saved("", body)), &["<p style='color:#fff'>a</p>"], &[under_a_rule]);
}

#[test]
fn only_css_that_visibly_breaks_is_reported() {
    let raising = [
        "display:grid",
        "position:absolute",
        "float:right",
        "width:calc(100% - 4px)",
        "font-size:1.5rem",
        "color:oklch(20% 0 0)",
        "background:linear-gradient(red,blue)",
        "transform:rotate(5deg)",
        "padding-inline:4px",
    ];
    let passing = [
        "border-radius:1rem",
        "box-shadow:0 0 4px #000",
        "position:relative",
        "text-transform:uppercase",
        "transition:all 1s",
        "background-color:#eee;background-image:linear-gradient(#eee,#fff)",
        "display:none;visibility:hidden",
        "min-width:4px",
    ];
    draws_line("unsupported-css", |style| in_page(&format!("<div style='{style}'>a</div>")), &raising, &passing);
    let raising = ["p::before { content: 'Note' }", "p { display: grid }"];
    let passing = [
        "@media (min-width: 9px) { p { display: grid } }",
        "p:hover { transform: scale(2) }",
        ".unused { display: grid }",
        "p:after { content: '' }",
    ];
    draws_line("unsupported-css", |css| check_saved(&saved("", &format!("<style>{css}</style>"))), &raising, &passing);
}

#[test]
fn a_float_matters_only_where_something_stands_beside_it() {
    let (first, last) =
        ("<div><p style='float:left'>a</p><p>b</p></div>", "<div><p>a</p><p style='float:left'>b</p></div>");
    draws_line("unsupported-css", in_page, &[first], &[last, "<img src=photo.png align=right style='float:right'>"]);
}

#[test]
fn what_rendering_has_said_is_not_said_again() {
    let found = in_page("<div style='background:url(photo.png)'><a href=b.html>{{ name }}</a></div>");
    let codes: Vec<_> = found.iter().map(Warning::code).collect();
    assert_eq!(codes, ["unfilled-placeholder", "relative-link", "css-background"]);
}

#[test]
fn uses_of_a_feature_are_one_finding_that_names_the_clients() {
    let found = in_page(&"<div style='position:absolute'>a</div>".repeat(40));
    let [finding] = &found[..] else { panic!("{found:#?}") };
    assert!(
        ["Gmail", "Outlook for Windows", "40 places"].iter().all(|words| finding.message().contains(words)),
        "{finding}"
    );
    assert!(!finding.message().contains("Apple Mail"));
}

#[test]
fn many_of_a_kind_are_counted() {
    let found = in_note(&(0..40).map(|n| format!("[Link {n}]()\n\n")).collect::<String>());
    assert_eq!(found.iter().map(Warning::line).collect::<Vec<_>>(), [5, 7, 9, 11, 13].map(Some));
    assert!(found[4].message().ends_with("(and 35 more like it)"));
}

#[test]
fn a_logo_vanishes_only_if_its_outline_is_dark() {
    const BLACK: [u8; 4] = [0, 0, 0, 255];
    let within = |margin: u32, x: u32, y: u32| (margin..60 - margin).contains(&x) && (margin..40 - margin).contains(&y);
    let framed = |outer, inner| {
        drawing(|x, y| {
            if within(12, x, y) {
                inner
            } else if within(8, x, y) {
                outer
            } else {
                [0; 4]
            }
        })
    };
    let word_and_sign = drawing(|x, y| {
        if !within(8, x, y) {
            [0; 4]
        } else if x < 24 {
            [230, 120, 20, 255]
        } else if x % 6 < 3 {
            [0; 4]
        } else {
            BLACK
        }
    });
    let logos = [
        (logo(BLACK), true),
        (logo([20, 30, 70, 255]), true),
        (word_and_sign, true),
        (logo([255; 4]), false),
        (drawing(|_, _| BLACK), false),
        (framed([255; 4], BLACK), false),
        (framed(BLACK, [255; 4]), false),
        (drawing(|_, _| [0; 4]), false),
    ];
    for (index, (bytes, vanishes)) in logos.into_iter().enumerate() {
        let found = check_with(Assets::new().with_file("logo.png", bytes), &note("![Shop](logo.png)"));
        assert_eq!(found.iter().any(|finding| finding.code() == "dark-logo"), vanishes, "logo {index}");
    }
}

#[test]
fn a_saved_signature_must_cover_both_unsubscribe_headers() {
    let headers = "List-Unsubscribe: <https://example.com/leave>\nList-Unsubscribe-Post: List-Unsubscribe=One-Click\n";
    let signed =
        |names: &str| check_saved(&saved(&format!("DKIM-Signature: v=1; bh=a; h={names}; b=c\n{headers}"), ""));
    draws_line(
        "one-click-without-dkim",
        signed,
        &["From:List-Unsubscribe"],
        &["From:List-Unsubscribe:\n List-Unsubscribe-Post"],
    );
}

#[test]
fn the_quick_check_finds_nothing_that_the_whole_one_does_not() {
    let pieces = [
        "[a](http://localhost/a)",
        "It\u{92}s",
        "attached",
        "%%name%%",
        "[a](b)",
        "{{ a }}",
        "\n\n",
        "`",
        "> ",
        "é",
        WORDS,
    ];
    let mut rng = fastrand::Rng::with_seed(7);
    for _ in 0..100 {
        let body: Vec<_> = (0..rng.usize(..8)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let content = Renderer::new(Assets::new()).render(&Document::markdown(&body.join(" ")).unwrap()).unwrap();
        let all = Checker::new().check(&content);
        assert!(Checker::new().quick_check(&content).iter().all(|finding| all.contains(finding)), "{body:?}");
    }
}

#[test]
fn any_markup_gives_findings_that_are_all_different() {
    let pieces = [
        "<a href='",
        "<img src='",
        "<p style='",
        "<style>",
        "</style>",
        "'>",
        "</a>",
        "</p>",
        "#",
        "cid:",
        "http://",
        "//",
        "mailto:",
        "é",
        "😀",
        "%",
        "{",
        "}",
        "{{",
        "*|",
        "[",
        ":",
        ";",
        "(",
        ")",
        "color:",
        "background:",
        "#é1",
        "font-size:",
        "1.",
        "rem",
        "attached",
        " to ",
        "@",
        ".",
        "www.",
        " ",
        "\u{92}",
    ];
    let mut rng = fastrand::Rng::with_seed(7);
    for _ in 0..3000 {
        let body: String = (0..rng.usize(..16)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let found = check_saved(&saved("", &body));
        assert!(found.iter().enumerate().all(|(index, finding)| !found[..index].contains(finding)), "{body:?}");
    }
}
