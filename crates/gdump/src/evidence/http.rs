//! What the goroutines of net/http say about each other.

use crate::catalog::Role;
use crate::graph::Graph;
use crate::model::Stack;

/// How many of a group of HTTP/1 handlers have lost their client.
///
/// While a handler runs, a child of it reads the connection, and ends when the client hangs up.
pub(crate) fn handlers_without_client(graph: &Graph, handlers: Stack<'_>) -> u64 {
    let model = handlers.model;
    if !handlers.has_function("net/http.conn.serve") || handlers.is_network_read() {
        return 0;
    }
    let watchers = if model.has_parent_ids {
        let is_watching = |child: Stack<'_>| {
            child.has_role(Role::ClientWatch)
                || (child.is_network_read() && child.facts.thing.is_none())
        };
        graph
            .children(handlers.index)
            .filter(|kin| is_watching(model.stack(kin.group)))
            .map(|kin| kin.parents)
            .sum()
    } else {
        model.client_watchers
    };
    handlers.count.saturating_sub(watchers)
}
