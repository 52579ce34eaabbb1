//! A crash that starts in a wrapped line. The runtime writes past the program's logger, so its
//! heading can end a line of one stream while its stacks have no wrapping at all.

use super::Layer;
use crate::grammar::crash;
use crate::grammar::opening::opening;
use crate::unwrap::backlog::HeldLine;
use crate::unwrap::line::Line;
use crate::unwrap::output::Output;

#[derive(Debug)]
pub(super) struct Handover {
    heading: HeldLine,
    is_set_off: bool,
}

impl Layer {
    /// To be called with each line that a stream has taken.
    #[inline]
    pub(super) fn note_wrapped(&mut self, line: Line<'_>) {
        // Whole records and headers are most of the lines that come here.
        let is_finished = matches!(line.text.trim_ascii_end(), [.., b'}'] | [.., b']', b':']);
        let has_heading = !is_finished && crash::inside(line.text).next().is_some();
        self.handover = has_heading.then(|| {
            let mut heading = HeldLine::empty();
            heading.set(line);
            Box::new(Handover { heading, is_set_off: false })
        });
    }

    /// A wrapping that names no writer shares the plain stream, so what it holds back goes first.
    pub(super) fn flush_unnamed(&mut self, out: &mut Output) {
        let streams = self.wrappings.iter_mut().flat_map(|wrapped| wrapped.streams.values_mut());
        for layer in streams.filter(|layer| layer.stream == self.stream) {
            layer.flush(out);
        }
    }

    /// Gives the latest wrapped line to the plain stream too, if the runtime goes on in this one.
    #[cold]
    pub(super) fn hand_over(&mut self, line: Line<'_>, out: &mut Output) {
        let Some(mut handover) = self.handover.take() else { return };
        let text = line.text.trim_ascii();
        if text.is_empty() {
            handover.is_set_off = true;
            self.handover = Some(handover);
        } else if opening(text).is_some()
            || text.starts_with(b"PC=0x")
            || text.starts_with(b"[signal ")
        {
            self.flush_unnamed(out);
            self.pass_other(handover.heading.line(), out);
            if handover.is_set_off {
                self.pass_other(Line { text: b"", ..line }, out);
            }
        }
    }
}
