//! Any text as Markdown: a refusal, or HTML without the signs that rendering uses on the way.
#![no_main]

use mhtmail::{Assets, Format, ReadOptions, Renderer};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(mut document) = ReadOptions::new().format(Format::Markdown).front_matter(false).read(text.as_bytes()) else {
        return;
    };
    document.set("theme", ["none"]).unwrap();
    let Ok(content) = Renderer::new(Assets::new()).render(&document) else { return };
    let signs = ['\u{fdd0}', '\u{fdd1}', '\u{fdd2}'];
    assert!(text.contains(signs) || text.contains("&#") || !(content.html() + &content.text()).contains(signs));
});
