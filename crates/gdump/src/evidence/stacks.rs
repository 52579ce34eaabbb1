//! The witness of lines, types and addresses. No dump says who holds a lock or who would receive,
//! but such a goroutine leaves marks.

use gdump_parse::WaitClass;

use super::rings;
use super::signal::{SIGNALS, Sign, Signal};
use super::waiters::Pair;
use super::witness::{Awaited, Witness};
use crate::catalog::Role;
use crate::finding::Basis;
use crate::graph::ObjectKind;
use crate::group::Origin;
use crate::snapshot::GroupRef;
use crate::tuning::{A_PARENT_EACH, MIN_PATTERN, sample};

pub(crate) struct Stacks;

impl Witness for Stacks {
    fn waits_on(&self, group: GroupRef<'_>, awaited: &mut Awaited) {
        let members = group.members().take(sample::FOR_ADDRESSES);
        awaited.addresses = members.map_while(|member| member.waits_on()).collect();
        awaited.addresses.extend(group.channels().map(|(address, _)| address));
        awaited.receiver = group.members().next().and_then(|it| it.receiver(group.wanting_frame()));
    }

    fn holds(&self, pair: &Pair<'_>) -> Vec<Sign> {
        self.can_end(pair)
    }

    fn can_end(&self, pair: &Pair<'_>) -> Vec<Sign> {
        let rows = SIGNALS.iter().filter(|row| row.kinds.contains(&pair.waiters.kind));
        let seen = rows.filter(|row| is_seen(row.signal, pair));
        let confirmed = |signal: Signal| match pair.in_same_object {
            Some(members) if signal.is_past_the_lock() || signal == Signal::SameObject => {
                Sign { basis: Basis::Address, ..signal.about(members) }
            }
            _ => signal.about(pair.other.all()),
        };
        seen.map(|row| confirmed(row.signal)).collect()
    }
}

fn is_seen(signal: Signal, pair: &Pair<'_>) -> bool {
    let (waiters, other, waiter) = (pair.waiters, pair.other, pair.waiters.main());
    let is_in_the_type =
        (pair.has_same_type || pair.in_same_object.is_some()) && !pair.is_in_other_object;
    // Methods commonly unlock before they wait for others, so only minutes tie such a wait to the queue.
    let is_tied = waiters.oldest > 0
        || match other.class {
            WaitClass::Lock => !waiters.own(other.function(other.wanting_frame())),
            WaitClass::Send | WaitClass::Io | WaitClass::Syscall => true,
            class => matches!(class, WaitClass::Running | WaitClass::Sleep),
        };
    match signal {
        Signal::ReleasedByCond => other.class == WaitClass::Cond && waiters.own(other.site()),
        Signal::OppositeOrder => pair.is_waiter && rings::have_opposite_order(other, waiters),
        Signal::NestedLocks => pair.is_waiter && rings::take_nested_locks(other, waiters),
        Signal::PastItsOwnWait => pair.is_waiter && enters_again(pair),
        Signal::ServesItself => {
            let is_caller = |it: GroupRef<'_>| !waiters.own(it.main_function());
            let has_callers = waiters.iter().take(sample::GROUPS).any(is_caller)
                || (other.class == WaitClass::WaitGroup && other.has_role(Role::Shutdown));
            pair.is_waiter
                && pair.is_loop_of_the_type()
                && !other.waits_at_top_level()
                && has_callers
        }
        Signal::ReadsTwice => {
            pair.is_waiter
                && is_in_the_type
                && other.has_function("sync.RWMutex.RLock")
                && waiters.iter().any(GroupRef::awaits_readers)
        }
        Signal::CalledBack => {
            let mut callers = other.own_functions().skip_while(|&it| waiters.own(Some(it)));
            pair.is_waiter && is_in_the_type && callers.any(|it| waiters.own(Some(it)))
        }
        Signal::InTheType => is_in_the_type,
        _ if pair.is_waiter => false,

        Signal::StillHandlesRequest => is_handler_of(waiter, other),
        Signal::KeepsSlot => {
            let package =
                |it: GroupRef<'_>, role| Some(it.function(it.facts.role(role)?.frame)?.package);
            package(other, Role::PoolSlot)
                .is_some_and(|its| Some(its) == package(waiter, Role::Pool))
        }
        Signal::PastTheWait => is_past_the_wait(pair),
        Signal::HandedLocks => {
            pair.has_same_package
                && other.locks_an_argument()
                && waiters.iter().take(sample::GROUPS).any(GroupRef::locks_an_argument)
        }
        Signal::SameObject => pair.in_same_object.is_some() && is_tied,
        Signal::ServesTheType => !waiters.own(waiter.main_function()) && pair.is_loop_of_the_type(),
        Signal::Child => is_child(pair),
        Signal::SameType => is_in_the_type && is_tied,
        Signal::StartedByTheType => {
            (waiters.own(other.starter()) || pair.is_loop_of_the_type())
                && !pair.is_in_other_object
                && !pair.is_fellow_caller()
        }
        Signal::SameMoment => {
            waiters.oldest > 0
                && (waiter.waits_since_startup() || !other.waits_since_startup())
                && !pair.is_fellow_caller()
        }
        Signal::NotInTheSource | Signal::LockedInTheSource | Signal::EndsInTheSource => false,
    }
}

fn is_past_the_wait(pair: &Pair<'_>) -> bool {
    let Some(site) = pair.waiters.main().site().filter(|_| pair.is_past_the_wait) else {
        return false;
    };
    // Every Once, socket and generic helper shares its lines with unrelated code.
    let is_shared = site.name.owner() == "sync.Once" || site.is_generic_helper || site.is_plumbing;
    pair.in_same_object.is_some()
        || !(site.origin == Origin::Standard && pair.is_in_other_object)
            && (!is_shared || pair.waiters.share_a_caller_with(pair.other))
}

/// Whether a waiter has got in once already: it has the lock or a slot, or leads the call it joins.
fn enters_again(pair: &Pair<'_>) -> bool {
    let other = pair.other;
    match pair.waiters.kind {
        // One or two may have been caught between two uses, with no slot in hand.
        ObjectKind::Pool => {
            (other.count >= MIN_PATTERN && pair.waiters.call_earlier_than(other)) || is_child(pair)
        }
        ObjectKind::Channel | ObjectKind::Cond => false,
        _ => is_past_the_wait(pair),
    }
}

/// A server that stops waits only for the handlers that its own library has started.
fn is_handler_of(stopping: GroupRef<'_>, other: GroupRef<'_>) -> bool {
    let server =
        stopping.facts.role(Role::ServerShutdown).and_then(|it| stopping.function(it.frame));
    other.is_in_a_request_or_stream()
        && server.zip(other.function(other.facts.entry)).is_some_and(|(server, entry)| {
            entry.package == server.package
                || (entry.origin == Origin::Standard && server.origin == Origin::Standard)
        })
}

/// Whether the waiters started the group from a function that they are still in.
fn is_child(pair: &Pair<'_>) -> bool {
    let mut parents = pair.waiters.graph.parents(pair.other.index).take(sample::FOR_VOTES);
    parents.any(|kin| {
        let parent = pair.other.snapshot.group(kin.group);
        pair.waiters.include(parent)
            && !matches!(parent.class, WaitClass::Io | WaitClass::Syscall)
            && A_PARENT_EACH.is_reached(kin.parents, parent.count.min(pair.other.count))
            && was_started_for(pair.other, parent)
    })
}

/// Whether a child was started by a function that its parent is still in, and in the package in
/// which the parent waits; or through a helper, for which the parent now waits.
fn was_started_for(child: GroupRef<'_>, parent: GroupRef<'_>) -> bool {
    let (Some(creator), Some(starter), Some(site)) =
        (child.creator(), child.starter(), parent.site())
    else {
        return false;
    };
    let waiting = parent.function(parent.wanting_frame()).unwrap_or(site);
    let is_running = parent.functions().any(|it| it.name.enclosing() == starter.name.enclosing());
    (is_running && (waiting.package == starter.package || !waiting.is_own()))
        || (site.owner == creator.owner
            && !site.is_own()
            && (starter.is_plumbing || starter.package == waiting.package))
}
