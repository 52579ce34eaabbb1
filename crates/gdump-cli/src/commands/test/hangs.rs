//! Watches the test binaries that `go test` runs, and ends one whose memory proves that it has hung.

use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use foldhash::HashMap;
use gdump::{Awaited, Dump, Frame, Goroutine, GoroutineId, WaitClass};
use gdump_process::Error;

const TICK: Duration = Duration::from_millis(250);
/// A binary is first looked at after this long, and then as often.
const INTERVAL: Duration = Duration::from_secs(1);
/// Looking takes at most about one part in this many of the time.
const REST_PER_LOOK: u32 = 50;

pub enum Sighting {
    /// The dump that proves it. The binary is then ended.
    Hung(Box<Dump>),
    Unreadable(Error),
}

struct Binary {
    next_look: Instant,
    /// Where its tests were at the last look, and how many looks in a row have found them there.
    tests: Vec<(Option<GoroutineId>, Vec<Frame>)>,
    times_seen: u32,
}

pub fn watch(go: u32, ended: &Receiver<()>, reports: Sender<Sighting>) {
    if !cfg!(all(target_os = "linux", target_arch = "x86_64")) {
        return reports.send(Sighting::Unreadable(Error::OtherSystem)).unwrap_or(());
    }
    let mut binaries: HashMap<u32, Binary> = HashMap::default();
    while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
        let running = test_binaries(go);
        binaries.retain(|id, _| running.contains(id));
        for id in running {
            let start = Instant::now();
            let new =
                Binary { next_look: start + INTERVAL - TICK, tests: Vec::new(), times_seen: 0 };
            let binary = binaries.entry(id).or_insert(new);
            if start < binary.next_look {
                continue;
            }
            match binary.look(id) {
                Ok(Some(dump)) => {
                    let _ = reports.send(Sighting::Hung(Box::new(dump)));
                    // As at its own limit, `go test` then prints the stacks and fails the package.
                    #[cfg(unix)]
                    crate::input::process::tree::end(id, rustix::process::Signal::QUIT);
                }
                Ok(None) | Err(Error::Exited | Error::NoSuchProcess) => {}
                Err(error) => reports.send(Sighting::Unreadable(error)).unwrap_or(()),
            }
            binary.next_look = start + INTERVAL.max(start.elapsed() * REST_PER_LOOK);
        }
    }
}

/// It looks through a wrapper such as that of `-exec`, but leaves a test's own children alone.
fn test_binaries(parent: u32) -> Vec<u32> {
    let threads = std::fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten();
    let lists = threads.filter_map(|it| std::fs::read_to_string(it.path().join("children")).ok());
    let mut found = Vec::new();
    for id in String::from_iter(lists).split_whitespace().filter_map(|it| it.parse().ok()) {
        let words = std::fs::read(format!("/proc/{id}/cmdline")).unwrap_or_default();
        if words.split(|&byte| byte == 0).next().is_some_and(|it| it.ends_with(b".test")) {
            found.push(id);
        } else {
            found.extend(test_binaries(id));
        }
    }
    found
}

impl Binary {
    /// Pauses it only if its tests have stood still in waits that no timer ends, and ever less often.
    fn look(&mut self, id: u32) -> Result<Option<Dump>, Error> {
        let Ok(dump) = gdump_process::read_process(id)?.dump("") else { return Ok(None) };
        let now =
            Vec::from_iter(waiting_tests(&dump).map(|it| (it.id(), it.trace().frames().to_vec())));
        let is_still = now == self.tests && waiting_tests(&dump).all(may_be_for_ever);
        (self.times_seen, self.tests) = (if is_still { self.times_seen + 1 } else { 0 }, now);
        if !self.times_seen.is_power_of_two() {
            return Ok(None);
        }
        let dump = gdump_process::read_paused_process(id)?.dump("").ok();
        Ok(dump.filter(has_hung))
    }
}

fn has_hung(dump: &Dump) -> bool {
    let is_under_harness = |test: Goroutine<'_>| {
        test.trace().frames().iter().any(|it| it.function().starts_with("testing."))
    };
    // A `TestMain` can park for good, and leave the tests and the exit to another goroutine.
    let can_no_other_exit = || dump.goroutines().all(may_be_for_ever);
    waiting_tests(dump).next().is_some()
        && waiting_tests(dump).all(|it| it.trace().is_leaked())
        && (waiting_tests(dump).any(is_under_harness) || can_no_other_exit())
}

/// `main` and the running tests, less those that only wait for other tests.
fn waiting_tests(dump: &Dump) -> impl Iterator<Item = Goroutine<'_>> {
    dump.goroutines().filter(|it| {
        let frames = it.trace().frames();
        let is_main = it.id().is_some_and(|id| id.is_main());
        (is_main || frames.last().is_some_and(|it| it.function() == "testing.tRunner"))
            && !frames.first().is_some_and(|it| it.function().starts_with("testing."))
    })
}

fn may_be_for_ever(test: Goroutine<'_>) -> bool {
    use WaitClass::{Cond, Forever, Lock, Receive, Select, Send, WaitGroup};
    let is_timer = |it: &Awaited| matches!(it, Awaited::Channel(it) if &*it.element == "time.Time" && it.capacity == 1);
    matches!(test.trace().class(), Lock | Send | Receive | Select | Cond | WaitGroup | Forever)
        && !test.awaited().any(is_timer)
}
