//! The command's output and exit codes, and what `compose` says unasked.

use super::{codes, findings, logo, message, note};
use crate::support::{Sandbox, png};

#[test]
fn an_error_fails_and_a_warning_fails_only_when_strict() {
    let sandbox = Sandbox::new();
    sandbox.write("good.md", note("")).write("doubt.md", "Hello").write("bad.md", note("[Book]()"));
    assert_eq!(sandbox.run(&["check", "good.md", "--strict"]).ok().says("No findings").stdout, "");
    sandbox.run(&["check", "doubt.md"]).ok().says("1 warning");
    sandbox.run(&["check", "doubt.md", "--strict"]).exits(1);
    let run = sandbox.run(&["check", "bad.md"]);
    assert_eq!(
        run.exits(1).says("1 error").stdout,
        "error[empty-link]: bad.md:5: the link `Book` has no address\n  help: give it a URL, or remove it\n"
    );
    assert_eq!(sandbox.names(""), ["bad.md", "doubt.md", "good.md"]);
}

#[test]
fn a_file_that_cannot_be_read_is_a_finding_too() {
    let sandbox = Sandbox::new();
    sandbox.write("junk.eml", [0, 159, 146, 150]);
    for file in ["gone.md", "gone.eml", "junk.eml"] {
        let found = findings(&sandbox, &[file]);
        assert_eq!((codes(&found), found[0]["file"].as_str()), (vec!["invalid-input"], Some(file)));
    }
}

#[test]
fn a_saved_message_has_the_findings_of_its_document() {
    let sandbox = Sandbox::new();
    let body = "![Shop](logo.png) [a](b.html) [c](http://localhost/) {{ name }} It is attached.";
    sandbox.write("logo.png", logo([0, 0, 0, 255])).write("a.md", note(body)).run(&["compose", "a.md"]).ok();
    for file in ["a.md", "a.eml"] {
        let found = findings(&sandbox, &[file]);
        let mut found = codes(&found);
        found.sort_unstable();
        assert_eq!(
            found,
            ["dark-logo", "localhost-link", "missing-attachment", "relative-link", "unfilled-placeholder"],
            "{file}"
        );
    }
    let piped = sandbox.run_with_input(&["check", "-"], sandbox.read("a.eml"));
    assert!(piped.exits(1).stdout.contains("[dark-logo]"), "{}", piped.stdout);
}

#[test]
fn clipping_is_foretold_before_it_happens() {
    let sandbox = Sandbox::new();
    let found = findings(sandbox.write("a.md", note(&"word ".repeat(19_000))), &["a.md"]);
    assert!(message(&found[0]).contains("Gmail clips a message at about 102 KB"), "{found:?}");
}

#[test]
fn compose_shows_the_serious_findings_once_and_still_writes() {
    let sandbox = Sandbox::new();
    let faults = [
        (note(&"word ".repeat(22_000)), "Gmail will clip it"),
        (note("It\u{92}s ready."), "a.md:5: the text holds the control character U+0092"),
        (note("[Book](http://localhost:3000/)"), "works only on your own machine"),
        (note("[Book](book.html)"), "is relative"),
        (note("The plan is attached."), "has no attachment"),
        ("Hello".to_owned(), "has no subject"),
    ];
    for (text, warning) in faults {
        let run = sandbox.write("a.md", text).run(&["compose", "a.md"]);
        assert_eq!(run.ok().says(warning).says("Wrote a.eml").stderr.matches("warning:").count(), 1, "{}", run.stderr);
    }
    sandbox.write("photo.png", png(40, 30, 0)).write("a.md", note("![](photo.png)"));
    assert_eq!(sandbox.run(&["compose", "a.md", "--quiet"]).ok().stderr, "");
    assert_eq!(sandbox.write("a.md", "It is attached.").run(&["compose", "a.md", "-q", "-o", "a.mht"]).ok().stderr, "");
}

#[test]
fn a_key_answers_for_one_click() {
    let sandbox = Sandbox::new();
    sandbox.write("key.pem", rcgen::KeyPair::generate_for(&rcgen::PKCS_ED25519).unwrap().serialize_pem());
    sandbox.write(
        "a.md",
        "From: ilse@example.com\nSubject: A\nUnsubscribe: https://example.com/leave\nOne-Click: true\n\nHello",
    );
    let signing = ["--dkim-key", "key.pem", "--dkim-selector", "mail"];
    sandbox.run(&["check", "a.md", "--strict"]).exits(1);
    sandbox.run(&[&["check", "a.md", "--strict"], &signing[..]].concat()).ok();
    sandbox.run(&[&["compose", "a.md"], &signing[..]].concat()).ok();
    sandbox.run(&["check", "a.eml", "--strict"]).ok();
}

#[test]
fn the_starters_pass_strictly() {
    let sandbox = Sandbox::new();
    for (name, list) in [("note", None), ("newsletter", Some("list.csv")), ("receipt", Some("list.json"))] {
        sandbox.run(&["new", name, name]).ok();
        let (file, list) = (format!("{name}/{name}.md"), list.map(|list| format!("--list={name}/{list}")));
        let found = findings(&sandbox, &[Some(&*file), list.as_deref()].into_iter().flatten().collect::<Vec<_>>());
        assert!(found.is_empty(), "{name}: {found:#?}");
    }
}

#[test]
fn every_block_passes_strictly_in_every_theme() {
    let alerts = ["NOTE", "TIP", "IMPORTANT", "WARNING", "CAUTION"]
        .map(|kind| format!("> [!{kind}]\n> A [link](https://example.com)\n\n"));
    let blocks = "# A\n\n## B\n\n[Top](#a), `code`, ~~gone~~ and a note[^1].\n\n![Box](photo.png)\n\n> Quote\n\n- [x] done\n- [ ] open\n\n1. one\n\n\
        | a | b |\n|--|--:|\n| 1 | 2 |\n\n```rust\n// c\nfn a() { \"b\"; 1 }\n```\n\n```diff\n+a\n-b\n```\n\n---\n\n[Go](https://example.com){.button}\n\n\
        ::: columns\n::: panel\nLeft\n:::\n::: panel\nRight\n:::\n:::\n\n::: footer\nSmall print\n:::\n\n[^1]: Here.\n\n";
    let sandbox = Sandbox::new();
    sandbox.write("photo.png", png(40, 30, 0));
    for (theme, lang) in
        ["note", "newsletter", "notice", "none"].into_iter().flat_map(|theme| [(theme, "en"), (theme, "ar")])
    {
        sandbox.write(
            "a.md",
            format!("---\ntheme: {theme}\nlang: {lang}\npreheader: Soon\n---\n{blocks}{}", alerts.concat()),
        );
        let found = findings(&sandbox, &["a.md"]);
        assert!(found.is_empty(), "{theme}: {found:#?}");
    }
}
