//! The lines under an opening, among which other text can stand.

use super::cursor::Cursor;
use super::mid_line;
use crate::grammar::line::{self, Line};
use crate::grammar::opening::{Opening, opening};
use crate::grammar::{delve, profile_text};

/// How many lines of other text can stand between two frames.
const MAX_FOREIGN_LINES: usize = 50;

/// Gives trimmed lines up to the next opening, or until too many in a row were of no use.
pub(super) struct SectionLines<'a, 'c> {
    cursor: &'c mut Cursor<'a>,
    before_latest: Cursor<'a>,
    lines_since_frame: usize,
}

impl<'a, 'c> SectionLines<'a, 'c> {
    pub fn new(cursor: &'c mut Cursor<'a>) -> Self {
        Self { before_latest: *cursor, cursor, lines_since_frame: 0 }
    }

    pub fn next_line(&mut self) -> Option<&'a [u8]> {
        let mut ahead = *self.cursor;
        let line = ahead.next_untrimmed()?;
        if self.lines_since_frame > MAX_FOREIGN_LINES || ends_section(line, ahead) {
            return None;
        }
        self.before_latest = std::mem::replace(self.cursor, ahead);
        self.lines_since_frame += 1;
        Some(line.trim_ascii())
    }

    /// Leaves the latest line for whoever reads next.
    pub fn give_back(&mut self) {
        *self.cursor = self.before_latest;
    }

    pub fn note_frame(&mut self) {
        self.lines_since_frame = 0;
    }
}

/// Whether a line opens something new. `after` is just past it.
///
/// A crash's heading is followed by a header. With more frames under it, it is a line of some log.
#[inline]
pub(super) fn ends_section(line: &[u8], mut after: Cursor<'_>) -> bool {
    match opening(line.trim_ascii()) {
        None if mid_line::find(line, after).is_none() => false,
        None | Some(Opening::Crash) => !after.next_line().is_some_and(is_frame_line),
        Some(_) => true,
    }
}

fn is_frame_line(text: &[u8]) -> bool {
    matches!(line::classify(text), Line::Call { .. } | Line::Creator { .. } | Line::Location(..))
        || profile_text::frame_start(text).is_ok()
        || delve::frame_start(text).is_ok()
        || text.starts_with(b"at ")
}
