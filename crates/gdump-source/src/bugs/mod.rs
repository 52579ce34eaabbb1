//! The faults in the code that would explain a wait.

mod channels;
mod conds;
pub(crate) mod quits;
pub(crate) mod replies;
pub(crate) mod stops;
mod wait_groups;

use std::cmp::Reverse;

use gdump::code::{Bug, BugKind, Certainty, Duty, Operation, Reach};

use crate::ends::Ends;
use crate::model::Program;
use crate::model::graph::{At, Verb};
use crate::object::Object;
use crate::reader::{Case, Reader};

/// How many are kept for one object, before a stack says which of them are near it.
const MAX_OF_OBJECT: usize = 32;

/// Those of an object, whoever waits on it. `verb` is how it is waited on, and `end` what ends that.
pub(crate) fn of_object(
    reader: &mut Reader<'_>,
    object: &Object,
    ends: &Ends,
    verb: Verb,
    end: Verb,
) -> Vec<Bug> {
    let program = &mut *reader.program;
    match end {
        Verb::Done => wait_groups::bugs(program, object, ends),
        Verb::Signal => conds::bugs(program, object, ends),
        Verb::Invoke => stops::uncancelled(program, object, ends),
        Verb::Receive => channels::of_sender(program, object, ends),
        _ => channels::of_receiver(program, object, ends, verb),
    }
}

/// A bug of this kind at a step.
fn bug(program: &Program, kind: BugKind, certainty: Certainty, object: &str, at: At) -> Bug {
    Bug { kind, certainty, object: object.to_owned(), place: program.place(at), related: None }
}

/// That no code does a duty. It gets its place from the wait that it is about.
fn nobody(program: &Program, object: &Object, duty: Duty, reach: Reach) -> Option<Bug> {
    let certainty = if reach == Reach::Unknown { Certainty::Possible } else { Certainty::Sure };
    let is_made_here = object.makes(program).next().is_some() || !object.is_open;
    let at = *object.uses.first().filter(|_| is_made_here)?;
    Some(bug(program, BugKind::Nobody(duty), certainty, "", at))
}

/// Fits an object's bugs to one case of a wait.
pub(crate) fn for_wait(program: &Program, wait: At, case: &Case, mut bugs: Vec<Bug>) -> Vec<Bug> {
    for bug in &mut bugs {
        if bug.object.is_empty() {
            bug.object.clone_from(&case.operand.text);
        }
        if matches!(bug.kind, BugKind::Nobody(_)) {
            bug.place = program.place(case.at);
            // A variable's name says little of what it has been handed.
            let is_alias =
                |name: &&String| name.rsplit('.').next() != bug.object.rsplit('.').next();
            if let Some(name) = case.operand.name.as_ref().filter(is_alias) {
                bug.object.clone_from(name);
            }
        }
        // A select may be meant to end by another of its cases.
        if wait != case.at {
            bug.certainty = bug.certainty.min(Certainty::Likely);
        }
    }
    bugs
}

pub(crate) fn likeliest(mut bugs: Vec<Bug>) -> Vec<Bug> {
    bugs.sort_by_key(|it| Reverse(it.certainty));
    bugs.truncate(MAX_OF_OBJECT);
    bugs
}

/// Sorts the likeliest first. Of equals, one in the stack's own functions, or in those that they call.
pub(crate) fn rank(reader: &mut Reader<'_>, stack: usize, cases: &[Case], bugs: &mut Vec<Bug>) {
    // A timer ends the wait, so nothing else has to.
    if cases.iter().any(|it| it.operand.operation == Operation::Timer) {
        bugs.retain(|it| matches!(it.kind, BugKind::LacksQuitCase | BugKind::Nobody(_)));
    }
    let frames = 0..reader.stacks.all[stack].frames.len();
    let decls: Vec<_> =
        frames.filter_map(|it| reader.stacks.decl(stack, it)).take(MAX_OF_OBJECT).collect();
    bugs.sort_by_cached_key(|bug| {
        let name = bug.place.function.rsplit('.').next().unwrap_or_default();
        let is_near = decls
            .iter()
            .any(|it| reader.program.file(it.file).text_of(it.chunk).contains(&format!("{name}(")));
        (
            Reverse(bug.certainty),
            matches!(bug.kind, BugKind::Nobody(_)),
            bug.kind == BugKind::LacksQuitCase,
            !is_near,
        )
    });
    // That nobody does it is no news beside the line that should.
    if bugs
        .first()
        .is_some_and(|it| it.certainty == Certainty::Sure && !matches!(it.kind, BugKind::Nobody(_)))
    {
        bugs.retain(|it| !matches!(it.kind, BugKind::Nobody(_)));
    }
    bugs.dedup_by(|a, b| a.place == b.place);
}
