//! Sending over SMTP.
