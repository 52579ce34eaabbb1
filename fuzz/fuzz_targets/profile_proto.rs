//! The protobuf profile. The opening is its sample type.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    gdump_fuzz::read_after(b"\x0a\x04\x08\x01\x10\x02", data);
});
