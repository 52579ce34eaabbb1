//! How worrying one group's long wait is by itself.
//!
//! Structure sets the level. A name may then lower it by one step, and never further.

mod children;
mod open;
mod outside;
mod sends;

pub(crate) use self::children::has_children_each;
use super::streams::{is_abandoned_stream, is_on_a_stream};
use super::{Activity, Buildup, Cohort, Inference, Job, Posture, Wait};
use crate::snapshot::{GroupRef, Members};
use crate::tuning::{HALF, OLD_AS_COMMON, STAMP_ERROR_MINUTES};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    /// Unexplained, but common in healthy programs.
    Light,
    /// While it stands, the process cannot be called healthy.
    Weighty,
    /// Probably a fault.
    Alarm,
}

/// Why a wait may be innocent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Doubt {
    Generator,
    NamedAsLasting,
    NamedAsWaiting,
    ClientIsConnected,
    MayBeLongPoll,
    MayBeIdle,
    MayAwaitInput,
    MayRunForGood,
    MaySupervise,
    TimeoutMayCome,
    SlowJob,
    LongJob,
    Backlog,
    Young,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Concern {
    pub level: Level,
    /// Why it is no alarm.
    pub doubt: Option<Doubt>,
}

impl Concern {
    pub const ALARM: Self = Self { level: Level::Alarm, doubt: None };

    pub fn weighty(doubt: Doubt) -> Self {
        Self { level: Level::Weighty, doubt: Some(doubt) }
    }

    pub fn light(doubt: Doubt) -> Self {
        Self { level: Level::Light, doubt: Some(doubt) }
    }

    /// One step lower, if a name suggests that the wait is meant.
    fn lowered_if(self, is_suggested: bool, doubt: Doubt) -> Self {
        match self.level {
            Level::Alarm if is_suggested => Self::weighty(doubt),
            _ if is_suggested => Self::light(doubt),
            _ => self,
        }
    }

    /// No alarm, if there is this reason for doubt.
    fn doubted_if(self, is_so: bool, doubt: Doubt) -> Self {
        if is_so { self.doubted(doubt) } else { self }
    }

    pub(super) fn doubted(self, doubt: Doubt) -> Self {
        if self.level == Level::Alarm { Self::weighty(doubt) } else { self }
    }
}

impl Doubt {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::Generator => {
                "a generator looks the same: it sends whenever somebody asks, and nobody waits behind it"
            }
            Self::NamedAsLasting => "the names suggest a stream, a watch or a long poll",
            Self::NamedAsWaiting => "the names suggest that it is meant to wait there",
            Self::ClientIsConnected => {
                "the clients are still connected, as those of a long poll are"
            }
            Self::MayBeLongPoll => "a long poll can last that long",
            Self::MayBeIdle => "it may only be waiting for its next job",
            Self::MayAwaitInput => "it may only be waiting for input",
            Self::MayRunForGood => "the child process may be meant to keep running",
            Self::MaySupervise => "the goroutines that it waits for may be meant to keep running",
            Self::TimeoutMayCome => {
                "the wait is short for the age of the process, so a timeout may yet end it"
            }
            Self::SlowJob => "a slow job can span both dumps",
            Self::LongJob => {
                "the goroutine at the end keeps waking, so it may only be in a long job"
            }
            Self::Backlog => {
                "those that they wait for are at work, so this may be a backlog that moves"
            }
            Self::Young => {
                "none is known to have waited long, and a busy process can look the same"
            }
        }
    }
}

/// A group's stalled goroutines, with what is asked about them again and again.
#[derive(Clone, Copy)]
struct Stall<'a> {
    group: GroupRef<'a>,
    members: Members,
    job: Option<Job>,
    inference: &'a Inference,
}

pub(super) fn of(group: GroupRef<'_>, inference: &Inference) -> Option<Concern> {
    let Activity { wait, job, posture } = inference.activity(group);
    let stall = Stall { group, members: inference.stalled(group)?, job, inference };
    match posture {
        Posture::Running => return None,
        Posture::Resting => return stall.of_orphans(),
        _ if inference.progress(group).is_certain() || group.forsaken().is_some() => {
            return Some(Concern::ALARM);
        }
        Posture::Offering => return Some(stall.of_generator()),
        Posture::Busy => {}
    }
    Some(match wait {
        Wait::Running | Wait::Event | Wait::Throttle | Wait::CacheSync => return None,
        Wait::Lock | Wait::Pool | Wait::Connect | Wait::Write | Wait::Syscall => Concern::ALARM,
        Wait::Send | Wait::PipeWrite => stall.of_sender(),
        Wait::Call => stall.of_call(),
        Wait::Open if is_abandoned_stream(group, &inference.graph) => stall.of_open_wait(),
        Wait::Open | Wait::Read if is_on_a_stream(group) => stall.of_stream(),
        Wait::Read => stall.of_read(),
        Wait::ChildProcess => stall.of_child_process(),
        Wait::CCall => stall.of_c_call(),
        Wait::Sleep => stall.of_open_wait().doubted(Doubt::NamedAsWaiting),
        Wait::Open => stall.of_open_wait(),
    })
}

impl Stall<'_> {
    fn has_outlived_timeouts(self) -> bool {
        self.group.snapshot.has_outlived_timeouts(self.members.longest_wait)
    }

    /// Whether the wait has an onset. What has been so since start-up is more likely meant.
    fn began_late(self) -> bool {
        !self.group.waits_since_startup()
    }

    fn is_everyone(self) -> bool {
        self.members.count == self.group.count
    }

    /// Whether they keep coming, and none leaves.
    fn piles_up(self) -> bool {
        let group = self.group;
        let is_in_a_call = self.job == Some(Job::Request) && group.is_in_another_component();
        let least = group.snapshot.thresholds().leak_count;
        if group.count < if is_in_a_call { HALF.of(least) } else { least } {
            return false;
        }
        // A job is as old as its wait, though its goroutine may have served others before.
        if self.job == Some(Job::Request) {
            let older_half = group.waiting_since(group.longest_wait().div_ceil(2));
            // Some old ones and some new ones, with none between, are two kinds of caller.
            let between = group.shortest_wait().saturating_add(1)..group.longest_wait();
            let is_spread = group.longest_wait() - group.shortest_wait() > STAMP_ERROR_MINUTES
                && group
                    .members()
                    .any(|it| it.wait_minutes().is_some_and(|wait| between.contains(&wait)));
            return is_spread
                && older_half.is_some_and(|old| OLD_AS_COMMON.is_reached(old.count, group.count));
        }
        let cohort = Cohort::of_group(group);
        let buildup = Buildup::of(&cohort);
        buildup.is_large(&cohort) && buildup.never_wake()
    }

    /// The level of a wait that only its length and its onset speak against.
    fn by_timing(self, doubt: Doubt) -> Concern {
        if !self.has_outlived_timeouts() {
            Concern::light(Doubt::TimeoutMayCome)
        } else if !self.is_everyone() && !self.piles_up() {
            // Others leave this very place, so the wait can end.
            Concern::light(doubt)
        } else {
            Concern::ALARM.doubted_if(!self.began_late(), doubt)
        }
    }
}
