//! Lines held back, behind an anchor or ahead of it.

use std::collections::VecDeque;

use super::Line;
use crate::Position;

/// Enough to see a wrapping repeat, and to reach back to a crash's heading.
const MAX_LINES: usize = 200;
const RATIONED_LINES: usize = 8;
const MAX_BYTES: usize = 1 << 20;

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
        self.lines.len()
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
        self.lines.pop_front().inspect(|held| self.bytes -= held.text.len())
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
