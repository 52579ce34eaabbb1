//! The built-in rules, one a file. Each file holds the rule's documentation and its check.

mod abandoned_lock;
mod abandoned_request;
mod accumulation;
mod all_asleep;
mod blocked_handler;
mod blocked_send;
mod cache_never_syncs;
mod call_without_deadline;
mod client_throttling;
mod context;
mod crash;
mod data_race;
mod deep_recursion;
mod idle_since_startup;
mod lock_convoy;
mod lock_cycle;
mod long_syscall;
mod nil_channel;
mod no_free_worker;
mod object_leak;
mod out_of_ratio;
mod pool_exhausted;
mod recursive_read_lock;
mod relock;
mod reported_leak;
mod run_queue;
mod stuck_waitgroup;
mod test_timeout;
mod ticker_leak;
mod unreachable_peer;

pub(crate) use self::context::Context;
pub(crate) use self::data_race::finding as race_finding;
use crate::{Finding, FindingKind};

/// The documentation of a built-in rule.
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

type Check = fn(&mut Context<'_>);

/// A rule explains goroutines, and later rules leave those alone. So causes come before their
/// effects, and particular rules before general ones.
const CHECKS: [(&RuleInfo, Check); 28] = [
    (&test_timeout::INFO, test_timeout::check),
    (&all_asleep::INFO, all_asleep::check),
    (&crash::INFO, crash::check),
    (&recursive_read_lock::INFO, recursive_read_lock::check),
    (&relock::INFO, relock::check),
    (&lock_cycle::INFO, lock_cycle::check),
    (&abandoned_lock::INFO, abandoned_lock::check),
    (&lock_convoy::INFO, lock_convoy::check),
    (&client_throttling::INFO, client_throttling::check),
    (&reported_leak::INFO, reported_leak::check),
    (&pool_exhausted::INFO, pool_exhausted::check),
    (&cache_never_syncs::INFO, cache_never_syncs::check),
    (&blocked_handler::INFO, blocked_handler::check),
    (&no_free_worker::INFO, no_free_worker::check),
    (&stuck_waitgroup::INFO, stuck_waitgroup::check),
    (&blocked_send::INFO, blocked_send::check),
    (&unreachable_peer::INFO, unreachable_peer::check),
    (&call_without_deadline::INFO, call_without_deadline::check),
    (&long_syscall::INFO, long_syscall::check),
    (&abandoned_request::INFO, abandoned_request::check),
    (&run_queue::INFO, run_queue::check),
    (&object_leak::INFO, object_leak::check),
    (&out_of_ratio::INFO, out_of_ratio::check),
    (&nil_channel::INFO, nil_channel::check),
    (&accumulation::INFO, accumulation::check),
    (&ticker_leak::INFO, ticker_leak::check),
    (&idle_since_startup::INFO, idle_since_startup::check),
    (&deep_recursion::INFO, deep_recursion::check),
];

/// The rules that need no comparison.
pub(crate) fn infos() -> impl Iterator<Item = &'static RuleInfo> {
    CHECKS.iter().map(|(info, _)| *info).chain([&data_race::INFO])
}

pub(crate) fn check_all(mut context: Context<'_>) -> Vec<Finding> {
    for (_, check) in CHECKS {
        check(&mut context);
    }
    context.into_findings()
}
