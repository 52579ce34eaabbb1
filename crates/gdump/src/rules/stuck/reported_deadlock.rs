//! A report of go-deadlock.

use gdump_parse::{Frame, LockCall, LockReport, LockTrouble};

use crate::display::short_frame;
use crate::finding::{FindingKind, Severity};
use crate::names::Name;
use crate::rules::phrases::whereabouts;
use crate::rules::{Candidate, Context, RuleInfo};
use crate::snapshot::GroupRef;

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "reported-deadlock",
    kind: FindingKind::Stuck,
    summary: "A report of go-deadlock: a lock that is held too long, twice, or in two orders.",
    details: "The mutexes of github.com/sasha-s/go-deadlock record who takes them, so the holder \
        is known and not inferred. A wait past its timeout is an error. Taking a lock again, \
        or two locks in both orders, is a warning, since it hangs only with bad timing.",
    example: "\
b.mu.Lock()
defer b.mu.Unlock()
b.prices = <-updates // waits with the lock held",
    fix: "Release the lock before the holder waits, or on the path by which it has returned.",
    wrong_when: "The lock is meant to be held for longer than go-deadlock's timeout.",
};

pub(in crate::rules) fn check(context: Context<'_>) -> Vec<Candidate> {
    let snapshot = context.snapshot;
    let Some(report) = snapshot.dump.lock_report() else { return Vec::new() };
    let (Some(held), Some(wanted)) = (report.held.first(), report.wanted.first()) else {
        return Vec::new();
    };
    let holder = |call: &LockCall| snapshot.goroutine(call.goroutine?);
    let holders: Vec<GroupRef<'_>> = (report.held.iter().filter_map(holder))
        .map(|goroutine| snapshot.group(snapshot.index_of(goroutine)))
        .collect();

    let (mut candidate, cause) = match report.trouble {
        LockTrouble::Recursive => (recursive(held, wanted), wanted),
        LockTrouble::InconsistentOrder => (inconsistent(report), wanted),
        _ => (timeout(report, held, wanted), held),
    };
    candidate.finding.look_at = site(cause).cloned();
    if report.trouble == LockTrouble::Timeout {
        for &group in &holders {
            let now = whereabouts(group, group.all(), context.inference);
            candidate.finding.evidence.push(format!("the holder is now {now}"));
        }
        match holders.first() {
            Some(group) => candidate.finding.look_at = group.display_frame().cloned(),
            None => candidate.finding.evidence.push(
                "the report has no stack of the holder, so it may have ended without unlocking"
                    .into(),
            ),
        }
    }
    let subject = site(held).map_or("", Frame::function);
    let groups: Vec<GroupRef<'_>> = snapshot.groups().collect();
    vec![candidate.about(Name::new(subject).as_str()).groups(&groups).roots(&holders)]
}

fn timeout(report: &LockReport, held: &LockCall, wanted: &LockCall) -> Candidate {
    let how_long = report.timeout.as_ref().map_or("too long".into(), |it| format!("for over {it}"));
    let title = format!("{} has held a lock {how_long}, taken in {}", who(held), place(held));
    let others =
        report.held[1..].iter().map(|call| format!("{} took it in {}", who(call), place(call)));
    Candidate::new(&INFO, Severity::Error, title)
        .evidence([format!("{} waits for it in {}", who(wanted), place(wanted))])
        .evidence(others)
}

fn recursive(held: &LockCall, wanted: &LockCall) -> Candidate {
    let title = format!("{} asks for a lock that it holds, in {}", who(wanted), place(wanted));
    Candidate::new(&INFO, Severity::Warning, title)
        .evidence([format!("it took the lock in {}", place(held))])
        .advice("Take the lock once. Even a second RLock hangs if a writer comes between the two.")
}

fn inconsistent(report: &LockReport) -> Candidate {
    let describe = |(first, second): (&LockCall, &LockCall)| {
        // One helper can take the locks in either order, and then only its callers differ.
        let own = site(second).map(Frame::function);
        let caller = outside_the_mutex(second).find(|frame| Some(frame.function()) != own);
        let from = caller.map(|frame| format!(", called from {}", short_frame(frame)));
        format!("{}, then {}{}", place(first), place(second), from.unwrap_or_default())
    };
    Candidate::new(&INFO, Severity::Warning, "two locks are taken in both orders")
        .evidence(report.held.iter().zip(&report.wanted).map(describe))
        .advice("Take the two locks in one order everywhere.")
}

fn who(call: &LockCall) -> String {
    call.goroutine.map_or("a goroutine".into(), |id| format!("goroutine {id}"))
}

/// The line that asks for the lock.
fn site(call: &LockCall) -> Option<&Frame> {
    outside_the_mutex(call).next().or(call.frames.first())
}

fn outside_the_mutex(call: &LockCall) -> impl Iterator<Item = &Frame> {
    call.frames.iter().filter(|frame| {
        let name = Name::new(frame.function());
        !name.package().ends_with("deadlock") && !name.owner().ends_with("Mutex")
    })
}

fn place(call: &LockCall) -> String {
    site(call).map_or_else(|| "an unknown place".into(), short_frame)
}
