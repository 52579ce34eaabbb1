//! How worrying a whole chain is: by its long waits, by its shape, or by not having moved.

use std::cmp::Reverse;

use gdump_parse::WaitClass;

use super::chain::Chain;
use super::controllers::free_workers;
use super::inference::Inference;
use super::level::{BACKLOG, Concern, Level, SLOW_JOB, YOUNG};
use super::lifecycle::{Job, Lifecycle};
use super::wait::Wait;
use crate::evidence::{History, Progress, Signal};
use crate::snapshot::{GroupIndex, GroupRef, Snapshot};
use crate::tuning::{
    FLOOD, GROWN_MINUTES, LONG_QUEUE, LONGER_THAN_TIMEOUTS_MINUTES, MIN_PATTERN, MIN_TREND, PILE,
};

/// A lock serves one at a time, so a queue this long does not clear, however busy its holder is.
const COLLAPSED_LOCK: u64 = 5_000;
/// Dumps that are closer together than this catch the same ordinary request twice.
const LONGEST_ORDINARY_JOB_SECONDS: f64 = 3.0;

pub(super) fn chains(
    snapshot: &Snapshot,
    inference: &Inference,
    history: Option<&History>,
) -> Vec<Chain> {
    let graph = &inference.graph;
    let judged = |members: Vec<GroupIndex>| {
        // The main victims are the most worrying group that nobody waits behind.
        let start = members.iter().copied().min_by_key(|&group| {
            (
                graph.blocks_others(group),
                Reverse(inference.concern(snapshot.group(group)).level),
                group,
            )
        });
        let mut chain = Chain::from_group(graph, start?);
        chain.members = members;
        let outage = Outage { chain: &chain, snapshot, inference };
        let alone = outage.by_waits().or_worse(outage.by_shape());
        let concern = history.map_or(alone, |history| alone.or_worse(outage.by_series(history)));
        (chain.concern, chain.is_shown_by_series) = (concern, concern.level > alone.level);
        Some(chain)
    };
    graph.blocked_components().into_iter().filter_map(judged).collect()
}

struct Outage<'a> {
    chain: &'a Chain,
    snapshot: &'a Snapshot,
    inference: &'a Inference,
}

impl<'a> Outage<'a> {
    fn groups(&self) -> impl Iterator<Item = GroupRef<'a>> + Clone {
        self.chain.members.iter().map(|&group| self.snapshot.group(group))
    }

    fn end(&self) -> GroupRef<'a> {
        self.snapshot.group(self.chain.end())
    }

    fn wait(&self, group: GroupRef<'_>) -> Wait {
        self.inference.activity(group).wait
    }

    /// How many of its goroutines are held up and pass a test.
    fn held_up(&self, test: impl Fn(GroupRef<'a>) -> bool) -> u64 {
        let groups =
            self.groups().filter(|&it| self.inference.activity(it).is_held_up() && test(it));
        groups.map(|group| group.count).sum()
    }

    /// What the members' long waits add up to.
    fn by_waits(&self) -> Concern {
        let concerns = self.groups().map(|group| self.inference.concern(group));
        let worst = concerns.fold(Concern::NONE, Concern::or_worse);
        if worst.level == Level::Normal {
            worst
        } else if self.may_be_a_backlog() && self.snapshot.uses("backlog") {
            Concern::new(worst.level.min(Level::Suspicious), BACKLOG)
        } else if self.snapshot.uses("victims") && self.groups().any(|it| self.is_a_victim(it)) {
            Concern::ALARM
        } else {
            worst
        }
    }

    /// Whether the goroutines at its end are at work, and the wait is not too long even for that.
    fn may_be_a_backlog(&self) -> bool {
        let (end, inference) = (self.end(), self.inference);
        let oldest = self.groups().map(|group| group.longest_wait()).max().unwrap_or(0);
        let is_certain = self.groups().any(|group| inference.progress(group).is_never());
        // Background jobs commonly take turns at a lock, and one turn can be long.
        let is_chore = |it: GroupRef<'_>| it.count == 1 && inference.activity(it).job.is_none();
        let take_turns =
            self.chain.members.len() == 2 && end.longest_wait() == 0 && self.groups().all(is_chore);
        let is_overdue = self.snapshot.is_whole() && self.snapshot.has_outlived_timeouts(oldest);
        let is_moving = take_turns || (inference.is_served(end.index) && !is_overdue);
        is_moving && !is_certain && oldest < LONGER_THAN_TIMEOUTS_MINUTES
    }

    /// A waiter and the goroutine that it waits for may each be idle, but hardly both.
    fn is_a_victim(&self, waiter: GroupRef<'_>) -> bool {
        let Some(link) = self.inference.link(waiter.index) else { return false };
        let blocker = self.snapshot.group(link.members.group);
        let is_suspect = |group| self.inference.concern(group).level >= Level::Suspicious;
        // Callers with a deadline never look old, and those that wait for a pool's slot have one.
        let are_queued =
            waiter.count >= MIN_PATTERN && self.inference.activity(waiter).is_held_up();
        let is_old = link.members.shortest_wait >= self.snapshot.thresholds().stuck_minutes;
        blocker != waiter
            && match link.signal {
                Signal::KeepsSlot => are_queued && is_old,
                Signal::PastTheWait if waiter.class == WaitClass::WaitGroup => {
                    waiter.count >= MIN_PATTERN && is_old
                }
                Signal::ServesTheType | Signal::EndsInTheSource => {
                    is_suspect(blocker) && (is_suspect(waiter) || are_queued)
                }
                _ => is_suspect(blocker) && is_suspect(waiter),
            }
    }

    /// How worrying it is when its waits are too young, or too bare of minutes, to tell.
    fn by_shape(&self) -> Concern {
        let (end, inference) = (self.end(), self.inference);
        let activity = inference.activity(end);
        let is_at_work = activity.wait.is_at_work() || inference.is_served(end.index);
        let at_locks = self.held_up(|group| group.class == WaitClass::Lock);
        let queued =
            self.held_up(|it| self.wait(it).is_queue() || inference.link(it.index).is_some());
        let is_young = inference.stalled(self.snapshot.group(self.chain.path[0])).is_none();
        let may_have_lasted = self.groups().any(|group| group.longest_wait() > 0)
            || self.snapshot.clock.longest_wait <= self.snapshot.thresholds().leak_minutes;
        let leak_count = self.snapshot.thresholds().leak_count;
        let (least_queue, least_handlers) =
            if may_have_lasted { (MIN_PATTERN, leak_count) } else { (leak_count, LONG_QUEUE) };
        // Whoever waits for something outside may be getting replies, one job after another.
        let is_parked = !is_at_work && !activity.wait.is_outside() && activity.wait != Wait::Lock;
        let has_collapsed = queued >= FLOOD
            || at_locks >= COLLAPSED_LOCK
            || (queued >= PILE && is_parked && self.snapshot.is_whole());
        // Holders that rest show no trouble of their own, nor do waiters with a deadline.
        let is_behind_holders = |it: GroupRef<'_>| {
            let signal = inference.link(it.index).map(|link| link.signal);
            matches!(signal, Some(Signal::KeepsSlot | Signal::PastTheWait)) && self.is_a_victim(it)
        };
        let holds_slots = !is_at_work && self.groups().any(is_behind_holders);

        let level = match () {
            () if self.is_lock_cycle() || has_collapsed || holds_slots => Level::Alarm,
            () if is_at_work && at_locks >= LONG_QUEUE => Level::Suspicious,
            () if !is_at_work && self.are_piling_handlers(end, least_handlers) => Level::Suspicious,
            () if is_at_work || !is_young => Level::Normal,
            () if queued >= least_queue || !self.chain.cycle().is_empty() => Level::Suspicious,
            () if self.held_up(|it| inference.activity(it).job == Some(Job::Shutdown)) > 0 => {
                Level::Suspicious
            }
            () if self.has_lost_its_pool(end) && (end.count > 1 || end.longest_wait() > 0) => {
                Level::Suspicious
            }
            () if self.held_up(|it| !self.may_be_long_poll(it)) > 0 => Level::Unexplained,
            () => Level::Normal,
        };
        Concern::new(level, if is_young { YOUNG } else { activity.doubt() })
    }

    /// Whether different goroutines wait for each other's locks, and nobody else could hold them.
    fn is_lock_cycle(&self) -> bool {
        let (cycle, graph) = (self.chain.cycle(), &self.inference.graph);
        let is_firm = |&group: &GroupIndex| {
            let lock =
                graph.blocked_on(group).map(|it| graph.object(it)).filter(|it| it.kind.is_lock());
            lock.zip(self.inference.link(group)).is_some_and(|(lock, link)| {
                (cycle.len() > 1 || link.signal.is_ring())
                    && link.members.count <= lock.addresses.len().max(1) as u64
            })
        };
        let package = self.end().own_functions().next().map(|function| function.package);
        let is_at_work_near = |group: GroupRef<'_>| {
            let wait = self.wait(group);
            (wait.is_at_work() || wait.is_outside())
                && !self.inference.activity(group).is_resting()
                && !group.housekeeping
                && group.own_functions().any(|function| Some(function.package) == package)
        };
        !cycle.is_empty()
            && cycle.iter().all(is_firm)
            && self.snapshot.is_whole()
            && !self.snapshot.groups().any(is_at_work_near)
    }

    /// Whether all of a pool's workers are in the middle of a job, at one line.
    fn has_lost_its_pool(&self, group: GroupRef<'_>) -> bool {
        let activity = self.inference.activity(group);
        let is_pool = group.count > 1 && group.may_be_from_startup();
        activity.is_held_up()
            && match activity.job {
                Some(Job::WorkItem) => free_workers(group, self.inference) == 0,
                None if is_pool && activity.wait.is_outside() && !activity.wait.may_be_a_rest() => {
                    self.inference.graph.created_with(group.index).next().is_none()
                }
                _ => false,
            }
    }

    /// Whether many handlers wait in one call to another component.
    fn are_piling_handlers(&self, group: GroupRef<'_>, least: u64) -> bool {
        let activity = self.inference.activity(group);
        let is_in_a_call = activity.wait.is_meant_to_end() || group.is_in_another_component();
        activity.job == Some(Job::Request)
            && activity.is_held_up()
            && group.count >= least
            && is_in_a_call
    }

    fn may_be_long_poll(&self, group: GroupRef<'_>) -> bool {
        let activity = self.inference.activity(group);
        (activity.job, activity.lifecycle) == (Some(Job::Request), Lifecycle::Unknown)
            && self.inference.link(group.index).is_none()
    }

    /// How worrying it is that its goroutines are where they were in the dump before.
    fn by_series(&self, history: &History) -> Concern {
        let (end, inference) = (self.end(), self.inference);
        let has_turnover = |group: &GroupIndex| history.groups[*group].has_turnover;
        let is_end_stuck =
            matches!(inference.progress(end), Progress::Unmoved(_)) && !self.wait(end).is_at_work();
        // Within seconds, a queue can stand still at one object while it moves at the others.
        let is_too_soon = history
            .minutes
            .is_some_and(|it| it * 60.0 < LONGEST_ORDINARY_JOB_SECONDS)
            || (!history.spans_minutes(GROWN_MINUTES) && self.chain.path.iter().any(has_turnover));
        let mut level = Level::Normal;
        for group in self.groups().filter(|_| !inference.is_served(end.index)) {
            let Progress::Unmoved(unmoved) = inference.progress(group) else { continue };
            let activity = inference.activity(group);
            let may_be_long_poll = self.may_be_long_poll(group)
                && !self.are_piling_handlers(group, self.snapshot.thresholds().leak_count);
            // A queue that some have left is a backlog.
            if !activity.is_held_up() || may_be_long_poll || has_turnover(&group.index) {
                continue;
            }
            let has_to_end =
                activity.level() >= Level::Suspicious && activity.wait.is_meant_to_end();
            // A fixed pool can be caught at one hot lock twice, but its queue does not grow.
            let queue_lasts =
                group.count > unmoved.count || (history.steps > 1 && !group.is_from_startup());
            let is_behind_it = is_end_stuck && inference.link(group.index).is_some();
            let is_long = history.spans_minutes(self.snapshot.thresholds().stuck_minutes);
            let is_stuck = (queue_lasts
                && (is_behind_it || (has_to_end && unmoved.count >= MIN_TREND)))
                || (unmoved.count == group.count
                    && (group.count >= MIN_PATTERN || is_long)
                    && self.has_lost_its_pool(group))
                || (activity.job == Some(Job::Shutdown) && is_long);
            level =
                level.max(if is_stuck && !is_too_soon { Level::Alarm } else { Level::Suspicious });
        }
        Concern::new(level, SLOW_JOB)
    }
}
