//! How worrying a chain is by its shape, when its waits are too young or too unstamped to tell.

use gdump_parse::WaitClass;

use super::clients::handlers_without_client;
use super::{Chain, Concern, Doubt, Inference, Job, Posture, Wait, workers};
use crate::catalog::Role;
use crate::evidence::{Basis, Signal};
use crate::snapshot::{GroupIndex, GroupRef, Snapshot};
use crate::tuning::{COLLAPSED_LOCK, FLOOD, HANDFUL, LONG_QUEUE, PILE, SEVERAL};

pub(super) fn concern(
    chain: &Chain,
    snapshot: &Snapshot,
    inference: &Inference,
) -> Option<Concern> {
    let end = snapshot.group(chain.end());
    let activity = inference.activity(end);
    let members = || chain.members.iter().map(|&group| snapshot.group(group));
    let held_up = || members().filter(|&group| inference.activity(group).is_held_up());
    let weighty = Concern::weighty(Doubt::Young);

    if is_closed(chain, inference) {
        let is_firm =
            chain.cycle().iter().all(|&group| is_firm_lock_link(group, snapshot, inference));
        return Some(if is_firm && !is_anyone_at_work_near(end, inference) {
            Concern::ALARM
        } else {
            weighty
        });
    }
    if is_pool_kept(chain, snapshot, inference)
        || has_collapsed(chain, snapshot, inference)
        || has_been_stopping_for_long(chain, snapshot)
    {
        return Some(Concern::ALARM);
    }
    if activity.wait.is_at_work() || inference.is_served[end.index] {
        let at_locks = held_up().filter(|group| group.class == WaitClass::Lock);
        return (at_locks.map(|group| group.count).sum::<u64>() >= LONG_QUEUE).then_some(weighty);
    }
    if inference.progress[chain.path[0]].stalled().is_some() {
        return None;
    }

    let has_blocker = chain.path.len() > 1;
    let queued: u64 =
        held_up().filter(|&group| !has_blocker || group != end).map(|group| group.count).sum();
    let is_queue = has_blocker
        || matches!(activity.wait, Wait::Lock | Wait::Pool | Wait::Send | Wait::PipeWrite);
    let has_lasted = held_up().any(may_have_lasted);
    let least = if has_lasted { SEVERAL } else { snapshot.thresholds().leak_count };
    let is_stopping = |group| {
        let activity = inference.activity(group);
        activity.job == Some(Job::Shutdown) && activity.wait == Wait::Open
    };
    if (is_queue && queued >= least)
        || !chain.cycle().is_empty()
        || members().any(is_stopping)
        || (workers::are_all_busy(end, inference) && (end.count > 1 || end.longest_wait() > 0))
        || are_piling_handlers(end, inference)
    {
        return Some(weighty);
    }
    // A long poll has to watch its request's context, which these waits cannot.
    let may_be_long_poll = activity.job == Some(Job::Request)
        && activity.wait == Wait::Open
        && !has_blocker
        && !matches!(end.class, WaitClass::Cond | WaitClass::WaitGroup);
    (held_up().next().is_some() && !may_be_long_poll).then_some(Concern::light(Doubt::Young))
}

/// Whether a queue is longer than any that clears by itself.
fn has_collapsed(chain: &Chain, snapshot: &Snapshot, inference: &Inference) -> bool {
    let queued_in = |waits: &[Wait]| -> u64 {
        let groups = chain.members.iter().map(|&group| snapshot.group(group));
        let queued = groups.filter(|&group| waits.contains(&inference.activity(group).wait));
        queued.map(|group| group.count).sum()
    };
    let queued = queued_in(&[Wait::Lock, Wait::Pool, Wait::Send]);
    let end = snapshot.group(chain.end());
    // Whoever waits for something outside may be getting replies, one job after another.
    let wait = inference.activity(end).wait;
    let may_be_served = wait.is_at_work() || wait.is_outside() || inference.is_served[end.index];
    queued >= FLOOD
        || queued_in(&[Wait::Lock]) >= COLLAPSED_LOCK
        || (queued >= PILE && !may_be_served && snapshot.is_whole() && wait != Wait::Lock)
}

/// Whether a wait shows a minute, or the dump is too young or too bare to show that it is brief.
fn may_have_lasted(group: GroupRef<'_>) -> bool {
    let snapshot = group.snapshot;
    group.longest_wait() > 0 || snapshot.clock.longest_wait <= snapshot.thresholds().leak_minutes
}

/// Whether different goroutines wait for each other.
fn is_closed(chain: &Chain, inference: &Inference) -> bool {
    let is_ring = |&group: &GroupIndex| {
        inference.graph.blocker(group).is_some_and(|it| it.support.signal.is_ring())
    };
    chain.cycle().len() > 1 || chain.cycle().iter().any(is_ring)
}

/// Whether a group waits for a lock whose holder is shown by a line or an address, or is the only
/// one in sight.
fn is_firm_lock_link(group: GroupIndex, snapshot: &Snapshot, inference: &Inference) -> bool {
    let graph = &inference.graph;
    let Some(lock) = graph.blocked_on(group).filter(|&it| graph.object(it).kind.is_lock()) else {
        return false;
    };
    let Some(holder) = graph.holder(lock) else { return false };
    let is_only_one = snapshot.is_whole() && graph.rivals(lock).is_empty();
    let is_one_each = holder.members.count <= graph.object(lock).addresses.len().max(1) as u64;
    is_one_each && (holder.support.basis >= Basis::Position || is_only_one)
}

/// Whether a goroutine is at work in the waiter's package, and so could be the real holder.
fn is_anyone_at_work_near(waiter: GroupRef<'_>, inference: &Inference) -> bool {
    let Some(package) = waiter.own_functions().next().map(|function| function.package) else {
        return false;
    };
    waiter.snapshot.groups().any(|group| {
        let activity = inference.activity(group);
        activity.posture != Posture::Resting
            && (activity.wait.is_at_work() || activity.wait.is_outside())
            && group.own_functions().any(|function| function.package == package)
    })
}

/// Whether callers queue for a pool whose every holder is old. Callers with a deadline never are.
fn is_pool_kept(chain: &Chain, snapshot: &Snapshot, inference: &Inference) -> bool {
    chain.path.iter().any(|&group| {
        inference.graph.blocker(group).is_some_and(|holder| {
            holder.support.signal == Signal::KeepsSlot
                && holder.members.shortest_wait >= snapshot.thresholds().stuck_minutes
                && snapshot.group(group).count >= SEVERAL
        })
    })
}

/// Whether a server has been stopping for minutes. It polls, so it shows none, but the goroutine
/// that receives signals has waited since the last one.
fn has_been_stopping_for_long(chain: &Chain, snapshot: &Snapshot) -> bool {
    let was_signalled_long_ago = |group: GroupRef<'_>| {
        group.has_role(Role::Signals)
            && !group.waits_since_startup()
            && group.longest_wait() >= snapshot.thresholds().stuck_minutes
    };
    chain.path.iter().any(|&group| snapshot.group(group).has_role(Role::ServerShutdown))
        && snapshot.groups().any(was_signalled_long_ago)
}

/// Whether many handlers wait in one call to another component, or have lost their clients.
pub(super) fn are_piling_handlers(group: GroupRef<'_>, inference: &Inference) -> bool {
    let activity = inference.activity(group);
    if activity.job != Some(Job::Request) || activity.posture != Posture::Busy {
        return false;
    }
    let least =
        if may_have_lasted(group) { group.snapshot.thresholds().leak_count } else { LONG_QUEUE };
    let is_in_a_call = activity.wait.is_meant_to_end() || group.is_in_another_component();
    let are_abandoned =
        group.class != WaitClass::Io && handlers_without_client(&inference.graph, group) >= HANDFUL;
    are_abandoned || (group.count >= least && is_in_a_call && !group.is_named_as_lasting())
}
