//! A dump with its groups: what the graph is built from.

mod census;
mod clock;
mod facts;
mod functions;
mod grouping;
mod ids;
mod likeness;
pub(crate) mod limits;
mod stack;

use std::sync::OnceLock;

pub(crate) use self::census::Census;
use self::clock::Clock;
pub(crate) use self::clock::STAMP_ERROR_MINUTES;
pub(crate) use self::functions::{Function, FunctionId};
use self::grouping::Grouping;
pub(crate) use self::grouping::{GroupIndex, Tally, count_labels, short_ids};
use self::ids::IdIndex;
pub(crate) use self::likeness::{Likeness, Program};
pub(crate) use self::stack::Stack;
use crate::catalog::{Catalog, Role};
use crate::config::Thresholds;
use crate::{Config, CrashKind, Dump, Goroutine, GoroutineId, Group};

#[derive(Debug)]
pub(crate) struct Model {
    pub dump: Dump,
    pub config: Config,
    pub grouping: Grouping,
    pub clock: Clock,
    pub total: u64,
    pub has_parent_ids: bool,
    /// How many HTTP/1 handlers have a client that is still connected.
    pub client_watchers: u64,
    ids: OnceLock<IdIndex>,
}

impl Model {
    pub fn new(dump: Dump, config: Config) -> Self {
        let grouping = Grouping::new(&dump, &config.catalog);
        let groups = &grouping.groups;
        let uptime = groups.iter().map(Group::longest_wait).max().unwrap_or(0);
        let newest_id = groups
            .iter()
            .filter_map(|group| group.goroutine_ids.last())
            .max()
            .map_or(0, |id| id.get());
        let has_parent_ids = (0..groups.len()).any(|index| {
            grouping.members(index, &dump).take(1).any(|first| first.parent_id().is_some())
        });
        Self {
            clock: Clock::new(&dump, uptime, newest_id, config.thresholds.stuck_minutes),
            total: groups.iter().map(|group| group.count).sum(),
            has_parent_ids,
            client_watchers: groups
                .iter()
                .zip(&grouping.facts)
                .filter(|(_, facts)| facts.has_role(Role::ClientWatch))
                .map(|(group, _)| group.count)
                .sum(),
            dump,
            config,
            grouping,
            ids: OnceLock::new(),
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

    pub fn stack(&self, index: GroupIndex) -> Stack<'_> {
        Stack {
            model: self,
            index,
            group: &self.grouping.groups[index],
            facts: &self.grouping.facts[index],
        }
    }

    /// Every group, largest first.
    pub fn stacks(&self) -> impl ExactSizeIterator<Item = Stack<'_>> + Clone {
        (0..self.grouping.groups.len()).map(|index| self.stack(index))
    }

    /// Whether the runtime has said that no goroutine will ever wake.
    pub fn is_all_asleep(&self) -> bool {
        self.dump.crash().is_some_and(|crash| crash.kind == CrashKind::Deadlock)
    }
}
