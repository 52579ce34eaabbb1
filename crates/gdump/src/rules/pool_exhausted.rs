//! Goroutines wait for a connection pool or a semaphore that has no free slot.

use super::{Context, RuleInfo};
use crate::display::{agree, counted};
use crate::evidence::Chain;
use crate::graph::{Object, ObjectKind};
use crate::{Finding, FindingKind, Severity};

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "pool-exhausted",
    kind: FindingKind::Stuck,
    summary: "Goroutines wait for a connection pool or a semaphore that has no free slot.",
    details: "Knows `database/sql`, x/sync's semaphore, common drivers and functions named \
        `acquire`. For a database it names the open result sets and transactions that hold \
        the connections. A warning once a waiter has waited 3 minutes, or when callers time \
        out while every holder is that old.",
    example: "\
rows, _ := db.QueryContext(ctx, query)
rows.Next()
return // without rows.Close()",
    fix: "Release the slot on every path: close rows, end transactions, defer Release. Inside \
        a transaction, query through it.",
    wrong_when: "The pool paces a backlog of long jobs, and the waiters do get their turn.",
};

pub(super) fn check(context: &mut Context<'_>) {
    let graph = context.graph;
    context.judge_chains(|chain| {
        let (waiter, pool) = chain.last_wait_on(|kind| kind == ObjectKind::Pool)?;
        let mut finding = judge(chain, pool)?;
        let is_waiter = |group| pool.waiters.contains(&group);
        if pool
            .blockers
            .iter()
            .any(|holder| graph.parents(holder.group).any(|kin| is_waiter(kin.group)))
        {
            finding.evidence.push(
                "some that hold a slot are waiting for a second one, which is a deadlock".into(),
            );
        }
        finding.look_at = chain.end().group.application_frame().or(waiter.own_frame()).cloned();
        Some(finding.about(&pool.label))
    });
}

fn judge(chain: &Chain<'_>, pool: &Object) -> Option<Finding> {
    let model = chain.end().model;
    let holder = pool.blockers.first().map(|blocker| model.stack(blocker.group));
    let waiters = chain.waiters_of(pool);
    // Waiters with a deadline never grow old, but then the holders do.
    let is_jammed = waiters >= 3
        && holder.is_some_and(|holder| {
            holder.shortest_wait() >= model.thresholds().stuck_minutes && holder.thing.is_some()
        });
    if !chain.is_stuck && !is_jammed {
        return None;
    }
    let held = holder.map(|holder| match &holder.thing {
        Some(thing) if holder.facts.counts_thing && !holder.has_work_in_hand() => format!(
            ", while {} {} them",
            counted(holder.count, thing),
            agree(holder.count, "holds", "hold")
        ),
        _ => format!(
            ", while {} in {} {} on",
            counted(holder.count, "goroutine"),
            holder.name,
            agree(holder.count, "holds", "hold")
        ),
    });
    let title = chain.queue_for(pool) + &held.unwrap_or_default();
    let finding = chain.finding(INFO.name, Severity::Warning, title).with_advice(INFO.fix);
    Some(if holder.is_some() {
        finding
    } else {
        finding.with_evidence("nothing in sight holds a slot, so they were probably never released")
    })
}
