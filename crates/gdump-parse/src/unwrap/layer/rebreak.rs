//! Moves line breaks: joins folded lines, and parts dense ones.

use super::{Layer, Route};
use crate::grammar::tokens::has_clock;
use crate::unwrap::dense::{self, Dense};
use crate::unwrap::line::Line;
use crate::unwrap::output::Output;
use crate::unwrap::reflow::Role;
use crate::unwrap::unfold::{self, Fold};
use crate::unwrap::{escapes, reflow, scrub};

impl Layer {
    pub(super) fn route_continuation(&mut self, line: Line<'_>, out: &mut Output) {
        match (self.continuing.take(), self.fold) {
            (Some(Route::Stream(stream, escape, ends_line)), _) => {
                self.deliver_payload(stream, escape, ends_line, line, out)
            }
            (Some(Route::Dense(dense)), _) => self.expand(dense, line, out),
            (None, Some(fold)) => {
                self.unfold(fold, line, out);
                if fold == Fold::Quoted && !fold.is_open(line.text) {
                    self.inner.take().into_iter().for_each(|mut inner| inner.flush(out));
                    (self.fold, self.is_unfolded) = (None, false);
                }
            }
            (None, None) => {}
        }
    }

    fn take_inner(&mut self) -> Box<Self> {
        self.inner.take().unwrap_or_else(|| Box::new(self.child(self.stream)))
    }

    pub(super) fn unfold(&mut self, fold: Fold, line: Line<'_>, out: &mut Output) {
        let mut inner = self.take_inner();
        if let (Fold::Hard { .. }, Some(held)) = (fold, &inner.partial)
            && !unfold::continues(&held.text, line.text)
        {
            inner.push_piece(Line { text: b"", complete: true, ..line }, out);
        }
        let (text, glue) = fold.piece(line.text);
        let complete = !fold.is_open(line.text);
        inner.push_piece(Line { text, complete, ..line }, out);
        if !complete {
            inner.push_piece(Line { text: glue, complete, ..line }, out);
        }
        self.inner = Some(inner);
    }

    pub(super) fn write_reflowed(&self, line: Line<'_>, out: &mut Output) {
        reflow::reflow(line.text, |range, role| {
            let (position, text) = (line.position.advanced(range.start), &line.text[range]);
            let context = match role {
                Role::Indented => return out.sink.write_indented(self.stream, text, position),
                Role::Opening(before) if has_clock(before) => before,
                Role::Opening(_) => line.context,
                Role::Other => b"",
            };
            out.sink.write(self.stream, text, position, context);
        });
    }

    /// Passes on the many lines that one line holds.
    pub(super) fn expand(&mut self, dense: Dense, line: Line<'_>, out: &mut Output) {
        let mut inner = self.take_inner();
        self.decoded.clear();
        match &dense {
            Dense::Flattened => self.write_reflowed(line, out),
            Dense::Backslashes => escapes::backslashes(line.text, &mut self.decoded),
            Dense::Records(boundary) => dense::part_records(line.text, boundary, &mut self.decoded),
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
