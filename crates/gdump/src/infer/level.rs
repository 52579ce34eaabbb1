//! The second question: is it stuck? A wait and a lifecycle give the level of a long wait.

use super::lifecycle::{Activity, Job, Lifecycle};
use super::wait::Wait;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    /// It may wait there for ever.
    Normal,
    /// Nothing explains it, but healthy programs show the same.
    Unexplained,
    /// While it stands, the process cannot be called healthy.
    Suspicious,
    /// Probably a fault.
    Alarm,
}

impl Activity {
    /// How worrying the wait is once it has lasted for minutes, before any modifier.
    #[rustfmt::skip]
    pub fn level(self) -> Level {
        use Level::{Alarm as A, Normal as N, Suspicious as S, Unexplained as U};
        let [service, owned, unknown, job] = match self.wait {
            Wait::Running | Wait::Throttle | Wait::CacheSync => [N, N, N, N],
            Wait::Sleep                                      => [N, N, U, U],
            Wait::Event                                      => [N, N, N, S],
            Wait::Open | Wait::ClientRead                    => [N, N, U, S],
            Wait::Read                                       => [N, N, U, A],
            Wait::GeneratorSend | Wait::ChildProcess         => [U, U, U, A],
            Wait::Call | Wait::CCall                         => [S, S, S, A],
            Wait::Send | Wait::PipeWrite | Wait::Write       => [A, A, A, A],
            Wait::Lock | Wait::Pool                          => [A, A, A, A],
            Wait::Connect | Wait::Syscall                    => [A, A, A, A],
        };
        match self.lifecycle {
            Lifecycle::Service => service,
            Lifecycle::Owned => owned,
            Lifecycle::Unknown => unknown,
            Lifecycle::Job => job,
        }
    }

    /// Whether it waits for its next job, or for a peer's next message.
    pub fn is_resting(self) -> bool {
        self.level() == Level::Normal
            && !matches!(self.wait, Wait::Running | Wait::Throttle | Wait::CacheSync)
    }

    /// Whether it is parked in a way that has to end before its work can go on.
    pub fn is_held_up(self) -> bool {
        self.level() > Level::Normal
            && !self.wait.is_at_work()
            && (self.wait.is_meant_to_end()
                || self.job.is_some()
                || self.lifecycle == Lifecycle::Job)
    }

    /// Why the table alone makes no alarm of it.
    pub fn doubt(self) -> Doubt {
        match self.wait {
            Wait::GeneratorSend => "a generator looks the same: it sends whenever somebody asks",
            Wait::ChildProcess => "the child process may be meant to keep running",
            Wait::Call => "a long poll looks the same",
            Wait::Read | Wait::ClientRead | Wait::CCall => "it may only be waiting for input",
            _ if self.job == Some(Job::Request) => "a long poll looks the same",
            _ => "it may only be waiting for its next job",
        }
    }
}

impl Level {
    /// Some steps up, or one down. A step down makes a suspect of an alarm, and never clears one.
    pub fn moved(self, step: i8) -> Self {
        match self as i8 + step {
            _ if step < 0 => self.min(Self::Suspicious),
            ..=1 => Self::Unexplained,
            2 => Self::Suspicious,
            _ => Self::Alarm,
        }
    }
}

/// A level, and why it is no alarm.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Concern {
    pub level: Level,
    pub doubt: Option<Doubt>,
}

impl Concern {
    pub const NONE: Self = Self { level: Level::Normal, doubt: None };
    pub const ALARM: Self = Self { level: Level::Alarm, doubt: None };

    pub fn new(level: Level, doubt: Doubt) -> Self {
        Self { level, doubt: (level < Level::Alarm).then_some(doubt) }
    }

    /// The more worrying of two, or this one.
    pub fn or_worse(self, other: Self) -> Self {
        if other.level > self.level { other } else { self }
    }
}

/// Why a wait may be innocent.
pub(crate) type Doubt = &'static str;

// A later dump settles each of these.
pub(crate) const SLOW_JOB: Doubt = "a slow job can span both dumps";
pub(crate) const BACKLOG: Doubt =
    "those that they wait for are at work, so this may be a backlog that moves";
pub(crate) const YOUNG: Doubt =
    "none is known to have waited long, and a busy process can look the same";

#[cfg(test)]
mod tests {
    use super::*;

    fn level(wait: Wait, lifecycle: Lifecycle) -> Level {
        Activity { wait, job: None, lifecycle, grounds: "" }.level()
    }

    #[test]
    fn where_idling_is_normal_a_long_wait_alone_is_no_alarm() {
        for wait in [Wait::Open, Wait::Sleep, Wait::Event, Wait::ClientRead] {
            assert_eq!(level(wait, Lifecycle::Service), Level::Normal);
            assert!(level(wait, Lifecycle::Job) < Level::Alarm);
        }
    }

    #[test]
    fn nobody_rests_at_a_lock_or_in_a_write() {
        for lifecycle in [Lifecycle::Service, Lifecycle::Owned, Lifecycle::Unknown, Lifecycle::Job]
        {
            assert_eq!(level(Wait::Lock, lifecycle), Level::Alarm);
            assert_eq!(level(Wait::Write, lifecycle), Level::Alarm);
        }
    }

    #[test]
    fn a_step_down_never_clears_a_suspect() {
        assert_eq!(Level::Suspicious.moved(-1), Level::Suspicious);
        assert_eq!(Level::Unexplained.moved(-1), Level::Unexplained);
        assert_eq!(Level::Alarm.moved(-1), Level::Suspicious);
        assert_eq!(Level::Suspicious.moved(2), Level::Alarm);
    }
}
