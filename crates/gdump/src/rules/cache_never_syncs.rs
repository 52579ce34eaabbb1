//! Goroutines wait for an informer cache that does not sync.

use super::{Context, RuleInfo};
use crate::catalog::Role;
use crate::display::{agree, counted, duration};
use crate::evidence::{Cohort, place};
use crate::model::Stack;
use crate::{Finding, FindingKind, Severity};

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "cache-never-syncs",
    kind: FindingKind::Stuck,
    summary: "Goroutines wait for an informer cache that does not sync.",
    details: "This wait polls, so it shows no minutes. It is a warning if the process has run for \
        5 minutes and either the waiter dates from start-up, or its helper has waited 3 \
        minutes, or an informer of that age is not watching. Otherwise it is a note.",
    example: "\
// No permission to list Secrets, so their informer never syncs.
err := r.Get(ctx, key, &corev1.Secret{})",
    fix: "Look in the log for failed lists. Grant list and watch, install the CRD, add a \
        deadline, or read uncached.",
    wrong_when: "The informer was only just started, or is listing a very large resource.",
};

pub(super) fn check(context: &mut Context<'_>) {
    let (model, graph) = (context.model, context.graph);
    let Some(waiters) =
        Cohort::new(context.open_stacks(|stack| stack.has_role(Role::CacheSync) && !stack.idle))
    else {
        return;
    };
    let is_watching = |stack: &Stack<'_>| {
        stack
            .functions()
            .any(|function| function.name.mentions(&["watchhandler", "handleanywatch"]))
    };
    let reflectors = model
        .stacks()
        .filter(|stack| stack.thing.as_deref() == Some("reflector") && stack.facts.counts_thing);
    let failing: Vec<Stack<'_>> = reflectors.filter(|stack| !is_watching(stack)).collect();
    let failing_count: u64 = failing.iter().map(|stack| stack.count).sum();

    let helpers = waiters
        .stacks
        .iter()
        .flat_map(|stack| graph.children(stack.index))
        .map(|kin| model.stack(kin.group));
    let is_helper_old = helpers
        .filter(|helper| helper.creator().is_some_and(|creator| creator.is_plumbing))
        .any(Stack::has_waited_long);
    let is_starting_still =
        waiters.stacks.iter().any(|stack| stack.is_from_startup() && !stack.has_work_in_hand());
    let is_failing_for_long = failing
        .iter()
        .any(|stack| stack.goroutine_ids.first().is_some_and(|&id| model.clock.is_old_id(id)));
    let has_had_time = model.clock.uptime >= model.thresholds().leak_minutes;
    let severity = if has_had_time && (is_starting_still || is_helper_old || is_failing_for_long) {
        Severity::Warning
    } else {
        Severity::Note
    };

    let title = format!(
        "{} {} for informer caches to sync",
        counted(waiters.count, "goroutine"),
        agree(waiters.count, "waits", "wait")
    );
    let mut finding = Finding::new(INFO.name, INFO.kind, severity, title)
        .with_evidence(format!("in {}", place(waiters.main())))
        .with_advice(INFO.fix);
    if failing_count > 0 {
        finding.evidence.push(format!(
            "{} {} listing or backing off instead of watching",
            counted(failing_count, "informer"),
            agree(failing_count, "is", "are")
        ));
    }
    if has_had_time {
        finding
            .evidence
            .push(format!("the process has run for {} or more", duration(model.clock.uptime)));
    }
    finding.against.extend(
        (severity == Severity::Note)
            .then(|| "this wait polls, so it may have only just begun".into()),
    );
    let mut finding = finding
        .with_groups(waiters.stacks.iter().chain(&failing).map(|stack| stack.group))
        .with_roots(failing.iter().map(|stack| stack.group));
    finding.look_at = waiters.main().own_frame().cloned();
    context.report(finding.about(&waiters.main().subject()), &waiters.stacks);
}
