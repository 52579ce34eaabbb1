//! Goroutines in the same code that wait for each other, as `transfer(a, b)` and `transfer(b, a)` do.

use gdump_parse::{Goroutine, WaitClass};
use petgraph::algo::is_cyclic_directed;
use petgraph::graph::DiGraph;

use super::waiters::Waiters;
use crate::snapshot::GroupRef;
use crate::tuning::{MAX_FIELD_OFFSET, sample};

/// Whether the arguments show that each has taken the lock which another wants.
pub(super) fn have_opposite_order(group: GroupRef<'_>, waiters: &Waiters<'_>) -> bool {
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

/// Whether the first to wait want several locks, past a line at which others wait for a lock.
pub(super) fn take_nested_locks(group: GroupRef<'_>, waiters: &Waiters<'_>) -> bool {
    let members = group.members().take(sample::FOR_ADDRESSES);
    let first = members.filter(|it| waiters.are_no_older_than(it.wait_minutes().unwrap_or(0)));
    let mut locks =
        first.filter(|&it| !reenters_its_receiver(group, it)).filter_map(|it| it.waits_on());
    let is_past = |queue: GroupRef<'_>| {
        let wanted = queue.data.frames.get(queue.wanting_frame());
        wanted.is_some_and(|at| {
            group.frames.iter().any(|it| it.function() == at.function() && it.line() > at.line())
        })
    };
    let mut queues =
        group.snapshot.groups().take(sample::QUEUES).filter(|it| it.class == WaitClass::Lock);
    locks.next().is_some_and(|first| locks.any(|lock| lock != first)) && queues.any(is_past)
}

/// Whether it wants the lock of an object that it is already in a method of. Several objects can
/// each be stuck so, with no ring among them.
fn reenters_its_receiver(group: GroupRef<'_>, member: Goroutine<'_>) -> bool {
    let frame = group.wanting_frame();
    member.receiver(frame).zip(member.waits_on()).is_some_and(|(receiver, lock)| {
        lock.get().wrapping_sub(receiver.get()) <= MAX_FIELD_OFFSET
            && (frame + 1..group.frames.len()).any(|it| member.receiver(it) == Some(receiver))
    })
}
