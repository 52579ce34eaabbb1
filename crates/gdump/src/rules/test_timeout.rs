//! A test that ran until `go test` gave up on it.

use super::{Context, RuleInfo};
use crate::display::short_function;
use crate::evidence::{Chain, place, waiting, who};
use crate::model::Stack;
use crate::{CrashKind, Finding, FindingKind, Severity};

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "test-timeout",
    kind: FindingKind::Crash,
    summary: "A test that ran until `go test` gave up on it.",
    details: "Names the tests that were running and follows what they wait on. The alarm \
        goroutine, parent tests and tests paused in `t.Parallel` are not blamed. Always an \
        error.",
    example: "\
func TestDrain(t *testing.T) {
    done := make(chan bool)
    <-done
}",
    fix: "Find out why that wait does not end, or raise -timeout if the test is only slow.",
    wrong_when: "Earlier tests used up the time, and the one named had only just begun.",
};

/// More hung tests or children than this are counted but not described.
const MAX_DESCRIBED: usize = 4;

pub(super) fn check(context: &mut Context<'_>) {
    let (model, graph) = (context.model, context.graph);
    let Some(crash) = model.dump.crash().filter(|crash| crash.kind == CrashKind::TestTimeout)
    else {
        return;
    };
    let mut tests = context.open_stacks(|stack| is_test(stack) && !stack.idle);
    tests.sort_by_key(|test| std::cmp::Reverse(test.longest_wait()));

    let running = running_tests(&crash.details);
    let subject =
        running.last().cloned().or_else(|| tests.first().and_then(|&test| test_function(test)));
    let message = crash.message.trim_start_matches("panic: ").trim_start_matches("*** ");
    let title = subject
        .as_ref()
        .map_or_else(|| message.to_owned(), |test| format!("{message}: {test} did not finish"));
    let mut finding =
        Finding::new(INFO.name, INFO.kind, Severity::Error, title).with_advice(INFO.fix);
    if running.len() > 1 {
        finding.evidence.push(format!("running: {}", running.join(", ")));
    }

    let mut involved = tests.clone();
    for &test in tests.iter().take(MAX_DESCRIBED) {
        finding.evidence.push(format!(
            "the test, {}, is in {}, {}",
            who(test),
            place(test),
            waiting(test)
        ));
        let chain = Chain::from_group(graph, test);
        if chain.path.len() > 1 && finding.chain.is_empty() {
            finding.chain = chain.steps();
        }
        let children = graph
            .children(test.index)
            .map(|kin| model.stack(kin.group))
            .filter(|child| !child.idle && !is_test(*child));
        for child in children.take(MAX_DESCRIBED) {
            finding.evidence.push(format!(
                "it started {}, in {}, {}",
                who(child),
                place(child),
                waiting(child)
            ));
            involved.push(child);
        }
        involved.extend(chain.members);
    }
    involved.sort_by_key(|stack| stack.index);
    involved.dedup_by_key(|stack| stack.index);
    let finding = finding
        .with_groups(involved.iter().map(|stack| stack.group))
        .with_roots(tests.iter().take(MAX_DESCRIBED).map(|test| test.group));
    context.report(finding, &involved);
}

fn is_test(stack: Stack<'_>) -> bool {
    stack.has_function("testing.tRunner")
}

/// The function that the test runner called.
fn test_function(test: Stack<'_>) -> Option<String> {
    let runner =
        test.functions().rposition(|function| function.name.as_str() == "testing.tRunner")?;
    Some(short_function(test.frames[runner.checked_sub(1)?].function()))
}

/// The names in lines such as `TestStuck/sub_case (1s)`.
fn running_tests(details: &[String]) -> Vec<String> {
    let words: Vec<&str> = details.iter().flat_map(|line| line.split_whitespace()).collect();
    words
        .windows(2)
        .filter(|pair| pair[1].starts_with('(') && pair[1].ends_with("s)"))
        .map(|pair| pair[0].to_owned())
        .collect()
}
