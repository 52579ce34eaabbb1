//! Goroutines queue for a lock or a sync.Once whose holder is stuck.

use super::{Context, RuleInfo};
use crate::evidence::{Chain, waiting};
use crate::graph::ObjectKind;
use crate::{Finding, FindingKind, Severity};

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "lock-convoy",
    kind: FindingKind::Stuck,
    summary: "Goroutines queue for a lock or a sync.Once whose holder is stuck.",
    details: "Joins the waiters by the lock's address, infers the holder and follows it to \
        whatever it waits on. A warning once a waiter has waited 3 minutes. In a dump that \
        shows no waiting times, a queue of 50 is a note.",
    example: "\
s.mu.Lock()
defer s.mu.Unlock()
s.changes <- sku // nobody receives",
    fix: "Free the holder, and do not hold a lock across a send, a call or other I/O.",
    wrong_when: "The queue is real, but the holder is inferred: it may have released the lock before \
        the line it is at.",
};

/// More waiters than a machine has cores is more than a moment's contention.
const LONG_QUEUE: u64 = 50;

pub(super) fn check(context: &mut Context<'_>) {
    context.judge_chains(judge);
}

fn judge(chain: &Chain<'_>) -> Option<Finding> {
    let (waiter, lock) = chain.last_wait_on(ObjectKind::is_lock)?;
    let model = waiter.model;
    let waiters = chain.waiters_of(lock);
    let queue = chain.queue_for(lock);
    let title = match lock.blockers.first().map(|blocker| model.stack(blocker.group)) {
        Some(holder) => format!("{queue}, probably held by {} ({})", holder.name, waiting(holder)),
        None => queue,
    };
    if chain.is_stuck {
        return Some(chain.finding(INFO.name, Severity::Warning, title).with_advice(INFO.fix));
    }
    let cannot_tell = model.clock.uptime < model.thresholds().stuck_minutes;
    (waiters >= LONG_QUEUE && (cannot_tell || lock.oldest > 0)).then(|| {
        let finding = chain
            .finding(INFO.name, Severity::Note, title)
            .with_doubt("none is known to have waited long, so this may be mere contention");
        finding.with_advice(
            "Take a second dump: `gdump diff` shows whether the same goroutines still wait.",
        )
    })
}
