//! Seeded property tests: `archive` then `unpack` loses nothing, and no damage makes the reader panic.

use std::collections::HashMap;

use fastrand::Rng;
use mhtmail::{Archive, ArchiveBuilder, Assets, Links, Shell};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use url::Url;

const NAMES: [&str; 10] = ["a", "A", "two words", "日本", "é", "100%", "a#b", "q&a", "index", "it's (new)"];
const WORDS: [&str; 12] =
    ["=", "=20", " ", "\t", "\n", "\n.", "\nFrom ", "\n--=_archive", "日本語", "🎈", "word", "&amp;"];
const FRAGMENTS: [&str; 5] = ["", "", "#end", "#見出し", "#a b@c"];

struct Page {
    path: String,
    text: String,
    /// The number of a page, and a fragment.
    links: Vec<(usize, &'static str)>,
    image: usize,
}

struct Site {
    pages: Vec<Page>,
    images: Vec<(String, Vec<u8>)>,
}

fn pick<'a>(rng: &mut Rng, from: &[&'a str]) -> &'a str {
    from[rng.usize(..from.len())]
}

fn paths(rng: &mut Rng, ending: &str) -> Vec<String> {
    let path = |rng: &mut Rng| (0..rng.usize(1..4)).map(|_| pick(rng, &NAMES)).collect::<Vec<_>>().join("/") + ending;
    let mut paths: Vec<_> = (0..rng.usize(1..7)).map(|_| path(rng)).collect();
    paths.sort();
    paths.dedup();
    paths
}

fn encode(path: &str) -> String {
    path.split('/').map(|name| utf8_percent_encode(name, NON_ALPHANUMERIC).to_string()).collect::<Vec<_>>().join("/")
}

fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8().unwrap().into_owned()
}

impl Site {
    fn random(rng: &mut Rng) -> Self {
        let bytes = |rng: &mut Rng| (0..rng.usize(..400)).map(|_| rng.u8(..)).collect();
        let images: Vec<_> = paths(rng, ".png").into_iter().map(|path| (path, bytes(rng))).collect();
        let paths = paths(rng, ".html");
        let page = |path: &String| Page {
            path: path.clone(),
            text: (0..rng.usize(..90)).map(|_| pick(rng, &WORDS)).collect(),
            links: (0..rng.usize(..5)).map(|_| (rng.usize(..paths.len()), pick(rng, &FRAGMENTS))).collect(),
            image: rng.usize(..images.len()),
        };
        Self { pages: paths.iter().map(page).collect(), images }
    }

    fn assets(&self, rng: &mut Rng) -> Assets {
        let mut assets = self.images.iter().fold(Assets::new(), |all, (path, bytes)| all.with_file(path, &bytes[..]));
        for (number, page) in self.pages.iter().enumerate() {
            // Now and then a page is too large to be copied for its fragments.
            let padding = " ".repeat(if rng.u8(..40) == 0 { 300_000 } else { 0 });
            let mut url = |path: &str| {
                let start = if rng.bool() { "/".into() } else { "../".repeat(page.path.matches('/').count()) };
                start + &encode(path) + pick(rng, &["", "", "?v=1"])
            };
            let mut html = format!("<title>{number}</title><pre>{}</pre>{padding}", page.text);
            html += &format!("<img src=\"{}\">", url(&self.images[page.image].0));
            for (to, fragment) in &page.links {
                html += &format!("<a href=\"{}{fragment}\">x</a>", url(&self.pages[*to].path));
            }
            assets = assets.with_file(&page.path, html);
        }
        assets
    }
}

fn between<'a>(text: &'a str, start: &'a str, end: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(start).skip(1).map(move |rest| rest.split(end).next().unwrap())
}

#[test]
fn archive_then_unpack_keeps_text_bytes_and_targets() {
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let site = Site::random(rng);
        let (start, mut file) = (rng.usize(..site.pages.len()), Vec::new());
        let builder = ArchiveBuilder::from_folder(site.assets(rng), "").start(&site.pages[start].path);
        let builder = builder.links([Links::Location, Links::Cid][rng.usize(..2)]);
        builder.shell([Shell::Auto, Shell::Always, Shell::Never][rng.usize(..3)]).write(&mut file).unwrap();
        let archive = Archive::parse(file).unwrap();
        assert_eq!(archive.broken_references().unwrap(), [], "seed {seed}");

        let files: HashMap<_, _> = archive.files().map(Result::unwrap).collect();
        let html = |path: &str| String::from_utf8(files[path].clone()).unwrap().replace("\r\n", "\n");
        let number = |path: &str| between(&html(path), "<title>", "<").next().unwrap().parse::<usize>().unwrap();
        let pages: Vec<_> = files.keys().filter(|path| path.ends_with(".html")).collect();
        assert_eq!((pages.len(), number("index.html")), (site.pages.len(), start), "seed {seed}");
        for path in pages {
            let (page, html) = (&site.pages[number(path)], html(path));
            let follow = |url: &str| {
                let url = Url::parse(&format!("file:///out/{}", encode(path))).unwrap().join(url).unwrap();
                let fragment = url.fragment().map(|fragment| format!("#{}", decode(fragment)));
                (decode(url.path().strip_prefix("/out/").unwrap()), fragment.unwrap_or_default())
            };
            assert_eq!(between(&html, "<pre>", "</pre>").next().unwrap(), page.text, "seed {seed}");
            let (image, _) = follow(between(&html, "src=\"", "\"").next().unwrap());
            assert_eq!(files[&image], site.images[page.image].1, "seed {seed}");
            let links: Vec<_> = between(&html, "href=\"", "\"").map(follow).collect();
            let links: Vec<_> = links.iter().map(|(path, fragment)| (number(path), &**fragment)).collect();
            assert_eq!(links, page.links, "seed {seed}");
            assert!(!html.contains("mhtmail") && !html.contains("target"), "seed {seed}");
        }
    }
}

#[test]
fn a_damaged_archive_that_can_be_read_can_be_unpacked_and_converted() {
    let whole = include_bytes!("../../fixtures/archive/0.1.0-cid.mht");
    let noise =
        ["\r\n", "\r\n\r\n", "--", "=", "\"", "<", "../", "\0", "é", "=?utf-8?Q?=0A?=", ":", "%", "*", ";", " "];
    for seed in 0..300 {
        let (rng, mut bytes) = (&mut Rng::with_seed(seed), whole.to_vec());
        for _ in 0..rng.usize(1..30) {
            let at = rng.usize(..bytes.len());
            bytes.splice(at..bytes.len().min(at + rng.usize(..12)), pick(rng, &noise).bytes());
        }
        let Ok(archive) = Archive::parse(bytes) else { continue };
        assert!(archive.files().all(|file| file.is_ok_and(|(path, _)| !path.contains("../"))), "seed {seed}");
        assert!(!archive.to_document(Assets::new()).unwrap().0.has("to"), "seed {seed}");
        let mut converted = Vec::new();
        ArchiveBuilder::from_archive(archive).write(&mut converted).unwrap();
        crate::support::Mail::parse(converted);
    }
}
