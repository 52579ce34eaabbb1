//! Calls: of builtins, of the standard library's few that matter, and of the program's own.

use tree_sitter::Node;

use super::{Lowering, Value};
use crate::model::file::Keyword;
use crate::model::graph::{Callee, FuncId, Mode, Op, Verb};
use crate::model::resolve::Member;
use crate::model::slots::{Key, Kind, Made};
use crate::model::syntax::{children, list};
use crate::model::types::Type;
use crate::model::{DeclId, PackageId};

const STOPS: [&str; 6] = ["Stop", "Close", "Shutdown", "ShutDown", "Unsubscribe", "Drain"];

/// A call that is being lowered.
struct Call<'t> {
    node: Node<'t>,
    arguments: Vec<Node<'t>>,
    mode: Mode,
    /// That of its opening parenthesis, which is the one that a dump prints.
    line: u32,
    is_statement: bool,
}

impl Lowering<'_> {
    /// Lowers a call, and returns its results, or as many as are known.
    pub(super) fn call(&mut self, node: Node<'_>, mode: Mode, is_statement: bool) -> Vec<Value> {
        let Some(mut function) = node.child_by_field_name("function") else {
            return vec![self.value(node)];
        };
        while matches!(
            function.kind(),
            "parenthesized_expression" | "generic_type" | "type_instantiation_expression"
        ) && let Some(inner) = function.named_child(0)
        {
            function = inner;
        }
        let line = self.line(node.child_by_field_name("arguments").unwrap_or(node));
        let call = Call { node, arguments: list(node, "arguments"), mode, line, is_statement };
        let name = self.text.of(function).to_owned();
        match (function.kind(), self.variable(&name).map(|it| it.closure)) {
            ("func_literal", _) => {
                let (closure, value) = self.closure(function);
                self.closure_call(&call, closure, &value.ty)
            }
            ("identifier", Some(Some(closure))) => {
                let ty = self.variable(&name).map(|it| self.program.slots[it.slot].ty.clone());
                self.closure_call(&call, closure, &ty.unwrap_or_default())
            }
            ("identifier", None) => match self.builtin(&call, &name) {
                Some(value) => vec![value],
                None => self.package_call(&call, self.package, &name, function),
            },
            ("selector_expression", _) => self.method_call(&call, function),
            _ => {
                let value = self.value(function);
                self.invoke(&call, &value, function)
            }
        }
    }

    fn arguments(&mut self, call: &Call<'_>) -> Vec<Value> {
        // `WaitGroup.Go` and its likes start what they are handed, and `Once.Do` calls it.
        let function = self.text.field(call.node, "function");
        let mode =
            [(".Go", Mode::Go), (".Do", call.mode)].into_iter().find(|it| function.ends_with(it.0));
        match (&call.arguments[..], mode) {
            (&[literal], Some((_, mode))) if literal.kind() == "func_literal" => {
                let (closure, value) = self.closure(literal);
                self.emit_call(Callee::Closure(closure), Vec::new(), mode, call.line);
                vec![value]
            }
            _ => call.arguments.iter().map(|&it| self.value(it)).collect(),
        }
    }

    fn builtin(&mut self, call: &Call<'_>, name: &str) -> Option<Value> {
        let first = call.arguments.first().copied();
        match name {
            "make" | "new" => {
                let ty = self.program.type_of(first, &self.text, "");
                let made = match self.program.underlying(&ty) {
                    Type::Channel(..) if name == "make" => Made::Channel(
                        call.arguments.get(1).map_or("0".into(), |&it| self.spelled(it)),
                    ),
                    _ => Made::Other,
                };
                return Some(self.made(made, ty, call.node));
            }
            "close" => {
                let channel = self.value(first?);
                self.emit_use(Verb::Close, &channel, first?, call.mode, call.line);
            }
            "append" | "copy" => {
                let values = self.arguments(call);
                let whole = values.first()?.slot;
                for (value, &node) in values.iter().zip(&call.arguments).skip(1) {
                    match whole {
                        Some(whole) => self.assign(value, whole),
                        None => self.escape(value),
                    }
                    self.share(value, node);
                }
                return values.into_iter().next();
            }
            "recover" => self.func().calls_recover = true,
            "panic" => self.stop_here(call),
            "len" | "cap" | "delete" | "clear" | "min" | "max" | "print" | "println" => {
                drop(self.arguments(call))
            }
            _ => return None,
        }
        Some(Value::PLAIN)
    }

    /// For a call that does not return.
    fn stop_here(&mut self, call: &Call<'_>) {
        self.arguments(call);
        if call.mode == Mode::Now {
            self.emit(Op::Nothing, call.line);
            self.builder.frontier.clear();
        }
    }

    fn closure_call(&mut self, call: &Call<'_>, closure: FuncId, ty: &Type) -> Vec<Value> {
        let (values, params) = (self.arguments(call), self.program.funcs[closure].params.clone());
        for (index, value) in values.iter().enumerate() {
            if let Some(&param) = params.get(index).or(params.last()) {
                self.assign(value, param);
            }
        }
        let args = values.iter().map(|it| it.slot).collect();
        self.emit_call(Callee::Closure(closure), args, call.mode, call.line);
        results_of(ty)
    }

    /// A call of a function value.
    fn invoke(&mut self, call: &Call<'_>, function: &Value, node: Node<'_>) -> Vec<Value> {
        let values = self.arguments(call);
        values.iter().for_each(|value| self.escape(value));
        self.emit_use(Verb::Invoke, function, node, call.mode, call.line);
        let args = values.iter().map(|it| it.slot).collect();
        self.emit_call(Callee::Foreign(String::new()), args, call.mode, call.line);
        results_of(&self.program.underlying(&function.ty))
    }

    fn package_call(
        &mut self,
        call: &Call<'_>,
        package: PackageId,
        name: &str,
        function: Node<'_>,
    ) -> Vec<Value> {
        if let Some(decl) = self.program.declared(package, name, Keyword::Func) {
            return self.declared_call(call, decl, None);
        }
        if let Some(variable) = self.global(package, name) {
            return self.invoke(call, &variable, function);
        }
        let ty = self.program.type_of(Some(function), &self.text, "");
        if !matches!(ty, Type::Named(..))
            || self.program.declared(package, name, Keyword::Type).is_some()
        {
            return vec![Value { ty, ..self.arguments(call).pop().unwrap_or_default() }];
        }
        self.standard_call(call, package, name)
            .unwrap_or_else(|| self.foreign_call(call, name, None))
    }

    /// The functions of the standard library that make something to wait on, or do not return.
    fn standard_call(
        &mut self,
        call: &Call<'_>,
        package: PackageId,
        name: &str,
    ) -> Option<Vec<Value>> {
        let named = |name: &str| Type::Named(package, name.into());
        let value = match (self.program.packages[package].path.as_str(), name) {
            ("time", "After" | "Tick" | "NewTimer" | "NewTicker") => {
                self.arguments(call);
                self.made(
                    Made::Timer,
                    named(name.strip_prefix("New").unwrap_or("Ticker")),
                    call.node,
                )
            }
            ("sync", "NewCond") => {
                let lock = self.arguments(call).pop().and_then(|it| it.slot);
                let cond = self.made(Made::Other, named("Cond"), call.node);
                if let Some((lock, cond)) = lock.zip(cond.slot) {
                    self.program.slots.lock_of_cond(lock, cond);
                }
                cond
            }
            ("context", "Background" | "TODO" | "WithoutCancel") => {
                self.made(Made::Other, named("Context"), call.node)
            }
            ("context", "WithValue") => self.arguments(call).into_iter().next()?,
            ("context", _) if name.starts_with("With") => {
                let parent = self.arguments(call).into_iter().next()?;
                let cancel = self.made(Made::Other, Type::Unknown, call.node);
                let made = Made::Context {
                    cancel: cancel.slot?,
                    has_deadline: !name.starts_with("WithCancel"),
                };
                let context = self.made(made, named("Context"), call.node);
                self.assign(&parent, context.slot?);
                return Some(vec![context, cancel]);
            }
            ("os", "Exit") | ("runtime", "Goexit") => {
                self.stop_here(call);
                Value::PLAIN
            }
            _ => return None,
        };
        Some(vec![value])
    }

    fn declared_call(
        &mut self,
        call: &Call<'_>,
        decl: DeclId,
        receiver: Option<&Value>,
    ) -> Vec<Value> {
        let (values, signature) = (self.arguments(call), self.program.signature(decl));
        for (index, value) in values.iter().enumerate() {
            let index = index.min(signature.params.len().saturating_sub(1));
            match signature.params.get(index) {
                Some(Type::Plain) => {}
                Some(ty) => {
                    let param = self.program.slots.shared(Key::Param(decl, index), "", ty);
                    self.assign(value, param);
                }
                None => self.escape(value),
            }
        }
        if let Some(receiver) = receiver
            && let Some(slot) = self.receiver(decl, &receiver.ty)
        {
            self.assign(receiver, slot);
        }
        let args = values.iter().chain(receiver).map(|it| it.slot).collect();
        self.emit_call(Callee::Declared(decl), args, call.mode, call.line);
        let mut results = Vec::new();
        for (index, ty) in signature.results.iter().enumerate() {
            // Each call has a slot of its own, so that two calls of a constructor stay apart.
            let slot = (*ty != Type::Plain).then(|| {
                let (result, own) = (
                    self.program.slots.shared(Key::Result(decl, index), "", ty),
                    self.local("", ty.clone(), false),
                );
                self.program.slots.flow(result, own);
                own
            });
            results.push(Value { slot, ty: ty.clone(), base: None });
        }
        results
    }

    /// A call whose body is not known. With a receiver, it may be any method of that name.
    fn foreign_call(
        &mut self,
        call: &Call<'_>,
        name: &str,
        receiver: Option<&Value>,
    ) -> Vec<Value> {
        // As loggers and package testing name the calls that do not return.
        let ending = name.strip_prefix("Fatal").or(name.strip_prefix("Panic"));
        if name == "FailNow" || ending.is_some_and(|it| ["", "f", "ln", "w"].contains(&it)) {
            self.stop_here(call);
            return Vec::new();
        }
        let values = self.arguments(call);
        for (index, value) in values.iter().enumerate().filter(|(_, it)| it.ty != Type::Plain) {
            if receiver.is_some() {
                let key = Key::NamedParam(self.package, name.to_owned(), index);
                let param = self.program.slots.shared(key, "", &value.ty);
                self.assign(value, param);
            }
            self.escape(value);
        }
        let callee = if receiver.is_some() {
            Callee::Named(name.into())
        } else {
            Callee::Foreign(name.into())
        };
        let args = values.iter().chain(receiver).map(|it| it.slot).collect();
        let at = self.emit_call(callee, args, call.mode, call.line);
        let slot =
            self.program.slots.add(Kind::Made(at, Made::Foreign(name.into())), "", Type::Unknown);
        self.program.slots[slot].is_open = true;
        vec![Value { slot: Some(slot), ..Value::default() }]
    }

    fn method_call(&mut self, call: &Call<'_>, selector: Node<'_>) -> Vec<Value> {
        let [object, name] = children(selector)[..] else { return Vec::new() };
        let (mut owner, name) = (self.value(object), self.text.of(name).to_owned());
        if let Type::Package(package) = owner.ty {
            return self.package_call(call, package, &name, selector);
        }
        if STOPS.contains(&name.as_str()) {
            self.emit_use(Verb::Stop, &owner, object, call.mode, call.line);
        }
        let verb = Verb::of_method(&name)
            .filter(|&it| call.arguments.len() == usize::from(it == Verb::Add));
        match self.program.member(&owner.ty, &name) {
            Some(Member::Field(slot)) => {
                let field =
                    Value { slot: Some(slot), ty: self.program.slots[slot].ty.clone(), ..owner };
                return self.invoke(call, &field, selector);
            }
            // A wrapper's lock is told apart by where the wrapper is kept.
            Some(Member::Method(decl, embedded))
                if verb.is_some_and(Verb::is_of_a_lock)
                    && is_of_a_lock_type(&self.program.name_of(decl)) =>
            {
                owner.slot = embedded.or(owner.slot);
            }
            Some(Member::Method(decl, _)) => return self.declared_call(call, decl, Some(&owner)),
            Some(Member::Foreign(slot)) if !matches!(owner.ty, Type::Struct(_)) => {
                (owner.slot, owner.ty) = (Some(slot), self.program.slots[slot].ty.clone());
            }
            _ => {}
        }
        let is_wait_group = self.program.is_type(&owner.ty, "sync.WaitGroup");
        match verb {
            // A context stands for its channel.
            Some(Verb::Done) if !call.is_statement => vec![Value { ty: Type::Unknown, ..owner }],
            Some(verb) if verb != Verb::Add || is_wait_group => {
                self.arguments(call);
                let is_negative =
                    call.arguments.first().is_some_and(|&it| self.text.of(it).starts_with('-'));
                self.emit_use(
                    if is_negative { Verb::Done } else { verb },
                    &owner,
                    object,
                    call.mode,
                    call.line,
                );
                Vec::new()
            }
            _ => {
                // `Go` calls `Done` itself, when the function that it was handed has returned.
                let (verb, mode) = if name == "Go" {
                    (Verb::Done, Mode::Passed)
                } else {
                    (Verb::Method, call.mode)
                };
                self.emit_use(verb, &owner, object, mode, call.line);
                self.foreign_call(call, &name, Some(&owner))
            }
        }
    }
}

fn results_of(function: &Type) -> Vec<Value> {
    let Type::Func(results) = function else { return Vec::new() };
    results.iter().map(|ty| Value { ty: ty.clone(), ..Value::default() }).collect()
}

/// Whether `Type.Lock` is of a type that is there to be a lock.
fn is_of_a_lock_type(method: &str) -> bool {
    let owner = method.split('.').next().unwrap_or_default().to_lowercase();
    ["mutex", "lock", "locker", "mu"].iter().any(|word| owner.ends_with(word))
        && !owner.ends_with("block")
}
