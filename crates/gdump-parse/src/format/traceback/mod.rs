//! Traceback text: pprof's `debug=2`, crashes, goleak and Ginkgo.

mod body;
mod draft;
mod frame_cache;
mod header_cache;
mod reader;
mod skim;
mod tears;

pub(super) use reader::{Head, TracebackReader};
