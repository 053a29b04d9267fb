//! `--once`: at most one message for a key.

use std::process::{Command, Stdio};

use mhtmail::mailing::{Once, Pace, State};
use mhtmail::{Message, smtp};

use crate::sending::with_note;
use crate::support::server::{Action, Server};
use crate::support::{Run, Sandbox};

fn command(sandbox: &Sandbox, server: &Server, key: &str, flags: &[&str]) -> Command {
    sandbox.command(&[&["compose", "note.md", "--send", "--smtp", &server.url(), "--once", key], flags].concat())
}

fn send(sandbox: &Sandbox, server: &Server, key: &str, flags: &[&str]) -> Run {
    command(sandbox, server, key, flags).output().unwrap().into()
}

#[test]
fn a_repeat_sends_nothing_whatever_it_holds() {
    let server = Server::start();
    let sandbox = with_note();
    let first = send(&sandbox, &server, "007", &["--json", "-o", "copy.eml"]).ok().json();
    let copy = sandbox.read("copy.eml");
    let repeat = send(&sandbox, &server, "007", &["--json", "-o", "copy.eml", "--to", "b@example.org"]).ok().json();
    assert!(repeat["outcome"] == "sent" && repeat["repeat"] == true && repeat["message_id"] == first["message_id"]);
    assert_eq!((server.count("EHLO"), sandbox.read("copy.eml")), (1, copy));

    send(&sandbox, &server, "007", &["--attach", "gone.pdf"]).ok();
    send(&sandbox, &server, "7", &[]).ok();
    send(&sandbox, &server, "007", &[]).ok().says("Nothing was sent");
    assert_eq!(sandbox.run(&["status", "mhtmail.journal", "--json"]).ok().json()["sent"], 2);
    assert!(sandbox.read("journals.txt").ends_with(b"mhtmail.journal\n"));
    send(&sandbox, &server, "007", &["--journal", "other.journal"]).ok();
    send(&sandbox, &server, "", &[]).exits(1).says("key");
    assert_eq!(server.mails().len(), 3);
}

#[test]
fn runs_at_the_same_time_wait_their_turn() {
    let server = Server::start();
    let sandbox = with_note();
    server.at("DOT", 1..=1, Action::Stall);
    let start = |key| command(&sandbox, &server, key, &[]).stderr(Stdio::piped()).spawn().unwrap();
    let runs = ["a", "a", "b", "a", "b"].map(start);
    server.wait_for("DOT", 1);
    server.release();
    for run in runs {
        Run::from(run.wait_with_output().unwrap()).ok();
    }
    assert_eq!(server.mails().len(), 2);
}

#[test]
fn a_kill_after_the_final_dot_leaves_the_key_uncertain_until_it_is_settled() {
    let server = Server::start();
    let sandbox = with_note();
    server.at("DOT", 1..=1, Action::Stall);
    let mut run = command(&sandbox, &server, "a", &[]).spawn().unwrap();
    server.wait_for("DOT", 1);
    run.kill().and_then(|()| run.wait()).unwrap();
    server.release();
    assert_eq!(send(&sandbox, &server, "a", &["--json"]).exits(3).says("--mark-sent").json()["outcome"], "uncertain");
    sandbox.run(&["status", "mhtmail.journal", "--mark-sent", "a"]).ok();
    send(&sandbox, &server, "a", &[]).ok();
    assert_eq!(server.count("DOT"), 1);
}

#[test]
#[cfg(unix)]
fn the_command_that_settles_an_uncertain_key_can_be_pasted() {
    for (key, journal) in [("order-7", "mhtmail.journal"), ("-Ada's $HOME *", "-my keys.db")] {
        let server = Server::start();
        let sandbox = with_note();
        server.at("DOT", 1..=1, Action::Drop);
        let flags = [format!("--once={key}"), format!("--journal={journal}")];
        let send = || sandbox.run(&["compose", "note.md", "--send", "--smtp", &server.url(), &flags[0], &flags[1]]);
        send().exits(3);
        sandbox.paste(&send().exits(3).hinted_command()).ok();
        send().ok().says("was sent before");
    }
}

#[test]
fn each_answer_exits_as_without_a_key_and_only_a_refusal_leaves_it_free() {
    for (verb, action, code, code_of_repeat) in [
        ("RCPT", Action::reply("550 5.1.1 no such user"), 1, 0),
        ("DOT", Action::reply("554 no"), 1, 0),
        ("DOT", Action::reply("451 4.3.0 later"), 75, 0),
        ("DOT", Action::Drop, 3, 3),
    ] {
        let server = Server::start();
        let sandbox = with_note();
        server.at(verb, .., action);
        send(&sandbox, &server, "a", &[]).exits(code);
        server.clear();
        send(&sandbox, &server, "a", &[]).exits(code_of_repeat);
        send(&sandbox, &server, "a", &["--to", "b@example.org"]).exits(code_of_repeat);
        assert_eq!(server.mails().len(), 1, "{verb} {code}");
    }
}

#[test]
fn threads_share_a_key_and_all_but_one_get_a_repeat() {
    let server = Server::start();
    let sandbox = Sandbox::new();
    let message = Message::from_eml(crate::sending::NOTE).unwrap();
    let try_to_send = || {
        let once = Once::hold(sandbox.path("app.journal"), "a").unwrap();
        once.send(&mut smtp::Client::new(&server.url()).unwrap(), &message, &Pace::new(), |_| {}).unwrap()
    };
    let results = std::thread::scope(|scope| [(); 3].map(|()| scope.spawn(try_to_send)).map(|it| it.join().unwrap()));
    assert_eq!((results.iter().filter(|receipt| !receipt.is_repeat()).count(), server.mails().len()), (1, 1));
    assert_eq!(Once::hold(sandbox.path("app.journal"), "a").unwrap().state(), State::Sent);
}
