//! Estimates the memory that the model takes, for [`Limits::held_size`](crate::Limits::held_size).
//!
//! The figures are the same on any machine and for any number of threads, so a refusal is too.

use super::{Ancestor, Contents, Dump, Frame, Labels, Race, Trace, Warning};

/// A small allocation with what points to it.
const PIECE: u64 = 64;
/// A stack of one dump, besides its frames.
const STACK: u64 = 4 * PIECE;
const DUMP: u64 = 16 * PIECE;
const ROW: u64 = 32;
const POINTER: u64 = 16;
const HANDLE: u64 = 8;
/// Frames are shared, so usual names cost a stack nothing. Longer ones count wherever they stand.
const USUAL_FRAME_BYTES: usize = 512;

pub(crate) fn of_text(text: &str) -> u64 {
    PIECE + text.len() as u64
}

pub(crate) fn of_stack(frames: &[Frame]) -> u64 {
    let of_frame = |frame: &Frame| {
        let bytes = frame.function().len() + frame.file().map_or(0, str::len);
        HANDLE + bytes.saturating_sub(USUAL_FRAME_BYTES) as u64
    };
    STACK + frames.iter().map(of_frame).sum::<u64>()
}

pub(crate) fn of_trace(trace: &Trace) -> u64 {
    let words = trace.state().into_iter().chain(trace.attributes());
    of_stack(trace.frames()) + words.map(of_text).sum::<u64>()
}

pub(crate) fn of_labels(labels: &Labels) -> u64 {
    labels.iter().map(|(key, value)| of_text(key) + of_text(value)).sum()
}

pub(crate) fn of_ancestors(ancestors: &[Ancestor]) -> u64 {
    ancestors.iter().map(|ancestor| of_stack(&ancestor.frames)).sum()
}

pub(crate) fn of_race(race: &Race) -> u64 {
    let stacks = race.accesses.iter().flat_map(|access| [&access.frames, &access.created_at]);
    stacks.map(|frames| of_stack(frames)).sum::<u64>() + of_text(&race.text)
}

pub(crate) fn of_warning(warning: &Warning) -> u64 {
    4 * PIECE + of_text(&warning.source) + of_text(&warning.message)
}

impl Dump {
    /// About how many bytes of memory the dump takes.
    pub fn held_size(&self) -> u64 {
        let table = &self.table;
        let heading = self.crash.iter().flat_map(|it| it.details.iter().chain([&it.message]));
        let lock_report = self.lock_report.as_ref().map_or(0, |report| {
            let calls = report.held.iter().chain(&report.wanted);
            calls.map(|call| of_stack(&call.frames)).sum::<u64>() + of_text(&report.text)
        });
        DUMP + ROW * table.rows.len() as u64
            + POINTER * table.pointers.len() as u64
            + table.other_size
            + lock_report
            + heading.chain(&self.caption).map(|line| of_text(line)).sum::<u64>()
    }
}

impl Contents {
    /// About how many bytes of memory all of this takes.
    pub fn held_size(&self) -> u64 {
        self.dumps.iter().chain(&self.asides).map(Dump::held_size).sum::<u64>()
            + self.races.iter().map(of_race).sum::<u64>()
            + self.warnings.iter().map(of_warning).sum::<u64>()
    }
}
