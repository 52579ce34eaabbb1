//! Library objects keep being made and are never stopped.

use super::{Context, RuleInfo};
use crate::catalog::ThingId;
use crate::display::{counted, number};
use crate::evidence::{Buildup, Cohort, Family};
use crate::{Finding, FindingKind, Severity};

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "object-leak",
    kind: FindingKind::Leak,
    summary: "Library objects keep being made and are never stopped.",
    details: "Covers every thing in the catalog that has a fix: informers, event handlers, \
        broadcasters, workqueues, response bodies, Transports, gRPC connections and streams, \
        SQL pools, rows and transactions, contexts and more. All goroutines of such objects \
        are one finding, traced through their parents to the code that made them. A warning \
        if ten or more were started gradually after start-up and neither wake nor thin out \
        with age. It is a note if each still has an owner at work, or if they came in a \
        burst.",
    example: "\
func (r *Reconciler) Reconcile(ctx context.Context, req Request) {
    factory := informers.NewSharedInformerFactory(r.client, 0)
    factory.Start(r.ctx.Done()) // once for each reconcile
}",
    fix: "Share one object, or stop each when done. The finding names the call.",
    wrong_when: "The program rightly keeps one for each tenant or resource, and those are being \
        added.",
};

pub(super) fn check(context: &mut Context<'_>) {
    let catalog = context.model.catalog();
    let mut things: Vec<ThingId> =
        context.analysis.census.present().map(|(thing, _)| thing).collect();
    things.retain(|&thing| catalog.thing(thing).fix.is_some() && !catalog.thing(thing).renewed);
    // Objects with more goroutines tend to own those with fewer, such as contexts.
    let size = |thing| context.analysis.census.goroutines_of(thing, context.model);
    things.sort_by_cached_key(|&thing| std::cmp::Reverse(size(thing)));
    for thing in things {
        judge(context, thing);
    }
}

fn judge(context: &mut Context<'_>, id: ThingId) -> Option<()> {
    let model = context.model;
    let catalog = model.catalog();
    let thing = catalog.thing(id);
    let cohort = Cohort::of_thing(context.analysis, id)?;
    if context.is_explained(cohort.main()) || context.follows_from_explained(cohort.main()) {
        return None;
    }
    let buildup = Buildup::of(&cohort);
    let unused = buildup.late.saturating_sub(cohort.in_use());
    if !buildup.is_large(&cohort)
        || unused < model.thresholds().leak_count
        || 2 * unused < buildup.late
    {
        return None;
    }

    let mut family = Family::of(context.graph, &cohort, &buildup);
    let keeper = family.keeper();
    family.add_parts(context.analysis, id);

    let has_had_time = model.clock.uptime >= model.thresholds().leak_minutes;
    let stay_blocked =
        buildup.is_gradual() && buildup.never_wake() && buildup.has_outlived_timeouts(&cohort);
    let stay_alive = has_had_time
        && buildup.never_end(0.6)
        && buildup.late >= 2 * model.thresholds().leak_count
        && 2 * buildup.late >= cohort.count;
    let doubt = match keeper {
        Some(_) if !stay_alive => return None,
        Some(keeper) => Some(keeper.doubt()),
        None if stay_blocked || stay_alive => None,
        None if buildup.oldest < model.thresholds().leak_minutes => return None,
        None => Some("they were started in a few bursts, or have not been idle for long"),
    };

    let is_counted = catalog.is_countable(id);
    let each = (family.goroutines() + cohort.count / 2) / cohort.count;
    let subject = match (is_counted, each) {
        (false, _) => {
            format!("{}s, with {} in all,", thing.name, counted(family.goroutines(), "goroutine"))
        }
        (true, 0 | 1) => counted(cohort.count, &thing.name),
        (true, each) => {
            format!("{}, {} goroutines each,", counted(cohort.count, &thing.name), number(each))
        }
    };
    let (severity, title) = match doubt {
        None => (Severity::Warning, format!("{subject} pile up and are never stopped")),
        Some(_) => (Severity::Note, format!("leak candidate: {}", subject.trim_end_matches(','))),
    };
    let mut finding =
        Finding::new(INFO.name, INFO.kind, severity, title).with_advice(thing.fix.clone()?);
    finding.evidence = buildup.describe(&cohort);
    finding.against.extend(doubt.map(str::to_owned));
    let explains = if severity == Severity::Warning { &family.stacks } else { &cohort.stacks };
    context.report(family.complete(finding).about(&thing.name), explains);
    Some(())
}
