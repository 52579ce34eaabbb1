//! A dump that is still being read, and what is wrong with its text.

use foldhash::HashMap;

use super::builder::Builder;
use super::ending;
use super::results::Results;
use super::tally::Tally;
use crate::format::batch::Counted;
use crate::format::profile_text::{self, Record};
use crate::mark::Mark;
use crate::model::{Dump, Format, LockReport, Position, Producer, Trace, WarningKind, size};

#[derive(Debug, Default)]
pub(super) struct Flaws {
    pub damaged: Tally,
    /// How many of the damaged goroutines seem to have their lines in reverse order.
    pub upside_down: u64,
    /// Where the latest goroutine broke off. If another follows, it was only damage.
    pub broken_off: Option<Position>,
}

#[derive(Debug)]
pub(super) struct Open {
    pub builder: Builder,
    records: Vec<Record>,
    /// The place of each in `records`, by its digest.
    record_places: HashMap<u64, usize>,
    records_size: u64,
    /// What `gdump extract` has said of it.
    pub mark: Option<Box<Mark>>,
    /// How many goroutines the tool that printed them says there are.
    pub total: Option<u64>,
    pub flaws: Flaws,
    pub last_position: Position,
    /// Whether later threads of a `GOTRACEBACK=crash` dump are repeating goroutines.
    pub merging: bool,
}

impl Open {
    pub fn new(dump: Dump) -> Self {
        Self {
            last_position: dump.position,
            builder: Builder::new(dump),
            records: Vec::new(),
            record_places: HashMap::default(),
            records_size: 0,
            mark: None,
            total: None,
            flaws: Flaws::default(),
            merging: false,
        }
    }

    pub fn dump(&self) -> &Dump {
        &self.builder.dump
    }

    pub fn held_size(&self) -> u64 {
        self.dump().held_size() + self.records_size
    }

    /// Whether a mark has announced more stacks than it has so far.
    #[inline]
    pub fn awaits_stacks(&self) -> bool {
        self.mark.as_ref().is_some_and(|mark| self.dump().goroutines().len() < mark.stacks)
    }

    /// Whether it has all the stacks that a mark has announced.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.mark.is_some() && !self.awaits_stacks()
    }

    pub fn add_record(&mut self, record: Record, position: Position) {
        if record.damaged {
            self.flaws.damaged.add(position, record.count);
        }
        self.last_position = position;
        let place = *self.record_places.entry(record.digest).or_insert(self.records.len());
        if let Some(earlier) = self.records.get_mut(place) {
            earlier.count += record.count;
        } else {
            // It is held beside the trace that is made of it.
            self.records_size += 2 * size::of_stack(&record.frames)
                + record.labels.as_ref().map_or(0, size::of_labels);
            self.records.push(record);
        }
    }

    /// To be called as each goroutine is added.
    #[inline]
    pub fn reach(&mut self, position: Position) {
        if let Some(earlier) = self.flaws.broken_off.take() {
            self.flaws.damaged.add(earlier, 1);
        }
        self.last_position = position;
    }

    pub fn add_flaws(&mut self, later: Flaws) {
        if let Some(position) = later.damaged.first() {
            self.flaws.damaged.add(position, later.damaged.count());
        }
        self.flaws.upside_down += later.upside_down;
        self.flaws.broken_off = later.broken_off;
    }

    pub fn add_counted(&mut self, counted: Counted, position: Position) {
        let Counted { count, trace, minutes: (least, most), labels, damaged, .. } = counted;
        self.last_position = position;
        if damaged {
            self.flaws.damaged.add(position, count);
        }
        // Of a range of waits, only one goroutine is known to have the longest.
        let longest = if least == most { count } else { count.min(1) };
        self.builder.add_record(longest, &trace, most, labels.clone());
        self.builder.add_record(count - longest, &trace, least, labels);
    }

    pub fn add_lock_report(&mut self, report: Box<LockReport>) {
        let has_ids = self.dump().format == Format::Traceback;
        // The report does not say which kind of mutex it is, and one about order has no waiter.
        let state = has_ids.then_some("sync.Mutex.Lock");
        for call in &report.wanted {
            let trace = Trace::inferred(call.frames.clone(), state, false);
            self.builder.add_one(call.goroutine.filter(|_| has_ids), &trace);
        }
        self.builder.dump.lock_report = Some(report);
    }

    /// The finished dump, unless only a heading was read.
    pub fn finish(mut self, results: &mut Results) -> Option<Dump> {
        let leaked = self.dump().producer == Producer::LeakProfile;
        for (trace, record) in profile_text::traces(&self.records, leaked).zip(&self.records) {
            self.builder.add_record(record.count, &trace, 0, record.labels.clone());
        }
        self.warn_of_damage(results);
        if let Some(message) = self.sign_of_cut() {
            self.builder.dump.cut = true;
            let position = self.flaws.broken_off.unwrap_or(self.last_position);
            results.warn(WarningKind::Cut, position, message);
        }
        let mut dump = self.builder.dump;
        if dump.crash.is_none()
            && matches!(dump.producer, Producer::Runtime | Producer::Panicparse)
            && dump.format != Format::ProfileText
        {
            let crash = dump.goroutines().next().and_then(|first| ending::shown_by(first.trace()));
            dump.crash = crash;
        }
        if dump.crash.is_none() && self.mark.as_ref().is_some_and(|mark| mark.crashed) {
            dump.crash = Some(ending::untold_panic());
        }
        dump.aside &= dump.crash.is_none();
        let is_announced = self.total.is_some() || self.mark.is_some();
        (dump.goroutines().len() > 0 || is_announced).then_some(dump)
    }

    fn warn_of_damage(&self, results: &mut Results) {
        let Flaws { damaged, upside_down, .. } = &self.flaws;
        let Some(first) = damaged.first() else { return };
        let message = match damaged.count() {
            count if *upside_down > 1 && 2 * upside_down > count => {
                "the lines seem to be newest first, so the stacks are wrong; reverse them, as tac does"
                    .into()
            }
            1 => "a goroutine has broken or missing lines, so its stack is incomplete".into(),
            count => format!(
                "{count} goroutines have broken or missing lines, so their stacks are incomplete"
            ),
        };
        results.warn(WarningKind::Damaged, first, message);
    }

    fn sign_of_cut(&self) -> Option<String> {
        let dump = self.dump();
        let read = dump.goroutine_count();
        if let Some(mark) = self.mark.as_ref().filter(|_| self.awaits_stacks()) {
            let (total, read) = (mark.stacks, dump.goroutines().len());
            return Some(format!("gdump wrote {total} stacks here, but {read} were read"));
        }
        if self.mark.as_ref().is_some_and(|mark| mark.cut) {
            return Some(
                "the dump was cut before it was extracted, so goroutines are missing".into(),
            );
        }
        if let Some(total) = self.total.filter(|&total| total != read) {
            let who =
                if dump.producer == Producer::Delve { "Delve" } else { "the profile's heading" };
            return Some(format!("{who} says {total} goroutines, but {read} were read"));
        }
        if self.mark.is_some() || (self.flaws.broken_off.is_none() && !lacks_last_creator(dump)) {
            return None;
        }
        Some(match dump.goroutines().next_back()?.id() {
            Some(id) => {
                format!(
                    "the dump is cut in or after goroutine {id}; any later goroutines are missing"
                )
            }
            None => "the list is cut; any later stacks are missing".into(),
        })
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
