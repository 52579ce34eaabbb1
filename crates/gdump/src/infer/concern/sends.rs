//! Sends, which only a generator may rightly wait in.

use gdump_parse::WaitClass;

use super::{Concern, Doubt, Stall};
use crate::infer::Posture;
use crate::infer::activity::is_awaited;
use crate::snapshot::Coverage;
use crate::tuning::{CALLS_INTO_A_JOB, MAX_GENERATORS, MOST};

impl Stall<'_> {
    pub(super) fn of_generator(self) -> Concern {
        let may_have_onset = self.began_late() || self.group.snapshot.coverage == Coverage::Excerpt;
        if may_have_onset
            && self.members.longest_wait >= self.group.snapshot.thresholds().leak_minutes
        {
            Concern::weighty(Doubt::Generator)
        } else {
            Concern::light(Doubt::Generator)
        }
    }

    pub(super) fn of_sender(self) -> Concern {
        let group = self.group;
        let is_few = group.count <= MAX_GENERATORS;
        // An excerpt's longest wait need not date from start-up.
        let is_picked_call =
            group.snapshot.coverage == Coverage::Excerpt && !group.waits_at_top_level();
        if self.job.is_some()
            || is_picked_call
            || is_awaited(group, &self.inference.graph)
            || (group.waits_once() && self.began_late() && !self.each_has_a_consumer())
        {
            return Concern::ALARM;
        }
        if group.waits_at_top_level() && (is_few || !self.piles_up()) && self.each_has_a_consumer()
        {
            return self.of_generator();
        }
        let was_never_asked = !self.began_late() && group.facts.depth <= CALLS_INTO_A_JOB;
        let is_named_loop = group.class == WaitClass::Send
            && group.waits_at_top_level()
            && !group.is_helper_closure();
        Concern::ALARM.doubted_if(is_few && (was_never_asked || is_named_loop), Doubt::Generator)
    }

    /// Whether each has a parent of its own that is alive, and free to ask for the next value.
    fn each_has_a_consumer(self) -> bool {
        let snapshot = self.group.snapshot;
        let free = self.inference.graph.parents(self.group.index).filter(|kin| {
            let parent = snapshot.group(kin.group);
            let activity = self.inference.activity(parent);
            let is_blocked = parent.class == WaitClass::WaitGroup
                || (activity.posture == Posture::Busy && activity.wait.is_meant_to_end());
            !kin.is_inferred && !parent.idle && !is_blocked
        });
        MOST.is_reached(free.map(|kin| kin.parents).sum(), self.group.count)
    }
}
