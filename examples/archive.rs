//! Packs a small site into one .mht file, and reads it back.
//!
//!     cargo run --example archive -- club.mht

use std::error::Error;
use std::fs::File;
use std::io::BufWriter;

use mhtmail::{Archive, ArchiveBuilder, Assets};

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).map_or_else(|| std::env::temp_dir().join("club.mht"), Into::into);

    // For a site on disk, use `Assets::folder("site")`.
    let site = Assets::new()
        .with_file("index.md", "# Rowing club\n\nSee [when we meet](about/hours.md#winter).")
        .with_file("about/hours.md", "# Hours\n\n## Summer\n\nAt six.\n\n## Winter\n\nAt eight. [Home](../)");
    for warning in ArchiveBuilder::from_folder(site, "").write(BufWriter::new(File::create(&path)?))? {
        eprintln!("warning: {warning}");
    }

    let archive = Archive::read(File::open(&path)?)?;
    println!("{} is {:?}, and holds:", path.display(), archive.header("subject").unwrap_or_default());
    for file in archive.files() {
        let (name, bytes) = file?;
        println!("  {name} ({} bytes)", bytes.len());
    }
    Ok(())
}
