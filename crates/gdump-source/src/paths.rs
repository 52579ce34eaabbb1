//! The one analysis of obligations: on which paths through a function is something still owed?
//!
//! It serves `Unlock`, `Done`, `close`, a reply's send, `cancel` and `Stop` alike. They differ only
//! in which steps are marked as owing and as paying.

use std::collections::{BTreeMap, VecDeque};

use gdump::code::{Bug, BugKind, Certainty, Duty, Exit};

use crate::model::Program;
use crate::model::graph::{At, ENTRY, Func, FuncId, Mode, Op, StepId};
use crate::model::slots::{Key, Kind};
use crate::object::Object;

/// More ways to come to one step are dropped, which keeps the walk linear.
const MAX_STATES: usize = 6;
const MAX_RECOVERING_CALLERS: usize = 6;
/// How many calls up a function is known to do what its callee does.
const MAX_CALL_DEPTH: usize = 4;
const MAX_CALLERS: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mark {
    Owes,
    /// It owes unless the branch that follows finds that the call has failed.
    OwesOnSuccess,
    Pays,
}

pub(crate) type Marks = BTreeMap<StepId, Mark>;

/// What is owed as a path comes to a step.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct State {
    /// The step since which it is owed.
    pub since: Option<StepId>,
    /// The `defer` that will pay.
    pub deferred: Option<StepId>,
    /// The jump that has left the loop's turn in which it came to be owed.
    jump: Option<StepId>,
    may_have_failed: bool,
}

/// A path that leaves, or comes to owe again, without having paid.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Skip {
    pub since: StepId,
    /// The exit, or the step that owes again.
    pub at: StepId,
    state: State,
}

#[derive(Debug)]
pub(crate) struct Walk {
    /// By step.
    pub states: Vec<Vec<State>>,
    pub skips: Vec<Skip>,
    /// Whether some path pays what the function has not come to owe itself.
    pub pays_for_caller: bool,
}

impl Walk {
    pub fn of(func: &Func, marks: &Marks) -> Self {
        let marks = with_correlated_branches(func, marks);
        let mut walk = Self {
            states: vec![Vec::new(); func.steps.len()],
            skips: Vec::new(),
            pays_for_caller: false,
        };
        let first_debt = marks.iter().find(|(_, mark)| **mark != Mark::Pays).map(|(&step, _)| step);
        let mut pending = VecDeque::from([(ENTRY, State::default())]);
        while let Some((at, mut state)) = pending.pop_front() {
            let known = &mut walk.states[at];
            let is_of_a_new_kind =
                known.iter().all(|it| it.since.is_some() != state.since.is_some());
            if known.contains(&state) || (known.len() >= MAX_STATES && !is_of_a_new_kind) {
                continue;
            }
            known.push(state);
            let step = &func.steps[at];
            let text = |step: StepId| func.steps[step].as_use().map(|it| &it.text);
            match (marks.get(&at), state.since) {
                (Some(Mark::Pays), _) => {
                    // A deferred closure can lock only if its function has not, and then unlock for both.
                    walk.pays_for_caller |= func.parent.is_some()
                        && state == State::default()
                        && first_debt.is_some_and(|it| {
                            func.steps[it].guard != step.guard
                                && step.guard.is_none()
                                && step.mode == Mode::Now
                        });
                    walk.pays_for_caller |=
                        first_debt.is_none_or(|debt| at < debt && step.mode != Mode::Deferred);
                    if step.mode == Mode::Deferred {
                        state.deferred = Some(at);
                    } else {
                        state = State { deferred: state.deferred, ..State::default() };
                    }
                }
                (Some(&mark), since) => {
                    // Two texts are two instances, and a loop can take one of each of many.
                    let is_same = |&since: &StepId| {
                        text(since).is_some() && text(since) == text(at) || since == at
                    };
                    walk.skips.extend(since.filter(is_same).map(|since| Skip { since, at, state }));
                    let may_have_failed = mark == Mark::OwesOnSuccess;
                    state = State { since: Some(at), jump: None, may_have_failed, ..state };
                }
                (None, Some(since)) => match &step.op {
                    _ if step.is_exit() && state.deferred.is_none() => {
                        walk.skips.push(Skip { since, at, state })
                    }
                    Op::Jump(_) if step.in_loop == func.steps[since].in_loop => {
                        state.jump = Some(at)
                    }
                    Op::Branch(branch) if state.may_have_failed => {
                        state.since = state.since.filter(|_| !branch.is_failure());
                        state.may_have_failed = false;
                    }
                    _ => {}
                },
                (None, None) => {}
            }
            pending.extend(step.next.iter().map(|&next| (next, state)));
        }
        // A jump is to blame only if no path without it skips too.
        walk.skips.sort_by_key(|it| (it.since, it.at, it.state.jump));
        walk.skips.dedup_by_key(|it| (it.since, it.at));
        walk
    }

    /// Whether some path leaves with nothing owed, having come to owe it or not.
    pub fn can_leave_clear(&self, func: &Func) -> bool {
        let exits = func.steps.iter().zip(&self.states).filter(|(step, _)| step.is_exit());
        exits.flat_map(|(_, states)| states).any(|it| it.since.is_none() || it.deferred.is_some())
    }
}

/// In `if locked { Unlock }`, the other branch is taken when there is nothing to pay.
fn with_correlated_branches(func: &Func, marks: &Marks) -> Marks {
    let mut marks = marks.clone();
    let paying: Vec<StepId> =
        marks.iter().filter(|(_, mark)| **mark == Mark::Pays).map(|(&it, _)| it).collect();
    for step in paying {
        let Some(guard) = func.steps[step].guard else { continue };
        let in_branch = func.steps[step..].iter().take_while(|it| it.guard == Some(guard));
        let leaves =
            in_branch.last().is_some_and(|it| it.is_exit() || matches!(it.op, Op::Jump(_)));
        let owes_there = marks.range(guard..step).any(|(_, mark)| *mark != Mark::Pays);
        if let Some(branch) =
            func.steps[guard].as_branch().filter(|it| it.is_correlated && !leaves && !owes_there)
        {
            marks.insert(branch.twin, Mark::Pays);
        }
    }
    marks
}

impl Skip {
    pub fn is_failure(&self, func: &Func) -> bool {
        matches!(func.steps[self.at].op, Op::Return { is_failure: true })
    }

    pub fn has_jumped(&self) -> bool {
        self.state.jump.is_some()
    }

    pub fn leaves(&self, func: &Func) -> bool {
        func.steps[self.at].is_exit()
    }

    /// The bug that this path is, at the line to mend.
    pub fn bug(&self, program: &Program, func: FuncId, debt: &Debt<'_>) -> Bug {
        let steps = &program.funcs[func].steps;
        let (exit, blamed) =
            match (&steps[self.at].op, self.state.jump.map(|it| (it, &steps[it].op))) {
                _ if debt.paid_at.is_none() => (Exit::Always, self.since),
                (Op::Return { .. }, _) => (Exit::Return, self.at),
                (_, Some((jump, Op::Jump(keyword)))) if self.state.deferred.is_none() => {
                    (Exit::Jump(keyword), jump)
                }
                (Op::End, _) => (Exit::End, self.at),
                _ if matches!(debt.duty, Duty::Unlock | Duty::RUnlock) => {
                    (Exit::Again, self.state.deferred.unwrap_or(self.since))
                }
                _ => (Exit::End, self.since),
            };
        let related = match (exit, debt.duty) {
            (Exit::Always, _) => None,
            (Exit::Again, _) => Some(self.at),
            (_, Duty::Unlock | Duty::RUnlock) => Some(self.since),
            _ => debt.paid_at,
        };
        Bug {
            kind: BugKind::Skips(debt.duty, exit),
            certainty: debt.certainty,
            object: debt.object.to_owned(),
            place: program.place(At { func, step: blamed }),
            related: related.map(|step| program.place(At { func, step })),
        }
    }
}

/// What a function owes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Debt<'a> {
    pub duty: Duty,
    pub object: &'a str,
    /// A step at which it pays.
    pub paid_at: Option<StepId>,
    pub certainty: Certainty,
}

/// A bug if a function pays without `defer`, and a panic before that would be recovered.
pub(crate) fn skipped_by_panic(
    program: &mut Program,
    func: FuncId,
    debt: &Debt<'_>,
    since: StepId,
) -> Option<Bug> {
    let paid = At { func, step: debt.paid_at? };
    let has_room = program.step(paid).line > program.step(At { func, step: since }).line + 1;
    if program.step(paid).mode != Mode::Now || !has_room {
        return None;
    }
    let is_own = recovers(program, func);
    let is_handler = program.funcs[func]
        .params
        .iter()
        .any(|&it| program.is_type(&program.slots[it].ty, "net/http.ResponseWriter"));
    let callers = program.callers(func).0;
    let by_caller = callers
        .iter()
        .take(MAX_RECOVERING_CALLERS)
        .any(|&at| program.step(at).mode == Mode::Now && recovers(program, at.func));
    (is_own || is_handler || by_caller).then(|| Bug {
        kind: BugKind::Skips(debt.duty, Exit::Panic),
        certainty: if is_own { Certainty::Likely } else { Certainty::Possible },
        object: debt.object.to_owned(),
        place: program.place(paid),
        related: (since != ENTRY).then(|| program.place(At { func, step: since })),
    })
}

fn recovers(program: &mut Program, func: FuncId) -> bool {
    let deferred = program.funcs[func].steps.iter().filter(|it| it.mode == Mode::Deferred);
    let callees: Vec<_> = deferred
        .filter_map(|it| if let Op::Call(callee, _) = &it.op { Some(callee.clone()) } else { None })
        .collect();
    callees.iter().any(|it| program.callee(it).is_some_and(|it| program.funcs[it].calls_recover))
}

/// For each function, its steps that are one of these uses or may call one, each with that use.
pub(crate) type Doers = BTreeMap<FuncId, BTreeMap<StepId, At>>;

/// The summary of calls: who may do what these uses do.
pub(crate) fn doers(program: &mut Program, object: &Object, uses: &[At]) -> Doers {
    let maker = object.local_maker(program);
    let (mut doers, mut level): (Doers, Vec<(At, At)>) =
        (Doers::new(), uses.iter().map(|&it| (it, it)).collect());
    for depth in 0..=MAX_CALL_DEPTH {
        let mut above = Vec::new();
        for (at, used) in level {
            let is_new = !doers.contains_key(&at.func);
            doers.entry(at.func).or_default().entry(at.step).or_insert(used);
            // Another call of the function that makes it has another one.
            if is_new
                && depth < MAX_CALL_DEPTH
                && (doers.len() < MAX_CALLERS || program.funcs[at.func].parent.is_some())
                && Some(at.func) != maker
            {
                let callers = program.callers(at.func).0;
                let passing = callers
                    .into_iter()
                    .filter(|&call| at != used || passes(program, object, used, call));
                above.extend(passing.map(|call| (call, used)));
            }
        }
        level = above;
    }
    doers
}

/// Whether a call hands over the object, if the use is of a parameter.
pub(crate) fn passes(program: &Program, object: &Object, used: At, call: At) -> bool {
    let slot = &program.slots[program.use_at(used).slot];
    let index = slot.sources.iter().find_map(|&it| match program.slots[it].kind {
        Kind::Shared(Key::Param(decl, index))
            if decl == program.funcs[used.func].decl && decl != program.funcs[call.func].decl =>
        {
            Some(index)
        }
        _ => None,
    });
    match (index, &program.step(call).op) {
        (Some(index), Op::Call(_, args)) if !args.is_empty() => args
            .iter()
            .skip(index.min(args.len() - 1))
            .flatten()
            .any(|it| object.slots.contains(it)),
        _ => true,
    }
}

/// The marks of a function that owes from one step on, and pays at these.
pub(crate) fn owing_from(since: StepId, paying: impl IntoIterator<Item = StepId>) -> Marks {
    paying.into_iter().map(|step| (step, Mark::Pays)).chain([(since, Mark::Owes)]).collect()
}
