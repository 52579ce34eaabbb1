//! Goroutines queue for a lock or a sync.Once whose holder is stuck.

use crate::evidence::{Basis, Signal};
use crate::finding::FindingKind;
use crate::graph::ObjectKind;
use crate::rules::phrases::waiting;
use crate::rules::{BuiltIn, Candidate, ChainRef, Context, RuleInfo};

pub(super) const RULE: BuiltIn = BuiltIn::new(&INFO, check).refining(&["client-throttling"]);

const INFO: RuleInfo = RuleInfo {
    name: "lock-convoy",
    kind: FindingKind::Stuck,
    summary: "Goroutines queue for a lock or a sync.Once whose holder is stuck.",
    details: "The rule joins the waiters by the lock's address, infers the holder and follows it \
        to whatever it waits on. It is a warning once a waiter has waited 3 minutes. Without that, \
        it is a note if three wait behind a holder that is parked, or 50 behind one that is at \
        work. One or two background jobs behind a holder that keeps waking are a note for 30 \
        minutes, or for 10 if the holder may be polling.",
    example: "\
s.mu.Lock()
defer s.mu.Unlock()
s.changes <- sku // nobody receives",
    fix: "Free the holder, and do not hold a lock across a send, a call or other I/O.",
    wrong_when: "The queue is real, but the holder is inferred: it may have released the lock before \
        the line it is at.",
};

fn check(context: Context<'_>) -> Vec<Candidate> {
    context.judge_chains(judge)
}

fn judge(chain: ChainRef<'_>) -> Option<Candidate> {
    let lock = chain.last_link_on(ObjectKind::is_lock)?;
    let holder = lock.holder?;
    if chain
        .context
        .inference
        .graph
        .blocker(chain.end())
        .is_some_and(|it| it.support.signal == Signal::EntersAgain)
    {
        return None;
    }
    let group = chain.group(holder.members.group);
    let title = format!(
        "{}, {} held by {} ({})",
        chain.queue_for(lock),
        if holder.support.basis >= Basis::Position { "probably" } else { "perhaps" },
        group.name,
        waiting(group, holder.members, chain.context.inference)
    );
    let mut candidate = chain.candidate(&INFO, title);
    chain.count(&mut candidate, &chain.waiters(lock));
    Some(candidate)
}
