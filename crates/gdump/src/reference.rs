//! The list of all built-in rules.

use crate::{RuleInfo, compare, fleet};

/// The built-in rules.
pub fn rules() -> impl Iterator<Item = &'static RuleInfo> {
    crate::rules::infos().chain(compare::RULES).chain(fleet::RULES)
}
