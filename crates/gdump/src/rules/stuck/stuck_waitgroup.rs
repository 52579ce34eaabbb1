//! A WaitGroup waits for a goroutine that is stuck, or for a Done that never came.

use crate::evidence::Signal;
use crate::finding::FindingKind;
use crate::graph::ObjectKind;
use crate::infer::{Job, Posture, has_children_each};
use crate::rules::phrases::{waiting, who};
use crate::rules::{BuiltIn, Candidate, ChainRef, Context, RuleInfo};
use crate::tuning::QUARTER;

pub(super) const RULE: BuiltIn = BuiltIn::new(&INFO, check).refining(&["blocked-send"]);

const INFO: RuleInfo = RuleInfo {
    name: "stuck-waitgroup",
    kind: FindingKind::Stuck,
    summary: "A WaitGroup waits for a goroutine that is stuck, or for a Done that never came.",
    details: "A long `Wait` is normal in a supervisor. It is a warning if a child of the waiter \
        has been stuck for as long, if the waiter is in a function such as `Close` or `Stop`, or \
        if a request or a job is waiting and nothing is left that could call `Done`. So is one \
        round of a loop whose tasks have all ended or have not woken since, and a goroutine that \
        waits for itself, as in a singleflight call that joins itself.",
    example: "\
errs := make(chan error)
wg.Go(func() { errs <- work() })
wg.Wait() // errs is read only after this",
    fix: "Let the child end, and call Done with defer so that no path skips it.",
    wrong_when: "The goroutines that owe a Done were started elsewhere and are still at work.",
};

fn check(context: Context<'_>) -> Vec<Candidate> {
    context.judge_chains(judge)
}

fn judge(chain: ChainRef<'_>) -> Option<Candidate> {
    let inference = chain.context.inference;
    let link = chain.last_link_on(|kind| kind == ObjectKind::WaitGroup)?;
    let waiter = link.waiter;
    let Some(holder) = link.holder else {
        if !chain.is_alarm()
            || !chain.context.snapshot.is_whole()
            || has_children_each(&inference.graph, waiter)
        {
            return None;
        }
        let title = format!(
            "{} in {}: a WaitGroup with nobody in sight to call Done",
            who(chain.blocked(waiter)),
            waiter.name
        );
        return Some(
            chain
                .candidate(&INFO, title)
                .evidence(["none of the goroutines that were started there is alive"]),
        );
    };
    if chain.cycle().len() == 1 && chain.cycle()[0] == holder.members.group {
        let advice = match holder.support.signal {
            Signal::EntersAgain => "Do not ask for the shared result in the code that makes it.",
            _ => "Do not wait for a WaitGroup in one of the goroutines that it counts.",
        };
        return Some(chain.claim(&INFO, chain.describe_cycle()).advice(advice));
    }
    let child = chain.group(holder.members.group);
    // A crowd of stuck children is its own story, and so are those that nobody needs to end.
    let is_crowd = !QUARTER.is_reached(chain.blocked_on(link).count, child.count);
    let activity = chain.activity(waiter);
    let must_end = activity.job == Some(Job::Shutdown);
    if chain.activity(child).wait.is_meant_to_end()
        && !must_end
        && (is_crowd || activity.posture == Posture::Resting && child.count > 1)
    {
        return None;
    }
    let title = format!(
        "{} cannot finish: it waits for {} ({})",
        waiter.name,
        child.name,
        waiting(child, holder.members, inference)
    );
    Some(chain.claim(&INFO, title))
}
