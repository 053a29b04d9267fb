//! Markdown or HTML to mail that is right in every client.

mod address;
mod archive;
mod assets;
mod attachment;
mod charset;
mod check;
mod content;
mod css;
mod error;
mod html;
mod limits;
mod message;
mod mime;
#[cfg(feature = "smtp")]
pub mod smtp;

pub use address::Mailbox;
pub use archive::*;
pub use assets::Assets;
pub use attachment::Attachment;
pub use check::*;
pub use content::Content;
pub use error::{Error, ErrorKind, Severity, Warning};
pub use message::*;
