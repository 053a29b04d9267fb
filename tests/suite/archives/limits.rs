//! Past a limit, a refusal that names it.

use std::fs::File;

use mhtmail::{ArchiveBuilder, Assets, ErrorKind};

use super::{html_part, multipart};
use crate::support::Sandbox;

#[track_caller]
fn assert_refused(sandbox: &Sandbox, limit: &str) {
    sandbox.run(&["inspect", "in.mht"]).exits(1).says(limit);
    for command in ["unpack", "archive", "compose"] {
        sandbox.run(&[command, "in.mht", "-o", "out"]).exits(1).says(limit);
    }
    assert_eq!(sandbox.names(""), ["in.mht"]);
}

/// A file that takes no room on the disk.
fn hollow(sandbox: &Sandbox, name: &str, size: u64) {
    File::create(sandbox.path(name)).unwrap().set_len(size).unwrap();
}

#[test]
fn a_file_over_2_gib_is_not_read() {
    let sandbox = Sandbox::new();
    hollow(&sandbox, "in.mht", (2 << 30) + 1);
    assert_refused(&sandbox, "limit of 2 GiB");
}

#[test]
fn a_file_of_too_many_parts_is_not_read() {
    assert_refused(Sandbox::new().write("in.mht", multipart("mixed", &["\nx"; 100_001])), "limit of 100,000 parts");
    assert_eq!(mhtmail::Archive::parse(multipart("mixed", &["\nx"; 100_000])).unwrap().parts().count(), 100_001);
}

#[test]
fn nesting_past_256_levels_is_not_read() {
    let nested = |depth| {
        (0..depth).map(|n| format!("Content-Type: multipart/mixed; boundary=b{n}\n\n--b{n}\n")).collect::<String>()
    };
    assert_refused(Sandbox::new().write("in.mht", nested(257)), "limit of 256 levels");
    assert_eq!(mhtmail::Archive::parse(nested(256) + "\nx").unwrap().root().unwrap().depth(), 256);
    let styled = html_part("", &format!("<style>{}", "a{".repeat(100_000)));
    assert_refused(Sandbox::new().write("in.mht", styled), "limit of 256 levels");
}

#[test]
fn a_huge_base_is_not_repeated_for_every_reference() {
    let base = format!("http://example.org/{}/", "a".repeat(100_000));
    let links = "<a href=b>".repeat(1000);
    for file in
        [html_part(&format!("Content-Location: {base}"), &links), html_part("", &format!("<base href={base}>{links}"))]
    {
        let archive = mhtmail::Archive::parse(file).unwrap();
        assert!(archive.files().next().unwrap().unwrap().1.len() < 20_000);
    }
}

#[test]
fn a_site_past_a_limit_is_refused_before_anything_is_written() {
    let sandbox = Sandbox::new();
    sandbox.write("film.html", "<video src=film.mp4>");
    hollow(&sandbox, "film.mp4", 1600 << 20);
    hollow(&sandbox, "long.html", (16 << 20) + 1);
    for (page, limit) in [("film.html", "limit of 2 GiB"), ("long.html", "limit of 16 MiB")] {
        assert_eq!(sandbox.run(&["archive", page, "-o", "-"]).exits(1).says(limit).stdout, "");
    }
    let site = (0..100_001).fold(Assets::new(), |site, n| site.with_file(&format!("{n}.html"), "x"));
    assert_eq!(ArchiveBuilder::from_folder(site, "").write(std::io::sink()).unwrap_err().kind(), ErrorKind::Limit);
}
