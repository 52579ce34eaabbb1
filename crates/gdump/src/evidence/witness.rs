//! The four questions that every source of evidence is asked.

use gdump_parse::Address;

use super::signal::Sign;
use super::waiters::Pair;
use crate::snapshot::{GroupRef, Members};

/// A source of evidence. It answers only the questions that it knows about.
pub(crate) trait Witness {
    /// Whether a group's goroutines are getting anywhere.
    fn progress(&self, _group: GroupRef<'_>) -> Progress {
        Progress::Unknown
    }

    /// Adds what it knows of the object that a group waits on.
    fn waits_on(&self, _group: GroupRef<'_>, _awaited: &mut Awaited) {}

    /// The signs that a group holds the lock which some goroutines wait for, or that it cannot.
    fn holds(&self, _pair: &Pair<'_>) -> Vec<Sign> {
        Vec::new()
    }

    /// The signs that a group is the one to end any other wait.
    fn can_end(&self, _pair: &Pair<'_>) -> Vec<Sign> {
        Vec::new()
    }
}

/// What is known of the object that a group waits on.
#[derive(Debug, Clone, Default)]
pub(crate) struct Awaited {
    /// One for each goroutine that shows one.
    pub addresses: Vec<Address>,
    /// The first pointer that the waiting function was called with.
    pub receiver: Option<Address>,
    /// Its name in the source: `Stock.mu`.
    pub name: Option<String>,
    /// Whether the goroutines are known to wait there once, and not in a loop.
    pub is_awaited_once: bool,
    /// Whether they are known to be a generator, or in a select that a timer or a context can end.
    pub may_rest: bool,
}

/// Whether goroutines are getting anywhere. Each variant says which of a group it is true of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Progress {
    Unknown,
    Moving,
    /// They are where they were in the dump before, which may be only seconds old.
    Unmoved(Members),
    /// They have waited for longer than work in hand takes.
    Stalled(Members),
    /// Nothing can wake them.
    Never(Members),
}

impl Progress {
    /// What two witnesses say together. A sign of trouble is never outweighed.
    pub fn combine(self, other: Self) -> Self {
        let strength = |progress: Self| match progress {
            Self::Unknown => 0,
            Self::Moving => 1,
            Self::Unmoved(_) => 2,
            Self::Stalled(_) => 3,
            Self::Never(_) => 4,
        };
        if strength(other) > strength(self) { other } else { self }
    }

    pub fn is_never(self) -> bool {
        matches!(self, Self::Never(_))
    }
}
