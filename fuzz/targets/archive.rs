//! Any bytes as a .mht or .eml: a refusal, or files whose names stay in their folder and differ.
#![no_main]

use std::collections::HashSet;
use std::path::{Component, Path};

use mhtmail::{Archive, ArchiveBuilder, Message};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Message::from_eml(bytes);
    let Ok(archive) = Archive::parse(bytes) else { return };
    let mut names = HashSet::new();
    for (name, _) in archive.files().flatten() {
        assert!(Path::new(&name).components().all(|step| matches!(step, Component::Normal(_))), "{name}");
        assert!(names.insert(name.to_lowercase()), "{name}");
    }
    let (_, mut written) = (archive.broken_references(), Vec::new());
    if ArchiveBuilder::from_archive(archive).write(&mut written).is_ok() {
        Archive::parse(written).unwrap();
    }
});
