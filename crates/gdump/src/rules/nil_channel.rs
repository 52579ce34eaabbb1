//! Goroutines are blocked for ever on a nil channel or an empty select.

use super::{Context, RuleInfo};
use crate::display::{agree, counted};
use crate::evidence::{Buildup, Cohort, Family};
use crate::{Finding, FindingKind, Severity, WaitClass};

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "nil-channel",
    kind: FindingKind::Leak,
    summary: "Goroutines are blocked for ever on a nil channel or an empty select.",
    details: "A send on a nil channel is always a warning. A receive is often deliberate, since \
        `<-ctx.Done()` on `context.Background()` is one, so it is a warning only if such \
        goroutines keep being started.",
    example: "\
var done chan struct{} // never made
go func() { <-done }()",
    fix: "Make the channel before use, or pass a context that ends.",
    wrong_when: "Each goroutine is meant to stay for the life of the process.",
};

/// They can never end, so a handful started at different times is already a trend.
const FEWEST_LATE: u64 = 5;

pub(super) fn check(context: &mut Context<'_>) {
    let has_minutes = context.model.clock.uptime >= context.model.thresholds().stuck_minutes;
    for cohort in
        Cohort::gather(context.open_stacks(|stack| stack.class == WaitClass::Forever).into_iter())
    {
        let main = cohort.main();
        let is_send = main.state.as_deref().is_some_and(|state| state.starts_with("chan send"));
        let buildup = Buildup::of(&cohort);
        let keep_coming = has_minutes
            && buildup.late >= FEWEST_LATE
            && buildup.is_gradual()
            && 4 * buildup.late >= cohort.count;
        if !is_send && !keep_coming && !main.has_work_in_hand() {
            continue;
        }
        let wait = match main.state.as_deref() {
            Some("select (no cases)") => "in an empty select",
            _ if is_send => "sending on a nil channel",
            _ => "receiving from a nil channel",
        };
        let title = format!(
            "{} in {} {} blocked for ever, {wait}",
            counted(cohort.count, "goroutine"),
            main.name,
            agree(cohort.count, "is", "are")
        );
        let kind = if keep_coming { INFO.kind } else { FindingKind::Stuck };
        let mut finding = Finding::new(INFO.name, kind, Severity::Warning, title)
            .with_evidence("nothing can ever end this wait")
            .with_advice(INFO.fix);
        finding.evidence.extend(buildup.describe(&cohort).into_iter().filter(|_| keep_coming));
        let family = Family::of(context.graph, &cohort, &buildup);
        context.report(family.complete(finding), &family.stacks);
    }
}
