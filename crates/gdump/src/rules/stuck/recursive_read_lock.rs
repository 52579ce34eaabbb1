//! A goroutine takes a read lock twice, with a writer in between.

use super::relock::is_certain;
use crate::finding::{FindingKind, Severity};
use crate::rules::phrases::{outer_caller, place};
use crate::rules::{BuiltIn, Candidate, ChainRef, Context, RuleInfo};

pub(super) const RULE: BuiltIn = BuiltIn::new(&INFO, check).refining(&["relock"]);

const INFO: RuleInfo = RuleInfo {
    name: "recursive-read-lock",
    kind: FindingKind::Stuck,
    summary: "A goroutine takes a read lock twice, with a writer in between.",
    details: "A waiting writer keeps new readers out, so a reader that asks again waits for the \
        writer, which waits for it. The rule needs a writer that waits for readers, a reader that \
        is inside another method of the same object, and no likelier holder. It is an error if \
        other readers wait at an earlier line of that method, for the same object, and otherwise a \
        warning.",
    example: "\
func (c *Catalog) Related(sku string) string {
    c.mu.RLock()
    defer c.mu.RUnlock()
    return c.Get(sku) // takes RLock again
}",
    fix: "Take the read lock once, and call inner functions that do not lock.",
    wrong_when: "The outer method has already released the lock, and some other reader never did.",
};

fn check(context: Context<'_>) -> Vec<Candidate> {
    context.judge_chains(judge)
}

fn judge(chain: ChainRef<'_>) -> Option<Candidate> {
    let &[reader] = chain.cycle() else { return None };
    let lock = chain.link(reader)?;
    if !lock.waiter.has_function("sync.RWMutex.RLock")
        || !chain.waiters(lock).iter().any(|waiter| waiter.awaits_readers())
        || lock.holder?.support.signal.is_ring()
    {
        return None;
    }
    let (reader, caller) = (place(lock.waiter), outer_caller(lock.waiter));
    if !is_certain(chain, lock) {
        let title = format!(
            "possible deadlock: {reader} waits for a read lock behind a writer, and {caller} perhaps has it too"
        );
        let candidate = chain.candidate(&INFO, title);
        return Some(if chain.is_alarm() {
            candidate.advice(format!("See whether {caller} has the read lock at that line. If so, call inner functions that do not lock."))
        } else {
            candidate
        });
    }
    let title = format!(
        "deadlock: {reader} takes a read lock that {caller} already holds, behind a waiting writer"
    );
    let mut candidate = chain.candidate(&INFO, title);
    candidate.finding.severity = Severity::Error;
    Some(candidate)
}
