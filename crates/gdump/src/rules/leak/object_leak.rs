//! Library objects keep being made and are never stopped.

use super::family::doubt_of_excerpt;
use crate::catalog::ThingId;
use crate::display::{counted, number, plural};
use crate::finding::FindingKind;
use crate::infer::{Buildup, Cohort, Family};
use crate::rules::phrases::describe_buildup;
use crate::rules::{BuiltIn, Candidate, Context, RuleInfo};
use crate::tuning::{HALF, OBJECT_SPREAD};

pub(super) const RULE: BuiltIn = BuiltIn::new(&INFO, check).refining(&["out-of-ratio"]);

const INFO: RuleInfo = RuleInfo {
    name: "object-leak",
    kind: FindingKind::Leak,
    summary: "Library objects keep being made and are never stopped.",
    details: "The rule covers every thing in the catalog that has a fix: informers, event \
        handlers, broadcasters, workqueues, response bodies, Transports, gRPC connections and \
        streams, SQL pools, rows and transactions, contexts and more. All goroutines of such \
        objects are one finding, traced through their parents to the code that made them. It is a \
        warning if ten or more were started gradually after start-up and neither wake nor thin out \
        with age. It is a note if each still has an owner at work, or if they came in a burst. \
        Pooled connections that keep being used are no leak.",
    example: "\
func (r *Reconciler) Reconcile(ctx context.Context, req Request) {
    factory := informers.NewSharedInformerFactory(r.client, 0)
    factory.Start(r.ctx.Done()) // once for each reconcile
}",
    fix: "Share one object, or stop each when done. The finding names the call.",
    wrong_when: "The program rightly keeps one for each tenant or resource, and those are being \
        added.",
};

fn check(context: Context<'_>) -> Vec<Candidate> {
    context.snapshot.census.present().filter_map(|(thing, _)| judge(context, thing)).collect()
}

fn judge(context: Context<'_>, id: ThingId) -> Option<Candidate> {
    let snapshot = context.snapshot;
    let (catalog, thresholds) = (snapshot.catalog(), snapshot.thresholds());
    let thing = catalog.thing(id);
    let fix = thing.fix.as_deref().filter(|_| !thing.renewed)?;
    let cohort = Cohort::of_thing(snapshot, id)?;
    let buildup = Buildup::of(&cohort);
    if !buildup.is_large(&cohort) {
        return None;
    }
    let unused = buildup.late.saturating_sub(cohort.in_use());
    if unused < thresholds.leak_count || !HALF.is_reached(unused, buildup.late) {
        return None;
    }

    let mut family = Family::of(context.inference, &cohort, &buildup);
    let owner = family.owner();
    family.add_parts(id);
    let stay_blocked =
        buildup.is_gradual() && buildup.never_wake() && buildup.has_outlived_timeouts(&cohort);
    // Objects that wake say less by their waits, so it takes more of them.
    let stay_alive = snapshot.clock.longest_wait >= thresholds.leak_minutes
        && buildup.never_end(OBJECT_SPREAD)
        && !cohort.is_being_reused(&buildup)
        && HALF.of(buildup.late) >= thresholds.leak_count
        && HALF.is_reached(buildup.late, cohort.count);
    let doubt = match owner {
        Some(_) if !stay_alive => return None,
        Some(owner) => Some(owner.doubt()),
        None if stay_blocked || stay_alive => doubt_of_excerpt(context),
        None if buildup.oldest < thresholds.leak_minutes => return None,
        None => Some("they were started in a few bursts, or have not been idle for long"),
    };

    let each = (family.goroutines() + cohort.count / 2) / cohort.count;
    let subject = match (catalog.is_countable(id), each) {
        (false, _) => format!(
            "{}, with {} in all,",
            plural(&thing.name),
            counted(family.goroutines(), "goroutine")
        ),
        (true, 0 | 1) => counted(cohort.count, &thing.name),
        (true, each) => {
            format!("{}, {} goroutines each,", counted(cohort.count, &thing.name), number(each))
        }
    };
    let title = match doubt {
        None => format!("{subject} pile up and are never stopped"),
        Some(_) => format!("leak candidate: {}", subject.trim_end_matches(',')),
    };
    let mut candidate = Candidate::unless(&INFO, doubt, title)
        .evidence(describe_buildup(&buildup, &cohort))
        .advice(fix)
        .family(&cohort, &family)
        .about(&thing.name);
    // A program makes its long-lived objects in a burst, but not those that are there to be used.
    let is_odd = buildup.is_gradual() || !thing.used_in.is_empty();
    candidate.finding.unsettled &=
        is_odd && owner.is_none() && buildup.has_outlived_timeouts(&cohort);
    candidate.expects_growth = buildup.is_gradual();
    // Objects with more goroutines tend to own those with fewer, such as contexts.
    let wholes = catalog.owned_by(id).chain([id]);
    candidate.size = wholes.map(|whole| snapshot.census.goroutines_of(whole, snapshot)).sum();
    Some(candidate)
}
