//! Where an object's waiters stand, and what another group has in common with them.

use gdump_parse::{Address, Goroutine};

use crate::catalog::Role;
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

/// What a group has in common with some waiters.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Relation {
    /// It is further down the very function in which they wait.
    pub is_past_the_wait: bool,
    /// It is further down a function from which they called the waiting one.
    pub is_past_the_call: bool,
    pub has_same_type: bool,
    pub has_same_package: bool,
    /// Those of its goroutines that are in a method of the very object.
    pub in_same_object: Option<Members>,
    /// Its goroutines are in methods of the type, but of other instances only.
    pub is_in_other_object: bool,
}

impl<'a> Waiters<'a> {
    pub fn new(snapshot: &'a Snapshot, groups: Vec<GroupIndex>, addresses: &'a [Address]) -> Self {
        let oldest = groups.iter().map(|&group| snapshot.group(group).longest_wait()).max();
        let mut waiters = Self {
            snapshot,
            groups,
            addresses,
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
            let line = Line {
                function: waiter.facts.functions[frame],
                number: waiter.frames[frame].line().unwrap_or(u32::MAX),
                is_direct: frame == wanting,
            };
            push_new(&mut self.lines, line);
        }

        let pointers = waiter.members().take(sample::FOR_VOTES).filter_map(|member| {
            Some(member.pointers().find(|(frame, _)| *frame == wanting)?.1.get())
        });
        let pointers: Vec<u64> = pointers.collect();
        // A method can lock what it was handed, and then its own type has nothing to do with it.
        let locks_another = waiter.members().next().is_some_and(|first| {
            let mut handed = first.pointers().filter(|(frame, _)| *frame == wanting);
            let is_around = |(_, pointer): (usize, Address)| self.contains_object(pointer.get());
            handed.next().is_some_and(|receiver| !is_around(receiver)) && handed.any(is_around)
        });
        if function.is_own() {
            push_new(&mut self.packages, function.package);
            if function.name.is_method() && !locks_another {
                push_new(&mut self.owners, function.owner);
            }
        }
        if !locks_another {
            self.receivers.extend(pointers);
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

    /// Whether a wait this long began about when that of the first waiter did.
    pub fn coincide_with(&self, minutes: u32) -> bool {
        minutes.abs_diff(self.oldest) <= STAMP_ERROR_MINUTES
    }

    pub fn relation(&self, other: GroupRef<'_>) -> Relation {
        let is_waiter = self.include(other);
        let first = if is_waiter { other.wanting_frame() + 1 } else { other.facts.site };
        let mut relation = Relation::default();
        // The frames whose receiver could be the object, or what the object is a field of.
        let mut methods = Vec::new();
        for (frame, function) in other.functions().enumerate().skip(first) {
            // A deferred closure runs as its function returns, so that function's line says nothing.
            let runs_own_closure = is_waiter
                && other.function(frame - 1).is_some_and(|inner| {
                    inner.name.is_closure() && inner.name.enclosing() == function.name.as_str()
                });
            let is_past_the_wait = self.is_past(other, frame, true);
            let has_same_type = self.owners.contains(&function.owner) && !runs_own_closure;
            let has_same_package = self.packages.contains(&function.package);
            relation.is_past_the_wait |= is_past_the_wait;
            relation.is_past_the_call |= !is_waiter && self.is_past(other, frame, false);
            relation.has_same_type |= has_same_type;
            relation.has_same_package |= has_same_package;
            if function.name.is_method() && !runs_own_closure {
                if is_past_the_wait || has_same_type {
                    methods.push((frame, true));
                } else if has_same_package {
                    methods.push((frame, false));
                }
            }
        }
        relation.has_same_package |=
            other.creator().is_some_and(|creator| self.packages.contains(&creator.package));
        if !self.receivers.is_empty() || !self.addresses.is_empty() {
            self.compare_receivers(other, &methods, &mut relation);
        }
        relation
    }

    /// `methods` are frames in ascending order, each with whether it is of the waiters' own type or function.
    fn compare_receivers(
        &self,
        other: GroupRef<'_>,
        methods: &[(usize, bool)],
        relation: &mut Relation,
    ) {
        let is_in_object = |goroutine: Goroutine<'_>| {
            goroutine.pointers().any(|(frame, pointer)| {
                let is_exact = self.receivers.binary_search(&pointer.get()).is_ok()
                    || self.addresses.binary_search(&pointer).is_ok();
                let method = methods.binary_search_by_key(&frame, |&(method, _)| method);
                method.is_ok_and(|at| {
                    is_exact || (methods[at].1 && self.contains_object(pointer.get()))
                })
            })
        };
        if methods.is_empty() {
            return;
        }
        if other.members().take(sample::FOR_ADDRESSES).any(is_in_object) {
            relation.in_same_object = other.part(is_in_object);
            return;
        }
        // The parser keeps the pointers of a group's first goroutines only.
        relation.is_in_other_object = other.members().take(sample::FOR_VOTES).all(|goroutine| {
            goroutine.pointers().any(|(frame, _)| methods.binary_search(&(frame, true)).is_ok())
        });
    }

    fn is_past(&self, other: GroupRef<'_>, frame: usize, is_direct: bool) -> bool {
        let (function, number) = (other.facts.functions[frame], other.frames[frame].line());
        self.lines.iter().any(|line| {
            line.function == function && line.is_direct == is_direct && number > Some(line.number)
        })
    }

    /// Whether others wait for the same locks at an earlier line of this waiter's function.
    pub fn wait_earlier_than(&self, waiter: GroupRef<'_>) -> bool {
        self.is_past(waiter, waiter.wanting_frame(), true)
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

    fn contains_object(&self, pointer: u64) -> bool {
        self.object_in(pointer).is_some()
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
