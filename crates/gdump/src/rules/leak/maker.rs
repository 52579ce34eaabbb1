//! Adds to a leak's finding its family, and the code that made them.

use gdump_parse::GoroutineId;

use crate::catalog::Role;
use crate::display::{agree, counted, short_frame, short_function};
use crate::group::Origin;
use crate::infer::{Cohort, Family, controller_of};
use crate::rules::Candidate;
use crate::snapshot::GroupRef;

impl Candidate {
    /// Adds a cohort with its family, and says which of the program's code made them.
    pub(super) fn family(self, cohort: &Cohort<'_>, family: &Family<'_>) -> Self {
        let mut candidate = self.groups(&cohort.groups).groups(family.companions());
        if candidate.finding.is_alarm() && !family.companions().is_empty() {
            candidate = candidate.roots(&[cohort.main()]);
        }
        if !candidate.finding.is_alarm() && cohort.main().facts.thing.is_none() {
            // A guess about the cohort says nothing about those that it seems to come with.
            candidate.covers.truncate(cohort.groups.len());
        }
        let own_frame = cohort.main().data.application_frame();
        if let Some((site, group)) =
            family.groups.iter().find_map(|group| Some((group.own_creation_site()?, group)))
        {
            candidate.finding.look_at = own_frame.or(Some(site)).cloned();
            candidate.maker = group.creator().map(|creator| creator.name.as_str().to_owned());
            return candidate.evidence([format!("they are started in {}", short_frame(site))]);
        }
        let Some(ancestor) = family.ancestor() else { return candidate };
        // Where the ancestor is now changes from dump to dump, but what it was started to run does not.
        let outermost =
            ancestor.functions().rfind(|function| function.origin == Origin::Application);
        candidate.maker = outermost.map(|function| function.name.as_str().to_owned());
        candidate.finding.look_at = own_frame.cloned();
        if ancestor.has_role(Role::Worker) {
            let worker = family.line_to(ancestor).or(ancestor.goroutine_ids.first().copied());
            return candidate.evidence([started_by_worker(ancestor, worker)]);
        }
        let entry = ancestor.origins.iter().rposition(|origin| *origin == Origin::Application);
        let name = match entry.filter(|_| !ancestor.has_role(Role::Request)) {
            Some(frame) => short_function(ancestor.frames[frame].function()),
            None => ancestor.name.clone(),
        };
        let whom = agree(ancestor.count, "a goroutine that runs", "goroutines that run");
        candidate.evidence([format!("their parents lead back to {whom} {name}")])
    }
}

fn started_by_worker(workers: GroupRef<'_>, worker: Option<GoroutineId>) -> String {
    let is_framework = workers.worker_function().is_some_and(|it| it.origin != Origin::Application);
    let during = if is_framework { "Reconcile" } else { "a work item" };
    let Some(controller) = worker.and_then(|id| controller_of(workers.snapshot, id)) else {
        return format!("they were started during {during}, by a controller's workers");
    };
    let name = controller.name.as_deref().unwrap_or("a controller");
    let count = counted(controller.busy + controller.free, "worker");
    format!("they were started during {during}, by {name} with {count}")
}
