//! The witness of lines, types and addresses. No dump says who holds a lock, but a holder leaves marks.

use gdump_parse::WaitClass;

use super::{Basis, Signal, Stance, Support, Waiters, Witness, rings};
use crate::group::Origin;
use crate::snapshot::GroupRef;
use crate::tuning::sample;

pub(crate) struct Stacks;

impl Witness for Stacks {
    fn holds(&self, holder: GroupRef<'_>, waiters: &Waiters<'_>) -> Stance {
        if let Some(signal) = rings::sign(holder, waiters) {
            return Stance::Holds(signal.support(), holder.all());
        }
        if holder.class == WaitClass::Cond
            && holder.site().is_some_and(|site| waiters.owners.contains(&site.owner))
        {
            return Stance::CannotHold(Signal::ReleasedByCond.support());
        }

        let relation = waiters.relation(holder);
        let members = relation.in_same_object.unwrap_or(holder.all());
        let is_same_object = relation.in_same_object.is_some();
        // Every Once and every socket shares the standard library's lines, so they say too little.
        let site = waiters.main().site();
        let is_shared_code = site.is_some_and(|site| site.origin == Origin::Standard);
        let is_once = site.is_some_and(|site| site.name.owner() == "sync.Once");
        let is_past_the_wait = relation.is_past_the_wait
            && (is_same_object
                || !(is_shared_code && relation.is_in_other_object)
                    && (!is_once || waiters.share_a_caller_with(holder)));

        if is_past_the_wait && is_reader_behind_a_writer(holder, waiters) {
            Stance::CannotHold(Signal::WriterHasIt.support())
        } else if is_past_the_wait {
            let is_only_lock =
                waiters.addresses.len() == 1 && holder.count == 1 && !relation.is_in_other_object;
            let basis =
                if is_same_object || is_only_lock { Basis::Address } else { Basis::Position };
            Stance::Holds(Support { basis, signal: Signal::PastTheWait }, members)
        } else if is_same_object {
            Stance::Holds(Signal::SameObject.support(), members)
        } else if relation.has_same_type {
            Stance::Holds(Signal::SameType.support(), members)
        } else if relation.is_past_the_call {
            Stance::Holds(Signal::PastTheCall.support(), members)
        } else if relation.has_same_package {
            Stance::Holds(Signal::SamePackage.support(), members)
        } else {
            Stance::Unknown
        }
    }
}

/// Whether a goroutine is past a line that takes the read lock, while a writer must have the lock:
/// readers are kept out, and yet no writer waits for readers to leave.
fn is_reader_behind_a_writer(holder: GroupRef<'_>, waiters: &Waiters<'_>) -> bool {
    let is_reader = |group: GroupRef<'_>| group.has_function("sync.RWMutex.RLock");
    let shares_function = |waiter: &GroupRef<'_>| {
        let wanting = waiter.facts.functions[waiter.wanting_frame()];
        holder.facts.functions.iter().skip(holder.wanting_frame() + 1).any(|&id| id == wanting)
    };
    holder.snapshot.is_whole()
        && waiters.include(holder)
        && !waiters.iter().any(GroupRef::awaits_readers)
        && waiters.iter().take(sample::FOR_VOTES).filter(shares_function).all(is_reader)
}
