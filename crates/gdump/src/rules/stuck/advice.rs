//! What to do about a chain. It goes by the cause at its end, where that says more than the rule.

use gdump_parse::WaitClass;

use super::docs::{ABANDONED_LOCK, LOCK_CONVOY, POOL_EXHAUSTED};
use crate::catalog::Role;
use crate::graph::ObjectKind;
use crate::infer::{Job, Wait, handlers_without_client};
use crate::rules::RuleInfo;
use crate::rules::chain::ChainRef;
use crate::rules::phrases::standard_stream;

pub(super) fn of(chain: ChainRef<'_>, rule: &RuleInfo) -> Option<String> {
    let (end, inference) = (chain.last(), chain.context.inference);
    let activity = chain.activity(end);
    if let Some(stream) = standard_stream(end) {
        return Some(format!(
            "Find out why nothing reads the process's {stream}: a full pipe, a stopped terminal or a stalled log collector."
        ));
    }
    let pool = chain
        .last_link_on(|kind| kind == ObjectKind::Pool)
        .filter(|_| rule.name == POOL_EXHAUSTED.name);
    let entry = pool
        .and_then(|it| it.waiter.entry_for(Role::Pool))
        .or(end.entry_for(Role::Write))
        .or(end.entry_for(Role::Call));
    let of_thing =
        end.known_thing().filter(|_| activity.wait == Wait::Send).and_then(|it| it.fix.as_ref());
    if let Some(fix) = entry.and_then(|entry| entry.fix.as_ref()).or(of_thing) {
        return Some(fix.clone());
    }
    let is_stopping = chain.groups().any(|group| chain.activity(group).job == Some(Job::Shutdown));
    let is_request = activity.job == Some(Job::Request);
    let cycle = || chain.cycle().iter().map(|&group| chain.group(group).class);
    let advice = match activity.wait {
        _ if cycle().next().is_some() && cycle().all(|class| class == WaitClass::Lock) => {
            return None;
        }
        _ if cycle().next().is_some() => {
            "Let one side go on without the other: release its lock first, or use a goroutine of its own."
        }
        _ if activity.job == Some(Job::Finalizer) => {
            "Do not block in a finalizer or a cleanup: start a goroutine there for anything that may wait."
        }
        Wait::Lock if rule.name == ABANDONED_LOCK.name && !end.snapshot.is_whole() => {
            "Run gdump on the whole dump, which may show the holder."
        }
        Wait::Lock if !inference.candidates(end.index).is_empty() => {
            "See whether a candidate has the lock at its line, which --source can tell. If none has, look for a path that skips an Unlock."
        }
        Wait::Running => {
            "It is computing, so look for a loop that does not end there. A CPU profile shows where the time goes."
        }
        Wait::Sleep => {
            "It keeps sleeping and trying again, so find out what it is waiting for, and bound the retries."
        }
        Wait::ClientRead if end.has_role(Role::BodyRead) => {
            "Set the http.Server's ReadTimeout, so that a client that never finishes its request is dropped."
        }
        Wait::Write if end.has_role(Role::File) => {
            "Find out why that pipe is not read, or why that file's disk or mount has stalled."
        }
        Wait::Write if is_request && rule.name != LOCK_CONVOY.name => {
            "Set the http.Server's WriteTimeout, or a write deadline, so that a client that stops reading is dropped."
        }
        Wait::ChildProcess => {
            "See what the child process is doing, and start it with exec.CommandContext and a deadline."
        }
        Wait::PipeWrite => {
            "Close the pipe's reading end on every path, so that the writer gets an error."
        }
        _ if is_stopping && chain.has_links() && (activity.is_resting() || is_request) => {
            "Tell those goroutines to stop before waiting for them, and give the shutdown a deadline."
        }
        Wait::Open
            if is_request
                && !chain.has_links()
                && handlers_without_client(&inference.graph, end) == 0 =>
        {
            "Find out why the awaited thing never comes, and give the wait a deadline."
        }
        _ => return None,
    };
    Some(advice.to_owned())
}
