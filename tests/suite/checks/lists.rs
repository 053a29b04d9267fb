//! `check --list`.

use serde_json::Value;

use super::{codes, findings, message};
use crate::support::Sandbox;

const HEAD: &str = "---\nfrom: ilse@example.com\nsubject: Boxes\nunsubscribe: leave@example.com\n---\n";

fn check(document: &str, list: &str) -> Vec<Value> {
    findings(Sandbox::new().write("a.md", document).write("list.csv", list), &["a.md", "--list", "list.csv"])
}

#[test]
fn the_largest_row_speaks_for_the_size() {
    let rows = [10, 110_000, 130_000, 95_000, 10]
        .iter()
        .enumerate()
        .map(|(n, &size)| format!("a{n}@example.org,{}\n", "x".repeat(size)));
    let found = check(&format!("{HEAD}{{{{ story }}}}"), &format!("email,story\n{}", rows.collect::<String>()));
    assert_eq!(codes(&found), ["gmail-clipping"]);
    assert!(
        message(&found[0]).starts_with("the HTML is 13")
            && message(&found[0]).ends_with("list.csv:4, the largest of 3)"),
        "{found:?}"
    );
}

#[test]
fn a_finding_is_told_once_however_many_rows_have_it() {
    let document =
        format!("{HEAD}[Book](http://localhost/book/{{{{ id }}}})\n\n{{% if id == 29 %}}\n[Late]()\n{{% endif %}}\n");
    let rows: String = (0..30).map(|n| format!("a{n}@example.org,{n}\n")).collect();
    let found = check(&document, &format!("email,id\n{rows}"));
    assert_eq!(codes(&found), ["localhost-link", "empty-link"]);
    assert_eq!((&found[0]["line"], &found[1]["line"]), (&6.into(), &9.into()));
    assert!(
        message(&found[0]).ends_with("machine") && message(&found[1]).ends_with("(for the row at list.csv:31)"),
        "{found:?}"
    );
}

#[test]
fn invalid_rows_are_placed_in_the_list() {
    let document = format!("{HEAD}[Book]({{{{ url }}}})");
    let good = "email,url\na@example.org,https://example.com\n";
    assert!(check(&document, good).is_empty());
    let found = check(&document, &format!("{good}nobody,https://example.com\nb@example.org,\n"));
    assert_eq!(codes(&found), ["invalid-row"; 2]);
    assert_eq!((&found[1]["file"], &found[1]["line"]), (&"list.csv".into(), &4.into()));
    assert!(message(&found[1]).starts_with("a.md:6: "), "{found:?}");

    let found = check(&document, &format!("{good}{}", "b@example.org,\n".repeat(50)));
    assert_eq!(found.len(), 20);
    assert!(message(&found[19]).contains("30 more invalid rows"));
}

#[test]
fn a_doubt_about_the_list_is_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("a.md", format!("{HEAD}Hello {{{{ name }}}}")).write("list.csv", "email,name\na@example.org,Ada\n");
    assert_eq!(codes(&findings(&sandbox, &["a.md", "--list", "list.csv", "--var", "name=Bo"])), ["doubtful-list"]);
    assert!(findings(&sandbox, &["a.md", "--list", "list.csv", "--var", "other=Bo"]).is_empty());
}

#[test]
fn a_mailing_needs_a_way_out_unless_it_is_a_notice() {
    let list = "email\na@example.org\nb@example.org\n";
    assert_eq!(codes(&check("# News", list)), ["no-unsubscribe"]);
    for document in [
        &format!("{HEAD}News"),
        "# News\n\n[Unsubscribe](https://example.com/leave)",
        "---\ntheme: notice\n---\n# Your receipt",
    ] {
        assert!(check(document, list).is_empty(), "{document}");
    }
}

#[test]
fn merge_shows_a_serious_finding_once_whichever_row_has_it() {
    let sandbox = Sandbox::new();
    sandbox.write("a.md", format!("{HEAD}[Book](http://localhost/{{{{ email }}}})\n\n{{{{ story }}}}"));
    sandbox.write("list.csv", "email,story\na@example.org,Fine\nb@example.org,Fine\nc@example.org,It\u{92}s\n");
    let run = sandbox.run(&["merge", "a.md", "--list", "list.csv"]);
    assert_eq!(run.ok().says("U+0092").stderr.matches("your own machine").count(), 1, "{}", run.stderr);
}
