//! Tells whether two dumps are of one process, and which came first.

use crate::model::{Model, Program, STAMP_ERROR_MINUTES};
use crate::{Analysis, Goroutine, Producer, WaitClass};

/// How many of a dump's goroutines are looked up in the other.
const MAX_SAMPLED: usize = 4096;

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

pub(super) fn relation(earlier: &Model, later: &Model) -> Relation {
    if !Program::of(earlier).resembles(&Program::of(later)) {
        Relation::OtherProgram
    } else if earlier.clock.newest_id == 0 || later.clock.newest_id == 0 {
        Relation::Later
    } else if ids_clash(earlier, later) {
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
pub(crate) fn are_of_one_process(a: &Analysis, b: &Analysis) -> bool {
    let (a, b) = (&a.model, &b.model);
    let has_died = |model: &Model| model.dump.crash().is_some();
    let is_copy = (a.clock.newest_id, a.clock.uptime, a.total)
        == (b.clock.newest_id, b.clock.uptime, b.total);
    !is_copy && !has_died(a) && matches!(relation(a, b), Relation::Later | Relation::Younger)
}

fn sample(model: &Model) -> impl Iterator<Item = Goroutine<'_>> {
    let all = model.dump.goroutines();
    all.clone().step_by(all.len().div_ceil(MAX_SAMPLED).max(1))
}

/// An id is never reused, and a goroutine that has not woken keeps its arguments.
fn ids_clash(a: &Model, b: &Model) -> bool {
    let (mut shared, mut other_creator, mut resting, mut moved) = (0, 0, 0, 0);
    for (one, other) in sample(a).filter_map(|one| Some((one, b.goroutine(one.id()?)?))) {
        shared += 1;
        other_creator += usize::from(
            one.trace().created_by().zip(other.trace().created_by()).is_some_and(|(x, y)| x != y),
        );
        let has_rested = a.clock.is_since_startup(one.wait_minutes().unwrap_or(0))
            && b.clock.is_since_startup(other.wait_minutes().unwrap_or(0));
        if has_rested
            && one.trace().digest() == other.trace().digest()
            && let Some((x, y)) = one.pointers().next().zip(other.pointers().next())
        {
            resting += 1;
            moved += usize::from(x != y);
        }
    }
    // One odd goroutine in a large dump is more likely a damaged line.
    200 * other_creator > shared || (moved >= 2 && 2 * moved > resting)
}

fn runs_backwards(earlier: &Model, later: &Model) -> bool {
    /// Each processor takes ids 16 at a time, so a few can come out of order.
    const ID_SLACK: u64 = 16;
    let (then, now) = (earlier.clock, later.clock);
    let taker = |model: &Model| {
        model
            .dump
            .goroutines()
            .next()
            .filter(|first| first.trace().class() == WaitClass::Running)
            .and_then(Goroutine::id)
    };
    let has_older_taker = taker(earlier).zip(taker(later)).is_some_and(|(then, now)| now < then);
    let has_lower_ids = now.newest_id.saturating_add(ID_SLACK) < then.newest_id;
    let has_shorter_waits = now.uptime.saturating_add(STAMP_ERROR_MINUTES) < then.uptime;
    (has_shorter_waits && now.newest_id <= then.newest_id)
        || (has_lower_ids && now.uptime <= then.uptime && has_older_taker)
}

/// Whether goroutines have waited since before the earlier dump, and yet are not in it.
fn has_newcomers_from_the_past(earlier: &Model, later: &Model) -> bool {
    let is_whole =
        !earlier.dump.is_cut() && earlier.dump.producer() == Producer::Runtime && earlier.total > 1;
    let between = later
        .clock
        .uptime
        .saturating_sub(earlier.clock.uptime)
        .saturating_add(2 * STAMP_ERROR_MINUTES);
    let is_missing = |one: &Goroutine<'_>| {
        let is_system =
            one.trace().created_by().is_none_or(|site| site.function().starts_with("runtime."));
        one.wait_minutes() > Some(between)
            && !is_system
            && one.id().is_some_and(|id| earlier.goroutine(id).is_none())
    };
    is_whole && earlier.clock.uptime > 0 && sample(later).filter(is_missing).count() >= 3
}

/// Sorts the dumps if their time stamps, or their ids and waits, show another order. Says if it did.
pub(super) fn put_in_order(analyses: &mut Vec<Analysis>) -> bool {
    let mut order: Vec<usize> = (0..analyses.len()).collect();
    let model = |index: usize| &analyses[index].model;
    let times: Option<Vec<_>> = analyses.iter().map(|analysis| analysis.dump().time()).collect();

    if let Some(times) = times {
        let first = times.iter().copied().reduce(|a, b| if b.since(a).is_some() { a } else { b });
        order.sort_by_key(|&index| times[index].since(first?));
    } else if order
        .windows(2)
        .any(|pair| relation(model(pair[0]), model(pair[1])) == Relation::Younger)
    {
        order.sort_by_key(|&index| (model(index).clock.uptime, model(index).clock.newest_id));
        // Two runs of a small program can start alike, so only their waits and addresses can vouch.
        let is_vouched = |pair: &[usize]| {
            model(pair[1]).clock.uptime > 0
                && relation(model(pair[0]), model(pair[1])) == Relation::Later
        };
        if !order.windows(2).all(is_vouched) {
            return false;
        }
    }
    if order.is_sorted() {
        return false;
    }
    let mut unsorted: Vec<Option<Analysis>> = analyses.drain(..).map(Some).collect();
    analyses.extend(order.into_iter().filter_map(|index| unsorted[index].take()));
    true
}
