//! Adds to a finding what was read from a process's memory, and what could not be.

use gdump_parse::{Producer, WaitClass};

use crate::display::{agree, counted};
use crate::finding::{Finding, FindingKind};
use crate::snapshot::{GroupIndex, GroupRef, Snapshot};

const MAX_DESCRIBED: usize = 2;

pub(super) fn explain(snapshot: &Snapshot, covers: &[GroupIndex], finding: &mut Finding) {
    if !snapshot.dump.producer().is_memory() {
        return;
    }
    let mut groups: Vec<GroupRef<'_>> = covers.iter().map(|&it| snapshot.group(it)).collect();
    groups.sort_by_key(|group| !finding.root_groups.contains(&group.id));
    // The cases of a loop's select say nothing about why it was left behind.
    let is_telling = |it: &&GroupRef<'_>| {
        it.waits_on.is_some()
            && (it.class != WaitClass::Select
                || it.leaked > 0
                || finding.kind == FindingKind::Stuck)
    };
    let telling: Vec<&GroupRef<'_>> = groups.iter().filter(is_telling).collect();
    for group in telling.into_iter().take(MAX_DESCRIBED) {
        let (name, object) = (&group.name, group.waits_on.as_deref().unwrap_or_default());
        let verb = match group.class {
            WaitClass::Send => "sends on",
            WaitClass::Receive => "receives from",
            WaitClass::Select => "selects on",
            _ => "waits on",
        };
        finding.evidence.push(format!("{name} {verb} {object}"));
    }

    let is_unproved = snapshot.dump.producer() == Producer::Memory
        && (finding.kind == FindingKind::Stuck
            || (finding.kind == FindingKind::Leak && finding.is_alarm()))
        && groups.first().is_some_and(|it| it.leaked == 0 && waits_within(it.class));
    if is_unproved {
        finding.against.push(match snapshot.without_stack() {
            0 => "the process ran on while it was read, so this is no proof; --pause can give one".into(),
            unseen => format!(
                "this is no proof: {} running, with no stack to read, and may be the cause; --pause shows all",
                counted(unseen, "goroutine") + " " + agree(unseen, "was", "were"),
            ),
        });
    }
}

/// Whether only another goroutine, or a timer, can end such a wait.
fn waits_within(class: WaitClass) -> bool {
    use WaitClass::{Cond, Lock, Receive, Select, Send, WaitGroup};
    matches!(class, Lock | Send | Receive | Select | Cond | WaitGroup)
}
