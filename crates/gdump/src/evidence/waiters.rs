//! Where an object's waiters stand, and what another group has in common with them.

use gdump_parse::{Address, Goroutine, WaitClass};

use crate::catalog::Role;
use crate::graph::{Graph, NodeId, ObjectKind};
use crate::group::Origin;
use crate::snapshot::{Function, FunctionId, GroupIndex, GroupRef, Members, ScopeId, Snapshot};
use crate::tuning::{MAX_FIELD_OFFSET, STAMP_ERROR_MINUTES, sample};

/// How many callers of the waiting function may have taken a lock or a slot through it.
const CALLERS: usize = 2;

/// A line at which waiters stand.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Line {
    pub function: FunctionId,
    number: u32,
    /// Whether they wait in this function itself, rather than in one that it calls.
    is_direct: bool,
}

/// The goroutines that wait for one object.
pub(crate) struct Waiters<'a> {
    snapshot: &'a Snapshot,
    pub graph: &'a Graph,
    pub kind: ObjectKind,
    /// Ascending, and so largest first.
    pub groups: Vec<GroupIndex>,
    /// The object's addresses, ascending. Empty if the dump does not show them.
    pub addresses: &'a [Address],
    /// The longest that any of them has waited.
    pub oldest: u32,
    pub lines: Vec<Line>,
    /// The types that the object may belong to.
    pub owners: Vec<ScopeId>,
    pub packages: Vec<ScopeId>,
    /// The pointers that the waiting functions were called with, ascending.
    receivers: Vec<u64>,
}

/// Some waiters and another group, with what they have in common.
pub(crate) struct Pair<'a> {
    pub waiters: &'a Waiters<'a>,
    pub other: GroupRef<'a>,
    /// It is one of the waiters itself.
    pub is_waiter: bool,
    /// It is further down the very function in which they wait.
    pub is_past_the_wait: bool,
    pub has_same_type: bool,
    pub has_same_package: bool,
    /// Those of its goroutines that are in a method of the very object.
    pub in_same_object: Option<Members>,
    /// Its goroutines are in methods of the type, but of other instances only.
    pub is_in_other_object: bool,
}

impl Pair<'_> {
    /// Whether the group was started to run a method of the waiters' type, and serves no request.
    pub fn is_loop_of_the_type(&self) -> bool {
        self.waiters.own(self.other.main_function())
            && !self.is_in_other_object
            && !self.other.has_role(Role::Request)
    }

    /// Whether the group has called into the waiters' type from outside, as they have.
    pub fn is_fellow_caller(&self) -> bool {
        self.waiters.own(self.other.callers().next())
            && !self.waiters.own(self.other.main_function())
    }
}

impl<'a> Waiters<'a> {
    pub fn new(snapshot: &'a Snapshot, graph: &'a Graph, object: NodeId) -> Self {
        let groups = graph.waiters(object);
        let oldest = groups.iter().map(|&group| snapshot.group(group).longest_wait()).max();
        let mut waiters = Self {
            snapshot,
            graph,
            kind: graph.object(object).kind,
            groups,
            addresses: graph.object(object).addresses_in_owners(),
            oldest: oldest.unwrap_or(0),
            lines: Vec::new(),
            owners: Vec::new(),
            packages: Vec::new(),
            receivers: Vec::new(),
        };
        for rank in 0..waiters.groups.len().min(sample::FOR_VOTES) {
            waiters.describe(snapshot.group(waiters.groups[rank]));
        }
        waiters.receivers.sort_unstable();
        waiters.receivers.dedup();
        waiters
    }

    fn describe(&mut self, waiter: GroupRef<'a>) {
        let wanting = waiter.wanting_frame();
        let Some(function) = waiter.function(wanting) else { return };
        let is_own = |frame: &usize| waiter.function(*frame).is_some_and(Function::is_own);
        let callers = (wanting + 1..waiter.frames.len()).filter(is_own).take(CALLERS);
        // A library's pool is many calls deep, and it is the program's code that keeps a slot.
        let is_user = |frame: &usize| waiter.origins[*frame] == Origin::Application;
        let most_users = if waiter.has_role(Role::Pool) { CALLERS } else { 0 };
        let users = (wanting + 1..waiter.frames.len()).filter(is_user).take(most_users);
        for frame in [wanting].into_iter().chain(callers).chain(users) {
            let (id, number) = (waiter.facts.functions[frame], waiter.frames[frame].line());
            // A slot is often taken through a helper of the same type.
            let is_helped = waiter.class == WaitClass::Send
                && self.kind == ObjectKind::Channel
                && self.snapshot.function(id).owner == function.owner;
            let is_direct = frame == wanting || (is_helped && frame == wanting + 1);
            push_new(
                &mut self.lines,
                Line { function: id, number: number.unwrap_or(u32::MAX), is_direct },
            );
        }

        // A method can lock what it was handed, and then its own type has nothing to do with it.
        let locks_another = waiter.locks_an_argument();
        if function.is_own() {
            push_new(&mut self.packages, function.package);
            if function.name.is_method() && !locks_another {
                push_new(&mut self.owners, function.owner);
            }
        }
        if !locks_another {
            let members = waiter.members().take(sample::FOR_VOTES);
            self.receivers.extend(members.filter_map(|it| Some(it.receiver(wanting)?.get())));
        }
    }

    /// The largest group of them.
    pub fn main(&self) -> GroupRef<'a> {
        self.snapshot.group(self.groups[0])
    }

    pub fn iter(&self) -> impl Iterator<Item = GroupRef<'a>> + Clone {
        self.groups.iter().map(|&group| self.snapshot.group(group))
    }

    pub fn include(&self, group: GroupRef<'_>) -> bool {
        self.groups.binary_search(&group.index).is_ok()
    }

    /// Whether a wait this long began no later than that of the first waiter.
    pub fn are_no_older_than(&self, minutes: u32) -> bool {
        minutes.saturating_add(STAMP_ERROR_MINUTES) >= self.oldest
    }

    /// Whether a function is a method of the type that they wait in.
    pub fn own(&self, function: Option<&Function>) -> bool {
        function.is_some_and(|function| self.owners.contains(&function.owner))
    }

    pub fn with(&'a self, other: GroupRef<'a>) -> Pair<'a> {
        let is_waiter = self.include(other);
        let first = if is_waiter { other.wanting_frame() + 1 } else { other.facts.site };
        let mut pair = Pair {
            waiters: self,
            other,
            is_waiter,
            is_past_the_wait: false,
            has_same_type: false,
            has_same_package: false,
            in_same_object: None,
            is_in_other_object: false,
        };
        // The frames whose receiver could be the object, or what the object is a field of.
        let mut methods = Vec::new();
        for (frame, function) in other.functions().enumerate().skip(first) {
            // A deferred closure runs as its function returns, so that function's line says nothing.
            let runs_own_closure = is_waiter
                && other.function(frame - 1).is_some_and(|inner| {
                    inner.name.is_closure() && inner.name.enclosing() == function.name.as_str()
                });
            // A pool is asked for a slot by a call, and it is the caller that keeps it.
            let is_past_the_wait = self.is_past(other, frame, true)
                || (self.kind == ObjectKind::Pool
                    && !is_waiter
                    && self.is_past(other, frame, false));
            let has_same_type = self.owners.contains(&function.owner) && !runs_own_closure;
            let has_same_package = self.packages.contains(&function.package);
            pair.is_past_the_wait |= is_past_the_wait;
            pair.has_same_type |= has_same_type;
            pair.has_same_package |= has_same_package;
            if function.name.is_method() && !runs_own_closure {
                if is_past_the_wait || has_same_type {
                    methods.push((frame, true));
                } else if has_same_package {
                    methods.push((frame, false));
                }
            }
        }
        if !self.receivers.is_empty() || !self.addresses.is_empty() {
            self.compare_receivers(other, &methods, &mut pair);
        }
        pair
    }

    /// `methods` are frames in ascending order, each with whether it is of the waiters' own type or function.
    fn compare_receivers(
        &self,
        other: GroupRef<'_>,
        methods: &[(usize, bool)],
        pair: &mut Pair<'_>,
    ) {
        let is_in_object = |goroutine: Goroutine<'_>| {
            goroutine.pointers().any(|(frame, pointer)| {
                let is_exact = self.receivers.binary_search(&pointer.get()).is_ok()
                    || self.addresses.binary_search(&pointer).is_ok();
                let method = methods.binary_search_by_key(&frame, |&(method, _)| method);
                method.is_ok_and(|at| {
                    is_exact || (methods[at].1 && self.object_in(pointer.get()).is_some())
                })
            })
        };
        if methods.is_empty() {
            return;
        }
        if other.members().take(sample::FOR_ADDRESSES).any(is_in_object) {
            pair.in_same_object = other.part(is_in_object);
            return;
        }
        // The parser keeps the pointers of a group's first goroutines only.
        pair.is_in_other_object = other.members().take(sample::FOR_VOTES).all(|goroutine| {
            goroutine.pointers().any(|(frame, _)| methods.binary_search(&(frame, true)).is_ok())
        });
    }

    fn is_past(&self, other: GroupRef<'_>, frame: usize, is_direct: bool) -> bool {
        let (function, number) = (other.facts.functions[frame], other.frames[frame].line());
        self.lines.iter().any(|line| {
            line.function == function && line.is_direct == is_direct && number > Some(line.number)
        })
    }

    /// Whether others wait in a call from an earlier line of a function that this waiter is in.
    pub fn call_earlier_than(&self, waiter: GroupRef<'_>) -> bool {
        (waiter.wanting_frame() + 1..waiter.frames.len())
            .any(|frame| self.is_past(waiter, frame, false))
    }

    /// Whether a group is in one of the functions from which the waiters called the waiting one.
    pub fn share_a_caller_with(&self, other: GroupRef<'_>) -> bool {
        let mut callers = self.lines.iter().filter(|line| !line.is_direct);
        callers.any(|line| other.facts.functions.contains(&line.function))
    }

    /// The nearest of the object's addresses that could be a field of what a pointer points to.
    pub fn object_in(&self, pointer: u64) -> Option<Address> {
        let next = self.addresses.partition_point(|address| address.get() < pointer);
        self.addresses.get(next).copied().filter(|field| field.get() - pointer <= MAX_FIELD_OFFSET)
    }
}

fn push_new<T: PartialEq>(items: &mut Vec<T>, item: T) {
    if !items.contains(&item) {
        items.push(item);
    }
}
