//! Goroutines in the same code that wait for each other, as `transfer(a, b)` and `transfer(b, a)` do.

use gdump_parse::{Address, WaitClass};
use petgraph::algo::is_cyclic_directed;
use petgraph::graph::DiGraph;

use super::{Signal, Waiters};
use crate::snapshot::GroupRef;
use crate::tuning::{STAMP_ERROR_MINUTES, sample};

/// What shows that a group is in a ring with some waiters for a lock, if anything does.
pub(super) fn sign(group: GroupRef<'_>, waiters: &Waiters<'_>) -> Option<Signal> {
    if have_crossed_arguments(group, waiters) {
        return Some(Signal::OppositeOrder);
    }
    if group.count < 2
        || !waiters.include(group)
        || !waiters.are_no_older_than(group.longest_wait())
    {
        return None;
    }
    // Each lock has one holder, so the members of a ring cannot outnumber the locks.
    let may_all_be_in_it = group.count <= waiters.addresses.len() as u64;
    if may_all_be_in_it && arguments_form_a_ring(group, waiters) {
        return Some(Signal::OppositeOrder);
    }
    // Otherwise later ones have queued behind the ring, whose own members came first and together.
    let first_came_together = waiters.oldest > 0
        && group.waits_for_several_locks(waiters.oldest.saturating_sub(STAMP_ERROR_MINUTES));
    let are_nested = (may_all_be_in_it && waiters.wait_earlier_than(group))
        || (first_came_together && is_past_a_queue(group));
    are_nested.then_some(Signal::NestedLocks)
}

fn arguments_form_a_ring(group: GroupRef<'_>, waiters: &Waiters<'_>) -> bool {
    let number = |address| waiters.addresses.binary_search(&address).ok().map(|index| index as u32);
    let mut taken_before = Vec::new();
    for member in group.members().take(sample::CYCLE_LENGTH) {
        let Some(wanted) = member.waits_on().and_then(number) else { return false };
        for (_, pointer) in member.pointers().filter(|(frame, _)| *frame >= group.wanting_frame()) {
            let held = waiters.object_in(pointer.get()).and_then(number);
            taken_before.extend(held.filter(|&held| held != wanted).map(|held| (held, wanted)));
        }
    }
    is_cyclic_directed(&DiGraph::<(), ()>::from_edges(taken_before))
}

/// Whether anybody has long waited for any lock at an earlier line of a function that the group is in.
fn is_past_a_queue(group: GroupRef<'_>) -> bool {
    let is_past = |queue: GroupRef<'_>| {
        let wanting = queue.wanting_frame();
        (group.wanting_frame()..group.frames.len()).any(|frame| {
            queue.facts.functions.get(wanting) == Some(&group.facts.functions[frame])
                && queue.frames[wanting].line() < group.frames[frame].line()
        })
    };
    let groups = group.snapshot.groups().take(sample::QUEUES);
    groups.filter(|it| it.class == WaitClass::Lock && it.longest_wait() > 0).any(is_past)
}

/// Whether the arguments show a ring of two goroutines that came to one line by different ways.
fn have_crossed_arguments(holder: GroupRef<'_>, waiters: &Waiters<'_>) -> bool {
    let (&[lock], true) = (waiters.addresses, holder.class == WaitClass::Lock && holder.count == 1)
    else {
        return false;
    };
    let line = |group: GroupRef<'_>| group.frames.get(group.wanting_frame()).cloned();
    let Some(its_lock) = holder.members().next().and_then(|it| it.waits_on()) else { return false };
    // Whether it was handed the one lock before the other, which it now waits for.
    let has_taken = |group: GroupRef<'_>, first: Address, second: Address| {
        let pointers = group.members().take(1).flat_map(|member| member.pointers());
        let mut handed = pointers.filter(|(frame, _)| *frame == group.wanting_frame());
        handed.any(|(_, pointer)| pointer == first) && handed.any(|(_, pointer)| pointer == second)
    };
    its_lock != lock
        && has_taken(holder, lock, its_lock)
        && waiters
            .iter()
            .take(sample::GROUPS)
            .any(|waiter| line(waiter) == line(holder) && has_taken(waiter, its_lock, lock))
}
