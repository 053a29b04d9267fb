//! Sends from an async app. The client blocks, so it works on the runtime's blocking threads.
//!
//! ```sh
//! cargo run --example send_async -- smtp://localhost:2525 you@example.com ada@example.org grace@example.org
//! ```

use std::env;

use mhtmail::smtp::{Client, Receipt};
use mhtmail::{Assets, Document, Mailbox, Message, Renderer};
use tokio::task;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let args: Vec<String> = env::args().skip(1).collect();
    let [server, from, recipients @ ..] = &args[..] else {
        println!("usage: send_async SERVER_URL FROM TO...");
        return Ok(());
    };
    let mut client = Client::new(server)?;
    if client.needs_password() {
        client = client.password(env::var("SMTP_PASSWORD")?);
    }
    let mut tasks = Vec::new();
    for to in recipients {
        // A clone has a connection of its own.
        tasks.push((to, tokio::spawn(welcome(client.clone(), from.parse()?, to.parse()?))));
    }
    for (to, task) in tasks {
        println!("{to}: {}", task.await??.reply());
    }
    Ok(())
}

/// Dropping this future does not stop a send that has begun, so no message is cut off in the middle.
async fn welcome(mut client: Client, from: Mailbox, to: Mailbox) -> Result<Receipt> {
    task::spawn_blocking(move || {
        let content =
            Renderer::new(Assets::new()).render(&Document::markdown("# Welcome\n\nYour account is ready.")?)?;
        let message = Message::builder(content).from(from).to(to).build()?;
        Ok(client.send(&message)?)
    })
    .await?
}
