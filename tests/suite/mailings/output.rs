//! A mailing saved as a folder or an mbox.

use super::{Club, LETTER, list};
use crate::support::Mail;

#[test]
fn a_folder_has_a_file_for_each_row_in_the_lists_order() {
    let club = Club::new(0);
    club.sandbox.write("list.csv", list((1..=12).rev()));
    club.merge(&["-o", "new/out", "--draft", "--bcc", "file@example.com"]).ok().says("Wrote 12 messages");
    let mails: Vec<_> =
        club.sandbox.names("new/out").iter().map(|name| club.sandbox.mail(&format!("new/out/{name}"))).collect();
    let expected: Vec<_> = (1..=12).rev().map(|member| format!("For Member {member}")).collect();
    assert_eq!(mails.iter().map(Mail::subject).collect::<Vec<_>>(), expected);
    assert!(mails.iter().all(|mail| mail.header("X-Unsent").is_some() && mail.header("Bcc").is_some()));
    assert_eq!(club.sandbox.names("new"), ["out"]);
    assert_eq!(club.sandbox.names(""), ["list.csv", "new", "news.md"]);
}

#[test]
fn file_names_are_safe_whatever_the_key() {
    let club = Club::new(0);
    let keys = ["../../up", "/etc/x", "C:\\nul", "-rf", ".", "名前", "a\nb", &"x".repeat(400)];
    let rows = keys.map(|key| format!("m1@example.org,\"{key}\"\n")).concat();
    club.sandbox.write("list.csv", format!("email,name\n{rows}"));
    std::fs::create_dir(club.sandbox.path("out")).unwrap();
    club.merge(&["-o", "out", "--key", "name"]).ok();
    let names = club.sandbox.names("out");
    assert_eq!(names.len(), keys.len());
    for (name, number) in names.iter().zip(1..) {
        assert!(name.starts_with(&format!("{number}-")) && name.len() < 80 && !name.contains(".."), "{name}");
        assert!(name.chars().all(|c| c.is_ascii_alphanumeric() || "@+-._".contains(c)), "{name}");
    }
}

#[test]
fn output_never_mixes_with_old_files_or_replaces_an_input() {
    let club = Club::new(2);
    club.sandbox.write("old/1.eml", "old").write("list.mbox", list(1..=2));
    club.merge(&["-o", "old"]).exits(1).says("not empty");
    club.merge(&["-o", "list.csv"]).exits(1).says("not a folder");
    club.merge(&["-o", "one.eml"]).exits(2);
    club.run(&["merge", "news.md", "--list", "list.mbox", "-o", "list.mbox"]).exits(1).says("replace an input");
    club.merge(&["-o", "list.mbox", "--attach", "list.mbox"]).exits(1).says("both an input and the output");
    assert_eq!(club.sandbox.read("list.mbox"), list(1..=2).as_bytes());
}

#[test]
fn an_mbox_reads_back_with_lines_that_start_with_from() {
    let club = Club::new(3);
    club.sandbox.write("news.md", format!("{LETTER}\nFrom here on\n\n```\n>From there\n```\n"));
    club.merge(&["-o", "all.mbox"]).ok();
    let piped = club.merge(&["-o", "-", "--limit", "2"]).ok().stdout.clone().into_bytes();
    for (mbox, count) in [(club.sandbox.read("all.mbox"), 3), (piped, 2)] {
        let entries: Vec<_> = mail_parser::mailbox::mbox::MessageIterator::new(&mbox[..]).map(Result::unwrap).collect();
        assert_eq!(entries.len(), count);
        let last = mail_parser::MessageParser::new().parse(entries[count - 1].contents()).unwrap();
        assert_eq!(last.subject().unwrap(), format!("For Member {count}"));
        assert!(
            last.body_text(0).unwrap().contains("\nFrom here on") && last.body_text(0).unwrap().contains(">From there")
        );
    }
}

#[test]
fn bcc_goes_to_standard_output_only_in_drafts() {
    let club = Club::new(2);
    assert_eq!(club.merge(&["-o", "-", "--bcc", "file@example.com"]).exits(1).says("--draft").stdout, "");
    assert!(club.merge(&["-o", "-", "--bcc", "file@example.com", "--draft"]).ok().stdout.contains("\nBcc: "));
    club.merge(&["-o", "-", "--json"]).exits(2);
}
