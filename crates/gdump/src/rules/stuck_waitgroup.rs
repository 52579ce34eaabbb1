//! A WaitGroup waits for a goroutine that is stuck, or for a Done that never came.

use super::{Context, RuleInfo};
use crate::catalog::Role;
use crate::evidence::{Chain, waiting, who};
use crate::graph::{ObjectKind, is_shutdown};
use crate::model::Stack;
use crate::{FindingKind, Severity, WaitClass};

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "stuck-waitgroup",
    kind: FindingKind::Stuck,
    summary: "A WaitGroup waits for a goroutine that is stuck, or for a Done that never came.",
    details: "A long `Wait` is normal in a supervisor. It is a warning if a child of the waiter \
        has been stuck for as long, if the waiter is in a function such as `Close` or \
        `Stop`, or if a request or a job is waiting and nothing is left that could call \
        `Done`.",
    example: "\
errs := make(chan error)
wg.Go(func() { errs <- work() })
wg.Wait() // errs is read only after this",
    fix: "Let the child end, and call Done with defer so that no path skips it.",
    wrong_when: "The goroutines that owe a Done were started elsewhere and are still at work.",
};

pub(super) fn check(context: &mut Context<'_>) {
    context.judge_chains(|chain| {
        let (waiter, group) =
            chain.last_wait_on(|kind| kind == ObjectKind::WaitGroup).filter(|_| chain.is_stuck)?;
        let child = waiter.model.stack(group.blockers.first()?.group);
        // A crowd of stuck children is its own story.
        if child.count > 4 * chain.waiters_of(group) && chain.end_trouble().is_some() {
            return None;
        }
        let title = format!(
            "{} cannot finish: it waits for {} ({})",
            waiter.name,
            child.name,
            waiting(child)
        );
        Some(chain.finding(INFO.name, Severity::Warning, title).with_advice(INFO.fix))
    });

    let live_packages = packages_at_work(context);
    for waiter in context.open_stacks(|stack| {
        stack.class == WaitClass::WaitGroup && !stack.idle && stack.has_waited_long()
    }) {
        let model = context.model;
        let has_children = context.graph.children(waiter.index).any(|kin| {
            !model.stack(kin.group).has_role(Role::ClientWatch) && 4 * kin.parents >= waiter.count
        });
        let package = waiter.own_function().map(|function| function.name.package());
        let is_alone = package.is_some_and(|package| !live_packages.contains(package));
        let is_awaited = is_shutdown(waiter) || waiter.has_work_in_hand();
        let is_forsaken_job = is_alone
            && !waiter.waits_at_top_level()
            && !model.clock.is_since_startup(waiter.longest_wait());
        if has_children || model.dump.is_cut() || !(is_awaited || is_forsaken_job) {
            continue;
        }
        let title = format!(
            "{} in {}: a WaitGroup with nobody left to call Done",
            who(waiter),
            waiter.name
        );
        let finding =
            Chain::from_group(context.graph, waiter).finding(INFO.name, Severity::Warning, title);
        context.report(
            finding
                .with_evidence("none of the goroutines that were started there is alive")
                .with_advice(INFO.fix),
            &[waiter],
        );
    }
}

/// The packages with goroutines that could still call `Done`.
fn packages_at_work<'a>(context: &Context<'a>) -> foldhash::HashSet<&'a str> {
    if !context.model.stacks().any(|stack| stack.class == WaitClass::WaitGroup) {
        return foldhash::HashSet::default();
    }
    let mut is_in_use = vec![false; context.model.grouping.functions.len()];
    for stack in
        context.model.stacks().filter(|stack: &Stack<'_>| stack.class != WaitClass::WaitGroup)
    {
        stack
            .facts
            .functions
            .iter()
            .chain(&stack.facts.creator)
            .for_each(|&function| is_in_use[function as usize] = true);
    }
    context
        .model
        .grouping
        .functions
        .iter()
        .zip(is_in_use)
        .filter(|(_, is_in_use)| *is_in_use)
        .map(|(function, _)| function.name.package())
        .collect()
}
