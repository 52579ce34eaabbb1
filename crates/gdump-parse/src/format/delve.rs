//! The output of Delve's `goroutines -t`.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_till1, take_while_m_n};
use nom::character::complete::{char, digit1, space1, u64};
use nom::combinator::{opt, rest};
use nom::sequence::{delimited, preceded, terminated};

use super::cursor::Cursor;
use super::interner::Interner;
use super::location::location;
use super::opening::opening;
use super::tokens::{Parsed, hex, label_pairs};
use crate::model::{
    Elision, Frame, FrameKind, Labels, Status, Trace, TraceParts, state_from_frames,
};

/// How many lines of other text can stand between two frames.
const MAX_FOREIGN_LINES: usize = 50;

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

/// `3  0x000000000044ead5 in `, before a function.
pub(crate) fn frame_start(input: &[u8]) -> Parsed<'_, ()> {
    (digit1, space1, hex, tag(" in ")).map(drop).parse(input)
}

/// Reads the goroutine at the cursor.
pub(super) fn read(cursor: &mut Cursor<'_>, interner: &mut Interner) -> (Trace, Option<Labels>) {
    let heading = cursor.next_line().unwrap_or_default();
    let mut frames = Vec::new();
    let (mut labels, mut elided, mut function) = (None, None, None);
    let mut foreign_lines = 0;

    while foreign_lines < MAX_FOREIGN_LINES {
        let mut ahead = *cursor;
        let Some(line) = ahead.next_line().filter(|line| opening(line).is_none()) else { break };
        *cursor = ahead;
        if let Ok((_, name)) = preceded(frame_start, rest).parse(line) {
            let unplaced = function.replace(name);
            frames.extend(unplaced.map(|name| interner.frame(name, None, None, FrameKind::Go)));
            foreign_lines = 0;
        } else if let Some((place, _)) = line.strip_prefix(b"at ").and_then(location) {
            let (file, line) = (Some(place.file), Some(place.line));
            frames.extend(
                function.take().map(|name| interner.frame(name, file, line, FrameKind::Go)),
            );
        } else if let Ok((_, found)) = preceded(tag("Labels: "), label_pairs).parse(line) {
            labels = found;
        } else if line == b"(truncated)" {
            elided = Some(Elision { after: frames.len(), count: None });
        } else {
            foreign_lines += 1;
        }
    }
    frames.extend(function.map(|name| interner.frame(name, None, None, FrameKind::Go)));

    let state = state(&frames).map(Into::into);
    if frames.is_empty() {
        frames.extend(heading_frame(heading, interner));
    }
    let status = Status { state, ..Status::default() };
    (Trace::new(TraceParts { status, frames: frames.into(), elided, created_by: None }), labels)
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
