//! Puts dumps in time order, by what is certain.
//!
//! A time stamp with a date, a year and a zone decides. Any other can seem to run backwards at
//! midnight, at the new year or when the clocks change, so it counts only where ids and waits agree.

use gdump_parse::{Dump, Timestamp};

use super::identity::{MOVED_POINTERS, Relation, relation, sample};
use crate::analysis::Analysis;
use crate::snapshot::Snapshot;
use crate::tuning::{ID_BATCH, MIN_PATTERN, Share};

/// A processor that was idle hands out ids from an old batch, so a few strangers are normal.
const STRANGE_IDS: Share = Share(0.25);

/// Sorts the dumps if their time stamps, or their ids and waits, show another order. Gives the
/// position that each had.
pub(crate) fn put_in_order(analyses: &mut Vec<Analysis>) -> Vec<usize> {
    let given: Vec<&Snapshot> = analyses.iter().map(|analysis| &analysis.snapshot).collect();
    let order = by_stamps(&given)
        .or_else(|| by_ids_and_waits(&given))
        .unwrap_or_else(|| (0..given.len()).collect());
    let mut unsorted: Vec<Option<Analysis>> = analyses.drain(..).map(Some).collect();
    analyses.extend(order.iter().filter_map(|&index| unsorted[index].take()));
    order
}

/// Whether the time stamps, taken at their word, put the dumps in this order. `None` if they
/// cannot be compared.
pub(super) fn stamps_agree(earlier: &Dump, later: &Dump) -> Option<bool> {
    let (earlier, later) = (earlier.time()?, later.time()?);
    match (later.since(earlier), earlier.since(later)) {
        (Some(forwards), Some(backwards)) => Some(forwards <= backwards),
        (None, None) => None,
        (forwards, _) => Some(forwards.is_some()),
    }
}

fn has_exact_time(snapshot: &Snapshot) -> bool {
    snapshot.dump.time().is_some_and(Timestamp::is_exact)
}

fn stamps_ascend(given: &[&Snapshot]) -> bool {
    given.windows(2).all(|pair| stamps_agree(&pair[0].dump, &pair[1].dump) == Some(true))
}

fn by_stamps(given: &[&Snapshot]) -> Option<Vec<usize>> {
    let mut first = *given.first()?;
    for snapshot in given {
        if !stamps_agree(&first.dump, &snapshot.dump)? {
            first = snapshot;
        }
    }
    let mut order: Vec<usize> = (0..given.len()).collect();
    order.sort_by_key(|&index| given[index].dump.time()?.since(first.dump.time()?));
    if given.iter().all(|snapshot| has_exact_time(snapshot)) {
        return Some(order);
    }

    let age = |index: usize| (given[index].clock.newest_id, given[index].clock.longest_wait);
    let grows_older = |from: usize, to: usize| age(to).0 > age(from).0 || age(to).1 > age(from).1;
    let is_borne_out = |pair: &[usize]| {
        relation(given[pair[0]], given[pair[1]]) == Relation::Later
            && (grows_older(pair[0], pair[1]) || age(pair[0]) == age(pair[1]))
    };
    // The given order stands if the ids and waits fit it as well.
    let fits_as_given = (1..given.len()).all(|index| is_borne_out(&[index - 1, index]));
    (!fits_as_given && order.windows(2).all(is_borne_out)).then_some(order)
}

fn by_ids_and_waits(given: &[&Snapshot]) -> Option<Vec<usize>> {
    if !given.windows(2).any(|pair| relation(pair[0], pair[1]) == Relation::Younger) {
        return None;
    }
    // Where a log's own order and its clock agree, a younger process is a new one.
    let seems_in_order = stamps_ascend(given);
    if seems_in_order && given.iter().all(|it| it.dump.source() == given[0].dump.source()) {
        return None;
    }
    let mut order: Vec<usize> = (0..given.len()).collect();
    order.sort_by_key(|&index| (given[index].clock.longest_wait, given[index].clock.newest_id));

    let is_vouched = |pair: &[usize]| {
        let (earlier, later) = (given[pair[0]], given[pair[1]]);
        let by_waits = later.clock.shows_minutes() && !seems_in_order;
        relation(earlier, later) == Relation::Later && (by_waits || ids_continue(earlier, later))
    };
    let sorted = order.iter().map(|&index| given[index]);
    let exact: Vec<&Snapshot> = sorted.filter(|snapshot| has_exact_time(snapshot)).collect();
    (order.windows(2).all(is_vouched) && stamps_ascend(&exact)).then_some(order)
}

/// Whether the later dump's old goroutines are those of the earlier one.
///
/// Two runs of a program start alike, but soon give other ids and addresses to the same work.
fn ids_continue(earlier: &Snapshot, later: &Snapshot) -> bool {
    let (mut kept, mut strange, mut with_address, mut moved) = (0, 0, 0, 0);
    for goroutine in sample(later) {
        let Some(id) = goroutine.id() else { continue };
        let Some(before) = earlier.goroutine(id) else {
            strange += u64::from(id.get().saturating_add(ID_BATCH) < earlier.clock.newest_id);
            continue;
        };
        if before.parent_id() != goroutine.parent_id() {
            return false;
        }
        kept += 1;
        if before.trace().digest() == goroutine.trace().digest()
            && let Some((then, now)) = before.pointers().last().zip(goroutine.pointers().last())
            && then.0 == now.0
        {
            with_address += 1;
            moved += u64::from(then != now);
        }
    }
    let has_died = earlier.dump.crash().is_some();
    !has_died
        && kept >= MIN_PATTERN
        && strange <= STRANGE_IDS.of(kept)
        && moved <= MOVED_POINTERS.of(with_address)
}
