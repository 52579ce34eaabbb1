//! The short way for a run of frames in the wrapping that the last line had.

use memchr::{memchr, memchr3};

use super::{Layer, is_like_frame, is_like_location};
use crate::Position;
use crate::unwrap::output::Output;
use crate::unwrap::wrapper::Memo;

impl Layer {
    /// Does for the first lines of the text what routing each would do, and says how many bytes and
    /// lines those are. `line_step` is what a line adds to the position's line.
    #[inline]
    pub(super) fn pass_run(
        &mut self,
        text: &[u8],
        start: Position,
        line_step: u64,
        out: &mut Output,
    ) -> (usize, u64) {
        let Some(route) = self.memos[0].1.filter(|_| self.holds_nothing()) else { return (0, 0) };
        let inner = &mut self.wrappings[route.0].streams[route.1];
        if !inner.holds_nothing() || !inner.wrappings.is_empty() {
            return (0, 0);
        }
        let memos = self.memos.iter().filter(|(_, to)| *to == Some(route));
        let (mut bytes, mut lines) = (0, 0);
        while inner.trusted_lines > 0
            && let Some(frame) = memos.clone().find_map(|(memo, _)| frame_in(&text[bytes..], memo))
        {
            let position =
                Position { line: start.line + lines * line_step, ..start.advanced(bytes) };
            if frame.has_escaped_tab {
                out.sink.write_indented(inner.stream, frame.text, position);
            } else {
                out.sink.write(inner.stream, frame.text, position, b"");
            }
            inner.trusted_lines -= 1;
            (bytes, lines) = (bytes + frame.line_length, lines + 1);
        }
        (bytes, lines)
    }

    #[inline]
    fn holds_nothing(&self) -> bool {
        self.partial.is_none()
            && self.continuing.is_none()
            && self.fold.is_none()
            && self.ahead.is_empty()
    }
}

struct FrameLine<'a> {
    text: &'a [u8],
    has_escaped_tab: bool,
    /// With its wrapping and its line break.
    line_length: usize,
}

/// The first line, if it is wrapped as the memo has it, and holds a line of a frame.
#[inline]
fn frame_in<'a>(line: &'a [u8], memo: &Memo) -> Option<FrameLine<'a>> {
    let payload = &line[memo.before.matches(line)?..];
    let (text, has_escaped_tab, rest);
    if memo.is_record {
        has_escaped_tab = payload.starts_with(b"\\t");
        let payload = &payload[2 * usize::from(has_escaped_tab)..];
        let after;
        (text, after) = payload.split_at(memchr3(b'\\', b'"', b'\n', payload)?);
        let after = if memo.ends_line { after } else { after.strip_prefix(b"\\n")? };
        rest = &after[memo.after.matches(after)?..];
    } else {
        (text, rest) = payload.split_at(memchr(b'\n', payload).filter(|_| memo.ends_line)?);
        has_escaped_tab = false;
    }
    let is_frame = if has_escaped_tab { is_like_location(text) } else { is_like_frame(text) };
    let line_length = line.len() - rest.strip_prefix(b"\n")?.len();
    is_frame.then_some(FrameLine { text, has_escaped_tab, line_length })
}
