//! The do-not-mail list: whom it holds back, and that it survives people, spreadsheets and other commands.

use super::*;

const FILE: &str = "do-not-mail.csv";
const HEADINGS: &str = "address,reason,list,time,note\n";

impl Club {
    /// Each entry's address, reason and list.
    pub(super) fn do_not_mail(&self) -> Vec<String> {
        let json = self.run(&["suppress", "list", "--json"]).ok().json();
        let cells = |entry: &serde_json::Value| {
            ["address", "reason", "list"].map(|key| entry[key].as_str().unwrap_or_default().to_owned())
        };
        json["do_not_mail"].as_array().unwrap().iter().map(|entry| cells(entry).join(" ").trim().to_owned()).collect()
    }
}

#[test]
fn each_reason_holds_for_its_kind_of_mail() {
    let entries = "m1@example.org\nm2@example.org,unsubscribed,News.example.com\nm3@example.org,moved,club@example.com\n\
                   m4@example.org,unsubscribed,other.example.com\nm5@example.org,Complained,other.example.com\n\
                   m6@example.org,bounced\n";
    let list_id = "list-id: News <news.example.com>";
    for (keys, mailed) in
        [(list_id, vec![4, 7]), ("", vec![2, 4, 7]), (&format!("{list_id}\ntransactional: true"), vec![1, 2, 3, 4, 7])]
    {
        let club = Club::new(7);
        club.sandbox.write(FILE, format!("{HEADINGS}{entries}"));
        let run = club.letter(keys, "Hi").send(&[]);
        assert_eq!(counts(run.ok().says("1 complained").says("1 bounced"))[4], 7 - mailed.len() as u64);
        assert!(club.run(&["status", "news.md"]).stdout.lines().count() < 3, "nobody needs a look");
        club.has_mailed(mailed);
    }
}

#[test]
fn saved_files_without_list_headers_are_transactional() {
    for (keys, mailed) in
        [("bcc: m9@example.org", vec![1, 9, 3, 9]), ("unsubscribe: a@example.com\ncc: m2@example.org", vec![3])]
    {
        let club = Club::new(3);
        club.letter(keys, "Hi").merge(&["-o", "out"]).ok();
        club.sandbox.write(FILE, format!("{HEADINGS}m1@example.org\nm2@example.org,bounced\n"));
        club.run(&["send", "out"]).ok().says("1 bounced");
        club.has_mailed(mailed);
    }
}

#[test]
fn only_an_unknown_address_at_a_working_server_is_added() {
    let club = Club::new(4);
    club.refuse("m2@example.org", "550 5.1.1 no such user");
    club.refuse("m3@example.org", "552 5.2.2 mailbox full");
    club.send(&["--test-to", "m2@example.org"]);
    assert!(club.do_not_mail().is_empty());
    club.send(&[]).exits(3).says("m2@example.org does not exist");
    assert_eq!(club.do_not_mail(), ["m2@example.org bounced"]);
    assert_eq!(counts(club.send(&[]).exits(3)), [2, 0, 2, 0, 0]);
    club.server.clear();
    club.send(&["--retry", "failed"]).ok().says("m2@example.org, so it is off the do-not-mail list");
    assert!(club.do_not_mail().is_empty(), "it has come back");

    let club = Club::new(3);
    club.server.at("RCPT", .., Action::reply("550 5.1.1 no such user"));
    club.send(&[]).exits(1);
    assert!(club.do_not_mail().is_empty());
}

#[test]
fn it_reads_right_and_loses_nothing_after_a_spreadsheet() {
    let utf16: Vec<_> = "\u{feff}address\treason\tlist\ttime\tnote\r\nm1@example.org\t\t\t\tZoë\r\nm2@example.org\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let files: [&[u8]; 7] = [
        b"\xef\xbb\xbfAddress;Reason;List;Time;Note\r\nM1@Example.org;;;12.01.2027 09:30;Zo\xc3\xab\r\n;;;;\r\nm2@example.org;;;;",
        b"note,name,address,time,list,reason\rZo\xeb,A,m1@example.org,,,\r\"two\rlines\",B,m2@example.org,,Newsletter,\r",
        b"sep=;\nPeople who left\n\naddress;note\nAnn <m1@example.org>;Zo\nmailto:m2@example.org;\n",
        b"m1@example.org,Zo,news.other.example\nm2@example.org\n",
        b"address,reason,list,time,note\n\"m2@example.org, m1@example.org\",,,,Zo\n",
        b"address,reason,list,time,note\n,m1@example.org,,,Zo\naddress,reason,list,time,note\nm2@example.org\n",
        &utf16,
    ];
    for (case, file) in files.into_iter().enumerate() {
        let club = Club::new(4);
        club.sandbox.write(FILE, file);
        assert_eq!(counts(club.merge(&["--json"]).ok()), [0, 2, 0, 0, 2], "case {case}");
        club.run(&["suppress", "add", "m3@example.org", "m1@example.org"]).ok().says("Added 1 address");
        assert!(case == 6 || club.sandbox.read(FILE).starts_with(file), "case {case}");
        club.run(&["suppress", "remove", "m2@example.org"]).ok();
        club.send(&[]).ok();
        club.has_mailed([2, 4]);
        assert!(club.sandbox.read(FILE).windows(2).any(|pair| pair == b"Zo"), "case {case}");
    }
}

#[test]
fn nothing_is_sent_if_it_cannot_be_read() {
    let club = Club::new(2);
    let files: [&[u8]; 4] = [
        b"address,note\nm1@example.org,\"open\n",
        b"PK\x03\x04\0\0",
        b"some\nwords\n",
        b"address\nzo\xeb@example.org\n",
    ];
    for file in files {
        club.sandbox.write(FILE, file);
        club.send(&[]).exits(1).says(FILE);
        club.run(&["suppress", "add", "m2@example.org"]).exits(1);
        assert_eq!(club.sandbox.read(FILE), file);
    }
    club.sandbox.write("config.toml", "do-not-mail = 'club/left.csv'");
    club.send(&[]).exits(1).says("left.csv");
    club.has_mailed([]);
    club.run(&["suppress", "add", "m2@example.org"]).ok();
    club.send(&[]).ok();
    club.has_mailed([1]);
}

#[test]
fn commands_at_the_same_time_lose_nothing() {
    let club = Club::new(0);
    club.sandbox.write(FILE, list(100..110).replace("email", "address"));
    let start = |verb, member| club.command(&["suppress", verb, &address(member), "--quiet"]).spawn().unwrap();
    let children: Vec<_> = (0..10).flat_map(|at| [start("add", at), start("remove", 100 + at)]).collect();
    children.into_iter().for_each(|child| _ = finish(child).ok());
    let mut entries = club.do_not_mail();
    entries.sort();
    assert_eq!(entries, Vec::from_iter((0..10).map(|at| format!("{} unsubscribed", address(at)))));
}

#[test]
fn a_list_that_nobody_knows_is_refused() {
    let club = Club::new(1);
    club.letter("list-id: News <news.example.com>", "Hi").send(&[]).ok();
    for unknown in ["new.example.com", "news", "clb@example.com"] {
        club.run(&["suppress", "add", "m1@example.org", "--for", unknown]).exits(1).says("news.example.com");
    }
    club.run(&["suppress", "add", "m1@example.org", "--for", "Club@example.com"]).ok();
    assert_eq!(club.do_not_mail(), ["m1@example.org unsubscribed club@example.com"]);
}

#[test]
fn a_mistyped_address_gets_a_warning() {
    let club = Club::new(0);
    club.sandbox.write("list.csv", "email,name\njohn.smith@example.org,J\nanna@example.org,A\nanne@example.org,B\n");
    club.run(&["suppress", "add", "jon.smith@example.org", "anna@example.org", "gone@example.org"]).ok();
    let run = club.merge(&[]);
    assert_eq!(
        run.ok().says("do-not-mail.csv:2").says("`john.smith@example.org`").stderr.matches("warning:").count(),
        1
    );
    club.sandbox.write(FILE, format!("{HEADINGS}jon.smith@example.org,,,,his cousin\n"));
    assert!(!club.merge(&[]).ok().stderr.contains("warning"));
    club.sandbox.write("gone.txt", "anna@exmaple.org\n");
    club.merge(&["--suppress", "gone.txt"]).ok().says("gone.txt:1").says("`anna@example.org`");
}

#[test]
fn every_later_mailing_is_told_of_a_file_until_it_is_imported() {
    let club = Club::new(2);
    club.sandbox.write("gone.txt", "m1@example.org\n");
    club.send(&["--suppress", "gone.txt"]).ok();
    for name in ["february", "march"] {
        club.send(&["--mailing", name]).ok().says("mhtmail suppress import gone.txt");
    }
    club.run(&["suppress", "import", "gone.txt"]).ok();
    assert!(!club.send(&["--mailing", "april"]).ok().stderr.contains("gone.txt"));
    club.has_mailed([2, 1, 2, 1, 2, 2]);
}

#[test]
fn a_refusal_is_read_by_its_meaning() {
    let club = Club::new(4);
    club.refuse("m2@example.org", "550 5.7.1 client host [195.1.1.20] blocked");
    club.refuse("m3@example.org", "550 Recipient address rejected: User unknown in virtual mailbox table");
    club.send(&[]).exits(3);
    assert_eq!(club.do_not_mail(), ["m3@example.org bounced"]);
}

#[test]
fn a_rows_other_address_still_gets_its_message() {
    let club = Club::new(0);
    club.sandbox.write("list.csv", "email,second\nm1@example.org,m2@example.org\nm3@example.org,m4@example.org\n");
    club.letter("to: {{ email }}, {{ second }}", "Hi").run(&["suppress", "add", "m1@example.org"]).ok();
    club.refuse("m4@example.org", "550 5.1.1 no such user");
    club.send(&[]).exits(3).says("m1@example.org is on the do-not-mail list (unsubscribed)");
    club.send(&["--retry", "failed"]).ok();
    club.has_mailed([2, 3]);
    let status = |member| club.run(&["history", &address(member), "--json"]).json()["messages"][0]["status"].clone();
    assert_eq!([1, 2, 3, 4].map(status), ["skipped", "sent", "sent", "skipped"]);
}

#[test]
fn a_saved_file_keeps_what_its_document_said() {
    let club = Club::new(1);
    club.letter("list-id: <news.example.com>\ntransactional: true", "Dues").merge(&["-o", "dues"]).ok();
    club.letter("", "News").merge(&["-o", "news"]).ok();
    club.run(&["suppress", "add", "m1@example.org"]).ok();
    assert!(!club.run(&["send", "dues"]).ok().stderr.contains("warning"));
    club.run(&["send", "news"]).ok().says("has unsubscribed, but still gets this");
    assert_eq!(club.server.mails()[0].mail().header("X-Mhtmail-Transactional"), None);
    club.has_mailed([1, 1]);
}

#[test]
fn slips_of_the_hand_in_the_file_are_told() {
    let club = Club::new(2);
    club.sandbox.write(FILE, format!("{HEADINGS}m1@example.org,,news.exmple.com\nDora,,,,told by m2@example.org\n"));
    let run = club.letter("list-id: <news.example.com>", "Hi").merge(&["--json"]);
    assert_eq!(counts(run.ok().says("`news.exmple.com`").says("`Dora` is not a whole address")), [0, 2, 0, 0, 0]);
}
