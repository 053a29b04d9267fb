//! `inspect` and `unpack` on files as other programs write them.

use serde_json::json;

use super::{assert_has, attached, html_part, multipart, png_part, text_of};
use crate::support::{Sandbox, png};

fn unpacked(file: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::new();
    let run = sandbox.write("in.mht", file).run(&["unpack", "in.mht", "-o", "out", "--quiet"]);
    assert_eq!(run.ok().stderr, "");
    sandbox
}

fn mail() -> String {
    let related = multipart(
        "related",
        &[&html_part("", "<img src=cid:logo@x><img src=cid:gone>"), &png_part("Content-ID: <logo@x>", 1)],
    );
    let alternative = multipart("alternative", &["Content-Type: text/plain\n\nHello", &related]);
    let mixed = multipart("mixed", &[&alternative, &attached("a.pdf", "one"), &attached("a.pdf", "two")]);
    format!("Subject: =?utf-8?Q?Caf=C3=A9?=\nReceived: a\nreceived: b\n{mixed}")
}

#[test]
fn inspect_shows_headers_the_tree_and_broken_references() {
    let sandbox = Sandbox::new();
    let shown = sandbox.write("in.eml", mail()).run(&["inspect", "in.eml"]).ok().stdout.clone();
    let pieces = ["Subject: Café\n", "\n    multipart/related\n      text/html", "38 B  (root)", "<logo@x>", "5 parts"];
    assert_has(&shown, &pieces);
    assert_has(&shown, &["index.html:1: `cid:gone` leads nowhere"]);

    let json = sandbox.run_with_input(&["inspect", "-", "--json"], mail()).ok().json();
    assert_eq!((&json["headers"]["Subject"], &json["headers"]["Received"]), (&json!("Café"), &json!("a\nb")));
    let parts = json["parts"].as_array().unwrap();
    assert_eq!(parts.iter().map(|part| part["root"] == true).collect::<Vec<_>>(), [false, true, false, false, false]);
    let pdf = json!({"type": "application/octet-stream", "size": 3, "content_id": null, "location": null, "filename": "a.pdf", "root": false});
    assert_eq!((&parts[4], &parts[2]["content_id"]), (&pdf, &json!("logo@x")));
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let noise = "=?utf-8?Q?=1B]0;x=07=C2=9B=0D=0Aforged=E2=80=AE?=";
    let page = html_part(&format!("Content-Location: {noise}"), "<img src='\x1b[2J\u{9b}'>");
    let sandbox = Sandbox::new();
    sandbox.write("in.mht", format!("Subject: {noise}\n{}", multipart("related", &[&page, &attached(noise, "x")])));
    for args in
        [&["inspect", "in.mht"][..], &["inspect", "in.mht", "--json"], &["unpack", "in.mht", "-o", "out", "--json"]]
    {
        let run = sandbox.run(args);
        let all = [&*run.ok().stdout, &run.stderr].concat();
        assert!(!all.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{202e}'), "{all:?}");
        assert!(!all.contains("\nforged"));
    }
}

#[test]
fn a_mail_unpacks_with_its_attachments_beside_it() {
    let sandbox = Sandbox::new();
    sandbox.write("in.eml", mail()).run(&["unpack", "in.eml", "-o", "new/out"]).ok().says("`cid:gone` leads nowhere");
    assert_eq!(sandbox.names("new"), ["out"]);
    assert_eq!(sandbox.names("new/out"), ["a-2.pdf", "a.pdf", "files", "index.html", "message.txt"]);
    assert_eq!([text_of(&sandbox, "new/out/a.pdf"), text_of(&sandbox, "new/out/a-2.pdf")], ["one", "two"]);
    assert_has(&text_of(&sandbox, "new/out/index.html"), &["src=\"files/part2.png\""]);
    assert_eq!(sandbox.read("new/out/files/part2.png"), png(4, 4, 1));
    sandbox.run(&["unpack", "in.eml", "-o", "new/out"]).exits(1).says("not empty");
}

#[test]
fn references_resolve_as_each_producer_means_them() {
    let cases = [
        ("", "cid:a@b", "Content-ID: a@b"),
        ("", "CID:a%40b", "Content-ID: <A@B>"),
        ("", "image1", "Content-Location: image1"),
        ("", "cid:css-1@blink", "Content-Location: cid:css-1@blink"),
        ("Content-Location: http://example.org/a/", "../i m.png", "Content-Location: http://example.org/i%20m.png"),
        ("Content-Location: http://example.org/a/p", "files/i.png", "Content-Location: files/i.png"),
        ("Content-Base: http://example.org/a/", "i.png?v=1", "Content-Location: http://example.org/a/\n i.png?v=1"),
        (
            "Content-Location: file:///C:/A1/Hey.htm",
            "Hey.files/I.png",
            "Content-Location: file:///c:/A1/Hey.files/i.png",
        ),
        ("Content-Location: C:\\docs\\a.htm", "img\\i.png", "Content-Location: C:\\docs\\img\\i.png"),
        ("", "mhtml:file://C:\\a.mht!http://example.org/i", "Content-Location: http://example.org/i"),
    ];
    for (page_headers, url, image_headers) in cases {
        let file = multipart(
            "related",
            &[&png_part(image_headers, 5), &html_part(page_headers, &format!("<img src='{url}'>"))],
        );
        for file in [file.replace('\n', "\r\n"), file] {
            let sandbox = unpacked(file);
            let page = text_of(&sandbox, "out/index.html");
            let path = page.split("src=").nth(1).unwrap().split(['"', '\'']).nth(1).unwrap();
            assert!(path.ends_with(".png"), "{url}: {page}");
            assert_eq!(sandbox.read(&format!("out/{}", path.replace("%20", " "))), png(4, 4, 5), "{url}");
        }
    }
}

#[test]
fn start_names_the_root_and_another_index_gives_way() {
    let first = html_part("Content-Location: http://example.org/index.html", "<a href=sub/b.html#x>first</a>");
    let second =
        html_part("Content-ID: b\nContent-Location: http://example.org/sub/b.html", "<a href=../>second</a><a href=c>");
    let sandbox = unpacked(multipart("related; start=\"<b>\"", &[&first, &second]));
    assert_has(&text_of(&sandbox, "out/index.html"), &["\"index-2.html\">second", "\"http://example.org/sub/c\""]);
    assert_has(&text_of(&sandbox, "out/index-2.html"), &["\"index.html#x\">first"]);
}

#[test]
fn any_charset_unpacks_as_utf_8() {
    let cases = [
        ("text/html; charset=gb2312", "<p>", encoding_rs::GBK, "你好"),
        ("text/html", "<meta charset=shift_jis>", encoding_rs::SHIFT_JIS, "日本語"),
        ("text/html; charset=macintosh", "<p>", encoding_rs::MACINTOSH, "déjà"),
        ("text/plain; charset=iso-2022-jp", "", encoding_rs::ISO_2022_JP, "日本語"),
    ];
    for (media_type, start, encoding, text) in cases {
        let sandbox = unpacked(encoding.encode(&format!("Content-Type: {media_type}\n\n{start}{text}")).0);
        assert_has(&text_of(&sandbox, "out/index.html"), &[text, "charset=\"utf-8\""]);
    }
}

#[test]
fn no_name_leaves_the_folder_or_replaces_another_part() {
    let sandbox = Sandbox::new();
    let (absolute, long) = (sandbox.path("escaped").display().to_string(), "é".repeat(400));
    let names = [
        "../escaped",
        &absolute,
        "..\\\\escaped",
        "..",
        ".",
        "index.html",
        "INDEX.HTML",
        "a",
        "a/b",
        "A/b",
        "a-2",
        ".bashrc",
        "con.txt",
        "x:y",
        &long,
        "%2e%2e/%2e%2e%2fescaped",
        &"d/".repeat(400),
    ];
    let mut parts = vec![html_part("", "root")];
    for (n, name) in names.iter().enumerate() {
        parts.push(attached(name, &format!("attached {n}")));
        parts.push(format!("Content-Type: application/octet-stream\nContent-Location: {name}\n\nlocated {n}"));
    }
    sandbox.write("in.mht", multipart("related", &parts.iter().map(|part| &**part).collect::<Vec<_>>()));
    let json = sandbox.run(&["unpack", "in.mht", "-o", "deep/out", "--json"]).ok().json();
    assert_eq!((sandbox.names(""), sandbox.names("deep")), (vec!["deep".into(), "in.mht".into()], vec!["out".into()]));
    let files: Vec<_> = json["files"].as_array().unwrap().iter().map(|name| name.as_str().unwrap()).collect();
    assert_eq!(files.len(), parts.len());
    for (file, part) in files.iter().zip(&parts) {
        assert!(text_of(&sandbox, &format!("deep/out/{file}")).ends_with(part.rsplit('\n').next().unwrap()), "{file}");
        assert!(
            file.split('/').all(|name| !name.starts_with(['.']) && !name.starts_with("con."))
                && !file.contains([':', '\\'])
        );
        assert_eq!(files.iter().filter(|other| other.eq_ignore_ascii_case(file)).count(), 1, "{file}");
    }
}

#[test]
fn a_file_cut_anywhere_gives_what_it_has() {
    let (whole, sandbox) = (mail(), Sandbox::new());
    sandbox.write("in.eml", &whole[..whole.find("two").unwrap() + 1]);
    sandbox.run(&["unpack", "in.eml", "-o", "out"]).ok().says("in.eml: the file is cut short");
    assert_eq!(text_of(&sandbox, "out/a-2.pdf"), "t");
    for end in "Subject:".len()..whole.len() {
        let archive = mhtmail::Archive::parse(&whole[..end]).unwrap();
        assert_eq!(archive.files().collect::<Result<Vec<_>, _>>().unwrap()[0].0, "index.html");
        mhtmail::ArchiveBuilder::from_archive(archive).write(std::io::sink()).unwrap();
    }
}

#[test]
fn a_mail_with_no_page_gets_a_list_of_its_files() {
    let sandbox = unpacked(multipart("mixed", &[&attached("my scan.pdf", "x")]));
    assert_has(&text_of(&sandbox, "out/index.html"), &["href=\"my%20scan.pdf\""]);
}

#[test]
fn other_formats_are_refused_by_name() {
    let sandbox = Sandbox::new();
    let cases: [(&str, &[u8], &str); 4] = [
        ("old.mht", b".WAF\0\0\x0b\0", "WAFF"),
        ("page.webarchive", b"bplist00\xd1\x01\x02", "Safari"),
        ("page.mht", b"<html><p>Hello", "not a web archive"),
        ("empty.eml", b"", "not a web archive"),
    ];
    for (name, bytes, cause) in cases {
        sandbox.write(name, bytes).run(&["inspect", name]).exits(1).says(name).says(cause);
        for command in ["unpack", "archive", "compose"] {
            sandbox.run(&[command, name, "-o", "out"]).exits(1).says(cause);
        }
    }
    assert!(!sandbox.path("out").exists());
}

#[test]
fn fragments_that_an_archive_cannot_reach_come_back() {
    let (sandbox, page) = (Sandbox::new(), "<video src=\"a.mp4#t=9\" poster=\"a.png\"><a href=\"a.pdf#page=2\">");
    sandbox.write("index.html", page).write("a.mp4", "x").write("a.png", "x").write("a.pdf", "x");
    sandbox.run(&["archive", "index.html", "-o", "in.mht"]).ok();
    assert_has(&sandbox.mail("in.mht").html(), &["a.mp4\""]);
    assert_has(&text_of(&unpacked(sandbox.read("in.mht")), "out/index.html"), &[page]);
}

/// These files were written by version 0.1.0, and are never made again.
#[test]
fn the_archives_of_the_first_version_still_open() {
    let fixtures: [&[u8]; 2] = [
        include_bytes!("../../fixtures/archive/0.1.0-location.mht"),
        include_bytes!("../../fixtures/archive/0.1.0-cid.mht"),
    ];
    for fixture in fixtures {
        let sandbox = unpacked(fixture);
        assert_eq!(sandbox.names("out"), ["index.html", "logo.png", "site.css", "trips"]);
        assert_eq!(sandbox.names("out/trips"), ["lake.html", "川.html"]);
        assert_has(&text_of(&sandbox, "out/index.html"), &["\"trips/lake.html#route\"", "\"trips/%E5%B7%9D.html\""]);
        assert!(!text_of(&sandbox, "out/index.html").contains("target"));
        assert_has(&text_of(&sandbox, "out/trips/川.html"), &["川下り", "\"../index.html\""]);
        assert_has(&text_of(&sandbox, "out/site.css"), &["url(logo.png)"]);
        assert_eq!(image::load_from_memory(&sandbox.read("out/logo.png")).unwrap().width(), 8);
    }
}

#[test]
fn the_manual_lists_every_warning_code() {
    let mut codes = std::collections::BTreeSet::new();
    let pattern = format!("{}/src/archive/**/*.rs", glob::Pattern::escape(env!("CARGO_MANIFEST_DIR")));
    for file in glob::glob(&pattern).unwrap().flatten() {
        let source = std::fs::read_to_string(file).unwrap();
        codes.extend(source.split("Warning::new(").skip(1).map(|rest| rest.split('"').nth(1).unwrap().to_owned()));
    }
    let (_, section) = include_str!("../../../docs/archives.md").split_once("## Warnings").unwrap();
    let rows = section.lines().take_while(|line| !line.starts_with("## "));
    assert_eq!(codes, rows.filter_map(|row| Some(row.strip_prefix("| `")?.split('`').next()?.to_owned())).collect());
}

#[test]
fn parts_share_a_folder_only_if_their_locations_do() {
    let locations = ["a/1.png", "b/1.png", "a/2.png?to=b/c", "A/1.png", "%61/3.png", "//example.com/a/1.png"];
    let mut parts = vec![html_part("Content-Location: http://example.org/", "x")];
    parts.extend(locations.map(|location| png_part(&format!("Content-Location: {location}"), 1)));
    let archive = mhtmail::Archive::parse(multipart("related", &parts.iter().map(|part| &**part).collect::<Vec<_>>()));
    let names: Vec<_> = archive.unwrap().files().skip(1).map(|file| file.unwrap().0).collect();
    assert_eq!(names, ["a/1.png", "b/1.png", "a/2.png", "A-2/1.png", "a/3.png", "example.com/a/1.png"]);
}
