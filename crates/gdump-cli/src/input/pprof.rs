//! Chooses between pprof's cheap profile and its full dump, which stops the process.

use std::fmt;
use std::io::{self, Read};
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use gdump::SHORT_PAUSE_GOROUTINES;
use gdump::display::counted;
use gdump::{Dump, Goroutine};

pub const PATH: &str = "/debug/pprof/goroutine";

/// pprof cuts a full dump off here.
const CUT_BYTES: u64 = 64 << 20;
/// The pause grows with the size of the dump, and is a tenth or two of a second at this size.
const SHORT_PAUSE_BYTES: u64 = 16 << 20;
/// A process that takes this long over a small dump is starved, and is not asked for another.
const SLOW: Duration = Duration::from_secs(5);
/// A profile has no cut, and grows with the number of distinct labels.
const MAX_ANSWER_BYTES: u64 = 1 << 30;

/// What a full dump adds to the names in a profile: arguments, a line number and an offset.
const FRAME_EXTRA_BYTES: u64 = 60;
/// A goroutine's header and its `created by` lines.
const GOROUTINE_EXTRA_BYTES: u64 = 200;
/// A full dump prints no more frames of one stack.
const MAX_PRINTED_FRAMES: u64 = 100;
/// Before Go 1.23 a profile keeps 32 frames, of which it hides a few, and drops the rest unmarked.
const CUT_DEPTHS: RangeInclusive<u64> = 27..=32;
/// Such a stack has from 32 to 100 frames in a full dump, so this is never far out.
const DEPTH_IF_CUT: u64 = 64;

/// The value of pprof's `debug` parameter.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Profile = 1,
    Full = 2,
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "debug={}", *self as u8)
    }
}

pub struct Answer {
    pub level: Level,
    pub bytes: Vec<u8>,
    /// Why it is only the profile.
    pub reason: Option<Reason>,
}

pub enum Reason {
    /// The full dump would cost too much.
    Cost(String),
    /// The full dump was asked for, and did not come.
    Failure(String),
}

/// The choice for one process, over all its samples.
#[derive(Debug, Default)]
pub struct Chooser {
    was_costly: AtomicBool,
}

impl Chooser {
    /// Given the answer to `debug=1`, calls `take_full` if that dump will be whole and quick.
    pub fn choose(
        &self,
        profile: Vec<u8>,
        take_full: impl FnOnce() -> Result<Vec<u8>, String>,
    ) -> Answer {
        // This server ignores the parameter, so it has said all that it has.
        if !profile.starts_with(b"goroutine profile:") {
            return Answer { level: Level::Full, bytes: profile, reason: None };
        }
        let reason = match self.objection(&profile) {
            Some(cost) => Reason::Cost(cost),
            None => match self.full(take_full) {
                Ok(bytes) => return Answer { level: Level::Full, bytes, reason: None },
                Err(reason) => reason,
            },
        };
        Answer { level: Level::Profile, bytes: profile, reason: Some(reason) }
    }

    fn objection(&self, profile: &[u8]) -> Option<String> {
        let dump = gdump::parse(profile).ok().and_then(|mut contents| contents.dumps.pop());
        let Some(dump) = dump.filter(|dump| !dump.is_cut()) else {
            return Some("the profile is not whole, so the cost of debug=2 is unknown".into());
        };
        let size = full_size(&dump);
        if size > SHORT_PAUSE_BYTES || dump.goroutine_count() > SHORT_PAUSE_GOROUTINES {
            return Some(format!(
                "debug=2 would stop the process for too long, to print an estimated {} MiB for {}",
                size >> 20,
                counted(dump.goroutine_count(), "goroutine")
            ));
        }
        let was_costly = self.was_costly.load(Ordering::Relaxed);
        was_costly.then(|| "an earlier debug=2 dump failed, or was too slow or too large".into())
    }

    fn full(&self, take: impl FnOnce() -> Result<Vec<u8>, String>) -> Result<Vec<u8>, Reason> {
        let started = Instant::now();
        let answer = take();
        // A profile does not show everything that is printed, such as a goroutine's ancestors.
        let size = answer.as_ref().map_or(0, |bytes| bytes.len() as u64);
        if answer.is_err() || size > 2 * SHORT_PAUSE_BYTES || started.elapsed() > SLOW {
            self.was_costly.store(true, Ordering::Relaxed);
        }
        match answer {
            Err(cause) => Err(Reason::Failure(cause)),
            Ok(_) if size >= CUT_BYTES => Err(Reason::Cost("pprof cut debug=2 at 64 MiB".into())),
            Ok(bytes) if is_dump(&bytes) => Ok(bytes),
            Ok(_) => Err(Reason::Failure("the answer is not a dump".into())),
        }
    }
}

/// Many servers answer every path with their metrics or their front page.
pub fn is_dump(answer: &[u8]) -> bool {
    answer.starts_with(b"goroutine ")
}

pub fn read_answer(input: &mut dyn Read, answer: &mut Vec<u8>) -> io::Result<()> {
    if input.take(MAX_ANSWER_BYTES).read_to_end(answer)? as u64 == MAX_ANSWER_BYTES {
        return Err(io::Error::other("the answer is over the limit of 1 GiB"));
    }
    Ok(())
}

/// About how many bytes `debug=2` would print for the goroutines of a profile.
fn full_size(profile: &Dump) -> u64 {
    let size = |record: Goroutine<'_>| printed_size(record).saturating_mul(record.count());
    profile.goroutines().map(size).fold(0, u64::saturating_add)
}

fn printed_size(record: Goroutine<'_>) -> u64 {
    let frames = record.trace().frames();
    let names = frames.iter().map(|it| it.function().len() + it.file().map_or(0, str::len));
    let shown = frames.len().max(1) as u64;
    let per_frame = names.sum::<usize>() as u64 / shown + FRAME_EXTRA_BYTES;
    let depth = if CUT_DEPTHS.contains(&shown) { DEPTH_IF_CUT } else { shown };
    let labels = record.labels().into_iter().flat_map(|labels| labels.iter());
    let label_bytes: usize = labels.map(|(key, value)| key.len() + value.len()).sum();
    GOROUTINE_EXTRA_BYTES + label_bytes as u64 + per_frame * depth.min(MAX_PRINTED_FRAMES)
}

#[cfg(test)]
mod tests {
    use super::*;

    const FULL: &[u8] = b"goroutine 1 [running]:\n";

    fn profile(count: u64, depth: usize) -> Vec<u8> {
        let frame = "#\t0x10\texample.com/app/store.(*Store).wait+0x1\t/src/app/store/store.go:9\n";
        let (pcs, frames) = (" 0x11".repeat(depth), frame.repeat(depth));
        format!("goroutine profile: total {count}\n{count} @{pcs}\n{frames}\n").into_bytes()
    }

    #[test]
    fn the_choice_follows_the_depth_of_the_stacks_as_well_as_the_count() {
        let cases = [
            (20_000, 3, Level::Full),
            (30_000, 1, Level::Profile),
            (20_000, 20, Level::Profile),
            (3_000, 25, Level::Full),
            (3_000, 30, Level::Profile),
            (3_000, 90, Level::Profile),
        ];
        for (count, depth, level) in cases {
            let mut asked = Level::Profile;
            let answer = Chooser::default().choose(profile(count, depth), || {
                asked = Level::Full;
                Ok(FULL.to_vec())
            });
            assert_eq!((answer.level, asked), (level, level), "{count} at depth {depth}");
        }
    }

    #[test]
    fn a_full_dump_that_is_cut_or_fails_gives_way_and_is_not_asked_for_again() {
        let mut cut = FULL.to_vec();
        cut.resize(CUT_BYTES as usize, b'\n');
        for full in [Ok(cut), Err("no answer".to_owned())] {
            let chooser = Chooser::default();
            assert_eq!(chooser.choose(profile(5, 3), || full).bytes, profile(5, 3));
            assert_eq!(chooser.choose(profile(5, 3), || Ok(FULL.to_vec())).level, Level::Profile);
        }
    }
}
