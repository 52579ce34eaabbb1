//! The chains of the graph: groups that wait, directly or not, for one cause.

use std::cmp::Reverse;

use super::confirmation::confirm_each_other;
use super::{Concern, Doubt, Inference, Level, Wait, shape, unmoved};
use crate::evidence::History;
use crate::graph::Graph;
use crate::snapshot::{GroupIndex, Snapshot};
use crate::tuning::{LONGER_THAN_TIMEOUTS_MINUTES, LONGEST_POLL_MINUTES, SEVERAL};

#[derive(Debug, Clone)]
pub(crate) struct Chain {
    /// Largest first.
    pub members: Vec<GroupIndex>,
    /// From the main victims to the cause, or once round the cycle. Never empty.
    pub path: Vec<GroupIndex>,
    /// How many groups at the end of the path wait for each other.
    cycle_length: usize,
    /// How worrying it is in this dump.
    pub concern: Option<Concern>,
    /// How worrying it is that it has not moved since the dump before.
    pub if_unmoved: Option<Concern>,
}

impl Chain {
    /// The path from one group, with only the groups on it as members.
    pub fn from_group(graph: &Graph, start: GroupIndex) -> Self {
        let path: Vec<GroupIndex> = graph.path_from(start).collect();
        let next = graph.blocker(path[path.len() - 1]).map(|blocker| blocker.members.group);
        let again = path.iter().position(|&group| Some(group) == next);
        let mut members = path.clone();
        members.sort_unstable();
        let cycle_length = again.map_or(0, |at| path.len() - at);
        Self { members, path, cycle_length, concern: None, if_unmoved: None }
    }

    /// The last group on the path.
    pub fn end(&self) -> GroupIndex {
        self.path[self.path.len() - 1]
    }

    /// The groups that wait for each other, if any do.
    pub fn cycle(&self) -> &[GroupIndex] {
        &self.path[self.path.len() - self.cycle_length..]
    }

    pub fn level(&self) -> Option<Level> {
        self.concern.into_iter().chain(self.if_unmoved).map(|concern| concern.level).max()
    }
}

pub(super) fn all(
    snapshot: &Snapshot,
    inference: &Inference,
    history: Option<&History>,
) -> Vec<Chain> {
    let graph = &inference.graph;
    let is_on_cycle = graph.groups_on_cycles();
    let chain = |members: Vec<GroupIndex>| {
        // The main victims are the most worrying group that nobody waits behind.
        let start = members.iter().copied().min_by_key(|&group| {
            let level = inference.concerns[group].map(|concern| concern.level);
            (graph.blocks_others(group), Reverse(level), group)
        });
        let path: Vec<GroupIndex> = graph.path_from(start?).collect();
        let cycle_length = path.iter().filter(|&&group| is_on_cycle[group]).count();
        let mut chain = Chain { members, path, cycle_length, concern: None, if_unmoved: None };
        let by_waits = by_waits(&chain, snapshot, inference);
        let by_shape = shape::concern(&chain, snapshot, inference);
        chain.concern = worst([by_waits, by_shape].into_iter().flatten());
        chain.if_unmoved =
            history.and_then(|history| unmoved::concern(&chain, snapshot, inference, history));
        if is_behind_a_long_job(&chain, snapshot, inference) {
            chain.concern = chain.concern.map(|it| it.doubted(Doubt::LongJob));
            chain.if_unmoved = chain.if_unmoved.map(|it| it.doubted(Doubt::LongJob));
        }
        Some(chain)
    };
    graph.blocked_components().into_iter().filter_map(chain).collect()
}

/// Whether all that has stalled is a background job or two, behind one that keeps waking. Such jobs
/// commonly take turns, and one turn can be long.
fn is_behind_a_long_job(chain: &Chain, snapshot: &Snapshot, inference: &Inference) -> bool {
    let end = snapshot.group(chain.end());
    if chain.path.len() == 1 || !chain.cycle().is_empty() || inference.stalled(end).is_some() {
        return false;
    }
    // One that is caught asleep may as well be polling for something that never comes.
    let may_poll = matches!(inference.activity(end).wait, Wait::Sleep | Wait::Open);
    let longest_turn = if may_poll { LONGEST_POLL_MINUTES } else { LONGER_THAN_TIMEOUTS_MINUTES };
    let mut stalled = 0;
    for group in chain.members.iter().map(|&group| snapshot.group(group)) {
        let Some(members) = inference.stalled(group) else { continue };
        if !inference.activity(group).is_in_the_background()
            || members.longest_wait >= longest_turn
            || inference.progress(group).is_certain()
        {
            return false;
        }
        stalled += members.count;
    }
    (1..SEVERAL).contains(&stalled)
}

/// The first of the most worrying.
fn worst(concerns: impl Iterator<Item = Concern>) -> Option<Concern> {
    concerns.min_by_key(|concern| Reverse(concern.level))
}

/// What the members' long waits add up to.
fn by_waits(chain: &Chain, snapshot: &Snapshot, inference: &Inference) -> Option<Concern> {
    let concern = worst(chain.members.iter().filter_map(|&group| inference.concerns[group]))?;
    let end = snapshot.group(chain.end());
    let oldest = chain.members.iter().map(|&group| snapshot.group(group).longest_wait()).max()?;
    if inference.is_served[end.index]
        && !inference.progress(end).is_certain()
        && end.forsaken().is_none()
    {
        let is_paced = inference
            .graph
            .children(end.index)
            .any(|kin| inference.activities[kin.group].wait == Wait::Throttle);
        let is_overdue = snapshot.has_outlived_backlogs(oldest) && !is_paced;
        let level = concern.level.min(Level::Weighty);
        return Some(if is_overdue {
            concern
        } else {
            Concern { level, doubt: Some(Doubt::Backlog) }
        });
    }
    let is_confirmed = |&group: &GroupIndex| confirm_each_other(snapshot.group(group), inference);
    Some(if chain.members.iter().any(is_confirmed) { Concern::ALARM } else { concern })
}
