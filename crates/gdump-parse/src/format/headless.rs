//! Stacks with no goroutine's header: those that a logger such as zap prints, and counted ones.

use super::batch::{Counted, Event, Headless};
use super::cursor::Cursor;
use super::interner::Interner;
use crate::grammar::header::{self, Bracket};
use crate::grammar::headless::{count, function, last_function, leading_count};
use crate::grammar::line::{self, Marker};
use crate::grammar::location::{Location, location};
use crate::grammar::tokens::lossy;
use crate::model::{Elision, Format, FrameKind, Producer, Trace, TraceParts, state_from_frames};

/// Whether a trimmed line ends in the first function of a stack. `after` is just past it.
#[inline]
pub(super) fn starts(line: &[u8], after: Cursor<'_>) -> bool {
    matches!(after.rest(), [b'\t' | b' ' | b'/', ..])
        && last_function(line).is_some()
        && line::creator(line).is_err()
        && place(&mut { after }).is_some()
}

/// The location on the next line. A logger's own, as in `main.go:12 started`, goes on with words.
fn place<'a>(cursor: &mut Cursor<'a>) -> Option<Location<'a>> {
    let (place, rest) = location(cursor.next_line()?)?;
    matches!(rest, [] | [b'"' | b'\'' | b']' | b'`', ..]).then_some(place)
}

/// Reads the stack that [`starts`] in the line at the cursor. `above` is the text over it.
pub(super) fn read(
    above: Option<&[u8]>,
    cursor: &mut Cursor<'_>,
    interner: &mut Interner,
) -> Event {
    let first = { *cursor }.next_line().unwrap_or_default();
    let before = last_function(first).map_or(&[][..], |(before, _)| before);
    cursor.skip_in_line(before.len());
    let start = cursor.spot().line;
    let (mut parts, offsets) = frames(cursor, interner);

    let is_panicking = parts.frames.iter().any(|frame| frame.is_panic());
    let state = if is_panicking { Some("running") } else { state_from_frames(&parts.frames) };
    parts.status.state = state.map(Into::into);
    let trace = Trace::new(parts);
    let stated = match leading_count(before) {
        Ok((b"", number)) => Some(number),
        _ => above.and_then(|line| Some(count(line).ok()?.1)),
    };
    if let Some(number) = stated {
        return Event::Counted(Box::new(Counted::new(
            Producer::Runtime,
            Format::Counted,
            number,
            trace,
        )));
    }
    // The last word before the function is the name of the field that holds the stack.
    let own =
        before.iter().rposition(u8::is_ascii_whitespace).map(|end| before[..end].trim_ascii());
    let caption =
        own.or(above).map(|line| lossy(&line[..line.len().min(super::MAX_CAPTION_BYTES)]).into());
    let lines = u64::from(cursor.spot().line - start);
    Event::Headless(Box::new(Headless { trace, caption, lines, offsets }))
}

/// Reads the stack under `3 goroutines [select]:`.
pub(super) fn read_counted(
    count: u64,
    bracket: &[u8],
    cursor: &mut Cursor<'_>,
    interner: &mut Interner,
) -> Counted {
    let (_, Bracket { status, minutes, labels, .. }) = header::bracket(bracket).unwrap_or_default();
    let trace = Trace::new(TraceParts { status, ..frames(cursor, interner).0 });
    let counted = Counted::new(Producer::Runtime, Format::Counted, count, trace);
    Counted { minutes: (minutes, minutes), labels, ..counted }
}

/// The frames up to the first other line, and how many of them have an offset.
fn frames(cursor: &mut Cursor<'_>, interner: &mut Interner) -> (TraceParts, u64) {
    let (mut parts, mut frames, mut offsets) = (TraceParts::default(), Vec::new(), 0);
    let mut ahead = *cursor;
    while parts.created_by.is_none()
        && let Some(text) = ahead.next_line()
    {
        if let Ok((b"", Marker::Elided(count))) = line::marker(text) {
            parts.elided = Some(Elision { after: frames.len(), count });
            *cursor = ahead;
            continue;
        }
        let creator = line::creator_line(text).map(|(name, _)| name);
        let call = line::split_call(text).filter(|(name, _)| line::is_name(name));
        let Some(name) = creator.or(call.map(|(name, _)| name)).or(function(text)) else { break };
        let Some(place) = place(&mut ahead) else { break };
        let is_inlined = call.is_some_and(|(_, arguments)| arguments == b"...");
        let kind = if is_inlined { FrameKind::Inlined } else { FrameKind::Go };
        let frame = interner.frame(name, Some(place.file), Some(place.line), kind);
        if creator.is_some() {
            parts.created_by = Some(frame);
        } else {
            frames.push(frame);
        }
        offsets += u64::from(place.has_offset);
        *cursor = ahead;
    }
    (TraceParts { frames: frames.into(), ..parts }, offsets)
}
