//! Goroutines each hold a lock that another one wants.

use super::{Context, RuleInfo};
use crate::model::Stack;
use crate::{FindingKind, Severity, WaitClass};

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "lock-cycle",
    kind: FindingKind::Stuck,
    summary: "Goroutines each hold a lock that another one wants.",
    details: "Finds a cycle in the wait-for graph. An error if lines or addresses show every \
        holder, else a warning. In a dump that shows no waiting times it is a note, or a \
        warning if the evidence is firm and a queue has formed.",
    example: "\
go func() { a.Lock(); b.Lock() }()
go func() { b.Lock(); a.Lock() }()",
    fix: "Take the locks in one order everywhere, or release the first before calling out.",
    wrong_when: "A holder is always inferred: one of the goroutines may have released its lock \
        already.",
};

pub(super) fn check(context: &mut Context<'_>) {
    let model = context.model;
    context.judge_chains(|chain| {
        let first = *chain.cycle.first()?;
        let is_firm = chain
            .cycle
            .iter()
            .all(|&stack| chain.blocker_of(stack).is_some_and(|blocker| blocker.is_firm));
        let is_ring = chain.cycle.len() > 1 || chain.blocker_of(first)?.is_ring;
        let has_queue = chain.goroutines() >= model.thresholds().leak_count;
        let severity = match (chain.is_stuck, is_firm) {
            (true, true) => Severity::Error,
            (true, false) => Severity::Warning,
            // Where waits are shown, a short one proves that there is no deadlock.
            _ if model.clock.uptime > 0 || !is_ring => return None,
            (false, true) if has_queue && !is_anyone_at_work(first) => Severity::Warning,
            (false, _) => Severity::Note,
        };
        let mut names: Vec<&str> =
            chain.cycle.iter().take(3).map(|stack| stack.group.name.as_str()).collect();
        names.dedup();
        let opening = if severity == Severity::Error { "deadlock" } else { "likely deadlock" };
        let title = match names[..] {
            [name] => {
                format!("{opening}: goroutines in {name} took the same locks in opposite order")
            }
            _ => format!("{opening}: {} each wait for what another holds", names.join(" and ")),
        };
        let mut subjects: Vec<String> = chain.cycle.iter().map(|stack| stack.subject()).collect();
        subjects.sort();
        Some(
            chain
                .finding(INFO.name, severity, title)
                .with_advice(INFO.fix)
                .about(&subjects.join(" ")),
        )
    });
}

/// Whether a goroutine is busy in the waiter's package, and so could be the real holder.
fn is_anyone_at_work(waiter: Stack<'_>) -> bool {
    let package = waiter.own_function().map(|function| function.name.package());
    let is_busy = |stack: &Stack<'_>| {
        !stack.idle
            && matches!(
                stack.class,
                WaitClass::Running | WaitClass::Sleep | WaitClass::Syscall | WaitClass::Io
            )
    };
    waiter
        .model
        .stacks()
        .filter(is_busy)
        .any(|stack| stack.functions().any(|function| Some(function.name.package()) == package))
}
