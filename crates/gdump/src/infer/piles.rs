//! Where nothing shows ages, finds far more goroutines of one kind than anything has a use for.

use std::cmp::Reverse;

use gdump_parse::WaitClass;

use super::buildup::Buildup;
use super::cohort::Cohort;
use super::inference::Inference;
use super::leaks::{Leak, Pattern, cohorts, is_helper_of_a_thing};
use super::level::Level;
use crate::catalog::Role;
use crate::snapshot::{Coverage, GroupRef, Snapshot};
use crate::tuning::{FLOOD, IN_STEP, LONG_QUEUE, PILE, SPEAKS_FOR_GROUP, Share, sample};

/// People choose the size of a pool as a multiple of one of these.
const ROUND_SIZES: [u64; 2] = [50, 32];
/// A pile that is this much of the process has crowded everything else out.
const OVERWHELMING: Share = Share(0.9);
/// With fewer connections or wholes than this, they cannot each own a few.
const ENOUGH_OWNERS: Share = Share(0.1);
/// Half as many again as there are connections is more than one each.
const ONE_EACH: Share = Share(1.5);

pub(crate) fn piles<'a>(snapshot: &'a Snapshot, inference: &'a Inference) -> Vec<Leak<'a>> {
    if snapshot.clock.shows_minutes() {
        return Vec::new();
    }
    let mut cohorts = cohorts(snapshot, inference);
    cohorts.retain(|it| {
        it.count >= snapshot.thresholds().leak_count && it.main().class != WaitClass::Running
    });
    // Where a program has many kinds, only the largest can be out of proportion.
    cohorts.sort_by_key(|cohort| Reverse(cohort.count));
    cohorts.truncate(sample::FAMILY);
    let connections = Cohort::gather(snapshot.groups().filter(|&it| is_connection(it)));
    let connections = connections.iter().map(|it| it.count).max().unwrap_or(0);
    cohorts.into_iter().filter_map(|cohort| judge(cohort, connections, inference)).collect()
}

fn is_connection(group: GroupRef<'_>) -> bool {
    group.is_driven_by_peers() || (group.is_network_read() && group.facts.thing.is_none())
}

fn judge<'a>(cohort: Cohort<'a>, connections: u64, inference: &'a Inference) -> Option<Leak<'a>> {
    let (main, snapshot) = (cohort.main(), cohort.snapshot());
    let (activity, thing) = (inference.activity(main), main.known_thing());
    let unused = cohort.count.saturating_sub(cohort.in_use());
    let whole = main.facts.thing.and_then(|id| snapshot.catalog().whole_of(id));
    let is_round =
        thing.is_none() && ROUND_SIZES.iter().any(|&size| cohort.count.is_multiple_of(size));
    if is_connection(main)
        || main.is_from_startup()
        || main.has_role(Role::Request)
        || (activity.is_held_up() && main.class != WaitClass::Channel)
        || whole.is_some_and(|it| {
            ENOUGH_OWNERS.is_reached(snapshot.census.of(it).objects, cohort.count)
        })
        || !SPEAKS_FOR_GROUP.is_reached(unused, cohort.count)
        || is_helper_of_a_thing(&cohort)
    {
        return None;
    }
    let buildup = Buildup::of(&cohort);
    let mut leak = Leak::new(Pattern::Pile, cohort, buildup, inference);
    let count = leak.cohort.count;
    if !main.goroutine_ids.is_empty() && leak.family.owner().is_some() {
        return None;
    }
    let is_in_step =
        |it: &GroupRef<'_>| it.count.abs_diff(count) <= IN_STEP.of(count) && !is_connection(*it);
    for companion in snapshot.groups().take_while(|it| it.count >= LONG_QUEUE).filter(is_in_step) {
        if !leak.family.groups.contains(&companion) {
            leak.family.groups.push(companion);
        }
    }
    main.facts.thing.into_iter().for_each(|whole| leak.family.add_parts(whole));

    let together = leak.family.goroutines();
    let is_overwhelming = unused >= PILE
        && !ENOUGH_OWNERS.is_reached(connections, unused)
        && OVERWHELMING.is_reached(together, snapshot.total);
    let is_out_of_ratio = unused >= LONG_QUEUE
        && unused >= ONE_EACH.of(connections) + snapshot.thresholds().leak_count
        && thing.is_none_or(|it| {
            !it.note_when_idle || SPEAKS_FOR_GROUP.is_reached(together, snapshot.total)
        });
    let is_named = thing.is_none() && activity.wait.may_be_a_rest() && main.hint().is_some();
    const AGELESS: &str = "nothing here shows their age, and each may serve something that lasts";
    leak.doubted(&[
        (!is_overwhelming && (is_round || !is_out_of_ratio), Level::Normal, ""),
        (!is_overwhelming && is_named, Level::Unexplained, AGELESS),
        (
            snapshot.coverage == Coverage::Cut,
            Level::Suspicious,
            "the input is cut, so what owns them may be missing",
        ),
        (!is_overwhelming, Level::Suspicious, AGELESS),
        (is_round && count < FLOOD, Level::Suspicious, "their round number suggests a pool"),
        (is_named, Level::Suspicious, "their name suggests that each serves something that lasts"),
    ])
}
