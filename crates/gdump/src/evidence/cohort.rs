//! Goroutines that are judged together as a possible leak.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use crate::catalog::{Pattern, Role, ThingId};
use crate::model::{FunctionId, Model, Stack};
use crate::{Analysis, Frame};

/// Groups whose goroutines all have the same origin and purpose, wherever each happens to wait.
#[derive(Debug, Clone)]
pub(crate) struct Cohort<'a> {
    /// Largest first. Never empty.
    pub stacks: Vec<Stack<'a>>,
    pub count: u64,
}

impl<'a> Cohort<'a> {
    pub fn new(stacks: Vec<Stack<'a>>) -> Option<Self> {
        let count = stacks.iter().map(|stack| stack.count).sum();
        (!stacks.is_empty()).then_some(Self { stacks, count })
    }

    /// Gathers groups by `go` statement and entry function. Handlers all share those, and so do the
    /// tasks of a generic runner, so they are told apart by the function that names them.
    pub fn gather(stacks: impl Iterator<Item = Stack<'a>>) -> Vec<Self> {
        type Key<'a> = (Option<&'a Frame>, Option<FunctionId>);
        let mut cohorts: IndexMap<Key<'a>, Vec<Stack<'a>>, RandomState> = IndexMap::default();
        for stack in stacks {
            let is_generic = stack.has_role(Role::Request)
                || stack.function(stack.facts.entry).is_some_and(|entry| entry.name.is_closure());
            let frame = if is_generic { stack.facts.telling } else { stack.facts.entry };
            cohorts
                .entry((stack.group.created_by.as_ref(), stack.facts.functions.get(frame).copied()))
                .or_default()
                .push(stack);
        }
        cohorts.into_values().filter_map(Self::new).collect()
    }

    /// One goroutine for each of a thing, or all its goroutines if none counts them.
    pub fn of_thing(analysis: &'a Analysis, thing: ThingId) -> Option<Self> {
        let (population, is_countable) =
            (analysis.census.of(thing), analysis.model.catalog().is_countable(thing));
        let stacks = population.groups.iter().map(|&group| analysis.model.stack(group));
        Self::new(stacks.filter(|stack| stack.facts.counts_thing || !is_countable).collect())
    }

    pub fn main(&self) -> Stack<'a> {
        self.stacks[0]
    }

    pub fn model(&self) -> &'a Model {
        self.main().model
    }

    /// How many of the things that the cohort stands for are being used by some goroutine.
    pub fn in_use(&self) -> u64 {
        let model = self.model();
        let Some(thing) = self.main().facts.thing else { return 0 };
        let patterns: Vec<Pattern> =
            model.catalog().thing(thing).used_in.iter().map(|text| Pattern::new(text)).collect();
        if patterns.is_empty() {
            return 0;
        }
        let uses: Vec<bool> = model
            .grouping
            .functions
            .iter()
            .map(|function| patterns.iter().any(|pattern| pattern.matches(&function.name)))
            .collect();
        let users = model
            .stacks()
            .filter(|stack| stack.facts.functions.iter().any(|&function| uses[function as usize]));
        users.map(|stack| stack.count).sum()
    }

    pub fn newest_id(&self) -> u64 {
        self.stacks
            .iter()
            .filter_map(|stack| stack.goroutine_ids.last())
            .max()
            .map_or(0, |id| id.get())
    }

    pub fn longest_wait(&self) -> u32 {
        self.stacks.iter().map(|stack| stack.longest_wait()).max().unwrap_or(0)
    }

    /// How many have waited at least this long.
    pub fn waiting_since(&self, minutes: u32) -> u64 {
        let count = |stack: &Stack<'_>| match stack.wait_minutes {
            Some(range) if range.min >= minutes => stack.count,
            Some(range) if range.max >= minutes => {
                stack.members().filter(|member| member.wait_minutes() >= Some(minutes)).count()
                    as u64
            }
            _ => 0,
        };
        self.stacks.iter().map(count).sum()
    }
}
