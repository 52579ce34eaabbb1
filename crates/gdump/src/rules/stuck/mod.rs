//! Work has stopped. Each chain is classified once, by its cause.

mod advice;
pub(super) mod cache_never_syncs;
mod docs;
pub(super) mod reported_deadlock;
mod titles;
pub(super) mod unreachable_peer;

use std::cmp::Reverse;

use gdump_parse::WaitClass;

use self::docs::*;
use super::chain::ChainRef;
use super::{Candidate, Context, Explains, RuleInfo};
use crate::catalog::Role;
use crate::evidence::Signal;
use crate::finding::FindingKind;
use crate::graph::ObjectKind;
use crate::infer::{Concern, Inference, Job, Level, Lifecycle, Wait, YOUNG, free_workers};
use crate::snapshot::GroupRef;
use crate::tuning::MIN_PATTERN;

pub(super) const RULES: [&RuleInfo; 19] = [
    &ABANDONED_LOCK,
    &ABANDONED_REQUEST,
    &BLOCKED_HANDLER,
    &BLOCKED_SEND,
    &cache_never_syncs::INFO,
    &CALL_WITHOUT_DEADLINE,
    &LOCK_CONVOY,
    &LOCK_CYCLE,
    &LONG_SYSCALL,
    &NO_FREE_WORKER,
    &POOL_EXHAUSTED,
    &RECURSIVE_READ_LOCK,
    &RELOCK,
    &reported_deadlock::INFO,
    &STALLED_JOB,
    &STILL_STUCK,
    &STUCK_WAITGROUP,
    &SUSPECT,
    &unreachable_peer::INFO,
];

/// The labels that say only that work has stopped. Which one a chain gets depends on the evidence.
const GENERAL: &[&str] = &[STALLED_JOB.name, STILL_STUCK.name, SUSPECT.name];
/// Where the input cannot tell, guesses bring the suspects up to this many.
const MAX_GUESSES: usize = 3;

pub(super) fn check(context: Context<'_>) -> Vec<Candidate> {
    // What the runtime has marked as leaked has its own rule, unless it waits for a lock.
    let (suspicious, mut guesses): (Vec<_>, Vec<_>) = context
        .chains()
        .filter(|&it| it.last().leaked == 0 || it.last_link_on(ObjectKind::is_lock).is_some())
        .partition(|it| it.concern.level >= Level::Suspicious);
    let mut candidates: Vec<Candidate> = suspicious.into_iter().map(candidate).collect();
    if !context.snapshot.limits().is_empty() {
        guesses.retain(|&chain| is_worth_a_guess(chain));
        guesses.sort_by_cached_key(|chain| suspect_rank(chain.last(), context.inference));
        let suspects = candidates.iter().filter(|it| !it.finding.is_alarm()).count();
        for guess in guesses.into_iter().take(MAX_GUESSES.saturating_sub(suspects)) {
            let mut chain = guess.chain.clone();
            chain.concern = chain.concern.or_worse(Concern::new(Level::Unexplained, YOUNG));
            candidates.push(candidate(ChainRef { chain: &chain, context }));
        }
    }
    candidates
}

/// The first row that fits gives the label.
fn classify(chain: ChainRef<'_>) -> (&'static RuleInfo, Explains) {
    let (end, inference) = (chain.last(), chain.context.inference);
    let activity = chain.activity(end);
    let lock = chain.last_link_on(ObjectKind::is_lock);
    let has_job = |job| chain.groups().find(|&group| chain.activity(group).job == Some(job));
    let is_on_path =
        |wait| chain.path.iter().any(|&group| chain.activity(chain.group(group)).wait == wait);
    let is_in_cycle = lock.is_some_and(|lock| chain.cycle().contains(&lock.waiter.index));
    let is_own = chain.cycle().len() == 1
        && inference.link(end.index).is_some_and(|it| !it.signal.is_ring());
    // If only a new connection is late, the pool has room.
    let pool = chain.last_link_on(|kind| kind == ObjectKind::Pool);
    let is_pool_full = pool.is_some_and(|it| {
        it.holder
            .is_none_or(|sign| sign.signal != Signal::Child || it.waiter.class == WaitClass::Send)
    });
    let is_awaited = chain.last_link_on(|kind| kind == ObjectKind::WaitGroup).is_some()
        && (has_job(Job::Shutdown).is_some()
            || !activity.wait.is_meant_to_end()
            || end.count <= MIN_PATTERN);
    match activity.wait {
        _ if chain.concern.level < Level::Suspicious => (&SUSPECT, Explains::Symptom),
        _ if is_in_cycle && is_own && end.has_function("sync.RWMutex.RLock") => {
            (&RECURSIVE_READ_LOCK, Explains::Cause)
        }
        _ if is_in_cycle && is_own => (&RELOCK, Explains::Cause),
        _ if is_in_cycle => (&LOCK_CYCLE, Explains::Cause),
        Wait::Lock if chain.cycle().is_empty() => (&ABANDONED_LOCK, Explains::Cause),
        _ if lock.is_some() => (&LOCK_CONVOY, Explains::Cause),
        _ if is_pool_full => (&POOL_EXHAUSTED, Explains::Report),
        _ if has_job(Job::EventHandler).is_some() => (&BLOCKED_HANDLER, Explains::Wait),
        _ if has_job(Job::WorkItem).is_some_and(|it| free_workers(it, inference) == 0) => {
            (&NO_FREE_WORKER, Explains::Wait)
        }
        _ if is_awaited && (chain.is_alarm() || chain.has_links()) => {
            (&STUCK_WAITGROUP, Explains::Wait)
        }
        _ if is_on_path(Wait::Send) || is_on_path(Wait::GeneratorSend) => {
            (&BLOCKED_SEND, Explains::Wait)
        }
        Wait::Syscall | Wait::CCall | Wait::Read | Wait::Write
            if end.class == WaitClass::Syscall =>
        {
            (&LONG_SYSCALL, Explains::Wait)
        }
        Wait::Call | Wait::Read | Wait::ClientRead | Wait::Write => {
            (&CALL_WITHOUT_DEADLINE, Explains::Wait)
        }
        Wait::Open
            if chain.is_alarm() && !chain.has_links() && activity.job == Some(Job::Request) =>
        {
            (&ABANDONED_REQUEST, Explains::Wait)
        }
        _ if chain.is_shown_by_series => (&STILL_STUCK, Explains::Symptom),
        _ if chain.is_alarm() => (&STALLED_JOB, Explains::Symptom),
        _ => (&SUSPECT, Explains::Symptom),
    }
}

fn candidate(chain: ChainRef<'_>) -> Candidate {
    let (rule, explains) = classify(chain);
    let (end, inference) = (chain.last(), chain.context.inference);
    let mut candidate = chain.candidate(rule, titles::of(chain, rule));
    candidate.explains = explains;
    candidate.aliases = if explains == Explains::Symptom { GENERAL } else { &[STILL_STUCK.name] };
    candidate.subject = subject(chain, rule);
    if chain.is_alarm()
        && let Some(advice) = advice::of(chain, rule)
    {
        candidate = candidate.advice(advice);
    }
    // Helpers that nobody waits for hold no work up.
    let is_for_one_job = (end.count > 1 && !end.is_from_startup())
        || (inference.progress(end).is_never() && end.is_helper_closure());
    let activity = chain.activity(end);
    if chain.is_alarm()
        && is_for_one_job
        && !chain.has_links()
        && activity.job.is_none()
        && matches!(activity.wait, Wait::Send | Wait::Open)
    {
        candidate.finding.kind = FindingKind::Leak;
    }
    candidate
}

/// What the fingerprint is about, if not the root. Baselines and ignores hold these.
fn subject(chain: ChainRef<'_>, rule: &RuleInfo) -> Option<String> {
    let end = chain.last();
    if rule.name == LOCK_CYCLE.name {
        let mut subjects: Vec<String> =
            chain.cycle().iter().map(|&it| chain.group(it).subject()).collect();
        subjects.sort();
        Some(subjects.join(" "))
    } else if rule.name == ABANDONED_LOCK.name {
        Some(end.function(end.wanting_frame())?.name.owner().to_owned())
    } else {
        let pool = chain
            .last_link_on(|kind| kind == ObjectKind::Pool)
            .filter(|_| rule.name == POOL_EXHAUSTED.name)?;
        let name = pool.waiter.entry_for(Role::Pool).and_then(|entry| entry.name.as_deref());
        Some(format!("a {}", name.unwrap_or("pool slot")))
    }
}

/// Whether it is in the middle of a job, or in a wait that few loops rest in.
fn is_worth_a_guess(chain: ChainRef<'_>) -> bool {
    let is_odd = |group: GroupRef<'_>| {
        let activity = chain.activity(group);
        let is_in_a_call = (activity.lifecycle, activity.job) == (Lifecycle::Unknown, None)
            && group.facts.depth > 1
            && group.hint().is_none();
        let is_open = activity.is_held_up() || !group.snapshot.is_whole();
        is_in_a_call || (is_open && chain.concern.level > Level::Normal)
    };
    chain.groups().any(is_odd)
}

/// Sorts the likeliest suspect first.
pub(crate) fn suspect_rank(group: GroupRef<'_>, inference: &Inference) -> impl Ord + use<> {
    let in_chain = inference.chain_of(group.index).map(|chain| chain.concern.level);
    Reverse((
        in_chain.max(Some(inference.concern(group).level)),
        inference.graph.blocks_others(group.index),
        inference.activity(group).is_held_up(),
        group.hint().is_none(),
        (group.longest_wait(), group.count, group.facts.depth),
    ))
}
