//! Requests wait in a client-side rate limiter.

use super::{Context, RuleInfo};
use crate::catalog::Role;
use crate::display::{agree, counted, duration};
use crate::evidence::{Cohort, place, who};
use crate::{Finding, FindingKind, Severity, WaitClass};

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "client-throttling",
    kind: FindingKind::Pressure,
    summary: "Requests wait in a client-side rate limiter.",
    details: "Counts the goroutines in client-go's or x/time's limiter, and those that wait for \
        them. The work is slow, not stuck. A few are a note; 100 or more are a warning.",
    example: "\
config.QPS, config.Burst = 1, 5
for _, pod := range pods {
    go client.CoreV1().Pods(ns).Create(ctx, pod, opts)
}",
    fix: "Read from listers instead of the API, make fewer requests, or raise QPS and Burst.",
    wrong_when: "The limiter is there to pace a batch job, and the queue is intended.",
};

pub(super) fn check(context: &mut Context<'_>) {
    let (model, graph) = (context.model, context.graph);
    let Some(queue) = Cohort::new(context.open_stacks(|stack| {
        stack.has_role(Role::Throttle) && !stack.idle && stack.class != WaitClass::Running
    })) else {
        return;
    };
    let is_client_go = queue
        .main()
        .functions()
        .any(|function| function.name.package().starts_with("k8s.io/client-go"));
    // A lone loop that paces itself is using the limiter as a ticker.
    if !is_client_go && queue.count < model.thresholds().leak_count {
        return;
    }
    let parents = queue
        .stacks
        .iter()
        .flat_map(|stack| graph.parents(stack.index))
        .map(|kin| model.stack(kin.group));
    let mut held_up: Vec<_> = parents
        .filter(|parent| parent.class == WaitClass::WaitGroup && parent.has_work_in_hand())
        .collect();
    held_up.sort_by_key(|stack| stack.index);
    held_up.dedup_by_key(|stack| stack.index);

    let are_workers = queue.stacks.iter().all(|stack| stack.has_role(Role::Worker));
    let subject = counted(queue.count, if are_workers { "controller worker" } else { "request" });
    let title = format!(
        "{subject} {} on the client-side rate limiter",
        agree(queue.count, "waits", "wait")
    );
    let severity = if queue.count >= model.thresholds().throttled_count {
        Severity::Warning
    } else {
        Severity::Note
    };
    let main = queue.main();
    let mut finding = Finding::new(INFO.name, INFO.kind, severity, title).with_evidence(format!(
        "{}{} in {}",
        if queue.stacks.len() > 1 { "among them " } else { "" },
        who(main),
        place(main)
    ));
    match queue.longest_wait() {
        0 => finding.against.push("none shows a wait of minutes: slow, not stuck".into()),
        minutes => finding.evidence.push(format!("the queue is about {} long", duration(minutes))),
    }
    finding.evidence.extend(
        held_up
            .first()
            .map(|&workers| format!("they hold up {} in {}", who(workers), place(workers))),
    );

    let all = [queue.stacks, held_up].concat();
    let advice = if is_client_go {
        INFO.fix
    } else {
        "Make fewer calls, raise the limit, or shed load instead of queueing it."
    };
    context.report(
        finding.with_groups(all.iter().map(|stack| stack.group)).with_advice(advice).about(""),
        &all,
    );
}
