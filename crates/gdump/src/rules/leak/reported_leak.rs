//! Goroutines that the runtime or goleak has reported as leaked.

use gdump_parse::{Format, Producer};

use super::leftover;
use crate::finding::{FindingKind, Severity};
use crate::graph::ObjectKind;
use crate::rules::{Candidate, ChainRef, Context, RuleInfo};
use crate::snapshot::{GroupRef, Members};

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "reported-leak",
    kind: FindingKind::Leak,
    summary: "Goroutines that the runtime or goleak has reported as leaked.",
    details: "What Go's `goroutineleak` profile marks is an error, but for a lone `select {}`. What \
        goleak or a like check lists is a warning. The goroutines of one object are one finding.",
    example: "\
result := make(chan int)
go func() { result <- compute() }()
return // the only receiver has gone",
    fix: "End that wait on every path: cancel the context, close the channel, or unlock.",
    wrong_when: "It is meant to be parked for ever, or goleak caught it just before its end.",
};

pub(in crate::rules) fn check(context: Context<'_>) -> Vec<Candidate> {
    let snapshot = context.snapshot;
    if matches!(snapshot.dump.producer(), Producer::Goleak | Producer::LeakCheck) {
        return left_by_tests(context);
    }
    // Those that wait for a lock are reported with its holder.
    let is_behind_a_lock = |group: &GroupRef<'_>| {
        let chain = context.inference.chain_of(group.index);
        chain.is_some_and(|chain| {
            ChainRef { context, chain }.last_link_on(ObjectKind::is_lock).is_some()
        })
    };
    let is_a_test = |group: &GroupRef<'_>| group.is_test_main() || group.has_timed_out();
    let marked =
        snapshot.groups().filter(|it| it.leaked > 0 && !is_behind_a_lock(it) && !is_a_test(it));
    let marked: Vec<Members> =
        marked.map(|group| Members { count: group.leaked, ..group.all() }).collect();
    leftover::by_object(context, &marked).map(|parts| proved(context, parts)).collect()
}

fn left_by_tests(context: Context<'_>) -> Vec<Candidate> {
    let all: Vec<Members> = context.snapshot.groups().map(GroupRef::all).collect();
    let mut candidates = Vec::new();
    let objects: Vec<Vec<Members>> = leftover::by_object(context, &all).collect();
    for parts in &objects {
        let mut candidate = leftover::judge(context, parts.clone(), &INFO, leftover::VERBS);
        let starter = context.snapshot.group(parts[0].group).creator();
        if objects.len() > 1 && starter.is_some_and(|it| it.name.as_str().contains(".init.")) {
            candidate.finding.severity = Severity::Note;
            candidate =
                candidate.against("a package's init starts it, so every such process has it");
        }
        candidates.push(candidate);
    }
    candidates
}

fn proved(context: Context<'_>, parts: Vec<Members>) -> Candidate {
    let first = context.snapshot.group(parts[0].group);
    let is_main = |it: &Members| context.snapshot.group(it.group).is_main();
    let is_work = context.snapshot.dump.producer().is_memory() && parts.iter().any(is_main);
    let verbs = if is_work { ["can never wake"; 2] } else { ["has leaked", "have leaked"] };
    let mut candidate = leftover::judge(context, parts, &INFO, verbs)
        .evidence([format!("{} that nothing can wake them", context.snapshot.prover())]);
    // The wait is what is broken here, whereas a goroutine that is only left over was not stopped.
    let path = context.inference.graph.path_from(first.index).map(|it| context.snapshot.group(it));
    let end = path.take_while(|it| candidate.covers.contains(&it.index)).last().unwrap_or(first);
    if let Some(wait) = end.own_frame().filter(|_| end.known_thing().is_none()) {
        candidate.finding.look_at = Some(wait.clone());
    }
    candidate.finding.severity = Severity::Error;
    candidate.finding.kind = if is_work { FindingKind::Stuck } else { FindingKind::Leak };
    match first.state.as_deref().filter(|_| candidate.finding.count == 1) {
        Some("select (no cases)") => {
            candidate.finding.severity = Severity::Note;
            candidate.against("an empty select is usually meant to block for ever")
        }
        Some("select") if context.snapshot.dump.format() == Format::ProfileText => {
            candidate.finding.severity = Severity::Warning;
            candidate.against("debug=1 does not show whether this is a deliberate empty select")
        }
        _ => candidate,
    }
}
