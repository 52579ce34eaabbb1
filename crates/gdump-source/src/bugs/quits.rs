//! A wait that lacks the quit case which its siblings have.

use std::collections::BTreeSet;

use gdump::code::{Bug, BugKind, Certainty, Operation, Reach};

use super::bug;
use crate::model::Program;
use crate::model::graph::{At, Mode, Verb};
use crate::model::slots::SlotId;
use crate::object::Object;
use crate::reader::{Case, Reader};

/// A type has few quit channels, and a function few in its scope.
const MAX_CANDIDATES: usize = 32;

/// Whether a channel is closed, and never sent on.
pub(crate) fn is_quit(program: &Program, channel: &Object) -> bool {
    channel.uses_by(program, &[Verb::Send]).is_empty()
        && !channel.uses_by(program, &[Verb::Close]).is_empty()
}

pub(crate) fn lacking(reader: &mut Reader<'_>, wait: At, cases: &[Case]) -> Vec<Bug> {
    if cases.iter().any(|it| matches!(it.operand.operation, Operation::Lock | Operation::Wait)) {
        return Vec::new();
    }
    let twins = twins(reader.program, wait, cases);
    let has_quit = cases.iter().any(|it| it.operand.is_quit);
    let mut bugs = Vec::new();
    for slot in candidates(reader.program, wait, cases) {
        let quit = reader.object(slot, false, None);
        let program = &mut *reader.program;
        let is_context = quit.is_context(program);
        let is_watched = |case: &Case| {
            quit.origins.iter().any(|it| case.object.origins.contains(it))
                || (is_context && case.operand.operation == Operation::Context)
        };
        if !(is_context || is_quit(program, &quit)) || cases.iter().any(is_watched) {
            continue;
        }
        let mut receives = program.usable(&program.slots[slot].uses);
        receives.retain(|&it| program.use_at(it).verb.is_receive());
        let is_case = |it: &&At| {
            program.funcs[it.func]
                .select_of(it.step)
                .is_some_and(|(cases, has_default)| cases.len() > 1 && !has_default)
        };
        let in_twin = receives.iter().find(|it| twins.contains(it));
        let is_unheard = !is_context
            && quit.uses_by(program, &[Verb::Receive, Verb::Range]).is_empty()
            && quit.is_contained();
        let closes = quit.uses_by(program, &[Verb::Close]);
        // A loop does not wait for the channel by which it tells others that it has ended.
        let is_own = |it: &At| {
            program.funcs[it.func].decl == program.funcs[wait.func].decl
                && program.slots[slot].is_lasting()
        };
        if closes.iter().any(is_own) {
            continue;
        }
        let closing = closes.first().copied();
        let Some(related) =
            in_twin.or(receives.iter().find(is_case)).copied().or(closing.filter(|_| is_unheard))
        else {
            continue;
        };
        let text = program.use_at(related).text.clone();
        let is_apt = is_unheard || (!has_quit && (in_twin.is_some() || is_select_or_send(cases)));
        let has_fired = is_apt
            && (is_past(reader, &closes)
                || (!is_awaited(reader, &receives)
                    && (is_unheard || has_watcher_gone(reader, &receives))));
        let certainty = if has_fired { Certainty::Likely } else { Certainty::Possible };
        let lack = bug(reader.program, BugKind::LacksQuitCase, certainty, &text, wait);
        bugs.push((
            in_twin.is_none(),
            std::cmp::Reverse(receives.len()),
            Bug { related: Some(reader.program.place(related)), ..lack },
        ));
    }
    bugs.sort_by_key(|(is_far, votes, bug)| (std::cmp::Reverse(bug.certainty), *is_far, *votes));
    bugs.into_iter().take(1).map(|(_, _, bug)| bug).collect()
}

fn is_select_or_send(cases: &[Case]) -> bool {
    cases.len() > 1 || cases.iter().any(|it| it.operand.operation == Operation::Send)
}

/// The cases of the other selects that wait on one of the same channels.
fn twins(program: &Program, wait: At, cases: &[Case]) -> BTreeSet<At> {
    let mut twins = BTreeSet::new();
    for &used in cases.iter().filter(|it| !it.operand.is_quit).flat_map(|it| &it.object.uses) {
        if let Some((others, false)) = program.funcs[used.func].select_of(used.step)
            && cases.iter().all(|it| it.at != used)
            && used != wait
        {
            twins.extend(others.iter().map(|&step| At { step, ..used }));
        }
    }
    twins
}

/// The channels and contexts that the waiting function can name: in its scope, its receiver, or
/// the struct of a channel that it waits on.
fn candidates(program: &mut Program, wait: At, cases: &[Case]) -> Vec<SlotId> {
    let scopes = std::iter::successors(Some(wait.func), |&it| program.funcs[it].parent);
    let mut slots: Vec<SlotId> = scopes
        .flat_map(|it| program.funcs[it].channels.iter().copied())
        .take(MAX_CANDIDATES)
        .collect();
    let decl = program.funcs[wait.func].decl;
    if let Some((owner, _)) = program.name_of(decl).split_once('.') {
        slots.extend(program.channels_of(program.package_of(decl), owner));
    }
    for case in cases {
        slots.extend(program.sibling_channels(program.use_at(case.at).slot));
    }
    slots.sort_unstable();
    slots.dedup();
    slots.truncate(MAX_CANDIDATES);
    slots
}

/// If nothing receives from a struct's channel, the select that serves its others has lost a case.
pub(crate) fn unserved(reader: &mut Reader<'_>, send: &Case) -> Option<Bug> {
    let operand = &send.operand;
    if operand.operation != Operation::Send
        || !operand.ends.is_empty()
        || operand.reach == Reach::Unknown
    {
        return None;
    }
    let siblings = reader.program.sibling_channels(reader.program.use_at(send.at).slot);
    let mut selects = BTreeSet::new();
    for sibling in siblings {
        let receives = reader
            .object(sibling, false, None)
            .uses_by(reader.program, &[Verb::Receive, Verb::Range]);
        let in_loops = receives.into_iter().filter(|&it| reader.program.step(it).in_loop.is_some());
        selects.extend(
            in_loops.filter_map(|it| Some(At { step: reader.program.use_at(it).select?, ..it })),
        );
    }
    let select = selects.pop_first().filter(|_| selects.is_empty())?;
    let lack = bug(reader.program, BugKind::LacksQuitCase, Certainty::Sure, &operand.text, select);
    Some(Bug { related: Some(reader.program.place(send.at)), ..lack })
}

/// Whether some goroutine still waits for the quit channel, which then has not been closed.
fn is_awaited(reader: &mut Reader<'_>, receives: &[At]) -> bool {
    receives.iter().any(|&at| {
        let select = reader.program.use_at(at).select;
        let positions = reader.stacks.positions(reader.program, at.func);
        positions.iter().any(|it| it.frame == 0 && (it.step == at.step || Some(it.step) == select))
    })
}

/// Whether some goroutine has just closed it, and is further down that function.
fn is_past(reader: &mut Reader<'_>, closes: &[At]) -> bool {
    closes.iter().any(|&at| {
        let positions = reader.stacks.positions(reader.program, at.func);
        reader.program.step(at).mode == Mode::Now && positions.iter().any(|it| it.step > at.step)
    })
}

/// Whether a goroutine that was started to watch it has gone.
fn has_watcher_gone(reader: &mut Reader<'_>, receives: &[At]) -> bool {
    receives.iter().any(|at| {
        let callers = reader.program.callers(at.func).0;
        callers.iter().any(|&it| reader.program.step(it).mode != Mode::Now)
            && reader.stacks.positions(reader.program, at.func).is_empty()
    })
}
