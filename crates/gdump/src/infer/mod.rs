//! What follows from the evidence: what each group is doing, whether it gets anywhere, what it
//! waits on, who is to end that wait, and the chains that this makes.

mod activity;
mod blockers;
mod buildup;
mod candidates;
mod chain;
mod clients;
mod cohort;
mod concern;
mod confirmation;
mod controllers;
mod counterparts;
mod family;
mod holders;
mod lineage;
mod neighbours;
mod objects;
mod shape;
mod streams;
mod unmoved;
mod wait;
mod workers;

use std::sync::OnceLock;

use foldhash::HashSet;
use gdump_parse::WaitClass;

pub(crate) use self::activity::{Activity, Job, Posture};
pub(crate) use self::buildup::Buildup;
pub(crate) use self::chain::Chain;
pub(crate) use self::clients::handlers_without_client;
pub(crate) use self::cohort::Cohort;
pub(crate) use self::concern::{Concern, Doubt, Level, has_children_each};
pub(crate) use self::controllers::{controller_name, controller_of, controllers};
pub(crate) use self::family::{Family, Owner};
pub(crate) use self::neighbours::count_without_companion;
pub(crate) use self::wait::Wait;
pub(crate) use self::workers::free_workers;
use crate::evidence::{History, Minutes, Progress, RuntimeMarks, SourceCode, Stacks, Witness};
use crate::graph::Graph;
use crate::snapshot::{GroupIndex, GroupRef, Members, ScopeId, Snapshot};

/// All that is inferred about one snapshot.
#[derive(Debug)]
pub(crate) struct Inference {
    pub graph: Graph,
    // These are by group.
    activities: Vec<Activity>,
    progress: Vec<Progress>,
    concerns: Vec<Option<Concern>>,
    /// Whether whoever is to end the group's wait is at work.
    is_served: Vec<bool>,
    chain_of: Vec<Option<u32>>,
    pub chains: Vec<Chain>,
    busy_packages: OnceLock<HashSet<ScopeId>>,
}

impl Inference {
    /// Each step uses only what the steps before it have filled in.
    pub fn new(snapshot: &Snapshot, history: Option<&History>) -> Self {
        let mut witnesses: Vec<&dyn Witness> = vec![&Minutes, &RuntimeMarks, &SourceCode, &Stacks];
        witnesses.extend(history.map(|history| history as &dyn Witness));
        let progress_of = |group| {
            let answers = witnesses.iter().map(|witness| witness.progress(group));
            answers.fold(Progress::Unknown, Progress::combine)
        };

        let graph = lineage::graph_of(snapshot);
        let mut inference = Self {
            activities: activity::of_all(snapshot, &graph),
            progress: snapshot.groups().map(progress_of).collect(),
            graph,
            concerns: Vec::new(),
            is_served: vec![false; snapshot.groups().len()],
            chain_of: vec![None; snapshot.groups().len()],
            chains: Vec::new(),
            busy_packages: OnceLock::new(),
        };
        inference.concerns =
            snapshot.groups().map(|group| concern::of(group, &inference)).collect();
        let objects = objects::add(snapshot, &mut inference);
        blockers::add(snapshot, &mut inference, &objects, &witnesses);
        inference.chains = chain::all(snapshot, &inference, history);
        for (index, chain) in (0..).zip(&inference.chains) {
            for &group in &chain.members {
                inference.chain_of[group] = Some(index);
            }
        }
        inference
    }

    pub fn activity(&self, group: GroupRef<'_>) -> Activity {
        self.activities[group.index]
    }

    pub fn progress(&self, group: GroupRef<'_>) -> Progress {
        self.progress[group.index]
    }

    /// The group's goroutines that have waited for longer than work in hand takes.
    pub fn stalled(&self, group: GroupRef<'_>) -> Option<Members> {
        self.progress(group).stalled()
    }

    fn are_all_stalled(&self, group: GroupRef<'_>) -> bool {
        self.stalled(group).is_some_and(|stalled| stalled.count == group.count)
    }

    /// How worrying the group's wait is by itself, whoever waits behind it.
    pub fn concern(&self, group: GroupRef<'_>) -> Option<Concern> {
        self.concerns[group.index]
    }

    /// Whether the group's wait by itself keeps the process from being called healthy.
    fn is_suspect(&self, group: GroupRef<'_>) -> bool {
        self.concern(group).is_some_and(|concern| concern.level >= Level::Weighty)
    }

    /// Whether the group's wait is probably a fault by itself.
    pub fn is_alarming(&self, group: GroupRef<'_>) -> bool {
        self.concern(group).is_some_and(|concern| concern.level == Level::Alarm)
    }

    /// Whether the group is stuck in a way that could stop work anywhere: all the goroutines of a
    /// loop from start-up are, or any wait for something outside, which no goroutine can have caused.
    fn may_stop_others(&self, group: GroupRef<'_>) -> bool {
        let Activity { wait, job, .. } = self.activity(group);
        let is_whole_loop = group.is_from_startup()
            && matches!(job, None | Some(Job::AwayFromLoop | Job::WorkItem))
            && self.are_all_stalled(group);
        self.is_alarming(group) && (is_whole_loop || wait.is_outside())
    }

    /// Whether a goroutine is in the middle of something in a package, WaitGroups aside.
    fn is_busy_in(&self, package: ScopeId, snapshot: &Snapshot) -> bool {
        let busy = self.busy_packages.get_or_init(|| {
            let groups = snapshot.groups().filter(|&group| {
                group.class != WaitClass::WaitGroup
                    && self.activity(group).posture != Posture::Resting
            });
            groups.flat_map(GroupRef::own_functions).map(|function| function.package).collect()
        });
        busy.contains(&package)
    }

    pub fn chain_of(&self, group: GroupIndex) -> Option<&Chain> {
        self.chain_of[group].map(|index| &self.chains[index as usize])
    }
}
