//! Goroutines have been sending on a channel for minutes.

use crate::display::{agree, counted};
use crate::finding::FindingKind;
use crate::infer::Wait;
use crate::rules::phrases::waiting;
use crate::rules::{BuiltIn, Candidate, ChainRef, Context, RuleInfo};

pub(super) const RULE: BuiltIn = BuiltIn::new(&INFO, check).refining(&["unreachable-peer"]);

const INFO: RuleInfo = RuleInfo {
    name: "blocked-send",
    kind: FindingKind::Stuck,
    summary: "Goroutines have been sending on a channel for minutes.",
    details: "The rule follows the senders to the goroutine that should be receiving, if one is \
        stuck too, and finds loops that send to each other. Goroutines started for one job each \
        are reported as a leak. It is a warning from 3 minutes on, except for generators: a few \
        goroutines that send from their top level, with nobody waiting behind them. Those are at \
        most a note, and so is a backlog whose receivers are at work.",
    example: "\
result := make(chan int)
go func() { result <- compute() }()
select {
case <-result:
case <-ctx.Done(): // the sender now waits for ever
}",
    fix: "Keep the receiver running, or let the sender give up: select on a context, or buffer \
        the one result.",
    wrong_when: "The channel is a queue or a semaphore for slow work whose workers are not in sight, \
        and the senders do get their turn.",
};

fn check(context: Context<'_>) -> Vec<Candidate> {
    context.judge_chains(judge)
}

fn judge(chain: ChainRef<'_>) -> Option<Candidate> {
    let inference = chain.context.inference;
    let first =
        chain.path.iter().find(|&&group| chain.activity(chain.group(group)).wait == Wait::Send)?;
    let channel = chain.link(*first)?;
    let (sender, end) = (channel.waiter, chain.last());
    let senders = chain.blocked_on(channel).count;
    let subject = format!(
        "{} {} stuck sending in {}",
        counted(senders, "goroutine"),
        agree(senders, "is", "are"),
        sender.name
    );

    if !chain.cycle().is_empty() {
        return Some(chain.claim(&INFO, chain.describe_cycle()).advice(
            "Let one side go on without the other: send from a goroutine of its own, or keep receiving while sending.",
        ));
    }
    let title = if end == sender {
        format!("{subject}, and nobody receives")
    } else {
        format!("{subject}, behind {} ({})", end.name, waiting(end, end.all(), inference))
    };
    let mut candidate = chain.claim(&INFO, title);
    chain.count(&mut candidate, &chain.waiters(channel));

    let are_one_per_job = (senders > 1 && !sender.is_from_startup()
        || sender.forsaken().is_some() && sender.waits_once())
        && chain.activity(sender).job.is_none();
    let has_victims =
        chain.groups().any(|group| group != sender && chain.activity(group).is_held_up());
    if chain.is_alarm() && are_one_per_job && !has_victims {
        candidate.finding.kind = FindingKind::Leak;
        candidate = candidate.evidence([format!(
            "{} was started for one job, whose receiver has probably given up",
            agree(senders, "it", "each")
        )]);
    }
    Some(candidate)
}
