//! Statements, and the ways between them.

use tree_sitter::Node;

use super::{Breakable, Lowering, Value};
use crate::model::graph::{Branch, Callee, Mode, Op, StepId, Verb};
use crate::model::syntax::{all, children, list, specs};
use crate::model::types::Type;

impl Lowering<'_> {
    pub(super) fn optional_statement(&mut self, node: Option<Node<'_>>) {
        if let Some(node) = node {
            self.statement(node, None);
        }
    }

    fn statement(&mut self, node: Node<'_>, label: Option<String>) {
        let (scope, line) = (self.declared.len(), self.line(node));
        match node.kind() {
            "block" | "statement_list" => {
                children(node).into_iter().for_each(|it| self.statement(it, None))
            }
            "if_statement" => self.if_statement(node),
            "for_statement" => self.for_statement(node, label),
            "select_statement" | "expression_switch_statement" | "type_switch_statement" => {
                self.choice(node, label);
            }
            _ => return self.simple_statement(node, line),
        }
        self.leave(scope);
    }

    fn simple_statement(&mut self, node: Node<'_>, line: u32) {
        let first = children(node).first().copied();
        match (node.kind(), first) {
            ("expression_statement", Some(call)) if call.kind() == "call_expression" => {
                self.call(call, Mode::Now, true);
            }
            ("expression_statement", Some(expression)) => drop(self.value(expression)),
            ("go_statement", Some(call)) => drop(self.call(call, Mode::Go, true)),
            ("defer_statement", Some(call)) => drop(self.call(call, Mode::Deferred, true)),
            ("inc_statement" | "dec_statement", Some(target)) => self.store(target, &Value::PLAIN),
            ("short_var_declaration" | "assignment_statement" | "receive_statement", _) => {
                self.assignment(node)
            }
            ("send_statement", _) => self.send(node),
            ("var_declaration", _) => specs(node).into_iter().for_each(|it| self.var_spec(it)),
            ("type_declaration", _) => {
                for spec in specs(node) {
                    let name = self.text.field(spec, "name").to_owned();
                    let ty =
                        self.program.type_of(spec.child_by_field_name("type"), &self.text, &name);
                    self.text.local_types.push((name, ty));
                }
            }
            ("return_statement", _) => self.return_statement(first, line),
            ("labeled_statement", Some(label)) => {
                let (name, step) = (self.text.of(label).to_owned(), self.label(label));
                self.go_to(step);
                self.builder.frontier.push(step);
                if let Some(&statement) = children(node).get(1) {
                    self.statement(statement, Some(name));
                }
            }
            ("goto_statement", Some(label)) => {
                self.emit(Op::Jump("goto"), line);
                let step = self.label(label);
                self.go_to(step);
            }
            ("break_statement", _) => self.jump("break", first, line),
            ("continue_statement", _) => self.jump("continue", first, line),
            _ => {}
        }
    }

    fn label(&mut self, label: Node<'_>) -> StepId {
        let name = self.text.of(label).to_owned();
        let known = self.builder.labels.get(&name).copied();
        let step = known.unwrap_or_else(|| self.add(Op::Nothing, self.line(label)));
        *self.builder.labels.entry(name).or_insert(step)
    }

    fn jump(&mut self, keyword: &'static str, label: Option<Node<'_>>, line: u32) {
        let step = self.emit(Op::Jump(keyword), line).step;
        let label = label.map(|it| self.text.of(it).to_owned());
        let target = self.builder.breakables.iter_mut().rfind(|it| {
            if label.is_some() {
                it.label == label
            } else {
                keyword == "break" || it.head.is_some()
            }
        });
        match target {
            Some(Breakable { head: Some(head), .. }) if keyword == "continue" => {
                let head = *head;
                self.go_to(head);
            }
            Some(target) => target.breaks.push(step),
            None => {}
        }
        self.builder.frontier.clear();
    }

    fn return_statement(&mut self, values: Option<Node<'_>>, line: u32) {
        let results = self.builder.results.clone();
        let nodes = values.map(children).unwrap_or_default();
        for (index, value) in self.values(values, results.len()).into_iter().enumerate() {
            if let Some(&result) = results.get(index) {
                self.assign(&value, result);
            }
            if let Some(&node) = nodes.get(index) {
                self.share(&value, node);
            }
        }
        let spelled: Vec<&str> = nodes.iter().map(|&it| self.text.of(it)).collect();
        let has_nothing = matches!(spelled[..], ["false", ..] | [.., "false"])
            || matches!(spelled[..], ["nil", .., last] if last != "nil");
        let steps = &self.program.funcs[self.builder.func].steps;
        let branch = self.builder.guard.and_then(|guard| steps[guard].as_branch());
        let is_failure = has_nothing || branch.is_some_and(Branch::is_failure);
        self.emit(Op::Return { is_failure }, line);
        self.builder.frontier.clear();
    }

    fn var_spec(&mut self, spec: Node<'_>) {
        let names = all(spec, "name");
        let values = self.values(spec.child_by_field_name("value"), names.len());
        let spelled = spec.child_by_field_name("type");
        let name = self.text.field(spec, "name").to_owned();
        let ty = self.program.type_of(spelled, &self.text, &name);
        for (index, name) in names.into_iter().enumerate() {
            let value = values.get(index).cloned().unwrap_or(Value::PLAIN);
            self.declare(
                name,
                &value,
                if spelled.is_some() { ty.clone() } else { value.ty.clone() },
            );
        }
    }

    fn declare(&mut self, name: Node<'_>, value: &Value, ty: Type) {
        if ty != Type::Plain {
            self.emit(Op::Nothing, self.line(name));
        }
        let name = self.text.of(name).to_owned();
        let slot = self.define(&name, ty);
        self.assign(value, slot);
    }

    /// Also a receive in a select's case, and the variables of a range.
    fn assignment(&mut self, node: Node<'_>) {
        let (targets, right) = (list(node, "left"), node.child_by_field_name("right"));
        let only = right.and_then(|it| it.named_child(0)).filter(|_| targets.len() == 1);
        if let Some(literal) = only.filter(|it| it.kind() == "func_literal" && is_definition(node))
        {
            // Its calls are plain to see, so it is not handed to anybody yet.
            let (closure, value) = self.closure(literal);
            self.declare(targets[0], &Value::PLAIN, value.ty);
            let variable = self.variables.get_mut(self.text.of(targets[0]));
            variable
                .and_then(|it| it.last_mut())
                .into_iter()
                .for_each(|it| it.closure = Some(closure));
            return;
        }
        if only.is_some_and(|it| matches!(it.kind(), "true" | "false")) {
            self.builder.flags.insert(self.text.of(targets[0]).to_owned());
        }
        let values = self.values(right, targets.len());
        self.bind(node, &values);
    }

    fn bind(&mut self, node: Node<'_>, values: &[Value]) {
        for (index, target) in list(node, "left").into_iter().enumerate() {
            let value = values.get(index).cloned().unwrap_or_default();
            if is_definition(node) {
                self.declare(target, &value, value.ty.clone());
            } else {
                self.store(target, &value);
            }
        }
    }

    fn store(&mut self, target: Node<'_>, value: &Value) {
        if self.text.of(target) == "_" {
            return;
        }
        let place = self.value(target);
        let Some(slot) = place.slot else { return self.escape(value) };
        match value.slot.filter(|_| self.text.field(target, "field") == "L") {
            Some(lock) => self.program.slots.lock_of_cond(lock, slot),
            None => self.assign(value, slot),
        }
        if target.kind() != "identifier" {
            self.share(value, target);
        }
        if self.program.slots[slot].is_lasting() {
            self.emit_use(Verb::Write, &place, target, Mode::Now, self.line(target));
        }
    }

    fn send(&mut self, node: Node<'_>) {
        let (Some(left), Some(right)) =
            (node.child_by_field_name("channel"), node.child_by_field_name("value"))
        else {
            return;
        };
        let select = self.builder.select.take();
        let (channel, value) = (self.value(left), self.value(right));
        match self.message(&channel).slot {
            Some(message) => self.assign(&value, message),
            None => self.escape(&value),
        }
        self.share(&value, right);
        self.builder.select = select;
        self.emit_use(Verb::Send, &channel, left, Mode::Now, self.line(node));
    }

    /// Evaluates a condition, and gives the steps for its being true and false.
    fn branches(&mut self, node: Node<'_>) -> [StepId; 2] {
        self.builder.fields.clear();
        self.value(node);
        let (spelled, line) = (self.spelled(node), self.line(node));
        let is_negated = node.kind() == "unary_expression" && spelled.starts_with('!');
        let first = self.func().steps.len();
        let (frontier, fields) = (self.builder.frontier.clone(), self.builder.fields.clone());
        for (twin, is_true) in [(first + 1, !is_negated), (first, is_negated)] {
            let (condition, fields) =
                (spelled[usize::from(is_negated)..].to_owned(), fields.clone());
            self.builder.frontier.clone_from(&frontier);
            self.emit(
                Op::Branch(Branch { condition, is_true, twin, fields, is_correlated: false }),
                line,
            );
        }
        [first, first + 1]
    }

    fn if_statement(&mut self, node: Node<'_>) {
        self.optional_statement(node.child_by_field_name("initializer"));
        let Some(condition) = node.child_by_field_name("condition") else { return };
        let (outer, mut ends) = (self.builder.guard, Vec::new());
        for (branch, field) in
            self.branches(condition).into_iter().zip(["consequence", "alternative"])
        {
            (self.builder.frontier, self.builder.guard) = (vec![branch], Some(branch));
            self.optional_statement(node.child_by_field_name(field));
            ends.append(&mut self.builder.frontier);
        }
        (self.builder.frontier, self.builder.guard) = (ends, outer);
    }

    fn for_statement(&mut self, node: Node<'_>, label: Option<String>) {
        let clause = children(node).first().copied().filter(|it| it.kind() != "block");
        let part =
            |field| clause.filter(|it| it.kind() == "for_clause")?.child_by_field_name(field);
        self.optional_statement(part("initializer"));
        let range = clause.filter(|it| it.kind() == "range_clause");
        let over =
            range.and_then(|it| it.child_by_field_name("right")).map(|it| (it, self.value(it)));
        let head = self.emit(Op::Nothing, self.line(node)).step;
        let outer = self.builder.in_loop.replace(head);
        let mut breaks = Vec::new();
        if let Some((range, (right, over))) = range.zip(over) {
            let values = self.range(right, over);
            breaks.clone_from(&self.builder.frontier);
            self.bind(range, &values);
        } else if let Some(condition) =
            part("condition").or(clause.filter(|it| it.kind() != "for_clause"))
        {
            let [again, done] = self.branches(condition);
            (self.builder.frontier, breaks) = (vec![again], vec![done]);
        }
        self.builder.breakables.push(Breakable { label, head: Some(head), breaks });
        self.optional_statement(node.child_by_field_name("body"));
        self.optional_statement(part("update"));
        self.go_to(head);
        self.builder.frontier =
            self.builder.breakables.pop().map(|it| it.breaks).unwrap_or_default();
        self.builder.in_loop = outer;
    }

    /// The values that one turn of a range gives.
    fn range(&mut self, node: Node<'_>, over: Value) -> Vec<Value> {
        match self.program.underlying(&over.ty) {
            Type::Plain => vec![Value::PLAIN; 2],
            Type::List(types) => {
                types.iter().map(|ty| Value { ty: ty.clone(), ..over.clone() }).collect()
            }
            // What has no known type may be a channel, and the dump will say so.
            Type::Channel(..) | Type::Unknown | Type::Named(..) => {
                self.emit_use(Verb::Range, &over, node, Mode::Now, self.line(node));
                vec![self.message(&over)]
            }
            _ => Vec::new(),
        }
    }

    /// A select or a switch.
    fn choice(&mut self, node: Node<'_>, label: Option<String>) {
        self.optional_statement(node.child_by_field_name("initializer"));
        let subject =
            node.child_by_field_name("value").map(|it| self.value(it)).unwrap_or_default();
        let mut cases = children(node);
        cases.retain(|it| it.kind().ends_with("_case"));
        let has_default = cases.iter().any(|it| it.kind() == "default_case");
        let is_select = node.kind() == "select_statement";
        let op =
            if is_select { Op::Select { cases: Vec::new(), has_default } } else { Op::Nothing };
        let (start, outer) = (self.emit(op, self.line(node)).step, self.builder.guard);
        let breaks = Vec::from_iter((!is_select && !has_default).then_some(start));
        self.builder.breakables.push(Breakable { label, head: None, breaks });
        let mut falling = Vec::new();
        for case in cases {
            let scope = self.declared.len();
            self.builder.frontier = vec![start];
            self.builder.guard = Some(self.case_head(node, case, start, &subject));
            self.builder.frontier.append(&mut falling);
            let body = children(case).pop().filter(|it| it.kind() == "statement_list");
            self.optional_statement(body);
            let falls = body
                .and_then(|it| children(it).pop())
                .is_some_and(|it| it.kind() == "fallthrough_statement");
            match self.builder.breakables.last_mut().filter(|_| !falls) {
                Some(choice) => choice.breaks.append(&mut self.builder.frontier),
                None => falling.append(&mut self.builder.frontier),
            }
            self.builder.guard = outer;
            self.leave(scope);
        }
        self.builder.frontier =
            self.builder.breakables.pop().map(|it| it.breaks).unwrap_or_default();
    }

    /// Lowers what follows `case`, and returns the step that guards its body.
    fn case_head(
        &mut self,
        choice: Node<'_>,
        case: Node<'_>,
        start: StepId,
        subject: &Value,
    ) -> StepId {
        let guard = self.emit(Op::Nothing, self.line(case)).step;
        self.values(case.child_by_field_name("value"), 0);
        if let Some(&alias) = list(choice, "alias").first() {
            let spelled = Some(all(case, "type")).filter(|it| it.len() == 1).map(|it| it[0]);
            let ty = self.program.type_of(spelled, &self.text, "");
            self.declare(alias, subject, ty);
        }
        let Some(communication) = case.child_by_field_name("communication") else { return guard };
        self.builder.select = Some(start);
        self.statement(communication, None);
        self.builder.select = None;
        let steps = &mut self.func().steps;
        let own = (guard..steps.len())
            .rfind(|&it| steps[it].as_use().is_some_and(|it| it.select == Some(start)));
        if let Op::Select { cases, .. } = &mut steps[start].op {
            cases.extend(own);
        }
        own.unwrap_or(guard)
    }

    /// Notes that a function is handed to other code.
    pub(super) fn pass(&mut self, callee: Callee, line: u32) {
        if let Callee::Closure(closure) = callee {
            for param in self.program.funcs[closure].params.clone() {
                self.program.slots[param].is_open = true;
            }
        }
        self.emit_call(callee, Vec::new(), Mode::Passed, line);
    }
}

/// Whether an assignment, a receive or a range has `:=`.
fn is_definition(node: Node<'_>) -> bool {
    node.child_by_field_name("left")
        .and_then(|it| it.next_sibling())
        .is_some_and(|it| it.kind() == ":=")
}
