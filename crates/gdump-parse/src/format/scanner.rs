//! Finds the openings in a block of clean text and hands each to its format.

use std::sync::Arc;

use super::batch::{Batch, Counted, CrashHeading, Event};
use super::cursor::{Cursor, Spot};
use super::interner::Interner;
use super::settings::{NotPristine, Settings};
use super::stacks::Stacks;
use super::traceback::{Head, TracebackReader};
use super::{
    MAX_CAPTION_BYTES, crash, delve, go_deadlock, headless, leak_check, mid_line, panicparse,
    pprof_traces, profile_text, race,
};
use crate::grammar::location::location;
use crate::grammar::opening::{Opening, opening};
use crate::grammar::tokens::{is_count, lossy};
use crate::grammar::{self, header};
use crate::mark::Mark;
use crate::model::{Format, GoroutineId, Producer, Row, Who};
use crate::{Limit, Spool};

/// A scanner that has seen this many frames starts afresh with the next input.
const MAX_FRAMES_BETWEEN_INPUTS: usize = 1 << 16;

/// One thread's parser. It remembers the frames that it has seen.
#[derive(Debug, Default)]
pub(crate) struct Scanner {
    tracebacks: TracebackReader,
    interner: Interner,
    store: Stacks,
    pub spool: Option<Arc<dyn Spool>>,
}

impl Scanner {
    /// A scanner for another thread.
    pub fn fork(&self) -> Self {
        Self { store: self.store.clone(), spool: self.spool.clone(), ..Self::default() }
    }

    pub fn start_input(&mut self) {
        if self.tracebacks.remembered_frames() > MAX_FRAMES_BETWEEN_INPUTS
            || self.interner.len().max(self.store.len()) > MAX_FRAMES_BETWEEN_INPUTS
        {
            self.forget();
        }
    }

    pub fn forget(&mut self) {
        *self = Self { spool: self.spool.take(), ..Self::default() };
    }

    pub fn scan(&mut self, text: &[u8], settings: Settings) -> Result<Box<Batch>, NotPristine> {
        let mut batch = Batch::new(&self.store, text);
        let mut cursor = Cursor::new(text);
        let mut caption = None;
        self.tracebacks.start_batch();

        loop {
            let spot = cursor.spot();
            // A copy of the cursor for every goroutine would wait for the writes before it.
            let at_line = || Cursor::at(text, spot);
            let Some(untrimmed) = cursor.next_untrimmed() else { break };
            let line = untrimmed.trim_ascii();
            if line.is_empty() {
                continue;
            }
            let opened = opening(line);
            let may_hold_heading = match opened {
                Some(Opening::Goroutine { .. }) => !line.ends_with(b":"),
                opened => opened.is_none(),
            };
            if may_hold_heading && let Some(heading) = mid_line::find(untrimmed, cursor) {
                settings.foreign_line()?;
                if opened.is_some() {
                    batch.notice(spot, Event::HeaderStub);
                }
                cursor = at_line();
                read_mid_line(heading, &mut cursor, &mut batch, &mut self.interner);
                caption = at_line().last_line_before(cursor).filter(|_| heading.is_doubtful);
                continue;
            }
            let Some(opened) = opened else {
                settings.foreign_line()?;
                if grammar::delve::frame_start(line).is_ok() {
                    cursor = at_line();
                    let event = self.read_backtrace(&mut cursor);
                    batch.notice(spot, within_limits(event, settings));
                    continue;
                }
                if headless::starts(line, cursor) {
                    cursor = at_line();
                    let event = headless::read(caption.take(), &mut cursor, &mut self.interner);
                    batch.notice(spot, within_limits(event, settings));
                    self.check_names(spot, &mut batch, settings);
                    continue;
                }
                if caption.is_none() && line == b"exit status 2" {
                    batch.notice(spot, Event::Exited);
                }
                caption = Some(line);
                note_stray(line, spot, cursor.rest().is_empty(), &mut batch);
                continue;
            };
            note_caption(caption.take(), spot, &mut batch);
            if let Opening::Goroutine { id, bracket } = opened {
                let mut head =
                    Head { id, start: &line[..line.len() - bracket.len()], bracket, spot };
                if let Some(call) = glued_call(bracket) {
                    settings.foreign_line()?;
                    head.bracket = bracket[..bracket.len() - call.len()].trim_ascii_end();
                    cursor = at_line();
                    cursor.skip_in_line(line.len() - call.len());
                }
                self.tracebacks.read(
                    head,
                    &mut cursor,
                    &mut batch,
                    &mut self.interner,
                    settings,
                )?;
            } else {
                settings.foreign_line()?;
                self.read_other(opened, at_line(), &mut cursor, &mut batch, settings)?;
            }
            self.check_names(spot, &mut batch, settings);
        }
        note_caption(caption, cursor.spot(), &mut batch);
        batch.put_text_away(self.spool.as_deref());
        Ok(Box::new(batch))
    }

    #[inline]
    fn check_names(&mut self, spot: Spot, batch: &mut Batch, settings: Settings) {
        if self.interner.take_longest() as u64 > settings.limits.token_length {
            batch.notice(spot, Event::OverLimit(Limit::TokenLength));
        }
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
            Opening::Crash => {
                *cursor = at_line;
                crash::read(cursor, interner)
            }
            Opening::Race => {
                *cursor = at_line;
                Some(race::read(cursor, interner, settings.keep_text))
            }
            Opening::Record => {
                *cursor = at_line;
                profile_text::read(cursor, interner).map(Box::new).map(Event::Record)
            }
            Opening::LockReport(trouble) => {
                let heading = at_line.next_line().unwrap_or_default();
                Some(go_deadlock::read(heading, trouble, cursor, interner, settings.keep_text))
            }
            Opening::Counted { count, bracket } => Some(Event::Counted(Box::new(
                headless::read_counted(count, bracket, cursor, interner),
            ))),
            Opening::Mark => {
                let mark = at_line.next_line().and_then(|line| Mark::parse(line).ok());
                mark.map(|(_, mark)| Event::Mark(Box::new(mark)))
            }
            Opening::Bucket(bucket) => {
                panicparse::read(bucket, cursor, interner).map(Box::new).map(Event::Counted)
            }
            Opening::Instances(count) => {
                leak_check::read(count, cursor, interner).map(Box::new).map(Event::Counted)
            }
            Opening::SampleRule => Some(pprof_traces::read(cursor, interner)),
            Opening::TopColumns => Some(Event::TopTable),
            Opening::DelveTotal(total) => Some(Event::DelveTotal(total)),
            Opening::RaceTotal(total) => Some(Event::RaceTotal(total)),
        };
        if let Some(event) = event {
            batch.notice(spot, within_limits(event, settings));
        }
        Ok(())
    }

    /// Reads the frames of Delve's `bt`, which names no goroutine.
    fn read_backtrace(&mut self, cursor: &mut Cursor<'_>) -> Event {
        let delve::Entry { trace, damaged, .. } = delve::read(b"", cursor, &mut self.interner);
        Event::Counted(Box::new(Counted {
            damaged,
            ..Counted::new(Producer::Delve, Format::Counted, 1, trace)
        }))
    }

    fn read_delve(
        &mut self,
        id: u64,
        cursor: &mut Cursor<'_>,
        batch: &mut Batch,
        settings: Settings,
    ) {
        let spot = cursor.spot();
        let heading = cursor.next_line().unwrap_or_default();
        let delve::Entry { trace, labels, damaged } =
            delve::read(heading, cursor, &mut self.interner);
        let Some(id) = GoroutineId::new(id) else { return };
        if trace.frames().len() as u64 > settings.limits.stack_frames {
            return batch.notice(spot, Event::OverLimit(Limit::StackFrames));
        }
        batch.notice(spot, Event::Layout(Producer::Delve));
        let labels = self.tracebacks.label_number(labels, batch);
        let row = Row { who: Who::One { id, parent: None }, trace: 0, minutes: 0, labels };
        batch.add_row(row, self.store.add(trace), spot);
        if settings.keep_text {
            batch.add_text(b"");
        }
        if damaged {
            batch.notice(spot, Event::Damaged { upside_down: false });
        }
    }
}

/// The first line of the first frame, if it has been joined to the header.
#[inline]
fn glued_call(bracket: &[u8]) -> Option<&[u8]> {
    let (rest, _) = header::bracket(Some(bracket).filter(|it| it.ends_with(b")"))?).ok()?;
    Some(rest.trim_ascii_start()).filter(|rest| grammar::line::is_call(rest))
}

/// Reads the crash whose heading is inside the line at the cursor.
fn read_mid_line(
    found: mid_line::Heading,
    cursor: &mut Cursor<'_>,
    batch: &mut Batch,
    interner: &mut Interner,
) {
    cursor.skip_in_line(found.at);
    let spot = cursor.spot();
    match crash::read(cursor, interner) {
        Some(Event::Crash(heading)) => {
            let heading = CrashHeading { is_doubtful: found.is_doubtful, ..heading };
            batch.notice(spot, Event::Crash(heading));
        }
        Some(event) if !found.is_doubtful => batch.notice(spot, event),
        _ => {}
    }
}

fn within_limits(event: Event, settings: Settings) -> Event {
    let (frames, count) = match &event {
        Event::Record(record) => (record.frames.len(), record.count),
        Event::Counted(counted) => (counted.trace.frames().len(), counted.count),
        Event::Headless(stack) => (stack.trace.frames().len(), 1),
        _ => (0, 0),
    };
    if frames as u64 > settings.limits.stack_frames {
        Event::OverLimit(Limit::StackFrames)
    } else if !is_count(count) {
        Event::NegativeCount
    } else {
        event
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
            || (line.ends_with(b")")
                && grammar::panicparse::call(line)
                    .is_some_and(|call| call.package.first().is_some_and(u8::is_ascii_lowercase)))
            || (line.starts_with(b"#") && grammar::profile_text::frame_start(line).is_ok()))
    {
        batch.notice(spot, Event::Stray);
    }
}

/// Loggers print `file.go:12` too, but only the runtime adds an offset.
fn is_frame_location(line: &[u8]) -> bool {
    memchr::memchr(b'+', line).is_some()
        && location(line).is_some_and(|(place, _)| place.has_offset)
}
