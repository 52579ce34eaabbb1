//! Finds by the source the goroutines whose wait no live goroutine can end.

use foldhash::{HashMap, HashSet};
use gdump_parse::{Goroutine, GoroutineId, Producer};

use super::{GroupIndex, GroupRef, Members, Snapshot};
use crate::code::{Maker, Operand, Operation, Reach};

pub(super) fn without_counterpart(snapshot: &Snapshot) -> HashMap<GroupIndex, Members> {
    // Those that only each other can wake are as dead as those that nobody can.
    let shows_all = snapshot.is_whole() && snapshot.without_stack() == 0;
    let closed = Vec::from_iter(snapshot.groups().filter(|&it| shows_all && has_only_parties(it)));
    let mut dead: HashSet<GroupIndex> = closed.iter().map(|it| it.index).collect();
    let (mut served_by, mut alive) =
        (HashMap::<GroupIndex, Vec<GroupIndex>>::default(), Vec::new());
    for group in &closed {
        for party in group.operands().iter().flat_map(|it| &it.parties) {
            served_by.entry(party.stack).or_default().push(group.index);
            alive.extend((!dead.contains(&party.stack)).then_some(party.stack));
        }
    }
    while let Some(group) = alive.pop() {
        alive.extend(served_by.remove(&group).into_iter().flatten().filter(|it| dead.remove(it)));
    }

    let unserved = closed.iter().filter_map(|&group| Some((group.index, unserved(group, &dead)?)));
    // A timer's value is there at once, or never.
    let drains = |it: &GroupRef<'_>| {
        matches!(it.operands(), [Operand { operation: Operation::DrainTimer, .. }])
    };
    let draining =
        snapshot.groups().filter(drains).filter_map(|it| Some((it.index, it.waiting_since(1)?)));
    unserved.chain(draining).collect()
}

/// Whether only the goroutines that the source names could end its wait.
fn has_only_parties(group: GroupRef<'_>) -> bool {
    let (operands, snapshot) = (group.operands(), group.snapshot);
    // A service may be about to start, so only time shows that it is gone.
    let is_old = group.longest_wait() >= snapshot.thresholds().stuck_minutes;
    let least = if is_old { Reach::Services } else { Reach::Parties };
    // A loop from start-up may be parked for good on purpose, if nothing was ever meant to end it.
    let is_unserved = |it: &Operand| {
        it.operation == Operation::Receive && (it.ends.is_empty() || it.reach == Reach::Services)
    };
    let may_be_meant =
        operands.iter().all(is_unserved) && group.is_from_startup() && group.waits_since_startup();
    !operands.is_empty()
        && operands.iter().all(|it| it.reach >= least && it.operation != Operation::Lock)
        && !may_be_meant
        && !may_park_on_purpose(group)
        // In a process that ran on, the other end may have done its part and ended meanwhile.
        && (snapshot.dump.producer() != Producer::Memory || group.shortest_wait() > 0)
}

/// Those of a group whose call's object no live party has.
fn unserved(group: GroupRef<'_>, dead: &HashSet<GroupIndex>) -> Option<Members> {
    let (mut served, mut makers) = (HashSet::default(), Vec::new());
    for operand in group.operands() {
        for party in operand
            .parties
            .iter()
            .filter(|it| it.stack != group.index || operand.maker != Maker::Itself)
        {
            for member in
                group.snapshot.group(party.stack).members().filter(|_| !dead.contains(&party.stack))
            {
                served.extend(calls_of(member, party.maker)?);
                makers.extend((!makers.contains(&operand.maker)).then_some(operand.maker));
            }
        }
    }
    group.part(|member| {
        makers.iter().all(|&it| {
            calls_of(member, it).is_some_and(|calls| !calls.iter().any(|it| served.contains(it)))
        })
    })
}

/// Whether it alone waits on a channel that nothing else uses, as a program does to block for ever,
/// or as a generator does that nobody needs.
pub(super) fn may_park_on_purpose(group: GroupRef<'_>) -> bool {
    let is_in_loop = group.wait_in_source().is_some_and(|it| it.is_in_loop);
    let is_unused = |it: &Operand| {
        it.ends.is_empty()
            && (it.operation == Operation::Receive
                || (it.operation == Operation::Send && is_in_loop))
    };
    group.count == 1 && group.operands().iter().all(is_unused)
}

/// Each call of a function has its own locals, so parties from other calls have no part in a wait.
pub(super) fn keep_own_parties(waiter: GroupRef<'_>, operand: &mut Operand) {
    let calls: Option<Vec<_>> = waiter.members().map(|it| calls_of(it, operand.maker)).collect();
    let Some(calls) = calls.map(|it| HashSet::from_iter(it.into_flattened())) else { return };
    operand.parties.retain(|party| {
        let mut members = waiter.snapshot.group(party.stack).members();
        members.any(|it| {
            calls_of(it, party.maker).is_none_or(|its| its.iter().any(|it| calls.contains(it)))
        })
    });
}

/// The goroutines whose call can have made the local object that a goroutine uses.
fn calls_of(member: Goroutine<'_>, maker: Maker) -> Option<[GoroutineId; 2]> {
    match maker {
        Maker::Itself => Some([member.id()?; 2]),
        Maker::Parent => Some([member.parent_id()?; 2]),
        Maker::Either => Some([member.id()?, member.parent_id()?]),
        Maker::Unknown => None,
    }
}
