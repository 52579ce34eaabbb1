//! The other end of a channel, a pipe or a Cond.

use gdump_parse::WaitClass;

use super::{Search, was_started_for};
use crate::code::{Operand, Operation};
use crate::evidence::{Relation, Signal};
use crate::graph::ObjectKind;
use crate::infer::{Job, Posture, Wait};
use crate::snapshot::GroupRef;
use crate::tuning::QUARTER;

impl Search<'_> {
    pub(super) fn other_end(&self, other: GroupRef<'_>, relation: Relation) -> Option<Signal> {
        let has_end =
            |operand: &Operand| operand.ends.iter().any(|end| other.is_in(&end.body, self.waiter));
        let mut shared = self
            .waiter
            .operands()
            .iter()
            .filter(|it| it.local_to.is_none() && it.operation == Operation::Send);
        if self.is_held_up(other)
            && self.has_stopped(other)
            && !relation.is_in_other_object
            && shared.any(has_end)
            && !self.is_fellow_caller(other)
        {
            return Some(Signal::HasTheOtherEnd);
        }
        if let Some(signal) = self.relative(other) {
            return Some(signal);
        }
        if self.has_slept_through(other) {
            return Some(Signal::SleepsThrough);
        }
        if self.is_suspect_loop(other) && !relation.is_in_other_object {
            return Some(Signal::ServesTheType);
        }
        if self.has_not_stopped_when_told(other) && !relation.is_in_other_object {
            return Some(Signal::SameType);
        }
        // A parent that waits for these very goroutines is their victim.
        let awaits_them =
            other.class == WaitClass::WaitGroup && was_started_for(self.waiter, other);
        if !self.has_stopped(other) || awaits_them {
            return None;
        }
        if !relation.is_in_other_object
            && let Some(signal) = self.by_type(other, relation)
        {
            return Some(signal);
        }
        // The weaker signs need a waiter that is plainly stuck, or a loop that may well be.
        if self.is_sending() || self.activity.is_in_the_background() || self.must_end {
            return self.by_neighbourhood(other, relation);
        }
        let activity = self.inference.activity(other);
        let has_passed = relation.is_past_the_call && self.is_called_from_outside();
        (has_passed && self.is_held_up(other) && activity.wait.is_meant_to_end())
            .then_some(Signal::PastTheCall)
    }

    pub(super) fn is_fellow_caller(&self, other: GroupRef<'_>) -> bool {
        self.waits_in_the_type(other) && !self.runs_for_the_type(other)
    }

    /// Whether each waiter was started for one job, so that its starter is its receiver, and no loop is.
    pub(super) fn is_one_per_job(&self) -> bool {
        self.waiter.waits_at_top_level() && !self.waiter.is_from_startup()
    }

    pub(super) fn is_sending(&self) -> bool {
        matches!(self.activity.wait, Wait::Send | Wait::PipeWrite)
    }

    /// A child that the waiters feed or listen to, or the parent that they report to.
    fn relative(&self, other: GroupRef<'_>) -> Option<Signal> {
        if !self.is_held_up(other) {
            return None;
        }
        if self.is_child(other) && !self.is_upstream(other) {
            return Some(Signal::Child);
        }
        let is_parent = self.inference.graph.main_parent(self.waiter.index).is_some_and(|kin| {
            kin.group == other.index
                && !kin.is_inferred
                && QUARTER.is_reached(kin.parents, self.waiter.count)
        });
        let is_elsewhere = self.inference.activity(other).wait.is_meant_to_end();
        (self.is_sending() && is_parent && is_elsewhere).then_some(Signal::Parent)
    }

    /// Whether callers of a type are plainly stuck, and its loop has rested since they came.
    fn has_slept_through(&self, other: GroupRef<'_>) -> bool {
        // In a quiet process, all waits of the first minutes are dated to its start.
        let has_never_worked = other.waits_since_startup() && other.waits_at_top_level();
        self.inference.is_alarming(self.waiter)
            && self.inference.activity(other).posture == Posture::Resting
            && (self.runs_for_the_called_type(other) || self.runs_for_the_called_package(other))
            && self.waiters.coincide_with(other.shortest_wait())
            && !has_never_worked
    }

    /// Whether the waiters call a type whose loop has long been in a wait that is suspect by itself.
    fn is_suspect_loop(&self, other: GroupRef<'_>) -> bool {
        self.inference.is_suspect(other)
            && self.inference.are_all_stalled(other)
            && self.waiters.are_no_older_than(other.shortest_wait())
            && !other.waits_since_startup()
            && other.class != WaitClass::Lock
            && self.is_loop(other)
            && self.runs_for_the_called_type(other)
    }

    /// Whether the waiters are ending an object, and this goroutine of its type rests as before.
    fn has_not_stopped_when_told(&self, other: GroupRef<'_>) -> bool {
        self.activity.job == Some(Job::Shutdown)
            && !self.is_sending()
            && !self.is_held_up(other)
            && self.is_loop(other)
            && self.runs_for_the_type(other)
    }

    /// Code without types keeps its channels and loops in a package, as others do in a type.
    fn runs_for_the_called_package(&self, other: GroupRef<'_>) -> bool {
        let is_of_the_package = |group: GroupRef<'_>| {
            group.main_function().is_some_and(|main| self.waiters.packages.contains(&main.package))
        };
        self.waiters.owners.is_empty()
            && is_of_the_package(other)
            && !is_of_the_package(self.waiter)
            && other.count == 1
    }

    fn has_stopped(&self, other: GroupRef<'_>) -> bool {
        // A channel backs up only when all its receivers have stopped. But callers of many
        // instances share one group, and so do the loops of those instances.
        let are_instances =
            self.inference.activity(other).job == Some(Job::AwayFromLoop) && !self.is_sending();
        (are_instances || self.waiters.are_no_older_than(other.shortest_wait()))
            && (self.is_held_up(other) || self.stopped_with_them(other))
    }

    /// The signs that tie a group to the very channel or Cond, or to the type that has it.
    fn by_type(&self, other: GroupRef<'_>, relation: Relation) -> Option<Signal> {
        let is_held_up = self.is_held_up(other);
        if is_held_up && relation.is_past_the_wait {
            // The channel or Cond is a semaphore, and this group has passed it.
            return Some(Signal::PastTheWait);
        }
        if self.kind == ObjectKind::Cond
            && other.class == WaitClass::Cond
            && self.waits_in_the_type(other)
        {
            let is_elsewhere =
                other.site().map(|site| &site.name) != self.waiter.site().map(|site| &site.name);
            return is_elsewhere.then_some(Signal::OtherSideOfCond);
        }
        if !self.is_loop(other) {
            return None;
        }
        let is_called_loop = self.runs_for_the_called_type(other) && other.class != WaitClass::Lock;
        let may_be_resting = !is_held_up && !self.is_sending() && other.is_named_as_resting();
        // A goroutine that the type has started cannot receive while it waits for a lock.
        let is_locked_out = is_held_up
            && self.inference.activity(other).wait == Wait::Lock
            && !self.is_next_in_line(other)
            && (self.was_started_by_the_type(other)
                || (self.runs_for_the_type(other) && other.is_started_as_loop()));
        ((is_called_loop && !may_be_resting) || is_locked_out).then_some(Signal::ServesTheType)
    }

    /// Whether the group waits to enter the function that started the waiters. Their channel
    /// belongs to the call before.
    fn is_next_in_line(&self, other: GroupRef<'_>) -> bool {
        let parent = self.inference.graph.main_parent(self.waiter.index);
        let functions = self.waiter.starter().zip(other.function(other.wanting_frame()));
        functions.is_some_and(|(starter, wanted)| starter.name.enclosing() == wanted.name.as_str())
            && parent.is_some_and(|kin| kin.group != other.index)
    }

    /// The signs that a group merely has to do with the same code.
    fn by_neighbourhood(&self, other: GroupRef<'_>, relation: Relation) -> Option<Signal> {
        // Nobody asks a generator for more once the process is stopping.
        let is_needless = self.activity.posture == Posture::Offering
            && self.inference.activity(other).job == Some(Job::Shutdown);
        if self.is_upstream(other) || is_needless || self.waiter.leaked > 0 {
            return None;
        }
        let (is_held_up, is_loop) = (self.is_held_up(other), self.is_loop(other));
        let is_fellow_caller = self.is_fellow_caller(other);
        let is_one_per_job = self.is_one_per_job();
        let stopped_together =
            is_loop && !is_one_per_job && self.waiters.coincide_with(other.longest_wait());

        let is_of_the_type =
            relation.has_same_type && !relation.is_in_other_object && !is_fellow_caller;
        if is_of_the_type && is_loop && (is_held_up || !is_one_per_job) {
            Some(Signal::SameType)
        } else if is_held_up && relation.is_past_the_call {
            Some(Signal::PastTheCall)
        } else if stopped_together && is_held_up && self.was_started_with(other) {
            Some(Signal::StartedTogether)
        } else if stopped_together && relation.has_same_package && !is_fellow_caller {
            (is_held_up || other.class == WaitClass::Send).then_some(Signal::SamePackage)
        } else {
            None
        }
    }

    /// Whether the group could be a goroutine that serves others, rather than one that is served.
    pub(super) fn is_loop(&self, other: GroupRef<'_>) -> bool {
        let activity = self.inference.activity(other);
        activity.posture != Posture::Running
            && !matches!(activity.job, Some(Job::Request | Job::Test))
    }

    fn was_started_with(&self, other: GroupRef<'_>) -> bool {
        let starters = self.waiter.starter().zip(other.starter());
        starters.is_some_and(|(ours, its)| {
            ours.name.enclosing() == its.name.enclosing() && !ours.is_plumbing
        }) && self.waiter.count == other.count
    }

    /// Whether both send, and the group is an earlier stage of a pipeline. A later stage stops
    /// first, and is mostly started later.
    fn is_upstream(&self, other: GroupRef<'_>) -> bool {
        let stage = |group: GroupRef<'_>| {
            let first_id = group.goroutine_ids.first().copied();
            (group.longest_wait(), group.is_from_startup(), group.shortest_wait(), first_id)
        };
        self.is_sending() && other.class == WaitClass::Send && stage(other) <= stage(self.waiter)
    }
}
