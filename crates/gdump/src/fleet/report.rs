//! What `gdump fleet --format json` prints, as types.

use gdump_parse::Warning;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::finding::Finding;
use crate::group::{Group, WaitRange};
use crate::verdict::{Health, Verdict};

/// What many processes share, and where they differ.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FleetReport {
    /// See [`SCHEMA_VERSION`](crate::SCHEMA_VERSION).
    pub schema_version: u32,
    /// Whether anything is wrong.
    pub verdict: Verdict,
    /// The findings of all processes, with equal ones merged, most important first.
    pub findings: Vec<FleetFinding>,
    /// The programs, the one with the most processes first.
    pub programs: Vec<ProgramReport>,
    /// What was cut, damaged or unreadable. The caller, who did the reading, fills this in.
    pub warnings: Vec<Warning>,
}

/// A finding, and the processes of one program that have it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FleetFinding {
    /// The finding of the worst of them. Its groups are the program's.
    #[serde(flatten)]
    pub finding: Finding,
    /// The program's index in `programs`.
    pub program: usize,
    /// The names of the processes, the worst first.
    pub processes: Vec<String>,
    /// How many goroutines the first of those processes has in each of the finding's groups.
    #[serde(default)]
    pub counts: IndexMap<String, u64>,
}

/// The processes that run one program.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ProgramReport {
    /// The folder of its `main.main` if that says anything, else its module.
    pub name: String,
    /// Its processes, in input order.
    pub processes: Vec<Process>,
    /// The places where their goroutines wait, those with the most first.
    pub groups: Vec<FleetGroup>,
    /// How many goroutines the filter hid.
    pub hidden: u64,
}

/// One process of a fleet.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Process {
    /// The name of its input, with the line if the dump is not the input's first.
    pub name: String,
    /// How many goroutines it has.
    pub goroutines: u64,
    /// Its own verdict.
    pub health: Health,
    /// Whether it has far more of something than its siblings do.
    pub outlier: bool,
}

/// One place where goroutines wait, across the processes of a program.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FleetGroup {
    /// The first stack seen there. Its count and waits are of all processes, and it has no ids.
    #[serde(flatten)]
    pub group: Group,
    /// How many processes have goroutines there.
    pub processes: u64,
    /// How many a process typically has.
    pub median: u64,
    /// The most that one process has.
    pub max: u64,
    /// How many each of the program's processes has, in their order and before any filter.
    #[serde(default)]
    pub counts: Vec<u64>,
    /// How long those have waited, in the same order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waits: Vec<Option<WaitRange>>,
}
