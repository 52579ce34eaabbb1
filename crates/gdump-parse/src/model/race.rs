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
    #[serde(skip)]
    pub(crate) text: String,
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
    /// The report as the detector printed it, cleaned, if
    /// [`Reader::keep_text`](crate::Reader::keep_text) was on.
    pub fn text(&self) -> &str {
        &self.text
    }
}

/// Merges reports whose accesses have the same stacks, in either order.
#[derive(Debug, Default)]
pub(crate) struct DistinctRaces(IndexMap<Vec<(String, Vec<u64>)>, Race>);

impl DistinctRaces {
    /// Adds a report, and says whether it is the first of its kind.
    pub fn add(&mut self, race: Race) -> bool {
        let side = |access: &RaceAccess| {
            (access.operation.clone(), access.frames.iter().map(Frame::digest).collect())
        };
        let mut key: Vec<_> = race.accesses.iter().map(side).collect();
        key.sort();
        let Some(known) = self.0.get_mut(&key) else { return self.0.insert(key, race).is_none() };
        let count = known.count + race.count;
        // The streams of one input do not arrive in its order.
        if race.source == known.source && race.position < known.position {
            *known = race;
        }
        known.count = count;
        false
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn into_vec(self) -> Vec<Race> {
        self.0.into_values().collect()
    }
}
