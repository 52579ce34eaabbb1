//! A panic, a fatal error or a fatal signal.

use gdump_parse::{CrashKind, Frame, Producer, WaitClass};

use crate::display::{counted, short_frame};
use crate::finding::{FindingKind, Severity};
use crate::group::Origin;
use crate::rules::phrases::who;
use crate::rules::{Candidate, Context, RuleInfo};
use crate::snapshot::GroupRef;

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "crash",
    kind: FindingKind::Crash,
    summary: "A panic, a fatal error or a fatal signal.",
    details: "It blames the program's innermost line in the goroutine that failed, unless memory is \
        corrupt. A crash is an error, but a panic that was recovered and logged, or a SIGABRT from \
        outside, is a warning. SIGQUIT asks for a dump, and is no finding.",
    example: "\
var counts map[string]int
counts[key]++ // panic: assignment to entry in nil map",
    fix: "Fix the cause at the line shown.",
    wrong_when: "The bad value was made elsewhere, or another goroutine used the memory up.",
};

/// What the runtime says when it finds that its own memory has been overwritten.
const CORRUPTION: [&str; 11] = [
    "found bad pointer in Go heap",
    "found pointer to free object",
    "invalid pointer found on stack",
    "sweep increased allocation count",
    "s.allocCount",
    "s.freeindex",
    "marking free object",
    "bad map state",
    "bad g->status",
    "unknown caller pc",
    "corrupt",
];

pub(in crate::rules) fn check(context: Context<'_>) -> Vec<Candidate> {
    let snapshot = context.snapshot;
    let Some(first) = snapshot.dump.goroutines().next() else { return Vec::new() };
    let group = snapshot.group(snapshot.index_of(first));
    // Delve also stops in a panic that nothing recovers.
    let has_recovered = snapshot.dump.producer() != Producer::Delve
        && first.trace().frames().iter().any(Frame::is_panic);
    let mut candidate = match snapshot.dump.crash() {
        Some(crash) if crash.was_sent() => {
            let ending = Candidate::new(&INFO, Severity::Warning, "the process was sent SIGABRT");
            return vec![
                ending.advice("Find out who sent it, such as a watchdog, and why.").about(""),
            ];
        }
        Some(crash)
            if matches!(crash.kind, CrashKind::Panic | CrashKind::Fatal | CrashKind::Signal) =>
        {
            let starts = ["panic: ", "[signal ", "fatal error: ", "signal arrived"];
            let headings = crash
                .details
                .iter()
                .filter(|line| starts.iter().any(|start| line.starts_with(start)));
            Candidate::new(&INFO, Severity::Error, &crash.message).evidence(headings)
        }
        None if group.class == WaitClass::Running && has_recovered => {
            let message =
                snapshot.dump.caption().filter(|caption| caption.to_lowercase().contains("panic"));
            let message = message.unwrap_or("a panic was recovered");
            match snapshot.dump.times_logged() {
                1 => Candidate::new(&INFO, Severity::Warning, message),
                times => {
                    let title =
                        format!("{} with one stack were recovered", counted(times, "panic"));
                    Candidate::new(&INFO, Severity::Warning, title)
                        .evidence([format!("the first: {message}")])
                }
            }
        }
        _ => return Vec::new(),
    };
    if snapshot.dump.crash().is_some_and(|it| {
        it.kind == CrashKind::Fatal && CORRUPTION.iter().any(|text| it.message.contains(text))
    }) {
        let candidate =
            candidate.against("the runtime found the damage later, so no stack shows what did it");
        return vec![candidate.advice("Memory is corrupt. Look for a data race with -race, and for misuse of unsafe or cgo with -gcflags=all=-d=checkptr.").about("")];
    }
    // The failing goroutine is printed first. If that one is parked, a thread of the runtime failed.
    let may_run =
        matches!(group.class, WaitClass::Running | WaitClass::Syscall | WaitClass::Runtime);
    if !may_run && group.state.is_some() {
        let candidate = candidate.against("no goroutine was running on the thread that failed");
        return vec![
            candidate.advice("Look at the runtime's own stack, above the goroutines.").about(""),
        ];
    }
    let blamed = blamed_frame(group);
    let culprit = first.id().map_or_else(|| who(group.all()), |id| format!("goroutine {id}"));
    let place = blamed.map_or_else(|| "an unknown place".into(), short_frame);
    candidate.finding.evidence.insert(0, format!("in {culprit}, at {place}"));
    candidate.finding.look_at = blamed.cloned();
    let mut candidate = candidate.groups(&[group]).roots(&[group]);
    candidate.finding.count = candidate.finding.count.max(snapshot.dump.times_logged());
    vec![candidate]
}

fn blamed_frame(group: GroupRef<'_>) -> Option<&Frame> {
    let below_panics = group.frames.iter().rposition(Frame::is_panic).map_or(0, |at| at + 1);
    let first = |test: fn(Origin) -> bool| {
        (below_panics..group.frames.len())
            .find(|&frame| test(group.origins[frame]) && !group.frames[frame].is_cgo_stub())
    };
    let frame = first(|origin| origin == Origin::Application)
        .or_else(|| first(|origin| origin == Origin::Library));
    group.data.frames.get(frame.unwrap_or(group.facts.site.max(below_panics)))
}
