//! Goroutines wait for an informer cache that does not sync.

use crate::catalog::Role;
use crate::display::{agree, counted};
use crate::evidence::Progress;
use crate::finding::FindingKind;
use crate::infer::{Cohort, Job, Level, Wait, controller_name};
use crate::rules::phrases::{how_to_settle, place};
use crate::rules::{Candidate, Context, RuleInfo};
use crate::snapshot::GroupRef;
use crate::tuning::GROWN_MINUTES;

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "cache-never-syncs",
    kind: FindingKind::Stuck,
    summary: "Goroutines wait for an informer cache that does not sync.",
    details: "This wait polls, so it shows no minutes. It is a warning after 5 minutes if the \
        waiter dates from start-up, or an old informer is not watching. Otherwise it is a note.",
    example: "\
// No permission to list Secrets, so their informer never syncs.
err := r.Get(ctx, key, &corev1.Secret{})",
    fix: "Look in the log for failed lists. Grant list and watch, install the CRD, add a \
        deadline, or read uncached.",
    wrong_when: "The informer was only just started, or is listing a very large resource.",
};

pub(in crate::rules) fn check(context: Context<'_>) -> Vec<Candidate> {
    let snapshot = context.snapshot;
    let Some(waiters) = context.in_wait(Wait::CacheSync) else { return Vec::new() };
    let failing = failing_reflectors(context);
    let failing_count: u64 = failing.iter().map(|group| group.count).sum();

    let has_had_time = snapshot.clock.longest_wait >= snapshot.thresholds().leak_minutes;
    let has_not_moved = context.history.is_some_and(|it| it.spans_minutes(GROWN_MINUTES))
        && matches!(context.inference.progress(waiters.main()), Progress::Unmoved(..));
    let is_lasting = has_not_moved || (has_had_time && began_long_ago(context, &waiters, &failing));
    let level = if is_lasting { Level::Alarm } else { Level::Suspicious };
    let doubt = (!is_lasting).then_some("this wait polls, so it may have only just begun");
    let subject = match controller_name(waiters.main()).filter(|_| waiters.groups.len() == 1) {
        Some(name) if waiters.main().has_role(Role::Worker) => {
            format!("{} of {name}", counted(waiters.count, "worker"))
        }
        _ => counted(waiters.count, "goroutine"),
    };
    let title =
        format!("{subject} {} for informer caches to sync", agree(waiters.count, "waits", "wait"));
    let mut candidate = Candidate::at(&INFO, level, doubt, title)
        .groups(&waiters.groups)
        .groups(&failing)
        .roots(&failing)
        .evidence([format!("in {}", place(waiters.main()))])
        .about(waiters.main().subject());
    if failing_count > 0 {
        let (subject, verb) =
            (counted(failing_count, "informer"), agree(failing_count, "is", "are"));
        candidate = candidate
            .evidence([format!("{subject} {verb} listing or backing off instead of watching")]);
    }
    if let Some(fix) = waiters.main().entry_for(Role::CacheSync).and_then(|it| it.fix.as_deref()) {
        candidate = candidate.advice(fix);
    }
    if !is_lasting {
        candidate.finding.advice.insert_str(0, &(how_to_settle(context, "moves") + " "));
    }
    candidate.finding.look_at = waiters.main().own_frame().cloned();
    vec![candidate]
}

/// The reflectors that are listing or backing off.
fn failing_reflectors(context: Context<'_>) -> Vec<GroupRef<'_>> {
    let is_failing = |group: &GroupRef<'_>| {
        group.known_thing().is_some_and(|thing| thing.watches)
            && group.facts.counts_thing
            && !group.has_role(Role::Watching)
    };
    context.snapshot.groups().filter(is_failing).collect()
}

/// Whether the waiters date from start-up, or a failing informer is old.
fn began_long_ago(context: Context<'_>, waiters: &Cohort<'_>, failing: &[GroupRef<'_>]) -> bool {
    let Context { snapshot, inference, .. } = context;
    let is_old = |&waiter: &GroupRef<'_>| {
        waiter.is_from_startup()
            && matches!(inference.activity(waiter).job, None | Some(Job::AwayFromLoop))
    };
    let mut first_ids = failing.iter().filter_map(|group| group.goroutine_ids.first());
    waiters.groups.iter().any(is_old) || first_ids.any(|&id| snapshot.clock.is_old_id(id))
}
