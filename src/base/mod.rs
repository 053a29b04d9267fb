//! What every other folder stands on: errors, limits, the cache, markers, decoding text, and reading data.

pub(crate) mod cache;
pub(crate) mod charset;
pub(crate) mod data;
pub(crate) mod error;
pub(crate) mod hex;
pub(crate) mod limits;
pub(crate) mod marker;
pub(crate) mod spelling;
pub(crate) mod terminal;
pub(crate) mod unicode;
pub(crate) mod value;
pub(crate) mod variables;
