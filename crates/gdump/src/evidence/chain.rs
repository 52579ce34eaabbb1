//! Follows the wait-for graph from victims to their cause.

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;

use super::{whereabouts, who};
use crate::display::{agree, counted, duration};
use crate::graph::{Blocker, Graph, Object, ObjectKind, Trouble};
use crate::model::{GroupIndex, Stack};
use crate::{Analysis, Finding, FindingKind, Severity, Step};

/// A longer chain is followed to its end, but its middle is not shown.
const MAX_SHOWN_LINKS: usize = 8;

/// Groups that all wait, directly or not, for the same cause.
#[derive(Debug, Clone)]
pub(crate) struct Chain<'a> {
    graph: &'a Graph,
    /// Largest first.
    pub members: Vec<Stack<'a>>,
    /// From the largest group of victims to the cause, or once round the cycle.
    pub path: Vec<Stack<'a>>,
    /// The groups that wait for each other, if any do. They end the path.
    pub cycle: Vec<Stack<'a>>,
    /// Whether any member's wait is evidence by itself.
    pub is_stuck: bool,
}

impl<'a> Chain<'a> {
    /// Every chain with an abnormal wait in it, however young.
    pub fn all(analysis: &'a Analysis) -> Vec<Self> {
        let (model, graph) = (&analysis.model, analysis.graph());
        let mut groups: IndexSet<GroupIndex, RandomState> = model
            .stacks()
            .map(|stack| stack.index)
            .filter(|&group| graph.trouble(group).is_some())
            .collect();
        let (mut waits_for, mut joined) = (Vec::new(), Vec::new());
        let blocking = |object: &&Object| {
            !object.blockers.is_empty() || graph.trouble(object.waiters[0]).is_some()
        };
        for object in graph.objects().iter().filter(blocking) {
            let mut node = |group| groups.insert_full(group).0 as u32;
            let (first, blocker) = (
                node(object.waiters[0]),
                object.blockers.first().map(|blocker| node(blocker.group)),
            );
            for waiter in object.waiters.iter().map(|&waiter| node(waiter)) {
                joined.push((first, waiter));
                waits_for.extend(blocker.map(|blocker| (waiter, blocker)));
            }
        }

        let mut components = UnionFind::new(groups.len());
        for &(a, b) in joined.iter().chain(&waits_for) {
            components.union(a, b);
        }
        let mut on_cycle = vec![false; groups.len()];
        let waits_for = DiGraph::<(), ()>::from_edges(waits_for);
        let is_cycle =
            |nodes: &Vec<NodeIndex>| nodes.len() > 1 || waits_for.contains_edge(nodes[0], nodes[0]);
        kosaraju_scc(&waits_for)
            .into_iter()
            .filter(is_cycle)
            .flatten()
            .for_each(|node| on_cycle[node.index()] = true);

        let mut chains: IndexMap<u32, Vec<Stack<'a>>, RandomState> = IndexMap::default();
        for (node, &group) in groups.iter().enumerate() {
            chains.entry(components.find_mut(node as u32)).or_default().push(model.stack(group));
        }
        let is_on_cycle =
            |group: GroupIndex| groups.get_index_of(&group).is_some_and(|node| on_cycle[node]);
        chains.into_values().map(|members| Self::new(graph, members, is_on_cycle)).collect()
    }

    fn new(
        graph: &'a Graph,
        mut members: Vec<Stack<'a>>,
        is_on_cycle: impl Fn(GroupIndex) -> bool,
    ) -> Self {
        members.sort_by_key(|stack| stack.index);
        let is_blocker = |stack: &Stack<'_>| {
            members
                .iter()
                .take(64)
                .any(|other| graph.blocker(other.index).is_some_and(|b| b.group == stack.index))
        };
        let start = members.iter().take(64).find(|stack| !is_blocker(stack)).unwrap_or(&members[0]);
        let path = path_from(graph, *start);
        let cycle = path.iter().copied().filter(|stack| is_on_cycle(stack.index)).collect();
        let is_awaited_for_long =
            |stack: &Stack<'_>| stack.has_waited_long() && graph.blocker(stack.index).is_some();
        let is_stuck =
            members.iter().any(|stack| graph.is_stuck(*stack) || is_awaited_for_long(stack));
        Self { graph, members, path, cycle, is_stuck }
    }

    /// The chain from one group to its cause, whatever its waits.
    pub fn from_group(graph: &'a Graph, start: Stack<'a>) -> Self {
        let path = path_from(graph, start);
        let again = graph
            .blocker(path[path.len() - 1].index)
            .and_then(|blocker| path.iter().position(|stack| stack.index == blocker.group));
        Self {
            graph,
            members: path.clone(),
            cycle: again.map_or(Vec::new(), |at| path[at..].to_vec()),
            path,
            is_stuck: false,
        }
    }

    /// The last group on the path.
    pub fn end(&self) -> Stack<'a> {
        self.path[self.path.len() - 1]
    }

    pub fn end_trouble(&self) -> Option<Trouble> {
        self.graph.trouble(self.end().index)
    }

    pub fn goroutines(&self) -> u64 {
        self.members.iter().map(|stack| stack.count).sum()
    }

    pub fn object_of(&self, stack: Stack<'_>) -> Option<&'a Object> {
        self.graph.object(stack.index)
    }

    pub fn blocker_of(&self, stack: Stack<'_>) -> Option<&'a Blocker> {
        self.graph.blocker(stack.index)
    }

    /// The object of this kind that is nearest to the cause, with a group that waits on it.
    pub fn last_wait_on(
        &self,
        test: impl Fn(ObjectKind) -> bool,
    ) -> Option<(Stack<'a>, &'a Object)> {
        let mut waits =
            self.path.iter().rev().filter_map(|&stack| Some((stack, self.object_of(stack)?)));
        waits.find(|(stack, object)| {
            test(object.kind)
                && (self.graph.trouble(stack.index).is_some() || !object.blockers.is_empty())
        })
    }

    /// How many goroutines wait on an object.
    pub fn waiters_of(&self, object: &Object) -> u64 {
        object.waiters.iter().map(|&group| self.end().model.stack(group).count).sum()
    }

    /// "12 goroutines wait for a mutex of store.Cache".
    pub fn queue_for(&self, object: &Object) -> String {
        let waiters = self.waiters_of(object);
        format!(
            "{} {} for {}",
            counted(waiters, "goroutine"),
            agree(waiters, "waits", "wait"),
            object.label
        )
    }

    /// The groups to blame, likeliest first. Waiting for a lock that nobody holds is not to blame.
    pub fn roots(&self) -> Vec<Stack<'a>> {
        if !self.cycle.is_empty() {
            return self.cycle.clone();
        }
        let model = self.end().model;
        let links = || self.path.iter().rev().filter_map(|&stack| self.object_of(stack));
        let likeliest = links().filter_map(|object| object.blockers.first());
        let others = links().flat_map(|object| object.blockers.iter().skip(1));
        let mut roots: Vec<Stack<'a>> = likeliest
            .take(3)
            .chain(others.take(2))
            .map(|blocker| model.stack(blocker.group))
            .collect();
        if roots.is_empty() && !matches!(self.end_trouble(), Some(Trouble::Lock | Trouble::Pool(_)))
        {
            roots.push(self.end());
        }
        roots
    }

    /// A finding about the whole chain.
    pub fn finding(&self, rule: &str, severity: Severity, title: String) -> Finding {
        let mut finding = Finding::new(rule, FindingKind::Stuck, severity, title)
            .with_groups(self.members.iter().map(|stack| stack.group))
            .with_roots(self.roots().iter().map(|stack| stack.group));
        let leaked: u64 = self.members.iter().map(|stack| stack.leaked).sum();
        if leaked > 0 {
            finding.severity = Severity::Error;
            finding.evidence.push(format!(
                "the runtime has proved that nothing can wake {}",
                counted(leaked, "goroutine")
            ));
        }
        let (count, oldest) = (
            self.goroutines(),
            self.members.iter().map(|stack| stack.longest_wait()).max().unwrap_or(0),
        );
        let stopped =
            format!("{} {} blocked", counted(count, "goroutine"), agree(count, "is", "are"));
        finding.evidence.push(if oldest > 0 {
            format!("{stopped}; it began about {} ago", duration(oldest))
        } else {
            stopped
        });
        if self.path.len() > 1 || !self.cycle.is_empty() {
            finding.chain = self.steps();
        }
        finding
    }

    /// The path as steps, with the objects between the groups.
    pub fn steps(&self) -> Vec<Step> {
        let step = |relation: &str,
                    label: String,
                    group: Option<Stack<'_>>,
                    inferred: Option<&str>| Step {
            relation: relation.to_owned(),
            label,
            group: group.map(|stack| stack.id.clone()),
            inferred: inferred.map(str::to_owned),
        };

        let shown = &self.path[self.path.len().saturating_sub(MAX_SHOWN_LINKS)..];
        let mut steps = vec![step("", whereabouts(shown[0]), Some(shown[0]), None)];

        for (index, &stack) in shown.iter().enumerate() {
            let closes_cycle = index + 1 == shown.len() && !self.cycle.is_empty();
            let Some(object) = self.object_of(stack).filter(|object| {
                !object.blockers.is_empty() || self.graph.trouble(stack.index).is_some()
            }) else {
                break;
            };
            let address = if let [address] = object.addresses[..] {
                format!(" ({address})")
            } else {
                String::new()
            };
            let others = self.waiters_of(object) - stack.count;
            let company = if others > 0 && !closes_cycle {
                format!(", with {others} more")
            } else {
                String::new()
            };
            let (waits, held) = match object.kind {
                ObjectKind::Channel => ("sending on", "probably read by"),
                ObjectKind::WaitGroup => ("waiting for", "probably owed by"),
                _ => ("waiting for", "probably held by"),
            };
            steps.push(step(waits, format!("{}{address}{company}", object.label), None, None));
            if let Some(blocker) = object.blockers.first() {
                let holder = stack.model.stack(blocker.group);
                let label = if closes_cycle {
                    format!("{} again, which closes the cycle", who(holder))
                } else {
                    whereabouts(holder)
                };
                let is_explained = closes_cycle && holder.index != shown[0].index;
                steps.push(step(
                    held,
                    label,
                    Some(holder),
                    Some(if is_explained { "as above" } else { blocker.reason }),
                ));
            }
        }
        steps
    }
}

/// Follows blockers until there is none, or one comes again.
fn path_from<'a>(graph: &Graph, start: Stack<'a>) -> Vec<Stack<'a>> {
    let mut seen: IndexSet<GroupIndex, RandomState> = IndexSet::default();
    let mut next = Some(start.index);
    while let Some(group) = next.filter(|&group| seen.insert(group)) {
        next = graph.blocker(group).map(|blocker| blocker.group);
    }
    seen.into_iter().map(|group| start.model.stack(group)).collect()
}
