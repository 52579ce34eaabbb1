//! Goroutines wait for a connection pool or a semaphore that has no free slot.

use crate::catalog::Role;
use crate::display::{agree, counted, number};
use crate::evidence::Signal;
use crate::finding::FindingKind;
use crate::graph::{Blocker, ObjectKind};
use crate::rules::phrases::waiting;
use crate::rules::{BuiltIn, Candidate, ChainRef, Context, RuleInfo};

pub(super) const RULE: BuiltIn = BuiltIn::new(&INFO, check).refining(&["cache-never-syncs"]);

const INFO: RuleInfo = RuleInfo {
    name: "pool-exhausted",
    kind: FindingKind::Stuck,
    summary: "Goroutines wait for a connection pool or a semaphore that has no free slot.",
    details: "The rule knows `database/sql`, x/sync's semaphore and limited errgroup, common \
        drivers and functions named `acquire`. For a database it names the open result sets and \
        transactions that hold the connections. It also finds holders of a slot that wait for \
        another. It is a warning once a waiter has waited 3 minutes, or when callers time out \
        while every holder is that old. A queue behind holders that are at work is a backlog, and \
        a note.",
    example: "\
rows, _ := db.QueryContext(ctx, query)
rows.Next()
return // without rows.Close()",
    fix: "Release the slot on every path, with a defer right after taking it.",
    wrong_when: "The pool paces a backlog of long jobs that are not in sight, and the waiters do get \
        their turn.",
};

fn check(context: Context<'_>) -> Vec<Candidate> {
    context.judge_chains(judge)
}

fn judge(chain: ChainRef<'_>) -> Option<Candidate> {
    let graph = &chain.context.inference.graph;
    let pool = chain.last_link_on(|kind| kind == ObjectKind::Pool)?;
    // The pool has room, and what hangs is the making of a new connection.
    if pool.holder.is_some_and(|holder| holder.support.signal == Signal::Child) {
        return None;
    }
    let held = pool.holder.map(|holder| describe_holders(chain, holder)).unwrap_or_default();
    // Baselines hold this text, whatever article the name needs.
    let entry = pool.waiter.entry_for(Role::Pool);
    let subject =
        format!("a {}", entry.and_then(|entry| entry.name.as_deref()).unwrap_or("pool slot"));
    let mut candidate = chain.candidate(&INFO, chain.queue_for(pool) + &held).about(subject);
    chain.count(&mut candidate, &chain.waiters(pool));
    if !chain.is_alarm() {
        return Some(candidate);
    }

    if let Some(fix) = entry.and_then(|entry| entry.fix.as_deref()) {
        candidate = candidate.advice(fix);
    }
    Some(match pool.holder {
        Some(holder) => {
            let mut parents = graph.parents(holder.members.group);
            let want_a_second = parents.any(|kin| candidate.counted.contains(&kin.group));
            candidate.evidence(want_a_second.then_some(
                "some that hold a slot are waiting for a second one, which is a deadlock",
            ))
        }
        None if chain.context.snapshot.is_whole() => candidate
            .evidence(["nothing in sight holds a slot, so they were probably never released"]),
        None => candidate,
    })
}

fn describe_holders(chain: ChainRef<'_>, holder: Blocker) -> String {
    let (group, count) = (chain.group(holder.members.group), holder.members.count);
    let verb = agree(count, "holds", "hold");
    match &group.thing {
        _ if holder.support.signal == Signal::EntersAgain => {
            format!(", and {} of them probably {verb} one already", number(count))
        }
        Some(thing) if group.facts.counts_thing && chain.activity(group).job.is_none() => {
            format!(", while {} {verb} them", counted(count, thing))
        }
        _ => {
            let waiting = waiting(group, holder.members, chain.context.inference);
            format!(
                ", while {} in {} {verb} on ({waiting})",
                counted(count, "goroutine"),
                group.name
            )
        }
    }
}
