//! Weighs a group as the holder of a lock: what the witnesses say, and whether it can be so.

use gdump_parse::WaitClass;

use super::blockers::Weighed;
use super::candidates::Candidates;
use super::{Inference, Posture, Wait};
use crate::catalog::Role;
use crate::evidence::{Basis, Signal, Stance, Support, Waiters, Witness};
use crate::graph::{Blocker, ObjectKind};
use crate::snapshot::{GroupRef, Members};
use crate::tuning::weight;

pub(super) fn weigh(
    other: GroupRef<'_>,
    waiters: &Waiters<'_>,
    kind: ObjectKind,
    inference: &Inference,
    witnesses: &[&dyn Witness],
    candidates: &Candidates<'_>,
) -> Option<Weighed> {
    let stances = witnesses.iter().map(|witness| witness.holds(other, waiters));
    let (support, members) = match stances.fold(Stance::Unknown, Stance::combine) {
        Stance::Holds(support, members) => (support, members),
        Stance::Unknown if candidates.is_among_few_loners(other.index) => {
            (Signal::SameMoment.support(), other.all())
        }
        Stance::Unknown | Stance::CannotHold(_) => return None,
    };
    let blocker = Blocker { members, support };
    if support.signal == Signal::OppositeOrder {
        return Some(Weighed::new(blocker, support.signal.weight()));
    }
    let relation = waiters.relation(other);
    if support.signal == Signal::NestedLocks {
        let are_same_locks = relation.is_past_the_wait || waiters.wait_earlier_than(other);
        let added = if are_same_locks { weight::SAME_LOCKS } else { 0 };
        return Some(Weighed::new(blocker, support.signal.weight() + added));
    }

    let is_waiter = waiters.include(other);
    let is_held_up = inference.activity(other).is_held_up();
    let coincides = waiters.oldest > 0 && waiters.coincide_with(members.longest_wait);
    let is_crowd = members.count > waiters.addresses.len().max(1) as u64;
    let is_past_the_wait = support.signal.is_past_the_lock();
    let is_possible = match support.signal {
        Signal::PastTheCall => !is_waiter && is_held_up,
        Signal::SamePackage => {
            let is_alone_with_them = waiters.oldest == 0 && other.count == 1 && other.leaked == 0;
            // One that waits for a lock itself is a holder only if nobody else can be.
            let is_left_over = other.class != WaitClass::Lock
                || (other.snapshot.is_whole()
                    && other.site().is_some_and(|site| site.name.is_method()));
            !is_waiter && is_held_up && is_left_over && (coincides || is_alone_with_them)
        }
        Signal::SameMoment => {
            coincides && (inference.is_alarming(other) || !other.waits_since_startup())
        }
        _ => true,
    };
    let is_in_the_type = matches!(support.signal, Signal::SameObject | Signal::SameType);
    // One lock has one holder, or any number of readers who all came before the first waiter.
    let could_be_readers = kind == ObjectKind::RwMutex
        && !is_waiter
        && waiters.are_no_older_than(members.shortest_wait)
        && (is_past_the_wait || (is_held_up && other.class != WaitClass::Lock && is_in_the_type));
    // Many that are past the line may be in as many instances, or in one that has a lock for each item.
    let may_include_holder = !is_waiter
        && is_held_up
        && is_past_the_wait
        && (relation.in_same_object.is_none() || other.waits_for_several_locks(0));
    if !is_possible
        || (is_crowd && !could_be_readers && !may_include_holder)
        || (is_waiter && relation.is_in_other_object && !is_past_the_wait)
        || !fits_in_time(other, members, support.signal, waiters, inference)
    {
        return None;
    }

    // To wait for one lock of an object shows nothing about its other locks.
    let is_only_at_another_lock = !is_waiter
        && !is_past_the_wait
        && other.class == WaitClass::Lock
        && other
            .function(other.wanting_frame())
            .is_some_and(|it| waiters.owners.contains(&it.owner));
    let basis = if is_only_at_another_lock {
        Basis::Name
    } else if is_crowd && !could_be_readers {
        support.basis.min(Basis::Position)
    } else {
        support.basis
    };
    let blocker = Blocker { support: Support { basis, ..support }, ..blocker };
    let adjustments = [
        (is_held_up, weight::HELD_UP),
        (coincides, weight::COINCIDES),
        (relation.is_in_other_object, weight::OTHER_OBJECT),
        (is_crowd && !could_be_readers, weight::CROWD),
        (is_waiter && !is_past_the_wait, weight::WAITS_ITSELF),
        (is_only_at_another_lock, weight::WAITS_NEXT_DOOR),
        (is_waiter && is_past_the_wait, weight::WAITS_ITSELF_FURTHER_DOWN),
    ];
    let sum: i32 = adjustments.iter().filter(|(is_so, _)| *is_so).map(|(_, weight)| weight).sum();
    let weight = support.signal.weight() + sum;
    let is_far_fetched = is_waiter && !is_past_the_wait && is_ordinary_waiter(other, waiters);
    (weight > 0).then_some(Weighed { blocker, weight, is_far_fetched })
}

/// Whether a waiter that is in two methods of the lock's type is likelier a victim than the holder.
fn is_ordinary_waiter(waiter: GroupRef<'_>, waiters: &Waiters<'_>) -> bool {
    // A goroutine that blocks itself does so before others queue. Only a reader needs a writer first.
    let came_later =
        waiter.longest_wait() < waiters.oldest && !waiter.has_function("sync.RWMutex.RLock");
    came_later || is_only_in_its_loop(waiter, waiter.wanting_frame() + 1, waiters)
}

/// Whether, from a frame outwards, a goroutine's only method of the lock's type is the loop that it
/// runs. Every such loop makes calls, and hardly any keeps the lock as it does so.
fn is_only_in_its_loop(group: GroupRef<'_>, frame: usize, waiters: &Waiters<'_>) -> bool {
    let is_lasting = group.is_from_startup()
        || (group.goroutine_ids.is_empty() && !group.has_role(Role::Request));
    let Some(main) = group.main_function().filter(|_| is_lasting) else { return false };
    let mut methods = group.functions().skip(frame).filter(|it| waiters.owners.contains(&it.owner));
    methods.all(|method| method.name.enclosing() == main.name.enclosing())
}

/// Whether the goroutines can have had the lock since before the first waiter came.
fn fits_in_time(
    other: GroupRef<'_>,
    members: Members,
    signal: Signal,
    waiters: &Waiters<'_>,
    inference: &Inference,
) -> bool {
    let activity = inference.activity(other);
    let is_in_a_call = !other.waits_at_top_level() && activity.posture != Posture::Resting;
    if !waiters.are_no_older_than(members.longest_wait) {
        // A holder that spins, polls or retries never shows minutes.
        let is_in_a_method = !is_only_in_its_loop(other, other.facts.site, waiters)
            && matches!(signal, Signal::SameObject | Signal::SameType);
        // A generic helper takes whatever lock it is handed.
        let is_any_lock = waiters.main().site().is_some_and(|site| site.is_generic_helper)
            && !waiters.share_a_caller_with(other);
        let is_inside = signal.is_past_the_lock()
            || (is_in_a_call && (activity.wait.is_at_work() || is_in_a_method));
        return members.longest_wait == 0
            && members.count == 1
            && activity.wait != Wait::Lock
            && is_inside
            && !is_any_lock;
    }
    match activity.posture {
        // Resting goroutines come by the same functions, but only long after they have unlocked.
        Posture::Resting if signal.is_past_the_lock() => {
            activity.wait != Wait::Read
                || waiters.coincide_with(members.longest_wait) && members.count == 1
        }
        _ if signal.is_past_the_lock() || activity.is_held_up() => true,
        // The type's own loops go quiet when the lock jams, and must not be blamed for it.
        Posture::Resting => {
            !other.waits_at_top_level()
                && activity.wait == Wait::Open
                && waiters.coincide_with(members.longest_wait)
                && members.longest_wait <= waiters.oldest
        }
        Posture::Running => is_in_a_call,
        Posture::Offering | Posture::Busy => waiters.coincide_with(members.longest_wait),
    }
}
