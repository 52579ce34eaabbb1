//! A dump in the formats of other tools.
//!
//! Each function writes the goroutines that pass a filter, and fails only if writing does.

mod dot;
mod folded;
mod ndjson;
mod pprof;
mod traceback;

pub use self::dot::dot;
pub use self::folded::folded;
pub use self::ndjson::ndjson;
pub use self::pprof::pprof;
pub use self::traceback::{spooled_traceback, traceback};
