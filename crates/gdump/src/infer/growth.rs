//! Between dumps, finds the cohorts whose goroutines stay while more keep coming.

use super::buildup::Buildup;
use super::cohort::Cohort;
use super::family::Owner;
use super::inference::Inference;
use super::leaks::{Leak, Pattern, is_helper_of_a_thing, is_victim};
use super::level::Level;
use crate::catalog::Role;
use crate::evidence::{History, Trend};
use crate::snapshot::Snapshot;
use crate::tuning::{COUNT_NOISE, MAX_PER_OWNER, SPEAKS_FOR_GROUP, Share};

/// A rise, or one step of it, that is less than this share of the whole is noise.
const MIN_RISE: Share = Share(0.1);
/// A leak that still grows keeps this much of its mean pace in the last step; load levels off.
const KEEPS_PACE: Share = Share(0.4);
/// All have stayed, but for a stray few.
const HAVE_STAYED: Share = Share(0.9);
/// Arrivals that cover this much of one step came one after another.
const GRADUAL_STEP: Share = Share(0.5);
/// Streams that are in use wake. With this many of the new ones silent, they are forgotten.
const SILENT_STREAMS: Share = Share(1.0 / 3.0);

pub(crate) fn growing<'a>(
    snapshot: &'a Snapshot,
    inference: &'a Inference,
    history: &History,
) -> Vec<Leak<'a>> {
    let rising = history.trends.iter().filter(|trend| is_rising(trend, snapshot));
    let judged = |trend: &Trend| {
        let groups = trend.groups.iter().map(|&group| snapshot.group(group)).collect();
        judge(Cohort::new(groups)?, trend, history, inference)
    };
    rising.filter_map(judged).collect()
}

/// Whether the rise is large, no step falls back, and the last keeps up a good part of the pace.
fn is_rising(trend: &Trend, snapshot: &Snapshot) -> bool {
    let (counts, steps) = (&trend.counts, trend.counts.len() - 1);
    trend.growth() >= snapshot.thresholds().leak_count
        && MIN_RISE.is_reached(trend.growth(), counts[0])
        && counts.windows(2).all(|pair| pair[0].saturating_sub(pair[1]) <= COUNT_NOISE.of(pair[0]))
        && KEEPS_PACE.is_reached(
            steps as u64 * counts[steps].saturating_sub(counts[steps - 1]),
            trend.growth(),
        )
}

fn judge<'a>(
    cohort: Cohort<'a>,
    trend: &Trend,
    history: &History,
    inference: &'a Inference,
) -> Option<Leak<'a>> {
    let (main, snapshot, growth) = (cohort.main(), cohort.snapshot(), trend.growth());
    // A thing is judged by the goroutine that counts it.
    let is_minor_part = main
        .facts
        .thing
        .is_some_and(|it| !main.facts.counts_thing && snapshot.catalog().is_countable(it));
    if is_minor_part
        || is_helper_of_a_thing(&cohort)
        || is_victim(main, inference)
        || SPEAKS_FOR_GROUP.is_reached(cohort.in_use(), growth)
    {
        return None;
    }
    let arrivals = Buildup::since(&cohort, history.first_newest_id);
    let rises = trend
        .counts
        .windows(2)
        .filter(|pair| MIN_RISE.is_reached(pair[1].saturating_sub(pair[0]), growth));
    let is_steady = rises.count() > 1;

    // Healthy siblings may turn over, but then at least the surplus must have stayed.
    let previous = trend.counts[history.steps - 1];
    let must_stay =
        if history.steps > 1 { previous.saturating_sub(trend.counts[0]) } else { previous };
    let have_stayed = HAVE_STAYED.is_reached(trend.survivors, must_stay)
        && (history.steps > 1 || arrivals.is_gradual());
    // Clients renew streams that they have leaked, so there turnover does not speak for load.
    let silent = cohort.waiting_since(snapshot.thresholds().stuck_minutes);
    let is_stream = main.has_role(Role::Request) && !main.has_role(Role::Connection);
    let are_forgotten = is_stream
        && is_steady
        && growth >= trend.counts[0]
        && SILENT_STREAMS.is_reached(silent, growth)
        && inference
            .graph
            .main_parent(main.index)
            .is_some_and(|it| it.children > MAX_PER_OWNER * it.parents);
    let came_at_once = !is_steady && history.has_ids && !arrivals.never_end(GRADUAL_STEP);

    let leak = Leak::new(Pattern::Growth, cohort, arrivals, inference);
    let owner = leak.family.owner().filter(|_| !are_forgotten);
    leak.doubted(&[
        (history.has_ids && !(have_stayed || are_forgotten), Level::Normal, ""),
        (owner.is_some(), Level::Suspicious, owner.map_or("", Owner::doubt)),
        (came_at_once, Level::Suspicious, "they came in one step, as when a pool is enlarged"),
        (
            !is_steady && !history.has_ids && growth < trend.counts[0],
            Level::Suspicious,
            "without ids, one rise cannot be told from more load",
        ),
    ])
}
