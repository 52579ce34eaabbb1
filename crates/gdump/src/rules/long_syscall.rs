//! A system call or a cgo call has not returned for minutes.

use super::{Context, RuleInfo};
use crate::display::{agree, counted, duration, short_function};
use crate::graph::Trouble;
use crate::{FindingKind, Severity};

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "long-syscall",
    kind: FindingKind::Stuck,
    summary: "A system call or a cgo call has not returned for minutes.",
    details: "Calls that exist to wait, such as for a signal, a child process or an event, are \
        left out. A read or a cgo call may be waiting for input, so it is a warning only if \
        a request or a job depends on it, and otherwise at most a note. Any other call is a \
        warning from 3 minutes on.",
    example: "\
syscall.Flock(fd, syscall.LOCK_EX) // another process has the lock",
    fix: "Look outside the process: at the disk, mount, pipe, file lock or C library.",
    wrong_when: "The call is meant to block, as in an event loop written in C.",
};

pub(super) fn check(context: &mut Context<'_>) {
    context.judge_chains(|chain| {
        let end = chain.end();
        if !chain.is_stuck || chain.end_trouble() != Some(Trouble::Syscall) {
            return None;
        }
        let inner = || end.functions().take(end.facts.site + 1);
        let may_await_input = inner()
            .any(|function| function.name.mentions(&["read", "_cfunc_", "cgocall"]))
            || end.facts.site == 0;
        let is_depended_on = chain.members.len() > 1 || end.has_work_in_hand();
        if may_await_input && !is_depended_on && end.is_from_startup() {
            return None;
        }
        let severity =
            if may_await_input && !is_depended_on { Severity::Note } else { Severity::Warning };
        let call = end
            .frames
            .get(end.facts.site.saturating_sub(1))
            .map(|frame| short_function(frame.function()))
            .unwrap_or_default();
        let subject = format!("{} in {}", counted(end.count, "goroutine"), end.name);
        let title = format!(
            "{subject} {} been in {call} for up to {}",
            agree(end.count, "has", "have"),
            duration(end.longest_wait())
        );
        let mut finding = chain.finding(INFO.name, severity, title).with_advice(INFO.fix);
        finding.against.extend(
            (severity == Severity::Note).then(|| "it may just be waiting for input".into()),
        );
        Some(finding)
    });
}
