//! Where in the model the goroutines of one dump stand.

use std::ops::Range;

use foldhash::HashMap;
use gdump::code::{Maker, Stack};
use gdump::{Frame, WaitClass};

use crate::model::file::Keyword;
use crate::model::graph::{At, Callee, FuncId, Mode, Op, Step, StepId, Verb};
use crate::model::slots::SlotId;
use crate::model::{DeclId, Program};

/// The frames of one dump, by the declarations that they are in.
#[derive(Debug)]
pub(crate) struct Stacks<'a> {
    pub all: &'a [Stack<'a>],
    /// For each frame of each stack, and then for its `go` statement.
    decls: Vec<Vec<Option<DeclId>>>,
    by_decl: HashMap<DeclId, Vec<(usize, usize)>>,
    /// The same by function, once it has been asked for.
    by_func: HashMap<DeclId, HashMap<FuncId, Vec<Position>>>,
}

/// A frame of a stack, and its step.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Position {
    pub stack: usize,
    pub frame: usize,
    pub step: StepId,
}

impl<'a> Stacks<'a> {
    pub fn new(all: &'a [Stack<'a>], decls: Vec<Vec<Option<DeclId>>>) -> Self {
        let mut by_decl: HashMap<DeclId, Vec<(usize, usize)>> = HashMap::default();
        for (stack, decls) in decls.iter().enumerate() {
            for (index, (frame, decl)) in all[stack].frames.iter().zip(decls).enumerate() {
                // A wrapper has the line of a `go` or a `defer`, but its goroutine is not there.
                if let Some(decl) = decl.filter(|_| index == 0 || !is_compiler_wrapper(frame)) {
                    by_decl.entry(decl).or_default().push((stack, index));
                }
            }
        }
        Self { all, decls, by_decl, by_func: HashMap::default() }
    }

    pub fn decl(&self, stack: usize, frame: usize) -> Option<DeclId> {
        *self.decls[stack].get(frame)?
    }

    /// One past the last frame is the `go` statement.
    fn frame(&self, stack: usize, frame: usize) -> Option<&'a Frame> {
        self.all[stack].frames.get(frame).or(self.all[stack].created_by)
    }

    /// The step of a frame.
    pub fn at(&self, program: &mut Program, stack: usize, frame: usize) -> Option<At> {
        let funcs = program.lower(self.decl(stack, frame)?)?;
        let (own, class) = (self.frame(stack, frame)?, self.all[stack].class);
        let func = function_at(program, funcs, own)?;
        let (steps, line) = (&program.funcs[func].steps, own.line()?);
        let is_creator = frame == self.all[stack].frames.len();
        let rank = |step: &Step| match &step.op {
            _ if is_creator => 2 * u8::from(step.mode == Mode::Go),
            _ if step.mode != Mode::Now => 0,
            _ if frame <= self.all[stack].wrappers && can_wait(program, func, step, class) => 4,
            Op::Call(..) if self.is_calling(program, step, stack, frame) => 3,
            Op::Call(..) | Op::Return { .. } | Op::End => 2,
            _ => 1,
        };
        let on_line = (0..steps.len()).rev().filter(|&it| steps[it].line == line);
        let before = || (0..steps.len()).rfind(|&it| steps[it].line < line);
        Some(At { func, step: on_line.max_by_key(|&it| rank(&steps[it])).or_else(before)? })
    }

    /// Whether a step calls the function of the next frame in.
    fn is_calling(&self, program: &Program, step: &Step, stack: usize, frame: usize) -> bool {
        let inner = (0..frame).rfind(|&it| !is_compiler_wrapper(&self.all[stack].frames[it]));
        let Some(inner) = inner else {
            return step
                .as_use()
                .is_some_and(|it| matches!(it.verb, Verb::Wait | Verb::Lock | Verb::RLock));
        };
        let called = &self.all[stack].frames[inner];
        match &step.op {
            Op::Call(Callee::Declared(decl), _) => self.decl(stack, inner) == Some(*decl),
            Op::Call(Callee::Closure(func), _) => {
                called.line().is_some_and(|it| program.funcs[*func].lines.contains(&it))
            }
            Op::Call(Callee::Named(name) | Callee::Foreign(name), _) => {
                called.function().rsplit('.').next() == Some(name)
            }
            _ => false,
        }
    }

    /// The `defer` whose call is being made, if a frame is at the end of its function.
    pub fn running_defer(
        &self,
        program: &Program,
        func: FuncId,
        position: Position,
    ) -> Option<StepId> {
        let steps = &program.funcs[func].steps;
        let is_running = |it: &Step| {
            it.mode == Mode::Deferred
                && self.is_calling(program, it, position.stack, position.frame)
        };
        steps[..position.step]
            .iter()
            .rposition(is_running)
            .filter(|_| steps[position.step].is_exit())
    }

    /// The step at which a stack waits, if the code there can wait as the dump says.
    pub fn wait(&self, program: &mut Program, stack: usize) -> Option<At> {
        (0..=self.all[stack].wrappers).rev().find_map(|frame| {
            let at = self.at(program, stack, frame)?;
            let running =
                self.running_defer(program, at.func, Position { stack, frame, step: at.step });
            let at = At { step: running.unwrap_or(at.step), ..at };
            can_wait(program, at.func, program.step(at), self.all[stack].class).then_some(at)
        })
    }

    /// The frames that are in a function.
    pub fn positions(&mut self, program: &mut Program, func: FuncId) -> Vec<Position> {
        let decl = program.funcs[func].decl;
        if !self.by_func.contains_key(&decl) {
            let mut by_func: HashMap<FuncId, Vec<Position>> = HashMap::default();
            for &(stack, frame) in self.by_decl.get(&decl).into_iter().flatten() {
                if let Some(At { func, step }) = self.at(program, stack, frame) {
                    by_func.entry(func).or_default().push(Position { stack, frame, step });
                }
            }
            self.by_func.insert(decl, by_func);
        }
        self.by_func[&decl].get(&func).cloned().unwrap_or_default()
    }

    /// The argument that a stack's own call has passed for a parameter.
    pub fn argument(
        &self,
        program: &mut Program,
        stack: usize,
        func: FuncId,
        param: SlotId,
    ) -> Option<SlotId> {
        let index = program.funcs[func].params.iter().position(|&it| it == param)?;
        let frames = self.all[stack].frames;
        let own = (0..frames.len()).find(|&it| self.is_in(program, stack, it, func))?;
        let outer = (own + 1..=frames.len())
            .find(|&it| frames.get(it).is_none_or(|it| !is_compiler_wrapper(it)))?;
        let call = self.at(program, stack, outer)?;
        match &program.step(call).op {
            Op::Call(_, args) if self.is_calling(program, program.step(call), stack, outer) => {
                *args.get(index)?
            }
            _ => None,
        }
    }

    fn is_in(&self, program: &mut Program, stack: usize, frame: usize, func: FuncId) -> bool {
        self.decl(stack, frame) == Some(program.funcs[func].decl)
            && (frame == 0 || self.frame(stack, frame).is_some_and(|it| !is_compiler_wrapper(it)))
            && self.at(program, stack, frame).is_some_and(|it| it.func == func)
    }

    /// Which goroutine has called the function that makes an object.
    pub fn maker(&self, program: &mut Program, stack: usize, func: Option<FuncId>) -> Maker {
        let (Some(func), frames) = (func, self.all[stack].frames.len()) else {
            return Maker::Unknown;
        };
        let is_own = (0..frames).any(|it| self.is_in(program, stack, it, func));
        match (is_own, self.is_in(program, stack, frames, func)) {
            (true, true) => Maker::Either,
            (true, false) => Maker::Itself,
            (false, true) => Maker::Parent,
            (false, false) => Maker::Unknown,
        }
    }
}

fn is_compiler_wrapper(frame: &Frame) -> bool {
    let last = frame.function().rsplit('.').next().unwrap_or_default();
    last.starts_with("gowrap")
        || last.starts_with("deferwrap")
        || last.ends_with("-fm")
        || last.contains("·dwrap")
}

/// Of the functions that span a frame's line, the innermost that is of the frame's kind.
fn function_at(program: &Program, funcs: Range<FuncId>, frame: &Frame) -> Option<FuncId> {
    let (line, last) = (frame.line()?, frame.function().rsplit('.').next()?);
    let is_closure = last.trim_start_matches("func").starts_with(|it: char| it.is_ascii_digit());
    if !is_closure && !is_compiler_wrapper(frame) {
        return Some(funcs.start).filter(|_| !funcs.is_empty());
    }
    let begun = program.funcs[funcs.clone()].partition_point(|it| *it.lines.start() <= line);
    let outwards = std::iter::successors(Some(funcs.start + begun.checked_sub(1)?), |&it| {
        program.funcs[it].parent
    });
    let spanning: Vec<FuncId> =
        outwards.filter(|&it| program.funcs[it].lines.contains(&line)).collect();
    // The first and the last line of a closure are also those of the call that it is written in.
    let is_named = |it: &&FuncId| {
        frame.function().ends_with(&program.funcs[**it].suffix) && **it != funcs.start
    };
    spanning.iter().take(2).find(is_named).or(spanning.first()).copied()
}

pub(crate) fn is_on_a_channel(class: WaitClass) -> bool {
    use WaitClass::{Channel, Forever, Receive, Select, Send};
    matches!(class, Send | Receive | Select | Channel | Forever)
}

fn can_wait(program: &Program, func: FuncId, step: &Step, class: WaitClass) -> bool {
    let Some(used) = step.as_use() else {
        return matches!(step.op, Op::Select { .. }) && is_on_a_channel(class);
    };
    // A select with one case is compiled to that case alone.
    let is_alone = used.select.is_none_or(|it| {
        matches!(&program.funcs[func].steps[it].op, Op::Select { cases, .. } if cases.len() == 1)
    });
    match class {
        WaitClass::Send => used.verb == Verb::Send && is_alone,
        WaitClass::Receive => used.verb.is_receive() && is_alone,
        WaitClass::Channel | WaitClass::Forever => {
            (used.verb == Verb::Send || used.verb.is_receive()) && is_alone
        }
        WaitClass::Lock => matches!(used.verb, Verb::Lock | Verb::RLock | Verb::Wait),
        WaitClass::Cond | WaitClass::WaitGroup => used.verb == Verb::Wait,
        _ => false,
    }
}

/// Whether a frame can be of this declaration. A closure in a variable's value has no name to compare.
pub(crate) fn has_name(program: &Program, decl: DeclId, frame: &Frame) -> bool {
    let name = program.bare_name_of(decl);
    let mut parts =
        frame.function().rsplit('/').next().unwrap_or_default().split(['.', '[', '-']).skip(1);
    program.file(decl.file).chunks[decl.chunk].keyword != Keyword::Func
        || frame.function().contains('[')
        || parts.any(|part| part == name)
}
