//! `compose` and `new`: what is read, what is written, and what is refused.

mod front_matter;
mod headers;
mod output;
mod starters;
