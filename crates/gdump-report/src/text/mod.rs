//! Text for a terminal.
//!
//! Every function fails only if writing does.

mod diff;
mod findings;
mod fleet;
mod page;
mod rules;
mod stacks;
mod summary;
mod table;
mod tree;

use std::borrow::Cow;

pub use self::diff::{diff, live, sample_line};
pub use self::findings::{after_tests, check};
pub use self::fleet::fleet;
pub use self::rules::{rule, rule_list};
pub use self::stacks::stacks;
pub use self::summary::summary;
pub use self::tree::{ancestry, tree};
pub use crate::phrases::printable;

/// How text is laid out.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Style {
    /// The columns that lines must fit. Stacks are never cut.
    pub width: usize,
    /// Whether to use ANSI colours.
    pub color: bool,
    /// What the commands that the text suggests begin with.
    pub command: &'static str,
    /// How to name the inputs in the commands that the text suggests.
    pub inputs: String,
    /// Whether a summary lists groups as the report has them, rather than those in a job first.
    pub keep_order: bool,
    /// How many groups a summary lists, if not as many as fit its 60 lines.
    pub top: Option<usize>,
    /// Whether a stack shows each run of library frames as one line.
    pub fold_library_frames: bool,
}

impl Default for Style {
    fn default() -> Self {
        Self {
            width: 120,
            color: false,
            command: "gdump",
            inputs: "INPUT".into(),
            keep_order: false,
            top: None,
            fold_library_frames: false,
        }
    }
}

/// A text in which each command that it suggests begins with `command`, in place of `gdump`.
#[doc(hidden)]
pub fn with_command<'a>(text: &'a str, command: &str) -> Cow<'a, str> {
    #[rustfmt::skip]
    const FIRST_WORDS: [&str; 18] = [
        "browse", "check", "completions", "diff", "dump.txt", "explain", "export", "extract", "fleet",
        "leaks", "man", "pid/", "stacks", "summarize", "test", "tree", "watch", "--",
    ];
    let mut result = Cow::Borrowed(text);
    for (at, name) in text.rmatch_indices("gdump ").filter(|_| command != "gdump") {
        let is_command = FIRST_WORDS.iter().any(|it| text[at + name.len()..].starts_with(it));
        if is_command && !text[..at + name.len() - 1].ends_with(command) {
            result.to_mut().replace_range(at..at + name.len() - 1, command);
        }
    }
    result
}
