//! Reads Go goroutine dumps and says what is wrong.
//!
//! ```
//! # let dump = "goroutine 9 [chan send, 12 minutes]:\nmain.reply()\n\t/src/main.go:31 +0x25\n\
//! # main.serve()\n\t/src/main.go:20 +0x25\ncreated by main.main in goroutine 1\n\t/src/main.go:12 +0x1d\n";
//! for dump in gdump::parse(dump)?.dumps {
//!     for finding in gdump::analyze(dump).findings() {
//!         println!("{}: {}", finding.severity, finding.title);
//! #       assert_eq!(finding.rule, "blocked-send");
//!     }
//! }
//! # Ok::<(), gdump::ReadError>(())
//! ```
//!
//! # How the types fit together
//!
//! | Step | With the defaults | Configured | Gives |
//! |---|---|---|---|
//! | Read | [`parse`], [`parse_file`] | [`Reader`] | [`Contents`]: [`Dump`]s of [`Goroutine`]s, [`Race`]s, [`Warning`]s |
//! | Analyse | [`analyze`] | [`Analyzer`], with a [`Config`] and your own [`Rule`]s | an [`Analysis`]: [`Group`]s, a [`Graph`](graph::Graph), [`Chain`]s, [`Finding`]s, [`Accounts`], [`Suspect`]s, a [`Verdict`] |
//! | Look closer | | a [`View`] with a [`Filter`] | a [`DumpReport`], which serializes |
//! | Gate a test suite | [`leaks`] | [`Analyzer::leaks`] | an [`Analysis`] of the goroutines that are left over |
//! | Compare over time | [`compare::diff`] | [`compare::Series`] | a [`compare::DiffReport`] |
//! | Explore each of several dumps | [`compare::by_process`] | [`compare::Series::into_analyses`] | an [`Analysis`] of each, the latest judged with the others |
//! | Compare processes | | [`fleet::Fleet`] | a [`fleet::FleetReport`] |
//!
//! The `gdump-report` crate writes a report as text, Markdown, HTML or JSON, and `gdump-source`
//! adds the program's Go source as evidence.
//!
//! From any goroutine you can reach its group, its parent and its children:
//!
//! ```
//! let text = "goroutine 1 [select]:\nmain.main()\n\t/m.go:9 +0x1\n\n\
//!     goroutine 7 [sleep]:\nmain.tick()\n\t/m.go:20 +0x1\ncreated by main.main in goroutine 1\n\t/m.go:8 +0x1\n";
//! let analysis = gdump::analyze(gdump::parse(text)?.dumps.remove(0));
//! let ticker = analysis.goroutine(gdump::GoroutineId::new(7).unwrap()).unwrap();
//! let main = analysis.parent_of(ticker).unwrap();
//! assert_eq!(analysis.group_of(main).name, "main.main");
//! # Ok::<(), gdump::ReadError>(())
//! ```
//!
//! The library never prints, exits or panics on input. Only reading uses threads, and
//! [`Reader::threads`] turns that off, as `GoSource::threads` does for the source.
//!
//! # Features
//!
//! - `petgraph-0_8` gives access to the raw graph, for petgraph's algorithms.
//! - `schemars-1` implements `JsonSchema` for the reports.

// Each module uses only those before it in `docs/architecture.md`; a test holds them to that.
mod account;
mod analysis;
mod analyzer;
mod baseline;
mod catalog;
pub mod code;
pub mod compare;
mod config;
mod config_file;
pub mod display;
mod evidence;
mod finding;
pub mod fleet;
mod gate;
pub mod graph;
mod group;
mod infer;
mod names;
mod report;
mod rules;
pub mod secrets;
mod snapshot;
#[cfg(feature = "unstable-stages")]
#[doc(hidden)]
pub mod stages;
mod triage;
mod tuning;
mod verdict;
mod view;

pub use account::{Account, Accounts, Suspect};
pub use analysis::{Analysis, Chain, Rule};
pub use analyzer::{Analyzer, analyze};
pub use baseline::Baseline;
pub use catalog::FunctionPattern;
pub use config::{Config, ConfigError};
pub use finding::{Basis, Finding, FindingKind, Severity, Step};
pub use gate::leaks;
pub use gdump_parse::{
    Address, Ancestor, Awaited, Channel, Contents, Crash, CrashKind, Dump, Elision, Format, Frame,
    Goroutine, GoroutineId, Labels, Limit, Limits, LockCall, LockReport, LockTrouble, LogLine,
    Position, Producer, Race, RaceAccess, ReadError, Reader, Timestamp, Trace, WaitClass, Warning,
    WarningKind, parse, parse_file,
};
pub use group::{Controller, Group, Origin, ThingCount, WaitRange};
pub use report::{Comparison, DumpReport, Report, WaitBucket};
pub use rules::{RuleInfo, rules};
#[doc(hidden)]
pub use snapshot::SHORT_PAUSE_GOROUTINES;
pub use verdict::{Health, SCHEMA_VERSION, Verdict};
pub use view::{Filter, GroupBy, Sort, TreeNode, View};
