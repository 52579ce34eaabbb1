//! Weighs groups for being the other end of a wait that is not for a lock: the receiver of a send,
//! the holder of a slot, the one who owes a `Done`, a signal or a reply.

mod channel;
mod guesses;
mod itself;

use gdump_parse::WaitClass;

use super::blockers::Weighed;
use super::{Activity, Inference, Job, Posture, Wait};
use crate::catalog::Role;
use crate::evidence::{Relation, Signal, Waiters};
use crate::graph::{Blocker, ObjectKind};
use crate::group::Origin;
use crate::snapshot::{Function, GroupRef};
use crate::tuning::{QUARTER, sample, weight};

/// The search for the counterparts of one object's waiters.
pub(super) struct Search<'a> {
    waiters: &'a Waiters<'a>,
    kind: ObjectKind,
    inference: &'a Inference,
    /// The largest group of the waiters, which stands for them all.
    waiter: GroupRef<'a>,
    activity: Activity,
    /// Whether the wait has to end, whatever those that it is for are doing.
    must_end: bool,
}

impl<'a> Search<'a> {
    pub fn new(
        waiters: &'a Waiters<'a>,
        kind: ObjectKind,
        inference: &'a Inference,
        holds_lock: &[bool],
    ) -> Self {
        let must_end = waiters.iter().any(|waiter| {
            inference.activity(waiter).job == Some(Job::Shutdown)
                || holds_lock[waiter.index]
                || waiter.has_timed_out()
        });
        let waiter = waiters.main();
        Self { waiters, kind, inference, waiter, activity: inference.activity(waiter), must_end }
    }

    /// The groups that may be holding the waiters up, and whether others are at work for them.
    pub fn weigh_all(&self, near: &[GroupRef<'_>]) -> (Vec<Weighed>, bool) {
        if self.waiter.forsaken().is_some_and(|it| it.count == self.waiter.count) {
            return (Vec::new(), false);
        }
        let (mut found, mut at_work) = (Vec::new(), Vec::new());
        for &other in near {
            if self.waiters.include(other) {
                found.extend(self.weigh_waiter(other));
            } else if !other.housekeeping && !other.has_role(Role::ClientWatch) {
                let relation = self.waiters.relation(other);
                if self.is_served_by(other, relation) {
                    at_work.push(other);
                }
                found.extend(self.weigh(other, relation));
            }
        }
        self.add_guesses(&mut found, near, &at_work);
        (found, !at_work.is_empty())
    }

    fn weigh(&self, other: GroupRef<'_>, relation: Relation) -> Option<Weighed> {
        let signal = match self.kind {
            _ if self.waiter.has_role(Role::ServerShutdown) => self.unfinished_handler(other),
            ObjectKind::Outside => self.awaited_child(other),
            ObjectKind::Pool => self.slot_holder(other, relation),
            ObjectKind::WaitGroup => self.owes_done(other, relation),
            _ => self.other_end(other, relation),
        }?;
        let activity = self.inference.activity(other);
        let coincides = self.waiters.oldest > 0 && self.waiters.coincide_with(other.longest_wait());
        // A select probably includes the signal to stop, and a fellow waiter owes nothing.
        let ignores_stop =
            self.must_end && !matches!(other.class, WaitClass::Select | WaitClass::WaitGroup);
        let adjustments = [
            (activity.is_held_up() || self.is_held_up(other), weight::HELD_UP),
            (
                activity.is_held_up() && activity.wait.is_outside() || ignores_stop,
                weight::ENDS_THE_CHAIN,
            ),
            (coincides, weight::COINCIDES),
            (other.idle, weight::IDLE),
        ];
        let sum: i32 =
            adjustments.iter().filter(|(is_so, _)| *is_so).map(|(_, weight)| weight).sum();
        let blocker = Blocker { members: other.all(), support: signal.support() };
        Some(Weighed::new(blocker, signal.weight() + sum))
    }

    /// Whether the group is parked in a job, and has been since before the first waiter came.
    fn is_held_up(&self, other: GroupRef<'_>) -> bool {
        let activity = self.inference.activity(other);
        // Even a generator has to stop when it is told to.
        (activity.is_held_up() || (self.must_end && activity.posture == Posture::Offering))
            && self.waiters.are_no_older_than(other.longest_wait())
    }

    /// Whether the group is parked below its top level, or in a send, since the waiters came.
    fn stopped_with_them(&self, other: GroupRef<'_>) -> bool {
        let activity = self.inference.activity(other);
        matches!(activity.posture, Posture::Busy | Posture::Offering)
            && !activity.wait.is_at_work()
            && self.waiters.coincide_with(other.longest_wait())
            && (self.waiters.oldest > 0 || activity.posture == Posture::Busy)
            // A generator that nobody has asked since start-up has not stopped receiving.
            && (self.waiter.waits_since_startup() || !other.waits_since_startup())
    }

    /// Whether the waiters started the group from a function that they are still in.
    fn is_child(&self, other: GroupRef<'_>) -> bool {
        let mut parents = self.inference.graph.parents(other.index).take(sample::FOR_VOTES);
        parents.any(|kin| {
            let parent = other.snapshot.group(kin.group);
            self.waiters.include(parent)
                && QUARTER.is_reached(kin.parents, parent.count)
                && was_started_for(other, parent)
        })
    }

    fn awaited_child(&self, other: GroupRef<'_>) -> Option<Signal> {
        let is_parked_on_a_channel =
            !matches!(self.waiter.class, WaitClass::Io | WaitClass::Syscall);
        let wait = self.inference.activity(other).wait;
        (is_parked_on_a_channel
            && wait.is_outside()
            && self.is_held_up(other)
            && self.is_child(other))
        .then_some(Signal::Child)
    }

    /// A server that stops waits only for the handlers that its own library has started.
    fn unfinished_handler(&self, other: GroupRef<'_>) -> Option<Signal> {
        let server = self.waiter.function(self.waiter.facts.role(Role::ServerShutdown)?.frame)?;
        let is_of_the_server = other.function(other.facts.entry).is_some_and(|entry| {
            let are_both_standard =
                entry.origin == Origin::Standard && server.origin == Origin::Standard;
            entry.package == server.package || are_both_standard
        });
        (other.is_in_a_request_or_stream() && is_of_the_server)
            .then_some(Signal::StillHandlesRequest)
    }

    fn slot_holder(&self, other: GroupRef<'_>, relation: Relation) -> Option<Signal> {
        if !self.waiters.are_no_older_than(other.longest_wait()) {
            None
        } else if self.keeps_slot(other) {
            Some(Signal::KeepsSlot)
        } else if self.inference.activity(other).wait.is_at_work() {
            None
        } else if self.waiter.site().is_some_and(|site| site.is_plumbing) {
            self.is_limited_task(other).then_some(Signal::KeepsSlot)
        } else if relation.is_past_the_wait {
            Some(Signal::PastTheWait)
        } else if relation.is_past_the_call {
            Some(Signal::PastTheCall)
        } else {
            self.awaited_child(other)
        }
    }

    /// Whether the waiters are held back from starting more goroutines such as these.
    fn is_limited_task(&self, other: GroupRef<'_>) -> bool {
        let functions = self.waiter.site().zip(other.creator());
        functions.is_some_and(|(site, creator)| site.is_plumbing && site.name == creator.name)
            && self.is_child(other)
    }

    /// Whether the catalog says that the group keeps a slot of the same library's pool.
    fn keeps_slot(&self, other: GroupRef<'_>) -> bool {
        let package = |group: GroupRef<'_>, role| {
            Some(group.function(group.facts.role(role)?.frame)?.package)
        };
        package(other, Role::PoolSlot)
            .is_some_and(|its| Some(its) == package(self.waiter, Role::Pool))
    }

    fn owes_done(&self, other: GroupRef<'_>, relation: Relation) -> Option<Signal> {
        let is_in_the_same_call =
            relation.is_past_the_wait && self.waiter.site().is_some_and(|site| !site.is_plumbing);
        if is_in_the_same_call && self.waiters.are_no_older_than(other.longest_wait()) {
            // As in singleflight, where the first caller does the work for the rest.
            return Some(Signal::PastTheWait);
        }
        let is_parked_task = self.inference.is_alarming(self.waiter)
            && self.is_child(other)
            && self.waiters.coincide_with(other.longest_wait());
        // A supervisor waits from the start, so a child that gets stuck later is not its trouble.
        let is_cause = self.is_held_up(other)
            || (is_parked_task && !self.must_end)
            || (self.activity.posture == Posture::Busy && self.stopped_with_them(other));
        if !is_cause && !self.must_end {
            return None;
        }
        // Callers further out start goroutines too, but hardly for another package's WaitGroup.
        if self.is_child(other) && (is_cause || self.was_started_nearby(other)) {
            return Some(Signal::Child);
        }
        let has_own_job = matches!(
            self.inference.activity(other).job,
            Some(Job::Request | Job::WorkItem | Job::EventHandler)
        );
        let may_owe = self.must_end || (self.is_held_up(other) && !has_own_job);
        let is_of_the_type = relation.has_same_type || self.was_started_by_the_type(other);
        (may_owe && is_of_the_type).then_some(Signal::SameType)
    }

    /// Whether the package in which the waiters wait, or a helper of any, started the group.
    fn was_started_nearby(&self, other: GroupRef<'_>) -> bool {
        let waiting = self.waiter.own_functions().next().map(|function| function.package);
        other.starter().is_some_and(|it| !it.is_own() || Some(it.package) == waiting)
    }

    /// Whether the group's wait is in a method of the waiters' type.
    fn waits_in_the_type(&self, other: GroupRef<'_>) -> bool {
        self.is_of_the_type(other.own_functions().find(|function| !function.is_generic_helper))
    }

    /// Whether the group was started to run a method of the waiters' type.
    fn runs_for_the_type(&self, other: GroupRef<'_>) -> bool {
        self.is_of_the_type(other.main_function())
    }

    fn was_started_by_the_type(&self, other: GroupRef<'_>) -> bool {
        self.is_of_the_type(other.starter())
    }

    /// Whether the waiters have called into a type that they do not belong to.
    fn is_called_from_outside(&self) -> bool {
        self.waits_in_the_type(self.waiter) && !self.runs_for_the_type(self.waiter)
    }

    fn runs_for_the_called_type(&self, other: GroupRef<'_>) -> bool {
        self.is_called_from_outside() && self.runs_for_the_type(other)
    }

    fn is_of_the_type(&self, function: Option<&Function>) -> bool {
        function.is_some_and(|function| self.waiters.owners.contains(&function.owner))
    }

    /// Whether the group has a slot, or is a receiver, and is getting on with its work.
    fn is_served_by(&self, other: GroupRef<'_>, relation: Relation) -> bool {
        let activity = self.inference.activity(other);
        let is_younger = other.longest_wait() == 0 && self.waiters.oldest > 0;
        let is_working =
            activity.posture != Posture::Resting && (activity.wait.is_at_work() || is_younger);
        if self.kind == ObjectKind::Pool && self.is_limited_task(other) {
            return is_younger || activity.wait.is_at_work();
        }
        let is_for_them = match self.kind {
            ObjectKind::Outside => false,
            ObjectKind::WaitGroup => !self.must_end && self.is_child(other),
            ObjectKind::Pool => {
                relation.is_past_the_wait || relation.is_past_the_call || self.keeps_slot(other)
            }
            _ => {
                relation.is_past_the_wait
                    || self.is_child(other)
                    || (self.runs_for_the_type(other) || self.was_started_by_the_type(other))
                        && !other.waits_at_top_level()
            }
        };
        is_for_them && (is_working || activity.wait == Wait::Throttle)
    }
}

/// Whether a child was started by a function that its parent is still in, or through a helper.
fn was_started_for(child: GroupRef<'_>, parent: GroupRef<'_>) -> bool {
    child.creator().is_some_and(|creator| {
        let is_helper = creator.is_plumbing
            || parent.site().is_some_and(|site| site.owner == creator.owner && !site.is_own());
        is_helper
            || parent
                .functions()
                .any(|function| function.name.enclosing() == creator.name.enclosing())
    })
}
