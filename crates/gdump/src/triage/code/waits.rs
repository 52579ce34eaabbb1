//! Says what a goroutine waits on, and where the other end of that is.

use gdump_parse::WaitClass;

use super::words::who;
use super::{MAX_LISTED, at, list, say, show};
use crate::code::{Operand, Operation, Place, Reach, Source};
use crate::finding::Finding;
use crate::rules::Context;
use crate::snapshot::GroupRef;

/// The caption of a line on a group's stack.
pub(super) fn caption(group: GroupRef<'_>, place: &Place) -> &'static str {
    let is_the_wait = group.frames.get(group.wanting_frame()) == Some(&place.frame);
    match group.class {
        WaitClass::Running => "it is running here",
        _ if is_the_wait => "it waits here",
        _ => "it waits in this call",
    }
}

/// Shows the line at which a group waits, and says what it waits on.
pub(super) fn describe(
    context: Context<'_>,
    group: GroupRef<'_>,
    source: &dyn Source,
    finding: &mut Finding,
) {
    let (graph, snapshot) = (&context.inference.graph, context.snapshot);
    let waiters: Vec<GroupRef<'_>> =
        finding.chain.iter().filter_map(|it| snapshot.group_by_id(it.group.as_ref()?)).collect();
    for waiter in
        waiters.into_iter().rev().take(MAX_LISTED).filter(|it| it.class == WaitClass::Lock)
    {
        let party = graph.blocker(waiter.index).and_then(|it| waiter.party(snapshot.group(it)));
        if let (Some(party), [lock]) = (party.filter(|it| it.is_certain), waiter.operands()) {
            let name = lock.name.as_ref().unwrap_or(&lock.text);
            say(
                finding,
                format!("{} has held {name} since {}", who(&party.place), at(&party.place)),
            );
        }
    }
    let Some(wait) = group.wait_in_source() else {
        let own = group
            .own_frame()
            .filter(|it| group.frames.contains(it))
            .and_then(|it| source.place(it));
        return own.iter().for_each(|place| show(finding, place, caption(group, place)));
    };
    show(finding, &wait.place, "it waits here");
    let who = who(&wait.place);
    let line = match &wait.operands[..] {
        [] | [Operand { operation: Operation::Lock, .. }] => return,
        [Operand { operation: Operation::DrainTimer, text, .. }] => {
            format!(
                "{who} drains {text} after Stop, which waits for ever if the value was already taken"
            )
        }
        [Operand { operation: Operation::Send, text, capacity, .. }] => {
            let capacity = match capacity.as_deref() {
                Some("0") => ", which is unbuffered".into(),
                Some(size) => format!(", which has room for {size}"),
                None => String::new(),
            };
            format!(
                "{who} sends {}on {text}{capacity}",
                if wait.is_in_loop { "in a loop " } else { "" }
            )
        }
        [only] => format!("{who} waits for {}", case(only)),
        cases => {
            let listed: Vec<String> = cases.iter().map(case).collect();
            let exits =
                if group.is_on_a_timer() == Some(false) { "; no timer can end it" } else { "" };
            format!("{who} selects on {}{exits}", listed.join(", "))
        }
    };
    say(finding, line);
    for operand in group.awaited().take(2) {
        describe_ends(group, operand, finding);
    }
}

fn case(operand: &Operand) -> String {
    let text = &operand.text;
    match operand.operation {
        Operation::Send => format!("a send on {text}"),
        Operation::Timer | Operation::DrainTimer if !text.ends_with(".Done()") => {
            format!("the timer {text}")
        }
        Operation::Receive => format!("a receive from {text}"),
        _ => text.clone(),
    }
}

/// What the other end does, as a participle.
fn role(group: GroupRef<'_>, operand: &Operand) -> &'static str {
    match operand.operation {
        Operation::Send => "received from",
        Operation::Context => "cancelled",
        Operation::Wait if group.class == WaitClass::Cond => "signalled",
        Operation::Wait => "marked done",
        _ if operand.is_quit => "closed",
        _ => "sent on or closed",
    }
}

fn describe_ends(group: GroupRef<'_>, operand: &Operand, finding: &mut Finding) {
    if operand.ends.is_empty() {
        return;
    }
    let is_known = operand.reach > Reach::Unknown;
    let state = match () {
        () if group.without_counterpart().is_some() => ", and no goroutine can get there any more",
        () if is_known && group.snapshot.is_whole() && operand.parties.is_empty() => {
            ", and no goroutine is on its way there"
        }
        () => "",
    };
    let (places, only) = (Vec::from_iter(&operand.ends), if is_known { "only " } else { "" });
    say(
        finding,
        format!(
            "{} is {} {only}in {}{state}",
            operand.text.trim_end_matches(".Done()"),
            role(group, operand),
            list(&places)
        ),
    );
}

/// Shows where the wait would be ended, or where others wait behind it.
pub(super) fn show_other_end(context: Context<'_>, group: GroupRef<'_>, finding: &mut Finding) {
    let (graph, snapshot) = (&context.inference.graph, context.snapshot);
    let steps =
        finding.chain.iter().rev().filter_map(|step| snapshot.group_by_id(step.group.as_ref()?));
    let behind = steps
        .filter(|it| graph.blocker(it.index) == Some(group.index))
        .find_map(|it| Some((it, it.wait_in_source()?)));
    if let Some(operand) = group.awaited().find(|it| !it.ends.is_empty()) {
        let place = operand.parties.first().map_or(&operand.ends[0], |party| &party.place);
        let label = match operand.operation {
            Operation::Wait if group.class == WaitClass::Cond => {
                "Signal or Broadcast is called here".into()
            }
            Operation::Wait => "Done is called here".into(),
            _ => format!("it is {} here", role(group, operand)),
        };
        show(finding, place, &label);
    }
    // The bug's own lines need the room more.
    if let Some((other, wait)) = behind.filter(|_| finding.bug.is_none() || finding.code.len() < 3)
    {
        let label = if graph.blocker(group.index) == Some(other.index) {
            "the other half of the deadlock waits here"
        } else if graph.path_from(group.index).any(|it| it == other.index) {
            "another part of the deadlock waits here"
        } else {
            "others wait here"
        };
        show(finding, &wait.place, label);
    }
}
