//! The documentation of a rule.

use crate::finding::FindingKind;

/// The documentation of a rule.
///
/// ```
/// use gdump::{FindingKind, RuleInfo};
///
/// const INFO: RuleInfo = RuleInfo::new("acme/idle-shards", FindingKind::Pressure, "Shards have no work.")
///     .with_fix("Merge them.");
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct RuleInfo {
    /// The name that findings carry.
    pub name: &'static str,
    /// The kind of finding that it usually makes.
    pub kind: FindingKind,
    /// What it finds, in one line.
    pub summary: &'static str,
    /// What it goes by, and how it sets the severity.
    pub details: &'static str,
    /// Go code that would set it off.
    pub example: &'static str,
    /// What to do about it.
    pub fix: &'static str,
    /// The cases in which it is wrong.
    pub wrong_when: &'static str,
}

impl RuleInfo {
    /// Starts the documentation of a rule of your own.
    pub const fn new(name: &'static str, kind: FindingKind, summary: &'static str) -> Self {
        Self { name, kind, summary, details: "", example: "", fix: "", wrong_when: "" }
    }

    /// Says what to do about it. Findings that give no advice of their own get this.
    #[must_use]
    pub const fn with_fix(self, fix: &'static str) -> Self {
        Self { fix, ..self }
    }
}
