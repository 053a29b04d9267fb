//! Signing with DKIM.
