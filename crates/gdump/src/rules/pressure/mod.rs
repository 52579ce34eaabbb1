//! Work is slow, not stuck.

pub(super) mod client_throttling;
pub(super) mod deep_recursion;
pub(super) mod run_queue;

use super::RuleInfo;

pub(super) const RULES: [&RuleInfo; 3] =
    [&client_throttling::INFO, &deep_recursion::INFO, &run_queue::INFO];
