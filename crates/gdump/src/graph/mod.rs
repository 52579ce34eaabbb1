//! Who started whom, and who waits for what.
//!
//! Nodes are groups, creation sites and the objects waited on, so a million identical goroutines
//! cost one node. Every edge says whether it was read from the dump or inferred.
//!
//! ```
//! use gdump::graph::{EdgeKind, Node};
//! # let text = "goroutine 7 [sleep]:\nmain.tick()\n\t/m.go:20 +0x1\ncreated by main.main\n\t/m.go:8 +0x1\n";
//! let analysis = gdump::analyze(gdump::parse(text)?.dumps.remove(0));
//! let graph = analysis.graph();
//! let largest = graph.group_node(0).unwrap();
//! let link = graph.links_from(largest).find(|link| link.edge.kind == EdgeKind::CreatedAt).unwrap();
//! assert!(matches!(graph.node(link.to), Some(Node::CreationSite(site)) if site.line() == Some(8)));
//! # Ok::<(), gdump::ReadError>(())
//! ```

mod kinship;
mod waits;

use gdump_parse::{Address, Channel, Frame};
use petgraph::Direction;
use petgraph::graph::{DiGraph, EdgeReference, NodeIndex};
use petgraph::visit::EdgeRef;

pub(crate) use self::kinship::Kinship;
use crate::finding::Basis;

/// The graph of one dump.
#[derive(Debug, Default)]
pub struct Graph {
    /// The first nodes are the groups, in order.
    inner: DiGraph<Node, Edge>,
    groups: usize,
}

/// Names a node of one [`Graph`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(NodeIndex);

impl NodeId {
    /// A number below the count of nodes.
    pub fn index(self) -> usize {
        self.0.index()
    }
}

/// A node of a [`Graph`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Node {
    /// The group at this index of [`Analysis::groups`](crate::Analysis::groups).
    Group(usize),
    /// A `go` statement.
    CreationSite(Frame),
    /// Something that goroutines wait on.
    Object(WaitObject),
}

/// A lock, channel or the like. Objects that the same groups wait on share one node.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct WaitObject {
    /// What it is.
    pub kind: ObjectKind,
    /// Its address, where the dump reliably shows one, and just one.
    pub address: Option<Address>,
    /// A description, such as `a mutex of cart.Service`.
    pub label: String,
    /// All its addresses, ascending.
    pub(crate) addresses: Vec<Address>,
    /// Its length, capacity and element type, if it is one channel that was read from memory.
    pub channel: Option<Channel>,
    /// Whether its addresses are those of channels that were read from memory.
    pub(crate) is_read_channel: bool,
}

impl WaitObject {
    pub(crate) fn new(
        kind: ObjectKind,
        mut label: String,
        addresses: Vec<Address>,
        first: Option<(Address, &Channel)>,
    ) -> Self {
        let address = addresses.first().copied().filter(|_| addresses.len() == 1);
        let channel = first.filter(|it| Some(it.0) == address).map(|it| it.1.clone());
        label.extend(channel.iter().map(|channel| format!(", {channel}")));
        Self { kind, address, label, addresses, channel, is_read_channel: first.is_some() }
    }

    /// The addresses that say whose field it is. A channel lies apart from the struct that has it.
    pub(crate) fn addresses_in_owners(&self) -> &[Address] {
        if self.is_read_channel { &[] } else { &self.addresses }
    }
}

/// The kinds of [`WaitObject`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ObjectKind {
    /// A `sync.Mutex`.
    Mutex,
    /// A `sync.RWMutex`.
    RwMutex,
    /// A `sync.Once` whose function is running.
    Once,
    /// The lock on a file or socket.
    Descriptor,
    /// A `sync.WaitGroup`.
    WaitGroup,
    /// A `sync.Cond`.
    Cond,
    /// A channel, or the channels of one `select`.
    Channel,
    /// A connection pool or a semaphore.
    Pool,
    /// A pipe within the process.
    Pipe,
    /// Something outside the process: a peer, a child process, the kernel or a C library.
    Outside,
}

impl ObjectKind {
    pub(crate) fn is_lock(self) -> bool {
        matches!(self, Self::Mutex | Self::RwMutex | Self::Once | Self::Descriptor)
    }
}

/// A relation between two nodes.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edge {
    /// What the relation is.
    pub kind: EdgeKind,
    /// How many goroutines it holds for.
    pub goroutines: u64,
    /// If it is inferred rather than read, the reason for it.
    pub inferred: Option<&'static str>,
    /// How it is known.
    pub basis: Basis,
    detail: Detail,
}

/// What the analysis knows of an edge beyond what it shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Detail {
    None,
    /// How many different goroutines started the children.
    Parents(u64),
    /// The wait holds up a job. An idle goroutine's does not.
    Blocking,
}

/// The kinds of [`Edge`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EdgeKind {
    /// From a group to its creation site.
    CreatedAt,
    /// From a group to a group that holds its parents.
    StartedBy,
    /// From a group to an object.
    WaitsOn,
    /// From an object to the group that probably holds it, or owes it a receive or a `Done`.
    HeldBy,
    /// From an object whose holder is not known to a group that a weak sign points to.
    PerhapsHeldBy,
}

/// An edge with its ends.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Link<'a> {
    /// Where it starts.
    pub from: NodeId,
    /// Where it ends.
    pub to: NodeId,
    /// The relation.
    pub edge: &'a Edge,
}

fn link(edge: EdgeReference<'_, Edge>) -> Link<'_> {
    Link { from: NodeId(edge.source()), to: NodeId(edge.target()), edge: edge.weight() }
}

impl Graph {
    /// A graph with a node for each group, and no edges.
    pub(crate) fn new(groups: usize) -> Self {
        let mut inner = DiGraph::with_capacity(groups, 2 * groups);
        for index in 0..groups {
            inner.add_node(Node::Group(index));
        }
        Self { inner, groups }
    }

    pub(crate) fn add_node(&mut self, node: Node) -> NodeId {
        NodeId(self.inner.add_node(node))
    }

    /// Every node.
    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        self.inner.node_indices().map(|index| (NodeId(index), &self.inner[index]))
    }

    /// One node.
    pub fn node(&self, id: NodeId) -> Option<&Node> {
        self.inner.node_weight(id.0)
    }

    /// The node of the group at this index of [`Analysis::groups`](crate::Analysis::groups).
    pub fn group_node(&self, index: usize) -> Option<NodeId> {
        (index < self.groups).then(|| NodeId(NodeIndex::new(index)))
    }

    /// Every edge.
    pub fn links(&self) -> impl Iterator<Item = Link<'_>> {
        self.inner.edge_references().map(link)
    }

    /// The edges that start at a node.
    pub fn links_from(&self, id: NodeId) -> impl Iterator<Item = Link<'_>> {
        self.inner.edges_directed(id.0, Direction::Outgoing).map(link)
    }

    /// The edges that end at a node.
    pub fn links_to(&self, id: NodeId) -> impl Iterator<Item = Link<'_>> {
        self.inner.edges_directed(id.0, Direction::Incoming).map(link)
    }

    /// The graph for petgraph 0.8's algorithms. A node's index there is its [`NodeId::index`].
    #[cfg(feature = "petgraph-0_8")]
    pub fn as_petgraph_0_8(&self) -> &DiGraph<Node, Edge> {
        &self.inner
    }
}
