#![no_main]

#[allow(dead_code)]
#[path = "../tests/verify/parsers.rs"]
mod parsers;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| parsers::source(bytes));
