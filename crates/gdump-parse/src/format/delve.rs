//! The output of Delve's `goroutines -t` and `bt`.

use super::cursor::Cursor;
use super::interner::Interner;
use super::profile_proto::without_type_arguments;
use super::section::SectionLines;
use crate::grammar::delve::{self, Doing, frame_start, header, whole_header};
use crate::grammar::line::is_name;
use crate::grammar::location::{Location, location};
use crate::grammar::tokens::lossy;
use crate::model::{
    Elision, Frame, FrameKind, Labels, Status, Trace, TraceParts, WaitClass, state_from_whole_stack,
};

pub(super) struct Entry {
    pub trace: Trace,
    pub labels: Option<Labels>,
    pub damaged: bool,
}

/// Reads the frames at the cursor. `heading` is the line above them, which `bt` does not print.
pub(super) fn read(heading: &[u8], cursor: &mut Cursor<'_>, interner: &mut Interner) -> Entry {
    let mut frames = Vec::new();
    let (mut labels, mut elided, mut function) = (None, None, None);
    let mut damaged = false;

    let mut lines = SectionLines::new(cursor);
    while let Some(line) = lines.next_line() {
        if let Ok((name, number)) = frame_start(line) {
            let expected = (frames.len() + usize::from(function.is_some())) as u64;
            if number == 0 && expected > 0 {
                lines.give_back();
                break;
            }
            let name = without_type_arguments(&lossy(name).into());
            damaged |= number != expected || !is_name(name.as_bytes());
            frames.extend(function.replace(name).map(|name| frame(&name, None, interner)));
            lines.note_frame();
        } else if let Some((place, _)) = line.strip_prefix(b"at ").and_then(location) {
            match function.take() {
                Some(name) => frames.push(frame(&name, Some(place), interner)),
                None => damaged = true,
            }
        } else if let Ok((rest, found)) = delve::labels(line) {
            damaged |= !rest.is_empty();
            labels = found;
        } else if line == b"(truncated)" {
            elided = Some(Elision { after: frames.len(), count: None });
        } else {
            // A frame that some other text has hidden from the grammar.
            damaged |= memchr::memmem::find(line, b"  0x0000").is_some();
        }
    }
    frames.extend(function.map(|name| frame(&name, None, interner)));

    damaged |= frames.iter().any(|frame| frame.file().is_none());

    let doing = whole_header(heading).map(|(_, doing)| doing).unwrap_or_default();
    // Delve's own wait reasons are often those of another Go version, so the frames come first.
    let of_stack = state_from_whole_stack(&frames).filter(|_| !frames.is_empty());
    let state = of_stack.map(str::to_owned).or_else(|| state_of_heading(doing));
    if frames.is_empty() {
        frames.extend(heading_frame(heading, interner));
    }
    let status = Status { state: state.map(Into::into), ..Status::default() };
    let trace = Trace::new(TraceParts { status, frames: frames.into(), elided, created_by: None });
    Entry { trace, labels, damaged }
}

fn state_of_heading(doing: Doing<'_>) -> Option<String> {
    let Some(reason) = doing.reason else {
        return doing.has_thread.then(|| "running".to_owned());
    };
    let reason = lossy(reason);
    // A time can follow, as in `chan receive 4m3s`.
    let words = reason.split(' ').take_while(|word| !word.starts_with(|c: char| c.is_numeric()));
    let state = words.collect::<Vec<_>>().join(" ");
    (WaitClass::of_state(&state) != WaitClass::Unknown).then_some(state)
}

/// The one frame that `goroutines` shows without `-t`: `FILE:LINE FUNC (0xPC)`.
fn heading_frame(heading: &[u8], interner: &mut Interner) -> Option<Frame> {
    let (_, (place, name)) = delve::place(header(heading).ok()?.0).ok()?;
    Some(frame(&without_type_arguments(&lossy(name).into()), Some(place), interner))
}

fn frame(name: &str, place: Option<Location<'_>>, interner: &mut Interner) -> Frame {
    let (file, line) = place.map(|place| (place.file, place.line)).unzip();
    interner.frame(name.as_bytes(), file, line, FrameKind::Go)
}
