//! What the scanner found in one block, before it is sorted into dumps.

use std::ops::Range;

use super::cursor::Spot;
use super::profile_text::Record;
use super::stacks::{Stack, Stacks};
use crate::grammar::tokens::lossy;
use crate::mark::Mark;
use crate::model::{
    Crash, Format, Labels, LockReport, Producer, RaceAccess, Row, Table, Text, Trace,
};
use crate::{Limit, Spool};

pub(crate) const DELTA_PROFILE: &str = "this profile has negative counts, so it holds changes, as \
    goroutine?seconds=N gives them; take it without seconds, and compare two with `gdump diff`";

#[derive(Debug, Default)]
pub(crate) struct Batch {
    /// It has no traces. `stacks` stands for them.
    pub table: Table,
    /// The stack of each row, and where its header is.
    pub stacks: Vec<(Stack, Spot)>,
    pub store: Stacks,
    /// The text of all rows, with an empty line after each, until it is put away.
    text: Vec<u8>,
    pub notices: Vec<Notice>,
}

/// Something other than a goroutine, and where it stands among them.
#[derive(Debug)]
pub(crate) struct Notice {
    /// How many rows come before it.
    pub rows_before: usize,
    pub spot: Spot,
    pub event: Event,
}

#[derive(Debug)]
pub(crate) enum Event {
    Crash(CrashHeading),
    /// A crash heading that no goroutine follows.
    LoneCrash(Crash),
    /// `-----`, which under `GOTRACEBACK=crash` opens another thread's part of the same dump.
    NextThread,
    /// A tool's heading, which starts a dump.
    Heading(Producer),
    /// The next row is in this tool's layout.
    Layout(Producer),
    ProfileHeading {
        name: String,
        total: Option<u64>,
    },
    Record(Box<Record>),
    Counted(Box<Counted>),
    Headless(Box<Headless>),
    /// A record of a profile of changes.
    NegativeCount,
    Mark(Box<Mark>),
    /// The rule under the last sample of `pprof -traces`.
    EndOfSamples,
    /// The table of `pprof -top`.
    TopTable,
    LockReport(Box<LockReport>),
    /// How many goroutines Delve says that it has listed.
    DelveTotal(u64),
    /// How many races the detector says that it has reported.
    RaceTotal(u64),
    /// `exit status 2`, right under the previous row.
    Exited,
    Race {
        accesses: Vec<RaceAccess>,
        complete: bool,
        text: String,
    },
    /// The last line of other text before the next row.
    Caption(String),
    /// Lines of the previous row are broken.
    Damaged {
        upside_down: bool,
    },
    /// The previous row stops in the middle of a frame.
    Unfinished,
    /// A line of a stack that belongs to no goroutine.
    Stray,
    /// The start of a header, and nothing more.
    HeaderStub,
    OverLimit(Limit),
}

/// What may be the heading of a crash, or only a line that the program logged.
#[derive(Debug)]
pub(crate) struct CrashHeading {
    pub crash: Crash,
    /// Whether an empty line stands just above the first stack, as the runtime prints one.
    pub is_set_off: bool,
    /// How many lines with a time stamp stand between the two.
    pub log_lines: usize,
    /// Whether it starts in mid-line, where a log's words are much more common than a crash.
    pub is_doubtful: bool,
    /// The first stack with no header under it, which counts if no goroutine follows.
    pub headless: Option<Trace>,
}

/// A stack with neither a header nor a count.
#[derive(Debug)]
pub(crate) struct Headless {
    pub trace: Trace,
    /// The message that it was logged with.
    pub caption: Option<String>,
    pub lines: u64,
    /// How many of its locations have an offset, as only the runtime's have.
    pub offsets: u64,
}

/// Like goroutines, as some tool has counted them.
#[derive(Debug)]
pub(crate) struct Counted {
    pub producer: Producer,
    pub format: Format,
    pub count: u64,
    pub trace: Trace,
    /// The shortest and the longest wait.
    pub minutes: (u32, u32),
    pub labels: Option<Labels>,
    pub damaged: bool,
}

impl Counted {
    pub fn new(producer: Producer, format: Format, count: u64, trace: Trace) -> Self {
        Self { producer, format, count, trace, minutes: (0, 0), labels: None, damaged: false }
    }
}

impl Batch {
    pub fn new(store: &Stacks, text: &[u8]) -> Self {
        /// Few goroutines take less.
        const GOROUTINE_BYTES: usize = 400;
        let rows = text.len() / GOROUTINE_BYTES;
        let (stacks, pointers) = (Vec::with_capacity(rows), Vec::with_capacity(2 * rows));
        let table = Table { rows: Vec::with_capacity(rows), pointers, ..Table::default() };
        Self { table, stacks, store: store.clone(), text: Vec::new(), notices: Vec::new() }
    }

    #[inline]
    pub fn add_row(&mut self, row: Row, stack: Stack, spot: Spot) {
        self.table.rows.push(row);
        self.stacks.push((stack, spot));
    }

    pub fn add_text(&mut self, text: &[u8]) {
        let start = self.text.len() as u64;
        self.text.extend_from_slice(text);
        self.table.texts.push(Text::Spooled(start..self.text.len() as u64));
        self.text.push(b'\n');
    }

    /// Moves the text to the spool, or else to its rows.
    pub fn put_text_away(&mut self, spool: Option<&dyn Spool>) {
        let all = std::mem::take(&mut self.text);
        let base = spool.map(|spool| spool.append(&all));
        for text in &mut self.table.texts {
            if let Text::Spooled(Range { start, end }) = *text {
                *text = match base {
                    Some(base) => Text::Spooled(base + start..base + end),
                    None => Text::Held(lossy(&all[start as usize..end as usize]).into()),
                };
            }
        }
    }

    pub fn notice(&mut self, spot: Spot, event: Event) {
        self.notices.push(Notice { rows_before: self.table.rows.len(), spot, event });
    }
}
