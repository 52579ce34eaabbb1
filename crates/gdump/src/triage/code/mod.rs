//! Adds to a finding what the program's source says: the bug, the wait and its other end.

mod waits;
mod words;

use std::cmp::Reverse;

use gdump_parse::{Frame, WaitClass};

use crate::code::{Bug, BugKind, Certainty, Duty, Exit, Place, Snippet, Source, Wait};
use crate::finding::{Finding, FindingKind};
use crate::rules::Context;
use crate::snapshot::GroupRef;

/// The bug, the wait, the other end, and one other bug.
const MAX_SNIPPETS: usize = 4;
const MAX_LISTED: usize = 3;

/// A bug, and the group whose wait it explains.
struct Cause<'a> {
    bug: Bug,
    waiter: GroupRef<'a>,
}

pub(super) fn explain(context: Context<'_>, finding: &mut Finding) {
    let snapshot = context.snapshot;
    let Some(source) = &snapshot.source else { return words::suggest_source(finding) };
    let source = source.0.0.as_ref();
    let group = |id: &String| snapshot.group_by_id(id);
    let is_at_line =
        |it: &GroupRef<'_>| finding.look_at.as_ref().is_some_and(|at| it.frames.contains(at));
    let ids = finding.root_groups.iter().chain(&finding.candidate_groups).chain(&finding.groups);
    let Some(root) =
        ids.clone().filter_map(group).find(is_at_line).or(ids.filter_map(group).next())
    else {
        return;
    };
    let line = finding.look_at.as_ref().and_then(|frame| source.place(frame));
    let is_crash = finding.rule == "crash";

    let mut causes = if is_crash || finding.kind == FindingKind::Pressure {
        Vec::new()
    } else {
        causes(context, finding, root)
    };
    causes.extend(unstopped(source, finding, root));
    causes.sort_by_key(|it| Reverse(it.bug.certainty));
    // A note may be about a healthy process, in which only a sure bug is worth a title.
    let least = if finding.is_alarm() { Certainty::Likely } else { Certainty::Sure };
    let is_named =
        finding.is_of_weight() && causes.first().is_some_and(|it| it.bug.certainty >= least);
    let waiter = causes.first().filter(|_| is_named).map_or(root, |it| it.waiter);
    if is_named {
        name(finding, &causes[0], context);
    }
    let is_waiting = |place: &Place| root.frames.contains(&place.frame);
    if let Some(place) = line.as_ref().filter(|_| !is_named) {
        let label = match () {
            () if is_crash => "it fails here",
            () if is_waiting(place) => waits::caption(root, place),
            () => "it is started here",
        };
        show(finding, place, label);
    }
    if !is_crash {
        waits::describe(context, waiter, source, finding);
    }
    waits::show_other_end(context, waiter, finding);
    if let Some(Cause { bug, .. }) = causes.first().filter(|_| is_named) {
        bug.related.iter().for_each(|place| show(finding, place, words::related_caption(bug)));
    }
    if finding.is_of_weight() {
        mention(finding, &causes[usize::from(is_named)..], is_named);
    }
}

/// The bugs that would explain a finding's waits, from the cause outwards.
fn causes<'a>(context: Context<'a>, finding: &Finding, root: GroupRef<'a>) -> Vec<Cause<'a>> {
    let (snapshot, inference) = (context.snapshot, context.inference);
    let on_chain = finding.chain.iter().rev().filter_map(|step| step.group.as_ref());
    let fellows =
        finding.groups.iter().filter(|_| finding.kind == FindingKind::Leak).take(MAX_SNIPPETS * 2);
    let mut groups = vec![root];
    for group in on_chain.chain(fellows).filter_map(|id| snapshot.group_by_id(id)) {
        groups.extend((!groups.contains(&group)).then_some(group));
    }
    let mut causes = Vec::new();
    for &waiter in &groups {
        let blocker = inference.graph.blocker(waiter.index).map(|it| snapshot.group(it));
        let party = blocker.and_then(|it| waiter.party(it));
        let is_in_cycle = inference
            .graph
            .path_from(waiter.index)
            .any(|it| inference.graph.blocker(it) == Some(waiter.index));
        // What the source has found alive explains the wait better than a path that may have been taken.
        let most = |bug: &Bug| {
            if party.is_some() && bug.kind != BugKind::LacksQuitCase {
                Certainty::Possible
            } else {
                Certainty::Sure
            }
        };
        causes.extend(waiter.bugs().map(|bug| Cause {
            bug: Bug { certainty: bug.certainty.min(most(bug)), ..bug.clone() },
            waiter,
        }));
        let (Some(blocker), Some(party), Some(operand)) = (blocker, party, waiter.awaited().next())
        else {
            continue;
        };
        let kind = match &party.deferred {
            _ if waiter.class == WaitClass::Lock => BugKind::HeldAcrossWait,
            // A worker is meant to call Done last.
            Some(_) if waiter.class == WaitClass::WaitGroup && blocker != waiter => continue,
            Some(_) if is_in_cycle => BugKind::PendingDefer,
            // A WaitGroup that counts jobs waits for a turn of the worker's loop, not for its end.
            None if is_in_cycle && blocker.party(waiter).is_some_and(|it| it.is_in_loop) => {
                let jumps = blocker
                    .bugs()
                    .filter(|it| matches!(it.kind, BugKind::Skips(Duty::Done, Exit::Jump(_))));
                let likely = |bug: &Bug| Bug { certainty: Certainty::Likely, ..bug.clone() };
                causes.extend(jumps.map(|it| Cause { bug: likely(it), waiter: blocker }));
                continue;
            }
            None if is_in_cycle && blocker.class == WaitClass::WaitGroup => {
                let wait = blocker
                    .wait_in_source()
                    .filter(|it| it.place.frame.function() == party.place.frame.function());
                let early = |wait: &Wait| Bug {
                    kind: BugKind::WaitsTooEarly,
                    certainty: Certainty::Likely,
                    object: operand.text.clone(),
                    place: wait.place.clone(),
                    related: Some(party.place.clone()),
                };
                causes.extend(wait.map(|it| Cause { bug: early(it), waiter }));
                continue;
            }
            _ => continue,
        };
        // A holder that is itself waiting for another goroutine is one more victim.
        let is_the_end =
            inference.graph.blocker(blocker.index).is_none() && blocker.class != WaitClass::Lock;
        let is_at_fault =
            is_in_cycle || (is_the_end && !inference.activity(blocker).wait.is_at_work());
        let bug = Bug {
            kind,
            certainty: match kind {
                BugKind::PendingDefer => Certainty::Sure,
                _ if is_at_fault && party.is_certain && (is_in_cycle || !party.was_handed_it) => {
                    Certainty::Likely
                }
                _ => Certainty::Possible,
            },
            object: if kind == BugKind::PendingDefer {
                operand.text.clone()
            } else {
                operand.name.clone().unwrap_or(operand.text.clone())
            },
            place: party.deferred.clone().unwrap_or(party.place.clone()),
            related: party
                .deferred
                .as_ref()
                .map(|_| party.place.clone())
                .filter(|_| kind == BugKind::HeldAcrossWait),
        };
        causes.push(Cause { bug, waiter: blocker });
    }
    causes
}

/// For a leaked library object, the program's calls that make one and do not stop it.
fn unstopped<'a>(source: &dyn Source, finding: &Finding, root: GroupRef<'a>) -> Vec<Cause<'a>> {
    let first = finding.groups.first().and_then(|id| root.snapshot.group_by_id(id)).unwrap_or(root);
    let is_leak = finding.kind == FindingKind::Leak && finding.is_alarm();
    let Some(thing) = first.known_thing().filter(|it| is_leak && !it.made_by.is_empty()) else {
        return Vec::new();
    };
    let mut bugs = source.unstopped(&thing.made_by);
    // The stacks may show which function has made them.
    if let Some(own) = first.own_frame().and_then(|it| source.place(it)) {
        bugs.retain(|bug| bug.place.function == own.function);
    }
    bugs.into_iter().map(|bug| Cause { bug, waiter: first }).collect()
}

/// Makes the bug the finding's title, line and advice. What the dump has shown becomes evidence.
fn name(finding: &mut Finding, cause: &Cause<'_>, context: Context<'_>) {
    let bug = &cause.bug;
    let symptom = std::mem::replace(&mut finding.title, words::title(bug, cause.waiter, context));
    finding.evidence.insert(0, symptom);
    finding.bug = Some(words::kind(bug.kind));
    // The catalog knows a library's own cure.
    if !matches!(bug.kind, BugKind::Skips(Duty::Stop, _)) {
        finding.advice = words::advice(bug, cause.waiter);
    }
    let is_the_wait = |frame: &&Frame| {
        frame.file() == bug.place.frame.file() && frame.line() == bug.place.frame.line()
    };
    finding.look_at =
        Some(cause.waiter.frames.iter().find(is_the_wait).unwrap_or(&bug.place.frame).clone());
    show(finding, &bug.place, &words::caption(bug));
}

/// Lists the other paths that could explain it, and shows the likeliest if none was named.
fn mention(finding: &mut Finding, others: &[Cause<'_>], is_named: bool) {
    let least = others
        .first()
        .map(|it| it.bug.certainty)
        .filter(|&it| !is_named || it >= Certainty::Likely);
    let bugs: Vec<&Cause<'_>> =
        others.iter().filter(|it| Some(it.bug.certainty) == least).collect();
    let Some(first) = bugs.first() else { return };
    let places: Vec<&Place> = bugs.iter().map(|it| &it.bug.place).collect();
    if is_named {
        say(finding, format!("the cause could also be in {}", list(&places)));
    } else {
        say(
            finding,
            format!(
                "a possible cause: {} ({})",
                words::fact(&first.bug, first.waiter),
                at(&first.bug.place)
            ),
        );
        places
            .get(1)
            .into_iter()
            .for_each(|_| say(finding, format!("others are in {}", list(&places[1..]))));
    }
    show(finding, &first.bug.place, &words::caption(&first.bug));
    finding.look_at.get_or_insert_with(|| first.bug.place.frame.clone());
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
fn at(place: &Place) -> String {
    format!("{}:{}", place.snippet.path.rsplit('/').next().unwrap_or_default(), place.snippet.line)
}

fn list(places: &[&Place]) -> String {
    let named = places.iter().take(MAX_LISTED).map(|it| format!("{} ({})", words::who(it), at(it)));
    let more = if places.len() > MAX_LISTED { " and more" } else { "" };
    named.collect::<Vec<_>>().join(", ") + more
}
