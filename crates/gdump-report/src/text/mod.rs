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

pub use self::diff::{diff, live, sample_line};
pub use self::findings::check;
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
            inputs: "INPUT".into(),
            keep_order: false,
            top: None,
            fold_library_frames: false,
        }
    }
}
