//! The `debug=1` profile.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    gdump_fuzz::read_after(b"goroutine profile: total 28\n", data);
});
