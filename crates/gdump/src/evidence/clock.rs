//! The witnesses of what the runtime prints about time: minutes, and its own marks.

use gdump_parse::{CrashKind, WaitClass};

use super::witness::{Progress, Witness};
use crate::snapshot::GroupRef;

pub(crate) struct Minutes;

impl Witness for Minutes {
    fn progress(&self, group: GroupRef<'_>) -> Progress {
        let stuck_minutes = group.snapshot.thresholds().stuck_minutes;
        if group.class == WaitClass::Running {
            Progress::Moving
        } else {
            group.waiting_since(stuck_minutes).map_or(Progress::Unknown, Progress::Stalled)
        }
    }
}

/// What the runtime itself has found: a leak, or a deadlock.
pub(crate) struct RuntimeMarks;

impl Witness for RuntimeMarks {
    fn progress(&self, group: GroupRef<'_>) -> Progress {
        let never = if group.leaked > 0 {
            group.part(|goroutine| goroutine.trace().is_leaked())
        } else if group.snapshot.has_deadlocked_bubble() {
            // A bubble's clock stops with it, so even a sleep will not end.
            (group.is_in_a_bubble() && group.class != WaitClass::Running).then(|| group.all())
        } else {
            let is_parked = !matches!(group.class, WaitClass::Running | WaitClass::Sleep);
            (is_parked && group.snapshot.crashed_with(CrashKind::Deadlock)).then(|| group.all())
        };
        never.map_or(Progress::Unknown, Progress::Never)
    }
}
