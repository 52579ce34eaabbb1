//! Passes the payload of a wrapped line to the layer of its stream.

use std::ops::Range;

use indexmap::IndexMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Layer, Route, StreamIndex, Wrapped};
use crate::grammar::tokens::has_clock;
use crate::grammar::{crash, line};
use crate::unwrap::escapes::Escape;
use crate::unwrap::line::Line;
use crate::unwrap::output::Output;
use crate::unwrap::parts::Parts;
use crate::unwrap::wrapper::{Shape, Wrapper};
use crate::unwrap::{anchor, scrub};

/// Past these the oldest wrapping or stream is closed, and is learnt anew if it comes back.
const MAX_WRAPPERS: usize = 8;
const MAX_STREAMS: usize = 256;

impl Layer {
    pub(super) fn add_wrapping(&mut self, wrapper: Wrapper, out: &mut Output) {
        if self.wrappings.len() == MAX_WRAPPERS {
            self.wrappings.remove(0).streams.values_mut().for_each(|layer| layer.flush(out));
            self.forget_prefixes();
        }
        self.wrappings.push(Wrapped { wrapper, streams: IndexMap::default() });
    }

    fn forget_prefixes(&mut self) {
        self.memos.iter_mut().for_each(|(_, stream)| *stream = None);
    }

    /// Passes a line to its stream, if it has a known wrapping and the stream is open.
    #[inline]
    pub(super) fn route_wrapped(&mut self, line: Line<'_>, out: &mut Output) -> bool {
        let is_bare = is_bare_line(line.text);
        for (memo, stream) in &self.memos {
            if let Some((wrapping, stream)) = *stream
                && !is_bare
                && !memo.is_record
                && line.complete
                && let Some(length) = memo.before.matches(line.text)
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
                .filter(|()| !is_bare || self.parts.payload.start == 0)
                .and_then(|()| self.wrappings[wrapping].streams.get_index_of(&self.name));
            stream.map(|stream| self.deliver((wrapping, stream), line, out)).is_some()
        })
    }

    /// Takes a line apart into `self.parts` and `self.name`.
    fn split(&mut self, wrapping: usize, line: Line<'_>) -> Option<()> {
        let wrapper = &self.wrappings[wrapping].wrapper;
        (line.complete || matches!(wrapper.shape, Shape::Prefix(_) | Shape::Escaped(_)))
            .then_some(())?;
        wrapper.shape.split(line.text, &mut self.parts)?;
        wrapper.stream_name(line.text, &self.parts, &mut self.name);
        Some(())
    }

    /// Opens a stream for an anchor whose line has a known wrapping, and gives it its earlier lines.
    pub(super) fn open_stream(
        &mut self,
        line: Line<'_>,
        anchor: &Range<usize>,
        out: &mut Output,
    ) -> bool {
        let mut newest_first = (0..self.wrappings.len()).rev();
        let fits = |&wrapping: &usize| {
            self.split(wrapping, line).is_some()
                && self.parts.payload.contains(&anchor.start)
                && self.wrappings[wrapping].wrapper.names_a_writer(line.text, &self.parts)
        };
        let Some(wrapping) = newest_first.find(fits) else { return false };

        out.wrapping_generation += 1;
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
        let (memo, remembered) = &self.memos[0];
        if *remembered != Some(stream) || !memo.fits(line.text, &self.parts) {
            self.memos.swap(0, 1);
            let (memo, remembered) = &mut self.memos[0];
            let wrapper = &self.wrappings[stream.0].wrapper;
            *remembered = wrapper.remember(line.text, &self.parts, memo).then_some(stream);
        }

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

    pub(super) fn deliver_payload(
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
        let ends_stack = complete && is_logged_stack(&self.decoded);
        self.decoded.extend(complete.then_some(b'\n'));
        self.decoded.extend(ends_stack.then_some(b'\n'));
        layer.push(
            scrub::scrub(&self.decoded, &mut self.scrubbed),
            payload.position,
            payload.context,
            out,
        );
    }
}

/// Whether a field holds a stack as a logger prints one, which nothing parts from the next record's.
fn is_logged_stack(value: &[u8]) -> bool {
    let mut lines = value.rsplit(|&byte| byte == b'\n');
    value.last().is_some_and(u8::is_ascii_digit)
        && lines.next().zip(lines.next()).is_some_and(|(place, function)| {
            !function.ends_with(b")") && anchor::is_bare_frame(function, place)
        })
}

/// Whether a line of a dump starts here, which a prefix of plain words would also fit.
#[inline]
fn is_bare_line(text: &[u8]) -> bool {
    let text = text.trim_ascii_start();
    if text.first().is_none_or(u8::is_ascii_digit) {
        return false;
    }
    text.starts_with(b"created by ") || line::marker(text).is_ok() || crash::kind(text).is_some()
}
