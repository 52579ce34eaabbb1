//! What comes back from a live source.

use gdump::Contents;

use super::pprof::Answer;

/// The answer of a pprof server, before it is parsed.
pub struct Fetched {
    pub name: String,
    pub answer: Answer,
    pub notices: Vec<String>,
}

/// What a remote gave.
pub struct Taken {
    pub contents: Contents,
    /// What was chosen and why, for standard error.
    pub notices: Vec<String>,
    /// Whether nothing failed, broke off or was cut.
    pub is_whole: bool,
}
