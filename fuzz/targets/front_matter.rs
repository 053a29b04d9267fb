//! Any bytes as a document: a refusal, or a message whose head has only lines of mail.
#![no_main]

use mhtmail::{Assets, Message, ReadOptions, Renderer};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(mut document) = ReadOptions::new().read(bytes) else { return };
    document.set("theme", ["none"]).unwrap();
    let Ok(content) = Renderer::new(Assets::new().with_file("a.txt", "a")).render(&document) else { return };
    let Ok(message) = Message::builder(content).draft(true).build() else { return };
    for line in String::from_utf8(message.to_bytes()).unwrap().split("\r\n") {
        assert!(line.len() <= 998 && !line.contains(['\r', '\n', '\0']), "{line:?}");
    }
    let wire = String::from_utf8(message.to_bytes()).unwrap();
    assert!(!wire.split("\r\n\r\n").next().unwrap().lines().any(|line| line.to_lowercase().starts_with("bcc:")));
});
