//! The answers about one snapshot, as far as they have been worked out.

use foldhash::{HashMap, HashSet};

use super::chain::Chain;
use super::level::Concern;
use super::lifecycle::Activity;
use crate::evidence::{Progress, Sign};
use crate::graph::{Graph, NodeId};
use crate::snapshot::{GroupIndex, GroupRef, Members};

#[derive(Debug, Default)]
pub(crate) struct Inference {
    pub graph: Graph,
    // These are by group.
    activities: Vec<Activity>,
    progress: Vec<Progress>,
    pub(super) concerns: Vec<Concern>,
    chain_of: Vec<Option<u32>>,
    /// By object, who probably keeps its waiters waiting.
    pub(super) links: HashMap<NodeId, Sign>,
    /// By object that has no link, who might, likeliest first.
    pub(super) candidates: HashMap<NodeId, Vec<Sign>>,
    /// The objects whose waiters are waiting for goroutines that are at work.
    pub(super) served: HashSet<NodeId>,
    pub chains: Vec<Chain>,
}

impl Inference {
    pub(super) fn new(graph: Graph, activities: Vec<Activity>, progress: Vec<Progress>) -> Self {
        let chain_of = vec![None; activities.len()];
        Self { graph, activities, progress, chain_of, ..Self::default() }
    }

    pub(super) fn set_chains(&mut self, chains: Vec<Chain>) {
        for (index, chain) in (0..).zip(&chains) {
            for &group in &chain.members {
                self.chain_of[group] = Some(index);
            }
        }
        self.chains = chains;
    }

    pub fn activity(&self, group: GroupRef<'_>) -> Activity {
        self.activities[group.index]
    }

    pub fn progress(&self, group: GroupRef<'_>) -> Progress {
        self.progress[group.index]
    }

    /// The group's goroutines that have waited for longer than work in hand takes.
    pub fn stalled(&self, group: GroupRef<'_>) -> Option<Members> {
        match self.progress(group) {
            Progress::Stalled(members) | Progress::Never(members) => Some(members),
            _ => None,
        }
    }

    /// How worrying the group's long wait is by itself, whoever waits behind it.
    pub fn concern(&self, group: GroupRef<'_>) -> Concern {
        self.concerns[group.index]
    }

    /// Whom a group probably waits for.
    pub fn link(&self, group: GroupIndex) -> Option<Sign> {
        self.links.get(&self.graph.blocked_on(group)?).copied()
    }

    /// Whom it might wait for, if that is not known.
    pub fn candidates(&self, group: GroupIndex) -> &[Sign] {
        let found = self.graph.blocked_on(group).and_then(|object| self.candidates.get(&object));
        found.map_or(&[], Vec::as_slice)
    }

    /// Whether those that it waits for are at work.
    pub fn is_served(&self, group: GroupIndex) -> bool {
        self.graph.blocked_on(group).is_some_and(|object| self.served.contains(&object))
    }

    pub fn chain_of(&self, group: GroupIndex) -> Option<&Chain> {
        self.chain_of[group].map(|index| &self.chains[index as usize])
    }
}
