//! How goroutines are stored.

use std::ops::Range;

use super::{Ancestor, Awaited, GoroutineId, Labels, Trace};

/// Rows, and the tables that they refer to. The side tables are sorted by row.
#[derive(Debug, Clone, Default)]
pub(crate) struct Table {
    pub rows: Vec<Row>,
    pub traces: Vec<Trace>,
    pub labels: Vec<Labels>,
    pub pointers: Vec<Pointer>,
    pub ancestors: Vec<(u32, Box<[Ancestor]>)>,
    pub awaited: Box<[(u32, Awaited)]>,
    /// By row. It can be shorter than `rows`.
    pub texts: Vec<Text>,
    /// The estimated bytes of the traces, labels, ancestors and texts. Only a dump counts them.
    pub other_size: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Row {
    pub who: Who,
    pub trace: u32,
    /// Zero when the header has none.
    pub minutes: u32,
    /// One more than the index, or zero.
    pub labels: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Who {
    One { id: GoroutineId, parent: Option<GoroutineId> },
    Many { count: u64 },
}

/// An argument that looks like a pointer and that Go did not mark as stale. A small one is a file
/// descriptor, and 0 stands for a stale receiver.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pointer {
    pub row: u32,
    pub frame: u32,
    pub address: u64,
}

#[derive(Debug, Clone)]
pub(crate) enum Text {
    Held(Box<str>),
    /// The bytes of a [`Spool`](crate::Spool).
    Spooled(Range<u64>),
}

impl Default for Text {
    fn default() -> Self {
        Self::Held(Box::default())
    }
}
