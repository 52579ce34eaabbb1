//! The goroutines of one process at one moment.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Awaited, Crash, Goroutine, GoroutineId, LockReport, Position, Table, Timestamp, Trace, Who,
};

/// The goroutines of one process at one moment.
#[derive(Debug, Clone)]
pub struct Dump {
    pub(crate) source: Arc<str>,
    pub(crate) position: Position,
    pub(crate) time: Option<Timestamp>,
    pub(crate) format: Format,
    pub(crate) producer: Producer,
    pub(crate) crash: Option<Crash>,
    pub(crate) lock_report: Option<Box<LockReport>>,
    pub(crate) caption: Option<String>,
    pub(crate) log_lines: Option<Arc<[LogLine]>>,
    /// See [`Contents::asides`](super::Contents::asides).
    pub(crate) aside: bool,
    pub(crate) times_logged: u64,
    pub(crate) cut: bool,
    pub(crate) filtered: bool,
    pub(crate) repeat: bool,
    pub(crate) skipped_after: u64,
    pub(crate) skipped_repeats: u64,
    pub(crate) number: Option<usize>,
    pub(crate) table: Table,
}

/// A line of the log around a dump. See [`Reader::keep_lines`](crate::Reader::keep_lines).
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct LogLine {
    /// The part of it around the phrase.
    pub text: String,
    /// How many lines of the input are the same, but for their digits.
    pub count: u64,
}

/// How a dump was written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Format {
    /// One block of text for each goroutine: pprof's `debug=2`, a crash, a test tool.
    Traceback,
    /// pprof's `debug=1`: counts of stacks, with no ids, minutes or creators.
    ProfileText,
    /// pprof's `debug=0`: the same as protobuf.
    ProfileProto,
    /// Stacks with counts and no ids, as a tool such as panicparse printed them.
    Counted,
    /// A value from a later release, in a report that was read.
    #[serde(other)]
    Other,
}

/// What wrote a dump.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Producer {
    /// The Go runtime.
    Runtime,
    /// The runtime's `goroutineleak` profile, which holds leaked goroutines only.
    LeakProfile,
    /// goleak, which lists the goroutines that a test left behind.
    Goleak,
    /// A Ginkgo progress report, which shows a few goroutines.
    Ginkgo,
    /// Delve's `goroutines -t` or `bt`.
    Delve,
    /// panicparse, which merges like goroutines and shortens the names of packages.
    Panicparse,
    /// A leak check such as that of net/http's tests, which counts what the tests left behind.
    LeakCheck,
    /// go-deadlock, which shows the goroutines that hold and want one lock.
    GoDeadlock,
    /// gdump itself, from memory that allowed no proof, as that of a process which runs on.
    Memory,
    /// The same from a core or a paused process, so that it could prove leaks.
    StillMemory,
    /// A value from a later release, in a report that was read.
    #[serde(other)]
    Other,
}

impl Producer {
    /// Whether gdump has read the dump from a process or a core.
    pub fn is_memory(self) -> bool {
        matches!(self, Self::Memory | Self::StillMemory)
    }
}

impl Dump {
    pub(crate) fn new(source: Arc<str>, position: Position, format: Format) -> Self {
        Self {
            source,
            position,
            time: None,
            format,
            producer: Producer::Runtime,
            crash: None,
            lock_report: None,
            caption: None,
            log_lines: None,
            aside: false,
            times_logged: 1,
            cut: false,
            filtered: false,
            repeat: false,
            skipped_after: 0,
            skipped_repeats: 0,
            number: None,
            table: Table::default(),
        }
    }

    /// The name of the input that the dump came from.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Where in its input the dump starts.
    pub fn position(&self) -> Position {
        self.position
    }

    /// When the dump was taken, if it or the log around it says.
    pub fn time(&self) -> Option<&Timestamp> {
        self.time.as_ref()
    }

    /// Records when the dump was taken, for a caller who knows.
    pub fn set_time(&mut self, time: Timestamp) {
        self.time = Some(time);
    }

    /// Records what its goroutines wait on, for a caller who has read the process's memory.
    #[doc(hidden)]
    pub fn set_awaited<I>(&mut self, mut of: impl FnMut(GoroutineId) -> I)
    where
        I: IntoIterator<Item = Awaited>,
    {
        let mut awaited = Vec::new();
        for (index, row) in (0..).zip(&self.table.rows) {
            if let Who::One { id, .. } = row.who {
                awaited.extend(of(id).into_iter().map(|it| (index, it)));
            }
        }
        self.table.awaited = awaited.into();
    }

    /// How the dump was written.
    pub fn format(&self) -> Format {
        self.format
    }

    /// What wrote the dump.
    pub fn producer(&self) -> Producer {
        self.producer
    }

    /// The panic, fatal error or signal that led to the dump.
    pub fn crash(&self) -> Option<&Crash> {
        self.crash.as_ref()
    }

    /// What go-deadlock said about these goroutines.
    pub fn lock_report(&self) -> Option<&LockReport> {
        self.lock_report.as_deref()
    }

    /// How often the input has this stack. A stack that is logged again and again is kept once.
    pub fn times_logged(&self) -> u64 {
        self.times_logged
    }

    /// The line of other text just before the dump, which may say why it was taken.
    pub fn caption(&self) -> Option<&str> {
        self.caption.as_deref()
    }

    /// The lines of the log around it that the reader was asked to keep.
    pub fn log_lines(&self) -> &[LogLine] {
        self.log_lines.as_deref().unwrap_or_default()
    }

    /// Whether goroutines are known to be missing because the text is cut.
    pub fn is_cut(&self) -> bool {
        self.cut
    }

    /// Whether its text says that a filter has picked these goroutines from more.
    pub fn is_filtered(&self) -> bool {
        self.filtered
    }

    /// Whether the same dump was printed earlier in the same input.
    pub fn is_repeat(&self) -> bool {
        self.repeat
    }

    /// How many repeats of this dump the reader has left out.
    #[doc(hidden)]
    pub fn skipped_repeats(&self) -> u64 {
        self.skipped_repeats
    }

    /// How many repeats the reader has left out between this dump and the next.
    #[doc(hidden)]
    pub fn skipped_after(&self) -> u64 {
        self.skipped_after
    }

    /// Records that the dump was asked for by its number among those of the input. Reports then
    /// show that number, and it no longer counts as a repeat, so it is judged.
    #[doc(hidden)]
    pub fn pick(&mut self, number: usize) {
        self.number = Some(number);
        self.repeat = false;
    }

    /// The number that it was [picked](Self::pick) by.
    pub fn number(&self) -> Option<usize> {
        self.number
    }

    /// How many goroutines there are. `goroutine 0`, a thread's own stack, is not one.
    pub fn goroutine_count(&self) -> u64 {
        self.goroutines().fold(0, |total, goroutine| total.saturating_add(goroutine.count()))
    }

    /// The goroutines in input order. In a profile, one item stands for several.
    pub fn goroutines(
        &self,
    ) -> impl ExactSizeIterator<Item = Goroutine<'_>> + DoubleEndedIterator + Clone {
        (0..self.table.rows.len()).map(|index| Goroutine::new(&self.table, index))
    }

    /// The goroutine with this [`Goroutine::index`].
    #[inline]
    pub fn goroutine(&self, index: usize) -> Option<Goroutine<'_>> {
        (index < self.table.rows.len()).then(|| Goroutine::new(&self.table, index))
    }

    /// The distinct traces, in order of first appearance.
    pub fn traces(&self) -> &[Trace] {
        &self.table.traces
    }
}
