//! What the scanner found in one block, before it is sorted into dumps.

use super::cursor::Spot;
use super::profile_text::Record;
use crate::Limit;
use crate::model::{Crash, Producer, RaceAccess, Table};

#[derive(Debug, Default)]
pub(crate) struct Batch {
    pub table: Table,
    /// Where each row's header is.
    pub spots: Vec<Spot>,
    pub notices: Vec<Notice>,
    pub lines: u32,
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
    Crash(Crash),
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
    Race {
        accesses: Vec<RaceAccess>,
        complete: bool,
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

impl Batch {
    pub fn notice(&mut self, spot: Spot, event: Event) {
        self.notices.push(Notice { rows_before: self.table.rows.len(), spot, event });
    }
}
