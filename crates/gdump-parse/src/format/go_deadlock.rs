//! A report of go-deadlock, which knows who holds a lock.

use super::batch::Event;
use super::cursor::Cursor;
use super::interner::Interner;
use super::section::SectionLines;
use crate::grammar::go_deadlock::{Caption, caption, frame};
use crate::grammar::tokens::lossy;
use crate::model::{FrameKind, GoroutineId, LockCall, LockReport, LockTrouble};

/// Reads the lines under the heading, up to the stack of what the holder does now.
pub(super) fn read(
    heading: &[u8],
    trouble: LockTrouble,
    cursor: &mut Cursor<'_>,
    interner: &mut Interner,
    keep_text: bool,
) -> Event {
    let mut report = LockReport {
        trouble,
        timeout: None,
        held: Vec::new(),
        wanted: Vec::new(),
        text: String::new(),
    };
    let mut kept = vec![heading];
    let call = |id| LockCall { goroutine: GoroutineId::new(id), frames: Vec::new() };
    let mut is_held = false;

    let mut lines = SectionLines::new(cursor);
    while let Some(line) = lines.next_line() {
        let calls = if is_held { &mut report.held } else { &mut report.wanted };
        match caption(line).map(|(_, caption)| caption) {
            Ok(Caption::Held) => {
                is_held = true;
                report.held.push(call(0));
            }
            Ok(Caption::Wanted { timeout }) => {
                is_held = false;
                report.wanted.push(call(0));
                report.timeout = timeout.map(|text| lossy(text).into_owned());
            }
            Ok(Caption::CurrentGoroutine(id)) => {
                is_held = false;
                report.wanted.push(call(id));
            }
            Ok(Caption::Goroutine(id)) => {
                if let Some(latest) = calls.last_mut() {
                    latest.goroutine = GoroutineId::new(id);
                }
            }
            Ok(Caption::End) => break,
            Err(_) => {
                let Some(((place, name), latest)) = frame(line).zip(calls.last_mut()) else {
                    continue;
                };
                let (file, line) = (Some(place.file), Some(place.line));
                latest.frames.push(interner.frame(name, file, line, FrameKind::Go));
            }
        }
        kept.push(line);
        lines.note_frame();
    }
    if keep_text {
        report.text = lossy(&kept.join(&b'\n')).into_owned() + "\n";
    }
    Event::LockReport(Box::new(report))
}
