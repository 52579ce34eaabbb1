//! Groups, and the lists that refer to them.

use gdump::compare::DiffGroup;
use gdump::fleet::FleetGroup;
use gdump::{Account, Elision, Group, Origin, Suspect, TreeNode, WaitClass, WaitRange};
use serde::Serialize;

use super::answer::CodeData;
use super::ids::{IdLimit, Ids};
use crate::html::symbols::Symbols;

#[derive(Serialize)]
pub(super) struct GroupData<'a> {
    id: &'a str,
    name: &'a str,
    count: u64,
    state: &'a str,
    class: WaitClass,
    frames: Vec<usize>,
    /// One letter for each frame.
    origins: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    creator: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    wait: Option<Wait>,
    #[serde(flatten)]
    ids: Ids,
    #[serde(skip_serializing_if = "Option::is_none")]
    elided: Option<Elision>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thing: Option<&'a str>,
    account: Account,
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<CodeData>,
    #[serde(skip_serializing_if = "Option::is_none")]
    leaked: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    waits_on: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    locks: &'a [String],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    labels: Vec<(&'a str, u64)>,
    #[serde(flatten)]
    across: Option<Across<'a>>,
}

/// The longest wait, and the range in words.
#[derive(Serialize)]
struct Wait(u32, String);

impl Wait {
    fn new(range: WaitRange) -> Self {
        Self(range.max, range.to_string())
    }
}

/// What a comparison knows about a group.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Across<'a> {
    History { counts: &'a [u64], per_minute: Option<f64>, survivors: Option<u64> },
    Spread { processes: u64, median: u64, max: u64, counts: &'a [u64], waits: Vec<Option<Wait>> },
}

#[derive(Serialize)]
pub(super) struct NodeData<'a> {
    depth: usize,
    name: &'a str,
    group: Option<&'a str>,
    state: Option<&'a str>,
    count: u64,
    total: u64,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    inferred: bool,
    /// Whether the whole dump has one goroutine with this stack, which then has one parent.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    single: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    creator: Option<usize>,
}

#[derive(Serialize)]
pub(super) struct SuspectData<'a> {
    group: &'a str,
    count: u64,
    description: &'a str,
    look_at: Option<usize>,
}

impl<'a> GroupData<'a> {
    pub fn new(group: &'a Group, limit: IdLimit, symbols: &mut Symbols<'a>) -> Self {
        let letter = |origin: &Origin| match origin {
            Origin::Application => 'a',
            Origin::Standard => 's',
            _ => 'l',
        };
        Self {
            id: &group.id,
            name: &group.name,
            count: group.count,
            state: crate::phrases::state(group),
            class: group.class,
            frames: symbols.stack(&group.frames),
            origins: group.origins.iter().map(letter).collect(),
            creator: symbols.optional(&group.created_by),
            wait: group.wait_minutes.map(Wait::new),
            ids: Ids::new(&group.goroutine_ids, limit),
            elided: group.elided,
            thing: group.thing.as_deref(),
            account: group.account,
            code: group.code.as_deref().map(CodeData::new),
            leaked: (group.leaked > 0).then_some(group.leaked),
            waits_on: group.waits_on.as_deref(),
            locks: &group.locks,
            labels: group.labels.iter().map(|(label, &count)| (label.as_str(), count)).collect(),
            across: None,
        }
    }

    pub fn of_diff(followed: &'a DiffGroup, limit: IdLimit, symbols: &mut Symbols<'a>) -> Self {
        let history = Across::History {
            counts: &followed.counts,
            per_minute: followed.per_minute,
            survivors: followed.survivors,
        };
        Self { across: Some(history), ..Self::new(&followed.group, limit, symbols) }
    }

    pub fn of_fleet(shared: &'a FleetGroup, symbols: &mut Symbols<'a>) -> Self {
        let spread = Across::Spread {
            processes: shared.processes,
            median: shared.median,
            max: shared.max,
            counts: &shared.counts,
            waits: shared.waits.iter().map(|range| range.map(Wait::new)).collect(),
        };
        Self { across: Some(spread), ..Self::new(&shared.group, IdLimit::FEWEST, symbols) }
    }
}

impl<'a> NodeData<'a> {
    pub fn new(node: &'a TreeNode, symbols: &mut Symbols<'a>) -> Self {
        Self {
            depth: node.depth,
            name: &node.name,
            group: node.group.as_deref(),
            state: node.state.as_deref(),
            count: node.count,
            total: node.total,
            inferred: node.inferred,
            single: node.goroutine.is_some(),
            creator: symbols.optional(&node.created_by),
        }
    }
}

impl<'a> SuspectData<'a> {
    pub fn new(suspect: &'a Suspect, symbols: &mut Symbols<'a>) -> Self {
        Self {
            group: &suspect.group,
            count: suspect.count,
            description: &suspect.description,
            look_at: symbols.optional(&suspect.look_at),
        }
    }
}
