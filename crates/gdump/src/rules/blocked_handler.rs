//! An informer's event handler has not returned for minutes.

use super::{Context, RuleInfo};
use crate::catalog::Role;
use crate::display::{agree, counted};
use crate::evidence::{Chain, waiting};
use crate::model::Stack;
use crate::{FindingKind, Severity};

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "blocked-handler",
    kind: FindingKind::Stuck,
    summary: "An informer's event handler has not returned for minutes.",
    details: "Events for a handler are delivered one at a time, and the rest pile up in memory. A \
        warning once it has waited 3 minutes inside the handler.",
    example: "\
informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
    AddFunc: func(obj any) { results <- obj },
})",
    fix: "Only add a key to a workqueue in a handler, and do the work in a worker.",
    wrong_when: "The handler is meant to hold back later events until something is ready.",
};

pub(super) fn check(context: &mut Context<'_>) {
    let is_blocked = |stack: Stack<'_>| {
        stack.has_role(Role::EventHandler) && !stack.idle && stack.has_waited_long()
    };
    let judge = |chain: &Chain<'_>| {
        let handler = chain.members.iter().copied().find(|&stack| is_blocked(stack))?;
        let subject = counted(handler.count, "informer event handler");
        let title = format!(
            "{subject} {} blocked in {} ({})",
            agree(handler.count, "is", "are"),
            handler.name,
            waiting(handler)
        );
        let finding = chain.finding(INFO.name, Severity::Warning, title);
        Some(
            finding
                .with_evidence("later events are not delivered, and pile up in memory")
                .with_advice(INFO.fix),
        )
    };
    context.judge_chains(judge);
    for handler in context.open_stacks(is_blocked) {
        let chain = Chain::from_group(context.graph, handler);
        judge(&chain).into_iter().for_each(|finding| context.report(finding, &chain.members));
    }
}
