//! `--sendmail`, against a script that records what it gets.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::with_note;
use crate::support::{Mail, Run, Sandbox};

fn send(ending: &str, flags: &[&str]) -> (Sandbox, Run) {
    let sandbox = with_note();
    // Copied by another process: a file that this one had open for writing could not be run while a test forks.
    sandbox.write("script", format!("#!/bin/sh\nprintf '%s\\n' \"$@\" >> arguments\ncat > input\n{ending}\n"));
    assert!(
        std::process::Command::new("cp")
            .arg(sandbox.path("script"))
            .arg(sandbox.path("fake"))
            .status()
            .unwrap()
            .success()
    );
    fs::set_permissions(sandbox.path("fake"), fs::Permissions::from_mode(0o755)).unwrap();
    let run = sandbox.run(&[&["compose", "note.md", "--send", "--sendmail=./fake"], flags].concat());
    (sandbox, run)
}

#[test]
fn the_envelope_is_in_the_arguments_and_bcc_only_there() {
    let (sandbox, run) = send("", &["--bcc", "hidden@example.org"]);
    run.ok();
    assert_eq!(sandbox.read("arguments"), b"-i\n-f\nada@example.com\n--\ngrace@example.org\nhidden@example.org\n");
    let input = String::from_utf8(sandbox.read("input")).unwrap();
    assert!(!input.contains("hidden") && !input.contains('\r'));
    assert_eq!(Mail::parse(input.replace('\n', "\r\n")).text().trim(), "A short note.");
}

#[test]
fn an_address_cannot_become_an_option() {
    for flag in ["--to=-x@example.org", "--from=-x@example.com", "--cc=|x@example.org", "--bcc=/x@example.org"] {
        let (sandbox, run) = send("", &[flag]);
        run.exits(1).says("could take the address");
        assert!(!sandbox.path("arguments").exists());
    }
}

#[test]
fn the_exit_status_gives_the_outcome() {
    send("echo 'no such user' >&2; exit 67", &[]).1.exits(1).says("exited with 67: no such user");
    send("test -e again || { touch again; exit 75; }", &[]).1.ok().says("Trying again");
    send("exec sleep 600", &["--timeout", "1"]).1.exits(3).says("did not end in time");
    let (sandbox, run) = send("kill -KILL $$", &[]);
    run.exits(3).says("uncertain");
    assert_eq!(sandbox.read("arguments"), b"-i\n-f\nada@example.com\n--\ngrace@example.org\n");
}

#[test]
fn a_missing_program_is_named() {
    with_note().run(&["compose", "note.md", "--send", "--sendmail=./gone"]).exits(1).says("no program `./gone`");
}
