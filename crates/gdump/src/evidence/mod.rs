//! What is known and how: typed signals, and the witnesses that give them.

mod history;
mod minutes;
mod rings;
mod runtime;
mod signal;
mod source;
mod stacks;
mod waiters;

pub(crate) use self::history::{GroupHistory, History, Trend};
pub(crate) use self::minutes::Minutes;
pub(crate) use self::runtime::RuntimeMarks;
pub(crate) use self::signal::{Basis, Signal, Support};
pub(crate) use self::source::{SourceCode, taking};
pub(crate) use self::stacks::Stacks;
pub(crate) use self::waiters::{Relation, Waiters};
use crate::snapshot::{GroupRef, Members};

/// A source of evidence. It answers only the questions that it knows about.
pub(crate) trait Witness {
    /// Whether a group's goroutines are getting anywhere.
    fn progress(&self, _group: GroupRef<'_>) -> Progress {
        Progress::Unknown
    }

    /// Whether a group holds the lock that some goroutines wait for.
    fn holds(&self, _holder: GroupRef<'_>, _waiters: &Waiters<'_>) -> Stance {
        Stance::Unknown
    }
}

/// Whether goroutines are getting anywhere. Each variant says which of a group it is true of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Progress {
    Unknown,
    Moving,
    /// They are where they were in the dump before, which may be only seconds old.
    Unmoved(Support, Members),
    /// They have waited for longer than work in hand takes.
    Stalled(Support, Members),
    /// Nothing can wake them.
    Never(Support, Members),
}

impl Progress {
    /// What two witnesses say together. A sign of trouble is never outweighed.
    pub fn combine(self, other: Self) -> Self {
        let strength = |progress: Self| match progress {
            Self::Unknown => (0, None),
            Self::Moving => (1, None),
            Self::Unmoved(support, _) => (2, Some(support.basis)),
            Self::Stalled(support, _) => (3, Some(support.basis)),
            Self::Never(support, _) => (4, Some(support.basis)),
        };
        if strength(other) > strength(self) { other } else { self }
    }

    /// The goroutines that are stalled, or worse.
    pub fn stalled(self) -> Option<Members> {
        match self {
            Self::Stalled(_, members) | Self::Never(_, members) => Some(members),
            _ => None,
        }
    }

    /// Whether the runtime itself says that they are stalled.
    pub fn is_certain(self) -> bool {
        matches!(self, Self::Stalled(support, _) | Self::Never(support, _) if support.basis == Basis::Runtime)
    }
}

/// Whether a group holds a lock.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stance {
    Unknown,
    /// These of its goroutines do, or may.
    Holds(Support, Members),
    CannotHold(Support),
}

impl Stance {
    /// What two witnesses say together: the one with the firmer basis is believed.
    pub fn combine(self, other: Self) -> Self {
        let strength = |stance: Self| match stance {
            Self::Unknown => None,
            Self::Holds(support, _) => Some((support.basis, false)),
            // Being in a method of the very object does not outweigh never having locked it.
            Self::CannotHold(support) if support.basis == Basis::Source => {
                Some((Basis::Address, true))
            }
            Self::CannotHold(support) => Some((support.basis, true)),
        };
        if strength(other) > strength(self) { other } else { self }
    }
}
