//! The edges for waits, and the paths, cycles and components that they make.

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use petgraph::Direction;
use petgraph::graph::{EdgeReference, NodeIndex};
use petgraph::unionfind::UnionFind;
use petgraph::visit::EdgeRef;

use super::{Detail, Edge, EdgeKind, Graph, Node, NodeId, WaitObject};
use crate::finding::Basis;
use crate::snapshot::{GroupIndex, Members};

/// Whether an edge leads from a job that is held up towards what holds it up.
fn is_blocking(edge: EdgeReference<'_, Edge>) -> bool {
    edge.weight().detail == Detail::Blocking || edge.weight().kind == EdgeKind::HeldBy
}

impl Graph {
    pub(crate) fn add_wait(&mut self, waiters: Members, object: NodeId, is_blocking: bool) {
        let has_address = !self.object(object).addresses.is_empty();
        let edge = Edge {
            kind: EdgeKind::WaitsOn,
            goroutines: waiters.count,
            inferred: (!has_address).then_some("they wait at the same place"),
            basis: if has_address { Basis::Address } else { Basis::Position },
            detail: if is_blocking { Detail::Blocking } else { Detail::None },
        };
        self.inner.add_edge(NodeIndex::new(waiters.group), object.0, edge);
    }

    /// Adds a `HeldBy` or a `PerhapsHeldBy` edge.
    pub(crate) fn add_holder(
        &mut self,
        object: NodeId,
        holders: Members,
        kind: EdgeKind,
        (basis, reason): (Basis, &'static str),
    ) {
        let goroutines = holders.count;
        let edge = Edge { kind, goroutines, inferred: Some(reason), basis, detail: Detail::None };
        self.inner.add_edge(object.0, NodeIndex::new(holders.group), edge);
    }

    pub(crate) fn object(&self, id: NodeId) -> &WaitObject {
        match &self.inner[id.0] {
            Node::Object(object) => object,
            _ => unreachable!("waits lead only to objects"),
        }
    }

    /// The object that holds a group up.
    pub(crate) fn blocked_on(&self, group: GroupIndex) -> Option<NodeId> {
        let mut edges = self.inner.edges(NodeIndex::new(group));
        edges.find(|&edge| is_blocking(edge)).map(|edge| NodeId(edge.target()))
    }

    /// The groups that an object holds up, largest first.
    pub(crate) fn waiters(&self, object: NodeId) -> Vec<GroupIndex> {
        let edges = self.inner.edges_directed(object.0, Direction::Incoming);
        let mut groups: Vec<GroupIndex> =
            edges.filter(|&edge| is_blocking(edge)).map(|edge| edge.source().index()).collect();
        groups.sort_unstable();
        groups
    }

    /// Whom a group probably waits for.
    pub(crate) fn blocker(&self, group: GroupIndex) -> Option<GroupIndex> {
        let mut edges = self.inner.edges(self.blocked_on(group)?.0);
        Some(edges.find(|edge| edge.weight().kind == EdgeKind::HeldBy)?.target().index())
    }

    /// Whether others wait for this group.
    pub(crate) fn blocks_others(&self, group: GroupIndex) -> bool {
        self.inner.edges_directed(NodeIndex::new(group), Direction::Incoming).any(is_blocking)
    }

    /// A group, its blocker, that one's blocker and so on, until there is none or one comes again.
    pub(crate) fn path_from(&self, start: GroupIndex) -> impl Iterator<Item = GroupIndex> {
        let mut seen: IndexSet<GroupIndex, RandomState> = IndexSet::default();
        let next = |&group: &GroupIndex| self.blocker(group);
        std::iter::successors(Some(start), next).take_while(move |&group| seen.insert(group))
    }

    /// The sets of groups that blocking waits connect, each largest first.
    pub(crate) fn blocked_components(&self) -> Vec<Vec<GroupIndex>> {
        let mut sets = UnionFind::new(self.inner.node_count());
        let mut is_involved = vec![false; self.inner.node_count()];
        for edge in self.inner.edge_references().filter(|&edge| is_blocking(edge)) {
            sets.union(edge.source().index(), edge.target().index());
            is_involved[edge.source().index()] = true;
            is_involved[edge.target().index()] = true;
        }
        let mut components: IndexMap<usize, Vec<GroupIndex>, RandomState> = IndexMap::default();
        for group in (0..self.groups).filter(|&group| is_involved[group]) {
            components.entry(sets.find_mut(group)).or_default().push(group);
        }
        components.into_values().collect()
    }
}
