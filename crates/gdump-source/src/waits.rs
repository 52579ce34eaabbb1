//! Reads what each stack of one dump waits on.

use gdump::WaitClass;
use gdump::code::{Bug, Duty, Operand, Operation, Party, Reach, Wait};

use crate::bugs;
use crate::ends::cancel_of;
use crate::locks::Locking;
use crate::model::graph::{At, Mode, Op, Verb};
use crate::model::slots::Made;
use crate::object::Object;
use crate::reader::{Case, Reader};

const MAX_ENDS: usize = 4;
const MAX_PARTIES: usize = 32;
const MAX_BUGS: usize = 8;

impl Reader<'_> {
    pub fn wait(&mut self, stack: usize, at: At) -> Wait {
        let steps = match &self.program.step(at).op {
            Op::Select { cases, .. } => cases.clone(),
            _ => vec![at.step],
        };
        let (mut cases, mut found) = (Vec::new(), Vec::new());
        for step in steps {
            let (case, bugs) = self.case(stack, At { step, ..at });
            found.extend(bugs::quits::unserved(self, &case).filter(|_| step == at.step));
            found.extend(bugs::for_wait(self.program, at, &case, bugs));
            cases.push(case);
        }
        found.extend(bugs::quits::lacking(self, at, &cases));
        bugs::rank(self, stack, &cases, &mut found);
        found.truncate(MAX_BUGS);
        let operands = cases.into_iter().map(|it| it.operand).collect();
        Wait {
            place: self.program.place(at),
            is_in_loop: self.program.step(at).in_loop.is_some(),
            operands,
            bugs: found,
        }
    }

    fn case(&mut self, stack: usize, at: At) -> (Case, Vec<Bug>) {
        let (used, class) = (self.program.use_at(at).clone(), self.stacks.all[stack].class);
        let object = self.object(used.slot, class == WaitClass::Lock, Some(stack));
        let verb = bugs::replies::verb_of(self.program, &object, at);
        let key = (object.origins.clone(), verb, class);
        let (mut operand, bugs) = match self.operands.get(&key) {
            Some(known) => known.clone(),
            None if class == WaitClass::Lock => self.lock(&object),
            None => self.other(&object, verb, class, &used.text),
        };
        self.operands.entry(key).or_insert_with(|| (operand.clone(), bugs.clone()));
        if operand.operation == Operation::Timer && self.is_after_failed_stop(at) {
            operand.operation = Operation::DrainTimer;
        }
        let maker = object.local_maker(self.program);
        operand.maker = self.stacks.maker(self.program, stack, maker);
        if used.text.ends_with(".L") || (class == WaitClass::Lock && used.verb == Verb::Wait) {
            operand.name = operand.name.map(|it| it + ".L");
        }
        // Two spellings in one function are two instances.
        let function = self.program.name_of(self.program.funcs[at.func].decl);
        let is_another =
            |it: &Party| it.stack == stack && it.place.function == function && it.text != used.text;
        if class == WaitClass::Lock && self.stacks.all[stack].is_alone {
            operand.parties.retain(|it| !is_another(it));
        }
        operand.text = used.text;
        (Case { at, object, operand }, bugs)
    }

    fn lock(&mut self, lock: &Object) -> (Operand, Vec<Bug>) {
        let mut operand = Operand {
            operation: Operation::Lock,
            name: lock.name(self.program),
            ..Operand::default()
        };
        let (mut bugs, mut is_exact) = (Vec::new(), lock.is_contained());
        for duty in [Duty::Unlock, Duty::RUnlock] {
            let locking = Locking::of(self.program, lock, duty);
            is_exact &= locking.shows_holders();
            operand.parties.extend(locking.holders(self.program, &mut self.stacks, lock));
            bugs.extend(locking.bugs(self.program, operand.name.as_deref().unwrap_or("the lock")));
        }
        operand.reach = if is_exact { Reach::Parties } else { Reach::Unknown };
        (bounded(operand), bugs::likeliest(bugs))
    }

    fn other(
        &mut self,
        object: &Object,
        verb: Verb,
        class: WaitClass,
        text: &str,
    ) -> (Operand, Vec<Bug>) {
        let program = &mut *self.program;
        let (operation, verbs): (_, &[Verb]) = match verb {
            Verb::Send => (Operation::Send, &[Verb::Receive, Verb::Range]),
            Verb::Wait if class == WaitClass::Cond => (Operation::Wait, &[Verb::Signal]),
            Verb::Wait => (Operation::Wait, &[Verb::Done]),
            _ if object.is_timer(program) => (Operation::Timer, &[]),
            _ if object.is_context(program) || (object.is_open && text.ends_with(".Done()")) => {
                (Operation::Context, &[Verb::Invoke])
            }
            _ => (Operation::Receive, &[Verb::Send, Verb::Close]),
        };
        let mut capacities = object.makes(program).filter_map(|(_, it)| {
            if let Made::Channel(size) = it { Some(size.clone()) } else { None }
        });
        let capacity =
            capacities.next().filter(|first| !object.is_open && capacities.all(|it| it == *first));
        drop(capacities);
        let is_quit = operation == Operation::Context
            || object.is_context(program)
            || (operation == Operation::Receive && bugs::quits::is_quit(program, object));
        let mut operand = Operand {
            operation,
            name: object.name(program),
            capacity,
            is_quit,
            ..Operand::default()
        };
        let cancel = cancel_of(program, object).filter(|_| operation == Operation::Context);
        if verbs.is_empty() || (operation == Operation::Context && cancel.is_none()) {
            return (operand, Vec::new());
        }
        if object.may_be_timer(program) {
            return (operand, Vec::new());
        }
        // A context also ends with its parent.
        let contexts =
            object.makes(program).filter(|it| matches!(it.1, Made::Context { .. })).count();
        let has_parent = cancel.is_some() && (object.is_open || contexts > 1);
        let object = cancel.as_ref().unwrap_or(object);
        let ends = self.ends(object, verbs);
        operand.ends = ends
            .uses
            .iter()
            .filter(|&&it| self.program.step(it).mode != Mode::Passed)
            .take(MAX_ENDS)
            .map(|&it| self.program.place(it))
            .collect();
        (operand.reach, operand.parties) =
            (if has_parent { Reach::Unknown } else { ends.reach }, ends.parties.clone());
        (bounded(operand), bugs::likeliest(bugs::of_object(self, object, &ends, verb, verbs[0])))
    }

    /// Whether a receive stands right in an `if` that tests `!timer.Stop()`.
    fn is_after_failed_stop(&self, at: At) -> bool {
        let stop =
            self.program.use_at(at).text.strip_suffix(".C").map(|timer| format!("{timer}.Stop()"));
        let branch =
            self.program.funcs[at.func].guards(at.step).next().and_then(|it| it.as_branch());
        self.program.use_at(at).select.is_none()
            && branch.zip(stop).is_some_and(|(it, stop)| {
                it.condition.contains(&format!("!{stop}")) || (it.condition == stop && !it.is_true)
            })
    }
}

/// If there are too many parties to list, it is not known that there are no others.
fn bounded(mut operand: Operand) -> Operand {
    if operand.parties.len() > MAX_PARTIES {
        operand.parties.sort_by_key(|it: &Party| !it.is_certain);
        operand.parties.truncate(MAX_PARTIES);
        operand.reach = Reach::Unknown;
    }
    operand
}
