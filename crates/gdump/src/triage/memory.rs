//! Adds to a finding what was read from a process's memory, and what could not be.

use gdump_parse::{Producer, WaitClass};

use crate::catalog::Role;
use crate::display::{agree, counted};
use crate::finding::{Finding, FindingKind, Severity};
use crate::snapshot::{GroupIndex, GroupRef, Snapshot, describe_awaited};

const MAX_DESCRIBED: usize = 2;

pub(super) fn explain(snapshot: &Snapshot, covers: &[GroupIndex], finding: &mut Finding) {
    if !snapshot.dump.producer().is_memory() {
        return;
    }
    let mut groups: Vec<GroupRef<'_>> = covers.iter().map(|&it| snapshot.group(it)).collect();
    groups.sort_by_key(|group| !finding.root_groups.contains(&group.id));
    // The cases of a loop's select say nothing about why it was left behind.
    let is_stuck = finding.kind == FindingKind::Stuck;
    let telling =
        groups.iter().filter(|it| it.class != WaitClass::Select || it.leaked > 0 || is_stuck);
    finding.evidence.extend(telling.filter_map(|&it| describe(it)).take(MAX_DESCRIBED));
    if let [only] = groups[..] {
        excuse_parking(only, finding);
    }

    let is_unproved = snapshot.dump.producer() == Producer::Memory
        && (finding.kind == FindingKind::Stuck
            || (finding.kind == FindingKind::Leak && finding.is_alarm()))
        && groups.first().is_some_and(|it| it.leaked == 0 && waits_within(it.class));
    if is_unproved {
        finding.against.push(match snapshot.without_stack() {
            0 => "the process ran on while it was read, so this is no proof; --pause can give one".into(),
            unseen => format!(
                "this is no proof: {} running, with no stack to read, and may be the cause; --pause can show more",
                counted(unseen, "goroutine") + " " + agree(unseen, "was", "were"),
            ),
        });
    }
}

fn describe(group: GroupRef<'_>) -> Option<String> {
    let members = group.members().filter(|it| group.leaked == 0 || it.trace().is_leaked());
    let verb = match group.class {
        WaitClass::Send => "sends on",
        WaitClass::Receive => "receives from",
        WaitClass::Select => "selects on",
        _ => "waits on",
    };
    let mut text = format!("{} {verb} {}", group.name, describe_awaited(members)?);
    if group.class == WaitClass::Lock && group.leaked > 1 {
        text += ", so each may hold one that another wants";
    }
    Some(text)
}

/// Many a program ends `main` with a wait that nothing is meant to end, and serves on.
fn excuse_parking(group: GroupRef<'_>, finding: &mut Finding) {
    let is_alive = |it: GroupRef<'_>| it.leaked < it.count && !it.housekeeping;
    let is_in_main =
        group.frames.get(group.wanting_frame()).is_some_and(|it| it.function() == "main.main");
    let is_nil_receive = group.state.as_deref() == Some("chan receive (nil chan)");
    let may_be_meant = !matches!(group.class, WaitClass::Lock | WaitClass::Send)
        && (is_in_main || (is_nil_receive && !group.has_role(Role::Test)));
    if group.count == 1
        && group.leaked == 1
        && may_be_meant
        && group.snapshot.groups().any(is_alive)
    {
        // A WaitGroup may as well have lost a Done.
        (finding.severity, finding.unsettled) =
            (Severity::Note, group.class == WaitClass::WaitGroup);
        finding.against = vec![
            "other goroutines can still work, and such a wait is often meant to last for ever"
                .into(),
        ];
        finding.advice = "If it is meant to end, find what should have ended it.".into();
    }
}

/// Whether only another goroutine, or a timer, can end such a wait.
fn waits_within(class: WaitClass) -> bool {
    use WaitClass::{Cond, Lock, Receive, Select, Send, WaitGroup};
    matches!(class, Lock | Send | Receive | Select | Cond | WaitGroup)
}
