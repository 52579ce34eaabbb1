//! Reports of the race detector.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Frame, Position};

/// Two accesses to the same memory with nothing to order them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Race {
    /// The name of the input that first reported it.
    pub source: String,
    /// Where in that input.
    pub position: Position,
    /// How many reports had these same stacks.
    pub count: u64,
    /// The access that set off the report, then the earlier one.
    pub accesses: Vec<RaceAccess>,
}

/// One side of a [`Race`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct RaceAccess {
    /// `read`, `write`, `atomic read` or `atomic write`.
    pub operation: String,
    /// The address, in hexadecimal.
    pub address: String,
    /// The detector's number for the goroutine, which is not the runtime's id. `None` is `main`.
    pub goroutine: Option<u64>,
    /// The stack of the access, innermost first.
    pub frames: Vec<Frame>,
    /// The stack that started the goroutine.
    pub created_at: Vec<Frame>,
}

impl Race {
    /// Merges reports whose accesses have the same stacks, in either order.
    pub(crate) fn collapse(races: impl Iterator<Item = Self>) -> Vec<Self> {
        let mut distinct: IndexMap<Vec<(String, Vec<u64>)>, Self> = IndexMap::new();
        for race in races {
            let side = |access: &RaceAccess| {
                (access.operation.clone(), access.frames.iter().map(Frame::digest).collect())
            };
            let mut key: Vec<_> = race.accesses.iter().map(side).collect();
            key.sort();
            distinct.entry(key).and_modify(|first| first.count += race.count).or_insert(race);
        }
        distinct.into_values().collect()
    }
}
