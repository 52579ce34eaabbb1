//! A stack is thousands of frames deep.

use crate::display::number;
use crate::finding::{FindingKind, Severity};
use crate::rules::phrases::who;
use crate::rules::{Candidate, Context, RuleInfo};
use crate::tuning::Share;

const WORTH_A_NOTE: Share = Share(0.1);

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "deep-recursion",
    kind: FindingKind::Pressure,
    summary: "A stack is thousands of frames deep.",
    details: "Go counts the frames that it leaves out from 1.21 on. A stack of 1,000 frames is a \
        note, and one of 10,000 a warning.",
    example: "\
func (n *Node) depth() int {
    return 1 + n.parent.depth() // the parents form a ring
}",
    fix: "Look for a missing base case or a cycle in the data, and bound the depth.",
    wrong_when: "The data really is that deep.",
};

pub(in crate::rules) fn check(context: Context<'_>) -> Vec<Candidate> {
    let threshold = context.snapshot.thresholds().recursion_frames;
    let mut candidates = Vec::new();
    for group in context.snapshot.groups() {
        let elided = group.elided.and_then(|gap| gap.count).unwrap_or(0);
        let depth = elided.saturating_add(group.frames.len() as u64);
        if WORTH_A_NOTE.is_reached(depth, threshold) {
            let severity = if depth >= threshold { Severity::Warning } else { Severity::Note };
            let title = format!(
                "{} in {}: a stack {} frames deep",
                who(group.all()),
                group.name,
                number(depth)
            );
            let candidate = Candidate::new(&INFO, severity, title).groups(&[group]);
            let risk = "a stack that reaches its limit, 1 GB by default, kills the process";
            candidates.push(candidate.evidence([risk]));
        }
    }
    candidates
}
