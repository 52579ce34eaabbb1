//! The edges for creation sites and parents.

use std::cmp::Reverse;

use petgraph::Direction;
use petgraph::graph::NodeIndex;
use petgraph::visit::EdgeRef;

use super::{Detail, Edge, EdgeKind, Graph, NodeId};
use crate::finding::Basis;
use crate::snapshot::GroupIndex;

/// How one group is the parent or the child of another.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Kinship {
    /// The other group.
    pub group: GroupIndex,
    pub children: u64,
    /// How many different goroutines started them.
    pub parents: u64,
    pub is_inferred: bool,
}

impl Graph {
    pub(crate) fn add_creation(&mut self, group: GroupIndex, site: NodeId, goroutines: u64) {
        let edge = Edge {
            kind: EdgeKind::CreatedAt,
            goroutines,
            inferred: None,
            basis: Basis::Runtime,
            detail: Detail::None,
        };
        self.inner.add_edge(NodeIndex::new(group), site.0, edge);
    }

    pub(crate) fn add_parent(&mut self, child: GroupIndex, parent: Kinship) {
        let edge = Edge {
            kind: EdgeKind::StartedBy,
            goroutines: parent.children,
            inferred: parent
                .is_inferred
                .then_some("its stack holds the function with the go statement"),
            basis: if parent.is_inferred { Basis::Position } else { Basis::Runtime },
            detail: Detail::Parents(parent.parents),
        };
        self.inner.add_edge(NodeIndex::new(child), NodeIndex::new(parent.group), edge);
    }

    /// The other groups that the same `go` statement started.
    pub(crate) fn created_with(&self, group: GroupIndex) -> impl Iterator<Item = GroupIndex> {
        let site = self
            .inner
            .edges(NodeIndex::new(group))
            .find(|edge| edge.weight().kind == EdgeKind::CreatedAt);
        let groups = site
            .into_iter()
            .flat_map(|site| self.inner.neighbors_directed(site.target(), Direction::Incoming));
        groups.map(NodeIndex::index).filter(move |&other| other != group)
    }

    fn kin(&self, group: GroupIndex, direction: Direction) -> impl Iterator<Item = Kinship> {
        self.inner.edges_directed(NodeIndex::new(group), direction).filter_map(move |edge| {
            let Detail::Parents(parents) = edge.weight().detail else { return None };
            let other =
                if direction == Direction::Outgoing { edge.target() } else { edge.source() };
            Some(Kinship {
                group: other.index(),
                children: edge.weight().goroutines,
                parents,
                is_inferred: edge.weight().inferred.is_some(),
            })
        })
    }

    /// The groups that hold the live parents of this one's goroutines.
    pub(crate) fn parents(&self, group: GroupIndex) -> impl Iterator<Item = Kinship> {
        self.kin(group, Direction::Outgoing)
    }

    pub(crate) fn children(&self, group: GroupIndex) -> impl Iterator<Item = Kinship> {
        self.kin(group, Direction::Incoming)
    }

    /// The other group that started most of this one.
    pub(crate) fn main_parent(&self, group: GroupIndex) -> Option<Kinship> {
        self.parents(group)
            .filter(|kin| kin.group != group)
            .max_by_key(|kin| (kin.children, Reverse(kin.group)))
    }
}
