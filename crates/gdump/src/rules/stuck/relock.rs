//! A goroutine waits for a lock that it holds itself.

use crate::finding::{FindingKind, Severity};
use crate::rules::chains::Link;
use crate::rules::phrases::{outer_caller, place};
use crate::rules::{BuiltIn, Candidate, ChainRef, Context, RuleInfo};

pub(super) const RULE: BuiltIn = BuiltIn::new(&INFO, check).refining(&["lock-cycle"]);

const INFO: RuleInfo = RuleInfo {
    name: "relock",
    kind: FindingKind::Stuck,
    summary: "A goroutine waits for a lock that it holds itself.",
    details: "Go's locks are not reentrant. The rule needs a lone, oldest waiter that is inside \
        another method of the object that has the lock, other than its own loop, and no likelier \
        holder. It is an error if others wait for the same address at an earlier line of that \
        method, and otherwise a warning that says \"perhaps\".",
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

fn check(context: Context<'_>) -> Vec<Candidate> {
    context.judge_chains(judge)
}

fn judge(chain: ChainRef<'_>) -> Option<Candidate> {
    let &[waiter] = chain.cycle() else { return None };
    let lock = chain.link(waiter).filter(|link| link.object.kind.is_lock())?;
    if lock.holder?.support.signal.is_ring() {
        return None;
    }
    let (waiter, label, caller) =
        (place(lock.waiter), &lock.object.label, outer_caller(lock.waiter));
    if !is_certain(chain, lock) {
        let title = format!(
            "possible deadlock: {waiter} waits for {label}, perhaps held by its own caller, {caller}"
        );
        let candidate = chain.candidate(&INFO, title);
        return Some(if chain.is_alarm() {
            candidate.advice(format!("See whether {caller} has the lock at that line. If not, look for a path that skips an Unlock."))
        } else {
            candidate
        });
    }
    let mut candidate = chain.candidate(
        &INFO,
        format!("deadlock: {waiter} waits for {label}, which {caller} already holds"),
    );
    candidate.finding.severity = Severity::Error;
    Some(candidate)
}

/// Whether a goroutine is known to have taken the lock that it waits for. Being in two methods of
/// one object does not show that, since the outer one need not lock.
pub(super) fn is_certain(chain: ChainRef<'_>, lock: Link<'_>) -> bool {
    let has_no_rival = chain.context.inference.graph.rivals(lock.node).is_empty();
    lock.holder.is_some_and(|holder| holder.support.signal.is_past_the_lock())
        && chain.is_proved_cycle()
        && has_no_rival
        && chain.context.snapshot.is_whole()
}
