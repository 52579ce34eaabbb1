//! The same goroutines are at the same lock, send or call in every dump.

use super::Span;
use crate::display::{agree, counted};
use crate::rules::{Context, RuleInfo};
use crate::{FindingKind, Severity};

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "still-stuck",
    kind: FindingKind::Stuck,
    summary: "The same goroutines are at the same lock, send or call in every dump.",
    details: "Used by `diff` and `watch`, for waits too young or too unstamped for the other \
        rules. It is a warning if five or more have not moved and none has left, or if one \
        has not moved and its wait has grown to 2 minutes.",
    example: "\
s.mu.Lock() // in a process that has not collected garbage yet",
    fix: "Free the goroutine at the end of the chain.",
    wrong_when: "A fixed pool of workers is caught at one hot lock each time.",
};

/// Fewer than this can be at a busy lock twice by chance.
const FEWEST_UNMOVED: u64 = 5;
/// An innocent wait has been seen to show 1 minute, but not 2 while staying put.
const GROWN_MINUTES: u32 = 2;

pub(super) fn check(context: &mut Context<'_>, span: &Span<'_>) {
    let (graph, model) = (context.graph, context.model);
    // Where the runtime stamps waits, one with no stamp after minutes has been running in between.
    let would_show_minutes = model.clock.uptime > 0
        && span.elapsed.is_some_and(|elapsed| elapsed.minutes() > f64::from(2 * GROWN_MINUTES));
    context.judge_chains(|chain| {
        let waiters = chain.members.iter().filter(|stack| {
            graph.trouble(stack.index).is_some()
                && !stack.looks_like_generator()
                && !stack.has_waited_long()
        });
        let (unmoved, main) = waiters
            .map(|&stack| (span.unmoved(stack), stack))
            .max_by_key(|(unmoved, _)| *unmoved)?;
        let has_grown = unmoved > 0
            && main.longest_wait() >= GROWN_MINUTES
            && span.elapsed.is_some_and(|elapsed| elapsed.minutes() >= 1.0)
            && !main.looks_long_lived();
        let is_jammed = unmoved >= FEWEST_UNMOVED
            && !would_show_minutes
            && span.none_has_left(main)
            && (main.count > unmoved || span.steps() > 1)
            && !main.is_from_startup();
        if chain.is_stuck || !(has_grown || is_jammed) {
            return None;
        }
        let title = format!(
            "{} {} not moved from {} ({})",
            counted(unmoved, "goroutine"),
            agree(unmoved, "has", "have"),
            main.name,
            main.state.as_deref().unwrap_or("waiting")
        );
        let finding = chain.finding(INFO.name, Severity::Warning, title);
        Some(
            finding
                .with_evidence("the same ids are at the same place as in the earlier dump")
                .with_advice(INFO.fix),
        )
    });
}
