//! Edges for creation sites and parents.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use petgraph::Direction;
use petgraph::graph::NodeIndex;
use petgraph::visit::EdgeRef;

use super::{Edge, EdgeKind, Graph, Node};
use crate::model::{GroupIndex, Model, Stack};
use crate::{Frame, WaitClass};

/// How many stacks that run a creator's function are considered as the parent.
const MAX_CANDIDATES: usize = 8;

/// How one group is the parent or the child of another.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Kinship {
    pub group: GroupIndex,
    pub children: u64,
    /// How many different goroutines started them.
    pub parents: u64,
    pub is_inferred: bool,
}

impl Graph {
    pub(super) fn add_lineage(&mut self, model: &Model) {
        let mut sites: HashMap<&Frame, usize> = HashMap::default();
        for stack in model.stacks() {
            if let Some(site) = &stack.group.created_by {
                let node = *sites.entry(site).or_insert_with(|| {
                    self.inner.add_node(Node::CreationSite(site.clone())).index()
                });
                self.connect(stack.index, node, EdgeKind::CreatedAt, stack.count, None);
            }
        }
        if model.has_parent_ids {
            self.add_read_parents(model)
        } else {
            self.add_inferred_parents(model)
        }
    }

    fn add_parent(
        &mut self,
        child: GroupIndex,
        parent: GroupIndex,
        (goroutines, parents): (u64, u64),
        inferred: Option<&'static str>,
    ) {
        let edge = Edge { kind: EdgeKind::StartedBy, goroutines, inferred, parents };
        self.inner.add_edge(NodeIndex::new(child), NodeIndex::new(parent), edge);
    }

    fn add_read_parents(&mut self, model: &Model) {
        // Parents are looked up in input order, where they are near their children in memory.
        const NONE: u32 = u32::MAX;
        let parents: Vec<(u32, u32)> = model
            .dump
            .goroutines()
            .map(|child| {
                let parent = child.parent_id().and_then(|id| model.goroutine(id));
                parent.map_or((NONE, NONE), |parent| {
                    (parent.index() as u32, model.index_of(parent) as u32)
                })
            })
            .collect();

        let mut last_child_group = vec![NONE; parents.len()];
        let mut tallies: IndexMap<u32, (u64, u64), RandomState> = IndexMap::default();
        for group in 0..model.stacks().len() {
            let known = model
                .grouping
                .rows(group)
                .iter()
                .map(|&row| parents[row as usize])
                .filter(|&(row, _)| row != NONE);
            for (row, parent_group) in known {
                let is_new_parent =
                    std::mem::replace(&mut last_child_group[row as usize], group as u32)
                        != group as u32;
                let (children, parents) = tallies.entry(parent_group).or_default();
                (*children, *parents) = (*children + 1, *parents + u64::from(is_new_parent));
            }
            for (parent_group, tally) in std::mem::take(&mut tallies) {
                self.add_parent(group, parent_group as usize, tally, None);
            }
        }
    }

    /// Before Go 1.21, the parent is taken to be a goroutine that is still in the creator's function.
    fn add_inferred_parents(&mut self, model: &Model) {
        let mut running: Vec<Vec<GroupIndex>> = vec![Vec::new(); model.grouping.functions.len()];
        for stack in model.stacks() {
            for &function in &stack.facts.functions {
                let groups = &mut running[function as usize];
                if groups.len() < MAX_CANDIDATES && groups.last() != Some(&stack.index) {
                    groups.push(stack.index);
                }
            }
        }
        for child in model.stacks() {
            let Some(creator) = child.facts.creator else { continue };
            let candidates = running[creator as usize].iter().map(|&index| model.stack(index));
            let likeness = |parent: &Stack<'_>| (parent.count.abs_diff(child.count), parent.index);
            if let Some(parent) =
                candidates.filter(|parent| parent.index != child.index).min_by_key(likeness)
            {
                let reason = "its stack holds the function with the go statement";
                self.add_parent(
                    child.index,
                    parent.index,
                    (child.count, child.count.min(parent.count)),
                    Some(reason),
                );
            }
        }
    }

    fn kin(&self, group: GroupIndex, direction: Direction) -> impl Iterator<Item = Kinship> {
        let edges = self.inner.edges_directed(NodeIndex::new(group), direction);
        edges.filter(|edge| edge.weight().kind == EdgeKind::StartedBy).map(move |edge| Kinship {
            group: if direction == Direction::Outgoing { edge.target() } else { edge.source() }
                .index(),
            children: edge.weight().goroutines,
            parents: edge.weight().parents,
            is_inferred: edge.weight().inferred.is_some(),
        })
    }

    /// The groups that hold the live parents of this one's goroutines.
    pub(crate) fn parents(&self, group: GroupIndex) -> impl Iterator<Item = Kinship> {
        self.kin(group, Direction::Outgoing)
    }

    pub(crate) fn children(&self, group: GroupIndex) -> impl Iterator<Item = Kinship> {
        self.kin(group, Direction::Incoming)
    }

    /// Whether others from the same `go` statement wait for work at their top level, and this does not.
    pub(super) fn has_left_its_loop(&self, stack: Stack<'_>) -> bool {
        let awaits_work = |other: Stack<'_>| {
            other.waits_at_top_level()
                && matches!(other.class, WaitClass::Receive | WaitClass::Select)
        };
        let mut links =
            self.group_node(stack.index).into_iter().flat_map(|node| self.links_from(node));
        let site = links
            .find(|link| link.edge.kind == EdgeKind::CreatedAt)
            .filter(|_| !stack.waits_at_top_level());
        site.is_some_and(|site| {
            self.links_to(site.to)
                .take(MAX_CANDIDATES)
                .any(|link| awaits_work(stack.model.stack(link.from.index())))
        })
    }

    /// The other group that started most of this one.
    pub(crate) fn main_parent(&self, group: GroupIndex) -> Option<Kinship> {
        self.parents(group)
            .filter(|kin| kin.group != group)
            .max_by_key(|kin| (kin.children, std::cmp::Reverse(kin.group)))
    }
}
