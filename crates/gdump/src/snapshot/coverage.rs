//! What a dump cannot show, so that the verdict claims no more than it knows.

use gdump_parse::{CrashKind, Dump, Format, Producer, WaitClass};

use super::{GroupRef, Snapshot};
use crate::display::duration;
use crate::group::Group;

/// How much of the process a dump holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Coverage {
    /// Every goroutine, so one that is absent does not exist.
    Whole,
    /// Its end is lost. The runtime's order is arbitrary, so the rest is still a fair sample.
    Cut,
    /// Goroutines that a person or a tool has picked.
    Excerpt,
}

/// Go stops the process while it prints `debug=2`. Up to this many goroutines the pause is short,
/// if their stacks are.
/// The command shares it; it is no part of the API.
#[doc(hidden)]
pub const SHORT_PAUSE_GOROUTINES: u64 = 25_000;

impl Coverage {
    pub(super) fn of(dump: &Dump, groups: &[Group]) -> Self {
        if dump.is_cut() {
            return Self::Cut;
        }
        if dump.is_filtered() {
            return Self::Excerpt;
        }
        let has_main =
            groups.iter().any(|group| group.goroutine_ids.first().is_some_and(|id| id.is_main()));
        // The goroutine that asks for a dump is running. A signal shows the runtime's own instead.
        let has_taker = dump.crash().is_some()
            || groups.iter().any(|group| group.housekeeping || group.class == WaitClass::Running);
        let is_whole = match (dump.producer(), dump.format()) {
            (Producer::Runtime, Format::Traceback) => {
                has_main && has_taker && (dump.goroutines().len() > 1 || is_all_asleep(dump))
            }
            (_, Format::Counted) => false,
            (Producer::Runtime | Producer::Delve | Producer::Memory | Producer::StillMemory, _) => {
                true
            }
            _ => false,
        };
        if is_whole { Self::Whole } else { Self::Excerpt }
    }
}

fn is_all_asleep(dump: &Dump) -> bool {
    dump.crash().is_some_and(|crash| crash.kind == CrashKind::Deadlock)
}

impl Snapshot {
    pub fn is_whole(&self) -> bool {
        self.coverage == Coverage::Whole
    }

    /// How many goroutines were running on another thread, and so show no stack.
    pub fn without_stack(&self) -> u64 {
        let is_unseen = |it: &GroupRef<'_>| it.frames.is_empty() && it.class == WaitClass::Running;
        self.groups().filter(is_unseen).map(|group| group.count).sum()
    }

    /// What has proved the marks `(leaked)`, as the start of a sentence.
    pub fn prover(&self) -> &'static str {
        match self.dump.producer() {
            Producer::StillMemory => "the process's memory proves",
            _ => "the runtime has proved",
        }
    }

    /// Sentences that say what the dump cannot show, and how to take a better one.
    pub fn limits(&self) -> Vec<String> {
        let mut limits = Vec::from_iter(self.limit_of_format());
        if self.coverage == Coverage::Cut {
            limits
                .push("The dump is cut, so goroutines are missing, perhaps the guilty one.".into());
        }
        if self.is_whole() && self.clock.may_overstate_waits() {
            limits.push(
                "Even the newest goroutines show the longest wait. If the process runs with \
                 GOGC=off, the minutes can be far too high."
                    .into(),
            );
        }
        limits
    }

    fn limit_of_format(&self) -> Option<String> {
        const TAKE_DEBUG_2: &str = "Take /debug/pprof/goroutine?debug=2";
        let dump = &self.dump;
        let is_crash = dump.crash().is_some_and(|crash| crash.kind != CrashKind::Quit);
        let is_lone_runner = self.total == 1
            && self.groups().all(|group| group.class == WaitClass::Running)
            && !dump.producer().is_memory();
        let longest_wait = self.clock.longest_wait;

        Some(match (dump.producer(), dump.format()) {
            (Producer::LeakProfile, _) => format!(
                "This profile lists only the goroutines that the runtime proved leaked. \
                 {TAKE_DEBUG_2} to see the rest."
            ),
            (_, Format::ProfileText | Format::ProfileProto)
                if self.total > SHORT_PAUSE_GOROUTINES =>
            {
                "A profile has no ids, waiting times or creators, so stuck and idle goroutines \
                 look alike. A full dump would stop a process of this size for long, so compare a \
                 second profile instead."
                    .into()
            }
            (_, Format::ProfileText | Format::ProfileProto) => format!(
                "A profile has no ids, waiting times or creators, so stuck and idle goroutines \
                 look alike. {TAKE_DEBUG_2}."
            ),
            (Producer::Goleak, _) => {
                "goleak lists only the goroutines that the test left behind.".into()
            }
            (Producer::LeakCheck, _) => {
                "The leak check lists only the goroutines that the tests left behind.".into()
            }
            (Producer::GoDeadlock, _) => {
                "go-deadlock shows only the goroutines that hold and want this lock.".into()
            }
            (Producer::Panicparse, _) if !is_crash => {
                "panicparse leaves out ids, addresses and import paths, so less can be told. Give \
                 gdump the dump that it was made from."
                    .into()
            }
            (Producer::Delve, Format::Counted) => {
                "`bt` shows one goroutine. Delve's `goroutines -t 100` shows them all.".into()
            }
            (Producer::Ginkgo, _) => {
                "Ginkgo shows only some goroutines. Send the test SIGQUIT to see them all.".into()
            }
            (Producer::Delve, _) => {
                format!("Delve shows no waiting times or creators. {TAKE_DEBUG_2}.")
            }
            _ if dump.is_filtered() => {
                "A filter has picked these goroutines. Nothing is concluded from who is absent, \
                 and the whole dump would say more."
                    .into()
            }
            (Producer::Runtime, Format::Counted) if !is_crash && !is_lone_runner => format!(
                "These stacks have no headers, so ids and waiting times are unknown, and other \
                 goroutines may be missing. {TAKE_DEBUG_2}."
            ),
            _ if is_crash && is_lone_runner => {
                "Only the crashing goroutine was printed. GOTRACEBACK=all prints the others.".into()
            }
            _ if is_crash => return None,
            _ if is_lone_runner => format!(
                "There is only one goroutine, as from debug.Stack. {TAKE_DEBUG_2} to see them all."
            ),
            _ if self.coverage == Coverage::Excerpt => {
                "This is an excerpt: it lacks goroutine 1 or the one that took the dump. Nothing \
                 is concluded from who is absent, and the whole dump would say more."
                    .into()
            }
            (Producer::Runtime, _) if longest_wait == 0 && self.groups().any(|it| it.leaked > 0) => {
                "No goroutine shows a waiting time, and Go prints none for those that it has marked \
                 as leaked."
                    .into()
            }
            _ if longest_wait == 0 => {
                "No goroutine shows a waiting time: the process is young, or has not collected \
                 garbage. A second dump and `gdump diff` show what moves."
                    .into()
            }
            _ if longest_wait <= self.thresholds().leak_minutes => format!(
                "The longest wait is {}, too short to tell a slow leak from start-up. A second \
                 dump and `gdump diff` show what grows.",
                duration(longest_wait)
            ),
            _ => return None,
        })
    }
}
