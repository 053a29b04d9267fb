//! One message over SMTP or sendmail, signed or not.

mod client;
mod dkim;
mod outcomes;
mod security;
#[cfg(unix)]
mod sendmail;

use crate::support::server::Server;
use crate::support::{Run, Sandbox, png};

pub(crate) const NOTE: &str = "From: Ada <ada@example.com>\nTo: grace@example.org\nSubject: Hello\n\nA short note.\n";
pub(crate) const PASSWORD: &str = "corr3ct horse";

pub(crate) fn with_note() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("note.md", NOTE);
    sandbox
}

/// Runs the binary with [`PASSWORD`] in its environment.
pub(crate) fn run_with_password(sandbox: &Sandbox, args: &[&str]) -> Run {
    sandbox.command(args).env("MHTMAIL_PASSWORD", PASSWORD).output().unwrap().into()
}

/// Sends note.md to `url`.
fn send_to(sandbox: &Sandbox, url: &str, flags: &[&str]) -> Run {
    run_with_password(sandbox, &[&["compose", "note.md", "--send", "--smtp", url], flags].concat())
}

fn send(server: &Server, flags: &[&str]) -> Run {
    send_to(&with_note(), &server.url(), flags)
}

#[test]
fn the_server_gets_the_saved_message_without_bcc() {
    let (server, sandbox) = (Server::start(), Sandbox::new());
    sandbox.write("note.md", format!("{NOTE}\n![Chart](chart.png)\n")).write("chart.png", png(40, 20, 1));
    send_to(&sandbox, &server.url(), &["--cc", "c@example.org", "--bcc", "hidden@example.org", "-o", "copy.eml"]).ok();

    let [got] = &server.mails()[..] else { panic!("not one message") };
    assert_eq!(got.sender, "ada@example.com");
    assert_eq!(got.recipients, ["grace@example.org", "c@example.org", "hidden@example.org"]);
    assert_eq!(got.mail().images()[0].1, png(40, 20, 1));
    assert_eq!(sandbox.mail("copy.eml").raw, format!("Bcc: <hidden@example.org>\r\n{}", got.mail().raw));
    assert!(!got.mail().raw.contains("hidden"));
}

#[test]
fn sending_writes_no_file_and_reports_as_json() {
    let (server, sandbox) = (Server::start(), with_note());
    let json = send_to(&sandbox, &server.url(), &["--json"]).ok().json();
    assert_eq!((&json["outcome"], &json["reply"]), (&"sent".into(), &"250 2.0.0 queued".into()));
    assert_eq!(json["message_id"], server.mails()[0].mail().parsed.message_id().unwrap());
    assert_eq!(sandbox.names(""), ["note.md"]);
}

#[test]
fn nothing_connects_without_send() {
    let server = Server::start();
    with_note().run(&["compose", "note.md", "--smtp", &server.url()]).ok();
    assert_eq!(server.count("CONNECT"), 0);
}

#[test]
fn the_environment_names_a_server_and_a_flag_beats_it() {
    let (by_variable, by_flag, sandbox) = (Server::start(), Server::start(), with_note());
    for flags in [&[][..], &["--smtp", &by_flag.url()]] {
        let mut command = sandbox.command(&["compose", "note.md", "--send"]);
        Run::from(command.args(flags).env("MHTMAIL_SMTP", by_variable.url()).output().unwrap()).ok();
    }
    assert_eq!((by_variable.mails().len(), by_flag.mails().len()), (1, 1));
}

#[test]
fn with_no_server_it_says_how_to_set_one() {
    let run = with_note().run(&["compose", "note.md", "--send"]);
    run.exits(1).says("mhtmail account add").says("--smtp");
    assert!(run.stderr.lines().count() <= 5);
}

#[test]
fn a_message_without_a_sender_or_a_recipient_is_refused_before_connecting() {
    let (server, sandbox) = (Server::start(), Sandbox::new());
    sandbox.write("note.md", "# Hello\n");
    send_to(&sandbox, &server.url(), &["--to", "grace@example.org"]).exits(1).says("no sender");
    send_to(&sandbox, &server.url(), &["--from", "ada@example.com"]).exits(1).says("no recipient");
    assert_eq!(server.count("CONNECT"), 0);
}

#[test]
fn a_domain_goes_as_punycode_and_a_local_part_needs_smtputf8() {
    let (modern, old) = (Server::start(), Server::builder().without("SMTPUTF8").start());
    send(&old, &["--to", "a@grün.example"]).ok();
    assert_eq!(old.recipients(), ["a@xn--grn-ioa.example"]);

    send(&old, &["--to", "zoë@example.org"]).exits(1).says("zoë@example.org is not ASCII").says("SMTPUTF8");
    assert_eq!(old.count("MAIL"), 1);

    send(&modern, &["--to", "zoë@example.org"]).ok();
    assert_eq!(modern.recipients(), ["zoë@example.org"]);
    assert!(modern.mails()[0].parameters.contains("SMTPUTF8"));
}

#[test]
fn the_size_is_declared_and_a_message_over_it_is_not_offered() {
    let (roomy, tight) = (Server::builder().size(1 << 20).start(), Server::builder().size(100).start());
    send(&roomy, &[]).ok();
    assert_eq!(roomy.mails()[0].parameters, format!("SIZE={}", roomy.mails()[0].data.len()));
    send(&tight, &[]).exits(1).says("at most 100");
    assert_eq!(tight.count("MAIL"), 0);
}
