//! A controller's workers have been inside one item for minutes.

use indexmap::IndexMap;

use super::{Context, RuleInfo};
use crate::catalog::Role;
use crate::display::{counted, number};
use crate::evidence::{Chain, waiting};
use crate::model::Stack;
use crate::{FindingKind, Severity};

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "no-free-worker",
    kind: FindingKind::Stuck,
    summary: "A controller's workers have been inside one item for minutes.",
    details: "Workers are the goroutines in a function named like `processNextWorkItem`. If all \
        that one `go` statement started have waited 3 minutes inside an item, the queue is \
        no longer served: a warning. If only some have, it is a note, unless another rule \
        explains their wait.",
    example: "\
func (c *Controller) sync(key string) error {
    <-c.rollout(key) // never done
    return nil
}",
    fix: "Give each reconcile a deadline, and requeue instead of waiting.",
    wrong_when: "Items rightly take many minutes, and the queue is empty.",
};

pub(super) fn check(context: &mut Context<'_>) {
    let (model, graph) = (context.model, context.graph);
    let mut pools: IndexMap<_, Vec<Stack<'_>>> = IndexMap::new();
    for stack in model.stacks() {
        let Some(found) = stack.facts.role(Role::Worker) else { continue };
        let outermost =
            stack.facts.matches.iter().rfind(|other| other.role == Role::Worker).unwrap_or(&found);
        pools
            .entry((stack.group.created_by.as_ref(), stack.facts.functions[outermost.frame]))
            .or_default()
            .push(stack);
    }

    let chains = context.open_chains();
    let chain_of: foldhash::HashMap<_, _> = chains
        .iter()
        .flat_map(|chain| chain.members.iter().map(move |stack| (stack.index, chain)))
        .collect();
    for pool in pools.into_values() {
        let is_blocked = |stack: &Stack<'_>| {
            !stack.idle && stack.has_waited_long() && !context.is_explained(*stack)
        };
        let (blocked, others): (Vec<Stack<'_>>, Vec<Stack<'_>>) =
            pool.into_iter().partition(is_blocked);
        let Some(&main) = blocked.first() else { continue };
        // A framework starts the workers of all its controllers at one line, each from its own parent.
        let parent = main.members().next().and_then(|worker| worker.parent_id());
        let free = others
            .iter()
            .flat_map(|stack| stack.members())
            .filter(|worker| worker.parent_id() == parent)
            .count() as u64;
        if free > 0 && graph.trouble(main.index).is_some() {
            continue;
        }

        let count: u64 = blocked.iter().map(|stack| stack.count).sum();
        let (severity, subject) = match free {
            0 => (
                Severity::Warning,
                format!("a controller has no free worker: {}", counted(count, "worker")),
            ),
            _ => (
                Severity::Note,
                format!("{} of {}", number(count), counted(count + free, "controller worker")),
            ),
        };
        let mut chain = Chain::from_group(graph, main);
        chain.members.extend(
            blocked
                .iter()
                .chain(chain_of.get(&main.index).into_iter().flat_map(|chain| &chain.members)),
        );
        chain.members.sort_by_key(|stack| stack.index);
        chain.members.dedup_by_key(|stack| stack.index);
        let finding = chain.finding(
            INFO.name,
            severity,
            format!("{subject} stuck in {} ({})", main.name, waiting(main)),
        );
        context.report(finding.with_advice(INFO.fix), &chain.members);
    }
}
