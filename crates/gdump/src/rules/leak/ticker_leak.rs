//! Ticker or retry loops keep being started, and never end.

use gdump_parse::WaitClass;

use super::family::{cohorts, doubt_of_excerpt};
use crate::display::counted;
use crate::finding::FindingKind;
use crate::infer::{Buildup, Cohort, Family};
use crate::rules::phrases::{SEE_IF_IT_GROWS, describe_buildup};
use crate::rules::{BuiltIn, Candidate, Context, RuleInfo};
use crate::snapshot::GroupRef;
use crate::tuning::{HALF, LOOP_SPREAD};

pub(super) const RULE: BuiltIn = BuiltIn::new(&INFO, check);

const INFO: RuleInfo = RuleInfo {
    name: "ticker-leak",
    kind: FindingKind::Leak,
    summary: "Ticker or retry loops keep being started, and never end.",
    details: "These wake often and so show no minutes; only their number, their ids and their \
        parents tell. It is a warning if 50 or more are spread evenly over the life of a \
        process that has run for 10 minutes, and no live connection or parent accounts for \
        each. With fewer, or in a younger process, it is a note.",
    example: "\
go func() {
    for range time.Tick(10 * time.Second) {
        lease.renew()
    }
}()",
    fix: "Give the loop a way to end, and use it when its owner is done.",
    wrong_when: "Each loop serves something long-lived that the dump does not show, such as a tenant. \
        `gdump diff` settles it.",
};

fn check(context: Context<'_>) -> Vec<Candidate> {
    let is_loop = |group: GroupRef<'_>| {
        matches!(
            group.class,
            WaitClass::Select | WaitClass::Receive | WaitClass::Sleep | WaitClass::Running
        ) && group.facts.thing.is_none()
            && !group.is_trusted_idle()
    };
    let cohorts = cohorts(context, context.snapshot.thresholds().leak_count, is_loop);
    cohorts.iter().filter_map(|cohort| judge(context, cohort)).collect()
}

fn judge(context: Context<'_>, cohort: &Cohort<'_>) -> Option<Candidate> {
    let snapshot = context.snapshot;
    let thresholds = snapshot.thresholds();
    let buildup = Buildup::of(cohort);
    // Loops that wake say nothing by their waits, so it takes twice the count and twice the time.
    let is_many = buildup.is_large(cohort) && HALF.of(buildup.late) >= thresholds.leak_count;
    let is_old = HALF.of(snapshot.clock.longest_wait.into()) >= thresholds.leak_minutes.into();
    if !is_many || buildup.never_wake() || !buildup.never_end(LOOP_SPREAD) {
        return None;
    }
    let family = Family::of(context.inference, cohort, &buildup);
    if family.owner().is_some() {
        return None;
    }

    const WAKING: &str = "they still wake, so each may be doing useful work";
    let subject = format!("{} in {}", counted(cohort.count, "looping goroutine"), cohort.name());
    let is_convincing = buildup.keep_waking()
        && buildup.late >= thresholds.waking_leak_count
        && is_old
        && doubt_of_excerpt(context).is_none();
    let mut candidate = if is_convincing {
        Candidate::unless(&INFO, None, format!("{subject} pile up and never end")).against(WAKING)
    } else {
        Candidate::unless(&INFO, Some(WAKING), format!("leak candidate: {subject}"))
            .advice(SEE_IF_IT_GROWS)
    };
    candidate.expects_growth = true;
    Some(candidate.evidence(describe_buildup(&buildup, cohort)).family(cohort, &family))
}
