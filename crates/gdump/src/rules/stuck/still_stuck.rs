//! The same goroutines are at the same place, in the middle of a job, in every dump.

use crate::finding::FindingKind;
use crate::rules::{BuiltIn, Candidate, ChainRef, Context, RuleInfo};

pub(super) const RULE: BuiltIn = BuiltIn::new(&INFO, check).of_series().refining(&["suspect"]);

const INFO: RuleInfo = RuleInfo {
    name: "still-stuck",
    kind: FindingKind::Stuck,
    summary: "The same goroutines are at the same place, in the middle of a job, in every dump.",
    details: "`diff` and `watch` use this rule for waits that show no minutes, because they are \
        short or no garbage collection has stamped them. It is a warning if a queue grows behind \
        goroutines that have not moved, if five have not moved while more arrive, if no worker of \
        a pool is free (for a pool of two, only over minutes), or if the wait of one has grown to \
        2 minutes. Otherwise it is a note. A queue that some have left is a backlog, and no \
        finding.",
    example: "\
s.mu.Lock() // in a process that has not collected garbage yet",
    fix: "Free the goroutine at the end of the chain.",
    wrong_when: "The dumps are so close together that a slow job spans both.",
};

fn check(context: Context<'_>) -> Vec<Candidate> {
    let unmoved = context.chains().filter(|chain| chain.if_unmoved.is_some());
    unmoved.map(|chain| judge(ChainRef { concern: chain.if_unmoved, ..chain })).collect()
}

fn judge(chain: ChainRef<'_>) -> Candidate {
    let title = if chain.cycle().len() > 1 {
        chain.describe_cycle()
    } else {
        format!("no progress: {}", chain.description())
    };
    chain.candidate(&INFO, title)
}
