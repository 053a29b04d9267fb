//! Each way that `compose --send` can end, with its exit code.

use super::{PASSWORD, send};
use crate::support::server::{Action, Server};

#[test]
fn a_server_that_keeps_the_message_and_hangs_up_leaves_it_uncertain_and_sent_once() {
    let server = Server::start();
    server.at("DOT", .., Action::Drop);
    assert_eq!(send(&server, &["--json"]).exits(3).says("uncertain").json()["outcome"], "uncertain");
    assert_eq!((server.mails().len(), server.count("MAIL")), (1, 1));
}

#[test]
fn silence_after_the_final_dot_is_uncertain() {
    let server = Server::start();
    server.at("DOT", .., Action::Stall);
    send(&server, &["--timeout", "5"]).exits(3).says("did not answer in time");
    assert_eq!(server.count("DOT"), 1);
}

#[test]
fn one_refused_recipient_is_named_and_nobody_gets_the_message() {
    for server in [Server::start(), Server::builder().without("PIPELINING").start()] {
        server.at("RCPT", 2..=2, Action::reply("550 5.1.1 no such user"));
        let run = send(&server, &["--cc", "typo@example.org, last@example.org", "--json"]);
        assert_eq!(run.exits(1).says("typo@example.org").says("no such user").json()["outcome"], "failed");
        assert_eq!((server.count("MAIL"), server.count("DATA")), (1, 0));
    }
}

#[test]
fn a_passing_refusal_or_a_broken_line_is_tried_again() {
    for (verb, action) in [("RCPT", Action::reply("450 4.2.0 greylisted")), ("DOT", Action::reply("451 4.3.0 later"))] {
        let server = Server::start();
        server.at(verb, 1..=1, action);
        send(&server, &[]).ok().says("Trying again");
        assert_eq!(server.mails().len(), 1);
    }
    let server = Server::start();
    server.at("DATA", 1..=2, Action::Drop);
    send(&server, &[]).ok();
    assert_eq!(server.mails().len(), 1);
}

#[test]
fn a_refusal_that_does_not_pass_ends_as_pending() {
    let server = Server::start();
    server.at("DOT", .., Action::reply("451 4.3.0 later"));
    assert_eq!(send(&server, &["--json"]).exits(75).says("451 4.3.0 later").json()["outcome"], "pending");
    assert_eq!((server.count("DOT"), server.mails().len()), (4, 0));
}

#[test]
fn a_daily_quota_is_pending_and_not_tried_again() {
    let server = Server::start();
    server.at("DATA", .., Action::reply("550 5.4.5 Daily user sending quota exceeded"));
    assert_eq!(send(&server, &["--json"]).exits(75).says("24 hours").json()["outcome"], "pending");
    assert_eq!(server.count("DATA"), 1);
}

#[test]
fn a_server_that_takes_no_passwords_gets_one_try_and_the_user_is_told_of_oauth2() {
    let server = Server::builder().login("ada", PASSWORD).start();
    server.at("AUTH", .., Action::reply("535 5.7.139 Authentication unsuccessful, basic authentication is disabled"));
    send(&server, &[]).exits(1).says("needs OAuth2").says("--client-id").says("mhtmail account login");
    assert_eq!(server.count("AUTH"), 1);
}

#[test]
fn a_server_that_cannot_be_reached_at_the_start_gets_one_try() {
    for action in [Action::Drop, Action::reply("421 4.3.2 too busy"), Action::reply("HTTP/1.1 400 Bad Request")] {
        let server = Server::start();
        server.at("CONNECT", .., action);
        send(&server, &[]).exits(75);
        assert_eq!(server.count("CONNECT"), 1);
    }
}

#[test]
fn a_reply_cannot_steer_the_terminal() {
    let server = Server::start();
    server.at("DOT", .., Action::reply("554 5.7.1 no\x1b[2J"));
    assert!(!send(&server, &["--verbose"]).exits(1).stderr.contains('\x1b'));
}
