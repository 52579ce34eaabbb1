//! Requests wait in a client-side rate limiter.

use crate::catalog::Role;
use crate::display::{agree, counted, duration};
use crate::finding::{FindingKind, Severity};
use crate::infer::Wait;
use crate::rules::phrases::{place, who};
use crate::rules::{Candidate, Context, RuleInfo};

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "client-throttling",
    kind: FindingKind::Pressure,
    summary: "Requests wait in a client-side rate limiter.",
    details: "The work is slow, not stuck. A few are a note, and 100 or more a warning.",
    example: "\
config.QPS, config.Burst = 1, 5
for _, pod := range pods {
    go client.CoreV1().Pods(ns).Create(ctx, pod, opts)
}",
    fix: "Make fewer calls, raise the limit, or shed load instead of queueing it.",
    wrong_when: "The limiter is there to pace a batch job, and the queue is intended.",
};

pub(in crate::rules) fn check(context: Context<'_>) -> Vec<Candidate> {
    let snapshot = context.snapshot;
    let Some(queue) = context.in_wait(Wait::Throttle) else { return Vec::new() };
    let main = queue.main();
    let imposed = main.entry_for(Role::Throttle);
    // A lone loop that paces itself is using the limiter as a ticker.
    if imposed.is_none() && queue.count < snapshot.thresholds().leak_count {
        return Vec::new();
    }

    let are_workers = queue.groups.iter().all(|group| group.has_role(Role::Worker));
    let subject = counted(queue.count, if are_workers { "controller worker" } else { "request" });
    let title = format!(
        "{subject} {} on the client-side rate limiter",
        agree(queue.count, "waits", "wait")
    );
    let severity = if queue.count >= snapshot.thresholds().throttled_count {
        Severity::Warning
    } else {
        Severity::Note
    };
    let among = if queue.groups.len() > 1 { "among them " } else { "" };
    let candidate = Candidate::new(&INFO, severity, title).evidence([format!(
        "{among}{} in {}",
        who(main.all()),
        place(main)
    )]);
    let candidate = match queue.longest_wait() {
        0 => candidate.against("none shows a wait of minutes: slow, not stuck"),
        minutes => candidate.evidence([format!("the queue is about {} long", duration(minutes))]),
    };

    let advice = imposed.and_then(|entry| entry.fix.as_deref());
    vec![candidate.advice(advice.unwrap_or(INFO.fix)).groups(&queue.groups).about("")]
}
