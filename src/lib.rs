//! Markdown or HTML to mail that is right in every client.

mod address;
mod archive;
mod assets;
mod attachment;
mod cache;
mod charset;
mod check;
mod content;
mod css;
mod document;
mod error;
mod html;
mod jinja;
mod limits;
mod marker;
mod message;
mod mime;
mod render;
#[cfg(feature = "smtp")]
pub mod smtp;
mod template;

pub use address::Mailbox;
pub use archive::*;
pub use assets::Assets;
pub use attachment::Attachment;
pub use check::*;
pub use content::Content;
pub use document::{Document, Format, ReadOptions};
pub use error::{Error, ErrorKind, Severity, Warning};
pub use message::*;
pub use render::Renderer;
pub use template::Template;
