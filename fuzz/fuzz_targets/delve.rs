//! Delve's `goroutines -t`.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    gdump_fuzz::read_after(b"  Goroutine 1 - User: ", data);
});
