//! What moves the level that the table gives a long wait. Each modifier applies once.

use gdump_parse::WaitClass;

use super::clients::are_without_clients;
use super::controllers::free_workers;
use super::inference::Inference;
use super::level::{Concern, Level};
use super::lifecycle::{Activity, Job, Lifecycle};
use super::wait::Wait;
use crate::catalog::Role;
use crate::snapshot::{GroupRef, Members};
use crate::tuning::{LONGEST_POLL_MINUTES, SPEAKS_FOR_GROUP, sample};

pub(crate) struct Modifier {
    pub name: &'static str,
    /// How many levels it adds.
    pub step: i8,
    applies: fn(&Stall<'_>) -> bool,
    pub reason: &'static str,
}

#[rustfmt::skip]
pub(crate) const MODIFIERS: [Modifier; 6] = {
    const fn row(name: &'static str, step: i8, applies: fn(&Stall<'_>) -> bool,
                 reason: &'static str) -> Modifier {
        Modifier { name, step, applies, reason }
    }
    [
        row("no-counterpart", 3, |it| it.inference.progress(it.group).is_never(),
            "nothing can end the wait"),
        row("clients-gone", 3, are_clients_gone,
            "their clients have hung up, or their requests' bodies lie unread, and they still wait"),
        row("no-done", 3, has_nobody_to_call_done, "no child, and no goroutine of its package, is left to call Done"),
        row("late-onset", 1, has_late_onset,
            "the wait began after start-up, and has lasted longer than timeouts usually do"),
        row("awaited", 1, is_awaited,
            "other work cannot go on until it does"),
        row("name", -1, is_named_as_meant,
            "the names suggest that it is meant to wait there"),
    ]
};

impl Modifier {
    /// Whether it makes an alarm even of a wait that is normal by the table.
    pub fn is_decisive(&self) -> bool {
        self.step >= Level::Alarm as i8
    }
}

/// A group's stalled goroutines.
struct Stall<'a> {
    group: GroupRef<'a>,
    members: Members,
    activity: Activity,
    inference: &'a Inference,
}

/// The modifiers that apply to a group, in the order in which they move its level.
pub(crate) fn modifiers_of(group: GroupRef<'_>, inference: &Inference) -> Vec<&'static Modifier> {
    let activity = inference.activity(group);
    let Some(members) =
        inference.stalled(group).filter(|_| activity.wait != Wait::Event || activity.job.is_some())
    else {
        return Vec::new();
    };
    let stall = Stall { group, members, activity, inference };
    let is_normal = activity.level() == Level::Normal;
    let applies = |it: &&Modifier| {
        (it.is_decisive() || !is_normal) && group.snapshot.uses(it.name) && (it.applies)(&stall)
    };
    MODIFIERS.iter().filter(applies).collect()
}

pub(super) fn concern(group: GroupRef<'_>, inference: &Inference) -> Concern {
    let activity = inference.activity(group);
    if inference.stalled(group).is_none() {
        return Concern::NONE;
    }
    let modifiers = modifiers_of(group, inference);
    if modifiers.iter().any(|it| it.is_decisive()) {
        return Concern::ALARM;
    }
    let level = modifiers.iter().fold(activity.level(), |level, it| level.moved(it.step));
    Concern::new(
        level,
        modifiers.iter().find(|it| it.step < 0).map_or(activity.doubt(), |it| it.reason),
    )
}

fn are_clients_gone(stall: &Stall<'_>) -> bool {
    (stall.activity.wait, stall.activity.lifecycle) == (Wait::Open, Lifecycle::Job)
        && are_without_clients(&stall.inference.graph, stall.group)
}

/// Whether it waits on a WaitGroup, and nothing that it has started, or of its package, is alive.
fn has_nobody_to_call_done(stall: &Stall<'_>) -> bool {
    let (group, snapshot) = (stall.group, stall.group.snapshot);
    let is_possible = group.class == WaitClass::WaitGroup
        && snapshot.is_whole()
        && snapshot.groups().len() <= sample::QUEUES;
    let Some(waiting) = group.own_functions().next().filter(|_| is_possible) else { return false };
    let is_helper = |child: GroupRef<'_>| !child.has_role(Role::ClientWatch);
    let mut children =
        stall.inference.graph.children(group.index).map(|kin| snapshot.group(kin.group));
    let could_call_done = |other: GroupRef<'_>| {
        let mut functions = other.functions().chain(other.creator());
        other.class != WaitClass::WaitGroup
            && !(other.is_main()
                && stall.inference.activity(other).is_resting()
                && other.class != WaitClass::Sleep)
            && functions.any(|it| it.package == waiting.package)
    };
    !children.any(is_helper)
        && !group.waits_since_startup()
        && !snapshot.groups().any(could_call_done)
}

/// What has been so since start-up is more likely meant, unless it is a call that awaits its reply.
fn has_late_onset(stall: &Stall<'_>) -> bool {
    let (snapshot, members) = (stall.group.snapshot, stall.members);
    let has_outlived_timeouts = snapshot.has_outlived_timeouts(members.longest_wait);
    if stall.activity.wait == Wait::Call {
        return has_outlived_timeouts || members.longest_wait > LONGEST_POLL_MINUTES;
    }
    (!snapshot.is_whole() || !snapshot.clock.is_since_startup(members.shortest_wait))
        && has_outlived_timeouts
        && SPEAKS_FOR_GROUP.is_reached(members.count, stall.group.count)
}

fn is_awaited(stall: &Stall<'_>) -> bool {
    match stall.activity.job {
        Some(Job::Shutdown | Job::Test | Job::EventHandler | Job::Finalizer) => true,
        Some(Job::WorkItem) => {
            stall.members.count == stall.group.count
                && free_workers(stall.group, stall.inference) == 0
        }
        _ => false,
    }
}

fn is_named_as_meant(stall: &Stall<'_>) -> bool {
    stall.activity.wait.may_be_a_rest() && !is_awaited(stall) && stall.group.hint().is_some()
}
