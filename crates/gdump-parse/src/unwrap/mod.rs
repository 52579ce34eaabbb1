//! Takes a dump out of the text around it.
//!
//! A [`Layer`] looks for *anchors*: lines, such as a goroutine's header, that can be recognised in
//! the middle of anything. From an anchor and the lines near it, it learns one wrapping (a prefix, a
//! field of a record, an escape), strips that from every line, and feeds what is left to a layer of
//! its own. So wrappings stack in any order, and none is tied to a vendor.

mod anchor;
mod backlog;
mod cell;
mod dense;
pub(crate) mod direction;
mod escapes;
mod field;
mod layer;
mod learn;
mod line;
mod naming;
mod output;
mod parts;
mod prefix;
mod reflow;
mod scrub;
mod sink;
mod suffix;
mod unfold;
mod wrapper;

pub(crate) use self::anchor::{is_mere_mention, signs};
use self::layer::Layer;
pub(crate) use self::line::{PLAIN_STREAM, StreamId};
use self::output::Output;
use self::sink::Sink;
pub(crate) use self::sink::{CleanText, Origins};
use crate::{Limit, Limits, Position, ReadError};

#[derive(Debug)]
pub(crate) struct Unwrapper {
    root: Layer,
    output: Output,
    limits: Limits,
    scratch: Vec<u8>,
    ends_in_line_break: bool,
}

/// What an unwrapper knows between two goroutines of its only stream. With this, another thread
/// can unwrap a later block.
#[derive(Debug)]
pub(crate) struct Learnt {
    root: Layer,
    wrapping_generation: u64,
    limits: Limits,
}

impl Learnt {
    /// An unwrapper for one block of this size.
    pub fn resume(&self, bytes: usize) -> Unwrapper {
        let mut unwrapper = Unwrapper::new(self.limits, usize::MAX);
        unwrapper.output.sink.expect(bytes);
        (unwrapper.root, unwrapper.output.wrapping_generation) =
            (self.root.without_text(), self.wrapping_generation);
        unwrapper
    }
}

impl Unwrapper {
    pub fn new(limits: Limits, block_bytes: usize) -> Self {
        let output = Output {
            sink: Sink::new(block_bytes),
            max_depth: limits.escape_nesting,
            wrapping_generation: 0,
            has_kept_lines_back: false,
            too_deep: None,
            lost_lines: None,
        };
        Self { root: Layer::root(), output, limits, scratch: Vec::new(), ends_in_line_break: true }
    }

    /// Takes the next bytes of the input.
    pub fn push(&mut self, text: &[u8], position: Position) -> Result<(), ReadError> {
        if let Some(&last) = text.last() {
            self.ends_in_line_break = last == b'\n';
        }
        let text = scrub::scrub(text, &mut self.scratch);
        self.root.push(text, position, b"", &mut self.output);
        self.check_depth()
    }

    /// Passes on all that is held back, at the end of the input or of a goroutine.
    pub fn flush(&mut self) -> Result<(), ReadError> {
        self.root.flush(&mut self.output);
        self.output.sink.flush(self.ends_in_line_break);
        self.check_depth()
    }

    /// Flushes if lines with no prefix still mean what they say, so that they need not come here.
    pub fn flush_if_plain(&mut self) -> Result<bool, ReadError> {
        let is_plain = self.root.is_plain();
        if is_plain {
            self.flush()?;
        }
        Ok(is_plain)
    }

    fn check_depth(&self) -> Result<(), ReadError> {
        self.output
            .too_deep
            .map_or(Ok(()), |position| Err(self.limits.exceeded(Limit::EscapeNesting, position)))
    }

    pub fn take_clean(&mut self) -> impl Iterator<Item = CleanText> {
        self.output.sink.take_ready()
    }

    /// The first position and the number of stack lines that no stream claimed.
    pub fn lost_lines(&self) -> Option<(Position, u64)> {
        self.output.lost_lines
    }

    pub fn has_passed_every_line(&self) -> bool {
        !self.output.has_kept_lines_back
    }

    pub fn learnt(&self) -> Option<Learnt> {
        let (wrapping_generation, limits) = (self.output.wrapping_generation, self.limits);
        (wrapping_generation > 0 && self.root.has_one_stream()).then(|| Learnt {
            root: self.root.without_text(),
            wrapping_generation,
            limits,
        })
    }

    /// Whether it has learnt nothing since, and is not about to.
    pub fn has_only_learnt(&self, learnt: &Learnt) -> bool {
        self.output.wrapping_generation == learnt.wrapping_generation
            && self.root.has_one_stream()
            && self.root.is_in_flattened_line() == learnt.root.is_in_flattened_line()
    }

    /// Passes on all but the last goroutine, which may go on in the next block.
    pub fn pass_on_whole_goroutines(&mut self) {
        self.output.sink.cut_all();
    }

    /// Before a header: passes everything on, if that leaves it as it was when this was learnt.
    pub fn pause_at(&mut self, learnt: &Learnt) -> bool {
        let can_pause = self.has_only_learnt(learnt) && self.root.end_goroutine(&mut self.output);
        if can_pause {
            self.output.sink.flush(true);
        }
        can_pause
    }

    /// Takes over from one that was resumed where this one has paused.
    pub fn go_on_from(&mut self, later: Self) {
        (self.root, self.ends_in_line_break) = (later.root, later.ends_in_line_break);
        self.output.sink.take_over(later.output.sink);
        if let Some((first, count)) = later.output.lost_lines {
            self.output.lost_lines.get_or_insert((first, 0)).1 += count;
        }
    }
}
