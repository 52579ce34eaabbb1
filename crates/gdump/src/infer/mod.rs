//! Answers three questions about each group, each once.
//!
//! 1. What is it for? `lifecycle`.
//! 2. Is it stuck, or leaking? The table in `level`, moved by `modifiers`. `outage` judges a whole
//!    chain, and `leaks`, `piles` and `growth` judge cohorts.
//! 3. Why? `links` finds whom it waits for, by the table of signals in `evidence`.

mod buildup;
mod candidates;
mod chain;
mod clients;
mod cohort;
mod controllers;
mod family;
mod growth;
mod hung_tests;
mod inference;
mod leaks;
mod level;
mod lifecycle;
mod lineage;
mod links;
mod modifiers;
mod neighbours;
mod objects;
mod outage;
mod piles;
mod wait;

pub(crate) use self::buildup::Buildup;
pub(crate) use self::chain::Chain;
pub(crate) use self::clients::handlers_without_client;
pub(crate) use self::cohort::Cohort;
pub(crate) use self::controllers::{controller_name, controller_of, controllers, free_workers};
pub(crate) use self::family::Family;
pub(crate) use self::growth::growing;
pub(crate) use self::hung_tests::{likeliest_cause, running_tests, seconds};
pub(crate) use self::inference::Inference;
pub(crate) use self::leaks::{Leak, Pattern, leaks};
pub(crate) use self::level::{BACKLOG, Concern, Level, SLOW_JOB, YOUNG};
pub(crate) use self::lifecycle::{Activity, Job, Lifecycle};
#[cfg(feature = "unstable-stages")]
pub(crate) use self::modifiers::MODIFIERS;
pub(crate) use self::modifiers::modifiers_of;
pub(crate) use self::piles::piles;
pub(crate) use self::wait::Wait;
use crate::evidence::{
    Awaited, History, Minutes, Progress, RuntimeMarks, SourceCode, Stacks, Witness,
};
use crate::snapshot::{GroupRef, Snapshot};

/// The modifiers of whole chains and cohorts, which stand where they are applied.
#[cfg(feature = "unstable-stages")]
pub(crate) const SWITCHES: [&str; 4] = ["fallen-silent", "backlog", "victims", "stragglers"];

/// Each step uses only what the steps before it have filled in.
pub(crate) fn infer(snapshot: &Snapshot, history: Option<&History>) -> Inference {
    let mut witnesses: Vec<&dyn Witness> = vec![&Minutes, &RuntimeMarks, &Stacks, &SourceCode];
    witnesses.extend(history.map(|history| history as &dyn Witness));
    let progress_of = |group| {
        let answers = witnesses.iter().map(|witness| witness.progress(group));
        answers.fold(Progress::Unknown, Progress::combine)
    };
    let awaited_by = |group: GroupRef<'_>| {
        let mut awaited = Awaited::default();
        // An idle wait blocks nobody, so its object is not worth looking up.
        for witness in witnesses.iter().filter(|_| !group.idle) {
            witness.waits_on(group, &mut awaited);
        }
        awaited
    };
    let progress: Vec<Progress> = snapshot.groups().map(progress_of).collect();
    let awaited: Vec<Awaited> = snapshot.groups().map(awaited_by).collect();

    let graph = lineage::graph_of(snapshot);
    let activities = lifecycle::of_all(snapshot, &graph, &awaited);
    let mut inference = Inference::new(graph, activities, progress);
    inference.concerns = snapshot.groups().map(|it| modifiers::concern(it, &inference)).collect();
    let objects = objects::add(snapshot, &mut inference, &awaited);
    links::add(snapshot, &mut inference, &objects, &witnesses);
    let chains = outage::chains(snapshot, &inference, history);
    inference.set_chains(chains);
    inference
}
