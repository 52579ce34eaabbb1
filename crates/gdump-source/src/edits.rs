//! Finds the places in a Go file at which a tool can add to it, past any comment or string.

use std::ops::Range;

use tree_sitter::{Node, Parser, Tree};

fn parse(text: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_go::LANGUAGE.into()).ok()?;
    parser.parse(text, None)
}

/// The first top-level node of a kind that passes a test.
fn top_level<T>(text: &str, kind: &str, pick: impl Fn(Node<'_>) -> Option<T>) -> Option<T> {
    let tree = parse(text)?;
    let mut cursor = tree.walk();
    tree.root_node().children(&mut cursor).filter(|it| it.kind() == kind).find_map(pick)
}

/// The byte after the package's name.
pub fn end_of_package_clause(text: &str) -> Option<usize> {
    top_level(text, "package_clause", |it| Some(it.end_byte()))
}

/// The byte at which the name of a declared function begins.
pub fn declared_at(text: &str, name: &str) -> Option<usize> {
    text.contains(name).then_some(())?;
    let is_it = |range: &Range<usize>| text[range.clone()] == *name;
    let name_of = |it: Node<'_>| Some(it.child_by_field_name("name")?.byte_range()).filter(is_it);
    Some(top_level(text, "function_declaration", name_of)?.start)
}

/// The text with each call `function(...)` made `wrapper(function)(...)`.
pub fn with_calls_wrapped(text: &str, function: &str, wrapper: &str) -> String {
    let (tree, mut code) = (parse(text), text.to_owned());
    for (at, _) in text.rmatch_indices(function) {
        let range = at..at + function.len();
        let node = tree
            .as_ref()
            .and_then(|it| it.root_node().descendant_for_byte_range(range.start, range.end));
        if node.is_some_and(|it| it.byte_range() == range && it.kind() == "selector_expression") {
            code.replace_range(range, &format!("{wrapper}({function})"));
        }
    }
    code
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_strings_are_passed_over() {
        let text = "/*\npackage a\n*/\npackage b // c\nvar s = `\nfunc F() { os.Exit(1) }`\nfunc F() { os.Exit(2); chaos.Exit(3) }\n";
        assert!(text[..end_of_package_clause(text).unwrap()].ends_with("package b"));
        assert!(text[declared_at(text, "F").unwrap()..].starts_with("F() { os.Exit(2)"));
        assert_eq!(
            with_calls_wrapped(text, "os.Exit", "w"),
            text.replace("os.Exit(2)", "w(os.Exit)(2)")
        );
    }
}
