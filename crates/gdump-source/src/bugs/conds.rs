//! Why a Cond is not signalled.

use std::collections::BTreeSet;

use gdump::code::{Bug, BugKind, Certainty, Duty, Exit, Reach};

use super::{bug, nobody};
use crate::ends::Ends;
use crate::model::Program;
use crate::model::graph::{At, Verb};
use crate::model::slots::SlotId;
use crate::object::Object;
use crate::paths::{Debt, Walk, owing_from};

/// Whoever changes what a waiter tests owes it a signal, unless the change cannot be good news. The
/// code does not show which, so each is only possible, unless it is the only one.
pub(super) fn bugs(program: &mut Program, cond: &Object, ends: &Ends) -> Vec<Bug> {
    let waits = cond.uses_by(program, &[Verb::Wait]);
    let tested: BTreeSet<SlotId> =
        waits.iter().flat_map(|&it| tested_fields(program, it)).collect();
    let name = waits.first().map(|&it| program.use_at(it).text.clone()).unwrap_or_default();
    let (mut bugs, mut seen) = (Vec::new(), BTreeSet::new());
    for field in tested {
        for write in Object::plain(program, field).uses_by(program, &[Verb::Write]) {
            // A waiter takes what it has waited for, and a caller may signal for its callee.
            let callers = program.callers(write.func).0;
            let is_signalled_above = !callers.is_empty()
                && callers.iter().all(|it| ends.uses.iter().any(|end| end.func == it.func));
            let takes_lock = cond.uses.iter().any(|it| it.func == write.func);
            if waits.iter().any(|it| it.func == write.func)
                || is_signalled_above
                || !takes_lock
                || !seen.insert(write.func)
            {
                continue;
            }
            let paying = ends.doers.get(&write.func);
            let Some(paying) = paying else {
                let kind = BugKind::Skips(Duty::Signal, Exit::Always);
                bugs.push(bug(program, kind, Certainty::Possible, &name, write));
                continue;
            };
            let walk = Walk::of(
                &program.funcs[write.func],
                &owing_from(write.step, paying.keys().copied()),
            );
            let paid_at = paying.keys().copied().find(|&it| it > write.step);
            let debt =
                Debt { duty: Duty::Signal, object: &name, paid_at, certainty: Certainty::Possible };
            bugs.extend(
                walk.skips
                    .iter()
                    .filter(|_| paid_at.is_some())
                    .take(1)
                    .map(|it| it.bug(program, write.func, &debt)),
            );
        }
    }
    if let [only] = &mut bugs[..] {
        let is_sure = ends.uses.is_empty() && ends.reach > Reach::Unknown;
        only.certainty = if is_sure { Certainty::Sure } else { Certainty::Likely };
    }
    bugs.extend(nobody(program, cond, Duty::Signal, ends.reach).filter(|_| ends.uses.is_empty()));
    bugs
}

/// The fields that the conditions in a wait's loop read.
fn tested_fields(program: &Program, wait: At) -> Vec<SlotId> {
    let (steps, in_loop) = (&program.funcs[wait.func].steps, program.step(wait).in_loop);
    let branches = steps.iter().filter(|it| it.in_loop == in_loop).filter_map(|it| it.as_branch());
    branches.flat_map(|it| it.fields.iter().copied()).collect()
}
