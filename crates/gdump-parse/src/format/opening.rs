//! The lines that open something: a goroutine, a record, a report or a whole dump.

use super::traceback::header;
use super::{crash, delve, profile_text, race};
use crate::model::Producer;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Opening<'a> {
    Goroutine {
        id: u64,
        bracket: &'a [u8],
    },
    Goleak {
        id: u64,
        state: &'a [u8],
    },
    Delve {
        id: u64,
    },
    /// `runtime stack:`, the frames of a thread rather than a goroutine.
    RuntimeStack,
    Crash,
    NextThread,
    ToolHeading(Producer),
    ProfileHeading {
        name: &'a [u8],
        total: Option<u64>,
    },
    Record,
    Race,
}

impl Opening<'_> {
    /// Whether text can be cut just before this line and the parts scanned apart.
    pub fn is_safe_cut(self) -> bool {
        matches!(
            self,
            Self::Goroutine { .. }
                | Self::Goleak { .. }
                | Self::Delve { .. }
                | Self::Record
                | Self::Race
        )
    }
}

/// What a trimmed line opens, if anything.
#[inline]
pub(crate) fn opening(line: &[u8]) -> Option<Opening<'_>> {
    match header::id(line) {
        Ok((bracket, id)) => Some(Opening::Goroutine { id, bracket }),
        Err(_) => rare_opening(line),
    }
}

fn rare_opening(line: &[u8]) -> Option<Opening<'_>> {
    Some(match line {
        b"runtime stack:" => Opening::RuntimeStack,
        b"-----" => Opening::NextThread,
        b"Spec Goroutine" => Opening::ToolHeading(Producer::Ginkgo),
        _ if line.starts_with(race::HEADING.as_bytes()) => Opening::Race,
        _ if line.ends_with(b"found unexpected goroutines:") => {
            Opening::ToolHeading(Producer::Goleak)
        }
        _ if crash::kind(line).is_some() => Opening::Crash,
        _ if profile_text::record_start(line).is_ok() => Opening::Record,
        _ => {
            if let Ok((_, (id, state))) = header::goleak(line) {
                Opening::Goleak { id, state }
            } else if let Ok((_, id)) = delve::header(line) {
                Opening::Delve { id }
            } else {
                let (_, (name, total)) = profile_text::heading(line).ok()?;
                Opening::ProfileHeading { name, total }
            }
        }
    })
}
