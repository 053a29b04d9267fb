//! What a run makes of each answer of the server's, and its limits.

use super::{Club, LETTER, address, counts};
use crate::support::server::{Action, Server};

#[test]
fn a_mailing_goes_out_once_however_often_the_command_is_repeated() {
    let club = Club::new(5);
    assert_eq!(counts(club.send(&["--limit", "2"]).ok()), [2, 3, 0, 0, 0]);
    assert_eq!(club.status(), [2, 3, 0, 0, 0]);
    assert_eq!(counts(club.send(&[]).ok()), [5, 0, 0, 0, 0]);
    let repeat = club.send(&[]);
    let last_line = repeat.ok().stderr.lines().last().unwrap();
    assert!(last_line.starts_with("Nothing is left to send: the last message was sent on 20"), "{last_line}");
    club.has_mailed(1..=5);
    assert_eq!(club.server.count("CONNECT"), 2);

    let mail = club.server.mails()[3].mail();
    assert_eq!((mail.subject(), &*mail.text()), ("For Member 4", "Hello Member 4\n"));
    let table = club.run(&["status", "news.md", "--csv"]).stdout;
    let row = table.lines().find(|row| row.starts_with("m4@example.org,sent,250 2.0.0 queued,")).unwrap();
    assert!(row.contains(mail.parsed.message_id().unwrap()));
    assert_eq!(club.sandbox.names(""), ["journals.txt", "list.csv", "mhtmail.journal", "news.md"]);
}

#[test]
fn an_unanswered_message_is_uncertain_and_goes_again_only_when_asked() {
    let club = Club::new(3);
    club.server.at("DOT", 2..=2, Action::Drop);
    assert_eq!(counts(club.send(&[]).exits(3).says("list.csv:3")), [2, 0, 0, 1, 0]);
    club.send(&["--retry", "failed"]).exits(3);
    club.has_mailed(1..=3);
    assert!(club.run(&["status", "news.md"]).stdout.contains("uncertain  list.csv:3: m2@example.org"));

    // A refusal of the second copy must not make it look unsent.
    club.server.at("DOT", 4..=4, Action::reply("550 5.4.5 quota"));
    assert_eq!(counts(&club.send(&["--retry", "uncertain"])), [2, 0, 0, 1, 0]);
    assert_eq!(counts(club.send(&["--retry", "uncertain"]).ok()), [3, 0, 0, 0, 0]);
    let ids: Vec<_> = club.server.mails().iter().map(|mail| mail.mail().header("Message-ID")).collect();
    assert_eq!((ids.len(), &ids[1]), (4, &ids[3]));
}

#[test]
#[cfg(unix)]
fn the_command_that_shows_a_mailings_troubles_can_be_pasted() {
    let club = Club::new(3);
    club.server.at("DOT", 2..=2, Action::Drop);
    let send = || club.send(&["--mailing", "Ada's news", "--journal", "club records"]);
    let status = send().exits(3).hinted_command();
    assert!(club.sandbox.paste(&status).ok().stdout.contains("uncertain  list.csv:3: m2@example.org"));
    club.sandbox.paste(&format!("{status} --mark-sent m2@example.org")).ok();
    assert_eq!(counts(send().ok()), [3, 0, 0, 0, 0]);
}

#[test]
fn refused_addresses_fail_alone_and_wait_for_retry() {
    let club = Club::new(8);
    club.server.at("RCPT", 2..=7, Action::reply("550 5.1.1 =no such user"));
    assert_eq!(counts(club.send(&[]).exits(3).says("m2@example.org")), [2, 0, 6, 0, 0]);
    club.send(&[]).exits(3);
    let status = club.run(&["status", "news.md"]).stdout;
    assert!(status.contains("failed     list.csv:8: m7@example.org: 550 5.1.1 =no such user"), "{status}");
    assert!(!status.contains("m1@"));
    assert_eq!(counts(club.send(&["--retry", "failed"]).ok()), [8, 0, 0, 0, 0]);
    club.has_mailed(1..=8);
}

#[test]
fn a_mailing_of_which_nothing_went_is_refused() {
    let club = Club::new(2);
    club.server.at("RCPT", .., Action::reply("550 5.1.1 no such user"));
    assert_eq!(counts(club.send(&[]).exits(1)), [0, 0, 2, 0, 0]);
}

#[test]
fn passing_faults_are_tried_again_in_the_same_run() {
    let club = Club::new(6);
    club.server.at("DOT", 2..=2, Action::reply("451 4.3.0 later"));
    club.server.at("RCPT", 4..=4, Action::Drop);
    club.server.script(|step| (step.verb == "MAIL" && step.count_here > 2).then(|| Action::reply("421 4.7.0 enough")));
    assert_eq!(counts(club.send(&[]).ok()), [6, 0, 0, 0, 0]);
    club.has_mailed(1..=6);
}

#[test]
fn a_server_that_keeps_deferring_leaves_the_rest_pending() {
    let club = Club::new(20);
    club.server.at("DOT", 4.., Action::reply("451 4.3.0 later"));
    assert_eq!(counts(club.send(&[]).exits(75).says("451 4.3.0 later")), [3, 17, 0, 0, 0]);
    assert_eq!(club.server.count("DOT"), 8);
    club.server.clear();
    club.send(&[]).ok();
    club.has_mailed(1..=20);
}

#[test]
fn a_quota_stops_the_run_and_fails_no_row() {
    let club = Club::new(6);
    club.server.at("DOT", 3.., Action::reply("550 5.4.5 Daily user sending limit exceeded"));
    assert_eq!(counts(club.send(&[]).exits(75).says("5.4.5")), [2, 4, 0, 0, 0]);
    assert_eq!(club.server.count("DOT"), 3);
}

#[test]
fn five_refusals_in_a_row_stop_the_run() {
    for (action, expected) in [(Action::reply("554 5.7.1 spam"), [1, 9, 0, 0, 0]), (Action::Drop, [1, 4, 0, 5, 0])] {
        let club = Club::new(10);
        club.server.at("DOT", 2.., action);
        assert_eq!(counts(club.send(&[]).exits(75).says("5 refusals in a row")), expected);
    }
}

#[test]
fn a_fixed_copy_that_is_refused_does_not_fail_the_whole_list() {
    let club = Club::new(9);
    club.server.script(|step| step.line.contains("TO:<file@").then(|| Action::reply("550 5.1.1 no such user")));
    assert_eq!(counts(club.send(&["--bcc", "file@example.com"]).exits(75)), [0, 9, 0, 0, 0]);
}

#[test]
fn a_login_that_needs_oauth2_is_tried_once() {
    let club = Club { server: Server::builder().login("ada", "secret").start(), ..Club::new(3) };
    club.server.at("AUTH", .., Action::reply("535 5.7.139 basic authentication is disabled"));
    let output = club.sender(&["--connections", "3"]).env("MHTMAIL_PASSWORD", "secret").output().unwrap();
    assert_eq!(counts(crate::support::Run::from(output).exits(1).says("OAuth2")), [0, 3, 0, 0, 0]);
    assert_eq!(club.server.count("AUTH"), 1);
}

#[test]
fn a_server_that_is_closed_is_reported_at_once() {
    let club = Club::new(3);
    club.server.at("CONNECT", .., Action::Drop);
    assert_eq!(counts(club.send(&[]).exits(75)), [0, 3, 0, 0, 0]);
    assert_eq!(club.server.count("CONNECT"), 1);
}

#[test]
fn a_server_that_allows_fewer_connections_still_gets_everything() {
    let club = Club::new(30);
    club.server.at("CONNECT", 3.., Action::reply("421 4.7.0 too many connections"));
    club.send(&["--connections", "4"]).ok();
    club.has_mailed(1..=30);
    assert_eq!(club.server.count("CONNECT"), 4);
}

#[test]
fn the_daily_limit_counts_recipients_across_mailings_for_24_hours() {
    let club = Club::new(3);
    club.sandbox.write("news.md", LETTER.replace("subject", "bcc: file@example.com\nsubject"));
    club.send(&["--daily-limit", "9"]).ok();
    let second = ["--daily-limit", "9", "--mailing", "second", "--connections", "3"];
    assert_eq!(counts(club.send(&second).exits(75).says("repeat the command after 20")), [1, 2, 0, 0, 0]);
    let connections = club.server.count("CONNECT");
    assert_eq!(counts(club.send(&second).exits(75)), [1, 2, 0, 0, 0]);
    assert_eq!(club.server.count("CONNECT"), connections);

    club.journal().execute("UPDATE usage SET time = time - 86400 WHERE rowid <= 2", []).unwrap();
    assert_eq!(counts(club.send(&second).ok()), [3, 0, 0, 0, 0]);
    club.send(&["--daily-limit", "1", "--mailing", "third"]).exits(75).says("alone has 2 recipients");
}

#[test]
fn a_test_replaces_the_envelope_and_keeps_no_record() {
    let club = Club::new(4);
    let copies = ["--cc", "cc@example.com", "--bcc", "{{ email }}", "--test-to", "me@example.com"];
    club.merge(&copies).exits(2);
    club.send(&copies).ok();
    club.send(&[&copies[..], &["--limit", "2"]].concat()).ok();
    assert_eq!(club.server.recipients(), ["me@example.com"; 3]);
    assert_eq!(club.server.mails()[2].mail().to(), [("", &*address(2))]);
    assert_eq!(club.sandbox.names(""), ["list.csv", "news.md"]);
}

#[test]
fn a_refusal_of_the_account_in_other_words_leaves_the_rows_pending() {
    for (step, reply) in [
        ("RCPT", "550 Domain example.com has exceeded the max emails per hour (2/2 (100%)) allowed."),
        ("RCPT", "550 SMTP AUTH is required for message submission on port 587"),
        ("RCPT", "550 5.7.1 Quota exceeded"),
        ("RCPT", "553 5.7.1 Sender address not owned by user"),
        ("DOT", "554 Message rejected: Email address is not verified."),
    ] {
        let club = Club::new(4);
        club.server.at(step, 2.., Action::reply(reply));
        assert_eq!(club.send(&[]).exits(75).json()["pending"], 3, "{reply}");
    }
}
