//! Waiters that are themselves the ones to end the wait.

use super::Search;
use crate::evidence::Signal;
use crate::graph::ObjectKind;
use crate::infer::Job;
use crate::infer::blockers::Weighed;
use crate::snapshot::GroupRef;
use crate::tuning::SEVERAL;

impl Search<'_> {
    pub(super) fn weigh_waiter(&self, waiter: GroupRef<'_>) -> Option<Weighed> {
        // Whoever blocks the others came first.
        self.inference.stalled(waiter)?;
        if !self.waiters.are_no_older_than(waiter.shortest_wait()) {
            return None;
        }
        if self.is_inside_already(waiter) {
            return Some(Weighed::by(Signal::EntersAgain, waiter));
        }
        if !self.is_loop_of_the_called_type(waiter) {
            return None;
        }
        // Only idle siblings show that it is a loop that receives, and not one that merely sends.
        let is_far_fetched = self.inference.activity(waiter).job != Some(Job::AwayFromLoop);
        Some(Weighed { is_far_fetched, ..Weighed::by(Signal::ServesItself, waiter) })
    }

    /// Whether it has a slot of the pool that it waits for, or leads the shared call that it joins.
    fn is_inside_already(&self, waiter: GroupRef<'_>) -> bool {
        let is_past_the_wait = self.waiters.relation(waiter).is_past_the_wait;
        match self.kind {
            ObjectKind::WaitGroup => is_past_the_wait && waiter.count == 1,
            // One or two may have been caught between two uses, with no slot in hand.
            ObjectKind::Pool => {
                self.is_limited_task(waiter)
                    || (waiter.count >= SEVERAL && self.waiters.call_earlier_than(waiter))
            }
            _ => false,
        }
    }

    fn is_loop_of_the_called_type(&self, waiter: GroupRef<'_>) -> bool {
        self.kind == ObjectKind::Channel
            && self.is_called_from_outside()
            && self.runs_for_the_type(waiter)
            && self.is_loop(waiter)
    }
}
