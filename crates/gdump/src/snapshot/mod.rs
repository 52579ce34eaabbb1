//! One dump as groups, with their facts, its clock, and what it can show.

mod awaited;
mod census;
mod clock;
mod code;
mod counterparts;
mod coverage;
mod facts;
mod functions;
mod group_ref;
mod grouping;
mod hints;
mod ids;
mod likeness;
mod members;
mod test_binary;

use std::sync::OnceLock;

use foldhash::HashMap;
use gdump_parse::{CrashKind, Dump, Goroutine, GoroutineId};

pub(crate) use self::awaited::{describe_awaited, list_locks};
pub(crate) use self::census::Census;
use self::clock::Clock;
pub(crate) use self::coverage::Coverage;
pub use self::coverage::SHORT_PAUSE_GOROUTINES;
pub(crate) use self::functions::{Function, FunctionId, ScopeId};
pub(crate) use self::group_ref::GroupRef;
use self::grouping::Grouping;
pub(crate) use self::grouping::{GroupIndex, Tally, count_labels, short_ids};
#[cfg(feature = "unstable-stages")]
pub(crate) use self::hints::HINTS;
use self::ids::IdIndex;
pub(crate) use self::likeness::{Likeness, Program};
pub(crate) use self::members::Members;
use crate::catalog::{Catalog, FunctionPattern, Role};
use crate::code::SharedSource;
use crate::config::{Config, Thresholds};
use crate::group::Group;
use crate::tuning::{LONGER_THAN_TIMEOUTS_MINUTES, Share};

/// A wait that has lasted for this much of the process's life would have met its timeout.
const OUTLIVES_TIMEOUTS: Share = Share(0.5);

#[derive(Debug)]
pub(crate) struct Snapshot {
    pub dump: Dump,
    pub config: Config,
    pub grouping: Grouping,
    pub clock: Clock,
    pub coverage: Coverage,
    pub census: Census,
    pub total: u64,
    pub has_parent_ids: bool,
    /// How many HTTP/1 handlers have a client that is still connected.
    pub client_watchers: u64,
    pub source: Option<SharedSource>,
    /// Empty unless the program's source was given.
    code: code::Code,
    ids: OnceLock<IdIndex>,
    module: OnceLock<String>,
    /// By the number that an id spells.
    by_id: OnceLock<HashMap<u64, GroupIndex>>,
}

impl Snapshot {
    pub fn new(dump: Dump, config: Config) -> Self {
        let grouping = Grouping::new(&dump, &config.catalog);
        let groups = &grouping.groups;
        let longest_wait = groups.iter().map(Group::longest_wait).max().unwrap_or(0);
        let newest_id = groups
            .iter()
            .filter_map(|group| group.goroutine_ids.last())
            .max()
            .map_or(0, |id| id.get());
        let has_parent_ids = (0..groups.len()).any(|index| {
            grouping.members(index, &dump).take(1).any(|first| first.parent_id().is_some())
        });
        Self {
            clock: Clock::new(&dump, longest_wait, newest_id, config.thresholds.stuck_minutes),
            total: groups.iter().map(|group| group.count).sum(),
            has_parent_ids,
            coverage: Coverage::of(&dump, groups),
            census: Census::new(&grouping, &config.catalog),
            client_watchers: groups
                .iter()
                .zip(&grouping.facts)
                .filter(|(_, facts)| facts.has_role(Role::ClientWatch))
                .map(|(group, _)| group.count)
                .sum(),
            dump,
            config,
            grouping,
            source: None,
            code: code::Code::default(),
            ids: OnceLock::new(),
            module: OnceLock::new(),
            by_id: OnceLock::new(),
        }
    }

    pub fn catalog(&self) -> &Catalog {
        &self.config.catalog
    }

    pub fn thresholds(&self) -> &Thresholds {
        &self.config.thresholds
    }

    pub fn ids(&self) -> &IdIndex {
        self.ids.get_or_init(|| IdIndex::new(&self.dump))
    }

    #[inline]
    pub fn goroutine(&self, id: GoroutineId) -> Option<Goroutine<'_>> {
        self.dump.goroutine(self.ids().row(&self.dump, id)? as usize)
    }

    #[inline]
    pub fn index_of(&self, goroutine: Goroutine<'_>) -> GroupIndex {
        self.grouping.group_of_trace[goroutine.trace_index()] as usize
    }

    pub fn group(&self, index: GroupIndex) -> GroupRef<'_> {
        GroupRef {
            snapshot: self,
            index,
            data: &self.grouping.groups[index],
            facts: &self.grouping.facts[index],
        }
    }

    /// Every group, largest first.
    pub fn groups(&self) -> impl ExactSizeIterator<Item = GroupRef<'_>> + Clone {
        (0..self.grouping.groups.len()).map(|index| self.group(index))
    }

    /// The groups that wait for a CPU.
    pub fn runnable(&self) -> Vec<GroupRef<'_>> {
        self.groups()
            .filter(|it| matches!(it.state.as_deref(), Some("runnable" | "preempted")))
            .collect()
    }

    pub fn function(&self, id: FunctionId) -> &Function {
        &self.grouping.functions[id as usize]
    }

    /// The groups that have a function on their stack which one of the patterns matches.
    pub fn groups_matching(
        &self,
        patterns: &[FunctionPattern],
    ) -> impl Iterator<Item = GroupRef<'_>> + use<'_> {
        let is_match =
            |function: &Function| patterns.iter().any(|pattern| pattern.matches(&function.name));
        let matching: Vec<bool> = self.grouping.functions.iter().map(is_match).collect();
        self.groups()
            .filter(move |group| group.facts.functions.iter().any(|&id| matching[id as usize]))
    }

    /// Whether a signal, a modifier or a hint is in use. One is off only while it is measured.
    pub fn uses(&self, name: &str) -> bool {
        self.config.switched_off != Some(name)
    }

    /// The import path that most of the program's own functions share.
    pub fn module(&self) -> &str {
        self.module.get_or_init(|| likeness::commonest_module(&self.grouping.functions))
    }

    /// The group with this id.
    pub fn group_by_id(&self, id: &str) -> Option<GroupRef<'_>> {
        let number = |id: &str| u64::from_str_radix(id, 16).ok();
        let entry = |group: GroupRef<'_>| Some((number(&group.id)?, group.index));
        let by_id = self.by_id.get_or_init(|| self.groups().filter_map(entry).collect());
        Some(self.group(*by_id.get(&number(id)?)?)).filter(|group| group.id == id)
    }

    pub fn crashed_with(&self, kind: CrashKind) -> bool {
        self.dump.crash().is_some_and(|crash| crash.kind == kind)
    }

    /// Whether a test has timed out, or the runtime has found everything asleep.
    pub fn has_hung(&self) -> bool {
        self.crashed_with(CrashKind::TestTimeout) || self.crashed_with(CrashKind::Deadlock)
    }

    /// Whether a wait of this length has outlived any timeout that might yet end it.
    pub fn has_outlived_timeouts(&self, minutes: u32) -> bool {
        minutes >= self.thresholds().leak_minutes
            && (u64::from(minutes) >= OUTLIVES_TIMEOUTS.of(self.clock.longest_wait.into())
                || minutes >= LONGER_THAN_TIMEOUTS_MINUTES)
    }
}
