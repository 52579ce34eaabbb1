//! Relates goroutines by their ids: those started together have ids that are close.

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

use super::{Buildup, Cohort};
use crate::model::{GroupIndex, Model, Stack};
use crate::{Goroutine, GoroutineId};

/// Each processor hands out ids from a batch of this many.
const ID_BATCH: u64 = 16;
const MAX_SAMPLED: usize = 32;
/// How many live goroutines on each side of one are its neighbours.
const REACH: usize = 8;

pub(super) fn is_peers(stack: Stack<'_>) -> bool {
    stack.facts.thing.is_some_and(|thing| stack.model.catalog().thing(thing).driven_by_peers)
}

fn members<'a>(model: &'a Model, sample: &[(u64, u32)]) -> Vec<Goroutine<'a>> {
    let spaced = sample.iter().step_by(sample.len().div_ceil(MAX_SAMPLED).max(1));
    spaced.filter_map(|&(id, _)| model.goroutine(GoroutineId::new(id)?)).collect()
}

/// The live goroutines whose ids are within `distance` of this one's.
fn near<'a>(
    model: &'a Model,
    member: Goroutine<'a>,
    distance: u64,
) -> impl Iterator<Item = Goroutine<'a>> {
    let rows = member.id().map_or(&[][..], |id| model.ids().around(&model.dump, id, REACH));
    let is_close = move |other: &Goroutine<'_>| {
        other.id().zip(member.id()).is_some_and(|(a, b)| a.get().abs_diff(b.get()) <= distance)
    };
    rows.iter().filter_map(|&row| model.dump.goroutine(row as usize)).filter(is_close)
}

/// The groups that at least `percent` of the members have a neighbour in.
fn common<'a, I: Iterator<Item = Goroutine<'a>>>(
    model: &'a Model,
    members: &[Goroutine<'a>],
    percent: usize,
    neighbours: impl Fn(Goroutine<'a>) -> I,
) -> Vec<Stack<'a>> {
    let mut votes: IndexMap<GroupIndex, usize, RandomState> = IndexMap::default();
    for &member in members {
        let groups: IndexSet<GroupIndex, RandomState> =
            neighbours(member).map(|other| model.index_of(other)).collect();
        groups.into_iter().for_each(|group| *votes.entry(group).or_default() += 1);
    }
    votes.retain(|_, votes| members.len() >= 4 && 100 * *votes >= percent * members.len());
    votes.into_keys().map(|group| model.stack(group)).collect()
}

/// The groups whose goroutines were born right beside those of the cohort, to the same parent.
pub(super) fn siblings<'a>(
    cohort: &Cohort<'a>,
    buildup: &Buildup,
) -> impl Iterator<Item = GroupIndex> {
    let model = cohort.model();
    // With no parent to go by, only the very next ids are likely to be related.
    let distance = if model.has_parent_ids { ID_BATCH } else { 3 };
    let born_beside = |member: Goroutine<'a>| {
        near(model, member, distance).filter(move |other| other.parent_id() == member.parent_id())
    };
    let is_sibling = |other: &Stack<'_>| {
        let is_comparable = other.count <= 8 * cohort.count && 3 * other.count >= buildup.late;
        // An accept loop is the parent of every connection, related or not.
        let is_mere_neighbour = is_peers(*other) && (is_peers(cohort.main()) || other.idle);
        is_comparable && !is_mere_neighbour
    };
    common(model, &members(model, &buildup.sample), 60, born_beside)
        .into_iter()
        .filter(is_sibling)
        .map(|stack| stack.index)
}

/// Whether each goroutine was born along with a connection that is still open, whoever its parent
/// is. The older half decides, because under load every young goroutine has such a neighbour.
pub(super) fn shadows_connections(cohort: &Cohort<'_>, buildup: &Buildup) -> bool {
    let model = cohort.model();
    let older = members(model, &buildup.sample[..buildup.sample.len().div_ceil(2)]);
    let is_own = |other: &Stack<'_>| cohort.stacks.iter().any(|stack| stack.index == other.index);
    let is_connection = |other: &Stack<'_>| {
        let is_inbound = other.facts.thing.is_none()
            || (is_peers(*other) && !other.has_function("net/http.conn.serve"));
        other.is_network_read()
            && is_inbound
            && !is_own(other)
            && other.count <= 3 * cohort.count
            && 10 * other.count >= 7 * buildup.late
    };
    common(model, &older, 80, |member| near(model, member, 2 * ID_BATCH)).iter().any(is_connection)
}

/// About how many of a cohort have waited for minutes with no goroutine of `companions` beside them.
pub(crate) fn widowed(cohort: &Cohort<'_>, buildup: &Buildup, companions: Stack<'_>) -> u64 {
    let model = cohort.model();
    let sampled = members(model, &buildup.sample);
    let is_widowed = |member: &&Goroutine<'_>| {
        member.wait_minutes() >= Some(model.thresholds().stuck_minutes)
            && !near(model, **member, 2 * ID_BATCH)
                .any(|other| model.index_of(other) == companions.index)
    };
    buildup.late * sampled.iter().filter(is_widowed).count() as u64 / sampled.len().max(1) as u64
}
