//! Goroutines have been sending on a channel for minutes.

use super::{Context, RuleInfo};
use crate::WaitClass;
use crate::display::{agree, counted};
use crate::evidence::{Chain, waiting};
use crate::{Finding, FindingKind, Severity};

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "blocked-send",
    kind: FindingKind::Stuck,
    summary: "Goroutines have been sending on a channel for minutes.",
    details: "Follows the senders to the goroutine that should be receiving, if one is stuck too. \
        Goroutines started for one job each are reported as a leak. A warning from 3 minutes \
        on, except for a generator: one goroutine from start-up that sends from its top \
        level, with nobody waiting behind it. That is a note.",
    example: "\
result := make(chan int)
go func() { result <- compute() }()
select {
case <-result:
case <-ctx.Done(): // the sender now waits for ever
}",
    fix: "Keep the receiver running, or let the sender give up: select on a context, or buffer \
        the one result.",
    wrong_when: "The channel is a queue or a semaphore for slow work, and the senders do get their \
        turn.",
};

pub(super) fn check(context: &mut Context<'_>) {
    context.judge_chains(judge);
}

fn judge(chain: &Chain<'_>) -> Option<Finding> {
    let sender = chain
        .path
        .iter()
        .copied()
        .find(|stack| stack.class == WaitClass::Send)
        .filter(|_| chain.is_stuck)?;
    let end = chain.end();
    let senders = chain.object_of(sender).map_or(sender.count, |channel| chain.waiters_of(channel));
    let subject = format!(
        "{} {} stuck sending in {}",
        counted(senders, "goroutine"),
        agree(senders, "is", "are"),
        sender.name
    );

    let have_never_run = chain
        .members
        .iter()
        .all(|stack| sender.model.clock.is_since_startup(stack.shortest_wait()));
    if chain.members.iter().all(|stack| stack.looks_like_generator())
        && (chain.members.len() == 1 || have_never_run)
    {
        let finding = chain.finding(
            INFO.name,
            Severity::Note,
            format!("{} waits to send ({})", sender.name, waiting(sender)),
        );
        let finding = finding.with_doubt("it looks like a generator: started at start-up, sending from its top level, with nobody behind it");
        return Some(
            finding.with_advice("If this loop has other work to do, find out why nobody receives."),
        );
    }
    if end.index != sender.index {
        let title = format!("{subject}, behind {} ({})", end.name, waiting(end));
        return Some(chain.finding(INFO.name, Severity::Warning, title).with_advice(INFO.fix));
    }
    let mut finding = chain
        .finding(INFO.name, Severity::Warning, format!("{subject}, and nobody receives"))
        .with_advice(INFO.fix);
    if sender.count > 1
        && !sender.is_from_startup()
        && !sender.has_work_in_hand()
        && chain.members.len() == 1
    {
        finding.kind = FindingKind::Leak;
        finding
            .evidence
            .push("each was started for one job, whose receiver has probably given up".into());
    }
    Some(finding)
}
