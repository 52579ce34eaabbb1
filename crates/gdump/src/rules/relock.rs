//! A goroutine waits for a lock that it holds itself.

use super::{Context, RuleInfo};
use crate::evidence::{earlier_taker, place};
use crate::{FindingKind, Severity};

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "relock",
    kind: FindingKind::Stuck,
    summary: "A goroutine waits for a lock that it holds itself.",
    details: "Go's locks are not reentrant. The rule looks for a lone, oldest waiter that is \
        inside another method of the same object. An error if lines or addresses show that \
        it holds the lock, else a warning.",
    example: "\
func (s *Store) Put(key string) {
    s.mu.Lock()
    defer s.mu.Unlock()
    s.Evict() // takes s.mu again
}",
    fix: "Take the lock once, and call inner functions that expect it to be held.",
    wrong_when: "The outer method does not hold the lock at that line, and the real holder has \
        exited.",
};

pub(super) fn check(context: &mut Context<'_>) {
    context.judge_chains(|chain| {
        let [waiter] = chain.cycle[..] else { return None };
        let (lock, holder) = (chain.object_of(waiter)?, chain.blocker_of(waiter)?);
        if !chain.is_stuck || !lock.kind.is_lock() || holder.is_ring {
            return None;
        }
        let severity = if holder.is_firm { Severity::Error } else { Severity::Warning };
        let title = format!(
            "deadlock: {} waits for {}, which {} already holds",
            place(waiter),
            lock.label,
            earlier_taker(waiter)
        );
        Some(chain.finding(INFO.name, severity, title).with_advice(INFO.fix))
    });
}
