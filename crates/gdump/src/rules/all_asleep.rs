//! The runtime found that every goroutine is blocked.

use super::{Context, RuleInfo};
use crate::evidence::whereabouts;
use crate::{CrashKind, Finding, FindingKind, Severity};

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "all-asleep",
    kind: FindingKind::Stuck,
    summary: "The runtime found that every goroutine is blocked.",
    details: "Go reports this itself, as `all goroutines are asleep - deadlock!` or for a synctest \
        bubble. The rule adds who waits for whom. Always an error.",
    example: "\
func main() {
    results := make(chan int)
    results <- 1
}",
    fix: "Break the wait shown: nothing is left running that could end it.",
    wrong_when: "The deadlock is certain, but the goroutine named may only be waiting for another.",
};

const MAX_DESCRIBED: usize = 4;

pub(super) fn check(context: &mut Context<'_>) {
    let Some(crash) = context.model.dump.crash().filter(|crash| crash.kind == CrashKind::Deadlock)
    else {
        return;
    };
    let asleep = context.open_stacks(|stack| !stack.idle);
    let mut finding = Finding::new(INFO.name, INFO.kind, Severity::Error, &crash.message)
        .with_advice(INFO.fix)
        .with_groups(asleep.iter().map(|stack| stack.group));

    let chains = context.open_chains();
    match chains.iter().max_by_key(|chain| (!chain.cycle.is_empty(), chain.path.len())) {
        Some(chain) => {
            finding.chain = if chain.path.len() > 1 || !chain.cycle.is_empty() {
                chain.steps()
            } else {
                Vec::new()
            };
            let roots = Some(chain.roots())
                .filter(|roots| !roots.is_empty())
                .unwrap_or_else(|| vec![chain.end()]);
            finding = finding.with_roots(roots.iter().map(|stack| stack.group));
        }
        None => finding = finding.with_roots(asleep.first().map(|stack| stack.group)),
    }

    finding.evidence.extend(asleep.iter().take(MAX_DESCRIBED).copied().map(whereabouts));
    context.report(finding, &asleep);
}
