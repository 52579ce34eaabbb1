//! An informer's event handler has not returned for minutes.

use crate::display::{agree, counted};
use crate::finding::FindingKind;
use crate::infer::Job;
use crate::rules::phrases::waiting;
use crate::rules::{BuiltIn, Candidate, ChainRef, Context, RuleInfo};
use crate::snapshot::GroupRef;

pub(super) const RULE: BuiltIn = BuiltIn::new(&INFO, check).refining(&["no-free-worker"]);

const INFO: RuleInfo = RuleInfo {
    name: "blocked-handler",
    kind: FindingKind::Stuck,
    summary: "An informer's event handler has not returned for minutes.",
    details: "Events for a handler are delivered one at a time, and the rest pile up in memory. It \
        is a warning once it has waited 3 minutes inside the handler.",
    example: "\
informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
    AddFunc: func(obj any) { results <- obj },
})",
    fix: "Only add a key to a workqueue in a handler, and do the work in a worker.",
    wrong_when: "The handler is meant to hold back later events until something is ready.",
};

fn check(context: Context<'_>) -> Vec<Candidate> {
    context.judge_chains(judge)
}

fn judge(chain: ChainRef<'_>) -> Option<Candidate> {
    let inference = chain.context.inference;
    let is_blocked = |&group: &GroupRef<'_>| {
        chain.activity(group).job == Some(Job::EventHandler) && inference.stalled(group).is_some()
    };
    let handler = chain.groups().find(is_blocked)?;
    let blocked = chain.blocked(handler);
    let title = format!(
        "{} {} blocked in {} ({})",
        counted(blocked.count, "informer event handler"),
        agree(blocked.count, "is", "are"),
        handler.name,
        waiting(handler, blocked, inference)
    );
    let mut candidate = chain
        .claim(&INFO, title)
        .evidence(["later events are not delivered, and pile up in memory"]);
    chain.count(&mut candidate, &[handler]);
    Some(candidate)
}
