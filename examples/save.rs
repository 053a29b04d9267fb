//! Saves a message as `hello.eml`, which any mail client opens.

use mhtmail::{Assets, Document, Message, Renderer};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let document = Document::markdown("# Your order has left\n\nIt should reach you on **Thursday**.")?;
    let content = Renderer::new(Assets::new()).render(&document)?;
    let message =
        Message::builder(content).from("Shop <shop@example.com>".parse()?).to("ada@example.org".parse()?).build()?;
    message.write_eml(std::fs::File::create("hello.eml")?)?;
    println!("Wrote hello.eml");
    Ok(())
}
