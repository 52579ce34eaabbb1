//! Sorts the workers of work queues into controllers, and names those.

use foldhash::fast::RandomState;
use gdump_parse::{Goroutine, GoroutineId};
use indexmap::IndexMap;

use super::inference::Inference;
use crate::catalog::Role;
use crate::display::short_function;
use crate::group::{Controller, Origin};
use crate::snapshot::{Function, GroupRef, Snapshot};
use crate::tuning::sample;

/// A framework runs the workers of all its controllers in one function, each from its own parent.
type Key = (u64, Option<GoroutineId>);

fn key(group: GroupRef<'_>, worker: Goroutine<'_>) -> Option<Key> {
    let function = group.worker_function()?;
    match function.origin {
        Origin::Application => Some((function.digest, None)),
        _ => Some((function.digest, Some(worker.parent_id()?))),
    }
}

fn by_key(snapshot: &Snapshot) -> IndexMap<Key, Controller, RandomState> {
    let mut controllers: IndexMap<Key, Controller, RandomState> = IndexMap::default();
    for group in snapshot.groups().filter(|group| group.has_role(Role::Worker)) {
        let name = reconciler(group).map(type_name);
        for worker in group.members() {
            let Some(key) = key(group, worker) else { continue };
            let controller = controllers.entry(key).or_default();
            *if group.idle { &mut controller.free } else { &mut controller.busy } += worker.count();
            if controller.name.is_none() {
                controller.name.clone_from(&name);
            }
        }
    }
    if controllers.values().all(|controller| controller.name.is_some()) {
        return controllers;
    }
    // An idle worker shows no reconciler, but a goroutine that it has started may.
    for group in snapshot.groups() {
        let Some(creator) = group.creator().filter(|it| is_reconciler(it)) else { continue };
        for parent in group.members().filter_map(|child| snapshot.goroutine(child.parent_id()?)) {
            let key = key(snapshot.group(snapshot.index_of(parent)), parent);
            if let Some(controller) = key.and_then(|key| controllers.get_mut(&key)) {
                controller.name.get_or_insert_with(|| type_name(creator));
            }
        }
    }
    controllers
}

/// Those with the most busy workers first, then those with names.
pub(crate) fn controllers(snapshot: &Snapshot) -> Vec<Controller> {
    let mut all: Vec<Controller> = by_key(snapshot).into_values().collect();
    all.sort_by_key(|it| (std::cmp::Reverse(it.busy), it.name.is_none()));
    all
}

pub(crate) fn controller_of(snapshot: &Snapshot, worker: GoroutineId) -> Option<Controller> {
    let worker = snapshot.goroutine(worker)?;
    by_key(snapshot).swap_remove(&key(snapshot.group(snapshot.index_of(worker)), worker)?)
}

/// The name of the controller whose workers these are, if their own stack shows it.
pub(crate) fn controller_name(workers: GroupRef<'_>) -> Option<String> {
    reconciler(workers).map(type_name)
}

/// The program's method that a worker runs for each item. Wrappers further out have the same name.
fn reconciler(workers: GroupRef<'_>) -> Option<&Function> {
    let is_own_method = |it: &&Function| it.origin == Origin::Application && it.name.is_method();
    let methods = || workers.functions().filter(is_own_method);
    let own_loop = workers.worker_function().filter(is_own_method);
    methods().find(|it| it.name.verb() == "Reconcile").or(own_loop).or(methods().next_back())
}

fn is_reconciler(function: &Function) -> bool {
    function.origin == Origin::Application && function.name.owner().ends_with("Reconciler")
}

fn type_name(method: &Function) -> String {
    short_function(method.name.owner())
}

/// How many of a controller's other workers are not stalled in a job.
pub(crate) fn free_workers(group: GroupRef<'_>, inference: &Inference) -> u64 {
    let worker_function = |group: GroupRef<'_>| group.worker_function().map(|it| it.digest);
    let siblings = inference
        .graph
        .created_with(group.index)
        .take(sample::FAMILY)
        .map(|index| group.snapshot.group(index));
    let free = siblings.filter(|&other| {
        worker_function(other) == worker_function(group)
            && (other.idle || inference.stalled(other).is_none())
    });
    // A framework starts the workers of all its controllers at one line, each from its own parent.
    let parent = group.members().next().and_then(|worker| worker.parent_id());
    free.flat_map(GroupRef::members)
        .take(sample::FOR_IDENTITY)
        .filter(|worker| worker.parent_id() == parent)
        .count() as u64
}
