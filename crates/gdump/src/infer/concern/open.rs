//! Receives, selects, Conds and WaitGroups, where only the context tells idle from stuck.

use gdump_parse::WaitClass;

use super::{Concern, Doubt, Level, Stall};
use crate::catalog::Role;
use crate::infer::{Job, Wait, clients, free_workers};
use crate::tuning::{CALLS_INTO_A_JOB, LONGEST_POLL_MINUTES, SEVERAL};

impl Stall<'_> {
    /// A helper that has outlived the goroutine that started it for one job.
    pub(super) fn of_orphans(self) -> Option<Concern> {
        let (group, snapshot) = (self.group, self.group.snapshot);
        let is_orphan = snapshot.has_parent_ids
            && snapshot.is_whole()
            && self.inference.graph.parents(group.index).next().is_none();
        let is_forgotten = is_orphan
            && !group.idle
            && self.inference.activity(group).wait == Wait::Open
            && group.is_helper_closure()
            && group.goroutine_ids.first().is_some_and(|&id| !snapshot.clock.is_startup_id(id))
            && self.is_everyone()
            && self.has_outlived_timeouts();
        is_forgotten.then(|| {
            Concern::weighty(Doubt::MayBeIdle)
                .lowered_if(group.is_named_as_lasting(), Doubt::NamedAsLasting)
        })
    }

    pub(super) fn of_open_wait(self) -> Concern {
        let group = self.group;
        let is_lasting = group.is_named_as_lasting() || group.has_role(Role::Stream);
        match self.job {
            Some(Job::Shutdown | Job::Test | Job::EventHandler) => Concern::ALARM,
            Some(Job::WorkItem) => {
                let is_pool_lost = self.is_everyone() && free_workers(group, self.inference) == 0;
                Concern::ALARM.doubted_if(
                    !is_pool_lost && !self.has_outlived_timeouts(),
                    Doubt::TimeoutMayCome,
                )
            }
            Some(Job::Request) => self.of_handler(is_lasting),
            _ if self.has_nobody_left_to_wait_for() => Concern::ALARM,
            _ if self.is_in_a_stuck_round() => self.of_stuck_round(),
            Some(Job::AwayFromLoop) => self
                .by_timing(Doubt::MayBeIdle)
                .lowered_if(is_lasting || group.is_named_as_resting(), Doubt::NamedAsWaiting)
                .doubted_if(group.is_named_as_pausing(), Doubt::NamedAsWaiting),
            None => self.of_loop_in_a_call(is_lasting),
        }
    }

    fn of_loop_in_a_call(self, is_lasting: bool) -> Concern {
        let group = self.group;
        let innocent = match group.class {
            WaitClass::WaitGroup => Doubt::MaySupervise,
            _ => Doubt::MayBeIdle,
        };
        // Nothing can cancel a plain receive, so a loop that waits for work in a helper selects.
        let is_plain_receive =
            group.class == WaitClass::Receive && group.facts.depth > 1 && !group.is_main();
        let fewest_calls = if is_plain_receive { 1 } else { CALLS_INTO_A_JOB };
        // That a loop is named as lasting says little of the calls that it makes.
        let is_meant = group.is_named_as_resting()
            || group.waits_in_what_is_named_as_lasting()
            || (is_lasting && group.is_named_as_pausing());
        let may_be_meant = group.is_named_as_pausing()
            || group.calls_below_loop() < fewest_calls
            || (is_lasting && !is_plain_receive)
            || (group.is_named_as_consumer() && group.facts.depth <= CALLS_INTO_A_JOB);
        // Goroutines that were started later commonly serve one session each, for as long as it lasts.
        let is_lone_job =
            is_plain_receive && group.count == 1 && group.facts.depth > CALLS_INTO_A_JOB;
        let may_be_sessions = !group.is_from_startup() && !is_lone_job;
        self.by_timing(innocent)
            .doubted_if(group.facts.depth <= fewest_calls, innocent)
            .doubted_if(!self.is_everyone() || may_be_sessions, innocent)
            .lowered_if(is_meant, Doubt::NamedAsWaiting)
            .doubted_if(self.has_helpers(), Doubt::MaySupervise)
            .doubted_if(may_be_meant, Doubt::NamedAsWaiting)
    }

    fn of_handler(self, is_lasting: bool) -> Concern {
        let group = self.group;
        let are_abandoned = self.are_without_clients() && self.members.count >= SEVERAL;
        if are_abandoned || self.has_nobody_left_to_wait_for() {
            return Concern::ALARM;
        }
        // These cannot watch the request's context, or serve a caller who expects one quick reply.
        let cannot_be_long_poll = matches!(group.class, WaitClass::WaitGroup | WaitClass::Cond)
            || group.is_unary_request();
        let may_yet_time_out =
            group.class == WaitClass::Select && self.members.longest_wait < LONGEST_POLL_MINUTES;
        let is_overdue = cannot_be_long_poll && self.has_outlived_timeouts();
        let piles_up = self.piles_up();
        let by_timing = self
            .by_timing(Doubt::ClientIsConnected)
            .doubted_if(!group.is_in_another_component(), Doubt::ClientIsConnected)
            .doubted_if(self.members.count < SEVERAL, Doubt::ClientIsConnected);
        let concern = match by_timing.level {
            _ if is_overdue && piles_up => Concern::ALARM,
            // A call with one reply can be meant to block, as one that takes a lock is.
            Level::Light if is_overdue => Concern::weighty(Doubt::ClientIsConnected),
            _ => by_timing,
        };
        let is_resting = group.is_named_as_resting() && group.is_in_another_component();
        concern
            .lowered_if(is_lasting || is_resting, Doubt::NamedAsLasting)
            .doubted_if(may_yet_time_out, Doubt::MayBeLongPoll)
            .doubted_if(!piles_up && group.is_named_as_pausing(), Doubt::NamedAsWaiting)
    }

    pub(super) fn are_without_clients(self) -> bool {
        clients::are_without_clients(&self.inference.graph, self.group)
    }
}
