//! Findings about a message.
