//! Sends one message, and tells the four outcomes apart.
//!
//! ```sh
//! SMTP_PASSWORD=… cargo run --example send -- smtps://you@example.com@smtp.example.com you@example.com ada@example.org
//! ```

use std::env;
use std::error::Error;

use mhtmail::smtp::{Client, Outcome};
use mhtmail::{Assets, Document, Message, Renderer};

fn main() -> Result<(), Box<dyn Error>> {
    let Ok([server, from, to]) = <[String; 3]>::try_from(env::args().skip(1).collect::<Vec<_>>()) else {
        println!("usage: send SERVER_URL FROM TO");
        return Ok(());
    };
    let document = Document::markdown("# Your order has left\n\nIt should reach you by **Friday**.")?;
    let content = Renderer::new(Assets::new()).render(&document)?;
    let message = Message::builder(content).from(from.parse()?).to(to.parse()?).build()?;

    let mut client = Client::new(&server)?;
    if client.needs_password() {
        client = client.password(env::var("SMTP_PASSWORD")?);
    }
    let receipt = client.send(&message).map_err(|error| match error.outcome() {
        Outcome::Failed => format!("refused for good: {error}"),
        Outcome::Pending => format!("not sent, and safe to try again: {error}"),
        _ => format!("it may have been sent, so do not repeat it unasked: {error}"),
    })?;
    println!("sent: {}", receipt.reply());
    Ok(())
}
