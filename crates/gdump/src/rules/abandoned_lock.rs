//! Goroutines wait for a lock that no live goroutine seems to hold.

use super::{Context, RuleInfo};
use crate::graph::Trouble;
use crate::{FindingKind, Severity};

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "abandoned-lock",
    kind: FindingKind::Stuck,
    summary: "Goroutines wait for a lock that no live goroutine seems to hold.",
    details: "Lock waits of minutes, and no stack with the marks of a holder. No goroutine is \
        blamed. A warning.",
    example: "\
s.mu.Lock()
if err != nil {
    return err // still locked
}
s.mu.Unlock()",
    fix: "Look for a return or a recovered panic that skips the Unlock, and use defer.",
    wrong_when: "The holder is alive, but in code that shares no type, package or address with the \
        waiters, or is missing from a partial dump.",
};

pub(super) fn check(context: &mut Context<'_>) {
    context.judge_chains(|chain| {
        let end = chain.end();
        let lock = chain
            .object_of(end)
            .filter(|_| chain.is_stuck && chain.end_trouble() == Some(Trouble::Lock))?;
        let title = format!("{} that nobody seems to hold", chain.queue_for(lock));
        let mut finding = chain.finding(INFO.name, Severity::Warning, title).with_advice(INFO.fix);
        finding.evidence.push(
            "no live goroutine looks like its holder, which has probably exited or moved on".into(),
        );
        finding.against.extend(
            end.model
                .dump
                .is_cut()
                .then(|| "the dump is cut, and the holder may be in the missing part".into()),
        );
        finding.chain = chain.steps();
        finding.look_at = end.own_frame().or(end.telling_frame()).cloned();
        finding.root_groups.clear();
        Some(
            finding.about(
                end.function(end.wanting_frame()).map_or("", |function| function.name.owner()),
            ),
        )
    });
}
