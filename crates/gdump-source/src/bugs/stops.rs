//! Things that are made and never stopped: contexts, and the objects of libraries.

use std::cmp::Reverse;

use gdump::code::{Bug, BugKind, Certainty, Duty, Exit};

use super::bug;
use crate::ends::Ends;
use crate::model::graph::{At, Callee, Mode, Op, Verb};
use crate::model::slots::SlotId;
use crate::model::{PackageId, Program};
use crate::object::Object;
use crate::paths::{Debt, Doers, Mark, Walk, doers, owing_from};

/// The words in the names of functions that run once.
const ONCE: [&str; 4] = ["main", "new", "setup", "init"];

/// `cancel` is the function that the context was made with.
pub(super) fn uncancelled(program: &mut Program, cancel: &Object, ends: &Ends) -> Vec<Bug> {
    let Some((made, _)) = cancel.makes(program).next() else { return Vec::new() };
    if !cancel.is_contained() || (!ends.uses.is_empty() && !cancel.is_local(program)) {
        return Vec::new();
    }
    let debt = Debt {
        duty: Duty::Cancel,
        object: "the context",
        paid_at: None,
        certainty: Certainty::Likely,
    };
    unpaid(program, made, Mark::Owes, &ends.doers, debt)
}

/// The calls in some packages of the functions that make a library's object, whose result is not
/// always stopped.
pub(crate) fn unstopped(
    program: &mut Program,
    packages: &[PackageId],
    makers: &[String],
) -> Vec<Bug> {
    let (mut bugs, mut has_unknown) = (Vec::new(), false);
    for maker in makers {
        for &package in packages {
            program.load_in(package, maker);
        }
        let callees = [Callee::Foreign(maker.clone()), Callee::Named(maker.clone())];
        for call in callees.map(|it| program.calls_of(&it)).concat() {
            let decl = program.funcs[call.func].decl;
            let Some(result) = program
                .slots
                .made_at(call)
                .filter(|_| packages.contains(&program.package_of(decl)))
            else {
                continue;
            };
            let object = Object::plain(program, result);
            let stops = object.uses_by(program, &[Verb::Stop]);
            // What runs once cannot leak steadily.
            let name = program.bare_name_of(decl).to_lowercase();
            let is_once = ONCE.iter().any(|word| name.starts_with(word));
            // No path shows whether one that is kept for later is stopped in the end.
            if !stops.is_empty() && !object.is_local(program) {
                has_unknown |= !is_once;
                continue;
            }
            let is_doubtful =
                is_once || object.escapes() || is_stopped_by_its_context(program, &object, call);
            let certainty = if is_doubtful { Certainty::Possible } else { Certainty::Likely };
            let (doers, debt) = (
                doers(program, &object, &stops),
                Debt { duty: Duty::Stop, object: maker, paid_at: None, certainty },
            );
            let first = unpaid(program, call, Mark::OwesOnSuccess, &doers, debt).into_iter().next();
            bugs.extend(first.map(|it| (is_once, it)));
        }
    }
    bugs.sort_by_key(|(is_once, it)| (Reverse(it.certainty), *is_once));
    let most = if has_unknown { Certainty::Possible } else { Certainty::Likely };
    bugs.into_iter().map(|(_, bug)| Bug { certainty: bug.certainty.min(most), ..bug }).collect()
}

/// Whether it is made or started with a context or a channel that the same function ends.
fn is_stopped_by_its_context(program: &mut Program, object: &Object, call: At) -> bool {
    let steps = program.funcs[call.func].steps.iter().enumerate();
    let handed = steps.filter_map(|(step, it)| match &it.op {
        Op::Call(_, args)
            if step == call.step
                || args.last().copied().flatten().is_some_and(|it| object.slots.contains(&it)) =>
        {
            Some(args)
        }
        _ => None,
    });
    let handed: Vec<SlotId> =
        handed.flatten().flatten().copied().filter(|it| !object.slots.contains(it)).collect();
    handed.into_iter().any(|slot| {
        let argument = Object::plain(program, slot);
        let quit = crate::ends::cancel_of(program, &argument).unwrap_or(argument);
        quit.makes(program).any(|(at, _)| at.func == call.func)
            && !quit.uses_by(program, &[Verb::Invoke, Verb::Close]).is_empty()
    })
}

/// The paths from where something is made on which it is not ended.
fn unpaid(program: &Program, made: At, mark: Mark, doers: &Doers, debt: Debt<'_>) -> Vec<Bug> {
    let Some(paying) = doers.get(&made.func) else {
        return vec![bug(
            program,
            BugKind::Skips(debt.duty, Exit::Always),
            debt.certainty,
            debt.object,
            made,
        )];
    };
    let mut marks = owing_from(made.step, paying.keys().copied());
    marks.insert(made.step, mark);
    let func = &program.funcs[made.func];
    let paid_at =
        paying.keys().copied().find(|&it| func.steps[it].mode != Mode::Passed).or(Some(made.step));
    let walk = Walk::of(func, &marks);
    walk.skips.iter().map(|it| it.bug(program, made.func, &Debt { paid_at, ..debt })).collect()
}
