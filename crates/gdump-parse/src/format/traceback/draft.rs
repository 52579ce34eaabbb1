//! A goroutine in the making.

use super::frame_cache::{Entry, Form, FrameId};
use crate::grammar::line;
use crate::model::{Elision, Pointer};

/// Enough to see which accounts `transfer(from, to)` was called with.
const MAX_POINTERS_PER_FRAME: usize = 4;

/// A stack as the ids of its frames.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Outline {
    pub frames: Vec<FrameId>,
    pub creator: Option<FrameId>,
    pub elided: Option<Elision>,
}

#[derive(Debug, Default)]
pub(super) struct Draft {
    pub outline: Outline,
    pub parent: Option<u64>,
    pub ancestors: Vec<(u64, Outline)>,
    /// Their rows are filled in when the goroutine gets one.
    pub pointers: Vec<Pointer>,
    pub waits_on_lock: bool,
    /// The clean text so far, if it is wanted.
    pub text: Option<Vec<u8>>,
    pub unavailable: bool,
    pub damaged: bool,
    pub unfinished: bool,
    /// Whether the lines seem to come newest first. Only a damaged goroutine says.
    pub upside_down: bool,
}

impl Draft {
    /// Starts again, keeping the buffers.
    #[inline]
    pub fn reset(&mut self, keep_text: bool) {
        self.outline.frames.clear();
        self.ancestors.clear();
        self.pointers.clear();
        (self.outline.creator, self.outline.elided, self.parent) = (None, None, None);
        (self.unavailable, self.damaged, self.unfinished) = (false, false, false);
        self.upside_down = false;
        if keep_text {
            self.text.get_or_insert_default().clear();
        } else {
            self.text = None;
        }
    }

    /// The stack that lines are being added to: the goroutine's own, or its latest ancestor's.
    #[inline]
    pub fn stack(&mut self) -> &mut Outline {
        self.ancestors.last_mut().map_or(&mut self.outline, |(_, outline)| outline)
    }

    pub fn is_empty(&self) -> bool {
        self.outline.frames.is_empty() && self.outline.creator.is_none() && !self.unavailable
    }

    #[inline]
    pub fn add_call(&mut self, id: FrameId, entry: &Entry, arguments: &[u8]) {
        if self.ancestors.is_empty() && self.reads_arguments(entry) {
            self.add_pointers(self.outline.frames.len() as u32, arguments, entry.is_system_call);
        }
        self.stack().frames.push(id);
    }

    pub fn reads_arguments(&self, entry: &Entry) -> bool {
        entry.form == Form::Call
            && (self.waits_on_lock || entry.takes_pointer || entry.is_system_call)
    }

    #[inline]
    pub fn add_pointers(&mut self, frame: u32, arguments: &[u8], is_system_call: bool) {
        let pointer = |address| Pointer { row: 0, frame, address };
        if self.waits_on_lock {
            let words = arguments.split(|byte| matches!(byte, b' ' | b'{'));
            let mut all = words.filter_map(line::pointer).take(MAX_POINTERS_PER_FRAME).peekable();
            // A zero keeps the place of a stale receiver, so that no argument is taken for it.
            if all.peek().is_some() && line::pointer(arguments).is_none() {
                self.pointers.push(pointer(0));
            }
            self.pointers.extend(all.map(pointer));
        } else if is_system_call {
            self.pointers.extend(line::descriptor(arguments).map(pointer));
        } else if let Some(address) = line::pointer(arguments) {
            self.pointers.push(pointer(address));
        }
    }

    #[inline]
    pub fn add_creator(&mut self, id: FrameId, parent: Option<u64>) {
        if self.ancestors.is_empty() {
            self.parent = parent;
        }
        self.stack().creator = Some(id);
    }

    pub fn add_gap(&mut self, count: Option<u64>) {
        let stack = self.stack();
        stack.elided = Some(Elision { after: stack.frames.len(), count });
    }

    /// Adds a line to the clean text.
    #[inline]
    pub fn write(&mut self, pieces: &[&[u8]]) {
        if let Some(text) = &mut self.text {
            pieces.iter().for_each(|piece| text.extend_from_slice(piece));
            text.push(b'\n');
        }
    }
}
