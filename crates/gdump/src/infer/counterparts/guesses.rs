//! Blockers that only their timing points to. They weigh least, and so count if nobody else does.

use gdump_parse::WaitClass;

use super::Search;
use crate::evidence::Signal;
use crate::infer::blockers::Weighed;
use crate::infer::{Posture, Wait};
use crate::snapshot::GroupRef;

impl Search<'_> {
    pub(super) fn add_guesses(
        &self,
        found: &mut Vec<Weighed>,
        near: &[GroupRef<'_>],
        at_work: &[GroupRef<'_>],
    ) {
        if found.is_empty() && self.are_overdue(at_work) {
            found.extend(at_work.iter().map(|&other| Weighed::by(Signal::NeverComesBack, other)));
        }
        for &other in near.iter().filter(|&&other| self.may_be_behind(other)) {
            if found.iter().all(|it| it.blocker.members.group != other.index) {
                found.push(Weighed::by(Signal::SameMoment, other));
            }
        }
    }

    /// Whether the waiters are plainly stuck although these work for them, as in an endless retry.
    fn are_overdue(&self, at_work: &[GroupRef<'_>]) -> bool {
        let is_paced =
            |&other: &GroupRef<'_>| self.inference.activity(other).wait == Wait::Throttle;
        self.inference.is_alarming(self.waiter)
            && !(self.is_sending() && self.is_one_per_job())
            && self.waiter.snapshot.has_outlived_backlogs(self.waiters.oldest)
            && !at_work.iter().any(is_paced)
    }

    /// Whether the waiters are stuck, and the group got stuck elsewhere when they did.
    fn may_be_behind(&self, other: GroupRef<'_>) -> bool {
        let its_wait = self.inference.activity(other).wait;
        // Of two loops that wait on channels, only a sender can be told to be the one behind.
        let is_upstream = match self.activity.wait {
            Wait::Send => {
                self.activity.job.is_some()
                    || (self.waiter.is_from_startup() && its_wait != Wait::Send)
            }
            Wait::Open => {
                its_wait.is_meant_to_end() && its_wait != Wait::Send && !self.is_one_per_job()
            }
            _ => false,
        };
        let is_stuck = self.inference.is_alarming(self.waiter)
            || (its_wait == Wait::Write && self.may_be_offering_a_message());
        is_upstream
            && is_stuck
            && self.waiter.leaked == 0
            && self.inference.may_stop_others(other)
            && self.waiters.coincide_with(other.longest_wait())
            && !self.waiters.include(other)
            && !self.is_fellow_caller(other)
    }

    /// Whether the waiter is a lone loop that has stopped in a select, as a hub does at a subscriber.
    fn may_be_offering_a_message(&self) -> bool {
        self.inference.concern(self.waiter).is_some()
            && self.activity.posture == Posture::Busy
            && self.waiter.class == WaitClass::Select
            && self.waiter.count == 1
            && self.waiter.is_from_startup()
            && !self.waiter.waits_since_startup()
    }
}
