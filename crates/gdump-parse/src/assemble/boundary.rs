//! Decides where a goroutine belongs that may not be of the dump being read.
//!
//! The runtime prints the running goroutine first and stops all others. So one that runs opens a
//! dump or stands alone, unless a person has rearranged the text. Only the next one tells which.

use super::builder::Rows;
use super::ending::{is_panicking, logs_own_stack, takes_profile};
use super::open::{Flaws, Open};
use super::preface::Preface;
use crate::model::{GoroutineId, Position, Trace};

/// A goroutine that waits for the next one.
#[derive(Debug)]
pub(super) struct Held {
    pub id: GoroutineId,
    pub row: Rows,
    pub position: Position,
    pub preface: Preface,
    pub flaws: Flaws,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Next<'a> {
    pub id: GoroutineId,
    pub trace: &'a Trace,
    /// Whether other text stands above it.
    pub has_caption: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    /// It is a goroutine like any other.
    Member,
    /// It has taken a new dump.
    First,
    /// It is a stack that the program logged.
    Aside,
    /// It is only a title, and the same header follows.
    Nowhere,
}

impl Held {
    pub fn place(&self, open: Option<&Open>, next: Option<Next<'_>>) -> Place {
        let trace = &self.row.trace();
        let is_repeated = next.is_some_and(|next| next.id == self.id);
        if trace.frames().is_empty() {
            return if is_repeated { Place::Nowhere } else { Place::Member };
        }
        if logs_own_stack(trace) {
            return Place::Aside;
        }

        let has_panicked = is_panicking(trace);
        if let Some(next) = next
            && !next.trace.is_running()
            && !is_repeated
            && open.is_none_or(|open| open.builder.has(next.id) || taker(open) == Some(self.id))
        {
            return if has_panicked && next.has_caption { Place::Aside } else { Place::First };
        }
        if has_panicked {
            return Place::Aside;
        }

        let is_set_apart = match open {
            Some(open) => self.preface.caption.is_some() && has_first_goroutine(open),
            None => next.is_none_or(|next| {
                is_repeated
                    || next.has_caption
                    || takes_profile(next.trace)
                    || logs_own_stack(next.trace)
                    || is_panicking(next.trace)
            }),
        };
        // A program with nothing but `main` has a dump of one goroutine.
        let may_be_whole = takes_profile(trace) || (self.id.is_main() && open.is_none());
        match (is_set_apart, may_be_whole) {
            (false, _) => Place::Member,
            (true, true) => Place::First,
            (true, false) => Place::Aside,
        }
    }
}

/// Whether the dump starts as the runtime starts one, and so has no room for another that runs.
fn has_first_goroutine(open: &Open) -> bool {
    open.dump().crash.is_some() || taker(open).is_some()
}

/// The goroutine that took the dump. If it runs again, it takes another.
fn taker(open: &Open) -> Option<GoroutineId> {
    open.dump().goroutines().next().filter(|first| first.trace().is_running())?.id()
}
