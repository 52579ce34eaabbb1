//! Routes each line to the stream that it belongs to, learning wrappings as anchors show them.

use std::ops::Range;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use memchr::{memchr, memchr_iter, memrchr};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::backlog::{Backlog, HeldLine};
use super::dense::{self, Dense};
use super::learn::{Evidence, Plan};
use super::unfold::{self, Fold};
use super::wrapper::{Escape, Parts, PrefixMemo, Shape, Wrapper};
use super::{Line, Output, PLAIN_STREAM, StreamId, anchor, escapes, reflow, scrub};
use crate::Position;

/// A longer line is handled in pieces.
const MAX_LINE_BYTES: usize = 1 << 20;
/// Past these the oldest wrapping or stream is closed, and is learnt anew if it comes back.
const MAX_WRAPPERS: usize = 8;
const MAX_STREAMS: usize = 256;
/// For this many lines after an anchor, lines that look like frames are not searched for another.
const TRUSTED_LINES: u32 = 256;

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

    is_plain_open: bool,
    trusted_lines: u32,
    wrappings: Vec<Wrapped>,
    fold: Option<Fold>,
    /// Reads what comes out of dense or folded lines.
    inner: Option<Box<Layer>>,

    /// The latest prefix, and the one before: time stamps often alternate between two lengths.
    memos: [(PrefixMemo, Option<StreamIndex>); 2],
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

    /// Takes text with any number of line breaks, and says how many there were.
    pub fn push(
        &mut self,
        text: &[u8],
        position: Position,
        context: &[u8],
        out: &mut Output,
    ) -> u64 {
        let (mut start, mut breaks) = (0, 0);
        let counts_lines = u64::from(self.depth == 0);
        let at = |start: usize, breaks: u64| Position {
            line: position.line + breaks * counts_lines,
            ..position.advanced(start)
        };
        for end in memchr_iter(b'\n', text) {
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
        breaks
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
        held.text.extend_from_slice(piece.text);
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

    /// Passes a line on, or gives the anchor from which a wrapping must first be learnt.
    #[inline]
    fn route(&mut self, line: Line<'_>, out: &mut Output) -> Result<(), Range<usize>> {
        if self.continuing.is_some() || self.fold.is_some() {
            self.route_continuation(line, out);
        } else if !self.wrappings.is_empty() && self.route_wrapped(line, out) {
        } else if self.trusted_lines > 0 && is_like_frame(line.text) {
            self.trusted_lines -= 1;
            out.sink.write(self.stream, line.text, line.position, b"");
        } else {
            return self.route_by_anchor(line, out);
        }
        Ok(())
    }

    fn route_by_anchor(&mut self, line: Line<'_>, out: &mut Output) -> Result<(), Range<usize>> {
        let Some(anchor) = anchor::find(line.text) else {
            self.pass_other(line, out);
            return Ok(());
        };
        if self.open_stream(line, &anchor, out) {
            return Ok(());
        }
        let is_bare = line.text[..anchor.start].trim_ascii().is_empty()
            && escapes::markup_item(&line.text[anchor.end..]).is_none();
        let plan = match dense::detect(&line.text[anchor.end..]) {
            Some(dense) if is_bare && self.inner.is_some() => Plan::Dense(dense),
            None if is_bare && self.is_plain_open => Plan::Plain,
            _ => return Err(anchor),
        };
        self.follow(plan, line, anchor, out);
        Ok(())
    }

    /// Handles a line that has no anchor and no known wrapping.
    fn pass_other(&mut self, line: Line<'_>, out: &mut Output) {
        if self.is_plain_open {
            self.write_plain(line, out);
        }
        self.behind.push(line, self.is_plain_open);
        while self.behind.is_full()
            && let Some(held) = self.behind.pop()
        {
            note_if_lost(&held, out);
            self.behind.recycle(held);
        }
    }

    fn write_plain(&self, line: Line<'_>, out: &mut Output) {
        out.sink.write(
            self.stream,
            scrub::without_escaped_indent(line.text),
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
                (self.fold, self.is_unfolded) = (Some(fold), true);
                self.replay_plain(out);
                self.route_continuation(line, out);
            }
            Plan::Wrapped(wrapper) => {
                if self.wrappings.len() == MAX_WRAPPERS {
                    self.wrappings
                        .remove(0)
                        .streams
                        .values_mut()
                        .for_each(|layer| layer.flush(out));
                    self.forget_prefixes();
                }
                self.wrappings.push(Wrapped { wrapper, streams: IndexMap::default() });
                if !self.open_stream(line, &anchor, out) {
                    self.wrappings.pop();
                    self.follow(Plan::Plain, line, anchor, out);
                }
            }
        }
    }

    /// Sends the lines before an anchor after all, since they can be a crash's heading.
    fn replay_plain(&mut self, out: &mut Output) {
        while let Some(held) = self.behind.pop() {
            if !held.passed {
                self.write_plain(held.line(), out);
            }
            self.behind.recycle(held);
        }
    }

    fn forget_prefixes(&mut self) {
        self.memos.iter_mut().for_each(|(_, stream)| *stream = None);
    }

    /// Passes a line to its stream, if it has a known wrapping and the stream is open.
    #[inline]
    fn route_wrapped(&mut self, line: Line<'_>, out: &mut Output) -> bool {
        for (memo, stream) in &self.memos {
            if let Some((wrapping, stream)) = *stream
                && line.complete
                && let Some(length) = memo.matches(line.text)
            {
                let (prefix, text) = line.text.split_at(length);
                let context = if line.context.is_empty() || !has_clock(line.context) {
                    prefix
                } else {
                    line.context
                };
                let piece =
                    Line { text, complete: memo.ends_line, position: line.position, context };
                self.wrappings[wrapping].streams[stream].push_piece(piece, out);
                return true;
            }
        }
        (0..self.wrappings.len()).rev().any(|wrapping| {
            let stream = self
                .split(wrapping, line)
                .and_then(|()| self.wrappings[wrapping].streams.get_index_of(&self.name));
            stream.map(|stream| self.deliver((wrapping, stream), line, out)).is_some()
        })
    }

    /// Takes a line apart into `self.parts` and `self.name`.
    fn split(&mut self, wrapping: usize, line: Line<'_>) -> Option<()> {
        let wrapper = &self.wrappings[wrapping].wrapper;
        (line.complete || matches!(wrapper.shape, Shape::Prefix(_) | Shape::Markup))
            .then_some(())?;
        wrapper.shape.split(line.text, &mut self.parts)?;
        wrapper.stream_name(line.text, &self.parts, &mut self.name);
        Some(())
    }

    /// Opens a stream for an anchor whose line has a known wrapping, and gives it its earlier lines.
    fn open_stream(&mut self, line: Line<'_>, anchor: &Range<usize>, out: &mut Output) -> bool {
        let mut newest_first = (0..self.wrappings.len()).rev();
        let fits = |&wrapping: &usize| {
            self.split(wrapping, line).is_some() && self.parts.payload.contains(&anchor.start)
        };
        let Some(wrapping) = newest_first.find(fits) else { return false };

        let name = self.name.clone();
        let id = if name.is_empty() { self.stream } else { xxh3_64_with_seed(&name, self.stream) };
        let layer = self.child(id);
        let streams = &mut self.wrappings[wrapping].streams;
        if streams.len() == MAX_STREAMS
            && let Some((_, mut oldest)) = streams.shift_remove_index(0)
        {
            oldest.flush(out);
        }
        let stream = (wrapping, streams.insert_full(name.clone(), layer).0);
        self.forget_prefixes();

        let mut earlier = std::mem::take(&mut self.behind);
        while let Some(held) = earlier.pop() {
            if self.split(wrapping, held.line()).is_some() && self.name == name {
                self.deliver(stream, held.line(), out);
                self.continuing = None;
            } else {
                self.behind.push_back(held);
            }
        }
        self.split(wrapping, line).map(|()| self.deliver(stream, line, out)).is_some()
    }

    /// Passes on the payload of the line that was just split.
    fn deliver(&mut self, stream: StreamIndex, line: Line<'_>, out: &mut Output) {
        self.memos.swap(0, 1);
        let (memo, remembered) = &mut self.memos[0];
        *remembered = self.wrappings[stream.0]
            .wrapper
            .remember(line.text, &self.parts, memo)
            .then_some(stream);

        let Parts { payload, escape, ends_line, .. } = &self.parts;
        let (before, after) = (&line.text[..payload.start], &line.text[payload.end..]);
        let around = [before, after, line.context].into_iter().rev().find(|text| has_clock(text));
        let inner = Line {
            text: &line.text[payload.clone()],
            context: around.unwrap_or(line.context),
            ..line
        };
        self.deliver_payload(stream, *escape, *ends_line, inner, out);
    }

    fn deliver_payload(
        &mut self,
        stream: StreamIndex,
        escape: Escape,
        ends_line: bool,
        payload: Line<'_>,
        out: &mut Output,
    ) {
        self.continuing = (!payload.complete).then_some(Route::Stream(stream, escape, ends_line));
        let layer = &mut self.wrappings[stream.0].streams[stream.1];
        let complete = ends_line && payload.complete;
        if escape == Escape::None {
            return layer.push_piece(Line { complete, ..payload }, out);
        }
        self.decoded.clear();
        escape.undo(payload.text, &mut self.decoded);
        self.decoded.extend(complete.then_some(b'\n'));
        layer.push(
            scrub::scrub(&self.decoded, &mut self.scrubbed),
            payload.position,
            payload.context,
            out,
        );
    }

    fn route_continuation(&mut self, line: Line<'_>, out: &mut Output) {
        match (self.continuing.take(), self.fold) {
            (Some(Route::Stream(stream, escape, ends_line)), _) => {
                self.deliver_payload(stream, escape, ends_line, line, out)
            }
            (Some(Route::Dense(dense)), _) => self.expand(dense, line, out),
            (None, Some(fold)) => self.unfold(fold, line, out),
            (None, None) => {}
        }
    }

    fn take_inner(&mut self) -> Box<Self> {
        self.inner.take().unwrap_or_else(|| Box::new(self.child(self.stream)))
    }

    fn unfold(&mut self, fold: Fold, line: Line<'_>, out: &mut Output) {
        let mut inner = self.take_inner();
        if let Some(held) = &inner.partial {
            let ends =
                matches!(fold, Fold::Hard { .. }) && !unfold::continues(&held.text, line.text);
            let glue: &[u8] = if matches!(fold, Fold::Soft) { b" " } else { b"" };
            inner.push_piece(Line { text: glue, complete: ends, ..line }, out);
        }
        let text = line.text.strip_suffix(b"\r").unwrap_or(line.text);
        inner.push_piece(Line { text, complete: !fold.is_open(text), ..line }, out);
        self.inner = Some(inner);
    }

    /// Passes on the many lines that one line holds.
    fn expand(&mut self, dense: Dense, line: Line<'_>, out: &mut Output) {
        let mut inner = self.take_inner();
        self.decoded.clear();
        match &dense {
            Dense::Flattened => {
                reflow::reflow(line.text, |range, before| {
                    let context = before.map_or(&[][..], |before| {
                        if has_clock(before) { before } else { line.context }
                    });
                    out.sink.write(
                        self.stream,
                        &line.text[range.clone()],
                        line.position.advanced(range.start),
                        context,
                    );
                })
            }
            Dense::Backslashes => escapes::backslashes(line.text, &mut self.decoded),
            Dense::Separator(separator) => {
                escapes::replace(line.text, separator, b'\n', &mut self.decoded)
            }
        }
        if dense != Dense::Flattened {
            self.decoded.extend(line.complete.then_some(b'\n'));
            inner.push(
                scrub::scrub(&self.decoded, &mut self.scrubbed),
                line.position,
                line.context,
                out,
            );
            if line.complete {
                // Its lines must reach the stream before any that follow this one.
                inner.flush(out);
            }
        }
        self.inner = Some(inner);
        self.continuing = (!line.complete).then_some(Route::Dense(dense));
    }
}

/// Whether a line is shaped like a call or a location, with no room for a header in it.
#[inline]
fn is_like_frame(text: &[u8]) -> bool {
    const LONGEST: usize = 512;
    match text {
        [] => true,
        [b'\t', .., b'0'..=b'9' | b'a'..=b'f'] | [b'a'..=b'z', .., b')'] => {
            text.len() < LONGEST && memchr(b'[', text).is_none()
        }
        _ => false,
    }
}

fn has_clock(text: &[u8]) -> bool {
    let near = &text[..text.len().min(400)];
    memchr_iter(b':', near)
        .any(|at| at > 0 && near[at - 1].is_ascii_digit() && near.get(at + 3) == Some(&b':'))
}

/// Where to cut an overlong line: before an anchor, else between words.
fn piece_length(text: &[u8]) -> usize {
    let from = text.len().saturating_sub(32 << 10);
    let tail = &text[from..];
    let cut = anchor::find(tail).map(|anchor| anchor.start).filter(|&start| start > 0);
    cut.or_else(|| memrchr(b' ', tail)).map_or(text.len(), |at| from + at)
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
