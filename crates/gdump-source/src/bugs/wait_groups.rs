//! Why a WaitGroup never gets its last `Done`.

use gdump::code::{Bug, BugKind, Certainty, Duty, Exit, Reach};

use super::{bug, nobody};
use crate::ends::Ends;
use crate::model::Program;
use crate::model::graph::{At, Branch, Callee, ENTRY, FuncId, Mode, Op, Step, Verb};
use crate::object::Object;
use crate::paths::{Debt, Walk, owing_from, skipped_by_panic};

pub(super) fn bugs(program: &mut Program, group: &Object, ends: &Ends) -> Vec<Bug> {
    let mut bugs = Vec::new();
    let mut workers: Vec<FuncId> = ends
        .uses
        .iter()
        .filter(|&&it| program.step(it).mode != Mode::Passed)
        .map(|it| it.func)
        .collect();
    let adds = group.uses_by(program, &[Verb::Add]);
    workers.retain(|&func| adds.iter().all(|add| add.func != func));
    workers.dedup();
    for func in workers {
        bugs.extend(of_worker(program, ends, func));
    }
    for add in adds {
        bugs.extend(of_add(program, ends, add));
    }
    if ends.uses.is_empty() && bugs.is_empty() {
        bugs.extend(nobody(program, group, Duty::Done, ends.reach));
    }
    bugs
}

/// The paths through a function that calls `Done` on which it does not.
fn of_worker(program: &mut Program, ends: &Ends, func: FuncId) -> Vec<Bug> {
    let (steps, is_started) = (&ends.doers[&func], program.is_started(func));
    let Some((&step, &done)) = steps.first_key_value() else { return Vec::new() };
    // One that calls it only on a failure has handed the count on if all goes well.
    let body = &program.funcs[func];
    if steps.keys().all(|&it| body.guards(it).filter_map(Step::as_branch).any(Branch::is_failure))
        && body.steps[step].mode == Mode::Now
    {
        return Vec::new();
    }
    // One that calls it for each of many items owes nothing when there is none.
    let is_for_each = program.step(At { func, step }).in_loop.is_some()
        && program.use_at(done).base.is_some_and(|(_, it)| it != ENTRY);
    let certainty = if is_started && !is_for_each && program.step(done).in_loop.is_none() {
        Certainty::Sure
    } else {
        Certainty::Possible
    };
    let text = program.use_at(done).text.clone();
    let head = code_at(program, At { func, step: ENTRY });
    if ['(', ' '].iter().any(|before| head.contains(&format!("{before}{text} sync.WaitGroup")))
        && head.contains("func")
    {
        return vec![bug(
            program,
            BugKind::CopiedWaitGroup,
            Certainty::Sure,
            &text,
            At { func, step: ENTRY },
        )];
    }
    let debt = Debt { duty: Duty::Done, object: &text, paid_at: Some(step), certainty };
    let walk = Walk::of(&program.funcs[func], &owing_from(ENTRY, steps.keys().copied()));
    let mut bugs: Vec<Bug> = walk.skips.iter().map(|it| it.bug(program, func, &debt)).collect();
    bugs.extend(skipped_turns(program, At { func, step }, steps.keys().copied(), &debt));
    bugs.extend(skipped_by_panic(program, func, &debt, ENTRY));
    bugs
}

/// After an `Add`, something has to be started that calls `Done`, or the function has to call it.
fn of_add(program: &mut Program, ends: &Ends, add: At) -> Vec<Bug> {
    let (func, text) = (add.func, program.use_at(add).text.clone());
    let paying: Vec<usize> =
        ends.doers.get(&func).into_iter().flat_map(|it| it.keys().copied()).collect();
    let body = &program.funcs[func];
    // What this Add counts comes before the next one.
    let adds_again = |it: &usize| body.steps[*it].as_use().is_some_and(|it| it.verb == Verb::Add);
    let after = (add.step + 1..body.steps.len()).take_while(|it| !adds_again(it));
    let next = after.clone().find(|it| paying.contains(it));
    let code = code_at(program, add);
    let count =
        code.split_once(".Add(").and_then(|it| it.1.split(')').next()?.parse::<usize>().ok());
    let started: Vec<usize> = after.filter(|&it| body.steps[it].mode == Mode::Go).collect();
    let mut unpaid = started.iter().copied().filter(|it| !paying.contains(it));
    // Beside one that pays, another is counted only if the number says so.
    let is_counted = count == Some(started.len())
        && unpaid.clone().count() == 1
        && started.iter().all(|&it| body.steps[it].in_loop == body.steps[add.step].in_loop)
        && paying.iter().all(|it| started.contains(it));
    let unpaid = unpaid.next().filter(|_| next.is_none() || is_counted);
    let certainty = match ends.reach {
        Reach::Unknown => Certainty::Possible,
        _ if ends.uses.is_empty() => Certainty::Sure,
        _ => Certainty::Likely,
    };
    let started = match unpaid {
        Some(step) => Some(At { func, step }),
        None if ends.uses.iter().all(|it| it.func == func && program.step(*it).guard.is_some()) => {
            started_nearby(program, func)
        }
        None => None,
    };
    if let Some(Op::Call(callee, _)) = started.map(|it| &program.step(it).op)
        && let Some(worker) = program.callee(&callee.clone())
    {
        let at = At { func: worker, step: ENTRY };
        return vec![Bug {
            related: Some(program.place(add)),
            ..bug(program, BugKind::Skips(Duty::Done, Exit::Always), certainty, &text, at)
        }];
    }
    let body = &program.funcs[func];
    let debt = Debt {
        duty: Duty::Done,
        object: &text,
        paid_at: Some(add.step),
        certainty: certainty.min(Certainty::Likely),
    };
    let walk = Walk::of(body, &owing_from(add.step, paying.clone()));
    let failures = walk.skips.iter().filter(|it| it.is_failure(body));
    let mut bugs: Vec<Bug> = failures.map(|it| it.bug(program, func, &debt)).collect();
    // One Add of a length before a loop counts each of its turns.
    let is_in_later_loop = |&it: &usize| body.steps[it].in_loop != body.steps[add.step].in_loop;
    if let Some(step) = next.filter(is_in_later_loop).filter(|_| count.is_none()) {
        bugs.extend(skipped_turns(program, At { func, step }, paying, &debt));
    }
    bugs
}

/// The `continue`s by which a turn of a step's loop gets past all the steps that pay.
fn skipped_turns(
    program: &Program,
    At { func, step }: At,
    paying: impl IntoIterator<Item = usize>,
    debt: &Debt<'_>,
) -> Vec<Bug> {
    let body = &program.funcs[func];
    let Some(head) = body.steps[step].in_loop else { return Vec::new() };
    let turn = (head + 1..step).find(|&it| body.steps[it].in_loop == Some(head));
    let skips = turn.map(|it| Walk::of(body, &owing_from(it, paying)).skips).unwrap_or_default();
    let bugs = skips.iter().map(|it| it.bug(program, func, debt));
    bugs.filter(|it| it.kind == BugKind::Skips(Duty::Done, Exit::Jump("continue"))).collect()
}

/// The line of a step, without its comment.
fn code_at(program: &Program, at: At) -> String {
    let snippet = program.place(at).snippet;
    let line = snippet.lines.get(snippet.line.saturating_sub(snippet.first_line) as usize);
    line.and_then(|it| it.split("//").next()).unwrap_or_default().to_owned()
}

/// The one `go` statement of a declaration's functions and of those that they call, if there is just one.
fn started_nearby(program: &mut Program, func: FuncId) -> Option<At> {
    let mut funcs: Vec<FuncId> = program.lower(program.funcs[func].decl)?.collect();
    let steps = funcs.iter().flat_map(|&it| &program.funcs[it].steps);
    let called: Vec<Callee> = steps
        .filter_map(|it| match &it.op {
            Op::Call(callee @ Callee::Declared(_), _) if it.mode == Mode::Now => {
                Some(callee.clone())
            }
            _ => None,
        })
        .collect();
    funcs.extend(called.iter().filter_map(|it| program.callee(it)));
    let steps = funcs
        .iter()
        .flat_map(|&func| (0..program.funcs[func].steps.len()).map(move |step| At { func, step }));
    let mut started = steps.filter(|&it| program.step(it).mode == Mode::Go);
    started.next().filter(|_| started.next().is_none())
}
