//! Dumps inside other text, read in blocks of any size.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let block_size = 1 << (data.len() % 14);
    gdump_fuzz::read_with(gdump_parse::Reader::new().block_size(block_size), data);
});
