//! How worrying a chain is when its goroutines are where they were in the dump before.

use super::{Chain, Concern, Doubt, Inference, Job, Wait, shape, workers};
use crate::evidence::{History, Progress};
use crate::snapshot::{GroupRef, Members, Snapshot};
use crate::tuning::{GROWN_MINUTES, HANDFUL, LONGEST_ORDINARY_JOB_SECONDS, SEVERAL};

pub(super) fn concern(
    chain: &Chain,
    snapshot: &Snapshot,
    inference: &Inference,
    history: &History,
) -> Option<Concern> {
    let end = snapshot.group(chain.end());
    if inference.is_served[end.index] {
        return None;
    }
    let is_end_stuck = matches!(inference.progress(end), Progress::Unmoved(..))
        && !inference.activity(end).wait.is_at_work();
    let is_too_soon =
        history.minutes.is_some_and(|minutes| minutes * 60.0 < LONGEST_ORDINARY_JOB_SECONDS);

    // Within seconds, a queue can stand still at one object while it moves at the others.
    let has_turnover = |&group: &usize| history.groups[group].has_turnover;
    let is_partly_moving =
        !history.spans_minutes(GROWN_MINUTES) && chain.path.iter().any(has_turnover);

    let mut found = None;
    for group in chain.members.iter().map(|&group| snapshot.group(group)) {
        let Progress::Unmoved(_, unmoved) = inference.progress(group) else { continue };
        let activity = inference.activity(group);
        let has_blocker = inference.graph.blocker(group.index).is_some();
        let may_be_long_poll = activity.job == Some(Job::Request)
            && activity.wait == Wait::Open
            && !has_blocker
            && !shape::are_piling_handlers(group, inference);
        // A queue that some have left is a backlog.
        if !activity.is_held_up() || may_be_long_poll || history.groups[group.index].has_turnover {
            continue;
        }
        let is_meant_to_last = group.is_named_as_lasting() && !has_blocker;
        if !is_too_soon
            && !is_partly_moving
            && !is_meant_to_last
            && is_stuck(group, unmoved, has_blocker && is_end_stuck, inference, history)
        {
            return Some(Concern::ALARM);
        }
        found = Some(Concern::weighty(Doubt::SlowJob));
    }
    found
}

fn is_stuck(
    group: GroupRef<'_>,
    unmoved: Members,
    is_behind_stuck_end: bool,
    inference: &Inference,
    history: &History,
) -> bool {
    let activity = inference.activity(group);
    let must_end = activity.wait.is_meant_to_end();
    // A fixed pool can be caught at one hot lock twice, but its queue does not grow.
    let queue_lasts =
        group.count > unmoved.count || (history.steps > 1 && !group.is_from_startup());
    let is_jammed = queue_lasts && (is_behind_stuck_end || (must_end && unmoved.count >= HANDFUL));
    let has_grown_old = must_end
        && group.count == 1
        && unmoved.longest_wait >= GROWN_MINUTES
        && history.spans_minutes(1);
    // One or two slow jobs can span dumps that are seconds apart.
    let is_pool_lost = unmoved.count == group.count
        && (group.count >= SEVERAL || history.spans_minutes(GROWN_MINUTES))
        && workers::are_all_busy(group, inference);
    let never_stops = activity.job == Some(Job::Shutdown)
        && history.spans_minutes(group.snapshot.thresholds().stuck_minutes);
    is_jammed || has_grown_old || is_pool_lost || never_stops
}
