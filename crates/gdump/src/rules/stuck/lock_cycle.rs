//! Goroutines wait for each other, and at least one of them for a lock.

use crate::finding::{FindingKind, Severity};
use crate::rules::{BuiltIn, Candidate, ChainRef, Context, RuleInfo};

pub(super) const RULE: BuiltIn = BuiltIn::new(&INFO, check).refining(&["abandoned-lock"]);

const INFO: RuleInfo = RuleInfo {
    name: "lock-cycle",
    kind: FindingKind::Stuck,
    summary: "Goroutines wait for each other, and at least one of them for a lock.",
    details: "The rule finds a cycle in the wait-for graph. It is an error if addresses show every \
        holder and the waits have lasted, and otherwise a warning. Without long waits it is a \
        warning only if every link is a lock and nobody else is at work in that code; otherwise it \
        is a note.",
    example: "\
go func() { a.Lock(); b.Lock() }()
go func() { b.Lock(); a.Lock() }()",
    fix: "Take the locks in one order everywhere, or release the first before calling out.",
    wrong_when: "A holder is always inferred: one of the goroutines may have released its lock \
        already.",
};

fn check(context: Context<'_>) -> Vec<Candidate> {
    context.judge_chains(judge)
}

fn judge(chain: ChainRef<'_>) -> Option<Candidate> {
    let links: Vec<_> = chain.cycle().iter().filter_map(|&group| chain.link(group)).collect();
    let is_ring = links.first()?.holder?.support.signal.is_ring();
    if !links.iter().any(|link| link.object.kind.is_lock()) || (links.len() == 1 && !is_ring) {
        return None;
    }
    let mut subjects: Vec<String> = links.iter().map(|link| link.waiter.subject()).collect();
    subjects.sort();
    let mut candidate = chain.candidate(&INFO, chain.describe_cycle()).about(subjects.join(" "));
    if chain.is_proved_cycle() {
        candidate.finding.severity = Severity::Error;
    }
    if chain.is_alarm() && !links.iter().all(|link| link.object.kind.is_lock()) {
        candidate =
            candidate.advice("Release the lock before waiting for a goroutine that may need it.");
    }
    Some(candidate)
}
