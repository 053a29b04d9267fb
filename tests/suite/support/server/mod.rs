//! An SMTP server on loopback, with a switch for each fault.
