//! Goroutines that come in pairs, with far more of one kind than of the other.

use foldhash::HashMap;
use gdump_parse::WaitClass;

use super::family::{cohorts, doubt_of_excerpt};
use crate::catalog::ThingId;
use crate::display::{counted, number};
use crate::finding::FindingKind;
use crate::infer::{Buildup, Cohort, Family, count_without_companion};
use crate::rules::phrases::describe_buildup;
use crate::rules::{BuiltIn, Candidate, Context, RuleInfo};
use crate::snapshot::{FunctionId, GroupRef};
use crate::tuning::{HALF, OUT_OF_RATIO, THIRD};

pub(super) const RULE: BuiltIn = BuiltIn::new(&INFO, check).refining(&["nil-channel"]);

const INFO: RuleInfo = RuleInfo {
    name: "out-of-ratio",
    kind: FindingKind::Leak,
    summary: "Goroutines that come in pairs, with far more of one kind than of the other.",
    details: "Healthy API watches are renewed every few minutes, so their ids and waits look like \
        a leak's. Their number tells them apart, since a healthy process has one for each \
        informer. Twice that and ten more is a warning if some are blocked delivering an event, or \
        if they have built up and few have a goroutine of their own to read them. Otherwise it is \
        a note. Goroutines that outlive the connection reader that they were started with are a \
        warning.",
    example: "\
w, _ := client.CoreV1().Pods(ns).Watch(ctx, opts)
event := <-w.ResultChan()
return event // without w.Stop()",
    fix: "Stop each one when done with it.",
    wrong_when: "The program opens many watches directly, and reads them all.",
};

fn check(context: Context<'_>) -> Vec<Candidate> {
    let snapshot = context.snapshot;
    let renewed =
        snapshot.census.present().filter(|(thing, _)| snapshot.catalog().thing(*thing).renewed);
    let mut candidates: Vec<Candidate> =
        renewed.filter_map(|(thing, _)| judge_part(context, thing)).collect();

    let mut readers: HashMap<FunctionId, GroupRef<'_>> = HashMap::default();
    for group in snapshot
        .groups()
        .filter(|group| group.is_network_read() && group.facts.thing.is_none() && group.count > 1)
    {
        if let Some(creator) = group.facts.creator {
            readers.entry(creator).or_insert(group);
        }
    }
    let readers_of = |group: GroupRef<'_>| readers.get(&group.facts.creator?).copied();
    let is_companion = |group: GroupRef<'_>| {
        let is_another_kind = |readers: GroupRef<'_>| readers.created_by != group.created_by;
        !group.idle
            && group.class != WaitClass::Io
            && readers_of(group).is_some_and(is_another_kind)
    };
    for cohort in cohorts(context, snapshot.thresholds().leak_count, is_companion) {
        candidates.extend(
            readers_of(cohort.main()).and_then(|readers| judge_pair(context, &cohort, readers)),
        );
    }
    candidates
}

/// Judges goroutines that one function starts along with the reader of a connection.
fn judge_pair(
    context: Context<'_>,
    cohort: &Cohort<'_>,
    readers: GroupRef<'_>,
) -> Option<Candidate> {
    let least = context.snapshot.thresholds().leak_count;
    if cohort.count < readers.count + HALF.of(readers.count) + least {
        return None;
    }
    let buildup = Buildup::of(cohort);
    let alone = count_without_companion(cohort, &buildup, readers);
    if alone < least || !THIRD.is_reached(alone, buildup.late) || !buildup.is_gradual() {
        return None;
    }
    let title = format!(
        "{} in {} beside only {} in {}",
        counted(cohort.count, "goroutine"),
        cohort.name(),
        number(readers.count),
        readers.name
    );
    Some(
        Candidate::unless(&INFO, doubt_of_excerpt(context), title)
            .evidence([format!(
                "one function starts both, but about {} have outlived their connection's reader",
                number(alone)
            )])
            .advice("When a connection's reader ends, end its other goroutines too, on every path.")
            .groups(&cohort.groups),
    )
}

/// Judges a thing that is renewed, against the thing that it is a part of.
fn judge_part(context: Context<'_>, id: ThingId) -> Option<Candidate> {
    let Context { snapshot, inference, .. } = context;
    let (catalog, least) = (snapshot.catalog(), snapshot.thresholds().leak_count);
    let (thing, whole) = (catalog.thing(id), catalog.whole_of(id)?);
    let cohort = Cohort::of_thing(snapshot, id)?;
    let owners = snapshot.census.of(whole).objects;
    let delivering = cohort.groups.iter().filter(|group| !group.idle);
    let unread: u64 =
        delivering.filter_map(|&group| inference.stalled(group)).map(|part| part.count).sum();
    if cohort.count < OUT_OF_RATIO * owners + least && unread < least {
        return None;
    }

    let buildup = Buildup::of(&cohort);
    let parents = cohort.groups.iter().flat_map(|group| inference.graph.parents(group.index));
    let lack_readers = !snapshot.has_parent_ids
        || !HALF.is_reached(parents.map(|kin| kin.parents).sum(), cohort.count);
    let has_built_up =
        buildup.is_gradual() && buildup.has_outlived_timeouts(&cohort) && buildup.never_end(HALF);
    let doubt = if unread >= least {
        None
    } else if lack_readers && has_built_up {
        doubt_of_excerpt(context)
    } else {
        Some("the program may open them directly, and use them all")
    };

    let outermost = std::iter::successors(Some(whole), |&thing| catalog.whole_of(thing)).last()?;
    let owner = &catalog.thing(outermost).name;
    let opening = if doubt.is_some() { "leak candidate: " } else { "" };
    let title = format!(
        "{opening}{} beside {}",
        counted(cohort.count, &thing.name),
        counted(owners, owner)
    );
    let mut candidate = Candidate::unless(&INFO, doubt, title)
        .evidence([format!("one for each {owner} is normal")])
        .evidence((unread > 0).then(|| {
            format!(
                "{} have waited for minutes to deliver something that nobody reads",
                number(unread)
            )
        }))
        .evidence(describe_buildup(&buildup, &cohort))
        .advice(thing.fix.as_deref().unwrap_or(INFO.fix))
        .family(&cohort, &Family::of(inference, &cohort, &buildup))
        .about(&thing.name);
    candidate.finding.unsettled &= lack_readers;
    candidate.expects_growth = true;
    Some(candidate)
}
