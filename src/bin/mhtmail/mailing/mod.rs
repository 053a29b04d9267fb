//! Running a mailing.
