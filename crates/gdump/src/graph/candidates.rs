//! Finds the groups that have something to do with an object's waiters, and says what.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::{Graph, Object, ObjectKind};
use crate::model::{FunctionId, GroupIndex, Model, STAMP_ERROR_MINUTES, Stack};
use crate::{Origin, WaitClass};

/// Candidates weighed for all objects together, which keeps the search linear.
const BUDGET: usize = 200_000;
const MIN_PER_OBJECT: usize = 6;
const MAX_PER_OBJECT: usize = 512;
/// How many of an object's groups, and of a group's goroutines, are looked at.
const MAX_SAMPLED: usize = 32;
/// A lock is nearly always among the first fields of its struct.
const MAX_FIELD_OFFSET: u64 = 512;

/// The groups that are not idle, by the packages on their stacks.
pub(super) struct Candidates<'a> {
    by_owner: HashMap<&'a str, Vec<GroupIndex>>,
    by_package: HashMap<&'a str, Vec<GroupIndex>>,
    /// Lone goroutines that are stuck, though not on a lock.
    lone: Vec<GroupIndex>,
    limit: usize,
}

impl<'a> Candidates<'a> {
    pub fn new(model: &'a Model, graph: &Graph, objects: usize) -> Self {
        let limit = (BUDGET / objects.max(1)).clamp(MIN_PER_OBJECT, MAX_PER_OBJECT);
        let mut stacks: Vec<Stack<'a>> = model.stacks().filter(|stack| !stack.idle).collect();
        stacks.sort_by_cached_key(|stack| {
            let is_troubled = graph.trouble(stack.index).is_some();
            (
                !is_troubled || stack.class == WaitClass::Lock,
                stack.count,
                Reverse(stack.longest_wait()),
            )
        });

        let mut index = Self {
            by_owner: HashMap::default(),
            by_package: HashMap::default(),
            lone: Vec::new(),
            limit,
        };
        for stack in stacks {
            let add = |groups: &mut Vec<GroupIndex>| {
                if groups.len() < limit && groups.last() != Some(&stack.index) {
                    groups.push(stack.index);
                }
            };
            let is_troubled = graph.trouble(stack.index).is_some();
            for function in stack
                .functions()
                .skip(stack.facts.site)
                .chain(stack.creator())
                .filter(|function| !function.is_plumbing)
            {
                add(index.by_owner.entry(function.name.owner()).or_default());
                if is_troubled {
                    add(index.by_package.entry(function.name.package()).or_default());
                }
            }
            if stack.count == 1
                && stack.class != WaitClass::Lock
                && graph.is_stuck(stack)
                && !stack.looks_like_generator()
            {
                add(&mut index.lone);
            }
        }
        index
    }

    /// The groups worth weighing for a scene, each once.
    pub fn for_scene(&self, scene: &Scene<'a>) -> Vec<Stack<'a>> {
        let owners = scene
            .sites
            .iter()
            .map(|site| scene.model.grouping.functions[site.function as usize].name.owner());
        let lists = owners.filter_map(|owner| self.by_owner.get(owner));
        let lists = lists
            .chain(scene.packages.iter().filter_map(|package| self.by_package.get(package)))
            .chain([&self.lone]);
        let mut groups: Vec<GroupIndex> = Vec::new();
        for list in lists {
            groups.extend(list);
            groups.sort_unstable();
            groups.dedup();
            if groups.len() >= 2 * self.limit {
                break;
            }
        }
        groups.into_iter().map(|index| scene.model.stack(index)).collect()
    }

    /// Whether the dump has so few lone stuck goroutines that one's age alone points to it.
    pub fn is_among_few_stuck(&self, group: GroupIndex) -> bool {
        self.lone.len() <= 2 && self.lone.contains(&group)
    }
}

/// A line at which waiters stand, directly or in a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Site {
    function: FunctionId,
    line: u32,
    is_direct: bool,
}

/// Where an object's waiters are.
pub(super) struct Scene<'a> {
    model: &'a Model,
    pub object: &'a Object,
    sites: Vec<Site>,
    owners: Vec<&'a str>,
    packages: Vec<&'a str>,
    receivers: Vec<u64>,
}

/// What ties a candidate to a scene.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Ties {
    /// It is further down the very function in which waiters wait.
    pub past_the_wait: bool,
    /// It is further down a function that waiters have called the waiting one from.
    pub past_the_call: bool,
    pub same_type: bool,
    /// Its wait is inside a call from a method of that type, rather than in such a method.
    pub called_from_type: bool,
    pub same_package: bool,
    pub same_receiver: bool,
    pub other_receiver: bool,
}

impl<'a> Scene<'a> {
    pub fn new(model: &'a Model, object: &'a Object) -> Self {
        let mut scene = Self {
            model,
            object,
            sites: Vec::new(),
            owners: Vec::new(),
            packages: Vec::new(),
            receivers: Vec::new(),
        };
        for waiter in object.waiters.iter().take(MAX_SAMPLED).map(|&index| model.stack(index)) {
            let wanting = waiter.wanting_frame();
            let is_own = |frame: &usize| {
                waiter
                    .function(*frame)
                    .is_some_and(|f| f.origin != Origin::Standard && !f.is_plumbing)
            };
            let callers = (wanting + 1..waiter.frames.len()).filter(is_own).take(2);
            for frame in [wanting].into_iter().chain(callers) {
                let (function, line) = (
                    waiter.facts.functions[frame],
                    waiter.frames[frame].line().unwrap_or(u32::MAX),
                );
                push_new(&mut scene.sites, Site { function, line, is_direct: frame == wanting });
            }
            if let Some(function) =
                waiter.function(wanting).filter(|function| function.origin != Origin::Standard)
            {
                push_new(&mut scene.packages, function.name.package());
                if function.name.is_method() {
                    push_new(&mut scene.owners, function.name.owner());
                }
            }
            let receivers = waiter
                .members()
                .take(MAX_SAMPLED)
                .filter_map(|member| member.pointers().find(|(frame, _)| *frame == wanting));
            scene.receivers.extend(receivers.map(|(_, address)| address.get()));
        }
        scene.receivers.sort_unstable();
        scene.receivers.dedup();
        scene
    }

    pub fn has_waiter(&self, stack: Stack<'_>) -> bool {
        self.object.waiters.binary_search(&stack.index).is_ok()
    }

    pub fn is_owner(&self, owner: &str) -> bool {
        self.owners.contains(&owner)
    }

    /// Whether a wait this long began no later than that of the first waiter.
    pub fn predates(&self, minutes: u32) -> bool {
        minutes.saturating_add(STAMP_ERROR_MINUTES) >= self.object.oldest
    }

    /// Whether a wait this long began about when that of the first waiter did.
    pub fn coincides(&self, minutes: u32) -> bool {
        minutes.abs_diff(self.object.oldest) <= STAMP_ERROR_MINUTES
    }

    pub fn ties(&self, candidate: Stack<'_>) -> Ties {
        let is_waiter = self.has_waiter(candidate);
        let first = if is_waiter { candidate.wanting_frame() + 1 } else { candidate.facts.site };
        let pointers: Vec<(usize, u64)> = candidate
            .members()
            .take(MAX_SAMPLED)
            .flat_map(|member| member.pointers())
            .map(|(frame, address)| (frame, address.get()))
            .collect();
        let is_exact = |pointer: u64| {
            self.receivers.binary_search(&pointer).is_ok()
                || self.offset_to_object(pointer) == Some(0)
        };
        let has_addresses = !self.receivers.is_empty() || !self.object.addresses.is_empty();

        let mut ties = Ties::default();
        for (frame, function) in candidate.functions().enumerate().skip(first) {
            let (id, line) =
                (candidate.facts.functions[frame], candidate.frames[frame].line().unwrap_or(0));
            let is_past = |direct: bool| {
                self.sites
                    .iter()
                    .any(|site| site.function == id && site.is_direct == direct && line > site.line)
            };
            let (past_the_wait, same_type) = (is_past(true), self.is_owner(function.name.owner()));
            let own =
                || pointers.iter().filter(|(at, _)| *at == frame).map(|&(_, pointer)| pointer);
            let is_same = own().any(|pointer| {
                is_exact(pointer)
                    || ((same_type || past_the_wait) && self.offset_to_object(pointer).is_some())
            });
            let is_other =
                has_addresses && function.name.is_method() && !is_same && own().next().is_some();

            // Every Once and every socket shares these functions, so the line alone says too little.
            let is_shared = function.origin == Origin::Standard;
            let needs_caller = self.object.kind == ObjectKind::Once && !is_same;
            ties.past_the_wait |= past_the_wait
                && !(is_shared && is_other)
                && (!needs_caller || self.shares_caller(candidate));
            ties.past_the_call |= !is_waiter && is_past(false);
            ties.same_type |= same_type;
            ties.called_from_type |= same_type && frame > candidate.facts.site;
            ties.same_package |= self.packages.contains(&function.name.package());
            ties.same_receiver |= is_same && (!is_shared || past_the_wait);
            ties.other_receiver |= is_other && (same_type || past_the_wait);
        }
        ties.same_package |= candidate
            .creator()
            .is_some_and(|creator| self.packages.contains(&creator.name.package()));
        ties.other_receiver &= !ties.same_receiver;
        ties
    }

    /// Whether others wait for the same locks at an earlier line of this waiter's function.
    pub fn has_earlier_waiters(&self, waiter: Stack<'_>) -> bool {
        let frame = waiter.wanting_frame();
        let (function, line) =
            (waiter.facts.functions[frame], waiter.frames[frame].line().unwrap_or(0));
        self.sites
            .iter()
            .any(|site| site.is_direct && site.function == function && site.line < line)
    }

    fn shares_caller(&self, candidate: Stack<'_>) -> bool {
        self.sites
            .iter()
            .any(|site| !site.is_direct && candidate.facts.functions.contains(&site.function))
    }

    /// How far past a pointer the nearest of the object's addresses lies, if it could be a field.
    pub fn offset_to_object(&self, pointer: u64) -> Option<u64> {
        let addresses = &self.object.addresses;
        let next = addresses.get(addresses.partition_point(|address| address.get() < pointer))?;
        Some(next.get() - pointer).filter(|&offset| offset <= MAX_FIELD_OFFSET)
    }
}

fn push_new<T: PartialEq>(items: &mut Vec<T>, item: T) {
    if !items.contains(&item) {
        items.push(item);
    }
}
