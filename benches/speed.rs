//! Times the library's main paths on the showcase example. Run it with `cargo bench`.

use std::error::Error;
use std::hint::black_box;
use std::io::{Cursor, sink};
use std::time::{Duration, Instant};

use mhtmail::{Assets, Content, Document, Message, Renderer, Template};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/showcase");
const SHOWCASE: &str = include_str!("../examples/showcase/showcase.md");
const NOTE: &str = include_str!("../templates/starters/note/note.md");
const CHART: &[u8] = include_bytes!("../templates/starters/note/chart.png");
const GREETING: &str = "\nHello {{ name }}, [your box](https://example.com/box?n={{ n }}) leaves on Thursday.\n";

#[derive(serde::Serialize)]
struct Row {
    n: usize,
    name: &'static str,
}

fn main() -> Result {
    // Bytes after a PNG's end make each row's image another one.
    let tickets = |path: &str| match path.strip_prefix("tickets/") {
        Some(name) => Ok([CHART, name.as_bytes()].concat()),
        None => std::fs::read(format!("{FOLDER}/{path}")),
    };
    let renderer =
        Renderer::new(Assets::from_fn(tickets).with_file("chart.png", CHART).with_file("photo.jpg", photo()?));
    let documents = [
        ("a note", NOTE),
        ("the showcase", SHOWCASE),
        ("a 12-megapixel photo", "From: a@example.com\n\n![](photo.jpg)"),
    ];
    for (name, text) in documents {
        time(name, |_| write(renderer.render(&Document::markdown(text)?)?))?;
    }
    for (name, more) in [("a row", ""), ("a row with its own image", "\n![Ticket](tickets/{{ n }}.png)")] {
        let template = Template::new(&renderer, &Document::markdown(&[SHOWCASE, GREETING, more].concat())?)?;
        time(name, |n| write(template.render(&Row { n, name: "Zoë Sample" })?))?;
    }
    Ok(())
}

fn write(content: Content) -> Result {
    Ok(black_box(Message::builder(content).build()?).write_mbox(sink())?)
}

fn photo() -> Result<Vec<u8>> {
    let (mut rng, mut bytes) = (fastrand::Rng::with_seed(1), Cursor::new(Vec::new()));
    let pixel = |x: u32, y: u32| image::Rgb([x / 20, y / 15, (x + y) / 35].map(|shade| shade as u8 + rng.u8(..40)));
    image::RgbImage::from_fn(4000, 3000, pixel).write_to(&mut bytes, image::ImageFormat::Jpeg)?;
    Ok(bytes.into_inner())
}

/// Prints the median of the runs that fit in two seconds.
fn time(name: &str, mut run: impl FnMut(usize) -> Result) -> Result {
    let (start, mut times) = (Instant::now(), Vec::new());
    while start.elapsed() < Duration::from_secs(2) {
        let before = Instant::now();
        run(times.len())?;
        times.push(before.elapsed());
    }
    times.sort();
    println!("{name:<26} {:>10.1?}  ({} runs)", times[times.len() / 2], times.len());
    Ok(())
}
