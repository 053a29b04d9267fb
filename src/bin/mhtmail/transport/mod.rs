//! Choosing where messages go.
