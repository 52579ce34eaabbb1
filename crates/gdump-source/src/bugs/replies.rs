//! Tells a channel that carries one reply from one that carries a stream.

use crate::model::Program;
use crate::model::graph::{At, FuncId, Mode, Step, StepId, Verb};
use crate::object::Object;
use crate::paths::doers;

/// How many calls up a sender is followed, to see whether it runs more than once.
const SENDER_DEPTH: usize = 3;

/// The verb of a use. `v, ok := <-ch` awaits a close, unless it takes the one reply of one sender.
pub(crate) fn verb_of(program: &mut Program, channel: &Object, at: At) -> Verb {
    if !is_made_for(program, channel, at) {
        return program.use_at(at).verb;
    }
    let (sends, is_local) = (channel.uses_by(program, &[Verb::Send]), channel.is_local(program));
    // Of plain calls in a row often only one sends, as a check does when it fails.
    if is_local && is_called_twice(program, channel, &sends, |step| step.mode == Mode::Go) {
        return Verb::Range;
    }
    let is_one_of_many = |send: &At| {
        repeats(program, *send) || runs_again(program, send.func, at, is_local, SENDER_DEPTH)
    };
    if sends.iter().any(is_one_of_many) { Verb::Range } else { Verb::Receive }
}

/// Whether all that reads a channel is one `v, ok := <-ch`, which a send ends as well as a close.
pub(super) fn takes_one(program: &mut Program, channel: &Object) -> bool {
    let [receive] = channel.uses_by(program, &[Verb::Receive, Verb::Range])[..] else {
        return false;
    };
    if !program.use_at(receive).has_ok || repeats(program, receive) {
        return false;
    }
    if is_made_for(program, channel, receive) {
        return true;
    }
    // A function that is passed or returned can be called any number of times.
    let (calls, _) = program.callers(receive.func);
    channel.is_local(program)
        && !calls.is_empty()
        && calls.iter().all(|&it| program.step(it).mode != Mode::Passed)
        && !is_called_twice(program, channel, &[receive], |step| step.as_use().is_none())
}

/// Whether one call that leads to these uses can follow another, with no new channel made between.
fn is_called_twice(
    program: &mut Program,
    channel: &Object,
    uses: &[At],
    counts: fn(&Step) -> bool,
) -> bool {
    for (id, steps) in doers(program, channel, uses) {
        let func = &program.funcs[id];
        let calls: Vec<StepId> = steps.into_keys().filter(|&it| counts(&func.steps[it])).collect();
        let after = Vec::from_iter(calls.iter().flat_map(|&it| &func.steps[it].next).copied());
        let makes = channel.makes(program).filter(|(make, _)| make.func == id);
        let is_reached = func.reachable_before(&after, &Vec::from_iter(makes.map(|it| it.0.step)));
        if calls.iter().any(|&it| is_reached[it]) {
            return true;
        }
    }
    false
}

/// Whether a use is `v, ok := <-ch`, and has a new channel each time.
pub(super) fn is_made_for(program: &mut Program, channel: &Object, receive: At) -> bool {
    if !program.use_at(receive).has_ok {
        return false;
    }
    let makes: Vec<At> = channel.makes(program).map(|(make, _)| make).collect();
    makes.into_iter().any(|make| {
        let steps =
            if make.func == receive.func { vec![make] } else { program.callers(make.func).0 };
        steps.iter().any(|&it| are_in_one_turn(program, it, receive))
    })
}

fn are_in_one_turn(program: &Program, a: At, b: At) -> bool {
    a.func == b.func && program.step(a).in_loop == program.step(b).in_loop
}

/// Whether a function can run several times for one receive, as a callback or a recursive one can.
fn runs_again(
    program: &mut Program,
    func: FuncId,
    receive: At,
    is_local: bool,
    depth: usize,
) -> bool {
    if func == receive.func || depth == 0 {
        return false;
    }
    let (calls, _) = program.callers(func);
    calls.iter().any(|&call| {
        // A server's loop has another request, and so another channel, in each turn.
        if !is_local && program.funcs[call.func].decl != program.funcs[receive.func].decl {
            return call.func == func;
        }
        let step = program.step(call);
        step.mode == Mode::Passed
            || call.func == func
            || (step.in_loop.is_some() && !are_in_one_turn(program, call, receive))
            || runs_again(program, call.func, receive, is_local, depth - 1)
    })
}

/// Whether one goroutine can come to a use again with the same channel.
pub(super) fn repeats(program: &Program, at: At) -> bool {
    let func = &program.funcs[at.func];
    let is_of_each =
        program.use_at(at).base.is_some_and(|(_, step)| func.steps[step].in_loop.is_some());
    !is_of_each
        && func.steps[at.step].in_loop.is_some()
        && func.reachable(&func.steps[at.step].next)[at.step]
}
