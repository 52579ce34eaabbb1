//! Many goroutines are ready to run and wait for a CPU.

use crate::display::counted;
use crate::finding::FindingKind;
use crate::infer::{Cohort, Level};
use crate::rules::phrases::{place, who};
use crate::rules::{Candidate, Context, RuleInfo};
use crate::tuning::{FLOOD, Share};

const WORTH_A_NOTE: Share = Share(0.25);

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "run-queue",
    kind: FindingKind::Pressure,
    summary: "Many goroutines are ready to run and wait for a CPU.",
    details: "One dump shows one instant, so from a quarter of the threshold on it is a note. It is a \
        warning if two dumps in a row reach the threshold, 256, which is what one scheduler queue \
        holds, or if one has 50,000.",
    example: "\
for _, item := range items {
    go hash(item) // thousands at once
}",
    fix: "Take a CPU profile, bound the concurrency, and check that GOMAXPROCS fits the CPU \
        limit.",
    wrong_when: "The dump caught a burst, such as a broadcast that had just woken everyone.",
};

pub(in crate::rules) fn check(context: Context<'_>) -> Vec<Candidate> {
    let threshold = context.snapshot.thresholds().runnable_count;
    let Some(queue) = Cohort::new(context.snapshot.runnable())
        .filter(|queue| WORTH_A_NOTE.is_reached(queue.count, threshold))
    else {
        return Vec::new();
    };
    let has_lasted = context.history.is_some_and(|history| history.runnable_before >= threshold);
    let is_alarm = queue.count >= FLOOD || (has_lasted && queue.count >= threshold);
    let level = if is_alarm { Level::Alarm } else { Level::Unexplained };
    let doubt = (!is_alarm).then_some("one dump shows one instant, which may have been a burst");
    let title = format!("{} are waiting for a CPU", counted(queue.count, "runnable goroutine"));
    let candidate = Candidate::at(&INFO, level, doubt, title).evidence([format!(
        "{} in {}",
        who(queue.main().all()),
        place(queue.main())
    )]);
    vec![candidate.groups(&queue.groups).about("")]
}
