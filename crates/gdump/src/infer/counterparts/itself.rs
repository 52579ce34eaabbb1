//! Waiters that are themselves the ones to end the wait.

use gdump_parse::WaitClass;

use super::Search;
use crate::evidence::Signal;
use crate::graph::ObjectKind;
use crate::infer::Job;
use crate::infer::blockers::Weighed;
use crate::snapshot::GroupRef;
use crate::tuning::{SEVERAL, weight};

impl Search<'_> {
    pub(super) fn weigh_waiter(&self, waiter: GroupRef<'_>) -> Option<Weighed> {
        self.inference.stalled(waiter)?;
        if self.closes_its_own_object(waiter) {
            let weighed = Weighed::by(Signal::ServesItself, waiter);
            return Some(Weighed { weight: weighed.weight + weight::HELD_UP, ..weighed });
        }
        // Whoever blocks the others came first.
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

    /// Whether one of an object's own goroutines waits for those goroutines to end. The loop of a
    /// whole service, which dates from start-up, rightly does so for its helpers.
    fn closes_its_own_object(&self, waiter: GroupRef<'_>) -> bool {
        self.inference.activity(waiter).job == Some(Job::Shutdown)
            && matches!(waiter.class, WaitClass::WaitGroup | WaitClass::Receive)
            && self.runs_for_the_type(waiter)
            && !waiter.waits_at_top_level()
            && !waiter.is_from_startup()
    }

    /// Whether it has a slot of the pool that it waits for, or leads the shared call that it joins.
    fn is_inside_already(&self, waiter: GroupRef<'_>) -> bool {
        match self.kind {
            ObjectKind::WaitGroup => {
                waiter.count == 1 && self.waiters.relation(waiter).is_past_the_wait
            }
            // One or two may have been caught between two uses, with no slot in hand.
            ObjectKind::Pool => {
                self.is_limited_task(waiter)
                    || (waiter.count >= SEVERAL && self.waiters.call_earlier_than(waiter))
                    || self.is_called_from_past_the_pool(waiter)
            }
            _ => false,
        }
    }

    /// Whether it was called from further down the very function that asks the pool for the others.
    fn is_called_from_past_the_pool(&self, waiter: GroupRef<'_>) -> bool {
        let Some(asking) = self.waiter.application_frame() else { return false };
        let mut callers = waiter.frames.iter().skip(waiter.facts.telling + 1);
        callers.any(|frame| frame.function() == asking.function() && frame.line() > asking.line())
    }

    fn is_loop_of_the_called_type(&self, waiter: GroupRef<'_>) -> bool {
        self.kind == ObjectKind::Channel
            && self.runs_for_the_called_type(waiter)
            && self.is_loop(waiter)
    }
}
