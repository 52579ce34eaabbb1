//! Traceback text: pprof's `debug=2`, crashes, goleak and Ginkgo.

mod body;
mod draft;
mod frame_cache;
pub(crate) mod header;
mod header_cache;
pub(crate) mod line;
mod reader;
mod trace_cache;

pub(super) use reader::{Head, TracebackReader};
