//! Finds the openings in a block of clean text and hands each to its format.

use super::batch::{Batch, Event};
use super::cursor::{Cursor, Spot};
use super::interner::Interner;
use super::location::location;
use super::opening::{Opening, opening};
use super::tokens::lossy;
use super::traceback::{Head, TracebackReader, header};
use super::{crash, delve, profile_text, race};
use crate::model::{GoroutineId, Producer, Row, Who};
use crate::{Limit, Limits};

/// A scanner that has seen this many frames starts afresh with the next input.
const MAX_FRAMES_BETWEEN_INPUTS: usize = 1 << 16;
const MAX_CAPTION_BYTES: usize = 512;

/// The text is not purely what the runtime prints, so it must be unwrapped first.
#[derive(Debug)]
pub(crate) struct NotPristine;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Settings {
    pub limits: Limits,
    pub keep_text: bool,
    /// Give up at the first sign of anything but goroutines.
    pub pristine_only: bool,
}

impl Settings {
    /// Fails on a byte that may be part of an escape, if that matters.
    pub fn check(&self, text: &[u8]) -> Result<(), NotPristine> {
        let is_suspect =
            |byte: &u8| !matches!(byte, b' '..=b'~' | b'\t') || b"&#\\<".contains(byte);
        let has_link = || {
            memchr::memmem::find(text, b"](").is_some_and(|at| text[at..].starts_with(b"](http"))
        };
        if self.pristine_only && (text.iter().any(is_suspect) || has_link()) {
            Err(NotPristine)
        } else {
            Ok(())
        }
    }

    #[inline]
    pub fn foreign_line(&self) -> Result<(), NotPristine> {
        if self.pristine_only { Err(NotPristine) } else { Ok(()) }
    }
}

/// One thread's parser. It remembers the frames that it has seen.
#[derive(Debug, Default)]
pub(crate) struct Scanner {
    tracebacks: TracebackReader,
    interner: Interner,
}

impl Scanner {
    pub fn start_input(&mut self) {
        if self.tracebacks.remembered_frames() > MAX_FRAMES_BETWEEN_INPUTS
            || self.interner.len() > MAX_FRAMES_BETWEEN_INPUTS
        {
            *self = Self::default();
        }
    }

    pub fn scan(&mut self, text: &[u8], settings: Settings) -> Result<Batch, NotPristine> {
        let mut batch = Batch::default();
        let mut cursor = Cursor::new(text);
        let mut caption = None;
        self.tracebacks.start_batch();

        loop {
            let (at_line, spot) = (cursor, cursor.spot());
            let Some(line) = cursor.next_line() else { break };
            if line.is_empty() {
                continue;
            }
            let Some(opened) = opening(line) else {
                settings.foreign_line()?;
                caption = Some(line);
                note_stray(line, spot, cursor.rest().is_empty(), &mut batch);
                continue;
            };
            note_caption(caption.take(), spot, &mut batch);
            if let Opening::Goroutine { id, bracket } = opened {
                let head = Head { id, start: &line[..line.len() - bracket.len()], bracket, spot };
                self.tracebacks.read(
                    head,
                    &mut cursor,
                    &mut batch,
                    &mut self.interner,
                    settings,
                )?;
            } else {
                settings.foreign_line()?;
                self.read_other(opened, at_line, &mut cursor, &mut batch, settings)?;
            }
            if self.interner.take_longest() as u64 > settings.limits.token_length {
                batch.notice(spot, Event::OverLimit(Limit::TokenLength));
            }
        }
        note_caption(caption, cursor.spot(), &mut batch);
        batch.lines = cursor.spot().line;
        Ok(batch)
    }

    /// Reads what a line other than a goroutine header opens. `at_line` is just before that line.
    fn read_other<'a>(
        &mut self,
        opened: Opening<'a>,
        mut at_line: Cursor<'a>,
        cursor: &mut Cursor<'a>,
        batch: &mut Batch,
        settings: Settings,
    ) -> Result<(), NotPristine> {
        let spot = at_line.spot();
        let interner = &mut self.interner;
        let event = match opened {
            Opening::Goroutine { .. } => None,
            Opening::RuntimeStack => {
                let head = Head { id: 0, start: b"", bracket: b"[running]:", spot };
                return self.tracebacks.read(head, cursor, batch, interner, settings);
            }
            Opening::Goleak { id, state } => {
                batch.notice(spot, Event::Layout(Producer::Goleak));
                // Up to v1.2.1 the runtime's own header follows, and is read next.
                let mut ahead = *cursor;
                if ahead
                    .next_line()
                    .is_some_and(|line| header::id(line).is_ok_and(|(_, next)| next == id))
                {
                    return Ok(());
                }
                let (start, bracket) = (format!("goroutine {id} "), [b"[", state, b"]:"].concat());
                let head = Head { id, start: start.as_bytes(), bracket: &bracket, spot };
                return self.tracebacks.read(head, cursor, batch, interner, settings);
            }
            Opening::Delve { id } => {
                self.read_delve(id, &mut at_line, batch, settings);
                *cursor = at_line;
                None
            }
            Opening::NextThread => Some(Event::NextThread),
            Opening::ToolHeading(producer) => Some(Event::Heading(producer)),
            Opening::ProfileHeading { name, total } => {
                Some(Event::ProfileHeading { name: lossy(name).into_owned(), total })
            }
            Opening::Crash | Opening::Race | Opening::Record => {
                *cursor = at_line;
                match opened {
                    Opening::Crash => crash::read(cursor),
                    Opening::Race => Some(race::read(cursor, interner)),
                    _ => profile_text::read(cursor, interner).map(|record| {
                        if record.frames.len() as u64 > settings.limits.stack_frames {
                            return Event::OverLimit(Limit::StackFrames);
                        }
                        Event::Record(Box::new(record))
                    }),
                }
            }
        };
        if let Some(event) = event {
            batch.notice(spot, event);
        }
        Ok(())
    }

    fn read_delve(
        &mut self,
        id: u64,
        cursor: &mut Cursor<'_>,
        batch: &mut Batch,
        settings: Settings,
    ) {
        let spot = cursor.spot();
        let delve::Entry { trace, labels, damaged } = delve::read(cursor, &mut self.interner);
        let Some(id) = GoroutineId::new(id) else { return };
        if trace.frames().len() as u64 > settings.limits.stack_frames {
            return batch.notice(spot, Event::OverLimit(Limit::StackFrames));
        }
        batch.notice(spot, Event::Layout(Producer::Delve));
        let labels = self.tracebacks.label_number(labels, batch);
        let table = &mut batch.table;
        table.rows.push(Row {
            who: Who::One { id, parent: None },
            trace: table.traces.len() as u32,
            minutes: 0,
            labels,
        });
        table.traces.push(trace);
        table.texts.extend(settings.keep_text.then(Box::default));
        batch.spots.push(spot);
        if damaged {
            batch.notice(spot, Event::Damaged { upside_down: false });
        }
    }
}

#[inline]
fn note_caption(line: Option<&[u8]>, spot: Spot, batch: &mut Batch) {
    if let Some(line) = line {
        let text = lossy(&line[..line.len().min(MAX_CAPTION_BYTES)]);
        batch.notice(spot, Event::Caption(text.into_owned()));
    }
}

/// Reports a line outside any goroutine that is, or starts like, a line of one.
fn note_stray(line: &[u8], spot: Spot, is_last: bool, batch: &mut Batch) {
    let after_word = line.strip_prefix(b"goroutine ").filter(|rest| {
        let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        digits > 0
            && (b" [".starts_with(&rest[digits..])
                || b" gp".starts_with(&rest[digits..])
                || rest[digits..].starts_with(b" gp="))
    });
    if after_word.is_some() || (is_last && b"goroutine".starts_with(line)) {
        batch.notice(spot, Event::HeaderStub);
    } else if line.len() < 4096
        && (is_frame_location(line)
            || (line.starts_with(b"#") && profile_text::frame_start(line).is_ok()))
    {
        batch.notice(spot, Event::Stray);
    }
}

/// Loggers print `file.go:12` too, but only the runtime adds an offset.
fn is_frame_location(line: &[u8]) -> bool {
    memchr::memchr(b'+', line).is_some()
        && location(line).is_some_and(|(place, _)| place.has_offset)
}
