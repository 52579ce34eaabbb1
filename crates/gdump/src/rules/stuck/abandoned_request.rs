//! Request handlers have waited for minutes on a channel, a select or a Cond.

use crate::catalog::Role;
use crate::display::{agree, counted, number};
use crate::finding::FindingKind;
use crate::infer::{Job, Wait, handlers_without_client};
use crate::rules::phrases::waiting;
use crate::rules::{BuiltIn, Candidate, ChainRef, Context, RuleInfo};
use crate::tuning::SEVERAL;

pub(super) const RULE: BuiltIn = BuiltIn::new(&INFO, check);

const INFO: RuleInfo = RuleInfo {
    name: "abandoned-request",
    kind: FindingKind::Stuck,
    summary: "Request handlers have waited for minutes on a channel, a select or a Cond.",
    details: "net/http runs a companion goroutine beside an HTTP/1 handler, which ends when the \
        client hangs up. With HTTP/2 and gRPC, the handler's parent ends with the connection. \
        Handlers that have waited 3 minutes without either are a warning. So are handlers whose \
        clients are still there, if they began to stick after start-up, in a call to another \
        component, and have outlived any timeout, which for a select takes at least 10 minutes. \
        Names that suggest a stream or a long poll lower that to a suspect.",
    example: "\
func handle(w http.ResponseWriter, r *http.Request) {
    reply := <-ask(r) // ignores r.Context()
    w.Write(reply)
}",
    fix: "Select on the request's context too, and find out why the awaited thing never comes.",
    wrong_when: "The handler has hijacked its connection, or has not read the request body; neither \
        has the companion. Or it is a long poll with no timeout, under a name that does not \
        say so.",
};

fn check(context: Context<'_>) -> Vec<Candidate> {
    context.judge_chains(judge)
}

fn judge(chain: ChainRef<'_>) -> Option<Candidate> {
    let (handlers, inference) = (chain.last(), chain.context.inference);
    let activity = chain.activity(handlers);
    if !chain.is_alarm()
        || activity.job != Some(Job::Request)
        || activity.wait != Wait::Open
        || !chain.cycle().is_empty()
        || chain.groups().any(|group| group.has_role(Role::ServerShutdown))
    {
        return None;
    }
    let stuck = chain.blocked(handlers);
    let title = format!(
        "{} {} stuck in {} ({})",
        counted(stuck.count, "request handler"),
        agree(stuck.count, "is", "are"),
        handlers.name,
        waiting(handlers, stuck, inference)
    );
    let gone = handlers_without_client(&inference.graph, handlers);
    let candidate = chain.candidate(&INFO, title);
    Some(if gone >= SEVERAL {
        candidate.evidence([format!(
            "the clients of {} have hung up, and they still wait",
            number(gone)
        )])
    } else {
        candidate
            .advice("Find out why the awaited thing never comes, and give the wait a deadline.")
    })
}
