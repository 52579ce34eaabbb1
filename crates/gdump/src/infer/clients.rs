//! What the goroutines of a server say about each other.

use crate::catalog::Role;
use crate::graph::Graph;
use crate::group::Origin;
use crate::snapshot::GroupRef;
use crate::tuning::{MIN_PATTERN, Share};

/// Clients hang up all the time, but their handlers then return. This many that stay are a fault.
const ABANDONED: Share = Share(0.25);

/// How many of a group of handlers have lost their client, or taken over its connection.
///
/// While an HTTP/1 handler runs, a child of it reads the connection, and ends when the client hangs up.
/// That child starts only once the request's body has been read.
pub(crate) fn handlers_without_client(graph: &Graph, handlers: GroupRef<'_>) -> u64 {
    let snapshot = handlers.snapshot;
    if !snapshot.is_whole() {
        return 0;
    }
    if !handlers.has_role(Role::Connection) {
        return handlers_without_connection(graph, handlers);
    }
    if !snapshot.has_parent_ids {
        return handlers.count.saturating_sub(snapshot.client_watchers);
    }
    let is_watching = |child: GroupRef<'_>| {
        child.has_role(Role::ClientWatch)
            || (child.is_network_read() && child.facts.thing.is_none())
    };
    let watchers =
        graph.children(handlers.index).filter(|kin| is_watching(snapshot.group(kin.group)));
    handlers.count.saturating_sub(watchers.map(|kin| kin.parents).sum())
}

/// With HTTP/2 and gRPC, the goroutine of a connection starts its handlers, and ends when it closes.
fn handlers_without_connection(graph: &Graph, handlers: GroupRef<'_>) -> u64 {
    let is_from_a_server = handlers.creator().is_some_and(|it| it.origin != Origin::Application);
    if !handlers.is_in_a_request_or_stream()
        || !is_from_a_server
        || !handlers.is_driven_by_peers()
        || !handlers.snapshot.has_parent_ids
    {
        return 0;
    }
    handlers.count.saturating_sub(graph.parents(handlers.index).map(|kin| kin.children).sum())
}

/// Whether a fair share of a group of handlers have lost their clients.
pub(super) fn are_without_clients(graph: &Graph, handlers: GroupRef<'_>) -> bool {
    let gone = handlers_without_client(graph, handlers);
    gone >= MIN_PATTERN && ABANDONED.is_reached(gone, handlers.count)
}
