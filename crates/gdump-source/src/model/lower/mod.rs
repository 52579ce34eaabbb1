//! Lowers a declaration's syntax to control-flow graphs, and to flows between slots.

mod calls;
mod expressions;
mod statements;

use foldhash::{HashMap, HashSet};
use tree_sitter::{Node, Tree};

use super::graph::{At, Callee, ENTRY, Func, FuncId, Mode, Op, Step, StepId, Use, Verb};
use super::slots::{Key, Kind, Made, RECEIVER, SlotId};
use super::syntax::{all, children, specs};
use super::types::Type;
use super::{DeclId, PackageId, Program, Text};

const MAX_TEXT_CHARS: usize = 60;

/// What an expression gives.
#[derive(Debug, Clone, Default)]
struct Value {
    slot: Option<SlotId>,
    ty: Type,
    /// The variable that the expression begins with, and the step that gives it its value.
    base: Option<(SlotId, At)>,
}

impl Value {
    const PLAIN: Self = Self { slot: None, ty: Type::Plain, base: None };
}

#[derive(Debug, Clone)]
struct Variable {
    slot: SlotId,
    defined: At,
    /// The closure that it was defined as.
    closure: Option<FuncId>,
}

/// A statement that `break` can leave.
#[derive(Debug)]
struct Breakable {
    label: Option<String>,
    /// Where `continue` goes, in a loop.
    head: Option<StepId>,
    breaks: Vec<StepId>,
}

/// What is being built of one function.
#[derive(Debug, Default)]
struct Builder {
    func: FuncId,
    /// The steps that lead to the next one.
    frontier: Vec<StepId>,
    guard: Option<StepId>,
    in_loop: Option<StepId>,
    select: Option<StepId>,
    breakables: Vec<Breakable>,
    labels: HashMap<String, StepId>,
    results: Vec<SlotId>,
    closures: usize,
    /// The variables that are set to `true` or `false`.
    flags: HashSet<String>,
    /// The fields that were read since the condition began.
    fields: Vec<SlotId>,
}

struct Lowering<'a> {
    program: &'a mut Program,
    text: Text,
    package: PackageId,
    builder: Builder,
    /// For each name, the variables that have it, innermost last.
    variables: HashMap<String, Vec<Variable>>,
    /// The names of all those variables, in the order of their declarations.
    declared: Vec<String>,
}

pub(super) fn declaration(program: &mut Program, text: Text, tree: &Tree) {
    let package = program.package_of(text.decl);
    let (variables, declared) = (HashMap::default(), Vec::new());
    let mut lowering =
        Lowering { program, text, package, builder: Builder::default(), variables, declared };
    for node in children(tree.root_node()) {
        if node.kind() == "var_declaration" {
            lowering.globals(node);
        } else if node.child_by_field_name("body").is_some() {
            lowering.function(node, None);
        }
    }
}

impl Lowering<'_> {
    fn line(&self, node: Node<'_>) -> u32 {
        self.text.first_line + node.start_position().row as u32
    }

    fn last_line(&self, node: Node<'_>) -> u32 {
        self.text.first_line + node.end_position().row as u32
    }

    fn func(&mut self) -> &mut Func {
        &mut self.program.funcs[self.builder.func]
    }

    /// Begins a function, and returns what was being built before.
    fn begin(&mut self, node: Node<'_>, parent: Option<FuncId>) -> Builder {
        self.builder.closures += 1;
        let suffix = match parent.map(|it| self.program.funcs[it].suffix.as_str()) {
            None => String::new(),
            Some("") => format!(".func{}", self.builder.closures),
            Some(outer) => format!("{outer}.{}", self.builder.closures),
        };
        let builder = Builder { func: self.program.funcs.len(), ..Builder::default() };
        self.program.funcs.push(Func {
            decl: self.text.decl,
            parent,
            suffix,
            lines: self.line(node)..=self.last_line(node),
            steps: Vec::new(),
            params: Vec::new(),
            channels: Vec::new(),
            calls_recover: false,
        });
        let outer = std::mem::replace(&mut self.builder, builder);
        self.emit(Op::Nothing, self.line(node));
        outer
    }

    fn globals(&mut self, node: Node<'_>) {
        self.begin(node, None);
        for spec in specs(node) {
            let names = all(spec, "name");
            let values = self.values(spec.child_by_field_name("value"), names.len());
            for (name, value) in names.into_iter().zip(values) {
                let name = self.text.of(name).to_owned();
                if let Some(slot) = self.global(self.package, &name).and_then(|it| it.slot) {
                    self.assign(&value, slot);
                }
            }
        }
    }

    fn function(&mut self, node: Node<'_>, parent: Option<FuncId>) -> FuncId {
        let outer = self.begin(node, parent);
        let (scope, decl) = (self.declared.len(), self.text.decl);
        for (name, ty) in self.parameters(node, "receiver") {
            let slot = self.define(&name, ty.clone());
            match self.receiver(decl, &ty) {
                Some(shared) => self.program.slots.flow(shared, slot),
                None => self.program.slots[slot].is_open = true,
            }
        }
        for (index, (name, ty)) in self.parameters(node, "parameters").into_iter().enumerate() {
            let slot = self.define(&name, ty.clone());
            self.func().params.push(slot);
            if parent.is_none() && ty != Type::Plain {
                let shared = self.program.slots.shared(Key::Param(decl, index), &name, &ty);
                self.program.slots.flow(shared, slot);
            }
        }
        for (index, (name, ty)) in self.parameters(node, "result").into_iter().enumerate() {
            let slot = self.define(&name, ty.clone());
            self.builder.results.push(slot);
            if parent.is_none() {
                let shared = self.program.slots.shared(Key::Result(decl, index), &name, &ty);
                self.program.slots.flow(slot, shared);
            } else {
                self.program.slots[slot].escapes = true;
            }
        }
        self.optional_statement(node.child_by_field_name("body"));
        self.emit(Op::End, self.last_line(node));
        self.mark_correlated_branches();
        self.leave(scope);
        std::mem::replace(&mut self.builder, outer).func
    }

    /// The slot that a method's receiver comes through. A struct needs none, since its fields have theirs.
    fn receiver(&mut self, method: DeclId, ty: &Type) -> Option<SlotId> {
        let is_a_value = matches!(
            self.program.underlying(ty),
            Type::Channel(..) | Type::List(_) | Type::Func(_)
        );
        is_a_value.then(|| self.program.slots.shared(Key::Param(method, RECEIVER), "", ty))
    }

    fn parameters(&mut self, function: Node<'_>, field: &str) -> Vec<(String, Type)> {
        let found = self.program.parameters(function.child_by_field_name(field), &self.text);
        found.into_iter().map(|(name, ty)| (name.to_owned(), ty)).collect()
    }

    fn mark_correlated_branches(&mut self) {
        let mut counts: HashMap<String, usize> = HashMap::default();
        for branch in self.func().steps.iter().filter_map(Step::as_branch).filter(|it| it.is_true) {
            *counts.entry(branch.condition.clone()).or_default() += 1;
        }
        let flags = std::mem::take(&mut self.builder.flags);
        for step in &mut self.func().steps {
            if let Op::Branch(branch) = &mut step.op {
                let is_reused = branch.condition.starts_with("err") || branch.condition == "ok";
                branch.is_correlated = flags.contains(&branch.condition)
                    || (counts.get(&branch.condition) > Some(&1) && !is_reused);
            }
        }
    }

    /// Adds a step that nothing leads to yet.
    fn add(&mut self, op: Op, line: u32) -> StepId {
        let (guard, in_loop) = (self.builder.guard, self.builder.in_loop);
        self.func().steps.push(Step {
            op,
            mode: Mode::Now,
            line,
            next: Vec::new(),
            guard,
            in_loop,
        });
        self.func().steps.len() - 1
    }

    fn go_to(&mut self, step: StepId) {
        for before in std::mem::take(&mut self.builder.frontier) {
            self.func().steps[before].next.push(step);
        }
    }

    fn emit(&mut self, op: Op, line: u32) -> At {
        let step = self.add(op, line);
        self.go_to(step);
        self.builder.frontier.push(step);
        At { func: self.builder.func, step }
    }

    fn emit_call(
        &mut self,
        callee: Callee,
        args: Vec<Option<SlotId>>,
        mode: Mode,
        line: u32,
    ) -> At {
        let at = self.emit(Op::Call(callee.clone(), args), line);
        self.func().steps[at.step].mode = mode;
        self.program.calls.entry(callee).or_default().push(at);
        at
    }

    /// `object` is the syntax of `value`.
    fn emit_use(
        &mut self,
        verb: Verb,
        value: &Value,
        object: Node<'_>,
        mode: Mode,
        line: u32,
    ) -> At {
        let slot = value.slot.unwrap_or_else(|| self.local("", value.ty.clone(), true));
        let func = self.builder.func;
        let base =
            value.base.map(|(slot, at)| (slot, if at.func == func { at.step } else { ENTRY }));
        let select = self.builder.select.filter(|_| verb == Verb::Send || verb.is_receive());
        let used = Use { verb, slot, text: self.spelled(object), base, select, has_ok: false };
        let at = self.emit(Op::Use(used), line);
        self.func().steps[at.step].mode = mode;
        self.program.slots[slot].uses.push(at);
        at
    }

    fn spelled(&self, node: Node<'_>) -> String {
        let start: String = self.text.of(node).chars().take(MAX_TEXT_CHARS).collect();
        start.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn local(&mut self, name: &str, ty: Type, is_open: bool) -> SlotId {
        let slot = self.program.slots.add(Kind::Local(self.builder.func), name, ty);
        self.program.slots[slot].is_open = is_open;
        slot
    }

    fn made(&mut self, made: Made, ty: Type, node: Node<'_>) -> Value {
        let at = self.emit(Op::Nothing, self.line(node));
        let slot = self.program.slots.add(Kind::Made(at, made), "", ty.clone());
        Value { slot: Some(slot), ty, base: None }
    }

    /// Declares a variable, whose value comes from the latest step.
    fn define(&mut self, name: &str, ty: Type) -> SlotId {
        let is_channel = self.program.is_channel(&ty);
        let slot = self.local(name, ty, false);
        let step = self.builder.frontier.first().copied().unwrap_or(ENTRY);
        let defined = At { func: self.builder.func, step };
        self.variables.entry(name.to_owned()).or_default().push(Variable {
            slot,
            defined,
            closure: None,
        });
        self.declared.push(name.to_owned());
        self.func().channels.extend((is_channel && name != "_").then_some(slot));
        slot
    }

    fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables.get(name)?.last()
    }

    /// Forgets the variables that were declared since there were this many.
    fn leave(&mut self, scope: usize) {
        for name in self.declared.drain(scope..) {
            self.variables.get_mut(&name).and_then(Vec::pop);
        }
    }

    fn assign(&mut self, value: &Value, to: SlotId) {
        match value.slot {
            _ if value.ty == Type::Plain => {}
            Some(from) => self.program.slots.flow(from, to),
            None => self.program.slots[to].is_open = true,
        }
    }

    /// Notes that other code now has a variable's value.
    fn share(&mut self, value: &Value, node: Node<'_>) {
        if value.ty != Type::Plain
            && value.slot.is_some()
            && value.slot == value.base.map(|it| it.0)
        {
            self.emit_use(Verb::Share, value, node, Mode::Now, self.line(node));
        }
    }

    fn escape(&mut self, value: &Value) {
        if let Some(slot) = value.slot {
            self.program.slots[slot].escapes = true;
        }
    }
}
