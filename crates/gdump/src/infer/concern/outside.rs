//! Waits for something outside the process: a reply, input, a child process, a C library.

use super::{Concern, Doubt, Stall};
use crate::catalog::Role;
use crate::infer::Job;
use crate::tuning::{CALLS_INTO_A_JOB, LONG_POLL_MINUTES};

impl Stall<'_> {
    pub(super) fn of_call(self) -> Concern {
        // A loop that long-polls makes one call after another, and none lasts.
        let may_be_renewed = self.job.is_none()
            && self.members.longest_wait <= LONG_POLL_MINUTES
            && !self.has_outlived_timeouts();
        if self.piles_up() {
            return Concern::ALARM;
        }
        let concern = Concern::ALARM.doubted_if(may_be_renewed, Doubt::MayBeLongPoll);
        concern.lowered_if(self.group.is_named_as_lasting(), Doubt::NamedAsLasting)
    }

    pub(super) fn of_read(self) -> Concern {
        let group = self.group;
        let reads_to_the_end = group.has_role(Role::ReadAll);
        let is_lasting = group.is_named_as_lasting() && !reads_to_the_end;
        match self.job {
            Some(Job::Request) if group.has_role(Role::Relay) => {
                Concern::weighty(Doubt::MayAwaitInput).lowered_if(is_lasting, Doubt::NamedAsLasting)
            }
            Some(Job::Request) if self.are_without_clients() => {
                // They may have hijacked their connections, and be reading those.
                let is_reader = is_lasting || group.is_named_as_resting();
                Concern::ALARM.lowered_if(is_reader, Doubt::MayAwaitInput)
            }
            Some(_) => {
                Concern::ALARM.lowered_if(is_lasting && !self.piles_up(), Doubt::NamedAsLasting)
            }
            None if reads_to_the_end => self.of_call(),
            None => self
                .by_timing(Doubt::MayAwaitInput)
                .doubted_if(
                    group.facts.depth <= CALLS_INTO_A_JOB && !group.is_in_another_component(),
                    Doubt::MayAwaitInput,
                )
                .doubted_if(group.count > 1 && !self.stopped_together(), Doubt::MayAwaitInput)
                .lowered_if(is_lasting || group.is_named_as_reader(), Doubt::NamedAsWaiting),
        }
    }

    pub(super) fn of_stream(self) -> Concern {
        let is_in_a_loop = self.inference.activity(self.group).is_in_the_background();
        self.by_timing(Doubt::MayAwaitInput)
            .doubted_if(is_in_a_loop, Doubt::MayAwaitInput)
            .lowered_if(self.group.is_named_as_stream_reader(), Doubt::NamedAsLasting)
    }

    fn stopped_together(self) -> bool {
        self.group.snapshot.has_outlived_timeouts(self.group.shortest_wait())
    }

    pub(super) fn of_child_process(self) -> Concern {
        let group = self.group;
        let are_jobs_piling_up = self.piles_up() && !group.is_reaper();
        if self.job.is_some() || group.has_role(Role::ReadAll) || are_jobs_piling_up {
            return Concern::ALARM.lowered_if(
                group.is_named_as_lasting() && !self.piles_up(),
                Doubt::NamedAsLasting,
            );
        }
        self.by_timing(Doubt::MayRunForGood)
            .doubted_if(group.facts.depth <= 1, Doubt::MayRunForGood)
            .lowered_if(group.is_named_as_supervisor(), Doubt::MayRunForGood)
    }

    pub(super) fn of_c_call(self) -> Concern {
        let may_be_event_loop = self.job.is_none() && !self.began_late();
        Concern::ALARM.doubted_if(may_be_event_loop, Doubt::MayAwaitInput).lowered_if(
            self.job.is_none() && self.group.is_named_as_event_loop(),
            Doubt::NamedAsWaiting,
        )
    }
}
