//! Adds to a finding what the program's source says about it, and the lines to show.

use gdump_parse::{Frame, WaitClass};

use crate::code::{End, Operand, Operation, Place, Snippet, Source};
use crate::display::short_function;
use crate::evidence::taking;
use crate::finding::{Finding, FindingKind};
use crate::names::has_word;
use crate::rules::Context;
use crate::snapshot::GroupRef;

/// The root, and the other ends.
const MAX_SNIPPETS: usize = 3;
const MAX_LISTED: usize = 3;

pub(super) fn explain(context: Context<'_>, finding: &mut Finding) {
    let snapshot = context.snapshot;
    let Some(source) = &snapshot.source else { return };
    find_makers(context, source.0.0.as_ref(), finding);
    let group = |id: &String| snapshot.group_by_id(id);
    let is_at_line =
        |it: &GroupRef<'_>| finding.look_at.as_ref().is_some_and(|at| it.frames.contains(at));
    let mut groups = finding.root_groups.iter().chain(&finding.groups).filter_map(group);
    let Some(root) = groups.clone().find(is_at_line).or(groups.next()) else { return };
    let shown =
        finding.look_at.as_ref().and_then(|at| root.frames.iter().position(|frame| frame == at));
    if let Some(statement) = shown.and_then(|frame| root.statement(frame)) {
        let label = if finding.kind == FindingKind::Crash && statement.waits.is_empty() {
            "it fails here"
        } else {
            "it waits here"
        };
        show(finding, &statement.place, label);
    }
    if !root.idle {
        describe_wait(root, finding);
    }
    let graph = &context.inference.graph;
    let steps: Vec<GroupRef<'_>> =
        finding.chain.iter().filter_map(|step| group(step.group.as_ref()?)).collect();
    for &waiter in
        [root].iter().filter(|_| steps.is_empty()).chain(steps.iter().rev()).take(MAX_LISTED + 1)
    {
        let holder = graph.blocker(waiter.index).map(|it| snapshot.group(it));
        match (holder, waiter.operands()) {
            (Some(holder), [operand]) => describe_link(waiter, operand, holder, finding),
            (None, [operand]) => describe_lost_unlock(operand, finding),
            _ => {}
        }
    }
}

fn show(finding: &mut Finding, place: &Place, label: &str) {
    let is_shown = |it: &Snippet| (&it.path, it.line) == (&place.snippet.path, place.snippet.line);
    if finding.code.len() < MAX_SNIPPETS && !finding.code.iter().any(is_shown) {
        finding.code.push(Snippet { label: label.to_owned(), ..place.snippet.clone() });
    }
}

fn say(finding: &mut Finding, line: String) {
    if !finding.evidence.contains(&line) {
        finding.evidence.push(line);
    }
}

/// `search.go:41`.
fn at(place: &Place, line: u32) -> String {
    format!("{}:{line}", place.snippet.path.rsplit('/').next().unwrap_or_default())
}

fn list(places: &[&Place]) -> String {
    let named = places
        .iter()
        .take(MAX_LISTED)
        .map(|it| format!("{} ({})", it.function, at(it, it.snippet.line)));
    let more = if places.len() > MAX_LISTED { ", ..." } else { "" };
    named.collect::<Vec<_>>().join(", ") + more
}

fn describe_wait(group: GroupRef<'_>, finding: &mut Finding) {
    let Some(statement) = group.statement(group.facts.site) else { return };
    let who = &statement.place.function;
    match &statement.waits[..] {
        [] | [Operand { operation: Operation::Lock, .. }] => {}
        [Operand { operation: Operation::DrainTimer, text, .. }] => {
            say(
                finding,
                format!(
                    "{who} drains {text} after Stop, which waits for ever if the value was already taken"
                ),
            );
        }
        [operand] => {
            let capacity = match operand.capacity.as_deref() {
                Some("0") => ", which is unbuffered".into(),
                Some(size) => format!(", which has room for {size}"),
                None => String::new(),
            };
            let manner = if statement.is_in_loop { " in a loop" } else { " once" };
            let text = &operand.text;
            say(
                finding,
                match operand.operation {
                    Operation::Send => format!("{who} sends{manner} on {text}{capacity}"),
                    _ => format!("{who} waits for {}", case(operand)),
                },
            );
            describe_ends(group, operand, finding);
        }
        cases => {
            let listed: Vec<String> = cases.iter().map(case).collect();
            let has = |operation| cases.iter().any(|it| it.operation == operation);
            let exits = match (has(Operation::Timer), has(Operation::Context)) {
                (false, false) => "; no timer or context can end it",
                (false, true) => "; no timer can end it",
                _ => "",
            };
            say(finding, format!("{who} selects on {}{exits}", listed.join(", ")));
            for operand in cases.iter().filter(|_| group.without_counterpart().is_some()) {
                describe_ends(group, operand, finding);
            }
        }
    }
}

fn case(operand: &Operand) -> String {
    let text = &operand.text;
    match operand.operation {
        Operation::Send => format!("a send on {text}"),
        Operation::Timer | Operation::DrainTimer => format!("the timer {text}"),
        Operation::Receive => format!("a receive from {text}"),
        _ => text.clone(),
    }
}

fn describe_ends(group: GroupRef<'_>, operand: &Operand, finding: &mut Finding) {
    let (role, label) = match operand.operation {
        Operation::Send => ("received from", "it is received here"),
        Operation::Receive => ("sent on or closed", "it is sent on or closed here"),
        Operation::Wait if group.class == WaitClass::Cond => {
            ("signalled", "Signal or Broadcast is called here")
        }
        Operation::Wait => ("marked done", "Done is called here"),
        _ => return,
    };
    let text = &operand.text;
    let Some(first) = operand.ends.first() else {
        if operand.has_all_ends {
            say(finding, format!("{text} is never {role}"));
        }
        return;
    };
    let is_occupied = |end: &End| {
        group.snapshot.groups().any(|other| other != group && other.is_in(&end.body, group))
    };
    let state = if group.without_counterpart().is_some() && operand.local_to.is_some() {
        ", and the goroutine that would do so has left that code"
    } else if group.snapshot.is_whole() && !operand.ends.iter().any(is_occupied) {
        ", and no goroutine is there now"
    } else {
        ""
    };
    let places: Vec<&Place> = operand.ends.iter().map(|end| &end.place).collect();
    let only = if operand.has_all_ends { "only " } else { "" };
    let returns: Vec<String> =
        first.returns.iter().take(MAX_LISTED).map(|&line| at(&first.place, line)).collect();
    let exit = if state.is_empty() || returns.is_empty() {
        String::new()
    } else {
        format!("; it can return at {}", returns.join(", "))
    };
    say(finding, format!("{text} is {role} {only}in {}{state}{exit}", list(&places)));
    show(finding, &first.place, label);
}

fn describe_link(
    waiter: GroupRef<'_>,
    operand: &Operand,
    holder: GroupRef<'_>,
    finding: &mut Finding,
) {
    if let (Some(lock), Some((frame, held))) = (&operand.lock, taking(holder, waiter))
        && let Some(statement) = holder.statement(frame)
    {
        let how = if held.is_read { " for reading" } else { "" };
        let who = short_function(holder.frames[frame].function());
        say(
            finding,
            format!("{who} has held {}{how} since {}", lock.name, at(&statement.place, held.line)),
        );
    }
    if let Some(statement) = waiter.statement(waiter.facts.site) {
        show(finding, &statement.place, "others wait here");
    }
}

fn describe_lost_unlock(operand: &Operand, finding: &mut Finding) {
    let (Some(lock), Some(first)) = (&operand.lock, operand.unlock_skipped_at.first()) else {
        return;
    };
    let places: Vec<&Place> = operand.unlock_skipped_at.iter().collect();
    say(finding, format!("{} is still locked on a return from {}", lock.name, list(&places)));
    show(finding, first, "it returns here without unlocking");
}

/// For a leaked object that no stack leads back to, lists the program's calls that make one.
fn find_makers(context: Context<'_>, source: &dyn Source, finding: &mut Finding) {
    let first = finding.groups.first().and_then(|id| context.snapshot.group_by_id(id));
    let Some(thing) = first.and_then(GroupRef::known_thing).filter(|it| !it.made_by.is_empty())
    else {
        return;
    };
    let is_traced =
        finding.look_at.as_ref().is_some_and(|_| first.is_some_and(|it| it.own_frame().is_some()));
    if finding.kind != FindingKind::Leak || !finding.is_alarm() || is_traced {
        return;
    }
    let mut calls = source.calls(&thing.made_by);
    // What runs once cannot leak steadily.
    calls.sort_by_key(|it| has_word(&it.function, &["main", "new", "setup", "init"]));
    if let Some(first) = calls.first() {
        say(
            finding,
            format!("the program makes them in {}", list(&calls.iter().collect::<Vec<_>>())),
        );
        show(finding, first, "one is made here");
        finding.look_at = Some(Frame::at(&first.function, &first.snippet.path, first.snippet.line));
    }
}
