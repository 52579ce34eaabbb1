//! Why nobody sends on a channel, closes it or receives from it.

use gdump::code::{Bug, BugKind, Certainty, Duty, Exit, Reach};

use super::replies::{is_made_for, repeats, takes_one};
use super::{bug, nobody};
use crate::ends::Ends;
use crate::model::Program;
use crate::model::graph::{At, ENTRY, FuncId, Op, StepId, Verb};
use crate::model::slots::Made;
use crate::object::Object;
use crate::paths::{Debt, Skip, Walk, owing_from};

/// `verb` says whether the receiver goes on until the channel is closed.
pub(super) fn of_receiver(
    program: &mut Program,
    channel: &Object,
    ends: &Ends,
    verb: Verb,
) -> Vec<Bug> {
    let (sends, closes) =
        (channel.uses_by(program, &[Verb::Send]), channel.uses_by(program, &[Verb::Close]));
    if ends.uses.is_empty() {
        let duty = if verb == Verb::Range { Duty::Close } else { Duty::Send };
        return Vec::from_iter(unclosed(program, channel, duty, ends.reach));
    }
    let mut bugs = Vec::new();
    if verb == Verb::Range && closes.is_empty() {
        // A loop that serves for good needs no close, so it is a fault only once its senders are gone.
        let certainty =
            if ends.parties.is_empty() { Certainty::Likely } else { Certainty::Possible };
        bugs.extend(
            unclosed(program, channel, Duty::Close, ends.reach)
                .map(|it| Bug { certainty: it.certainty.min(certainty), ..it }),
        );
    }
    let is_dropped =
        |&send: &At| program.funcs[send.func].select_of(send.step).is_some_and(|it| it.1);
    if let Some(make) = unbuffered_make(program, channel)
        .filter(|_| !sends.is_empty() && sends.iter().all(is_dropped))
    {
        let wakeup = bug(program, BugKind::UnbufferedWakeup, Certainty::Likely, "", make);
        bugs.push(Bug { related: Some(program.place(sends[0])), ..wakeup });
    }

    let (owed, duty) = if verb == Verb::Range || sends.is_empty() {
        (&closes, Duty::Close)
    } else {
        (&ends.uses, Duty::Send)
    };
    let is_for_one_call = is_for_one_call(program, channel);
    // A stream of values owes no single one.
    if duty == Duty::Send
        && channel.uses_by(program, &[Verb::Receive]).iter().any(|&it| repeats(program, it))
    {
        return bugs;
    }
    let takes_one = takes_one(program, channel);
    let mut funcs: Vec<At> = owed.clone();
    funcs.dedup_by_key(|it| it.func);
    for end in funcs {
        let is_started = program.is_started(end.func);
        if is_for_one_call || (is_started && duty == Duty::Close) {
            let duty = if program.use_at(end).verb == Verb::Close { Duty::Close } else { duty };
            bugs.extend(skipped_by(program, channel, ends, end, duty, takes_one));
        }
    }
    bugs
}

/// That nothing closes it, with the line at which the other channels of its struct are closed.
fn unclosed(program: &mut Program, channel: &Object, duty: Duty, reach: Reach) -> Option<Bug> {
    let bug = nobody(program, channel, duty, reach)?;
    let siblings = channel
        .origins
        .iter()
        .find_map(|&it| Some(program.sibling_channels(it)).filter(|it| !it.is_empty()));
    let mut closes = Vec::new();
    for sibling in siblings.unwrap_or_default() {
        closes.extend(Object::plain(program, sibling).uses_by(program, &[Verb::Close]));
    }
    let likeliest =
        closes.iter().max_by_key(|close| closes.iter().filter(|it| it.func == close.func).count());
    Some(Bug { related: likeliest.map(|&it| program.place(it)), ..bug })
}

pub(super) fn of_sender(program: &mut Program, channel: &Object, ends: &Ends) -> Vec<Bug> {
    let mut bugs = Vec::from_iter(
        nobody(program, channel, Duty::Receive, ends.reach).filter(|_| ends.uses.is_empty()),
    );
    if ends.reach == Reach::Services && ends.parties.is_empty() {
        bugs.extend(ends.uses.iter().flat_map(|&receive| returns_of_loop(program, receive)));
    }
    let Some(make) = unbuffered_make(program, channel) else { return bugs };
    // Room for one value helps only if a few are sent, to a reader that need not stay.
    let is_streamed = ends.uses.iter().any(|&it| {
        let used = program.use_at(it);
        used.verb == Verb::Range && used.select.is_none() && !is_made_for(program, channel, it)
    });
    let sends = channel.uses_by(program, &[Verb::Send]);
    let is_once = sends.iter().all(|&it| !repeats(program, it));
    let is_for_one_call = is_for_one_call(program, channel);
    if ends.uses.is_empty()
        || is_streamed
        || !(is_once || is_for_one_call)
        || ends.reach == Reach::Unknown && !is_for_one_call
    {
        return bugs;
    }
    let leaving = ends.uses.iter().find(|it| {
        program.funcs[it.func]
            .select_of(it.step)
            .is_some_and(|(cases, has_default)| cases.len() > 1 || has_default)
    });
    let is_by_helpers = sends.iter().all(|it| program.is_started(it.func));
    let is_abandoned = ends.parties.iter().all(|it| {
        sends.iter().any(|send| program.place(*send).frame.function() == it.place.frame.function())
    });
    let is_served = ends.uses.iter().all(|&it| repeats(program, it)) && !is_for_one_call;
    let certainty = match () {
        () if is_served => return bugs,
        () if is_once
            && ((is_for_one_call && (leaving.is_some() || is_abandoned))
                || (is_by_helpers && ends.parties.is_empty())) =>
        {
            Certainty::Likely
        }
        () => Certainty::Possible,
    };
    let reader = *leaving.unwrap_or(&ends.uses[0]);
    bugs.push(Bug {
        related: Some(program.place(reader)),
        ..bug(program, BugKind::UnbufferedReply, certainty, "", make)
    });
    bugs
}

/// The ways by which a loop that has gone can leave, other than on being told to.
fn returns_of_loop(program: &Program, receive: At) -> Vec<Bug> {
    let (func, text) = (&program.funcs[receive.func], &program.use_at(receive).text);
    let is_told = |step: StepId| {
        func.guards(step).next().is_none_or(|it| {
            it.as_use().is_some() || it.as_branch().is_some_and(|it| it.condition == "ok")
        })
    };
    let mut returns: Vec<StepId> = (0..func.steps.len())
        .filter(|&it| func.steps[it].is_exit() && func.steps[it].in_loop.is_some())
        .collect();
    returns.retain(|&it| !is_told(it));
    let certainty = if returns.len() == 1 { Certainty::Likely } else { Certainty::Possible };
    let kind = BugKind::Skips(Duty::Receive, Exit::Return);
    returns
        .into_iter()
        .map(|step| bug(program, kind, certainty, text, At { step, ..receive }))
        .collect()
}

fn unbuffered_make(program: &Program, channel: &Object) -> Option<At> {
    let mut makes = channel
        .makes(program)
        .filter_map(|(at, it)| if let Made::Channel(size) = it { Some((at, size)) } else { None });
    makes.find(|(_, size)| *size == "0").map(|(at, _)| at)
}

/// Whether the function that makes it also waits on it, as for a reply.
fn is_for_one_call(program: &Program, channel: &Object) -> bool {
    let decl = |at: &At| program.funcs[at.func].decl;
    let receives = channel.uses_by(program, &[Verb::Receive, Verb::Range]);
    channel.is_local(program)
        || channel.makes(program).any(|(make, _)| receives.iter().any(|it| decl(it) == decl(&make)))
}

/// The paths through a function that sends or closes, on which it does neither.
fn skipped_by(
    program: &Program,
    channel: &Object,
    ends: &Ends,
    end: At,
    duty: Duty,
    takes_one: bool,
) -> Vec<Bug> {
    let (func, used) = (&program.funcs[end.func], program.use_at(end));
    let since = used.base.map_or(ENTRY, |(_, step)| step);
    let is_owed = |(step, used): &(&StepId, &At)| {
        duty == Duty::Send
            || program.use_at(**used).verb == Verb::Close
            || (takes_one && func.steps[**step].in_loop.is_none())
    };
    let mut paying: Vec<StepId> =
        ends.doers[&end.func].iter().filter(is_owed).map(|(&step, _)| step).collect();
    // A select gives the send its chance, and whoever is handed the message can still reply.
    paying.extend(paying.clone().into_iter().filter_map(|it| func.steps[it].as_use()?.select));
    let message = used
        .base
        .map(|(slot, _)| slot)
        .filter(|slot| !channel.slots.contains(slot) && since != ENTRY);
    paying.extend((since..func.steps.len()).filter(|&it| match &func.steps[it].op {
        Op::Call(_, args) => message.is_some() && args.contains(&message),
        Op::Use(it) => it.verb == Verb::Share && (Some(it.slot) == message || it.slot == used.slot),
        _ => false,
    }));
    let walk = Walk::of(func, &owing_from(since, paying));
    let is_maker = channel.makes(program).any(|(make, _)| make.func == end.func);
    let bug = |skip: &Skip| {
        let certainty = match () {
            () if is_maker || is_excused(program, end.func, skip, &used.text) => {
                Certainty::Possible
            }
            () if channel.is_local(program)
                && ends.doers.len() <= 2
                && ends.reach == Reach::Parties =>
            {
                Certainty::Sure
            }
            () if (ends.parties.is_empty() || message.is_some())
                && ends.uses.iter().all(|it| it.func == end.func) =>
            {
                Certainty::Likely
            }
            () => Certainty::Possible,
        };
        skip.bug(
            program,
            end.func,
            &Debt { duty, object: &used.text, paid_at: Some(end.step), certainty },
        )
    };
    walk.skips.iter().map(bug).collect()
}

/// Whether a path leaves because it was told to stop, or has nobody to answer.
fn is_excused(program: &Program, func: FuncId, skip: &Skip, text: &str) -> bool {
    program.funcs[func].guards(skip.at).next().is_some_and(|guard| match &guard.op {
        Op::Branch(it) => it.condition == "ok" || it.condition.contains(text) || it.is_correlated,
        Op::Use(it) => it.verb.is_receive(),
        _ => false,
    })
}
