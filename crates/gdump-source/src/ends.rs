//! The other end of a wait on a channel, a WaitGroup or a Cond, and who can still get there.

use std::collections::BTreeMap;

use gdump::code::{Party, Reach};

use crate::model::Program;
use crate::model::graph::{At, Func, FuncId, Mode, StepId, Verb};
use crate::model::slots::Made;
use crate::model::types::Direction;
use crate::object::Object;
use crate::paths::{Doers, doers};
use crate::stacks::Stacks;

/// How many calls up a function is followed to the goroutines that run it.
const MAX_CALL_DEPTH: usize = 4;

#[derive(Debug)]
pub(crate) struct Ends {
    pub uses: Vec<At>,
    pub doers: Doers,
    pub reach: Reach,
    pub parties: Vec<Party>,
}

impl Ends {
    /// `verbs` are those that end the wait.
    pub fn of(
        program: &mut Program,
        stacks: &mut Stacks<'_>,
        object: &Object,
        verbs: &[Verb],
    ) -> Self {
        let mut uses = object.uses_by(program, verbs);
        let doers = doers(program, object, &uses);
        // A method value, such as `wg.Done`, can be called from anywhere.
        let is_passed = uses.iter().any(|&it| program.step(it).mode == Mode::Passed);
        // So can a method of a channel's type, through an interface.
        let is_channel = verbs.contains(&Verb::Send) || verbs.contains(&Verb::Receive);
        let is_passed = is_passed
            || (is_channel
                && !object
                    .uses_by(
                        program,
                        &[
                            Verb::Method,
                            Verb::Wait,
                            Verb::Done,
                            Verb::Signal,
                            Verb::Lock,
                            Verb::Unlock,
                        ],
                    )
                    .is_empty());
        uses.sort_by_key(|&it| program.step(it).mode == Mode::Passed);
        let direction =
            if verbs.contains(&Verb::Receive) { Direction::Receive } else { Direction::Send };
        let maker = object.local_maker(program);
        let mut reach =
            if object.has_all(direction) && !is_passed { Reach::Parties } else { Reach::Unknown };
        for &at in &uses {
            if reach > Reach::Callers {
                reach = reach.min(reach_of(program, at, maker, 0));
            }
        }

        let mut parties: BTreeMap<usize, Party> = BTreeMap::new();
        for (&func, steps) in &doers {
            let positions = stacks.positions(program, func);
            let ahead = if positions.is_empty() {
                Vec::new()
            } else {
                steps_ahead(&program.funcs[func], steps)
            };
            for position in positions {
                let body = &program.funcs[func];
                // A call that is being made has its own frame, which says how far it has got.
                let here = steps
                    .contains_key(&position.step)
                    .then_some(position.step)
                    .filter(|_| position.frame == 0);
                let later = body.steps[position.step].next.iter().find_map(|&next| ahead[next]);
                let running =
                    stacks.running_defer(program, func, position).unwrap_or(position.step);
                let is_pending =
                    |step: &&StepId| body.steps[**step].mode == Mode::Deferred && **step < running;
                let Some(step) = here.or(later).or(steps.keys().find(is_pending).copied()) else {
                    continue;
                };
                if program.step(steps[&step]).mode == Mode::Passed {
                    continue;
                }
                // Any goroutine at work has its deferred calls pending. This function is itself what waits.
                let is_waiting = position.frame <= stacks.all[position.stack].wrappers
                    || body.steps[position.step].is_exit();
                let is_own = program.funcs[steps[&step].func].decl == body.decl;
                let deferred = (here.or(later).is_none() && is_waiting && is_own)
                    .then(|| program.place(At { func, step }));
                let (stack, place) = (position.stack, program.place(steps[&step]));
                let maker = stacks.maker(program, stack, maker);
                let party = parties.entry(stack).or_insert(Party {
                    stack,
                    place,
                    deferred: deferred.clone(),
                    text: program.use_at(steps[&step]).text.clone(),
                    is_in_loop: program.step(steps[&step]).in_loop.is_some(),
                    is_certain: true,
                    was_handed_it: false,
                    maker,
                });
                party.deferred = party.deferred.take().filter(|_| deferred.is_some());
            }
        }
        Self { uses, doers, reach, parties: parties.into_values().collect() }
    }
}

/// The cancel function of the nearest context that the program has made on the way to this one.
pub(crate) fn cancel_of(program: &mut Program, context: &Object) -> Option<Object> {
    let cancel = context.makes(program).find_map(|(_, made)| match made {
        Made::Context { cancel, .. } => Some(*cancel),
        _ => None,
    })?;
    Some(Object::plain(program, cancel))
}

/// For each step, one of these that can follow it.
fn steps_ahead(func: &Func, wanted: &BTreeMap<StepId, At>) -> Vec<Option<StepId>> {
    let mut before = vec![Vec::new(); func.steps.len()];
    for (id, step) in func.steps.iter().enumerate() {
        step.next.iter().for_each(|&next| before[next].push(id));
    }
    let mut ahead = vec![None; func.steps.len()];
    let mut pending: Vec<(StepId, StepId)> = wanted.keys().rev().map(|&it| (it, it)).collect();
    while let Some((step, goal)) = pending.pop() {
        if ahead[step].is_none() {
            ahead[step] = Some(goal);
            pending.extend(before[step].iter().map(|&it| (it, goal)));
        }
    }
    ahead
}

/// Who can come to a step. `maker` is the function that has the object as a local.
fn reach_of(program: &mut Program, at: At, maker: Option<FuncId>, depth: usize) -> Reach {
    if program.step(at).mode == Mode::Passed || depth > MAX_CALL_DEPTH {
        return Reach::Callers;
    }
    if Some(at.func) == maker {
        return Reach::Parties;
    }
    let (callers, is_whole) = program.callers(at.func);
    let has_loop = program.funcs[at.func].steps.iter().any(|it| it.in_loop.is_some());
    // Only what is handed a local can use it, so its function's other callers do not matter.
    let mut reach = if maker.is_some() || (is_whole && !callers.is_empty()) {
        Reach::Parties
    } else {
        Reach::Callers
    };
    for call in callers {
        let step = program.step(call);
        reach = reach.min(match step.mode {
            _ if reach == Reach::Callers => break,
            Mode::Go if maker.is_none() && has_loop && step.in_loop.is_none() => Reach::Services,
            Mode::Go if maker.is_none() => Reach::Callers,
            _ => reach_of(program, call, maker, depth + 1),
        });
    }
    reach
}
