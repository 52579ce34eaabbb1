//! Writes the reports of the [`gdump`] crate in the formats that the `gdump` command prints.
//!
//! [`text`], [`markdown`], [`html`], [`github`] and [`json`] each write a finished report, and [`export`] writes
//! a dump for other tools. None of them changes a finding. This writes what `gdump summarize` does:
//!
//! ```
//! # let text = "goroutine 1 [sleep]:\nmain.main()\n\t/src/main.go:9 +0x1d\n";
//! let report = gdump::Analyzer::new().report(gdump::parse(text)?, &gdump::View::default());
//! let mut out = Vec::new();
//! gdump_report::text::summary(&report, &gdump_report::text::Style::default(), &mut out)?;
//! assert!(out.starts_with(b"input: 1 goroutine"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Text from a dump is escaped in every text format, so a function name or a panic message cannot
//! inject markup into a page or control characters into a terminal.

pub mod export;
pub mod github;
pub mod html;
pub mod json;
pub mod markdown;
mod phrases;
pub mod text;
