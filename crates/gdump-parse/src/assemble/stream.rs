//! Decides where the dumps of one stream of text begin and end.

use super::builder::{Builder, Rows};
use super::tally::Tally;
use super::{Results, timestamp};
use crate::format::batch::Event;
use crate::format::cursor::Spot;
use crate::format::profile_text::{self, Record};
use crate::model::{
    Crash, CrashKind, Dump, Format, Position, Producer, Timestamp, Trace, WaitClass, WarningKind,
};

/// What is known of the next dump before its first goroutine.
#[derive(Debug, Default)]
struct Preface {
    position: Option<Position>,
    time: Option<Timestamp>,
    caption: Option<String>,
    crash: Option<Crash>,
    producer: Option<Producer>,
}

impl Preface {
    fn start_at(&mut self, position: Position, context: &[u8]) {
        self.position.get_or_insert(position);
        let announced = || {
            let caption = self.caption.as_ref()?.to_lowercase();
            let is_about_dump =
                ["dump", "stack", "goroutine", "panic"].iter().any(|word| caption.contains(word));
            timestamp::find(self.caption.as_ref().filter(|_| is_about_dump)?.as_bytes())
        };
        self.time = self.time.take().or_else(|| timestamp::find(context)).or_else(announced);
    }

    fn into_dump(self, format: Format, results: &Results) -> Dump {
        let mut dump =
            Dump::new(results.source.clone(), self.position.unwrap_or(Position::START), format);
        (dump.time, dump.caption, dump.crash) = (self.time, self.caption, self.crash);
        dump.producer = self.producer.unwrap_or(Producer::Runtime);
        dump
    }
}

#[derive(Debug)]
struct Open {
    builder: Builder,
    records: Vec<Record>,
    /// The total in a profile's heading.
    total: Option<u64>,
    damaged: Tally,
    /// How many of the damaged goroutines seem to have their lines in reverse order.
    upside_down: u64,
    /// Where the latest goroutine broke off. If another follows, it was only damage.
    broken_off: Option<Position>,
    last_position: Position,
    /// The preface of the latest goroutine, if that is running and so may be a dump's first.
    running_last: Option<Preface>,
    /// Whether later threads of a `GOTRACEBACK=crash` dump are repeating goroutines.
    merging: bool,
}

#[derive(Debug, Default)]
pub(super) struct Stream {
    open: Option<Open>,
    preface: Preface,
    after_thread_rule: bool,
    in_other_profile: bool,
}

impl Stream {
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
            let mut open =
                self.open.as_mut().filter(|open| open.builder.dump.format == Format::Traceback);
            let is_new = open.as_mut().is_some_and(|open| open.builder.claim(id));
            match open {
                Some(open) if is_new => {
                    if let Some(position) = open.broken_off.take() {
                        open.damaged.add(position, 1);
                    }
                    let trace = rows.trace();
                    let is_running =
                        trace.class() == WaitClass::Running && trace.state() == Some("running");
                    open.running_last = is_running.then(|| {
                        self.preface.start_at(position, context);
                        std::mem::take(&mut self.preface)
                    });
                    self.preface.caption = None;
                    open.last_position = position;
                    open.builder.take(rows);
                }
                Some(open) if open.merging => open.builder.merge(id, rows),
                _ => self.start_traceback(rows, position, context, results),
            }
        }
    }

    fn start_traceback(
        &mut self,
        rows: &mut Rows,
        position: Position,
        context: &[u8],
        results: &mut Results,
    ) {
        // The goroutine that takes a dump comes first and is new each time, so the repeated id
        // that reveals a second dump is that dump's second goroutine.
        let taker = self
            .open
            .as_mut()
            .filter(|open| open.builder.dump.table.rows.len() > 1)
            .and_then(|open| {
                let is_taker =
                    |trace: &Trace| trace.state() == Some("running") && !trace.frames().is_empty();
                let last = open
                    .builder
                    .dump
                    .goroutines()
                    .next_back()
                    .filter(|last| is_taker(last.trace()))?;
                let id = last.id().filter(|&id| rows.peek(rows.len()) != Some(id))?;
                Some((id, open.running_last.take()?, open.builder.give_back_last()?))
            });
        self.close_dump(results);
        self.in_other_profile = false;
        rows.change_dump();

        let mut preface = std::mem::take(&mut self.preface);
        preface.start_at(position, context);
        // A log can say "panic: " for its own reasons, just before a dump that was asked for.
        let asked_for = rows
            .trace()
            .frames()
            .first()
            .is_some_and(|top| top.function().starts_with("runtime/pprof."));
        preface.crash.take_if(|_| asked_for);
        match taker {
            Some((id, preface, mut first)) => {
                let open = self.start(preface, Format::Traceback, results);
                open.builder.claim(id);
                open.builder.take(&mut first);
            }
            None => {
                self.start(preface, Format::Traceback, results);
            }
        }
    }

    fn start(&mut self, preface: Preface, format: Format, results: &Results) -> &mut Open {
        let dump = preface.into_dump(format, results);
        self.open.insert(Open {
            last_position: dump.position,
            builder: Builder::new(dump),
            records: Vec::new(),
            total: None,
            damaged: Tally::default(),
            upside_down: 0,
            broken_off: None,
            running_last: None,
            merging: false,
        })
    }

    pub fn note(
        &mut self,
        event: Event,
        position: Position,
        context: &[u8],
        results: &mut Results,
    ) {
        match event {
            Event::Crash(crash) | Event::LoneCrash(crash) if self.explains_quit(&crash) => {
                let crash = Crash { details: Vec::new(), ..crash };
                self.open.iter_mut().for_each(|open| open.builder.dump.crash = Some(crash.clone()));
            }
            Event::Crash(crash) => self.crash(crash, position, context, results),
            Event::LoneCrash(crash) => note_lone(&crash, position, results),
            Event::NextThread => self.after_thread_rule = true,
            Event::Heading(producer) => {
                self.close(results);
                self.preface.producer = Some(producer);
                self.preface.start_at(position, context);
            }
            Event::Layout(producer) => {
                if self.open.as_ref().is_none_or(|open| open.builder.dump.producer != producer) {
                    self.close(results);
                }
                self.preface.producer = Some(producer);
            }
            Event::ProfileHeading { name, total } => {
                self.close(results);
                self.in_other_profile = name != "goroutine" && name != "goroutineleak";
                if self.in_other_profile {
                    results.near_miss = Some(format!("this is a {name} profile"));
                } else {
                    self.preface.producer =
                        (name == "goroutineleak").then_some(Producer::LeakProfile);
                    self.start_profile(position, context, results).total = total;
                }
            }
            Event::Record(_) | Event::Stray if self.in_other_profile => {}
            Event::Record(record) => {
                let open = match &mut self.open {
                    Some(open) if open.builder.dump.format == Format::ProfileText => open,
                    _ => self.start_profile(position, context, results),
                };
                if record.damaged {
                    open.damaged.add(position, record.count);
                }
                open.last_position = position;
                open.records.push(*record);
            }
            Event::Caption(line) => self.preface.caption = Some(line),
            Event::Damaged { upside_down } => {
                if let Some(open) = &mut self.open {
                    open.damaged.add(position, 1);
                    open.upside_down += u64::from(upside_down);
                }
            }
            Event::Unfinished | Event::HeaderStub if self.open.is_some() => {
                self.open.iter_mut().for_each(|open| open.broken_off = Some(position));
            }
            Event::Stray => results.strays.add(position, 1),
            Event::Unfinished | Event::HeaderStub | Event::Race { .. } | Event::OverLimit(_) => {}
        }
    }

    /// The go command says that it killed a test only after the dump that its signal caused.
    fn explains_quit(&self, crash: &Crash) -> bool {
        let earlier = self.open.as_ref().and_then(|open| open.builder.dump.crash.as_ref());
        crash.message.starts_with("*** Test killed")
            && earlier.is_some_and(|earlier| earlier.kind == CrashKind::Quit)
    }

    fn start_profile(
        &mut self,
        position: Position,
        context: &[u8],
        results: &mut Results,
    ) -> &mut Open {
        self.close_dump(results);
        let mut preface = std::mem::take(&mut self.preface);
        preface.start_at(position, context);
        self.start(preface, Format::ProfileText, results)
    }

    fn crash(&mut self, crash: Crash, position: Position, context: &[u8], results: &mut Results) {
        // GOTRACEBACK=crash aborts after a panic, and then has every thread print again.
        let is_abort = crash.message.starts_with("SIGABRT");
        let is_signal = matches!(crash.kind, CrashKind::Signal | CrashKind::Quit);
        if let Some(open) = &mut self.open
            && let Some(earlier) = &open.builder.dump.crash
        {
            let aborts = is_abort && !matches!(earlier.kind, CrashKind::Signal | CrashKind::Quit);
            if aborts || (is_signal && self.after_thread_rule) {
                (open.merging, self.after_thread_rule) = (true, false);
                return;
            }
        }
        self.close(results);
        self.preface = Preface { crash: Some(crash), ..Preface::default() };
        self.preface.start_at(position, context);
    }

    /// Ends the open dump, and any heading that no goroutine has followed.
    pub fn close(&mut self, results: &mut Results) {
        let was_open = self.open.is_some();
        self.close_dump(results);
        if !was_open && let Some(crash) = self.preface.crash.take() {
            note_lone(&crash, self.preface.position.take().unwrap_or(Position::START), results);
        }
    }

    fn close_dump(&mut self, results: &mut Results) {
        let Some(mut open) = self.open.take() else { return };
        let leaked = open.builder.dump.producer == Producer::LeakProfile;
        for (trace, record) in profile_text::traces(&open.records, leaked).zip(&open.records) {
            open.builder.add_record(record.count, &trace, record.labels.clone());
        }
        let mut dump = open.builder.dump;

        if let Some(first) = open.damaged.first() {
            let message = match open.damaged.count() {
 count if open.upside_down > 1 && 2 * open.upside_down > count => "the lines seem to be newest first, so the stacks are wrong; reverse them, as tac does".into(),
                1 => "a goroutine has broken or missing lines, so its stack is incomplete".into(),
                count => format!(
                    "{count} goroutines have broken or missing lines, so their stacks are incomplete"
                ),
            };
            results.warn(WarningKind::Damaged, first, message);
        }
        let read = dump.goroutine_count();
        let cut = match open.total {
            Some(total) if total != read => {
                Some(format!("the profile's heading says {total} goroutines, but {read} were read"))
            }
            _ if open.broken_off.is_some() || lacks_last_creator(&dump) => {
                let last = dump.goroutines().next_back().and_then(|last| last.id());
                last.map(|id| format!("the dump is cut in or after goroutine {id}; any later goroutines are missing"))
            }
            _ => None,
        };
        if let Some(message) = cut {
            dump.cut = true;
            results.warn(WarningKind::Cut, open.broken_off.unwrap_or(open.last_position), message);
        }
        results.dumps.push(dump);
    }
}

fn note_lone(crash: &Crash, position: Position, results: &mut Results) {
    let message = format!(
        "\"{}\" is followed by no stack; GOTRACEBACK may be none, or the text cut",
        crash.message
    );
    if results.near_miss.replace(message.clone()).is_none() {
        results.warn(WarningKind::Unread, position, message);
    }
}

/// Whether the dump ends in a goroutine that must have had a creator, which shows a cut that fell
/// between two lines.
fn lacks_last_creator(dump: &Dump) -> bool {
    let Some(last) = dump.goroutines().next_back() else { return false };
    let trace = last.trace();
    let started_by_runtime =
        trace.frames().last().is_some_and(|bottom| {
            bottom.function().starts_with("runtime.") || bottom.function() == "main.main"
        }) || trace.attributes().any(|attribute| attribute == "locked to thread");
    dump.producer == Producer::Runtime
        && trace.created_by().is_none()
        && last.id().is_some_and(|id| id.get() != 1)
        && !started_by_runtime
        && dump.traces().iter().any(|trace| trace.created_by().is_some())
}
