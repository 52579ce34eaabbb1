//! A goroutine takes a read lock twice, with a writer in between.

use super::{Context, RuleInfo};
use crate::evidence::{earlier_taker, place};
use crate::{FindingKind, Severity};

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "recursive-read-lock",
    kind: FindingKind::Stuck,
    summary: "A goroutine takes a read lock twice, with a writer in between.",
    details: "A waiting writer keeps new readers out, so a reader that asks again waits for the \
        writer, which waits for it. The rule looks for a reader that is inside another \
        method of the same type and has waited as long as the writer. An error if lines or \
        addresses show that it holds the lock, else a warning.",
    example: "\
func (c *Catalog) Related(sku string) string {
    c.mu.RLock()
    defer c.mu.RUnlock()
    return c.Get(sku) // takes RLock again
}",
    fix: "Take the read lock once, and call inner functions that do not lock.",
    wrong_when: "The outer method has already released the lock, and some other reader never did.",
};

pub(super) fn check(context: &mut Context<'_>) {
    context.judge_chains(|chain| {
        let [reader] = chain.cycle[..] else { return None };
        let lock = chain.object_of(reader)?;
        let has_writer = lock
            .waiters
            .iter()
            .any(|&group| reader.model.stack(group).has_function("sync.RWMutex.Lock"));
        if !chain.is_stuck || !has_writer || !reader.has_function("sync.RWMutex.RLock") {
            return None;
        }
        let severity =
            if chain.blocker_of(reader)?.is_firm { Severity::Error } else { Severity::Warning };
        let title = format!(
            "deadlock: {} takes a read lock that {} already holds, behind a waiting writer",
            place(reader),
            earlier_taker(reader)
        );
        Some(chain.finding(INFO.name, severity, title).with_advice(INFO.fix))
    });
}
