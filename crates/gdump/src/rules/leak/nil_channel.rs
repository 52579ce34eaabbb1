//! Goroutines are blocked for ever on a nil channel or an empty select.

use gdump_parse::WaitClass;

use super::family::cohorts;
use crate::display::{agree, counted};
use crate::finding::FindingKind;
use crate::infer::{Buildup, Cohort, Family};
use crate::rules::phrases::describe_buildup;
use crate::rules::{BuiltIn, Candidate, Context, RuleInfo};
use crate::tuning::{HANDFUL, QUARTER};

pub(super) const RULE: BuiltIn = BuiltIn::new(&INFO, check).refining(&["accumulation"]);

const INFO: RuleInfo = RuleInfo {
    name: "nil-channel",
    kind: FindingKind::Leak,
    summary: "Goroutines are blocked for ever on a nil channel or an empty select.",
    details: "A send on a nil channel is always a warning. A receive is often deliberate, since \
        `<-ctx.Done()` on `context.Background()` is one, so it is a warning only if such \
        goroutines keep being started, or are in a job. It is a note if a goroutine from start-up \
        came to that wait later.",
    example: "\
var done chan struct{} // never made
go func() { <-done }()",
    fix: "Make the channel before use, or pass a context that ends.",
    wrong_when: "Each goroutine is meant to stay for the life of the process.",
};

fn check(context: Context<'_>) -> Vec<Candidate> {
    let cohorts = cohorts(context, 1, |group| group.class == WaitClass::Forever);
    cohorts.iter().filter_map(|cohort| judge(context, cohort)).collect()
}

fn judge(context: Context<'_>, cohort: &Cohort<'_>) -> Option<Candidate> {
    let (main, snapshot) = (cohort.main(), context.snapshot);
    let is_send = main.state.as_deref().is_some_and(|state| state.starts_with("chan send"));
    let buildup = Buildup::of(cohort);
    // They can never end, so a handful started at different times is already a trend.
    let keep_coming = snapshot.clock.longest_wait >= snapshot.thresholds().stuck_minutes
        && buildup.late >= HANDFUL
        && buildup.is_gradual()
        && QUARTER.is_reached(buildup.late, cohort.count);
    let is_fault = is_send || keep_coming || context.inference.activity(main).job.is_some();
    let has_stopped_working = main.is_from_startup()
        && !main.idle
        && !main.is_helper_closure()
        && main.longest_wait() > 0
        && !main.waits_since_startup()
        && !main.is_main();
    if !is_fault && !has_stopped_working {
        return None;
    }
    let wait = match main.state.as_deref() {
        Some("select (no cases)") => "in an empty select",
        _ if is_send => "sending on a nil channel",
        _ => "receiving from a nil channel",
    };
    let title = format!(
        "{} in {} {} blocked for ever, {wait}",
        counted(cohort.count, "goroutine"),
        cohort.name(),
        agree(cohort.count, "is", "are")
    );
    let doubt = (!is_fault).then_some("it may have done its work, and be meant to stay");
    let mut candidate =
        Candidate::unless(&INFO, doubt, title).evidence(["nothing can ever end this wait"]);
    if keep_coming {
        candidate = candidate.evidence(describe_buildup(&buildup, cohort));
    } else {
        candidate.finding.kind = FindingKind::Stuck;
    }
    Some(candidate.family(cohort, &Family::of(context.inference, cohort, &buildup)))
}
