//! Any bytes as a list: a refusal, or rows that have a cell for each column.
#![no_main]
#![allow(dead_code, unused_imports)]

#[path = "../../src/bin/mhtmail/failure.rs"]
mod failure;
#[path = "../../src/bin/mhtmail/list/mod.rs"]
mod list;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(list) = list::List::from_bytes(bytes, list::Options::default()) else { return };
    for row in (0..list.len()).filter_map(|index| list.row(index).ok()) {
        assert!(list.columns.names().all(|(_, place)| place < row.cells.len()));
    }
});
