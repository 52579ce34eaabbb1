//! Ticker or retry loops keep being started, and never end.

use super::{Context, RuleInfo};
use crate::display::counted;
use crate::evidence::{Buildup, Family};
use crate::{Finding, FindingKind, Severity, WaitClass};

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "ticker-leak",
    kind: FindingKind::Leak,
    summary: "Ticker or retry loops keep being started, and never end.",
    details: "These wake often and so show no minutes; only their number, their ids and their \
        parents tell. It is a warning if 100 or more are spread evenly over the life of a \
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

pub(super) fn check(context: &mut Context<'_>) {
    let model = context.model;
    let limits = model.thresholds();
    let is_loop = |class| {
        matches!(
            class,
            WaitClass::Select | WaitClass::Receive | WaitClass::Sleep | WaitClass::Running
        )
    };
    for cohort in context.open_cohorts(|stack| {
        stack.facts.thing.is_none() && is_loop(stack.class) && !stack.is_trusted_idle()
    }) {
        let main = cohort.main();
        let buildup = Buildup::of(&cohort);
        let is_candidate = buildup.is_large(&cohort)
            && buildup.late >= 2 * limits.leak_count
            && !buildup.never_wake()
            && buildup.never_end(0.7);
        if !is_candidate || context.is_explained(main) || context.follows_from_explained(main) {
            continue;
        }
        let family = Family::of(context.graph, &cohort, &buildup);
        if family.keeper().is_some() {
            continue;
        }
        let is_convincing = buildup.keep_waking()
            && buildup.late >= limits.waking_leak_count
            && model.clock.uptime >= 2 * limits.leak_minutes;
        let subject = format!("{} in {}", counted(cohort.count, "looping goroutine"), main.name);
        let mut finding = if is_convincing {
            Finding::new(
                INFO.name,
                INFO.kind,
                Severity::Warning,
                format!("{subject} pile up and never end"),
            )
            .with_advice(INFO.fix)
        } else {
            Finding::new(INFO.name, INFO.kind, Severity::Note, format!("leak candidate: {subject}"))
                .with_advice("Take a second dump: `gdump diff` shows whether they grow.")
        };
        finding.evidence = buildup.describe(&cohort);
        finding.against.push("they still wake, so each may be doing useful work".into());
        context.report(family.complete(finding), &family.stacks);
    }
}
