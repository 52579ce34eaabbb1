//! Counted stacks with no header, as the leak checks of net/http and etcd print them.

use super::batch::Counted;
use super::cursor::Cursor;
use super::interner::Interner;
use super::section::SectionLines;
use crate::grammar::line::{self, Line, Marker};
use crate::model::{
    Elision, Format, FrameKind, Producer, Status, Trace, TraceParts, state_from_frames,
};

/// Reads the stack under `N instances of:`.
pub(super) fn read(
    count: u64,
    cursor: &mut Cursor<'_>,
    interner: &mut Interner,
) -> Option<Counted> {
    let (mut frames, mut created_by, mut elided) = (Vec::new(), None, None);
    // A function that waits for its location, and whether it is the creator.
    let mut pending = None;
    let mut damaged = false;
    let mut lines = SectionLines::new(cursor);
    while created_by.is_none()
        && let Some(text) = lines.next_line()
    {
        match line::classify(text) {
            Line::Call { function, .. } => damaged |= pending.replace((function, false)).is_some(),
            Line::Creator { function, .. } => {
                damaged |= pending.replace((function, true)).is_some();
            }
            Line::Location(place, _) => {
                let Some((function, is_creator)) = pending.take() else {
                    damaged |= place.has_offset;
                    continue;
                };
                let frame =
                    interner.frame(function, Some(place.file), Some(place.line), FrameKind::Go);
                if is_creator {
                    created_by = Some(frame);
                } else {
                    frames.push(frame);
                }
                lines.note_frame();
            }
            Line::Marker(Marker::Elided(count)) => {
                elided = Some(Elision { after: frames.len(), count });
            }
            _ => {}
        }
    }
    if frames.is_empty() && created_by.is_none() {
        return None;
    }
    let status = Status { state: state_from_frames(&frames).map(Into::into), ..Status::default() };
    let trace = Trace::new(TraceParts { status, frames: frames.into(), elided, created_by });
    let damaged = damaged || pending.is_some();
    Some(Counted { damaged, ..Counted::new(Producer::LeakCheck, Format::Counted, count, trace) })
}
