//! Who holds a lock, and which paths never unlock it.

use std::collections::{BTreeMap, BTreeSet};

use gdump::code::{Bug, Certainty, Duty, Maker, Party};

use crate::model::Program;
use crate::model::graph::{At, Branch, Callee, ENTRY, Func, FuncId, Mode, Op, Verb};
use crate::model::slots::Key;
use crate::model::types::Type;
use crate::object::Object;
use crate::paths::{Debt, Mark, Marks, Skip, State, Walk, passes, skipped_by_panic};
use crate::stacks::{Position, Stacks};

/// How many calls up an `Unlock` or a `Lock` is followed through functions that leave it to others.
const MAX_HELPERS: usize = 4;
const MAX_MARKS_SEARCHED: usize = 16;
const MIN_IDIOM: usize = 3;
const ACQUIRING: [&str; 5] = ["lock", "acquire", "begin", "enter", "hold"];

/// What the code does with one side of a lock: for writing, or for reading.
#[derive(Debug)]
pub(crate) struct Locking {
    duty: Duty,
    marks: BTreeMap<FuncId, Marks>,
    /// The functions that unlock for their callers.
    releasers: BTreeSet<FuncId>,
    /// The functions that are meant to return with it locked.
    acquirers: BTreeSet<FuncId>,
}

impl Locking {
    pub fn of(program: &mut Program, lock: &Object, duty: Duty) -> Self {
        let [take, give] = if duty == Duty::Unlock {
            [Verb::Lock, Verb::Unlock]
        } else {
            [Verb::RLock, Verb::RUnlock]
        };
        let mut locking = Self {
            duty,
            marks: BTreeMap::new(),
            releasers: BTreeSet::new(),
            acquirers: BTreeSet::new(),
        };
        let mut relocking = BTreeSet::new();
        for at in lock.uses_by(program, &[take, give]) {
            match (program.use_at(at).verb == give, program.step(at).mode) {
                (true, _) => locking.mark(at, Mark::Pays),
                (false, Mode::Now) => locking.mark(at, Mark::Owes),
                (false, _) => drop(relocking.insert(at.func)),
            }
        }
        locking.mark_tries(program, lock);
        for _ in 0..MAX_HELPERS {
            let is_new =
                |func: &FuncId| !locking.releasers.contains(func) && !relocking.contains(func);
            let new: Vec<FuncId> = locking
                .marks
                .keys()
                .copied()
                .filter(is_new)
                .filter(|&it| locking.releases(program, it))
                .collect();
            for func in new {
                locking.releasers.insert(func);
                for call in locking.calls(program, lock, func) {
                    locking.mark(call, Mark::Pays);
                }
            }
        }
        for func in locking.marks.keys().copied().collect::<Vec<_>>() {
            locking.pass_on_guard(program, func);
        }
        for _ in 0..MAX_HELPERS {
            for func in locking.marks.keys().copied().collect::<Vec<_>>() {
                locking.pass_on(program, lock, func);
            }
        }
        locking
    }

    fn mark(&mut self, at: At, mark: Mark) {
        self.marks.entry(at.func).or_default().entry(at.step).or_insert(mark);
    }

    /// After `if mu.TryLock()`, one branch has the lock.
    fn mark_tries(&mut self, program: &Program, lock: &Object) {
        let call = if self.duty == Duty::Unlock { "TryLock" } else { "TryRLock" };
        for at in lock.uses_by(program, &[Verb::Method]) {
            self.mark_success(program, at, &format!("{}.{call}()", program.use_at(at).text));
        }
    }

    /// Marks the branch that is taken when the call at a step has returned true.
    fn mark_success(&mut self, program: &Program, at: At, call: &str) {
        let is_success = |it: &Branch| it.is_true && it.condition.ends_with(call);
        let mut next = program.funcs[at.func].steps.iter().enumerate().skip(at.step).take(4);
        if let Some((step, _)) = next.find(|(_, it)| it.as_branch().is_some_and(is_success)) {
            self.mark(At { step, ..at }, Mark::Owes);
        }
    }

    /// If a function locks and returns what unlocks, its callers owe a call of that.
    fn pass_on_guard(&mut self, program: &mut Program, func: FuncId) {
        let (body, marks) = (&program.funcs[func], &self.marks[&func]);
        let is_returned = |step: &usize| {
            body.steps[*step].mode == Mode::Passed
                && body.steps.get(step + 1).is_some_and(|it| it.is_exit())
        };
        let mut paying =
            marks.iter().filter(|(_, mark)| **mark == Mark::Pays).map(|(step, _)| step).peekable();
        let is_guard = body.parent.is_none()
            && paying.peek().is_some()
            && paying.all(is_returned)
            && marks.values().any(|it| *it == Mark::Owes);
        let Some(result) = program.slots.find(&Key::Result(body.decl, 0)).filter(|_| is_guard)
        else {
            return;
        };
        program.callers(func);
        self.acquirers.insert(func);
        let can_fail = program.signature(program.funcs[func].decl).results.len() > 1;
        for call in program.calls_of(&Callee::Declared(program.funcs[func].decl)) {
            self.mark(call, if can_fail { Mark::OwesOnSuccess } else { Mark::Owes });
        }
        let mut results = program.slots[result].targets.clone();
        results
            .extend(results.clone().into_iter().flat_map(|it| program.slots[it].targets.clone()));
        for &at in results.iter().flat_map(|&it| &program.slots[it].uses) {
            self.mark(at, Mark::Pays);
        }
        // Whatever a caller does with it other than that, it has not dropped it.
        for call in program.calls_of(&Callee::Declared(program.funcs[func].decl)) {
            if self.marks[&call.func].range(call.step + 1..).next().is_none() {
                self.marks.entry(call.func).or_default().remove(&call.step);
            }
        }
    }

    fn calls(&self, program: &mut Program, lock: &Object, func: FuncId) -> Vec<At> {
        let steps = self.marks[&func].keys().map(|&step| At { func, step });
        let used = steps.into_iter().find(|&it| program.step(it).as_use().is_some());
        let mut calls = program.callers(func).0;
        calls.retain(|&call| used.is_none_or(|used| passes(program, lock, used, call)));
        calls
    }

    /// The walk of a function. One that unlocks before it locks is taken to be called with the lock.
    fn walk(&self, program: &Program, func: FuncId) -> (Walk, bool) {
        let (body, marks) = (&program.funcs[func], &self.marks[&func]);
        let walk = Walk::of(body, marks);
        if !walk.pays_for_caller {
            return (walk, false);
        }
        let mut marks = marks.clone();
        marks.insert(ENTRY, Mark::Owes);
        (Walk::of(body, &marks), true)
    }

    fn releases(&self, program: &Program, func: FuncId) -> bool {
        let (walk, is_called_with_it) = self.walk(program, func);
        let body = &program.funcs[func];
        is_called_with_it
            && (walk.can_leave_clear(body) || !body.steps.iter().any(|it| it.is_exit()))
    }

    /// If a function is meant to return with the lock, its callers owe the `Unlock`.
    fn pass_on(&mut self, program: &mut Program, lock: &Object, func: FuncId) {
        if self.releasers.is_empty() || self.acquirers.contains(&func) {
            return;
        }
        let (walk, is_called_with_it) = self.walk(program, func);
        let body = &program.funcs[func];
        let keeps = walk.skips.iter().any(|it| it.leaves(body) && !it.is_failure(body));
        let (decl, is_closure, always) =
            (body.decl, body.parent.is_some(), !walk.can_leave_clear(body));
        if !keeps || is_called_with_it {
            return;
        }
        let name = program.bare_name_of(decl).to_lowercase();
        let results = if is_closure { Vec::new() } else { program.signature(decl).results.clone() };
        let is_handle = |ty: &Type| {
            let Type::Named(_, owner) = ty else { return false };
            self.releasers.iter().any(|&it| {
                program.name_of(program.funcs[it].decl).starts_with(&format!("{owner}."))
            })
        };
        let gives_handle = results.iter().any(is_handle);
        let is_named = !is_closure
            && !name.contains("block")
            && ACQUIRING.iter().any(|word| name.starts_with(word) || name.ends_with(word));
        let calls = self.calls(program, lock, func);
        // A wrapper of TryLock tells its callers whether they have the lock.
        let is_try = |(&step, mark): (&usize, &Mark)| {
            *mark == Mark::Owes && program.funcs[func].steps[step].as_branch().is_some()
        };
        if !results.is_empty() && self.marks[&func].iter().all(is_try) {
            self.acquirers.insert(func);
            let call = format!("{}()", program.bare_name_of(decl));
            return calls.into_iter().for_each(|at| self.mark_success(program, at, &call));
        }
        let pays_next = |call: &At| {
            let mut later =
                self.marks.get(&call.func).into_iter().flat_map(|it| it.range(call.step..));
            later.next().is_some_and(|(_, mark)| *mark == Mark::Pays)
        };
        if !gives_handle
            && !(is_named && (always || !results.is_empty() || name.len() <= "rlock".len()))
            && !(always && calls.iter().any(pays_next))
        {
            return;
        }
        self.acquirers.insert(func);
        // If only some of its successes have the lock, nothing shows which a caller has got.
        let exits = program.funcs[func].steps.iter().zip(&walk.states);
        let mut successes = exits
            .filter(|(it, _)| it.is_exit() && !matches!(it.op, Op::Return { is_failure: true }));
        if successes.any(|(_, states)| states.iter().any(|it| it.since.is_none())) {
            return;
        }
        for call in calls {
            if program.step(call).mode == Mode::Now
                && !matches!(program.step(call).op, Op::Call(Callee::Named(_), _))
            {
                self.mark(
                    call,
                    if always && results.is_empty() { Mark::Owes } else { Mark::OwesOnSuccess },
                );
            }
        }
    }

    /// Whether every holder has a frame that shows it to be one.
    pub fn shows_holders(&self) -> bool {
        let mut marks = self.marks.values().flat_map(|it| it.values());
        self.acquirers.is_empty()
            || (self.acquirers.len() == 1
                && self.releasers.len() == 1
                && marks.all(|it| *it != Mark::OwesOnSuccess))
    }

    pub fn holders(
        &self,
        program: &mut Program,
        stacks: &mut Stacks<'_>,
        lock: &Object,
    ) -> Vec<Party> {
        // By stack and frame, who holds it there. `None` is a function that has given it up.
        let mut verdicts: BTreeMap<(usize, usize), (Option<Party>, bool)> = BTreeMap::new();
        for wait in lock.uses_by(program, &[Verb::Wait]) {
            // Cond.Wait gives up the lock.
            let waiting =
                stacks.positions(program, wait.func).into_iter().filter(|it| it.step == wait.step);
            verdicts.extend(waiting.map(|it| ((it.stack, it.frame), (None, false))));
        }
        for &func in self.marks.keys() {
            let positions = stacks.positions(program, func);
            if positions.is_empty() {
                continue;
            }
            let (walk, is_called_with_it) = self.walk(program, func);
            for position in positions {
                let is_sure = |it: &State| {
                    it.since
                        .is_some_and(|it| self.marks[&func].get(&it) != Some(&Mark::OwesOnSuccess))
                };
                let (body, states) = (&program.funcs[func], &walk.states[position.step]);
                let mut debts = states.iter().filter_map(|it| it.since).peekable();
                let is_paid = debts.peek().is_some()
                    && debts
                        .all(|it| is_paid_for_each(body, &self.marks[&func], it, position.step));
                let is_past_a_loop = |step: usize| {
                    is_of_each(body, step)
                        && body.steps[step].in_loop != body.steps[position.step].in_loop
                };
                let is_sure = states.iter().all(is_sure)
                    || states.iter().filter_map(|it| it.since).any(is_past_a_loop);
                let holder = holder(program, stacks, func, &walk, position)
                    .filter(|_| !is_paid)
                    .map(|it| Party { is_certain: it.is_certain && is_sure, ..it });
                let is_inherited =
                    walk.states[position.step].iter().any(|it| it.since == Some(ENTRY));
                if holder.is_some() || is_called_with_it {
                    verdicts
                        .entry((position.stack, position.frame))
                        .or_insert((holder, is_inherited));
                }
            }
        }
        let mut by_stack: BTreeMap<usize, (Option<Party>, bool)> = BTreeMap::new();
        for ((stack, frame), (holder, is_inherited)) in verdicts {
            // The innermost frame decides, unless it only has the lock from one further out.
            let is_entry = frame + 2 >= stacks.all[stack].frames.len();
            if by_stack.get(&stack).is_none_or(|(_, inherited)| *inherited) {
                let holder = holder.map(|it| Party {
                    is_certain: it.is_certain
                        && (!is_inherited || is_entry || it.deferred.is_some()),
                    ..it
                });
                by_stack.insert(stack, (holder, is_inherited));
            }
        }
        by_stack.into_values().filter_map(|(holder, _)| holder).collect()
    }

    /// The paths that leave it locked.
    pub fn bugs(&self, program: &mut Program, name: &str) -> Vec<Bug> {
        let mut bugs = Vec::new();
        // A mutex that a callback or another goroutine unlocks is being used as a signal.
        let calls = self.releasers.iter().flat_map(|&it| program.calls_of(&Callee::Closure(it)));
        let is_a_signal = calls.into_iter().any(|it| program.step(it).mode == Mode::Passed);
        for (&func, marks) in &self.marks {
            let (walk, is_called_with_it) = self.walk(program, func);
            let body = &program.funcs[func];
            let is_meant = |skip: &&Skip| {
                let is_handed_on =
                    is_called_with_it || (self.acquirers.contains(&func) && !skip.is_failure(body));
                // One loop can lock each of many instances, and another unlock them.
                let is_deferred = |(&it, mark): (&usize, &Mark)| {
                    *mark == Mark::Pays && body.steps[it].mode != Mode::Now
                };
                let is_of_each = is_paid_for_each(body, marks, skip.since, skip.at)
                    || (is_of_each(body, skip.since)
                        && (skip.since == skip.at || marks.iter().any(is_deferred)));
                skip.since == ENTRY || is_of_each || (skip.leaves(body) && is_handed_on)
            };
            let skips: Vec<&Skip> = walk.skips.iter().filter(|it| !is_meant(it)).collect();
            let text = |step: usize| {
                program.funcs[func].steps[step].as_use().map_or(name, |it| &it.text).to_owned()
            };
            for skip in &skips {
                let pays_for_it = |step: &usize| {
                    marks[step] == Mark::Pays
                        && walk.states[*step].iter().any(|it| it.since == Some(skip.since))
                };
                let paid_at = marks
                    .range(skip.since..)
                    .map(|(&it, _)| it)
                    .take(MAX_MARKS_SEARCHED)
                    .find(pays_for_it);
                let certainty = match marks[&skip.since] {
                    Mark::OwesOnSuccess => Certainty::Possible,
                    // It may take a loop of no turns or a switch with no case, which the data may rule out.
                    _ if paid_at.is_some()
                        && matches!(body.steps[skip.at].op, Op::End)
                        && !skip.has_jumped()
                        && !is_a_signal =>
                    {
                        Certainty::Likely
                    }
                    _ if is_a_signal => Certainty::Possible,
                    _ if !self.releasers.is_empty() && paid_at.is_none() => Certainty::Likely,
                    _ => Certainty::Sure,
                };
                let paid_at = paid_at.or(self.acquirers.contains(&func).then_some(skip.since));
                bugs.push(skip.bug(
                    program,
                    func,
                    &Debt { duty: self.duty, object: &text(skip.since), paid_at, certainty },
                ));
            }
            if let Some((&since, Mark::Owes)) = marks.first_key_value().filter(|_| skips.is_empty())
            {
                let paid_at = marks.range(since + 1..).next().map(|(&step, _)| step);
                let debt = Debt {
                    duty: self.duty,
                    object: &text(since),
                    paid_at,
                    certainty: Certainty::Possible,
                };
                bugs.extend(skipped_by_panic(program, func, &debt, since));
            }
        }
        // What several functions do is meant, as when tests block a connection for good.
        let functions: BTreeSet<&str> = bugs
            .iter()
            .filter(|it| it.certainty > Certainty::Possible)
            .map(|it| it.place.function.as_str())
            .collect();
        if functions.len() >= MIN_IDIOM {
            bugs.iter_mut().for_each(|it| it.certainty = Certainty::Possible);
        }
        bugs
    }
}

/// Whether each turn of a loop takes another instance's lock at this step.
fn is_of_each(func: &Func, step: usize) -> bool {
    func.steps[step].in_loop.is_some()
        && func.steps[step].as_use().is_some_and(|it| {
            it.text.contains('[')
                || it.base.is_some_and(|(_, defined)| func.steps[defined].in_loop.is_some())
        })
}

/// Whether one loop has locked each of many instances, and another has unlocked them before a step.
fn is_paid_for_each(func: &Func, marks: &Marks, since: usize, step: usize) -> bool {
    let is_apart = |it: usize| {
        let own = func.steps[it].in_loop;
        own != func.steps[since].in_loop && (own.is_none() || own != func.steps[step].in_loop)
    };
    let mut between = marks.range(since..step.max(since));
    is_of_each(func, since)
        && between.any(|(&it, mark)| {
            *mark == Mark::Pays && func.steps[it].mode == Mode::Now && is_apart(it)
        })
}

fn holder(
    program: &Program,
    stacks: &Stacks<'_>,
    func: FuncId,
    walk: &Walk,
    position: Position,
) -> Option<Party> {
    let states = &walk.states[position.step];
    let state = states.iter().find(|it| it.since.is_some())?;
    let mut is_certain = true;
    // Deferred calls run last to first.
    if let Some(unlock) =
        state.deferred.filter(|_| program.funcs[func].steps[position.step].is_exit())
    {
        match stacks.running_defer(program, func, position) {
            Some(running) if running <= unlock => return None,
            running => is_certain &= running.is_some(),
        }
    }
    Some(Party {
        stack: position.stack,
        place: program.place(At { func, step: state.since? }),
        deferred: state.deferred.map(|step| program.place(At { func, step })),
        text: program.funcs[func].steps[state.since?]
            .as_use()
            .map(|it| it.text.clone())
            .unwrap_or_default(),
        is_in_loop: false,
        is_certain,
        was_handed_it: state.since == Some(ENTRY),
        maker: Maker::Unknown,
    })
}
