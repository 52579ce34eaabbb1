//! Goroutines have stopped in the middle of a job, in a way that no other rule names.

use crate::finding::FindingKind;
use crate::infer::{Job, Wait};
use crate::rules::{BuiltIn, Candidate, ChainRef, Context, RuleInfo};

pub(super) const RULE: BuiltIn = BuiltIn::new(&INFO, check).general().refining(&["still-stuck"]);

const INFO: RuleInfo = RuleInfo {
    name: "stalled-job",
    kind: FindingKind::Stuck,
    summary: "Goroutines have stopped in the middle of a job, in a way that no other rule names.",
    details: "The rule needs no knowledge of the code. A job is a request, a work item, a test, a \
        shutdown, or a call that a loop has made while its siblings wait for work. A lone loop \
        counts if it has outlived any timeout two calls down, or one call down in a plain receive. \
        The finding follows the chain to its end and says what that is doing: waiting for a child \
        process, writing to a pipe, waiting in a select or on a Cond. It is a warning.",
    example: "\
for batch := range w.batches {
    exec.Command(\"upload\", batch.Path).Run() // never exits
}",
    fix: "Find out why that wait does not end, and give it a deadline.",
    wrong_when: "The job really takes that long, or the call is where the loop waits for its next job.",
};

fn check(context: Context<'_>) -> Vec<Candidate> {
    let mut candidates = context.judge_chains(judge);
    candidates.retain(Candidate::is_alarm);
    candidates
}

fn judge(chain: ChainRef<'_>) -> Option<Candidate> {
    if !chain.cycle().is_empty() {
        return Some(
            chain
                .candidate(&INFO, chain.describe_cycle())
                .advice("Let one of them go on without the other."),
        );
    }
    let stopping = chain.groups().find(|&group| chain.activity(group).job == Some(Job::Shutdown));
    let title = match stopping {
        Some(group) if group != chain.last() => {
            format!("{} cannot finish: {}", group.name, chain.description())
        }
        _ => chain.description(),
    };
    let mut candidate = chain.candidate(&INFO, title);
    let end = chain.last();
    if end.forsaken().is_some() && chain.members.len() == 1 && end.is_helper_closure() {
        candidate.finding.kind = FindingKind::Leak;
        candidate = candidate
            .advice("Close the channel or call Done on every path, or select on a context too.");
    }
    Some(match chain.activity(chain.last()).wait {
        Wait::ChildProcess => candidate.advice("See what the child process is doing, and start it with exec.CommandContext and a deadline."),
        Wait::PipeWrite => candidate.advice("Close the pipe's reading end on every path, so that the writer gets an error."),
        _ => candidate,
    })
}
