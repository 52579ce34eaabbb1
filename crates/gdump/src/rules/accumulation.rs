//! Goroutines from one go statement pile up, and none of them wakes.

use super::{Context, RuleInfo};
use crate::catalog::Role;
use crate::display::{counted, duration};
use crate::evidence::{Buildup, Cohort, Family, Keeper};
use crate::model::Stack;
use crate::{Finding, FindingKind, Severity, WaitClass};

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "accumulation",
    kind: FindingKind::Leak,
    summary: "Goroutines from one go statement pile up, and none of them wakes.",
    details: "Needs no knowledge of the code. It is a warning if ten or more were started \
        gradually after start-up, the older the id the longer the wait, and the oldest has \
        waited for half the process's life or 30 minutes. It is a note if each belongs to a \
        live connection or parent, if they are asleep, or if they came in a burst.",
    example: "\
func (ix *Index) Query(q string) {
    ctx, _ := context.WithCancel(ix.ctx)
    go func() { <-ctx.Done() }()
}",
    fix: "Make sure that what they wait for happens when their job ends: cancel the context, \
        or close the channel.",
    wrong_when: "Each waits for a timer or a session that outlasts the age of the process so far.",
};

pub(super) fn check(context: &mut Context<'_>) {
    let least =
        context.model.thresholds().leak_minutes.saturating_sub(crate::model::STAMP_ERROR_MINUTES);
    let is_unknown = |stack: Stack<'_>| {
        !stack.idle && (stack.facts.thing.is_none() || stack.has_role(Role::Request))
    };
    for cohort in context.open_cohorts(is_unknown) {
        if cohort.longest_wait() >= least
            && !context.is_explained(cohort.main())
            && !context.follows_from_explained(cohort.main())
        {
            judge(context, &cohort);
        }
    }
}

fn judge<'a>(context: &mut Context<'a>, cohort: &Cohort<'a>) {
    let main = cohort.main();
    let buildup = Buildup::of(cohort);
    let is_steady = buildup.is_gradual() && buildup.never_wake();
    let is_orphaned_burst = !is_steady
        && is_orphaned(context, cohort)
        && cohort.waiting_since(context.model.thresholds().leak_minutes) >= cohort.count;
    if !buildup.is_large(cohort) || !(is_steady || is_orphaned_burst) {
        return;
    }
    let family = Family::of(context.graph, cohort, &buildup);
    let doubt = match family.keeper() {
        // Idle clients are the commonest thing in a healthy server, and not worth even a note.
        Some(Keeper::Peer | Keeper::Connection) => return,
        Some(keeper) => Some(keeper.doubt()),
        None if main.class == WaitClass::Sleep => {
            Some("they are asleep, and will wake by themselves")
        }
        None if !is_steady => Some("they were started in a burst or two, as a pool is"),
        None if buildup.thin_out() => Some("there are few old ones, so most of them do end"),
        None if !buildup.has_outlived_timeouts(cohort) => {
            Some("even the oldest is young, so a timeout may yet end them")
        }
        None => None,
    };

    let subject = format!("{} in {}", counted(cohort.count, "goroutine"), main.name);
    let state = main.state.as_deref().unwrap_or("waiting");
    let (severity, title) = match doubt {
        None => (Severity::Warning, format!("{subject} pile up and never wake ({state})")),
        Some(_) => (
            Severity::Note,
            format!(
                "leak candidate: {subject}, {state} for up to {}",
                duration(cohort.longest_wait())
            ),
        ),
    };
    // Nobody parks in the middle of a call on these, unless the work itself has stopped.
    let is_mid_work =
        matches!(main.class, WaitClass::Cond | WaitClass::WaitGroup) && !main.waits_at_top_level();
    let kind = if is_mid_work && doubt.is_none() { FindingKind::Stuck } else { INFO.kind };
    let mut finding = Finding::new(INFO.name, kind, severity, title);
    finding.evidence = buildup.describe(cohort);
    finding.against.extend(doubt.map(str::to_owned));
    let advice = if doubt.is_some() {
        "Take a second dump: `gdump diff` shows whether they grow."
    } else {
        INFO.fix
    };
    let explains = if doubt.is_some() { &cohort.stacks } else { &family.stacks };
    context.report(family.complete(finding.with_advice(advice)), explains);
}

/// Whether the goroutines that started the cohort are known to have exited.
fn is_orphaned(context: &Context<'_>, cohort: &Cohort<'_>) -> bool {
    context.model.has_parent_ids && context.graph.parents(cohort.main().index).next().is_none()
}
