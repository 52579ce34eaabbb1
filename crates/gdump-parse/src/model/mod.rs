//! What an input holds, free of the text it came in.
//!
//! Frames and traces are stored once and shared. A goroutine is a row of a few integers.

mod awaited;
mod crash;
mod dump;
mod frame;
mod goroutine;
mod lock_report;
mod race;
pub(crate) mod size;
mod table;
mod time;
mod trace;
mod values;
mod wait;
mod warning;

pub use awaited::{Awaited, Channel};
pub use crash::{Crash, CrashKind};
pub use dump::{Dump, Format, LogLine, Producer};
pub use frame::Frame;
pub(crate) use frame::FrameKind;
pub use goroutine::Goroutine;
pub use lock_report::{LockCall, LockReport, LockTrouble};
pub(crate) use race::DistinctRaces;
pub use race::{Race, RaceAccess};
pub(crate) use table::{Pointer, Row, Table, Text, Who};
pub(crate) use time::Lack;
pub use time::Timestamp;
pub use trace::{Elision, Trace};
pub(crate) use trace::{Status, TraceParts};
pub(crate) use values::LOWEST_ADDRESS;
pub use values::{Address, Ancestor, GoroutineId, Labels};
pub use wait::WaitClass;
pub(crate) use wait::{is_object_frame, state_from_frames, state_from_whole_stack};
pub use warning::{Position, Warning, WarningKind};

/// Everything read from one input.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Contents {
    /// The dumps, in input order. Of a log whose lines are listed newest first, the oldest is first.
    pub dumps: Vec<Dump>,
    /// What the program logged beside its dumps as it went on: the stack of `debug.Stack`, a
    /// recovered panic, a report of go-deadlock. In an input with nothing else, these are its `dumps`.
    pub asides: Vec<Dump>,
    /// The distinct data races, in input order.
    pub races: Vec<Race>,
    /// What was cut, damaged or unreadable.
    pub warnings: Vec<Warning>,
}

impl Contents {
    /// Adds what another input held.
    pub fn append(&mut self, mut other: Self) {
        self.dumps.append(&mut other.dumps);
        self.asides.append(&mut other.asides);
        self.warnings.append(&mut other.warnings);
        if !other.races.is_empty() {
            let mut races = DistinctRaces::default();
            for race in self.races.drain(..).chain(other.races) {
                races.add(race);
            }
            self.races = races.into_vec();
        }
    }
}
