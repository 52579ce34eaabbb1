//! Reports of the race detector.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    gdump_fuzz::read_after(b"WARNING: DATA RACE\n", data);
});
