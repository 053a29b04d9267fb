//! Any text as a mailbox: a refusal, or one that reads back as itself.
#![no_main]

use mhtmail::Mailbox;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (name, address) = text.split_once('\n').unwrap_or(("", text));
    for mailbox in [text.parse(), Mailbox::new(name, address)].into_iter().flatten() {
        let again: Mailbox = mailbox.to_string().parse().unwrap();
        assert_eq!((again.name(), again.address()), (mailbox.name(), mailbox.address()));
        assert!(!mailbox.address().contains(char::is_control));
    }
});
