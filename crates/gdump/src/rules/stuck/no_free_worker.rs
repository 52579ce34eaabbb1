//! A controller's workers have been inside one item for minutes.

use crate::display::{counted, number};
use crate::finding::FindingKind;
use crate::infer::{Job, controller_name, free_workers};
use crate::rules::phrases::waiting;
use crate::rules::{BuiltIn, Candidate, ChainRef, Context, RuleInfo};

pub(super) const RULE: BuiltIn = BuiltIn::new(&INFO, check).refining(&["stuck-waitgroup"]);

const INFO: RuleInfo = RuleInfo {
    name: "no-free-worker",
    kind: FindingKind::Stuck,
    summary: "A controller's workers have been inside one item for minutes.",
    details: "Workers are the goroutines in a function named like `processNextWorkItem`. If all \
        that one `go` statement started have waited 3 minutes inside an item, the queue is \
        no longer served: a warning. If only some have, it is a note until they have \
        outlived any timeout.",
    example: "\
func (c *Controller) sync(key string) error {
    <-c.rollout(key) // never done
    return nil
}",
    fix: "Give each reconcile a deadline, and requeue instead of waiting.",
    wrong_when: "Items rightly take many minutes, and the queue is empty.",
};

fn check(context: Context<'_>) -> Vec<Candidate> {
    context.judge_chains(judge)
}

fn judge(chain: ChainRef<'_>) -> Option<Candidate> {
    let inference = chain.context.inference;
    let workers = chain.groups().find(|&group| chain.activity(group).job == Some(Job::WorkItem))?;
    let stuck = chain.blocked(workers);
    let free = free_workers(workers, inference) + workers.count - stuck.count;
    let name = controller_name(workers);
    let subject = match free {
        0 => format!(
            "{} has no free worker: {}",
            name.as_deref().unwrap_or("a controller"),
            counted(stuck.count, "worker")
        ),
        // The wait says more than who it is that waits.
        _ if chain.activity(workers).wait.is_meant_to_end() || chain.path.len() > 1 => return None,
        _ => format!(
            "{} of the {} of {}",
            number(stuck.count),
            counted(stuck.count + free, "worker"),
            name.as_deref().unwrap_or("a controller")
        ),
    };
    let state = if chain.is_alarm() { "stuck" } else { "busy" };
    let title =
        format!("{subject} {state} in {} ({})", workers.name, waiting(workers, stuck, inference));
    let mut candidate = chain.candidate(&INFO, title);
    chain.count(&mut candidate, &[workers]);
    Some(candidate)
}
