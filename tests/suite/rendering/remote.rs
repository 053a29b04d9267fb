use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::{Sandbox, png};

/// The server's URL, and how many requests it has had.
fn serve() -> (String, Arc<AtomicUsize>) {
    let (listener, requests) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(AtomicUsize::new(0)));
    let (url, counted) = (format!("http://{}", listener.local_addr().unwrap()), requests.clone());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            counted.fetch_add(1, Ordering::SeqCst);
            let head: Vec<_> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let (status, body) = match head[0].split(' ').nth(1).unwrap() {
                "/a.png" => ("200 OK", png(8, 8, 0)),
                "/moved" => ("302 Found\r\nLocation: /a.png", Vec::new()),
                "/loop" => ("302 Found\r\nLocation: /loop", Vec::new()),
                "/page" => ("200 OK", b"<html>".to_vec()),
                "/huge" => ("200 OK", vec![0; 40 << 20]),
                _ => ("404 Not Found", Vec::new()),
            };
            let head = format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
            let _ = stream.write_all(head.as_bytes()).and_then(|()| stream.write_all(&body));
        }
    });
    (url, requests)
}

#[test]
fn nothing_is_fetched_unless_asked_and_never_from_a_value() {
    let (sandbox, (url, requests)) = (Sandbox::new(), serve());
    let mail =
        sandbox.compose("a.html", format!("<html><link rel=stylesheet href={url}/a.css><img src={url}/a.png>"), &[]);
    assert!(mail.images().is_empty() && mail.html().contains(&format!("{url}/a.png")));
    assert!(
        sandbox
            .compose("a.md", "![]({{ u }})", &["--fetch-remote", "--var", &format!("u={url}/a.png")])
            .images()
            .is_empty()
    );
    assert_eq!(requests.load(Ordering::SeqCst), 0);
}

#[test]
fn fetching_embeds_an_image_or_says_why_not() {
    let (sandbox, (url, _)) = (Sandbox::new(), serve());
    let mail = sandbox.compose("a.md", format!("![]({url}/a.png) ![]({url}/moved)"), &["--fetch-remote"]);
    assert_eq!(mail.images().iter().map(|(_, bytes)| bytes.to_vec()).collect::<Vec<_>>(), [png(8, 8, 0)]);
    for (path, words) in [("loop", "redirect"), ("page", "not an image"), ("huge", "limit"), ("gone", "404")] {
        sandbox
            .try_compose("a.md", format!("![]({url}/{path})"), &["--fetch-remote"])
            .exits(1)
            .says("a.md:1")
            .says(words);
    }
}
