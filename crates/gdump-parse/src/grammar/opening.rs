//! The lines that open something: a goroutine, a record, a report or a whole dump.

use super::panicparse::{self, Bucket};
use super::{
    crash, delve, go_deadlock, header, headless, leak_check, pprof_traces, profile_text, race,
};
use crate::mark::Mark;
use crate::model::{LockTrouble, Producer};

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
    LockReport(LockTrouble),
    Bucket(Bucket<'a>),
    /// `3 instances of:`, above a stack.
    Instances(u64),
    /// `3 goroutines [select]:`, above a stack.
    Counted {
        count: u64,
        bracket: &'a [u8],
    },
    /// What `gdump extract` says of the next dump.
    Mark,
    /// The rule above a sample of `pprof -traces`.
    SampleRule,
    /// The column titles of `pprof -top`.
    TopColumns,
    DelveTotal(u64),
    RaceTotal(u64),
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
                | Self::LockReport(_)
                | Self::Bucket(_)
                | Self::Instances(_)
                | Self::Counted { .. }
                | Self::SampleRule
        )
    }
}

/// What a trimmed line opens, if anything.
#[inline(always)]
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
        _ if line.starts_with(pprof_traces::RULE.as_bytes()) => Opening::SampleRule,
        _ if line.starts_with(pprof_traces::TOP_COLUMNS.as_bytes()) => Opening::TopColumns,
        [b'#', ..] if Mark::parse(line).is_ok() => Opening::Mark,
        [b'0'..=b'9' | b'-', ..] => return counted_opening(line),
        _ => return worded_opening(line),
    })
}

fn counted_opening(line: &[u8]) -> Option<Opening<'_>> {
    if profile_text::record_start(line).is_ok() {
        Some(Opening::Record)
    } else if let Ok((b"", bucket)) = panicparse::bucket(line) {
        Some(Opening::Bucket(bucket))
    } else if let Ok((b"", count)) = leak_check::instances(line) {
        Some(Opening::Instances(count))
    } else if let Ok((bracket, count)) = headless::counted_header(line)
        && header::bracket(bracket)
            .is_ok_and(|(rest, it)| rest.is_empty() && it.ending == header::Ending::Colon)
    {
        Some(Opening::Counted { count, bracket })
    } else {
        None
    }
}

fn worded_opening(line: &[u8]) -> Option<Opening<'_>> {
    Some(if let Ok((_, (id, state))) = header::goleak(line) {
        Opening::Goleak { id, state }
    } else if let Ok((_, id)) = delve::header(line) {
        Opening::Delve { id }
    } else if let Ok((b"", total)) = delve::total(line) {
        Opening::DelveTotal(total)
    } else if let Ok((b"", total)) = race::total(line) {
        Opening::RaceTotal(total)
    } else if let Ok((_, trouble)) = go_deadlock::heading(line) {
        Opening::LockReport(trouble)
    } else if let Ok((_, name)) = pprof_traces::sample_type(line) {
        Opening::ProfileHeading { name, total: None }
    } else {
        let (_, (name, total)) = profile_text::heading(line).ok()?;
        Opening::ProfileHeading { name, total }
    })
}
