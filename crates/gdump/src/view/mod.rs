//! Ways to look at an analysis. None of them changes its findings.

mod filter;
mod regroup;
mod tree;

pub use filter::Filter;
pub use tree::TreeNode;

use crate::group::Group;

/// Which goroutines a report lists, and how.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct View {
    /// Which goroutines to list.
    pub filter: Filter,
    /// What makes goroutines one group.
    pub group_by: GroupBy,
    /// The order of the groups.
    pub sort: Sort,
    /// Whether to work out who started whom.
    pub tree: bool,
    /// Whether to fill in [`Group::why`]. It needs the grouping by lines.
    pub why: bool,
}

/// What makes goroutines one group.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum GroupBy {
    /// The same state, functions, lines and creation site.
    #[default]
    Lines,
    /// The same state, functions and creating function.
    Functions,
    /// The same innermost function below the runtime's blocking frames.
    TopFrame,
    /// The same `go` statement.
    Creator,
    /// The same package of the function that names the group.
    Package,
    /// The same value of one pprof label, or the same labels altogether.
    Label(Option<String>),
}

/// The order of groups.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sort {
    /// Largest first.
    #[default]
    Count,
    /// Longest wait first.
    Wait,
}

impl Sort {
    pub(crate) fn key(self, group: &Group) -> std::cmp::Reverse<(u32, u64)> {
        std::cmp::Reverse((if self == Self::Wait { group.longest_wait() } else { 0 }, group.count))
    }
}
