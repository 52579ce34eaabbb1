//! Request handlers have waited for minutes, though their clients are gone or expect a quick answer.

use super::{Context, RuleInfo};
use crate::catalog::Role;
use crate::display::{agree, counted, number};
use crate::evidence::{Buildup, Chain, Cohort, handlers_without_client, waiting};
use crate::{FindingKind, Severity, WaitClass};

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "abandoned-request",
    kind: FindingKind::Stuck,
    summary: "Request handlers have waited for minutes, though their clients are gone or expect a \
        quick answer.",
    details: "An HTTP/1 handler has a companion that ends when the client hangs up. Handlers that \
        have waited 3 minutes without one are a warning. So are handlers that pile up in a \
        wait which does not watch the request's context, unless their names suggest a \
        stream.",
    example: "\
func handle(w http.ResponseWriter, r *http.Request) {
    reply := <-ask(r) // ignores r.Context()
    w.Write(reply)
}",
    fix: "Select on the request's context too, and find out why the awaited thing never comes.",
    wrong_when: "The handler has hijacked its connection, or has not read the request body; neither \
        has the companion.",
};

/// One or two could be hijacked connections.
const FEWEST_ABANDONED: u64 = 3;

pub(super) fn check(context: &mut Context<'_>) {
    let (model, graph) = (context.model, context.graph);
    let blocks = |class| !matches!(class, WaitClass::Io | WaitClass::Sleep | WaitClass::Running);
    let waiting_handlers = context.open_stacks(|stack| {
        stack.has_role(Role::Request)
            && stack.has_work_in_hand()
            && stack.has_waited_long()
            && blocks(stack.class)
    });
    for handlers in waiting_handlers {
        let Some(cohort) = Cohort::new(vec![handlers]) else { continue };
        let lasting = cohort.waiting_since(model.thresholds().stuck_minutes);
        let gone = handlers_without_client(graph, handlers);
        let is_abandoned = gone.min(lasting) >= FEWEST_ABANDONED && 4 * gone >= handlers.count;

        let is_unary = !handlers.has_function("net/http.serverHandler.ServeHTTP")
            && handlers.thing.as_deref() == Some("gRPC handler");
        // A plain receive may be one from the request's context.
        let cannot_give_up = matches!(handlers.class, WaitClass::Cond | WaitClass::WaitGroup)
            && !handlers.has_role(Role::BodyRead);
        let buildup = Buildup::of(&cohort);
        let is_piling_up = (is_unary || cannot_give_up || gone >= FEWEST_ABANDONED)
            && !handlers.looks_long_lived()
            && buildup.is_large(&cohort)
            && buildup.never_wake()
            && buildup.has_outlived_timeouts(&cohort);
        if !is_abandoned && !is_piling_up {
            continue;
        }

        let title = format!(
            "{} {} stuck in {} ({})",
            counted(handlers.count, "request handler"),
            agree(handlers.count, "is", "are"),
            handlers.name,
            waiting(handlers)
        );
        let chain = Chain::from_group(graph, handlers);
        let mut finding = chain.finding(INFO.name, Severity::Warning, title).with_advice(INFO.fix);
        if is_abandoned {
            finding
                .evidence
                .push(format!("the clients of {} have hung up, and they still wait", number(gone)));
        } else {
            finding.evidence.extend(buildup.describe(&cohort));
        }
        context.report(finding, &chain.members);
    }
}
