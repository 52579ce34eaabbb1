//! Chooses, for each object that holds up a job, the group that its waiters are waiting for.

use std::cmp::Reverse;

use super::candidates::Candidates;
use super::{Inference, Posture, counterparts, holders};
use crate::evidence::{Signal, Waiters, Witness};
use crate::graph::{Blocker, EdgeKind, Graph, NodeId, ObjectKind};
use crate::snapshot::{GroupRef, Snapshot};
use crate::tuning::{sample, weight};

/// The likeliest blocker, and its rivals.
const MAX_NAMED: usize = 3;

/// A group that may be the blocker, and how likely that is.
#[derive(Debug, Clone, Copy)]
pub(super) struct Weighed {
    pub blocker: Blocker,
    pub weight: i32,
    /// Whether it may only be named as a rival, even if there is nobody likelier.
    pub is_far_fetched: bool,
}

impl Weighed {
    pub fn new(blocker: Blocker, weight: i32) -> Self {
        Self { blocker, weight, is_far_fetched: false }
    }

    /// A whole group, on the strength of one signal alone.
    pub fn by(signal: Signal, group: GroupRef<'_>) -> Self {
        Self::new(Blocker { members: group.all(), support: signal.support() }, signal.weight())
    }
}

pub(super) fn add(
    snapshot: &Snapshot,
    inference: &mut Inference,
    objects: &[NodeId],
    witnesses: &[&dyn Witness],
) {
    let is_wanted = |object: &NodeId| {
        inference.graph.waiters(*object).into_iter().map(|index| snapshot.group(index)).any(
            |group| {
                let activity = inference.activity(group);
                activity.is_held_up()
                    || activity.posture != Posture::Busy
                    || inference.stalled(group).is_some()
            },
        )
    };
    let mut wanted: Vec<NodeId> = objects.iter().copied().filter(is_wanted).collect();
    if wanted.is_empty() {
        return;
    }
    let candidates = Candidates::new(snapshot, inference, wanted.len());
    // Locks come first, because whoever holds a wanted lock must not wait for anything for long.
    wanted.sort_by_key(|&object| !inference.graph.object(object).kind.is_lock());
    let mut holds_lock = vec![false; snapshot.groups().len()];
    let mut weighed: Vec<(NodeId, Vec<Weighed>)> = Vec::new();

    for node in wanted {
        let object = inference.graph.object(node);
        let waiters = Waiters::new(snapshot, inference.graph.waiters(node), &object.addresses);
        let near = candidates.near(&waiters, inference);
        let mut found: Vec<Weighed> = if object.kind.is_lock() {
            let weigh = |other| {
                holders::weigh(other, &waiters, object.kind, inference, witnesses, &candidates)
            };
            near.into_iter().filter_map(weigh).collect()
        } else {
            let search = counterparts::Search::new(&waiters, object.kind, inference, &holds_lock);
            let (found, is_served) = search.weigh_all(&near);
            for &waiter in &waiters.groups {
                inference.is_served[waiter] = is_served;
            }
            found
        };
        found.sort_by_key(|Weighed { blocker, weight, is_far_fetched }| {
            let members = blocker.members;
            (*is_far_fetched, Reverse(*weight), Reverse(members.longest_wait), members.group)
        });
        found.truncate(sample::GROUPS);
        if object.kind.is_lock()
            && let Some(likeliest) = found.first().filter(|it| !it.is_far_fetched)
        {
            holds_lock[likeliest.blocker.members.group] |=
                likeliest.blocker.support.signal.weight() >= weight::SAME_TYPE
                    && waiters.coincide_with(likeliest.blocker.members.longest_wait);
        }
        weighed.push((node, found));
    }
    connect(inference, weighed);
}

/// Adds the edges, the likeliest first, so that a weak guess cannot close a cycle.
fn connect(inference: &mut Inference, mut weighed: Vec<(NodeId, Vec<Weighed>)>) {
    weighed.retain(|(_, found)| !found.is_empty());
    weighed.sort_by_key(|(node, found)| {
        // Somebody must hold each lock, whereas a channel may simply have lost its other end.
        let is_marked_holder = inference.graph.object(*node).kind.is_lock()
            && found[0].blocker.support.signal.weight() >= weight::CLOSES_A_CYCLE;
        (!is_marked_holder, Reverse(found[0].weight), *node)
    });
    for (object, mut found) in weighed {
        found.retain(|next| {
            let links = links_back_to(&inference.graph, object, next.blocker);
            links.is_none_or(|links| is_believable(&inference.graph, object, next.blocker, &links))
        });
        let Some(&best) = found.first() else { continue };
        let kind = if best.is_far_fetched { EdgeKind::PerhapsHeldBy } else { EdgeKind::HeldBy };
        inference.graph.add_blocker(object, best.blocker, kind);
        for rival in found.iter().take(MAX_NAMED).skip(1) {
            if rival.weight + weight::RIVAL_MARGIN >= best.weight {
                inference.graph.add_blocker(object, rival.blocker, EdgeKind::PerhapsHeldBy);
            }
        }
    }
}

/// The other objects on the cycle that this blocker would close, if it would.
fn links_back_to(graph: &Graph, object: NodeId, blocker: Blocker) -> Option<Vec<NodeId>> {
    let mut links = Vec::new();
    for group in graph.path_from(blocker.members.group).take(sample::CYCLE_LENGTH) {
        let next = graph.blocked_on(group)?;
        if next == object {
            return Some(links);
        }
        links.push(next);
    }
    None
}

/// Whether a cycle of `links` and of one more, from `object` to `closing`, is worth claiming.
fn is_believable(graph: &Graph, object: NodeId, closing: Blocker, links: &[NodeId]) -> bool {
    let others = links
        .iter()
        .filter_map(|&link| Some((graph.object(link).kind, graph.holder(link)?.support.signal)));
    let cycle: Vec<(ObjectKind, Signal)> =
        others.chain([(graph.object(object).kind, closing.support.signal)]).collect();
    if cycle.iter().all(|(kind, _)| kind.is_lock()) {
        return true;
    }
    if let [(_, signal)] = cycle[..] {
        return matches!(signal, Signal::ServesItself | Signal::EntersAgain);
    }
    let has_lock = cycle.iter().any(|(kind, _)| kind.is_lock());
    let is_firm = |&(kind, signal): &(ObjectKind, Signal)| match kind {
        // Whoever queues for a lock is in the same type as its holder, and need not be its receiver.
        ObjectKind::Channel | ObjectKind::Cond if has_lock => {
            matches!(signal, Signal::ServesTheType | Signal::Child)
        }
        _ => signal.weight() >= weight::CLOSES_A_CYCLE,
    };
    cycle.iter().all(is_firm)
}
