//! Compiles a template once, and prints a message for each value as an mbox.

use mhtmail::{Assets, Document, Message, Renderer, Template};

const REMINDER: &str = "---
from: Library <desk@example.com>
to: {{ name }} <{{ email }}>
subject: Due on {{ due | date }}
theme: notice
---
Hello {{ name }}, *{{ title }}* is due back on {{ due | date }}.
";

#[derive(serde::Serialize)]
struct Loan {
    name: &'static str,
    email: &'static str,
    title: &'static str,
    due: &'static str,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let template = Template::new(&Renderer::new(Assets::new()), &Document::markdown(REMINDER)?)?;
    let loans = [
        Loan { name: "Example, Ada", email: "ada@example.org", title: "Salt & <Pepper>", due: "2027-01-15" },
        Loan { name: "Zoë Sample", email: "zoe@example.org", title: "C* for *nix", due: "2027-01-22" },
    ];
    for loan in &loans {
        Message::builder(template.render(loan)?).build()?.write_mbox(std::io::stdout())?;
    }
    Ok(())
}
