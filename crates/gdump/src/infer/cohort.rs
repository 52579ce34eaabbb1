//! Goroutines that are judged together as a possible leak.

use foldhash::fast::RandomState;
use gdump_parse::Frame;
use indexmap::IndexMap;

use crate::catalog::{FunctionPattern, Role, ThingId};
use crate::snapshot::{FunctionId, GroupRef, Snapshot};

/// Groups whose goroutines all have the same origin and purpose, wherever each happens to wait.
#[derive(Debug, Clone)]
pub(crate) struct Cohort<'a> {
    /// Largest first. Never empty.
    pub groups: Vec<GroupRef<'a>>,
    pub count: u64,
}

impl<'a> Cohort<'a> {
    pub fn new(groups: Vec<GroupRef<'a>>) -> Option<Self> {
        let count = groups.iter().map(|group| group.count).sum();
        (!groups.is_empty()).then_some(Self { groups, count })
    }

    /// Gathers groups by `go` statement and entry function. Handlers all share those, and so do the
    /// tasks of a generic runner, so they are told apart by the function that names them.
    pub fn gather(groups: impl Iterator<Item = GroupRef<'a>>) -> Vec<Self> {
        type Key<'a> = (Option<&'a Frame>, Option<FunctionId>);
        let mut cohorts: IndexMap<Key<'a>, Vec<GroupRef<'a>>, RandomState> = IndexMap::default();
        for group in groups {
            let is_generic = group.has_role(Role::Request)
                || group.function(group.facts.entry).is_some_and(|entry| entry.name.is_closure());
            let frame = if is_generic { group.facts.display } else { group.facts.entry };
            let key = (group.data.created_by.as_ref(), group.facts.functions.get(frame).copied());
            cohorts.entry(key).or_default().push(group);
        }
        cohorts.into_values().filter_map(Self::new).collect()
    }

    /// One goroutine for each of a thing, or all its goroutines if none counts them.
    pub fn of_thing(snapshot: &'a Snapshot, thing: ThingId) -> Option<Self> {
        let is_countable = snapshot.catalog().is_countable(thing);
        let groups = snapshot.census.of(thing).groups.iter().map(|&group| snapshot.group(group));
        Self::new(groups.filter(|group| group.facts.counts_thing || !is_countable).collect())
    }

    pub fn main(&self) -> GroupRef<'a> {
        self.groups[0]
    }

    pub fn snapshot(&self) -> &'a Snapshot {
        self.main().snapshot
    }

    /// How many of the things that the cohort stands for are being used by some goroutine.
    pub fn in_use(&self) -> u64 {
        let snapshot = self.snapshot();
        let Some(id) = self.main().facts.thing else { return 0 };
        let (thing, by_others) =
            (snapshot.catalog().thing(id), snapshot.census.used_by_others(id, snapshot));
        if thing.used_in.is_empty() {
            return by_others;
        }
        let patterns: Vec<FunctionPattern> =
            thing.used_in.iter().map(|text| FunctionPattern::new(text)).collect();
        by_others.saturating_add(snapshot.groups_matching(&patterns).map(|group| group.count).sum())
    }

    pub fn longest_wait(&self) -> u32 {
        self.groups.iter().map(|group| group.longest_wait()).max().unwrap_or(0)
    }

    /// How many have waited at least this long.
    pub fn waiting_since(&self, minutes: u32) -> u64 {
        self.groups
            .iter()
            .filter_map(|group| group.waiting_since(minutes))
            .map(|part| part.count)
            .sum()
    }
}
