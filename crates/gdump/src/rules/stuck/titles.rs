//! A chain's title, which gives the whole outage and its cause.

use super::docs::*;
use crate::catalog::Role;
use crate::display::{agree, counted, number};
use crate::graph::ObjectKind;
use crate::infer::{Job, Wait, controller_name, free_workers};
use crate::rules::RuleInfo;
use crate::rules::chain::{ChainRef, Link};
use crate::rules::phrases::waiting;
use crate::snapshot::GroupRef;

pub(super) fn of(chain: ChainRef<'_>, rule: &RuleInfo) -> String {
    let stopping = chain.groups().find(|&group| chain.activity(group).job == Some(Job::Shutdown));
    let title = if chain.cycle().is_empty() { of_cause(chain, rule) } else { None };
    let (title, told) = title.unwrap_or_else(|| (chain.cause(), 0));
    // Those that wait for a holder that is not known are victims too.
    let behind = chain.behind() + if rule.name == ABANDONED_LOCK.name { told } else { 0 };
    let verb = if chain.is_alarm() { "are stuck" } else { "wait" };
    match stopping {
        Some(group) if chain.is_alarm() && chain.has_links() => {
            format!("the shutdown in {} cannot finish: {title}", group.name)
        }
        Some(_) => format!("while shutting down, {title}"),
        None if behind > 1 && !chain.cycle().is_empty() => {
            format!("{title}; {} {verb} behind that", number(behind))
        }
        None if behind > told.max(1) => {
            format!("{} goroutines {verb} behind one cause: {title}", number(behind))
        }
        None => title,
    }
}

/// The cause in the terms of its rule, and how many of the victims that counts.
fn of_cause(chain: ChainRef<'_>, rule: &RuleInfo) -> Option<(String, u64)> {
    let (end, inference) = (chain.last(), chain.context.inference);
    let is = |other: &RuleInfo| rule.name == other.name;
    let members = chain.with_fellows(end);
    let in_state = |group: GroupRef<'_>, members| {
        format!("{} ({})", group.name, waiting(group, members, inference))
    };
    let with_job = |job| chain.groups().find(|&group| chain.activity(group).job == Some(job));
    let behind =
        |it| if it == end { String::new() } else { format!(" behind {}", in_state(end, members)) };
    let stuck = if chain.is_alarm() { "stuck" } else { "busy" };

    if is(&ABANDONED_LOCK) || (is(&POOL_EXHAUSTED) && chain.activity(end).wait == Wait::Pool) {
        let (queue, count) = queue_for(chain, chain.link(end.index)?)?;
        let holder = match () {
            () if !end.snapshot.is_whole() => "the holder is not shown",
            () if inference.is_served(end.index) => "the holders are at work",
            () if is(&POOL_EXHAUSTED) => "the holders are not known",
            () if !inference.candidates(end.index).is_empty() => "the holder is not known",
            () => "no goroutine appears to hold it",
        };
        return Some((format!("{queue}, and {holder}"), count));
    }
    if is(&LOCK_CONVOY) || is(&POOL_EXHAUSTED) {
        let link = chain.last_link_on(|kind| {
            if is(&LOCK_CONVOY) { kind.is_lock() } else { kind == ObjectKind::Pool }
        })?;
        let (queue, count) = queue_for(chain, link)?;
        let (holders, holder) =
            (chain.holders(link, link.holder?), chain.group(link.holder?.members.group));
        let held_by = match &holder.thing {
            Some(thing) if holder.facts.counts_thing && holder.has_role(Role::PoolSlot) => {
                counted(holders.count, thing)
            }
            _ => in_state(holder, holders),
        };
        let queue = if chain.behind() > count { link.object.label.clone() } else { queue };
        return Some((format!("{queue}, probably held by {held_by}{}", behind(holder)), count));
    }
    if is(&NO_FREE_WORKER) {
        let workers = with_job(Job::WorkItem)?;
        let blocked = chain.blocked(workers);
        let free = free_workers(workers, inference) + workers.count - blocked.count;
        let name = controller_name(workers).unwrap_or("a controller".into());
        let (all, state) = (counted(blocked.count + free, "worker"), in_state(workers, blocked));
        let subject = match free {
            0 => format!("{name} has no free worker: {all}"),
            _ => format!("{} of the {all} of {name}", number(blocked.count)),
        };
        return Some((format!("{subject} {stuck} in {state}{}", behind(workers)), workers.count));
    }
    let entry = end.entry_for(Role::Write).or(end.entry_for(Role::Call));
    let noun = match chain.activity(end).job {
        Some(Job::Finalizer) => "finalizer",
        Some(Job::EventHandler) => "informer event handler",
        Some(Job::Request) if chain.activity(end).wait == Wait::Open => "request handler",
        _ => entry?.name.as_deref()?,
    };
    let (subject, verb) = (counted(members.count, noun), agree(members.count, "is", "are"));
    // A library's helper may make the call for the program, which is what the reader knows.
    let caller =
        chain.path.iter().rev().map(|&it| chain.group(it)).find(|it| it.own_frame().is_some());
    let (name, state) = (&caller.unwrap_or(end).data.name, waiting(end, members, inference));
    chain.is_alarm().then(|| (format!("{subject} {verb} stuck in {name} ({state})"), 0))
}

/// `12 goroutines wait for a mutex of store.Cache`, and that number.
fn queue_for(chain: ChainRef<'_>, link: Link<'_>) -> Option<(String, u64)> {
    let count = chain.total(chain.waiters(link))?.count;
    let verb = agree(count, "waits", "wait");
    Some((format!("{} {verb} for {}", counted(count, "goroutine"), link.object.label), count))
}
