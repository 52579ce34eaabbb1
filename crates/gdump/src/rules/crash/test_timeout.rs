//! A test that ran until `go test` gave up on it.

use std::cmp::Reverse;

use gdump_parse::{CrashKind, WaitClass};

use crate::catalog::Role;
use crate::display::short_function;
use crate::finding::{FindingKind, Severity};
use crate::infer::{Chain, Wait, likeliest_cause, running_tests, seconds};
use crate::rules::phrases::{MAX_DESCRIBED, whereabouts};
use crate::rules::{Candidate, ChainRef, Context, RuleInfo};
use crate::snapshot::GroupRef;

/// Tests commonly wait on timers of a few seconds. One that has run for less may only be slow.
const MIN_HUNG_SECONDS: u64 = 5;
/// A test that has been parked for this long has hung, even if others took most of the time.
const SURELY_HUNG_SECONDS: u64 = 60;

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "test-timeout",
    kind: FindingKind::Crash,
    summary: "A test that ran until `go test` gave up on it, or that can never finish.",
    details: "Go prints how long each test has run. One that is parked and has had most of the time \
        has hung, and the finding leads to the likeliest cause. Otherwise the tests ran out of time.",
    example: "\
func TestDrain(t *testing.T) {
    done := make(chan bool)
    <-done
}",
    fix: "Find out why that wait does not end.",
    wrong_when: "The test waits on a long timer, or the cause is a goroutine that looks idle.",
};

pub(in crate::rules) fn check(context: Context<'_>) -> Vec<Candidate> {
    let Context { snapshot, inference, .. } = context;
    let crash = snapshot.dump.crash().filter(|crash| crash.kind == CrashKind::TestTimeout);
    let message = crash.map_or("its memory proves that it can never finish", |it| &it.message);
    let message = message.trim_start_matches("panic: ").trim_start_matches("*** ");
    let running = crash.map(running_tests).unwrap_or_default();
    let mut tests: Vec<GroupRef<'_>> = snapshot.groups().filter(|it| it.has_timed_out()).collect();
    tests.sort_by_cached_key(|&test| {
        let is_longest =
            running.first().zip(test_function(test)).is_some_and(|((name, _), function)| {
                function.split('.').any(|part| name.split('/').any(|it| it == part))
            });
        let is_parked = !inference.activity(test).wait.is_at_work();
        (Reverse((is_longest, is_parked, test.longest_wait())), test.goroutine_ids.first().copied())
    });
    let Some(&test) = tests.first() else {
        return Vec::from_iter(crash.map(|_| Candidate::new(&INFO, Severity::Error, message)));
    };
    let name = running.first().map(|(name, _)| (*name).to_owned()).or_else(|| test_function(test));
    let name = name.unwrap_or_else(|| test.name.clone());
    let ran_for = running.first().map(|&(_, seconds)| seconds);
    let timeout = message.rsplit(' ').next().and_then(seconds);

    let cause = likeliest_cause(snapshot, inference, test);
    let has_hung = has_hung(ChainRef { context, chain: &cause }, test, ran_for, timeout);
    let own = Chain::from_group(&inference.graph, test.index);
    let chain = ChainRef { context, chain: if has_hung { &cause } else { &own } };
    let is_linked = chain.path[0] == test.index;
    let title = match ran_for {
        _ if has_hung && is_linked => format!("{}, so {name} did not finish", chain.cause()),
        _ if has_hung => {
            format!("{name} did not finish, and the likeliest cause is this: {}", chain.cause())
        }
        Some(0) => format!("the tests ran out of time just after {name} began"),
        Some(seconds) => {
            format!("the tests ran out of time {seconds}s into {name}: {}", chain.cause())
        }
        None => format!("the tests ran out of time in {name}: {}", chain.cause()),
    };
    let others = tests.iter().filter(|it| !chain.members.contains(&it.index)).take(MAX_DESCRIBED);
    let mut candidate = Candidate::new(&INFO, Severity::Error, title)
        .evidence([message])
        .evidence((running.len() > 1).then(|| format!("{} tests were running", running.len())))
        .evidence(
            others.map(|&it| format!("a running test is {}", whereabouts(it, it.all(), inference))),
        )
        .about(test.subject());
    if !has_hung {
        candidate.finding.kind = FindingKind::Pressure;
        candidate = candidate.advice(if had_most_of(ran_for, timeout) == Some(true) {
            "See whether it polls for something that never comes. If it is only slow, raise -timeout."
        } else {
            "Raise -timeout, or find the slow tests with go test -v."
        });
    } else if let Some(culprit) = snapshot.groups().find(|it| it.holds_up_its_bubble()) {
        let place = whereabouts(culprit, culprit.all(), inference);
        candidate = candidate
            .evidence([format!("the synctest bubble's clock cannot move, because this wait is not durable: {place}")])
            .advice("In a bubble, do not wait for a lock or for I/O that only the passing of time can end.");
    }
    vec![blame(candidate, chain, &tests)]
}

fn had_most_of(ran_for: Option<u64>, timeout: Option<f64>) -> Option<bool> {
    Some(2.0 * ran_for? as f64 >= timeout?)
}

/// Whether a test has hung, rather than been cut short in a suite that is slow.
fn has_hung(
    cause: ChainRef<'_>,
    test: GroupRef<'_>,
    ran_for: Option<u64>,
    timeout: Option<f64>,
) -> bool {
    let (snapshot, inference) = (cause.context.snapshot, cause.context.inference);
    let is_at_work = |group: GroupRef<'_>| {
        let wait = inference.activity(group).wait;
        wait.is_at_work() && !group.housekeeping && !group.is_in_a_bubble()
    };
    let is_in_the_kernel = test.class == WaitClass::Syscall
        && (test.longest_wait() == 0 || test.has_role(Role::ChildProcess));
    let mut helpers = inference.graph.children(test.index).map(|kin| snapshot.group(kin.group));
    let is_busy = is_at_work(test)
        || helpers.any(|it| it.class == WaitClass::Running && it.was_started_where_waits(test));
    let is_moving = is_at_work(cause.last())
        || is_in_the_kernel
        || (is_busy && cause.last().class != WaitClass::Lock);
    let Some(ran_for) = ran_for else { return !is_moving || test.leaked > 0 };
    let has_most_of_the_time = had_most_of(Some(ran_for), timeout).unwrap_or(true);
    // A timer may be about to end a select, or a receive in the test itself.
    let may_be_on_a_timer = |group: GroupRef<'_>| {
        let is_receive = group.class == WaitClass::Receive && group.waits_in_a_test_file();
        inference.activity(group).wait == Wait::Open
            && !group.is_in_a_bubble()
            && (group.class == WaitClass::Select || is_receive)
            && group.is_on_a_timer() != Some(false)
    };
    let cannot_go_on = !cause.cycle().is_empty()
        || (!may_be_on_a_timer(test)
            && !may_be_on_a_timer(cause.last())
            && !snapshot.groups().any(is_at_work));
    match ran_for {
        _ if inference.progress(test).is_never() => true,
        _ if is_moving => false,
        _ if test.longest_wait() > 0 => true,
        SURELY_HUNG_SECONDS.. => true,
        MIN_HUNG_SECONDS.. => has_most_of_the_time || cannot_go_on,
        1.. => has_most_of_the_time && cannot_go_on,
        0 => !cause.cycle().is_empty(),
    }
}

/// Makes a crash's candidate about a chain, some waiting goroutines, and all that wait with those.
pub(super) fn blame(
    mut candidate: Candidate,
    chain: ChainRef<'_>,
    waiting: &[GroupRef<'_>],
) -> Candidate {
    let Context { snapshot, inference, .. } = chain.context;
    let mut involved: Vec<usize> =
        waiting.iter().map(|group| group.index).chain(chain.members.iter().copied()).collect();
    for group in waiting.iter().take(MAX_DESCRIBED).map(|it| it.index).chain([chain.end()]) {
        let children = inference.graph.children(group).map(|kin| snapshot.group(kin.group));
        involved
            .extend(children.filter(|it| !it.idle && !it.has_role(Role::Test)).map(|it| it.index));
        involved.extend(inference.chain_of(group).into_iter().flat_map(|chain| &chain.members));
    }
    involved.sort_unstable();
    involved.dedup();
    let involved: Vec<GroupRef<'_>> = involved.into_iter().map(|it| snapshot.group(it)).collect();
    chain.show(&mut candidate);
    candidate.may_follow.clear();
    let finding = &mut candidate.finding;
    finding.look_at =
        finding.look_at.take().or_else(|| waiting.iter().find_map(|it| it.own_frame()).cloned());
    // A goroutine that only its kind of wait points to is a candidate, and no root.
    let is_candidate = !chain.has_links() && !waiting.contains(&chain.last());
    finding.candidate_groups.splice(..0, is_candidate.then(|| chain.last().id.clone()));
    let mut roots = if chain.has_links() { chain.roots() } else { vec![chain.last()] };
    roots.retain(|_| !is_candidate);
    candidate.groups(&involved).roots(&roots)
}

/// The function that the test runner called.
fn test_function(test: GroupRef<'_>) -> Option<String> {
    let runner = test.facts.matches.iter().rfind(|found| found.role == Role::Test);
    let frame = match runner {
        Some(runner) => runner.frame.checked_sub(1)?,
        None => test.functions().position(|function| function.name.verb() == "TestMain")?,
    };
    Some(short_function(test.frames[frame].function()))
}
