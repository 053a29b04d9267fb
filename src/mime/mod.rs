//! The encodings that mail and archives share.

mod blob;
pub(crate) mod encode;
pub(crate) mod header;

pub(crate) use blob::{Blob, Text, Wire};
