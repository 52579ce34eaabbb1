//! Goroutines wait for a lock that no live goroutine seems to hold.

use crate::finding::FindingKind;
use crate::rules::{BuiltIn, Candidate, ChainRef, Context, RuleInfo};

pub(super) const RULE: BuiltIn = BuiltIn::new(&INFO, check).refining(&["lock-convoy"]);

const INFO: RuleInfo = RuleInfo {
    name: "abandoned-lock",
    kind: FindingKind::Stuck,
    summary: "Goroutines wait for a lock that no live goroutine seems to hold.",
    details: "It is a warning if goroutines have waited minutes for a lock and no stack looks like \
        that of its holder. A waiter that could be blocking itself is named as a doubt. If the \
        dump is an excerpt or is cut, the finding says only that the holder is not shown.",
    example: "\
s.mu.Lock()
if err != nil {
    return err // still locked
}
s.mu.Unlock()",
    fix: "Look for a return or a recovered panic that skips the Unlock, and use defer.",
    wrong_when: "The holder is alive, but in code that shares no type, package or address with the \
        waiters.",
};

fn check(context: Context<'_>) -> Vec<Candidate> {
    context.judge_chains(judge)
}

fn judge(chain: ChainRef<'_>) -> Option<Candidate> {
    let lock = chain
        .link(chain.end())
        .filter(|link| link.object.kind.is_lock() && link.holder.is_none())?;
    let (waiter, snapshot) = (lock.waiter, chain.context.snapshot);
    let queue = chain.queue_for(lock);
    let mut candidate = if !snapshot.is_whole() {
        chain
            .candidate(&INFO, format!("{queue} whose holder is not shown"))
            .against("goroutines are missing from this input, and the holder may be among them")
            .advice("Run gdump on the whole dump, which may show the holder.")
    } else if chain.is_alarm() {
        chain.candidate(&INFO, format!("{queue} that nobody seems to hold")).evidence([
            "no live goroutine looks like its holder, which has probably exited or moved on",
        ])
    } else {
        chain.candidate(&INFO, format!("{queue}, and no holder is in sight"))
    };
    if chain.is_alarm() && chain.waiters(lock).iter().any(|waiter| waiter.awaits_readers()) {
        candidate =
            candidate.evidence(["a writer waits for readers to leave, so it is a read lock"]);
    }
    chain.count(&mut candidate, &chain.waiters(lock));
    candidate.finding.chain = chain.steps();
    candidate.finding.look_at = waiter.own_frame().or(waiter.telling_frame()).cloned();
    let owner = waiter.function(waiter.wanting_frame())?.name.owner();
    Some(candidate.about(owner))
}
