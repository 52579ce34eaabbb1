//! Tells from a goroutine's frames whether its process died.

use crate::format::batch::CrashHeading;
use crate::model::{Crash, CrashKind, Frame, Trace};

/// A real heading and its stacks are printed within microseconds, which leaves the program no time
/// to log this much. A message that quotes a log is indented from Go 1.23, and is not counted.
const MAX_LOG_LINES_IN_HEADING: usize = 200;

fn top(trace: &Trace) -> &str {
    trace.frames().first().map_or("", Frame::function)
}

/// Whether the goroutine prints its own stack and no other.
pub(super) fn logs_own_stack(trace: &Trace) -> bool {
    top(trace) == "runtime/debug.Stack"
}

pub(super) fn takes_profile(trace: &Trace) -> bool {
    top(trace).starts_with("runtime/pprof.")
}

pub(super) fn is_panicking(trace: &Trace) -> bool {
    trace.frames().iter().any(Frame::is_panic)
}

/// The function of the program that panicked first, at its line.
pub(super) fn panic_site(trace: &Trace) -> Option<&Frame> {
    let below = trace.frames().iter().rposition(Frame::is_panic).map_or(0, |at| at + 1);
    trace.frames()[below..].iter().find(|frame| !frame.function().starts_with("runtime."))
}

/// The crash that a dump's first goroutine proves, where the heading is not in the text.
pub(super) fn shown_by(first: &Trace) -> Option<Crash> {
    const FATAL: [&str; 5] = [
        "runtime.throw",
        "runtime.fatal",
        "sync.fatal",
        "internal/sync.fatal",
        "internal/runtime/maps.fatal",
    ];
    let top = top(first);
    if !first.is_running() {
        None
    } else if top.starts_with("testing.(*M).startAlarm.func") {
        Some(untold(CrashKind::TestTimeout, "panic: test timed out"))
    } else if FATAL.contains(&top) {
        Some(untold(CrashKind::Fatal, "fatal error (its message is not in the text)"))
    } else if first.frames().first().is_some_and(Frame::is_panic)
        || (top.starts_with("testing.tRunner.func") && is_panicking(first))
    {
        // A stack that is logged has the function that recovered above the panic. That of the
        // testing package panics again.
        Some(untold_panic())
    } else {
        None
    }
}

pub(super) fn untold_panic() -> Crash {
    untold(CrashKind::Panic, "panic (its message is not in the text)")
}

fn untold(kind: CrashKind, message: &str) -> Crash {
    Crash { kind, message: message.into(), details: Vec::new() }
}

/// Whether a line with the words of a crash was only logged, to judge by the goroutine after it.
/// `goes_on` says that this goroutine fits the dump that was being read.
pub(super) fn was_logged(heading: &CrashHeading, next: &Trace, goes_on: bool) -> bool {
    let CrashHeading { crash, is_set_off, log_lines, is_doubtful, .. } = heading;
    match crash.kind {
        CrashKind::TestTimeout => return shown_by(next).is_none_or(|it| it.kind != crash.kind),
        CrashKind::Deadlock => return takes_profile(next) || logs_own_stack(next),
        _ => {}
    }
    if !next.is_running() {
        return *is_doubtful || goes_on || !is_set_off || *log_lines > 0;
    }
    takes_profile(next)
        || logs_own_stack(next)
        || is_recovering(crash, next)
        || *log_lines > if *is_set_off { MAX_LOG_LINES_IN_HEADING } else { 0 }
}

/// Whether the stack is that of a deferred function which has recovered this panic.
pub(super) fn is_recovering(crash: &Crash, stack: &Trace) -> bool {
    let has_second_panic =
        crash.was_raised_again() || crash.details.iter().any(|line| line.starts_with("panic: "));
    is_panicking(stack)
        && !has_second_panic
        && !top(stack).starts_with("runtime.")
        && shown_by(stack).is_none()
}
