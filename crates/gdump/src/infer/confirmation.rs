//! A waiter and its blocker that may each be idle, but hardly both.

use gdump_parse::WaitClass;

use super::Inference;
use crate::evidence::Signal;
use crate::snapshot::GroupRef;
use crate::tuning::SEVERAL;

pub(super) fn confirm_each_other(waiter: GroupRef<'_>, inference: &Inference) -> bool {
    let Some(link) = inference.graph.blocker(waiter.index) else { return false };
    let blocker = waiter.snapshot.group(link.members.group);
    let is_suspect = |group| inference.is_suspect(group);
    let has_to_end = |group| inference.activity(group).wait.is_meant_to_end();
    let are_both_suspect = is_suspect(waiter) && is_suspect(blocker);
    let have_both_stopped = stopped_late(waiter) && stopped_late(blocker);
    let is_clear = are_both_suspect && (has_to_end(waiter) || has_to_end(blocker));

    match (link.support.signal, waiter.class) {
        // A producer and a consumer cannot both be right to wait.
        (Signal::OtherSideOfCond, _) => {
            have_both_stopped && (is_suspect(waiter) || is_suspect(blocker))
        }
        // Callers share one call, as with singleflight, and it has outlived any timeout.
        (Signal::PastTheWait, WaitClass::WaitGroup) => is_suspect(waiter) && stopped_late(blocker),
        // Helpers that are meant to run for good rest in their loops, and not in a call.
        (Signal::Child, WaitClass::WaitGroup) => {
            is_clear || (are_both_suspect && have_both_stopped)
        }
        // An idle loop would have served its callers.
        (Signal::ServesTheType, _) => {
            is_clear
                || (is_suspect(blocker)
                    && stopped_late(blocker)
                    && expect_service(waiter, inference))
        }
        // Loops that merely stand near each other fall idle together when the work stops.
        (Signal::StartedTogether | Signal::SamePackage | Signal::SameMoment, _) => {
            is_clear && has_to_end(waiter)
        }
        _ => is_clear,
    }
}

fn stopped_late(group: GroupRef<'_>) -> bool {
    group.snapshot.has_outlived_timeouts(group.shortest_wait()) && !group.waits_since_startup()
}

/// Whether callers have waited long, or are several. Those with a deadline never look old.
fn expect_service(callers: GroupRef<'_>, inference: &Inference) -> bool {
    let are_queued = callers.count >= SEVERAL && inference.activity(callers).is_held_up();
    (inference.is_suspect(callers) || are_queued)
        && callers.is_in_another_component()
        && !callers.is_named_as_waiting()
}
