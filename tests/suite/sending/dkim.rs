//! Signatures, checked by a plain reading of RFC 6376 that shares no code with the signer.

use aws_lc_rs::signature::{ED25519, RSA_PKCS1_2048_8192_SHA256, UnparsedPublicKey};
use base64_simd::STANDARD;
use mhtmail::Dkim;
use sha2::{Digest, Sha256};

use super::client::builder;
use super::{send_to, with_note};
use crate::support::Sandbox;
use crate::support::server::Server;

const SIGN: [&str; 4] = ["--dkim-key", "key.pem", "--dkim-selector", "mail"];

/// Writes key.pem, and gives its DNS record.
fn keygen(sandbox: &Sandbox, algorithm: &str) -> String {
    let args = ["dkim", "keygen", "--domain", "example.com", "--algorithm", algorithm, "-o", "key.pem", "--json"];
    sandbox.run(&args).ok().json()["value"].as_str().unwrap().to_owned()
}

fn tag(tags: &str, name: &str) -> String {
    let tags: String = tags.split_whitespace().collect();
    tags.split(';').find_map(|tag| tag.strip_prefix(name)?.strip_prefix('=')).unwrap().to_owned()
}

fn squeezed(line: &str) -> String {
    let mut line = line.replace('\t', " ");
    while line.contains("  ") {
        line = line.replace("  ", " ");
    }
    line.trim_end_matches(' ').to_owned()
}

fn verifies(message: &str, record: &str) -> bool {
    let (head, body) = message.split_once("\r\n\r\n").unwrap();
    let head = head.replace("\r\n ", " ").replace("\r\n\t", " ");
    let field = |(name, value): (&str, &str)| (name.to_lowercase(), squeezed(value).trim_start().to_owned());
    let mut fields: Vec<_> = head.lines().map(|line| field(line.split_once(':').unwrap())).collect();
    let mut take = |name: &str| Some(fields.remove(fields.iter().rposition(|field| field.0 == name)?));
    let tags = take("dkim-signature").unwrap().1;
    let names = tag(&tags, "h").to_lowercase();
    let mut signed: String =
        names.split(':').filter_map(take).map(|(name, value)| format!("{name}:{value}\r\n")).collect();
    let unsigned =
        |tag: &str| if tag.trim().starts_with("b=") { tag[..=tag.find('=').unwrap()].into() } else { tag.into() };
    signed += &format!("dkim-signature:{}", tags.split(';').map(unsigned).collect::<Vec<String>>().join(";"));

    let body = body.split("\r\n").map(squeezed).collect::<Vec<_>>().join("\r\n");
    let body_hash = Sha256::digest(format!("{}\r\n", body.trim_end_matches("\r\n")));
    let decode = |text: String| STANDARD.decode_to_vec(text).unwrap();
    let (key, signature) = (decode(tag(record, "p")), decode(tag(&tags, "b")));
    let result = match &*tag(&tags, "a") {
        "rsa-sha256" => UnparsedPublicKey::new(&RSA_PKCS1_2048_8192_SHA256, key).verify(signed.as_bytes(), &signature),
        _ => UnparsedPublicKey::new(&ED25519, key).verify(&Sha256::digest(&signed), &signature),
    };
    result.is_ok() && decode(tag(&tags, "bh")) == body_hash[..] && tag(&tags, "c") == "relaxed/relaxed"
}

#[test]
fn a_newsletter_verifies_as_received_and_covers_both_unsubscribe_headers() {
    for algorithm in ["rsa", "ed25519"] {
        let (server, sandbox) = (Server::start(), Sandbox::new());
        let record = keygen(&sandbox, algorithm);
        let head = "from: news@example.com\nto: a@example.org\nbcc: b@example.org\nunsubscribe: https://example.com/u";
        sandbox.write("note.md", format!("---\n{head}\none-click: true\n---\n# News\n\n.\n\nOf  the week\n"));
        assert!(!send_to(&sandbox, &server.url(), &SIGN).ok().stderr.contains("align"));

        let mail = server.mails()[0].mail();
        let names = tag(&mail.header("DKIM-Signature").unwrap(), "h");
        assert!(names.contains(":List-Unsubscribe:") && names.contains(":List-Unsubscribe-Post:"));
        assert!(verifies(&mail.raw, &record));
        assert!(!verifies(&mail.raw.replace("week", "year"), &record));
        assert!(!verifies(&mail.raw.replace("example.com/u", "example.org/u"), &record));
        assert!(!verifies(&format!("From: other@example.com\r\n{}", mail.raw), &record));
    }
}

#[test]
fn any_subject_and_body_verify_and_signing_again_replaces_the_signature() {
    let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(5));
    let record = keygen(&sandbox, "ed25519");
    let dkim = Dkim::new(sandbox.read("key.pem"), "mail").unwrap();
    for _ in 0..100 {
        let mut text =
            |pieces: &[&str]| (0..random.usize(..90)).map(|_| *random.choice(pieces).unwrap()).collect::<String>();
        let (subject, body) =
            (text(&["a", "word", " ", "  ", "é", ";"]), text(&["a", " ", "\t", "\n", "\n\n", "é", "."]));
        let signed = dkim.sign(builder(&format!("```\n{body}\n```")).subject(&subject).build().unwrap()).unwrap();
        assert!(verifies(&String::from_utf8(signed.to_bytes()).unwrap(), &record), "{subject:?} {body:?}");
        assert!(dkim.sign(signed.clone()).unwrap().to_bytes() == signed.to_bytes());
    }
}

#[test]
fn a_signing_domain_of_another_organisation_gets_a_warning() {
    let sandbox = with_note();
    keygen(&sandbox, "ed25519");
    for (signing, from, is_aligned) in [
        ("Example.COM", "a@news.example.com", true),
        ("mail.example.com", "a@news.example.com", true),
        ("grün.example", "a@grün.example", true),
        ("example.org", "a@example.com", false),
        ("one.example", "a@two.example", false),
    ] {
        let run = sandbox.run(&[&["compose", "note.md", "--dkim-domain", signing, "--from", from], &SIGN[..]].concat());
        assert_eq!(!run.ok().stderr.contains("does not align"), is_aligned, "{signing}");
    }
}

#[test]
fn keygen_prints_a_record_that_dns_takes_and_replaces_no_key() {
    let sandbox = Sandbox::new();
    let args = ["dkim", "keygen", "--domain", "example.com"];
    let line = sandbox.run(&args).ok().stdout.clone();
    assert!(line.starts_with("mhtmail._domainkey.example.com. IN TXT \"v=DKIM1; k=rsa; p=MIIB"), "{line}");
    assert!(line.split('"').all(|piece| piece.len() <= 255));
    let key = sandbox.read("mhtmail.example.com.pem");
    #[cfg(unix)]
    crate::accounts::assert_private(&sandbox.path("mhtmail.example.com.pem"));
    sandbox.run(&args).exits(1).says("never replaced");
    assert_eq!(sandbox.read("mhtmail.example.com.pem"), key);
    sandbox.run(&["dkim", "keygen"]).exits(2).says("--domain");
    sandbox
        .run(&["dkim", "keygen", "--domain", "example.com", "--selector", "../a"])
        .exits(1)
        .says("not a DKIM selector");
}

#[test]
fn a_bad_key_sends_nothing_and_a_draft_is_not_signed() {
    let (server, sandbox) = (Server::start(), with_note());
    send_to(&sandbox, &server.url(), &SIGN).exits(1).says("key.pem: cannot read");
    keygen(&sandbox, "ed25519");
    sandbox.run(&[&["compose", "note.md", "--draft"], &SIGN[..]].concat()).ok();
    assert_eq!(sandbox.mail("note.eml").header("DKIM-Signature"), None);
    send_to(sandbox.write("key.pem", "v=DKIM1; p=abc"), &server.url(), &SIGN).exits(1).says("not a private key");
    assert_eq!(server.count("CONNECT"), 0);
}
