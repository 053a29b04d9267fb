//! Embeds an image that is in no file, such as a chart that the program drew, and prints the message.

use mhtmail::{Assets, Document, Message, Renderer};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let chart: &[u8] = include_bytes!("../templates/starters/note/chart.png");
    let renderer = Renderer::new(Assets::new().with_file("chart.png", chart));
    let content = renderer.render(&Document::markdown("# This week\n\n![Orders for each day](chart.png)")?)?;
    let message =
        Message::builder(content).from("reports@example.com".parse()?).to("ada@example.org".parse()?).build()?;
    Ok(message.write_eml(std::io::stdout())?)
}
