//! In a test binary that has stopped, finds the tests that were running and the likeliest cause.

use std::cmp::Reverse;

use foldhash::HashSet;
use gdump_parse::{Crash, WaitClass};

use super::chain::Chain;
use super::inference::Inference;
use super::level::Concern;
use super::wait::Wait;
use crate::catalog::Role;
use crate::snapshot::{GroupRef, Snapshot};
use crate::tuning::ID_BATCH;

/// The tests that the timeout names, each with its seconds, the longest first. One that only waits
/// for its subtests is left out.
pub(crate) fn running_tests(crash: &Crash) -> Vec<(&str, u64)> {
    let words: Vec<&str> = crash.details.iter().flat_map(|line| line.split_whitespace()).collect();
    let timed = |pair: &[&'_ str]| seconds(pair[1].strip_prefix('(')?.strip_suffix(')')?);
    let mut leaves: Vec<_> =
        words.windows(2).filter_map(|it| Some((it[0], timed(it)? as u64))).collect();
    let parents: HashSet<&str> =
        leaves.iter().flat_map(|it| it.0.match_indices('/').map(|(at, _)| &it.0[..at])).collect();
    leaves.retain(|(name, _)| !parents.contains(name));
    leaves.sort_by_key(|&(_, seconds)| Reverse(seconds));
    leaves
}

/// A duration as Go prints it: `1h2m3s`, `2.5s` or `900ms`.
pub(crate) fn seconds(duration: &str) -> Option<f64> {
    Some(duration.parse::<jiff::SignedDuration>().ok()?.as_secs_f64())
}

/// The chain whose end is the likeliest reason why a test, or a program that is all asleep, waits.
/// It starts at the test if links lead from there.
pub(crate) fn likeliest_cause(
    snapshot: &Snapshot,
    inference: &Inference,
    test: GroupRef<'_>,
) -> Chain {
    let graph = &inference.graph;
    let own = Chain::from_group(graph, test.index);
    let is_parked = |&group: &GroupRef<'_>| {
        let wait = inference.activity(group).wait;
        (wait != Wait::Event
            && !wait.is_at_work()
            && (group.is_in_a_bubble() || !snapshot.has_deadlocked_bubble())
            && !group.is_test_main()
            && !group.has_role(Role::Test))
            || own.path.contains(&group.index)
    };
    let candidates = snapshot.groups().filter(is_parked);
    let best =
        candidates.max_by_key(|&it| (suspicion(it, test, &own, inference), Reverse(it.index)));
    let best = best.map_or(test.index, |group| group.index);
    let mut chain = if own.path.contains(&best) { own } else { Chain::from_group(graph, best) };
    chain.concern = Concern::ALARM;
    chain
}

/// A test expects every wait to end, but some are far likelier than others to be the broken one.
fn suspicion(group: GroupRef<'_>, test: GroupRef<'_>, own: &Chain, inference: &Inference) -> i32 {
    let graph = &inference.graph;
    let activity = inference.activity(group);
    let is_on_its_path = own.path.contains(&group.index);
    let is_its_child = graph.parents(group.index).any(|kin| kin.group == test.index);
    let is_older = group
        .goroutine_ids
        .last()
        .zip(test.goroutine_ids.first())
        .is_some_and(|(its, tests)| its.get().saturating_add(ID_BATCH) < tests.get());
    let by_wait = match group.class {
        _ if group.holds_up_its_bubble() => 20,
        WaitClass::Lock if inference.link(group.index).is_none() => 12,
        WaitClass::Lock => 10,
        WaitClass::Send | WaitClass::Forever => 6,
        WaitClass::Receive | WaitClass::Cond | WaitClass::WaitGroup => 3,
        WaitClass::Select => 1,
        _ => 0,
    };
    let terms = [
        // The end of the test's own wait, and otherwise what the test has started.
        (group.index == own.end(), 3),
        (is_its_child && !is_on_its_path, 1),
        // The bug is in the code under test, whose loops rest at their top level.
        (group.waits_in_a_test_file(), -3),
        (!is_on_its_path && !is_its_child && activity.is_resting(), -2),
        // Earlier tests leave goroutines behind.
        (is_older && !is_on_its_path && group.class != WaitClass::Lock, -4),
    ];
    by_wait
        + group.weight_of_bug()
        + terms.iter().filter(|(is_so, _)| *is_so).map(|(_, weight)| weight).sum::<i32>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subtest_can_have_a_slash_in_its_own_name() {
        let text = "panic: test timed out after 1s\n\trunning tests:\n\t\tTestRoute (1s)\n\t\tTestRoute/GET_/users (1s)\n\n\
            goroutine 1 [running]:\nmain.main()\n\t/a/m.go:3 +0x1d\n";
        let dump = gdump_parse::parse(text).unwrap().dumps.remove(0);
        assert_eq!(running_tests(dump.crash().unwrap()), [("TestRoute/GET_/users", 1)]);
    }

    #[test]
    fn durations_are_read_as_go_prints_them() {
        let read = ["900ms", "2.5s", "10m0s", "1h0m1s", "soon"].map(seconds);
        assert_eq!(read, [Some(0.9), Some(2.5), Some(600.0), Some(3601.0), None]);
    }
}
