//! Tests of mailings.
