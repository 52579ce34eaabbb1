//! The output of Delve's `goroutines -t`.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_till1, take_while_m_n};
use nom::character::complete::{char, digit1, space1, u64};
use nom::combinator::opt;
use nom::sequence::{delimited, preceded, terminated};

use super::cursor::Cursor;
use super::interner::Interner;
use super::location::location;
use super::section::SectionLines;
use super::tokens::{Parsed, hex, label_pairs};
use crate::model::{
    Elision, Frame, FrameKind, Labels, Status, Trace, TraceParts, state_from_frames,
};

/// `* Goroutine 7 - User: `.
pub(crate) fn header(input: &[u8]) -> Parsed<'_, u64> {
    let view = alt((tag("User: "), tag("Runtime: "), tag("Go: "), tag("Start: ")));
    delimited((opt(tag("* ")), tag("Goroutine ")), u64, (tag(" - "), view)).parse(input)
}

/// The header and as much as there is of `FILE:LINE FUNC (0xPC) (thread 7) [REASON]`.
pub(crate) fn whole_header(input: &[u8]) -> Parsed<'_, u64> {
    let word = || take_till1(|byte: u8| byte.is_ascii_whitespace());
    let place = (word(), char(' '), word(), tag(" ("), hex, char(')'));
    let thread = opt((tag(" (thread "), digit1, char(')')));
    let reason = opt((tag(" ["), take_while_m_n(1, 100, |byte| byte != b']'), char(']')));
    terminated(header, opt((place, thread, reason))).parse(input)
}

/// `3  0x000000000044ead5 in `, before a function, as the frame's number.
pub(crate) fn frame_start(input: &[u8]) -> Parsed<'_, u64> {
    terminated(u64, (space1, hex, tag(" in "))).parse(input)
}

pub(super) struct Entry {
    pub trace: Trace,
    pub labels: Option<Labels>,
    pub damaged: bool,
}

/// Reads the goroutine at the cursor.
pub(super) fn read(cursor: &mut Cursor<'_>, interner: &mut Interner) -> Entry {
    let heading = cursor.next_line().unwrap_or_default();
    let mut frames = Vec::new();
    let (mut labels, mut elided, mut function) = (None, None, None);
    let mut damaged = false;

    let mut lines = SectionLines::new(cursor);
    while let Some(line) = lines.next_line() {
        if let Ok((name, number)) = frame_start(line) {
            damaged |= number != (frames.len() + usize::from(function.is_some())) as u64;
            let unplaced = function.replace(name);
            frames.extend(unplaced.map(|name| interner.frame(name, None, None, FrameKind::Go)));
            lines.note_frame();
        } else if let Some((place, _)) = line.strip_prefix(b"at ").and_then(location) {
            let (file, line) = (Some(place.file), Some(place.line));
            frames.extend(
                function.take().map(|name| interner.frame(name, file, line, FrameKind::Go)),
            );
        } else if let Ok((_, found)) = preceded(tag("Labels: "), label_pairs).parse(line) {
            labels = found;
        } else if line == b"(truncated)" {
            elided = Some(Elision { after: frames.len(), count: None });
        }
    }
    frames.extend(function.map(|name| interner.frame(name, None, None, FrameKind::Go)));

    damaged |= frames.iter().any(|frame| frame.file().is_none());

    let state = state(&frames).map(Into::into);
    if frames.is_empty() {
        frames.extend(heading_frame(heading, interner));
    }
    let status = Status { state, ..Status::default() };
    let trace = Trace::new(TraceParts { status, frames: frames.into(), elided, created_by: None });
    Entry { trace, labels, damaged }
}

/// Delve's own wait reasons are often those of another Go version, so the frames decide.
fn state(frames: &[Frame]) -> Option<&'static str> {
    let parked = frames.first()?.function() == "runtime.gopark";
    state_from_frames(frames).or((!parked).then_some("running"))
}

/// The one frame that `goroutines` shows without `-t`: `FILE:LINE FUNC (0xPC)`.
fn heading_frame(heading: &[u8], interner: &mut Interner) -> Option<Frame> {
    let (place, after) = location(header(heading).ok()?.0)?;
    let function = after.trim_ascii().split(|&byte| byte == b' ').next()?;
    Some(interner.frame(function, Some(place.file), Some(place.line), FrameKind::Go))
}
