//! The groups that wait, directly or not, for one cause.

use super::level::Concern;
use crate::graph::Graph;
use crate::snapshot::GroupIndex;

#[derive(Debug, Clone)]
pub(crate) struct Chain {
    /// Largest first.
    pub members: Vec<GroupIndex>,
    /// From the main victims to the cause, or once round the cycle. Never empty.
    pub path: Vec<GroupIndex>,
    /// How many groups at the end of the path wait for each other.
    cycle_length: usize,
    pub concern: Concern,
    /// Whether only the earlier dumps make it so worrying.
    pub is_shown_by_series: bool,
}

impl Chain {
    /// The path from one group, with only the groups on it as members.
    pub fn from_group(graph: &Graph, start: GroupIndex) -> Self {
        let path: Vec<GroupIndex> = graph.path_from(start).collect();
        let next = graph.blocker(path[path.len() - 1]);
        let again = path.iter().position(|&group| Some(group) == next);
        let mut members = path.clone();
        members.sort_unstable();
        let cycle_length = again.map_or(0, |at| path.len() - at);
        Self { members, path, cycle_length, concern: Concern::NONE, is_shown_by_series: false }
    }

    /// The last group on the path.
    pub fn end(&self) -> GroupIndex {
        self.path[self.path.len() - 1]
    }

    /// The groups that wait for each other, if any do.
    pub fn cycle(&self) -> &[GroupIndex] {
        &self.path[self.path.len() - self.cycle_length..]
    }

    /// Whether anybody is known to wait for anybody.
    pub fn has_links(&self) -> bool {
        self.path.len() > 1 || self.cycle_length > 0
    }
}
