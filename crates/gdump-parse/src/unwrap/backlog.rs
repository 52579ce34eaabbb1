//! Lines held back, behind an anchor or ahead of it.

use std::collections::VecDeque;

use super::anchor;
use super::line::Line;
use crate::Position;

/// Enough to see a wrapping repeat.
const MAX_LINES: usize = 200;
const RATIONED_LINES: usize = 8;
const MAX_BYTES: usize = 1 << 20;
/// How many lines from a crash's heading on are kept, however long its message is.
const PINNED_LINES: usize = 40;
/// A log can say `panic: ` any number of times, and only the last few can head a crash.
const MAX_PINNED_HEADINGS: usize = 4;

#[derive(Debug, Clone)]
pub(super) struct HeldLine {
    pub text: Vec<u8>,
    complete: bool,
    position: Position,
    context: Vec<u8>,
    /// Whether it has gone to the plain stream.
    pub passed: bool,
}

impl HeldLine {
    pub fn empty() -> Self {
        Self {
            text: Vec::new(),
            complete: true,
            position: Position::START,
            context: Vec::new(),
            passed: false,
        }
    }

    /// Becomes a copy of `line`, reusing the buffers.
    pub fn set(&mut self, line: Line<'_>) {
        self.text.clear();
        self.text.extend_from_slice(line.text);
        self.context.clear();
        self.context.extend_from_slice(line.context);
        (self.complete, self.position) = (line.complete, line.position);
    }

    pub fn line(&self) -> Line<'_> {
        Line {
            text: &self.text,
            complete: self.complete,
            position: self.position,
            context: &self.context,
        }
    }

    pub fn advance(&mut self, bytes: usize) {
        self.text.drain(..bytes);
        self.position = self.position.advanced(bytes);
    }
}

#[derive(Debug, Default)]
pub(super) struct Backlog {
    /// Lines older than the rest, from where a crash may have been announced.
    pinned: VecDeque<HeldLine>,
    still_to_pin: usize,
    lines: VecDeque<HeldLine>,
    bytes: usize,
    spare: Option<HeldLine>,
    /// Whether [`Self::texts`] gives only the first few lines.
    pub is_rationed: bool,
}

impl Backlog {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn len(&self) -> usize {
        self.pinned.len() + self.lines.len()
    }

    /// Whether the last two lines are a frame with nothing around it.
    pub fn ends_in_bare_frame(&self) -> bool {
        let mut lines = self.lines.iter().rev();
        let pair =
            lines.next().filter(|it| matches!(it.text[..], [b'\t' | b' ', ..])).zip(lines.next());
        pair.is_some_and(|(second, first)| anchor::is_bare_frame(&first.text, &second.text))
    }

    pub fn is_full(&self) -> bool {
        self.lines.len() >= MAX_LINES || self.bytes >= MAX_BYTES
    }

    pub fn push(&mut self, line: Line<'_>, passed: bool) {
        let mut held = self.spare.take().unwrap_or_else(HeldLine::empty);
        held.set(line);
        held.passed = passed;
        self.push_back(held);
    }

    pub fn push_back(&mut self, held: HeldLine) {
        self.bytes += held.text.len();
        self.lines.push_back(held);
    }

    pub fn push_front(&mut self, held: HeldLine) {
        self.bytes += held.text.len();
        self.lines.push_front(held);
    }

    pub fn pop(&mut self) -> Option<HeldLine> {
        self.pinned.pop_front().or_else(|| self.pop_recent())
    }

    fn pop_recent(&mut self) -> Option<HeldLine> {
        self.lines.pop_front().inspect(|held| self.bytes -= held.text.len())
    }

    /// Makes room for a line, and shows `forget` each that goes.
    pub fn make_room(&mut self, mut forget: impl FnMut(&HeldLine)) {
        while self.is_full()
            && let Some(held) = self.pop_recent()
        {
            if !held.passed && anchor::may_announce_crash(&held.text) {
                self.still_to_pin = PINNED_LINES;
            }
            if self.still_to_pin == 0 {
                forget(&held);
                self.recycle(held);
                continue;
            }
            self.still_to_pin -= 1;
            self.pinned.push_back(held);
            if self.pinned.len() > MAX_PINNED_HEADINGS * PINNED_LINES {
                self.pinned.pop_front().iter().for_each(&mut forget);
            }
        }
    }

    /// Keeps a short line's buffers for the next.
    pub fn recycle(&mut self, held: HeldLine) {
        self.spare = Some(held).filter(|held| held.text.capacity() <= 1024);
    }

    pub fn texts(&self) -> impl Iterator<Item = &[u8]> + Clone {
        let count = if self.is_rationed { RATIONED_LINES } else { usize::MAX };
        self.lines.iter().take(count).map(|held| &held.text[..])
    }
}
