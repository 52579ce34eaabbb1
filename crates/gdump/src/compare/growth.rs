//! Between dumps, the same goroutines stay while more keep coming.

use super::{Span, Track};
use crate::catalog::Role;
use crate::display::{counted, number};
use crate::evidence::{Buildup, Cohort, Family, Keeper};
use crate::rules::{Context, RuleInfo};
use crate::{Finding, FindingKind, Severity};

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "growth",
    kind: FindingKind::Leak,
    summary: "Between dumps, the same goroutines stay while more keep coming.",
    details: "Used by `diff` and `watch`. Goroutines are followed by id and counted by what they \
        were started to do, so loops that wake are caught too. It is a warning if a count \
        has risen by ten or more, is still rising, and the earlier goroutines are still \
        there. Turnover is load, and no finding. It is a note if each belongs to a live \
        connection or parent, or if they came in one step.",
    example: "\
func login(w http.ResponseWriter, r *http.Request) {
    go lease.renewForever()
}",
    fix: "End each goroutine when its job is done.",
    wrong_when: "The process is still ramping up, and the goroutines will be needed for as long as it \
        runs.",
};

pub(super) fn check<'a>(context: &mut Context<'a>, span: &Span<'_>, tracks: &[Track<'a>]) {
    let least = context.model.thresholds().leak_count;
    let mut rising: Vec<&Track<'a>> = tracks
        .iter()
        .filter(|track| track.growth() >= least && 10 * track.growth() >= track.counts[0])
        .collect();
    // Whatever started the others comes first, so that it takes them into its finding.
    let catalog = context.model.catalog();
    rising.sort_by_cached_key(|track| {
        let main = track.cohort.as_ref().map(Cohort::main);
        let has_own_parent = main
            .and_then(|main| context.graph.main_parent(main.index))
            .is_some_and(|kin| 2 * kin.parents >= track.growth());
        let is_minor = main.is_some_and(|main| {
            main.facts.thing.map_or(main.idle, |thing| catalog.whole_of(thing).is_some())
        });
        (
            has_own_parent,
            is_minor,
            main.is_some_and(|main| main.facts.thing.is_none()),
            std::cmp::Reverse(track.growth()),
        )
    });
    let mut reported: Vec<u64> = Vec::new();
    for track in rising {
        // A library's nameless helper that grows in step with something reported is part of that.
        let is_helper = track
            .cohort
            .as_ref()
            .is_some_and(|cohort| cohort.main().idle && cohort.main().facts.thing.is_none());
        let is_in_step = || {
            reported.iter().take(8).any(|growth| 10 * growth.abs_diff(track.growth()) <= *growth)
        };
        if !(is_helper && is_in_step()) && judge(context, span, track).is_some() {
            reported.push(track.growth());
        }
    }
}

fn judge<'a>(context: &mut Context<'a>, span: &Span<'_>, track: &Track<'a>) -> Option<()> {
    let cohort = track.cohort.as_ref()?;
    let (main, model) = (cohort.main(), context.model);
    let is_accounted_for = context.is_explained(main)
        || context.follows_from_explained(main)
        || 2 * cohort.in_use() >= track.growth();
    // A thing is judged by the goroutine that counts it.
    let is_minor_part = main
        .facts
        .thing
        .is_some_and(|thing| !main.facts.counts_thing && model.catalog().is_countable(thing));
    if is_accounted_for || is_minor_part || !is_still_rising(&track.counts) {
        return None;
    }
    let arrivals = Buildup::since(cohort, span.first_newest_id());
    let survivors = track.survivors(span);
    let previous = track.counts[span.steps() - 1];
    // Healthy siblings may turn over, but then at least the surplus must have stayed.
    let must_stay =
        if span.steps() > 1 { previous.saturating_sub(track.counts[0]) } else { previous };
    let have_stayed =
        10 * survivors >= 9 * must_stay && (span.steps() > 1 || arrivals.is_gradual());
    if span.has_ids
        && !have_stayed
        && !arrivals.never_wake()
        && !are_forgotten_streams(context, track, cohort)
    {
        return None;
    }

    let mut family = Family::of(context.graph, cohort, &arrivals);
    let doubt = doubt(context, span, track, &family, &arrivals);
    let thing =
        main.facts.thing.filter(|_| !main.has_role(Role::Request) || main.has_role(Role::Stream));
    if let Some(whole) = thing.filter(|_| doubt.is_none()) {
        family.add_parts(context.analysis, whole);
    }

    let thing = thing.map(|thing| model.catalog().thing(thing));
    let subject = match thing {
        Some(thing) if main.facts.counts_thing => counted(cohort.count, &thing.name),
        _ => format!("{} in {}", counted(cohort.count, "goroutine"), main.name),
    };
    let (severity, title) = match doubt {
        None => (
            Severity::Warning,
            format!("{subject} keep piling up, {} more than at first", number(track.growth())),
        ),
        Some(_) => {
            (Severity::Note, format!("{subject}, {} more than at first", number(track.growth())))
        }
    };
    let kind = if main.has_role(Role::Throttle) { FindingKind::Pressure } else { INFO.kind };
    let mut finding = Finding::new(INFO.name, kind, severity, title)
        .with_evidence(format!("from dump to dump: {}", track.describe(span)));
    finding.evidence.extend((span.has_ids && previous > 0).then(|| {
        format!("{} of the earlier {} are still there", number(survivors), number(previous))
    }));
    finding.against.extend(doubt.map(str::to_owned));
    let advice = match (doubt, thing.and_then(|thing| thing.fix.as_deref())) {
        (Some(_), _) => "Keep watching: load levels off, and a leak does not.",
        (None, _) if thing.is_some_and(|thing| thing.driven_by_peers) => {
            "Find the client that opens these and does not close them."
        }
        (None, fix) => fix.unwrap_or(INFO.fix),
    };
    context.report(family.complete(finding.with_advice(advice)), &family.stacks);
    Some(())
}

/// Whether no step falls back, and the last keeps up a good part of the pace.
fn is_still_rising(counts: &[u64]) -> bool {
    let steps = counts.len() as u64 - 1;
    let (first, previous, last) = (counts[0], counts[counts.len() - 2], counts[counts.len() - 1]);
    counts.windows(2).all(|pair| 20 * pair[1] >= 19 * pair[0])
        && 5 * steps * last.saturating_sub(previous) >= 2 * (last - first)
}

/// Why the growth may be healthy, if there is a reason.
fn doubt(
    context: &Context<'_>,
    span: &Span<'_>,
    track: &Track<'_>,
    family: &Family<'_>,
    arrivals: &Buildup,
) -> Option<&'static str> {
    let cohort = track.cohort.as_ref()?;
    let main = cohort.main();
    let rises = rises(track);
    let stuck_minutes = context.model.thresholds().stuck_minutes;
    match family.keeper() {
        Some(Keeper::Peer) if main.has_role(Role::Request) => {
            let are_forgotten = are_forgotten_streams(context, track, cohort);
            let are_hung = !main.looks_long_lived()
                && !main.is_network_read()
                && arrivals.never_wake()
                && arrivals.oldest >= stuck_minutes;
            (!are_forgotten && !are_hung).then(|| Keeper::Peer.doubt())
        }
        Some(keeper) => Some(keeper.doubt()),
        None if rises >= 2 => None,
        None if span.has_ids => (!arrivals.never_end(0.5))
            .then_some("they came in one step, as when a pool is enlarged"),
        None => (track.growth() < track.counts[0])
            .then_some("without ids, one rise cannot be told from more load"),
    }
}

/// How many steps brought a fair part of the growth.
fn rises(track: &Track<'_>) -> usize {
    track
        .counts
        .windows(2)
        .filter(|pair| 10 * pair[1].saturating_sub(pair[0]) >= track.growth())
        .count()
}

/// Whether streams multiply on a few connections and fall silent. Clients renew streams that they
/// have leaked, so here turnover does not speak for load.
fn are_forgotten_streams(context: &Context<'_>, track: &Track<'_>, cohort: &Cohort<'_>) -> bool {
    let main = cohort.main();
    let connections: u64 = cohort
        .stacks
        .iter()
        .flat_map(|stack| context.graph.parents(stack.index))
        .map(|kin| kin.parents)
        .sum();
    let are_multiplexed = main.has_role(Role::Request)
        && !main.has_function("net/http.conn.serve")
        && 10 * connections <= cohort.count;
    let silent = cohort.waiting_since(context.model.thresholds().stuck_minutes);
    are_multiplexed
        && rises(track) >= 2
        && track.growth() >= track.counts[0]
        && 3 * silent >= track.growth()
}
