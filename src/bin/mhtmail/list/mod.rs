//! Reading lists of recipients.
