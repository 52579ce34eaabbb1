//! Infers who holds a lock. No dump says so, but a holder leaves marks.

use foldhash::HashMap;
use petgraph::algo::is_cyclic_directed;
use petgraph::graph::DiGraph;

use super::candidates::{Candidates, Scene, Ties};
use super::{Blocker, Graph, ObjectKind};
use crate::WaitClass;
use crate::model::Stack;

/// The waiters of one group that are checked for taking each other's locks.
const MAX_IN_CYCLE: usize = 256;

/// Weighs one candidate for holding the scene's lock.
pub(super) fn weigh(
    graph: &Graph,
    scene: &Scene<'_>,
    candidates: &Candidates<'_>,
    candidate: Stack<'_>,
) -> Option<Blocker> {
    let is_waiter = scene.has_waiter(candidate);
    if is_waiter && holds_what_its_peers_want(scene, candidate) {
        let reason = "they run the same code, and each has taken the lock that another wants";
        return Some(Blocker {
            group: candidate.index,
            reason,
            score: 20,
            is_firm: true,
            is_ring: true,
        });
    }
    // Cond.Wait gives up the lock of its own type.
    if candidate.class == WaitClass::Cond
        && candidate.site().is_some_and(|site| scene.is_owner(site.name.owner()))
    {
        return None;
    }

    let ties = scene.ties(candidate);
    let is_troubled = graph.trouble(candidate.index).is_some() && !candidate.looks_like_generator();
    let coincides = scene.object.oldest > 0 && scene.coincides(candidate.longest_wait());
    let (strength, reason) = match ties {
        Ties { past_the_wait: true, .. } => {
            (6, "it is further down the function in which the others wait for the lock")
        }
        Ties { same_receiver: true, .. } => {
            (5, "it is in a method of the very object that has the lock")
        }
        Ties { same_type: true, .. } => (3, "it is in a method of the type that has the lock"),
        _ if is_waiter || !is_troubled => return None,
        Ties { past_the_call: true, .. } => {
            (2, "it is stuck further down a function that the waiters are in")
        }
        Ties { same_package: true, .. } => (1, "it is stuck in the package that has the lock"),
        _ if coincides && candidates.is_among_few_stuck(candidate.index) => {
            (0, "it got stuck when the first waiter did")
        }
        _ => return None,
    };
    let could_hold = is_few_enough(scene, candidate, ties, is_troubled)
        && is_old_enough(scene, candidate, ties, is_troubled);
    let score = strength
        + 2 * i32::from(
            is_troubled && (candidate.has_waited_long() || candidate.class != WaitClass::Lock),
        )
        + i32::from(coincides)
        - 3 * i32::from(ties.other_receiver)
        - i32::from(is_waiter);
    let is_firm = (ties.past_the_wait || ties.same_receiver) && !ties.other_receiver;
    (could_hold && score > 0).then_some(Blocker {
        group: candidate.index,
        reason,
        score,
        is_firm,
        is_ring: false,
    })
}

/// A lock has one holder, or else any number of readers who all came before the first waiter.
fn is_few_enough(scene: &Scene<'_>, candidate: Stack<'_>, ties: Ties, is_troubled: bool) -> bool {
    let object = scene.object;
    let is_waiter = scene.has_waiter(candidate);
    let could_be_readers = object.kind == ObjectKind::RwMutex
        && scene.predates(candidate.shortest_wait())
        && (is_troubled || ties.past_the_wait);
    // Many instances of a type can each be stuck holding their own lock. A queue for one lock cannot.
    let is_queue = is_waiter
        || (candidate.class == WaitClass::Lock
            && object.addresses.len() == 1
            && candidate.count > 1);
    let has_holder_among_them =
        is_troubled && !is_queue && (ties.same_receiver || ties.past_the_wait);
    candidate.count <= object.addresses.len().max(1) as u64
        || could_be_readers
        || has_holder_among_them
}

fn is_old_enough(scene: &Scene<'_>, candidate: Stack<'_>, ties: Ties, is_troubled: bool) -> bool {
    let waited = candidate.longest_wait();
    if !scene.predates(waited) {
        // A holder that spins or retries never shows minutes.
        let is_busy = matches!(candidate.class, WaitClass::Running | WaitClass::Sleep)
            && !candidate.waits_at_top_level();
        return waited == 0
            && candidate.count == 1
            && candidate.class != WaitClass::Lock
            && (ties.past_the_wait || is_busy);
    }
    if is_troubled || ties.past_the_wait {
        return true;
    }
    // The type's own service loops go quiet when the lock jams, and must not be blamed for it.
    let is_service_loop =
        candidate.waits_at_top_level() && (candidate.is_from_startup() || waited == 0);
    let is_parked_for_good = candidate.is_from_startup()
        && candidate.model.clock.is_since_startup(waited)
        && waited > scene.object.oldest;
    !is_service_loop
        && !is_parked_for_good
        && !candidate.looks_long_lived()
        && scene.coincides(waited)
}

/// Whether goroutines of one group wait in a ring, as `transfer(a, b)` and `transfer(b, a)` do.
fn holds_what_its_peers_want(scene: &Scene<'_>, group: Stack<'_>) -> bool {
    let wanted: HashMap<u64, u32> = scene
        .object
        .addresses
        .iter()
        .take(MAX_IN_CYCLE)
        .map(|address| address.get())
        .zip(0..)
        .collect();
    let waiters: Vec<_> = group
        .members()
        .take(MAX_IN_CYCLE)
        .filter_map(|member| Some((member, *wanted.get(&member.waits_on()?.get())?)))
        .collect();
    // Each lock has one holder, so the members of a ring cannot outnumber the locks.
    if waiters.len() < 2
        || group.count > wanted.len() as u64
        || !scene.predates(group.longest_wait())
    {
        return false;
    }
    let first_frame = group.wanting_frame();
    let takes = waiters.iter().flat_map(|&(member, wants)| {
        let pointers = member.pointers().filter(move |(frame, _)| *frame >= first_frame);
        let locks = pointers.filter_map(|(_, pointer)| {
            wanted.get(&(pointer.get() + scene.offset_to_object(pointer.get())?))
        });
        locks.filter(move |&&holds| holds != wants).map(move |&holds| (holds, wants))
    });
    let order = DiGraph::<(), ()>::from_edges(takes);
    is_cyclic_directed(&order) || scene.has_earlier_waiters(group)
}
