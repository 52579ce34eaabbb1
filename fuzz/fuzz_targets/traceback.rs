//! Tracebacks and crash headings, with the layouts of goleak and Ginkgo.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    gdump_fuzz::read_after(b"goroutine 1 [running]:\n", data);
});
