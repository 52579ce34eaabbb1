//! Parses one declaration, and finds the way about its tree.

use std::cell::RefCell;

use tree_sitter::{Node, Parser, Tree};

/// Deeper nesting is generated, and would overflow the stack of whatever walks it.
const MAX_DEPTH: usize = 256;

thread_local! {
    static PARSER: RefCell<Parser> = {
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_go::LANGUAGE.into()).expect("the grammar fits the library");
        RefCell::new(parser)
    };
}

/// Its tree, unless it has a syntax error.
pub(crate) fn parse(text: &str) -> Option<Tree> {
    let attempt = |text: &str| {
        let tree = PARSER.with_borrow_mut(|parser| parser.parse(format!("{text}\n"), None));
        tree.filter(|tree| !tree.root_node().has_error())
    };
    attempt(text).or_else(|| attempt(&in_older_syntax(text))).filter(|tree| !is_too_deep(tree))
}

/// Text of the same length without Go 1.26's `new(value)` and 1.27's generic methods, which the
/// grammar does not know.
fn in_older_syntax(text: &str) -> String {
    let mut text = text.replace("new(", "neW(");
    let name = text.strip_prefix("func (").and(text.find(')')).unwrap_or(text.len());
    if let Some(open) = text[name..].find(['[', '(']).map(|at| name + at)
        && text[open..].starts_with('[')
        && let Some(close) = text[open..].find("](").map(|at| open + at)
    {
        text.replace_range(open..=close, &" ".repeat(close + 1 - open));
    }
    text
}

fn is_too_deep(tree: &Tree) -> bool {
    let (mut cursor, mut depth) = (tree.walk(), 0);
    while depth <= MAX_DEPTH {
        // A subtree with few nodes cannot be deep.
        if depth + cursor.node().descendant_count() > MAX_DEPTH && cursor.goto_first_child() {
            depth += 1;
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return false;
            }
            depth -= 1;
        }
    }
    true
}

pub(crate) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

/// The named children of a node's field, which is a list.
pub(crate) fn list<'t>(node: Node<'t>, field: &str) -> Vec<Node<'t>> {
    node.child_by_field_name(field).map(children).unwrap_or_default()
}

/// The children that are this field, which may occur several times.
pub(crate) fn all<'t>(node: Node<'t>, field: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(field, &mut node.walk()).filter(Node::is_named).collect()
}

/// The specs of a `var` or a `type`, with or without parentheses.
pub(crate) fn specs(declaration: Node<'_>) -> Vec<Node<'_>> {
    let specs = children(declaration);
    specs.first().filter(|it| it.kind() == "var_spec_list").map(|&it| children(it)).unwrap_or(specs)
}
