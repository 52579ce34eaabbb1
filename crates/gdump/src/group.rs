//! Duplicate goroutines, collapsed.

use std::sync::Arc;

use gdump_parse::{Elision, Frame, GoroutineId, WaitClass};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::account::Account;
use crate::code::Snippet;

/// Goroutines with the same state, functions, lines and creation site.
///
/// A [`View`](crate::View) can group more coarsely. The state, frames and creator are then those of
/// the commonest stack.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Group {
    /// A short hash that is the same in every run, release and process of the same build.
    pub id: String,
    /// How many goroutines there are.
    pub count: u64,
    /// The bare wait reason.
    pub state: Option<String>,
    /// The kind of wait, whatever the Go version calls it.
    pub class: WaitClass,
    /// The shortest and longest wait, if any goroutine shows minutes. One that shows none counts as 0.
    pub wait_minutes: Option<WaitRange>,
    /// The ids, ascending. Profiles have none.
    pub goroutine_ids: Vec<GoroutineId>,
    /// Every printed frame, innermost first.
    pub frames: Arc<[Frame]>,
    /// The `go` statement that started the goroutines.
    pub created_by: Option<Frame>,
    /// The function that tells this group from others, shortened.
    pub name: String,
    /// Whose code each of the frames is.
    pub origins: Vec<Origin>,
    /// The gap in the frames of a very deep stack.
    pub elided: Option<Elision>,
    /// The library object that the goroutines belong to, such as `informer`.
    pub thing: Option<String>,
    /// Whether the catalog knows this wait as normal.
    pub idle: bool,
    /// How many of the goroutines are marked `(leaked)`, by the runtime or by gdump's own proof.
    pub leaked: u64,
    /// What the process's memory says that they wait on, such as `chan int (8 of 8)` or a file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub waits_on: Option<String>,
    /// The addresses of the locks that they wait for, where the dump shows them. Of very many
    /// locks only some are listed, and a fleet lists none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub locks: Vec<String>,
    /// How many goroutines carry each pprof label, as `key=value`. Only the commonest 20 are listed.
    pub labels: IndexMap<String, u64>,
    /// How the goroutines are accounted for. If they differ, this is the most worrying account.
    #[serde(default)]
    pub account: Account,
    /// How the analysis judged them, if the view asked for that.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub why: Vec<String>,
    /// Whether the goroutines are the runtime's own, or the ones that took the dump.
    #[serde(default)]
    pub housekeeping: bool,
    /// The code at the innermost frame that the program's source has, if that was given.
    #[serde(default)]
    pub code: Option<Box<Snippet>>,
}

/// A range of waits, in minutes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct WaitRange {
    /// The shortest.
    pub min: u32,
    /// The longest.
    pub max: u32,
}

/// Whose code a frame is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Origin {
    /// The program's own.
    Application,
    /// A dependency's.
    Library,
    /// The Go runtime's or the standard library's, or a wrapper that the compiler made.
    Standard,
    /// A value from a later release, in a report that was read.
    #[serde(other)]
    Other,
}

/// How many of one library object a process has.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ThingCount {
    /// The object, in the singular: `informer`.
    pub name: String,
    /// How many there are.
    pub count: u64,
    /// How many goroutines they have, those of their parts included.
    pub goroutines: u64,
    /// The values of `thing` in the groups of those goroutines.
    #[serde(default)]
    pub parts: Vec<String>,
}

/// The workers of one work queue.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Controller {
    /// Its reconciler's type, if a stack shows it.
    pub name: Option<String>,
    /// How many of its workers have an item.
    pub busy: u64,
    /// How many wait for one.
    pub free: u64,
}

impl Group {
    /// The longest wait, or 0.
    pub fn longest_wait(&self) -> u32 {
        self.wait_minutes.map_or(0, |range| range.max)
    }

    /// The innermost frame of the program's own code.
    pub fn application_frame(&self) -> Option<&Frame> {
        self.frames.get(self.origins.iter().position(|origin| *origin == Origin::Application)?)
    }

    /// A copy that is cheap however large the group is.
    pub(crate) fn without_ids(&self) -> Self {
        Self {
            why: Vec::new(),
            id: self.id.clone(),
            state: self.state.clone(),
            goroutine_ids: Vec::new(),
            frames: self.frames.clone(),
            created_by: self.created_by.clone(),
            name: self.name.clone(),
            origins: self.origins.clone(),
            thing: self.thing.clone(),
            waits_on: self.waits_on.clone(),
            locks: Vec::new(),
            labels: self.labels.clone(),
            code: self.code.clone(),
            ..*self
        }
    }

    pub(crate) fn shortest_wait(&self) -> u32 {
        self.wait_minutes.map_or(0, |range| range.min)
    }
}

/// `4h33m-4h41m`, or `up to 12m` if some goroutines show no minutes.
impl std::fmt::Display for WaitRange {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        use crate::display::duration;
        match *self {
            Self { min, max } if min == max => f.write_str(&duration(max)),
            Self { min: 0, max } => write!(f, "up to {}", duration(max)),
            Self { min, max } => write!(f, "{}-{}", duration(min), duration(max)),
        }
    }
}
