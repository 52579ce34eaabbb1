//! Relates goroutines by their ids: those started together have ids that are close.

use foldhash::fast::RandomState;
use gdump_parse::{Goroutine, GoroutineId};
use indexmap::{IndexMap, IndexSet};

use super::buildup::{Buildup, Point};
use super::cohort::Cohort;
use crate::catalog::Role;
use crate::snapshot::{GroupIndex, GroupRef, Snapshot};
use crate::tuning::{A_COMPANION_EACH, ID_BATCH, MAX_PER_OWNER, MIN_PATTERN, Share, sample};

/// Siblings are born side by side in this share of cases; the rest straddle two batches of ids.
const BORN_BESIDE: Share = Share(0.6);
/// Mere neighbours prove less than siblings do, so more of them are needed.
const BORN_NEAR: Share = Share(0.8);
/// Enough to be a kind of its own, though healthy goroutines share its stack.
const COMPARABLE: Share = Share(1.0 / 3.0);
/// With no parent ids to go by, only ids this close are likely to be related.
const NEXT_IDS: u64 = 3;
/// Goroutines that were started together may be in neighbouring batches.
const NEAR_IDS: u64 = 2 * ID_BATCH;

fn sampled<'a>(snapshot: &'a Snapshot, points: &[Point]) -> Vec<Goroutine<'a>> {
    let spaced = points.iter().step_by(points.len().div_ceil(sample::FOR_VOTES).max(1));
    spaced.filter_map(|&(id, _)| snapshot.goroutine(GoroutineId::new(id)?)).collect()
}

/// The live goroutines whose ids are within `distance` of this one's.
fn near<'a>(
    snapshot: &'a Snapshot,
    member: Goroutine<'a>,
    distance: u64,
) -> impl Iterator<Item = Goroutine<'a>> {
    let rows = member
        .id()
        .map_or(&[][..], |id| snapshot.ids().around(&snapshot.dump, id, sample::NEIGHBOURS));
    let is_close = move |other: &Goroutine<'_>| {
        other.id().zip(member.id()).is_some_and(|(a, b)| a.get().abs_diff(b.get()) <= distance)
    };
    rows.iter().filter_map(|&row| snapshot.dump.goroutine(row as usize)).filter(is_close)
}

/// The groups that at least this share of the members have a neighbour in.
fn common<'a, I: Iterator<Item = Goroutine<'a>>>(
    snapshot: &'a Snapshot,
    members: &[Goroutine<'a>],
    share: Share,
    neighbours: impl Fn(Goroutine<'a>) -> I,
) -> Vec<GroupRef<'a>> {
    let mut votes: IndexMap<GroupIndex, u64, RandomState> = IndexMap::default();
    for &member in members {
        let groups: IndexSet<GroupIndex, RandomState> =
            neighbours(member).map(|other| snapshot.index_of(other)).collect();
        for group in groups {
            *votes.entry(group).or_default() += 1;
        }
    }
    let voters = members.len() as u64;
    votes.retain(|_, votes| voters > MIN_PATTERN && share.is_reached(*votes, voters));
    votes.into_keys().map(|group| snapshot.group(group)).collect()
}

/// The groups whose goroutines were born right beside those of the cohort, to the same parent.
pub(super) fn siblings(cohort: &Cohort<'_>, buildup: &Buildup) -> Vec<GroupIndex> {
    let snapshot = cohort.snapshot();
    let distance = if snapshot.has_parent_ids { ID_BATCH } else { NEXT_IDS };
    let born_beside = |member| {
        near(snapshot, member, distance)
            .filter(move |other| other.parent_id() == member.parent_id())
    };
    let is_sibling = |other: &GroupRef<'_>| {
        let is_comparable = other.count <= MAX_PER_OWNER * cohort.count
            && COMPARABLE.is_reached(other.count, buildup.late);
        // An accept loop is the parent of every connection, related or not.
        let is_mere_neighbour =
            other.is_driven_by_peers() && (cohort.main().is_driven_by_peers() || other.idle);
        is_comparable && !is_mere_neighbour
    };
    let neighbours =
        common(snapshot, &sampled(snapshot, &buildup.sample), BORN_BESIDE, born_beside);
    neighbours.into_iter().filter(is_sibling).map(|group| group.index).collect()
}

/// Whether each goroutine was born along with a connection that is still open, whoever its parent
/// is. The older half decides, because under load every young goroutine has such a neighbour.
pub(super) fn were_born_with_connections(cohort: &Cohort<'_>, buildup: &Buildup) -> bool {
    let snapshot = cohort.snapshot();
    let older = sampled(snapshot, &buildup.sample[..buildup.sample.len().div_ceil(2)]);
    let is_connection = |other: &GroupRef<'_>| {
        let is_inbound = other.facts.thing.is_none()
            || (other.is_driven_by_peers() && !other.has_role(Role::Connection));
        other.is_network_read()
            && is_inbound
            && !cohort.groups.contains(other)
            && COMPARABLE.is_reached(cohort.count, other.count)
            && A_COMPANION_EACH.is_reached(other.count, buildup.late)
    };
    common(snapshot, &older, BORN_NEAR, |member| near(snapshot, member, NEAR_IDS))
        .iter()
        .any(is_connection)
}
