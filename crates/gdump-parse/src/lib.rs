//! Reads Go goroutine dumps, goroutine profiles and race reports out of whatever text holds them.
//!
//! Most programs want the `gdump` crate, which re-exports this one and adds the analysis.
//!
//! ```
//! let log = "12:00:01 web | goroutine 7 [chan send, 5 minutes]:
//! 12:00:01 web | main.reply(0xc000012345)
//! 12:00:01 web |     /src/main.go:31 +0x25
//! ";
//! let contents = gdump_parse::parse(log)?;
//! let goroutine = contents.dumps[0].goroutines().next().unwrap();
//! assert_eq!(goroutine.wait_minutes(), Some(5));
//! assert_eq!(goroutine.trace().frames()[0].function(), "main.reply");
//! # Ok::<(), gdump_parse::ReadError>(())
//! ```

mod assemble;
mod binary;
mod blocks;
mod decode;
mod error;
mod format;
mod grammar;
mod gzip;
mod limits;
mod log_lines;
#[doc(hidden)]
pub mod mark;
mod model;
mod newest_first;
mod pipeline;
#[doc(hidden)]
pub mod pprof;
mod provenance;
mod reader;
mod route;
mod search;
mod spool;
mod survey;
mod unwrap;

pub use error::ReadError;
#[doc(hidden)]
pub use gzip::{Inflated, is_gzip};
pub use limits::{Limit, Limits};
pub use model::{
    Address, Ancestor, Awaited, Channel, Contents, Crash, CrashKind, Dump, Elision, Format, Frame,
    Goroutine, GoroutineId, Labels, LockCall, LockReport, LockTrouble, LogLine, Position, Producer,
    Race, RaceAccess, Timestamp, Trace, WaitClass, Warning, WarningKind,
};
pub use reader::{Reader, parse, parse_file};
#[doc(hidden)]
pub use spool::Spool;
