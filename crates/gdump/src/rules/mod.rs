//! Puts into words what has been inferred. A chain or a leak is classified once, and a rule's name
//! is the label of the result.
//!
//! No check knows what another has said, so their order does not matter; triage settles what overlaps.

mod candidate;
mod chain;
mod crash;
mod info;
mod leak;
mod phrases;
mod pressure;
mod steps;
mod stuck;
mod why;

pub(crate) use self::candidate::{Candidate, Context, Explains};
pub(crate) use self::chain::ChainRef;
pub(crate) use self::crash::data_race::finding as race_finding;
pub use self::info::RuleInfo;
pub(crate) use self::leak::{leftover, outlier};
pub(crate) use self::phrases::{describe, describe_counts, doing};
pub(crate) use self::stuck::suspect_rank;
pub(crate) use self::why::why;

pub(crate) type Check = fn(Context<'_>) -> Vec<Candidate>;

/// What a dump of a process that has died gets, even from a leak gate.
pub(crate) const CRASH_CHECKS: [Check; 3] =
    [crash::all_asleep::check, crash::panic::check, crash::test_timeout::check];

const OTHER_CHECKS: [Check; 9] = [
    stuck::check,
    stuck::cache_never_syncs::check,
    stuck::reported_deadlock::check,
    stuck::unreachable_peer::check,
    leak::check,
    leak::reported_leak::check,
    pressure::client_throttling::check,
    pressure::deep_recursion::check,
    pressure::run_queue::check,
];

pub(crate) fn checks() -> Vec<Check> {
    [&CRASH_CHECKS[..], &OTHER_CHECKS].concat()
}

/// The built-in rules.
pub fn rules() -> impl Iterator<Item = &'static RuleInfo> {
    [&crash::RULES[..], &stuck::RULES, &leak::RULES, &pressure::RULES]
        .into_iter()
        .flatten()
        .copied()
}
