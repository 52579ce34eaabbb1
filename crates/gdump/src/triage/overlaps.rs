//! Settles which of several candidates about the same goroutines stands, and lists symptoms with
//! their cause.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::catalog::Role;
use crate::display::{agree, counted};
use crate::finding::FindingKind;
use crate::group::Group;
use crate::rules::{Candidate, Context, Explains};
use crate::snapshot::{GroupIndex, GroupRef};
use crate::tuning::{
    A_PARENT_EACH, LONGER_THAN_TIMEOUTS_MINUTES, MAX_PER_OWNER, SPEAKS_FOR_GROUP,
    STAMP_ERROR_MINUTES, sample,
};

const MAX_SYMPTOMS_DESCRIBED: usize = 2;

pub(super) struct Entry {
    pub candidate: Candidate,
    pub is_ignored: bool,
}

/// The candidates that stand. One that is ignored still stands in the way of weaker ones, so that
/// its cause does not come back under another rule.
pub(super) fn settle(mut entries: Vec<Entry>, context: Context<'_>) -> Vec<Entry> {
    entries.sort_by_cached_key(|Entry { candidate, .. }| {
        let finding = &candidate.finding;
        let strength = (finding.severity, candidate.explains, !candidate.is_part, candidate.size);
        (Reverse(strength), finding.rule.clone(), candidate.main)
    });
    let groups = context.snapshot.groups().len();
    let mut is_ignored_cause = vec![false; groups];
    for entry in
        entries.iter().filter(|it| it.is_ignored && it.candidate.explains > Explains::Symptom)
    {
        for &group in &entry.candidate.covers {
            is_ignored_cause[group] = true;
        }
    }

    let mut standing: Vec<Entry> = Vec::new();
    let mut explained_by: Vec<Option<usize>> = vec![None; groups];
    for mut entry in entries {
        let is_general = entry.candidate.explains == Explains::Symptom;
        let is_own = entry.candidate.explains == Explains::Own;
        let gives_way = |&winner: &usize| {
            let Entry { candidate: winner, is_ignored } = &standing[winner];
            if is_own {
                !is_ignored && entry.candidate.covers.iter().all(|&it| explained_by[it].is_some())
            } else {
                winner.explains != Explains::Own
                    || entry.candidate.finding.kind != FindingKind::Crash
            }
        };
        if let Some(main) = entry.candidate.main {
            if let Some(winner) = explained_by[main].filter(gives_way) {
                // What a weaker candidate leaves open stays open, under whatever rule.
                let Candidate { finding, explains, .. } = &mut standing[winner].candidate;
                if (is_own || *explains == Explains::Own) && !entry.is_ignored {
                    let other = &entry.candidate.finding;
                    finding.evidence.push(format!("by the rule {}, {}", other.rule, other.title));
                }
                finding.unsettled |=
                    !finding.is_alarm() && entry.candidate.finding.unsettled && !entry.is_ignored;
                continue;
            }
            let may_be_symptom = is_general
                || !entry.candidate.finding.is_alarm()
                || entry.candidate.finding.kind == FindingKind::Leak;
            let group = context.snapshot.group(main);
            if may_be_symptom
                && !is_own
                && let Some(cause) = cause_among_kin(group, &explained_by, context)
                && (standing[cause].candidate.finding.is_alarm()
                    || (standing[cause].candidate.finding.unsettled && is_general))
            {
                add_symptom(&mut standing[cause].candidate, group);
                explained_by[main] = Some(cause);
                continue;
            }
            entry.is_ignored |= is_general && is_ignored_cause[main];
        }
        for &group in &entry.candidate.covers {
            explained_by[group].get_or_insert(standing.len());
        }
        standing.push(entry);
    }
    add_followers(&mut standing, &explained_by, context);
    fold_in_stragglers(standing, &explained_by, context)
}

/// The candidate whose goroutines have started most of a group, one or a few each, or were started
/// with it, so that the group piles up only because they do.
fn cause_among_kin(
    group: GroupRef<'_>,
    explained_by: &[Option<usize>],
    context: Context<'_>,
) -> Option<usize> {
    let graph = &context.inference.graph;
    // What `main` has started at start-up has a life of its own.
    if group.is_from_startup() {
        return None;
    }
    let (mut children, mut parents, mut cause) = (0, 0, None);
    for kin in graph.parents(group.index) {
        if let Some(candidate) = explained_by[kin.group] {
            children += kin.children;
            parents += kin.parents;
            cause = Some(cause.map_or(candidate, |other: usize| other.min(candidate)));
        }
    }
    if SPEAKS_FOR_GROUP.is_reached(children, group.count)
        && A_PARENT_EACH.is_reached(parents, children)
    {
        return cause;
    }
    let have_stopped_together = |&sibling: &GroupIndex| {
        let sibling = context.snapshot.group(sibling);
        let gap = |wait: fn(&Group) -> u32| wait(&sibling).abs_diff(wait(&group));
        group.shortest_wait() > STAMP_ERROR_MINUTES
            && group.count <= MAX_PER_OWNER * sibling.count
            && !group.has_role(Role::Connection)
            && gap(Group::shortest_wait).max(gap(Group::longest_wait)) <= STAMP_ERROR_MINUTES
    };
    let siblings = graph.created_with(group.index).take(sample::FAMILY);
    // Waits that range as widely and as far, in a whole number for each, are no coincidence either.
    let is_spread = group.longest_wait() - group.shortest_wait() >= LONGER_THAN_TIMEOUTS_MINUTES;
    let largest = context.snapshot.groups().take(if is_spread { sample::FAMILY } else { 0 });
    let in_step = largest.filter(|it| group.count.is_multiple_of(it.count)).map(|it| it.index);
    siblings.chain(in_step).filter(have_stopped_together).find_map(|sibling| explained_by[sibling])
}

/// Counts the goroutines that wait with those of an alarm as its victims, and not as idle.
fn add_followers(standing: &mut [Entry], explained_by: &[Option<usize>], context: Context<'_>) {
    let is_outage = |entry: &Entry| {
        entry.candidate.finding.is_alarm() && entry.candidate.finding.kind == FindingKind::Stuck
    };
    if !standing.iter().any(is_outage) {
        return;
    }
    for group in context.snapshot.groups().filter(|it| {
        explained_by[it.index].is_none() && it.longest_wait() > 0 && !it.has_role(Role::ClientWatch)
    }) {
        if let Some(cause) =
            cause_among_kin(group, explained_by, context).filter(|&it| is_outage(&standing[it]))
        {
            add_symptom(&mut standing[cause].candidate, group);
        }
    }
}

/// Lists goroutines whose own cause is not known with the alarm that their candidates are in.
fn fold_in_stragglers(
    mut standing: Vec<Entry>,
    explained_by: &[Option<usize>],
    context: Context<'_>,
) -> Vec<Entry> {
    let mut is_folded = vec![false; standing.len()];
    let mut folded_into = HashMap::<usize, usize>::default();
    for index in 0..standing.len() {
        let (own, severity) =
            (&standing[index].candidate, standing[index].candidate.finding.severity);
        let is_cause = |&other: &usize| {
            let Entry { candidate, is_ignored } = &standing[other];
            other != index
                && !is_ignored
                && !is_folded[other]
                && candidate.finding.is_alarm()
                && candidate.finding.severity >= severity
                && (candidate.may_follow.is_empty() || other < index)
        };
        let Some(cause) =
            own.may_follow.iter().filter_map(|&group| explained_by[group]).find(is_cause)
        else {
            continue;
        };
        if standing[index].is_ignored || !context.snapshot.uses("stragglers") {
            continue;
        }
        is_folded[index] = true;
        let own = own.clone();
        let (cause_index, cause) = (cause, &mut standing[cause].candidate);
        let count = folded_into.entry(cause_index).or_insert(0);
        *count += 1;
        if *count <= MAX_SYMPTOMS_DESCRIBED {
            cause
                .finding
                .evidence
                .push(format!("perhaps for the same reason, {}", own.finding.title));
        }
        cause
            .finding
            .symptom_groups
            .extend(own.finding.groups.into_iter().chain(own.finding.symptom_groups));
        cause.covers.extend(own.covers);
    }
    for (cause, count) in folded_into.into_iter().filter(|it| it.1 > MAX_SYMPTOMS_DESCRIBED) {
        let more = counted((count - MAX_SYMPTOMS_DESCRIBED) as u64, "other wait");
        standing[cause]
            .candidate
            .finding
            .evidence
            .push(format!("and perhaps {more}, which `gdump stacks` shows"));
    }
    let mut is_folded = is_folded.into_iter();
    standing.retain(|_| is_folded.next() == Some(false));
    standing
}

fn add_symptom(cause: &mut Candidate, symptom: GroupRef<'_>) {
    let finding = &mut cause.finding;
    // Every handler has one that watches its client, which goes without saying.
    if finding.symptom_groups.len() < MAX_SYMPTOMS_DESCRIBED && !symptom.has_role(Role::ClientWatch)
    {
        let (subject, verb) =
            (counted(symptom.count, "goroutine"), agree(symptom.count, "waits", "wait"));
        finding.evidence.push(format!("{subject} {verb} along with them, in {}", symptom.name));
    }
    finding.symptom_groups.push(symptom.id.clone());
    cause.covers.push(symptom.index);
}
