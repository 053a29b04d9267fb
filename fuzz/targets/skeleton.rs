//! A template, a NUL and a value: the cache changes nothing, and no marker is left in the result.
#![no_main]

use mhtmail::{Assets, Document, Renderer, Template};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (source, value) = text.split_once('\0').unwrap_or((text, "x"));
    let Ok(mut document) = Document::markdown(source) else { return };
    document.set("theme", ["none"]).unwrap();
    let renderer = Renderer::new(Assets::new().with_file("part.md", "*{{ v }}*\n"));
    let Ok(used) = Template::new(&renderer, &document) else { return };
    let row = |value: &str| serde_json::json!({ "v": value, "all": [value, "b"], "n": 5 });
    let _ = used.render(&row("https://example.com/"));
    let fresh = Template::new(&renderer, &document).unwrap();
    let [cached, uncached] = [used, fresh].map(|template| {
        let content = template.render(&row(value)).ok()?;
        Some([content.html(), content.text(), content.subject().to_owned()].concat())
    });
    assert_eq!(cached, uncached);
    let starts_marker = |bytes: &[u8]| bytes.starts_with(b"7z") && bytes[2..].iter().all(u8::is_ascii_hexdigit);
    assert!(text.contains("7z") || !cached.unwrap_or_default().as_bytes().windows(18).any(starts_marker));
});
