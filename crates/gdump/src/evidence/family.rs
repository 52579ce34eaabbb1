//! The goroutines that come and go with a cohort, and who made them.

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::neighbours::{self, is_peers};
use super::{Buildup, Cohort, handlers_without_client};
use crate::catalog::{Role, ThingId};
use crate::display::{agree, short_frame};
use crate::graph::Graph;
use crate::model::{GroupIndex, Stack};
use crate::{Analysis, Finding, Frame, WaitClass};

/// One object has no more kinds of goroutine than this.
const MAX_FAMILY: usize = 32;
const MAX_GENERATIONS: usize = 8;

/// A cohort and its companions: the groups with about one goroutine for each of its own.
#[derive(Debug)]
pub(crate) struct Family<'a> {
    graph: &'a Graph,
    /// The cohort's groups first.
    pub stacks: Vec<Stack<'a>>,
    own: usize,
    count: u64,
    /// How many of the cohort need accounting for.
    late: u64,
    shadows_connections: bool,
}

/// Why each goroutine of a cohort may be needed still.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keeper {
    /// It serves a connection that a peer keeps open.
    Peer,
    /// It has a companion that reads from the network.
    Connection,
    /// Its own parent is alive and at work.
    Parent,
}

impl Keeper {
    pub fn doubt(self) -> &'static str {
        match self {
            Self::Peer => "each serves a peer that is still connected",
            Self::Connection => "each seems to belong to a connection that is still open",
            Self::Parent => "each was started by a goroutine of its own, which is still at work",
        }
    }
}

impl<'a> Family<'a> {
    pub fn of(graph: &'a Graph, cohort: &Cohort<'a>, buildup: &Buildup) -> Self {
        let model = cohort.model();
        let size = buildup.late.max(1);
        let mut groups: IndexSet<GroupIndex, RandomState> =
            cohort.stacks.iter().map(|stack| stack.index).collect();
        let own = groups.len();
        groups.extend(neighbours::siblings(cohort, buildup));

        let mut next = 0;
        while let Some(&group) = groups.get_index(next).filter(|_| groups.len() < own + MAX_FAMILY)
        {
            let stack = model.stack(group);
            let children = graph.children(group).filter(|kin| {
                2 * kin.children >= model.stack(kin.group).count && 4 * kin.children >= size
            });
            // A connection that once served the request which leaked something does not own it.
            let is_owner = |parent: Stack<'_>| {
                !(parent.idle && is_peers(parent) && parent.has_function("net/http.conn.serve"))
            };
            let parents = graph.parents(group).filter(|kin| {
                2 * kin.children >= stack.count
                    && 4 * kin.parents >= size
                    && kin.parents > 1
                    && (!kin.is_inferred
                        || 10 * model.stack(kin.group).count.abs_diff(kin.children) <= kin.children)
                    && is_owner(model.stack(kin.group))
            });
            groups.extend(
                children.chain(parents).map(|kin| kin.group).take(MAX_FAMILY).collect::<Vec<_>>(),
            );
            next += 1;
        }
        Self {
            graph,
            stacks: groups.into_iter().map(|group| model.stack(group)).collect(),
            own,
            count: cohort.count,
            late: buildup.late,
            shadows_connections: neighbours::shadows_connections(cohort, buildup),
        }
    }

    /// Adds the goroutines of a thing and of its parts.
    pub fn add_parts(&mut self, analysis: &'a Analysis, whole: ThingId) {
        let model = &analysis.model;
        let parts = analysis.census.parts_of(whole, model);
        let stacks =
            parts.flat_map(|(_, population)| &population.groups).map(|&group| model.stack(group));
        let mut known: foldhash::HashSet<GroupIndex> =
            self.stacks.iter().map(|stack| stack.index).collect();
        self.stacks.extend(stacks.filter(|stack| known.insert(stack.index)));
    }

    pub fn companions(&self) -> &[Stack<'a>] {
        &self.stacks[self.own..]
    }

    pub fn goroutines(&self) -> u64 {
        self.stacks.iter().map(|stack| stack.count).sum()
    }

    /// What may be keeping the cohort's goroutines rightly alive.
    pub fn keeper(&self) -> Option<Keeper> {
        let main = self.stacks[0];
        let has_client = |stack: Stack<'_>| {
            stack.has_role(Role::Request)
                && 2 * handlers_without_client(self.graph, stack) < stack.count
        };
        let serves_peer = |stack: &Stack<'_>| {
            if stack.has_role(Role::Request) {
                has_client(*stack)
            } else {
                is_peers(*stack) || self.is_accepted(*stack)
            }
        };
        if self.stacks.iter().any(serves_peer) {
            return Some(Keeper::Peer);
        }
        let is_reader = |stack: &Stack<'_>| {
            stack.is_network_read() && stack.facts.thing.is_none() && self.is_enough(*stack)
        };
        if self.shadows_connections
            || self.companions().iter().any(is_reader)
            || (is_reader(&main) && (main.looks_long_lived() || !self.companions().is_empty()))
        {
            return Some(Keeper::Connection);
        }
        let is_at_work = |stack: &Stack<'_>| {
            let cohort = Cohort::new(vec![*stack]);
            self.is_ancestor(*stack)
                && self.is_enough(*stack)
                && !stack.idle
                && cohort.is_some_and(|cohort| !Buildup::of(&cohort).never_wake())
        };
        self.companions().iter().any(is_at_work).then_some(Keeper::Parent)
    }

    /// Whether a group is large enough to have a goroutine for most of the cohort's.
    fn is_enough(&self, stack: Stack<'_>) -> bool {
        10 * stack.count >= 7 * self.late
            || self.graph.children(stack.index).any(|kin| {
                !kin.is_inferred
                    && 10 * kin.children >= 7 * self.late
                    && 8 * kin.parents >= kin.children
                    && stack.has_work_in_hand()
            })
    }

    /// Whether the group was started by an accept loop.
    fn is_accepted(&self, stack: Stack<'_>) -> bool {
        self.graph.main_parent(stack.index).is_some_and(|kin| {
            2 * kin.children >= stack.count
                && stack.model.stack(kin.group).is_accept()
                && stack.class != WaitClass::Send
        }) && self.stacks.iter().any(|member| {
            (member.is_network_read() || member.looks_long_lived()) && self.is_enough(*member)
        })
    }

    fn is_ancestor(&self, stack: Stack<'_>) -> bool {
        let is_member = |group: GroupIndex| {
            self.stacks.iter().take(self.own + MAX_FAMILY).any(|member| member.index == group)
        };
        let is_child_of_member =
            self.graph.main_parent(stack.index).is_some_and(|kin| is_member(kin.group));
        !is_child_of_member
            && self
                .graph
                .children(stack.index)
                .any(|kin| is_member(kin.group) && 4 * kin.parents >= self.count)
    }

    /// The program's own code that made the goroutines, with a sentence that says how it is known.
    pub fn maker(&self) -> Option<(&'a Frame, String)> {
        let main = self.stacks[0];
        if let Some(site) = self.stacks.iter().find_map(|stack| stack.own_creation_site()) {
            return Some((site, format!("they are started in {}", short_frame(site))));
        }
        let parent_of = |stack: &Stack<'a>| {
            self.graph.main_parent(stack.index).map(|kin| main.model.stack(kin.group))
        };
        let ancestor = std::iter::successors(parent_of(&main), parent_of)
            .take(MAX_GENERATIONS)
            .find(|stack| stack.group.application_frame().is_some())?;
        let frame = ancestor.group.application_frame()?;
        let whom = agree(ancestor.count, "a goroutine that is", "goroutines that are");
        Some((frame, format!("their parents lead back to {whom} now in {}", short_frame(frame))))
    }

    /// Puts the family and its maker into a finding.
    pub fn complete(&self, finding: Finding) -> Finding {
        let mut finding = finding.with_groups(self.stacks.iter().map(|stack| stack.group));
        if let Some((frame, sentence)) = self.maker() {
            finding.evidence.push(sentence);
            finding.look_at =
                Some(self.stacks[0].group.application_frame().unwrap_or(frame).clone());
        }
        finding
    }
}
