//! Many goroutines are ready to run and wait for a CPU.

use super::{Context, RuleInfo};
use crate::display::counted;
use crate::evidence::{Cohort, place, who};
use crate::{Finding, FindingKind, Severity};

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "run-queue",
    kind: FindingKind::Pressure,
    summary: "Many goroutines are ready to run and wait for a CPU.",
    details: "A quarter of the threshold is a note. The threshold, 256, is what one scheduler \
        queue holds, and from there on it is a warning.",
    example: "\
for _, item := range items {
    go hash(item) // thousands at once
}",
    fix: "Take a CPU profile, bound the concurrency, and check that GOMAXPROCS fits the CPU \
        limit.",
    wrong_when: "The dump caught a burst, such as a broadcast that had just woken everyone.",
};

pub(super) fn check(context: &mut Context<'_>) {
    let threshold = context.model.thresholds().runnable_count;
    let ready = context
        .open_stacks(|stack| matches!(stack.state.as_deref(), Some("runnable" | "preempted")));
    let Some(queue) = Cohort::new(ready).filter(|queue| queue.count >= threshold / 4) else {
        return;
    };
    let severity = if queue.count >= threshold { Severity::Warning } else { Severity::Note };
    let finding = Finding::new(
        INFO.name,
        INFO.kind,
        severity,
        format!("{} are waiting for a CPU", counted(queue.count, "runnable goroutine")),
    )
    .with_evidence(format!("{} in {}", who(queue.main()), place(queue.main())))
    .with_doubt("one dump shows one instant, which may have been a burst")
    .with_advice(INFO.fix)
    .with_groups(queue.stacks.iter().map(|stack| stack.group));
    context.report(finding.about(""), &queue.stacks);
}
