//! The runtime found that every goroutine is blocked.

use gdump_parse::CrashKind;

use super::test_timeout::blame;
use crate::catalog::Role;
use crate::finding::{FindingKind, Severity};
use crate::infer::{Chain, likeliest_cause};
use crate::rules::phrases::{MAX_DESCRIBED, describe, whereabouts};
use crate::rules::{Candidate, ChainRef, Context, RuleInfo};
use crate::snapshot::GroupRef;

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "all-asleep",
    kind: FindingKind::Stuck,
    summary: "The runtime found that every goroutine is blocked.",
    details: "Go reports this itself, as `all goroutines are asleep - deadlock!`, for a synctest \
        bubble whose goroutines are all blocked, or for one that has ended and left some behind. \
        The rule adds who waits for whom. It is always an error.",
    example: "\
func main() {
    results := make(chan int)
    results <- 1
}",
    fix: "Break the wait shown: nothing is left running that could end it.",
    wrong_when: "The deadlock is certain, but the goroutine named may only be waiting for another.",
};

pub(in crate::rules) fn check(context: Context<'_>) -> Vec<Candidate> {
    let Context { snapshot, inference, .. } = context;
    let Some(crash) = snapshot.dump.crash().filter(|crash| crash.kind == CrashKind::Deadlock)
    else {
        return Vec::new();
    };
    let asleep: Vec<GroupRef<'_>> = snapshot
        .groups()
        .filter(|&group| !group.idle && inference.progress(group).is_never())
        .collect();
    if crash.message.contains("main bubble goroutine has exited") && !asleep.is_empty() {
        return vec![left_in_bubble(context, &crash.message, &asleep)];
    }
    let described =
        asleep.iter().take(MAX_DESCRIBED).map(|&it| whereabouts(it, it.all(), inference));
    let candidate = Candidate::new(&INFO, Severity::Error, &crash.message).evidence(described);
    let first =
        asleep.iter().find(|it| it.has_role(Role::Test)).or(asleep.iter().find(|it| it.is_main()));
    let Some(&first) = first.or(asleep.first()) else { return vec![candidate] };
    let cause = likeliest_cause(snapshot, inference, first);
    vec![blame(candidate, ChainRef { context, chain: &cause }, &asleep)]
}

fn left_in_bubble(context: Context<'_>, message: &str, asleep: &[GroupRef<'_>]) -> Candidate {
    let first = Chain::from_group(&context.inference.graph, asleep[0].index);
    let root = context.snapshot.group(first.end());
    let title = format!(
        "{}, though the test's synctest bubble has ended",
        describe(root, root.all(), context.inference)
    );
    let others = asleep.iter().filter(|&&group| group != root).take(MAX_DESCRIBED);
    let mut candidate = Candidate::new(&INFO, Severity::Error, title)
        .evidence([message])
        .evidence(others.map(|&group| whereabouts(group, group.all(), context.inference)))
        .advice("End every goroutine that the bubble starts before its function returns.")
        .groups(asleep)
        .roots(&[root]);
    candidate.finding.kind = FindingKind::Leak;
    candidate
}
