//! Tells whether two dumps are of one process.

use foldhash::HashMap;
use gdump_parse::{Frame, Goroutine, Producer, WaitClass};

use crate::analysis::Analysis;
use crate::snapshot::{Program, Snapshot};
use crate::tuning::{ID_BATCH, MIN_PATTERN, STAMP_ERROR_MINUTES, Share, sample::FOR_IDENTITY};

/// One odd goroutine in a large dump is more likely a damaged line than another process.
const CLASHING_IDS: Share = Share(0.005);
/// A stack that grows is moved, so some of the pointers of one process do change.
pub(super) const MOVED_POINTERS: Share = Share(0.5);
/// Two start-ups of one program end within a few batches of ids of each other.
const STARTUP_SPREAD: u64 = 3 * ID_BATCH;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Relation {
    /// The same process later on, as far as can be told.
    Later,
    /// Ids and waits run backwards, but nothing rules out the same process.
    Younger,
    /// The same program, but not the same process.
    OtherProcess,
    OtherProgram,
}

pub(super) fn relation(earlier: &Snapshot, later: &Snapshot) -> Relation {
    if !Program::of(earlier).resembles(&Program::of(later)) {
        Relation::OtherProgram
    } else if earlier.clock.newest_id == 0 || later.clock.newest_id == 0 {
        Relation::Later
    } else if ids_clash(earlier, later) || main_is_dying(earlier) || started_anew(earlier, later) {
        Relation::OtherProcess
    } else if runs_backwards(earlier, later) {
        Relation::Younger
    } else if has_newcomers_from_the_past(earlier, later) {
        Relation::OtherProcess
    } else {
        Relation::Later
    }
}

/// Whether two dumps look like one process at two times, in either order.
pub(super) fn are_of_one_process(a: &Analysis, b: &Analysis) -> bool {
    !are_of_one_age(a, b) && can_be_of_one_process(a, b)
}

pub(crate) fn can_be_of_one_process(a: &Analysis, b: &Analysis) -> bool {
    a.dump().crash().is_none()
        && matches!(relation(&a.snapshot, &b.snapshot), Relation::Later | Relation::Younger)
}

/// Two replicas that were started alike look so, and so does one process that is frozen.
pub(crate) fn are_of_one_age(a: &Analysis, b: &Analysis) -> bool {
    let age = |it: &Snapshot| (it.clock.newest_id, it.clock.longest_wait, it.total);
    age(&a.snapshot) == age(&b.snapshot)
}

pub(crate) fn are_of_one_program(a: &Analysis, b: &Analysis) -> bool {
    Program::of(&a.snapshot).resembles(&Program::of(&b.snapshot))
}

/// Whether an id means the same goroutine in both dumps.
pub(crate) fn share_ids(a: &Snapshot, b: &Snapshot) -> bool {
    a.clock.newest_id > 0 && b.clock.newest_id > 0 && !ids_clash(a, b)
}

pub(super) fn sample(snapshot: &Snapshot) -> impl Iterator<Item = Goroutine<'_>> {
    let all = snapshot.dump.goroutines();
    all.clone().step_by(all.len().div_ceil(FOR_IDENTITY).max(1))
}

/// An id is never reused, and a goroutine that has not woken keeps its arguments.
fn ids_clash(a: &Snapshot, b: &Snapshot) -> bool {
    let (mut shared, mut other_creator, mut resting, mut moved) = (0, 0, 0, 0);
    for (one, other) in sample(a).filter_map(|one| Some((one, b.goroutine(one.id()?)?))) {
        shared += 1;
        other_creator += u64::from(
            one.trace().created_by().zip(other.trace().created_by()).is_some_and(|(x, y)| x != y),
        );
        let has_rested = a.clock.is_since_startup(one.wait_minutes().unwrap_or(0))
            && b.clock.is_since_startup(other.wait_minutes().unwrap_or(0));
        if has_rested
            && one.trace().digest() == other.trace().digest()
            && let Some((x, y)) = one.pointers().next().zip(other.pointers().next())
        {
            resting += 1;
            moved += u64::from(x != y);
        }
    }
    other_creator > CLASHING_IDS.of(shared) || (moved > 1 && moved > MOVED_POINTERS.of(resting))
}

/// Whether `main` took the dump while it panicked, as a handler does that reports and exits.
fn main_is_dying(snapshot: &Snapshot) -> bool {
    snapshot.dump.goroutines().next().is_some_and(|first| {
        first.id().is_some_and(|id| id.is_main())
            && first.trace().class() == WaitClass::Running
            && first.trace().frames().iter().any(Frame::is_panic)
    })
}

/// Whether what `main` starts once has other ids in the second dump, though no later ones.
///
/// Which batch of ids a goroutine gets differs from one start-up to the next.
fn started_anew(earlier: &Snapshot, later: &Snapshot) -> bool {
    let (then, now) = (started_once_by_main(earlier), started_once_by_main(later));
    let pairs = then.iter().filter_map(|(site, id)| id.zip(*now.get(site)?));
    let (mut kept, mut changed, mut is_any_older) = (0, 0, false);
    for (then, now) in pairs {
        kept += u64::from(then == now);
        changed += u64::from(then != now);
        is_any_older |= then != now && now <= earlier.clock.newest_id;
    }
    let have_waits = earlier.clock.longest_wait > 0 || later.clock.longest_wait > 0;
    let is_as_old = later.clock.newest_id.abs_diff(earlier.clock.newest_id) <= STARTUP_SPREAD;
    !have_waits && is_as_old && is_any_older && changed > kept.max(1)
}

/// The id of the only goroutine from each `go` statement that goroutine 1 has run.
fn started_once_by_main(snapshot: &Snapshot) -> HashMap<&Frame, Option<u64>> {
    let mut ids = HashMap::default();
    for one in sample(snapshot).filter(|one| one.parent_id().is_some_and(|id| id.is_main())) {
        if let Some(site) = one.trace().created_by() {
            ids.entry(site).and_modify(|id| *id = None).or_insert(one.id().map(|id| id.get()));
        }
    }
    ids
}

fn runs_backwards(earlier: &Snapshot, later: &Snapshot) -> bool {
    let (then, now) = (earlier.clock, later.clock);
    let taker = |snapshot: &Snapshot| {
        snapshot
            .dump
            .goroutines()
            .next()
            .filter(|first| first.trace().class() == WaitClass::Running)
            .and_then(Goroutine::id)
    };
    let has_older_taker = taker(earlier).zip(taker(later)).is_some_and(|(then, now)| now < then);
    let has_lower_ids = now.newest_id.saturating_add(ID_BATCH) < then.newest_id;
    let has_shorter_waits =
        now.longest_wait.saturating_add(STAMP_ERROR_MINUTES) < then.longest_wait;
    (has_shorter_waits && now.newest_id <= then.newest_id)
        || (has_lower_ids && now.longest_wait <= then.longest_wait && has_older_taker)
}

/// Whether goroutines have waited since before the earlier dump, and yet are not in it.
fn has_newcomers_from_the_past(earlier: &Snapshot, later: &Snapshot) -> bool {
    let producer = earlier.dump.producer();
    let is_whole = !earlier.dump.is_cut()
        && (producer == Producer::Runtime || producer.is_memory())
        && earlier.total > 1;
    let between = later
        .clock
        .longest_wait
        .saturating_sub(earlier.clock.longest_wait)
        .saturating_add(2 * STAMP_ERROR_MINUTES);
    let is_missing = |one: &Goroutine<'_>| {
        let is_system =
            one.trace().created_by().is_none_or(|site| site.function().starts_with("runtime."));
        one.wait_minutes() > Some(between)
            && !is_system
            && one.id().is_some_and(|id| earlier.goroutine(id).is_none())
    };
    is_whole
        && earlier.clock.longest_wait > 0
        && sample(later).filter(is_missing).count() as u64 >= MIN_PATTERN
}
