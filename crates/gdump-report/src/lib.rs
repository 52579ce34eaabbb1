//! Writes the reports of the [`gdump`] crate. One module a format; none of them analyses anything.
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
//! Text from a dump stays text in every format: it is escaped, and no control character passes.

pub mod export;
pub mod html;
pub mod json;
pub mod markdown;
mod phrases;
pub mod text;
