//! Expressions other than calls: which slot each means, and its type.

use tree_sitter::Node;

use super::{Lowering, Value};
use crate::model::PackageId;
use crate::model::file::Keyword;
use crate::model::graph::{Callee, FuncId, Mode, Op, Verb};
use crate::model::resolve::Member;
use crate::model::slots::{Key, Made, SlotId};
use crate::model::syntax::{self, all, children, list, specs};
use crate::model::types::Type;

impl Lowering<'_> {
    /// The values of a list, or of one expression that gives `wanted` of them.
    pub(super) fn values(&mut self, node: Option<Node<'_>>, wanted: usize) -> Vec<Value> {
        let nodes = match node {
            Some(node) if node.kind() == "expression_list" => children(node),
            other => Vec::from_iter(other),
        };
        match nodes[..] {
            [call] if call.kind() == "call_expression" => {
                let mut values = self.call(call, Mode::Now, false);
                values.resize(wanted, Value::default());
                values
            }
            [only] if wanted == 2 && self.text.of(only).starts_with("<-") => {
                let value = self.receive(only, Verb::Range);
                if let Some(Op::Use(used)) = self.func().steps.last_mut().map(|it| &mut it.op) {
                    used.has_ok = true;
                }
                vec![value, Value::PLAIN]
            }
            [only] if wanted == 2 => vec![self.value(only), Value::PLAIN],
            _ => nodes.into_iter().map(|it| self.value(it)).collect(),
        }
    }

    fn field_value(&mut self, node: Node<'_>, field: &str) -> Value {
        node.child_by_field_name(field).map(|it| self.value(it)).unwrap_or_default()
    }

    pub(super) fn value(&mut self, node: Node<'_>) -> Value {
        match node.kind() {
            "identifier" => self.identifier(node),
            "selector_expression" => self.selector(node),
            "call_expression" => {
                self.call(node, Mode::Now, false).into_iter().next().unwrap_or_default()
            }
            "unary_expression" if self.text.of(node).starts_with("<-") => {
                self.receive(node, Verb::Receive)
            }
            "unary_expression" | "slice_expression" => self.field_value(node, "operand"),
            "parenthesized_expression" | "literal_element" | "variadic_argument" => {
                children(node).first().map(|&it| self.value(it)).unwrap_or_default()
            }
            "type_assertion_expression" | "type_conversion_expression" => {
                let ty = self.program.type_of(node.child_by_field_name("type"), &self.text, "");
                Value { ty, ..self.field_value(node, "operand") }
            }
            "index_expression" => {
                let (list, key) =
                    (self.field_value(node, "operand"), self.field_value(node, "index"));
                if let Some(slot) = list.slot.filter(|_| matches!(key.ty, Type::Channel(..))) {
                    self.assign(&key, slot);
                }
                let ty = match self.program.underlying(&list.ty) {
                    Type::List(types) => types[1].clone(),
                    Type::Plain => Type::Plain,
                    _ => Type::Unknown,
                };
                Value { ty, ..list }
            }
            "composite_literal" => {
                let ty = self.program.type_of(node.child_by_field_name("type"), &self.text, "");
                self.literal(node.child_by_field_name("body").unwrap_or(node), ty)
            }
            "func_literal" => {
                let (closure, value) = self.closure(node);
                self.pass(Callee::Closure(closure), self.line(node));
                value
            }
            "binary_expression" => {
                self.field_value(node, "left");
                self.field_value(node, "right");
                Value::PLAIN
            }
            _ => Value::PLAIN,
        }
    }

    pub(super) fn closure(&mut self, node: Node<'_>) -> (FuncId, Value) {
        let ty = Type::Func(self.program.signature_of(node, &self.text).results.into());
        (self.function(node, Some(self.builder.func)), Value { ty, ..Value::default() })
    }

    fn receive(&mut self, node: Node<'_>, verb: Verb) -> Value {
        let Some(operand) = node.child_by_field_name("operand") else { return Value::default() };
        let select = self.builder.select.take();
        let channel = self.value(operand);
        self.builder.select = select;
        self.emit_use(verb, &channel, operand, Mode::Now, self.line(node));
        self.message(&channel)
    }

    /// What is sent on a channel.
    pub(super) fn message(&mut self, channel: &Value) -> Value {
        let Type::Channel(_, ty) = self.program.underlying(&channel.ty) else {
            return Value::default();
        };
        let slot = channel.slot.filter(|_| *ty != Type::Plain);
        let slot = slot.map(|it| self.program.slots.shared(Key::Message(it), "", &ty));
        Value { slot, ty: (*ty).clone(), base: None }
    }

    fn in_slot(&self, slot: SlotId, base: &Value) -> Value {
        Value { slot: Some(slot), ty: self.program.slots[slot].ty.clone(), base: base.base }
    }

    fn identifier(&mut self, node: Node<'_>) -> Value {
        let name = self.text.of(node).to_owned();
        if let Some(variable) = self.variable(&name).cloned() {
            if let Some(closure) = variable.closure {
                self.pass(Callee::Closure(closure), self.line(node));
            }
            let base = Some((variable.slot, variable.defined));
            return Value { base, ..self.in_slot(variable.slot, &Value::PLAIN) };
        }
        match self.program.import(self.text.decl, &name) {
            Some(package) => Value { ty: Type::Package(package), ..Value::default() },
            None => self.of_package(self.package, &name, node),
        }
    }

    /// A package's variable, function or constant.
    fn of_package(&mut self, package: PackageId, name: &str, node: Node<'_>) -> Value {
        if let Some(decl) = self.program.declared(package, name, Keyword::Func) {
            self.pass(Callee::Declared(decl), self.line(node));
            return Value::default();
        }
        let has_source = !self.program.packages[package].files.is_empty();
        self.global(package, name).unwrap_or(if has_source {
            Value::PLAIN
        } else {
            Value::default()
        })
    }

    pub(super) fn global(&mut self, package: PackageId, name: &str) -> Option<Value> {
        let key = Key::Global(package, name.to_owned());
        if let Some(slot) = self.program.slots.find(&key) {
            return Some(self.in_slot(slot, &Value::PLAIN));
        }
        let decl = self.program.declared(package, name, Keyword::Var)?;
        // One declaration can be large, so it gives all its variables their types at once.
        let text = self.program.text(decl);
        let tree = syntax::parse(text.all());
        let declaration = tree.as_ref().and_then(|it| it.root_node().named_child(0));
        for spec in declaration.map(specs).unwrap_or_default() {
            let values = list(spec, "value");
            for (index, name) in all(spec, "name").into_iter().enumerate() {
                let spelled = spec
                    .child_by_field_name("type")
                    .or(values.get(index).and_then(|&it| type_in(it, text.all())));
                let (name, ty) =
                    (text.of(name), self.program.type_of(spelled, &text, text.of(name)));
                self.program.slots.shared(Key::Global(package, name.to_owned()), name, &ty);
            }
        }
        let slot = self.program.slots.shared(key, name, &Type::Unknown);
        Some(self.in_slot(slot, &Value::PLAIN))
    }

    fn selector(&mut self, node: Node<'_>) -> Value {
        let (owner, name) =
            (self.field_value(node, "operand"), self.text.field(node, "field").to_owned());
        if let Type::Package(package) = owner.ty {
            return self.of_package(package, &name, node);
        }
        let (line, verb) = (self.line(node), Verb::of_method(&name));
        let owner = match self.program.member(&owner.ty, &name) {
            Some(Member::Field(slot)) => {
                self.builder.fields.push(slot);
                return self.in_slot(slot, &owner);
            }
            Some(Member::Method(decl, _)) => {
                self.escape(&owner);
                self.pass(Callee::Declared(decl), line);
                return Value::default();
            }
            Some(Member::Foreign(slot)) => self.in_slot(slot, &owner),
            None => owner,
        };
        let is_timer = self.program.is_timer(&owner.ty);
        if let Some(verb) = verb {
            let object = node.child_by_field_name("operand").unwrap_or(node);
            self.emit_use(verb, &owner, object, Mode::Passed, line);
            Value::default()
        } else if name == "L" || (name == "C" && is_timer) {
            // A Cond stands for its lock too, and a timer for its channel.
            Value { ty: Type::Unknown, ..owner }
        } else {
            let slot = self.program.slots.shared(
                Key::UnknownField(self.package, name.clone()),
                &name,
                &Type::Unknown,
            );
            self.in_slot(slot, &owner)
        }
    }

    /// The braces of a composite literal.
    fn literal(&mut self, body: Node<'_>, ty: Type) -> Value {
        let (shape, is_cond) =
            (self.program.underlying(&ty), self.program.is_type(&ty, "sync.Cond"));
        let whole = self.made(Made::Other, ty, body);
        for (index, element) in children(body).into_iter().enumerate() {
            let key = element.child_by_field_name("key").map(|it| self.text.of(it).to_owned());
            let Some(node) = element.child_by_field_name("value").unwrap_or(element).named_child(0)
            else {
                continue;
            };
            let (target, ty) = match &shape {
                Type::Struct(owner) => {
                    let mut fields = owner.fields.iter().enumerate();
                    let field = fields
                        .find(|(at, it)| key.as_ref().map_or(*at == index, |key| it.name == *key));
                    let slot = field.map(|(_, field)| self.program.field_slot(owner, field));
                    (slot, field.map(|(_, it)| it.ty.clone()).unwrap_or_default())
                }
                Type::List(types) => (whole.slot, types[1].clone()),
                _ => (None, Type::Unknown),
            };
            let value = if node.kind() == "literal_value" {
                self.literal(node, ty)
            } else {
                self.value(node)
            };
            match (target, value.slot.zip(whole.slot)) {
                (Some(target), _) => self.assign(&value, target),
                (None, Some((lock, cond))) if is_cond => {
                    self.program.slots.lock_of_cond(lock, cond)
                }
                (None, _) => self.escape(&value),
            }
            self.share(&value, node);
        }
        whole
    }
}

/// The type that a value spells out, as `&T{}` and `make(T)` do.
fn type_in<'t>(value: Node<'t>, text: &str) -> Option<Node<'t>> {
    match value.kind() {
        "composite_literal" => value.child_by_field_name("type"),
        "unary_expression" => type_in(value.child_by_field_name("operand")?, text),
        "call_expression"
            if ["make(", "new("].iter().any(|it| text[value.start_byte()..].starts_with(it)) =>
        {
            list(value, "arguments").first().copied()
        }
        _ => None,
    }
}
