//! A function as a control-flow graph of the operations that matter.

use std::ops::RangeInclusive;

use super::ids::DeclId;
pub(crate) use super::ids::{At, FuncId, StepId};
use super::slots::SlotId;

/// The first step of every function.
pub(crate) const ENTRY: StepId = 0;

/// A declared function or a closure.
#[derive(Debug)]
pub(crate) struct Func {
    pub decl: DeclId,
    /// The function that a closure is written in.
    pub parent: Option<FuncId>,
    /// What follows the declared name in a dump: `.func1.2`.
    pub suffix: String,
    pub lines: RangeInclusive<u32>,
    pub steps: Vec<Step>,
    pub params: Vec<SlotId>,
    /// Its parameters and variables that are channels or contexts.
    pub channels: Vec<SlotId>,
    pub calls_recover: bool,
}

#[derive(Debug)]
pub(crate) struct Step {
    pub op: Op,
    pub mode: Mode,
    pub line: u32,
    pub next: Vec<StepId>,
    /// The branch or the case of a select that it is in.
    pub guard: Option<StepId>,
    /// The head of the loop that it is in.
    pub in_loop: Option<StepId>,
}

/// When a step's call is made.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Now,
    Deferred,
    Go,
    /// The function is handed to other code, which may call it at any time.
    Passed,
}

#[derive(Debug)]
pub(crate) enum Op {
    Nothing,
    Use(Use),
    /// The receiver comes last among the arguments.
    Call(Callee, Vec<Option<SlotId>>),
    Select {
        cases: Vec<StepId>,
        has_default: bool,
    },
    Branch(Branch),
    Jump(&'static str),
    Return {
        is_failure: bool,
    },
    /// The closing brace.
    End,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Callee {
    Declared(DeclId),
    Closure(FuncId),
    /// A method of an interface, or of a type that is not known.
    Named(String),
    /// A function whose source is not at hand.
    Foreign(String),
}

/// One way out of an `if` or a loop's condition.
#[derive(Debug)]
pub(crate) struct Branch {
    /// Without a leading `!`.
    pub condition: String,
    pub is_true: bool,
    /// The other way out.
    pub twin: StepId,
    /// The fields that the condition reads.
    pub fields: Vec<SlotId>,
    /// Whether it is of a flag, or is tested elsewhere too, so that it may tell what was done before.
    pub is_correlated: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Use {
    pub verb: Verb,
    pub slot: SlotId,
    /// As the code spells the object.
    pub text: String,
    /// The variable that the text begins with, and the step that gives it its value.
    pub base: Option<(SlotId, StepId)>,
    /// The select that it is a case of.
    pub select: Option<StepId>,
    /// Whether it is a receive that also asks if the channel is closed.
    pub has_ok: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Verb {
    Lock,
    RLock,
    Unlock,
    RUnlock,
    Add,
    Done,
    Wait,
    /// `Signal` or `Broadcast`.
    Signal,
    Send,
    Receive,
    /// A receive that goes on until the channel is closed, or tests for that.
    Range,
    Close,
    /// A call of a function value, such as `cancel`.
    Invoke,
    /// `Stop`, `Close`, `Shutdown` or the like.
    Stop,
    /// Any other method whose source is not at hand.
    Method,
    /// An assignment to a field.
    Write,
    /// The value is stored, sent or returned, so that other code has it.
    Share,
}

impl Verb {
    /// What a method of package `sync` does, by its name.
    pub fn of_method(name: &str) -> Option<Self> {
        Some(match name {
            "Lock" => Self::Lock,
            "RLock" => Self::RLock,
            "Unlock" => Self::Unlock,
            "RUnlock" => Self::RUnlock,
            "Add" => Self::Add,
            "Done" => Self::Done,
            "Wait" => Self::Wait,
            "Signal" | "Broadcast" => Self::Signal,
            _ => return None,
        })
    }

    pub fn is_of_a_lock(self) -> bool {
        matches!(self, Self::Lock | Self::RLock | Self::Unlock | Self::RUnlock)
    }

    pub fn is_receive(self) -> bool {
        matches!(self, Self::Receive | Self::Range)
    }
}

impl Step {
    pub fn as_use(&self) -> Option<&Use> {
        if let Op::Use(used) = &self.op { Some(used) } else { None }
    }

    pub fn as_branch(&self) -> Option<&Branch> {
        if let Op::Branch(branch) = &self.op { Some(branch) } else { None }
    }

    pub fn is_exit(&self) -> bool {
        matches!(self.op, Op::Return { .. } | Op::End)
    }
}

impl Branch {
    /// Whether it is taken when a call has failed, or there is nothing to work on.
    pub fn is_failure(&self) -> bool {
        let condition = self.condition.as_str();
        if condition.starts_with("err") {
            condition.ends_with("!= nil") == self.is_true && condition.ends_with("= nil")
        } else {
            condition == "ok" && !self.is_true
        }
    }
}

impl Func {
    /// The steps that can follow some steps, and those themselves.
    pub fn reachable(&self, from: &[StepId]) -> Vec<bool> {
        self.reachable_before(from, &[])
    }

    /// The same, by paths that pass none of `stops`.
    pub fn reachable_before(&self, from: &[StepId], stops: &[StepId]) -> Vec<bool> {
        let (mut is_reached, mut pending) = (vec![false; self.steps.len()], from.to_vec());
        while let Some(step) = pending.pop() {
            if !stops.contains(&step) && !std::mem::replace(&mut is_reached[step], true) {
                pending.extend(&self.steps[step].next);
            }
        }
        is_reached
    }

    /// The branches and cases that a step is in, innermost first.
    pub fn guards(&self, step: StepId) -> impl Iterator<Item = &Step> {
        let guard_of = |step: &Step| step.guard.map(|guard| &self.steps[guard]);
        std::iter::successors(guard_of(&self.steps[step]), move |step| guard_of(step))
    }

    /// The cases of the select that a use is in, and whether it has a default.
    pub fn select_of(&self, step: StepId) -> Option<(&[StepId], bool)> {
        match &self.steps[self.steps[step].as_use()?.select?].op {
            Op::Select { cases, has_default } => Some((cases, *has_default)),
            _ => None,
        }
    }
}
