//! The heading of a crash: `panic:`, `fatal error:` or a signal, and the lines under it.

use super::batch::{CrashHeading, Event};
use super::cursor::Cursor;
use super::interner::Interner;
use super::{headless, mid_line};
use crate::grammar::crash::kind;
use crate::grammar::opening::{Opening, opening};
use crate::grammar::tokens::{has_clock, lossy};
use crate::model::{Crash, CrashKind};

/// No chain of panics grows this long. The bound keeps a log of nothing else quick to read.
const MAX_CHAINED_HEADINGS: usize = 16;
/// A test's timeout lists every running test, and the one that matters can be the last.
const MAX_KEPT_TESTS: usize = 4096;
const MAX_KEPT_LINES: usize = 40;
const MAX_KEPT_BYTES: usize = 4096;
/// Other goroutines can log between the empty line and the header, but hardly more than this.
const MAX_INTERLEAVED_LINES: usize = 2;

/// Reads the heading at the cursor, up to the first stack, however far that is.
pub(super) fn read(cursor: &mut Cursor<'_>, interner: &mut Interner) -> Option<Event> {
    let first = cursor.next_untrimmed()?;
    let text = first.trim_ascii();
    let mut crash = Crash { kind: kind(text)?, message: keep(text), details: Vec::new() };
    let indents_its_value = crash.kind == CrashKind::Panic && !first[0].is_ascii_whitespace();
    let most_kept =
        if crash.kind == CrashKind::TestTimeout { MAX_KEPT_TESTS } else { MAX_KEPT_LINES };

    let after_heading = *cursor;
    let (mut chained, mut log_lines) = (0, 0);
    let mut lines_since_blank = None;
    let mut is_adjacent = true;
    let mut headless = None;
    loop {
        let mut ahead = *cursor;
        let Some(untrimmed) = ahead.next_untrimmed() else { break };
        let line = untrimmed.trim_ascii();
        // From Go 1.23 the later lines of a panic value are indented, whole stacks included.
        let is_in_value = indents_its_value && untrimmed.starts_with(b"\t");
        match opening(line) {
            _ if is_in_value => {}
            None if is_overtaken(&crash, untrimmed, ahead, log_lines) => {
                return Some(Event::Caption(crash.message));
            }
            None => {
                if headless.is_none() && is_adjacent && headless::starts(line, ahead) {
                    headless = Some(headless::read(None, &mut { *cursor }, interner));
                }
                log_lines += usize::from(has_clock(line));
                is_adjacent &= line.is_empty() || line.starts_with(b"[signal ");
            }
            Some(Opening::Crash) if gives_way(&crash, line, is_adjacent) => {
                return Some(Event::Caption(crash.message));
            }
            Some(Opening::Crash) if chained < MAX_CHAINED_HEADINGS => chained += 1,
            Some(
                Opening::Goroutine { .. }
                | Opening::RuntimeStack
                | Opening::Bucket(_)
                | Opening::Counted { .. },
            ) => break,
            Some(_) => {
                *cursor = after_heading;
                return Some(Event::LoneCrash(crash));
            }
        }
        lines_since_blank =
            if line.is_empty() { Some(0) } else { lines_since_blank.map(|n| n + 1) };
        let is_heading = kind(line).is_some()
            || line.ends_with(b"[recovered]")
            || line.ends_with(b"repanicked]");
        let room = if is_heading { most_kept + MAX_CHAINED_HEADINGS } else { most_kept };
        if !line.is_empty() && crash.details.len() < room {
            crash.details.push(keep(line));
        }
        *cursor = ahead;
    }
    if crash.message == "panic:" && !crash.details.is_empty() && is_adjacent {
        crash.message = format!("panic: {}", crash.details.remove(0));
    }
    let is_set_off = lines_since_blank
        .is_some_and(|lines| lines == 0 || (log_lines..=MAX_INTERLEAVED_LINES).contains(&lines));
    let headless = match headless {
        Some(Event::Headless(stack)) => Some(stack.trace),
        _ => None,
    };
    Some(Event::Crash(CrashHeading { crash, is_set_off, log_lines, is_doubtful: false, headless }))
}

fn keep(line: &[u8]) -> String {
    lossy(&line[..line.len().min(MAX_KEPT_BYTES)]).into_owned()
}

/// Whether a later heading is the true one, and the earlier was a line of the log.
fn gives_way(earlier: &Crash, later: &[u8], is_adjacent: bool) -> bool {
    let is_continued = is_adjacent || earlier.was_raised_again();
    match (earlier.kind, kind(later)) {
        (
            CrashKind::Panic,
            Some(CrashKind::Quit | CrashKind::TestTimeout | CrashKind::Deadlock),
        ) => !earlier.was_raised_again(),
        (CrashKind::Panic, _) => !is_continued,
        _ => false,
    }
}

/// The same for a heading inside a later line, which can also be a part of the earlier's message.
fn is_overtaken(earlier: &Crash, line: &[u8], after: Cursor<'_>, log_lines: usize) -> bool {
    let is_no_message = |later: mid_line::Heading| {
        log_lines > 0 || !matches!(later.kind, CrashKind::Panic | CrashKind::Fatal)
    };
    earlier.kind == CrashKind::Panic
        && !earlier.was_raised_again()
        && mid_line::find(line, after).is_some_and(is_no_message)
}
