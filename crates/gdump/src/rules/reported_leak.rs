//! Goroutines that the runtime or goleak has reported as leaked.

use indexmap::IndexMap;

use super::{Context, RuleInfo};
use crate::display::{agree, counted};
use crate::evidence::whereabouts;
use crate::model::Stack;
use crate::{Finding, FindingKind, Producer, Severity};

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "reported-leak",
    kind: FindingKind::Leak,
    summary: "Goroutines that the runtime or goleak has reported as leaked.",
    details: "From Go 1.26 the `goroutineleak` profile marks goroutines that nothing can wake. \
        Those from one function are one finding, an error. A lone `select {}` is deliberate, \
        and a note. What goleak lists is a warning.",
    example: "\
result := make(chan int)
go func() { result <- compute() }()
return // the only receiver has gone",
    fix: "Give each a way out: buffer the channel, close it, or select on a context.",
    wrong_when: "The goroutine is meant to be parked for ever. For goleak, it may only have been slow \
        to end.",
};

const MAX_DESCRIBED: usize = 4;

pub(super) fn check(context: &mut Context<'_>) {
    let is_goleak = context.model.dump.producer() == Producer::Goleak;
    let mut by_creator: IndexMap<&str, Vec<Stack<'_>>> = IndexMap::new();
    for stack in context.open_stacks(|stack| is_goleak || stack.leaked > 0) {
        // `main` starts all sorts, so there only the same function makes the same cause.
        let creator = stack
            .creator()
            .filter(|creator| creator.name.as_str() != "main.main")
            .or(stack.function(stack.facts.entry));
        by_creator
            .entry(creator.map_or("", |function| function.name.as_str()))
            .or_default()
            .push(stack);
    }
    for stacks in by_creator.into_values() {
        let count: u64 =
            stacks.iter().map(|stack| if is_goleak { stack.count } else { stack.leaked }).sum();
        let subject = format!("{} in {}", counted(count, "goroutine"), stacks[0].name);
        let is_deliberate = count == 1 && stacks[0].state.as_deref() == Some("select (no cases)");
        let (severity, title, witness) = if is_goleak {
            (
                Severity::Warning,
                format!("{subject} outlived the test"),
                "goleak found them still there",
            )
        } else {
            let severity = if is_deliberate { Severity::Note } else { Severity::Error };
            (
                severity,
                format!("{subject} {} leaked", agree(count, "has", "have")),
                "the runtime has proved that nothing can wake them",
            )
        };
        let mut finding = Finding::new(INFO.name, INFO.kind, severity, title)
            .with_evidence(witness)
            .with_advice(INFO.fix);
        finding.evidence.extend(stacks.iter().take(MAX_DESCRIBED).copied().map(whereabouts));
        finding.against.extend(
            is_deliberate.then(|| "an empty select is usually meant to block for ever".into()),
        );
        context.report(finding.with_groups(stacks.iter().map(|stack| stack.group)), &stacks);
    }
}
