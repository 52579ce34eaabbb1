//! Routes each line to the stream that it belongs to, learning wrappings as anchors show them.

mod copy;
mod handover;
mod rebreak;
mod runs;
mod streams;

use std::ops::Range;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use memchr::{memchr, memrchr};

use self::handover::Handover;
use super::backlog::{Backlog, HeldLine};
use super::dense::{self, Dense};
use super::escapes::{self, Escape};
use super::learn::{Evidence, Plan};
use super::line::{Line, PLAIN_STREAM, StreamId};
use super::output::Output;
use super::parts::Parts;
use super::unfold::Fold;
use super::wrapper::{Memo, Wrapper};
use super::{anchor, reflow, scrub};
use crate::Position;
use crate::grammar::header;
use crate::grammar::tokens::{byte_set, has_clock};

/// A longer line is handled in pieces.
const MAX_LINE_BYTES: usize = 1 << 20;
/// For this many lines after an anchor, lines that look like frames are not searched for another.
const TRUSTED_LINES: u32 = 256;
/// How many lines above an anchor a crash's heading is looked for in the middle of a line.
const MAX_GLUED_HEADING_DISTANCE: usize = 8;

/// A wrapper, and a stream under it.
type StreamIndex = (usize, usize);

/// Where the rest of an overlong line goes.
#[derive(Debug)]
enum Route {
    Stream(StreamIndex, Escape, bool),
    Dense(Dense),
}

#[derive(Debug)]
struct Wrapped {
    wrapper: Wrapper,
    streams: IndexMap<Vec<u8>, Layer, RandomState>,
}

#[derive(Debug, Default)]
pub(super) struct Layer {
    stream: StreamId,
    depth: u64,
    is_unfolded: bool,
    partial: Option<HeldLine>,
    continuing: Option<Route>,
    behind: Backlog,
    ahead: Backlog,
    /// How often the whole backlog was searched for a wrapping.
    learning_attempts: u64,

    is_plain_open: bool,
    trusted_lines: u32,
    /// Whether `behind` has a stack that may never get a header.
    has_bare_frame: bool,
    wrappings: Vec<Wrapped>,
    handover: Option<Box<Handover>>,
    fold: Option<Fold>,
    /// Reads what comes out of dense or folded lines.
    inner: Option<Box<Layer>>,

    /// The latest prefix, and the one before: time stamps often alternate between two lengths.
    memos: [(Memo, Option<StreamIndex>); 2],
    parts: Parts,
    name: Vec<u8>,
    decoded: Vec<u8>,
    scrubbed: Vec<u8>,
}

impl Layer {
    pub fn root() -> Self {
        Self { stream: PLAIN_STREAM, ..Self::default() }
    }

    fn child(&self, stream: StreamId) -> Self {
        Self { stream, depth: self.depth + 1, is_unfolded: self.is_unfolded, ..Self::default() }
    }

    pub fn is_plain(&self) -> bool {
        self.wrappings.is_empty() && self.fold.is_none()
    }

    /// Takes text with any number of line breaks.
    pub fn push(&mut self, text: &[u8], position: Position, context: &[u8], out: &mut Output) {
        let (mut start, mut breaks) = (0, 0);
        let counts_lines = u64::from(self.depth == 0);
        let at = |start: usize, breaks: u64| Position {
            line: position.line + breaks * counts_lines,
            ..position.advanced(start)
        };
        loop {
            let (bytes, lines) =
                self.pass_run(&text[start..], at(start, breaks), counts_lines, out);
            (start, breaks) = (start + bytes, breaks + lines);
            let Some(end) = memchr(b'\n', &text[start..]).map(|length| start + length) else {
                break;
            };
            self.push_piece(
                Line {
                    text: &text[start..end],
                    complete: true,
                    position: at(start, breaks),
                    context,
                },
                out,
            );
            (start, breaks) = (end + 1, breaks + 1);
        }
        if start < text.len() {
            self.push_piece(
                Line {
                    text: &text[start..],
                    complete: false,
                    position: at(start, breaks),
                    context,
                },
                out,
            );
        }
    }

    /// Takes a line, or the next part of one.
    #[inline]
    fn push_piece(&mut self, piece: Line<'_>, out: &mut Output) {
        if self.partial.is_none() && piece.complete {
            self.line(piece, out);
        } else {
            self.join(piece, out);
        }
    }

    fn join(&mut self, piece: Line<'_>, out: &mut Output) {
        let mut held = self.partial.take().unwrap_or_else(|| {
            let mut held = HeldLine::empty();
            held.set(Line { text: b"", ..piece });
            held
        });
        // Each partial line of a log can have been given a carriage return.
        held.text.extend_from_slice(scrub::without_returns(piece.text));
        if piece.complete {
            return self.line(Line { complete: true, ..held.line() }, out);
        }
        let is_due = held.text.len() > MAX_LINE_BYTES
            || (self.continuing.is_some() && held.text.len() > MAX_LINE_BYTES / 8);
        if is_due {
            let length = piece_length(&held.text);
            self.line(Line { text: &held.text[..length], complete: false, ..held.line() }, out);
            held.advance(length);
        }
        self.partial = Some(held);
    }

    pub fn flush(&mut self, out: &mut Output) {
        if let Some(held) = self.partial.take() {
            self.line(Line { complete: true, ..held.line() }, out);
        }
        self.learn_from_backlog(true, out);
        self.open_for_bare_frames(out);
        while let Some(held) = self.behind.pop() {
            note_if_lost(&held, out);
        }
        let streams = self.wrappings.iter_mut().flat_map(|wrapped| wrapped.streams.values_mut());
        streams.chain(self.inner.as_deref_mut()).for_each(|layer| layer.flush(out));
    }

    #[inline]
    fn line(&mut self, line: Line<'_>, out: &mut Output) {
        if !self.ahead.is_empty() || self.route(line, out).is_err() {
            self.ahead.push(line, false);
            self.learn_from_backlog(false, out);
        }
    }

    /// Routes the lines held back for learning, as far as there are enough of them.
    fn learn_from_backlog(&mut self, is_final: bool, out: &mut Output) {
        while (is_final || self.ahead.is_full())
            && let Some(first) = self.ahead.pop()
        {
            if let Err(anchor) = self.route(first.line(), out) {
                out.wrapping_generation += 1;
                self.ration_evidence(first.line().position);
                let may_be_folded = !self.is_unfolded && !self.is_plain_open;
                let evidence = Evidence {
                    line: first.line(),
                    anchor: anchor.clone(),
                    behind: &self.behind,
                    ahead: &self.ahead,
                    may_be_folded,
                };
                self.follow(evidence.plan(), first.line(), anchor, out);
            }
            while let Some(next) = self.ahead.pop() {
                if self.route(next.line(), out).is_err() {
                    self.ahead.push_front(next);
                    break;
                }
            }
        }
    }

    /// Keeps learning cheap in a log where every few lines seem to have a wrapping of their own.
    fn ration_evidence(&mut self, position: Position) {
        const FREE_ATTEMPTS: u64 = 256;
        const BYTES_PER_ATTEMPT: u64 = 16 << 10;
        let is_spent = self.learning_attempts > FREE_ATTEMPTS + position.byte / BYTES_PER_ATTEMPT;
        self.learning_attempts += u64::from(!is_spent);
        (self.behind.is_rationed, self.ahead.is_rationed) = (is_spent, is_spent);
    }

    /// Passes a line on, or gives the anchor from which a wrapping must first be learnt.
    #[inline]
    fn route(&mut self, line: Line<'_>, out: &mut Output) -> Result<(), Range<usize>> {
        if self.continuing.is_some() || self.fold.is_some() {
            self.route_continuation(line, out);
            return Ok(());
        }
        if !self.wrappings.is_empty() && self.route_wrapped(line, out) {
            self.note_wrapped(line);
            return Ok(());
        }
        if self.handover.is_some() {
            self.hand_over(line, out);
        }
        if self.trusted_lines > 0 && is_like_frame(line.text) {
            self.trusted_lines -= 1;
            out.sink.write(self.stream, line.text, line.position, b"");
        } else if self.is_plain_open && self.behind.is_empty() && is_simple_header(line.text) {
            self.trusted_lines = TRUSTED_LINES;
            out.sink.write(self.stream, line.text, line.position, line.context);
        } else {
            return self.route_by_anchor(line, out);
        }
        Ok(())
    }

    fn route_by_anchor(&mut self, line: Line<'_>, out: &mut Output) -> Result<(), Range<usize>> {
        let panic_frame = || anchor::panic_frame(line.text, !self.is_plain_open);
        let Some(anchor) = anchor::find(line.text).or_else(panic_frame) else {
            self.pass_other(line, out);
            return Ok(());
        };
        if self.open_stream(line, &anchor, out) {
            return Ok(());
        }
        let after = &line.text[anchor.end..];
        let is_bare = line.text[..anchor.start].trim_ascii().is_empty()
            && escapes::markup_item(after).is_none();
        let plan = match dense::detect(after) {
            Some(dense) if is_bare && self.inner.is_some() => Plan::Dense(dense),
            None if is_bare && self.is_plain_open && after.trim_ascii().is_empty() => Plan::Plain,
            _ => return Err(anchor),
        };
        self.follow(plan, line, anchor, out);
        Ok(())
    }

    /// Handles a line that has no anchor and no known wrapping.
    fn pass_other(&mut self, line: Line<'_>, out: &mut Output) {
        if self.is_plain_open && self.trusted_lines > 0 && reflow::is_run_of_frames(line.text) {
            self.write_reflowed(line, out);
        } else if self.is_plain_open {
            self.write_plain(line, out);
        } else {
            out.has_kept_lines_back = true;
        }
        self.behind.push(line, self.is_plain_open);
        self.has_bare_frame |= !self.is_plain_open && self.behind.ends_in_bare_frame();
        if self.behind.is_full() {
            self.open_for_bare_frames(out);
        }
        self.behind.make_room(|held| note_if_lost(held, out));
    }

    /// Passes on a stack with no header. That waits, since a later anchor may show it to be folded.
    fn open_for_bare_frames(&mut self, out: &mut Output) {
        if self.has_bare_frame {
            self.replay_plain(out);
            self.is_plain_open = true;
        }
    }

    fn write_plain(&self, line: Line<'_>, out: &mut Output) {
        out.sink.write(
            self.stream,
            &scrub::leftover_escapes(line.text),
            line.position,
            line.context,
        );
    }

    fn follow(&mut self, plan: Plan, line: Line<'_>, anchor: Range<usize>, out: &mut Output) {
        if self.depth >= out.max_depth
            && !matches!(plan, Plan::Plain | Plan::Ignore | Plan::Dense(Dense::Flattened))
        {
            out.too_deep.get_or_insert(line.position);
            return;
        }
        let (before, from_anchor) = line.text.split_at(anchor.start);
        let context =
            if has_clock(before) && !has_clock(line.context) { before } else { line.context };
        match plan {
            Plan::Ignore => self.pass_other(line, out),
            Plan::Plain => {
                self.flush_unnamed(out);
                self.replay_plain(out);
                (self.is_plain_open, self.trusted_lines) = (true, TRUSTED_LINES);
                if before.trim_ascii().is_empty() {
                    return self.write_plain(line, out);
                }
                self.write_plain(Line { text: before, ..line }, out);
                self.write_plain(Line { text: from_anchor, context, ..line }, out);
            }
            Plan::Dense(dense) => {
                self.replay_plain(out);
                self.expand(dense, Line { context, ..line }, out);
            }
            Plan::Folded(fold) => {
                (self.fold, self.is_unfolded, self.has_bare_frame) = (Some(fold), true, false);
                while let Some(held) = self.behind.pop() {
                    self.unfold(fold, held.line(), out);
                }
                self.route_continuation(line, out);
            }
            Plan::Wrapped(wrapper) => {
                self.add_wrapping(wrapper, out);
                if !self.open_stream(line, &anchor, out) {
                    self.wrappings.pop();
                    self.follow(Plan::Plain, line, anchor, out);
                }
            }
        }
    }

    /// Sends the lines before an anchor after all, since they can be a crash's heading.
    fn replay_plain(&mut self, out: &mut Output) {
        let mut has_heading = false;
        self.has_bare_frame = false;
        while let Some(held) = self.behind.pop() {
            if !held.passed {
                let line = held.line();
                let is_near = self.behind.len() < MAX_GLUED_HEADING_DISTANCE;
                let start =
                    (is_near && !has_heading).then(|| anchor::crash_heading(line.text)).flatten();
                has_heading |= start.is_some();
                let start = start.filter(|&at| !line.text[..at].trim_ascii().is_empty());
                let (before, text) = line.text.split_at(start.unwrap_or(0));
                let context = if has_clock(before) { before } else { line.context };
                self.write_plain(Line { text, context, ..line }, out);
            }
            self.behind.recycle(held);
        }
    }
}

/// Whether a line is shaped like a call or a location, with no room for a header in it.
#[inline]
fn is_like_frame(text: &[u8]) -> bool {
    match text {
        [] => true,
        [b'\t', rest @ ..] => is_like_location(rest),
        [b'a'..=b'z', .., b')'] => hides_no_header(text),
        _ => text.starts_with(b"created by ") && memchr(b'[', text).is_none(),
    }
}

#[inline]
fn is_like_location(text: &[u8]) -> bool {
    matches!(text, [.., b'0'..=b'9' | b'a'..=b'f']) && hides_no_header(text)
}

#[inline]
fn hides_no_header(text: &[u8]) -> bool {
    /// In a longer line, a header could hide between ends that look like a frame's.
    const SHORT: usize = 160;
    text.len() < SHORT || (text.len() < 4 * SHORT && memchr(b'[', text).is_none())
}

/// Whether a line is a header with no labels, no escapes and nothing around it.
#[inline]
fn is_simple_header(text: &[u8]) -> bool {
    const IS_SIMPLE: [bool; 256] =
        byte_set(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 ,.()");
    let bracket = text.strip_suffix(b"]:").and_then(|start| header::id(start).ok());
    bracket
        .is_some_and(|(bracket, _)| bracket[1..].iter().all(|&byte| IS_SIMPLE[usize::from(byte)]))
}

/// Where to cut an overlong line: before an anchor, else between words.
fn piece_length(text: &[u8]) -> usize {
    let anchor_in_last = |bytes: usize| {
        // The window starts at a space, so that no anchor in it has lost its first digits.
        let from = text.len().saturating_sub(bytes);
        let from = from + memchr(b' ', &text[from..])?;
        anchor::find(&text[from..]).map(|anchor| from + anchor.start)
    };
    let anchor = anchor_in_last(4 << 10).or_else(|| anchor_in_last(64 << 10));
    anchor.or_else(|| memrchr(b' ', text).filter(|&at| at > text.len() / 2)).unwrap_or(text.len())
}

/// Counts a stack line that is about to be forgotten though no stream took it.
fn note_if_lost(held: &HeldLine, out: &mut Output) {
    if !held.passed
        && memchr(b'+', &held.text).is_some()
        && anchor::location_hint(&held.text) == Some(true)
    {
        out.lost_lines.get_or_insert((held.line().position, 0)).1 += 1;
    }
}
