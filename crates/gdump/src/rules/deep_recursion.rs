//! A stack is thousands of frames deep.

use super::{Context, RuleInfo};
use crate::display::number;
use crate::evidence::who;
use crate::model::Stack;
use crate::{Finding, FindingKind, Severity};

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

pub(super) fn check(context: &mut Context<'_>) {
    let threshold = context.model.thresholds().recursion_frames;
    let depth = |stack: Stack<'_>| {
        stack
            .elided
            .and_then(|gap| gap.count)
            .unwrap_or(0)
            .saturating_add(stack.frames.len() as u64)
    };
    for stack in context.open_stacks(|stack| depth(stack) >= threshold / 10) {
        let severity = if depth(stack) >= threshold { Severity::Warning } else { Severity::Note };
        let title = format!(
            "{} in {}: a stack {} frames deep",
            who(stack),
            stack.name,
            number(depth(stack))
        );
        let finding = Finding::new(INFO.name, INFO.kind, severity, title)
            .with_evidence("a stack that reaches its limit, 1 GB by default, kills the process");
        context.report(finding.with_advice(INFO.fix).with_groups([stack.group]), &[stack]);
    }
}
