//! Decides where the dumps of one stream of text begin and end.

mod crashes;
mod marks;

use super::boundary::{Held, Next, Place};
use super::builder::Rows;
use super::ending;
use super::open::{Flaws, Open};
use super::preface::Preface;
use super::results::Results;
use crate::format::batch::{Counted, CrashHeading, DELTA_PROFILE, Event};
use crate::format::cursor::Spot;
use crate::grammar::crash::is_register;
use crate::model::{
    Crash, Format, GoroutineId, LockReport, Position, Producer, Trace, WarningKind,
};
use crate::unwrap::StreamId;

const TOP_TABLE: &str = "this is the table of `pprof -top`, which has no stacks; give gdump the \
    profile itself, or the output of `go tool pprof -traces`";

#[derive(Debug, Default)]
pub(super) struct Stream {
    id: StreamId,
    open: Option<Open>,
    held: Option<Held>,
    /// A `panic: ` line, or any heading in mid-line, until the next goroutine shows whether it was
    /// only logged.
    panic: Option<(CrashHeading, Preface)>,
    preface: Preface,
    races: u64,
    after_thread_rule: bool,
    /// Whether registers stand above that rule, as when the dump's own heading is lost.
    after_registers: bool,
    in_other_profile: bool,
    /// The estimated bytes of all this, when it was last measured.
    pub held_size: u64,
}

impl Stream {
    pub fn new(id: StreamId) -> Self {
        Self { id, ..Self::default() }
    }

    pub fn measure(&mut self) -> u64 {
        /// With its heading, its caption and the goroutine that it holds back.
        const STREAM_BYTES: u64 = 4 << 10;
        self.held_size = STREAM_BYTES + self.open.as_ref().map_or(0, Open::held_size);
        self.held_size
    }

    /// Takes rows until `end` of them have been taken.
    pub fn add_rows<'a>(
        &mut self,
        rows: &mut Rows,
        end: usize,
        locate: &impl Fn(Spot) -> (Position, &'a [u8]),
        results: &mut Results,
    ) {
        while let Some(id) = rows.peek(end) {
            let (position, context) = locate(rows.spot());
            self.after_thread_rule = false;
            if self.open.as_ref().is_some_and(Open::is_full) {
                self.close_dump(results);
            }
            if self.panic.is_some() {
                self.weigh_panic(id, &rows.trace(), results);
            }
            if self.held.is_some() {
                let has_caption = self.preface.caption.is_some();
                self.release(Some(Next { id, trace: &rows.trace(), has_caption }), results);
            }

            if rows.stack().may_stand_alone && !self.expects(id) {
                self.preface.start_at(position, context);
                let preface = std::mem::take(&mut self.preface);
                let (row, flaws) = (rows.split_off_next(), Flaws::default());
                self.held = Some(Held { id, row, position, preface, flaws });
            } else if !self.join(id, rows, position) {
                self.preface.start_at(position, context);
                let preface = std::mem::take(&mut self.preface);
                self.start_traceback(preface, id, rows, results);
            } else if self.preface.caption.is_some() || self.preface.producer.is_some() {
                self.preface = Preface::default();
            }
        }
    }

    /// Whether a heading has already said where this goroutine belongs.
    fn expects(&self, id: GoroutineId) -> bool {
        let is_of_open = |open: &Open| {
            open.merging
                || open.awaits_stacks()
                || open.dump().producer == Producer::Ginkgo
                || is_holder(open, id)
        };
        self.preface.crash.is_some()
            || self.preface.producer.is_some()
            || self.open.as_ref().is_some_and(is_of_open)
    }

    /// Adds the next row to the open dump, if it can be of that.
    #[inline]
    fn join(&mut self, id: GoroutineId, rows: &mut Rows, position: Position) -> bool {
        let Some(open) = &mut self.open else { return false };
        if !is_traceback(open) && !is_holder(open, id) {
            return false;
        }
        if open.builder.claim(id) {
            open.reach(position);
            open.builder.take(rows);
        } else if open.merging {
            open.builder.merge(id, rows);
        } else {
            return false;
        }
        true
    }

    fn start_traceback(
        &mut self,
        mut preface: Preface,
        id: GoroutineId,
        rows: &mut Rows,
        results: &mut Results,
    ) {
        // A log can say "fatal error: " for its own reasons, just before a dump that was asked for.
        preface.crash.take_if(|_| ending::takes_profile(&rows.trace()));
        let open = self.start(preface, Format::Traceback, results);
        open.builder.claim(id);
        open.builder.take(rows);
    }

    fn start(&mut self, preface: Preface, format: Format, results: &mut Results) -> &mut Open {
        self.close_dump(results);
        self.in_other_profile = false;
        let dump = preface.into_dump(format, &results.source);
        self.open.insert(Open::new(dump))
    }

    /// Starts a dump that is announced by the line here.
    fn start_here(&mut self, format: Format, at: At<'_>, results: &mut Results) -> &mut Open {
        self.release(None, results);
        let mut preface = std::mem::take(&mut self.preface);
        preface.start_at(at.position, at.context);
        self.start(preface, format, results)
    }

    /// Puts the goroutine that was held back where it belongs.
    fn release(&mut self, next: Option<Next<'_>>, results: &mut Results) {
        let Some(held) = self.held.take() else { return };
        let place = held.place(self.open.as_ref().filter(|open| is_traceback(open)), next);
        let Held { id, mut row, position, mut preface, flaws } = held;
        match place {
            Place::Nowhere => return,
            Place::Aside => {
                let mut aside = Open::new(preface.into_dump(Format::Traceback, &results.source));
                aside.builder.dump.aside = true;
                aside.builder.take(&mut row);
                aside.add_flaws(flaws);
                return self.finish(aside, results);
            }
            Place::Member if self.join(id, &mut row, position) => {}
            Place::Member | Place::First => {
                preface.position.get_or_insert(position);
                self.start_traceback(preface, id, &mut row, results);
            }
        }
        if let Some(open) = &mut self.open {
            open.add_flaws(flaws);
        }
    }

    pub fn count_race(&mut self) {
        self.races += 1;
    }

    pub fn note(
        &mut self,
        event: Event,
        position: Position,
        context: &[u8],
        results: &mut Results,
    ) {
        let at = At { position, context };
        if !matches!(&event, Event::Caption(_))
            && !matches!(&event, Event::Counted(it) if it.producer == Producer::Panicparse)
        {
            self.panic.take_if(|(heading, _)| heading.is_doubtful);
        }
        let Some(event) = self.add_to_marked(event, position) else { return };
        match event {
            Event::Crash(CrashHeading { crash, .. }) | Event::LoneCrash(crash)
                if self.explains_quit(&crash) =>
            {
                let crash = Crash { details: Vec::new(), ..crash };
                self.open.iter_mut().for_each(|open| open.builder.dump.crash = Some(crash.clone()));
            }
            Event::Crash(heading) => self.crash(heading, at, results),
            Event::LoneCrash(crash) => results.warn_of_lone(&crash, position),
            Event::Exited => self.exited(),
            Event::NextThread => {
                self.after_thread_rule = true;
                self.after_registers = self.preface.caption.as_deref().is_some_and(is_register);
            }
            Event::Heading(producer) => {
                self.close(results);
                self.preface.producer = Some(producer);
                self.preface.start_at(position, context);
            }
            Event::Layout(producer) => self.layout(producer, results),
            Event::ProfileHeading { name, total } => self.profile(&name, total, at, results),
            Event::Record(_) | Event::Stray | Event::NegativeCount if self.in_other_profile => {}
            Event::NegativeCount => {
                self.open.take_if(|open| open.dump().format == Format::ProfileText);
                self.in_other_profile = true;
                results.near_miss = Some(DELTA_PROFILE.into());
                results.warn(WarningKind::Unread, position, DELTA_PROFILE.into());
            }
            Event::Mark(mark) => self.mark(mark, position, results),
            Event::Headless(stack) => {
                let mut preface = Preface { caption: stack.caption.clone(), ..Preface::default() };
                preface.start_at(position, context);
                results.headless.add(*stack, preface.into_dump(Format::Counted, &results.source));
            }
            Event::Record(record) => {
                let open = match &mut self.open {
                    Some(open)
                        if open.dump().format == Format::ProfileText && open.mark.is_none() =>
                    {
                        open
                    }
                    _ => self.start_here(Format::ProfileText, at, results),
                };
                open.add_record(*record, position);
            }
            Event::Counted(counted) => self.counted(*counted, at, results),
            Event::EndOfSamples => {
                if let Some(open) = &mut self.open
                    && open.dump().format == Format::ProfileText
                {
                    open.flaws.broken_off = None;
                }
            }
            Event::TopTable if self.in_other_profile => {}
            Event::TopTable => results.near_miss = Some(TOP_TABLE.into()),
            Event::LockReport(report) => self.lock_report(report, at, results),
            Event::DelveTotal(total) => {
                if let Some(open) = &mut self.open
                    && open.dump().producer == Producer::Delve
                {
                    open.total = Some(total);
                    self.close_dump(results);
                }
            }
            Event::RaceTotal(total) => {
                let read = std::mem::take(&mut self.races);
                if read < total {
                    let message =
                        format!("the race detector says {total} races, but {read} were read");
                    results.warn(WarningKind::Cut, position, message);
                }
            }
            Event::Caption(line) => self.preface.caption = Some(line),
            Event::Damaged { upside_down } => {
                if let Some(flaws) = self.latest_flaws() {
                    flaws.damaged.add(position, 1);
                    flaws.upside_down += u64::from(upside_down);
                }
            }
            Event::Unfinished | Event::HeaderStub => {
                if let Some(flaws) = self.latest_flaws() {
                    flaws.broken_off = Some(position);
                }
            }
            Event::Stray => results.strays.add(position, 1),
            Event::Race { .. } | Event::OverLimit(_) => {}
        }
    }

    fn latest_flaws(&mut self) -> Option<&mut Flaws> {
        let of_open = self.open.as_mut().map(|open| &mut open.flaws);
        self.held.as_mut().map(|held| &mut held.flaws).or(of_open)
    }

    fn layout(&mut self, producer: Producer, results: &mut Results) {
        self.release(None, results);
        if let Some(open) = &mut self.open {
            let dump = &mut open.builder.dump;
            // goleak's first line holds the start of its first entry, and is easily left out.
            let is_first_entry = producer == Producer::Goleak
                && (dump.producer, dump.format) == (Producer::Runtime, Format::Traceback)
                && dump.goroutines().len() == 1
                && dump.crash.is_none();
            if is_first_entry {
                dump.producer = producer;
            }
        }
        if self.open.as_ref().is_none_or(|open| open.dump().producer != producer) {
            self.close(results);
        }
        self.preface.producer = Some(producer);
    }

    fn profile(&mut self, name: &str, total: Option<u64>, at: At<'_>, results: &mut Results) {
        self.close(results);
        if name == "goroutine" || name == "goroutineleak" {
            self.preface.producer = (name == "goroutineleak").then_some(Producer::LeakProfile);
            self.start_here(Format::ProfileText, at, results).total = total;
        } else {
            self.in_other_profile = true;
            results.near_miss = Some(format!("this is a {name} profile"));
        }
    }

    fn counted(&mut self, mut counted: Counted, at: At<'_>, results: &mut Results) {
        let format = counted.format;
        let is_sample = format == Format::ProfileText;
        if is_sample && self.in_other_profile {
            return;
        }
        self.accept_panic(results);
        let fits = |open: &Open| {
            open.mark.is_none()
                && open.dump().format == format
                && (is_sample || open.dump().producer == counted.producer)
        };
        let open = match &mut self.open {
            Some(open) if fits(open) => open,
            _ => {
                self.release(None, results);
                self.preface.producer = Some(counted.producer);
                self.start_here(format, at, results)
            }
        };
        if open.dump().producer == Producer::LeakProfile {
            let (frames, state) = (counted.trace.frames().to_vec(), counted.trace.state());
            counted.trace = Trace::inferred(frames, state, true);
        }
        // A rule follows every sample, the last one too.
        open.flaws.broken_off = is_sample.then_some(at.position);
        open.add_counted(counted, at.position);
    }

    fn lock_report(&mut self, report: Box<LockReport>, at: At<'_>, results: &mut Results) {
        let is_whole = [&report.held, &report.wanted]
            .iter()
            .all(|calls| !calls.is_empty() && calls.iter().all(|call| !call.frames.is_empty()));
        if !is_whole {
            let message = "a report of go-deadlock is incomplete";
            results.near_miss = Some(message.into());
            results.warn(WarningKind::Cut, at.position, message.into());
        }
        self.close(results);
        self.preface.producer = Some(Producer::GoDeadlock);
        let has_ids = report.wanted.iter().all(|call| call.goroutine.is_some());
        let format = if has_ids { Format::Traceback } else { Format::Counted };
        let open = self.start_here(format, at, results);
        open.builder.dump.aside = true;
        open.add_lock_report(report);
    }

    /// Ends the open dump, and any heading that no goroutine has followed.
    pub fn close(&mut self, results: &mut Results) {
        self.release(None, results);
        self.close_dump(results);
        if let Some(crash) = self.preface.crash.take() {
            results.warn_of_lone(&crash, self.preface.position.take().unwrap_or(Position::START));
        }
        self.close_panic(results);
    }

    fn close_dump(&mut self, results: &mut Results) {
        if let Some(open) = self.open.take() {
            self.finish(open, results);
        }
    }

    fn finish(&self, open: Open, results: &mut Results) {
        let is_marked = open.mark.is_some();
        match open.finish(results) {
            Some(dump) if is_marked => results.push(dump),
            Some(dump) => results.add(dump, self.id),
            None => {}
        }
    }
}

/// Where a line is, and the text that a log had put around it.
#[derive(Debug, Clone, Copy)]
struct At<'a> {
    position: Position,
    context: &'a [u8],
}

/// Whether any goroutine with a new id can be of this dump.
#[inline]
fn is_traceback(open: &Open) -> bool {
    open.dump().format == Format::Traceback && open.dump().lock_report.is_none()
}

/// Whether the dump is a report of go-deadlock that names this goroutine as a holder.
fn is_holder(open: &Open, id: GoroutineId) -> bool {
    let report = open.dump().lock_report();
    report.is_some_and(|report| report.held.iter().any(|call| call.goroutine == Some(id)))
}
