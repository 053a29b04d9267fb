use std::process::Stdio;

use crate::support::{Mail, Sandbox, png};

const NOTE: &str = "From: a@example.com\nTo: b@example.org\nSubject: Hi\n\nHello ![dot](dot.png)";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("mail/note.md", NOTE).write("mail/dot.png", png(8, 8, 0));
    sandbox
}

#[test]
fn the_ending_or_the_flag_picks_the_format() {
    let sandbox = sandbox();
    sandbox.run(&["compose", "mail/note.md"]).ok().says("Wrote note.eml");
    assert_eq!(sandbox.mail("note.eml").tree(), "alternative[text/plain, related[text/html, image/png]]");
    sandbox.run(&["compose", "mail/note.md", "-o", "a.MHT"]).ok();
    assert_eq!(sandbox.mail("a.MHT").tree(), "related[text/html, image/png]");
    assert!(!sandbox.mail("a.MHT").raw.contains("b@example.org"));
    sandbox.run(&["compose", "mail/note.md", "-o", "other.md"]).exits(2).says("--format");
    sandbox.run(&["compose", "mail/note.md", "--format", "text"]).ok();
    assert_eq!(sandbox.read("note.txt"), b"Hello [dot]\n");
    let html = sandbox.run(&["compose", "mail/note.md", "--format", "html", "-o", "-"]);
    assert!(html.ok().stdout.contains("src=\"data:image/png;base64,"));
}

#[test]
fn a_date_and_an_id_make_the_bytes_repeat() {
    let sandbox = sandbox();
    let run = || {
        sandbox.run(&[
            "compose",
            "mail/note.md",
            "-o",
            "-",
            "--date",
            "2026-10-09T08:00:00Z",
            "--message-id",
            "1@example.com",
        ])
    };
    let first = run();
    assert_eq!(first.ok().stdout, run().stdout);
    assert_eq!(Mail::parse(&first.stdout).header("Date").unwrap(), "Fri, 9 Oct 2026 08:00:00 +0000");
    assert!(!first.stdout.contains("mail/") && !first.stdout.contains(sandbox.path("").to_str().unwrap()));
}

#[test]
fn a_draft_is_asked_for_or_has_no_sender() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.compose("a.md", "Hi", &[]).header("X-Unsent").unwrap(), "1");
    assert_eq!(sandbox.compose("a.md", "From: a@example.com\n\nHi", &["--draft"]).header("X-Unsent").unwrap(), "1");
    assert_eq!(sandbox.compose("a.md", "From: a@example.com\n\nHi", &[]).header("X-Unsent"), None);
}

#[test]
fn bcc_is_only_in_the_senders_own_copy() {
    let sandbox = sandbox();
    let run =
        |flags: &[&str]| sandbox.run(&[&["compose", "mail/note.md", "--bcc", "hidden@example.org"], flags].concat());
    run(&[]).ok();
    assert_eq!(sandbox.mail("note.eml").header("Bcc").unwrap(), "<hidden@example.org>");
    assert_eq!(run(&["-o", "-"]).exits(1).says("--draft").stdout, "");
    assert!(run(&["-o", "-", "--draft"]).ok().stdout.contains("hidden@example.org"));
    assert!(!run(&["-o", "-", "--format", "mht"]).ok().stdout.contains("hidden@example.org"));
}

#[test]
fn a_flags_path_starts_at_the_current_folder() {
    let sandbox = sandbox();
    sandbox.write("a.txt", "here").write("mail/a.txt", "beside").write("red.css", "p{color:red}");
    sandbox.run(&["compose", "mail/note.md", "--attach", "a.txt", "--css", "red.css"]).ok();
    assert_eq!(sandbox.mail("note.eml").attachments(), [("a.txt", &b"here"[..])]);
    assert!(sandbox.mail("note.eml").html().contains("color:red"));
}

#[test]
fn no_input_is_replaced_and_no_half_file_is_left() {
    let sandbox = sandbox();
    for output in ["mail/note.md", "mail/../mail/dot.png", "gone/a.eml", "mail"] {
        sandbox.run(&["compose", "mail/note.md", "--format", "eml", "-o", output]).exits(1).says("help:");
    }
    assert_eq!((sandbox.read("mail/note.md"), sandbox.read("mail/dot.png")), (NOTE.into(), png(8, 8, 0)));
    sandbox.write("out.eml", "old").try_compose("a.md", "![](gone.png)", &[]).exits(1);
    assert_eq!(sandbox.read("out.eml"), b"old");
    assert_eq!(sandbox.names(""), ["a.md", "mail", "out.eml"]);
}

#[test]
fn a_closed_pipe_is_an_error_and_no_panic() {
    let sandbox = sandbox();
    for args in [&["compose", "mail/note.md", "-o", "-"][..], &["completions", "bash"], &["man"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        // More than a pipe holds, in case another test's child has the reading end for a moment.
        sandbox.write("mail/note.md", "word ".repeat(20_000));
        let run: crate::support::Run =
            sandbox.command(args).stdout(writer).stderr(Stdio::piped()).output().unwrap().into();
        assert!(!run.stderr.contains("panicked"), "{}", run.stderr);
        if args[0] == "compose" {
            run.exits(1).says("the pipe was closed");
        }
    }
}

#[test]
fn a_root_confines_every_path() {
    let sandbox = sandbox();
    sandbox.write("secret.png", png(8, 8, 1)).write("secret.css", "p{}");
    assert_eq!(sandbox.compose("mail/a.md", "![](../secret.png) ![](~/secret.png)", &[]).images().len(), 1);
    assert_eq!(sandbox.compose("mail/sub/a.md", "![](/dot.png)", &["--root", "mail"]).images().len(), 1);
    for text in
        ["![](../secret.png)", "![](~/secret.png)", "---\nattach: ../*.png\n---\n", "---\ncss: ../secret.css\n---\n"]
    {
        sandbox.try_compose("mail/a.md", text, &["--root", "mail"]).exits(1).says("outside the root");
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../secret.png", sandbox.path("mail/link.png")).unwrap();
        sandbox.try_compose("mail/a.md", "![](link.png)", &["--root", "mail"]).exits(1).says("outside the root");
    }
}

#[test]
fn completions_and_the_manual_know_the_flags() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(sandbox.run(&["completions", shell]).ok().stdout.contains("fetch-remote"));
    }
    let manual = sandbox.run(&["man"]);
    assert!(
        [".TH mhtmail", "MHTMAIL ACCOUNT ADD", "fetch\\-remote"].iter().all(|text| manual.ok().stdout.contains(text))
    );
}
