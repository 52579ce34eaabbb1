//! A view of one row of a dump.

use std::fmt;
use std::ops::Range;

use super::WaitClass;
use super::wait::{COND_OFFSET_32, COND_OFFSET_64};
use super::{
    Address, Ancestor, Awaited, Channel, GoroutineId, LOWEST_ADDRESS, Labels, Pointer, Row, Table,
    Text, Trace, Who,
};

/// One goroutine of a [`Dump`](super::Dump), or one record of a profile.
///
/// What the format does not say is `None`.
#[derive(Clone, Copy)]
pub struct Goroutine<'a> {
    table: &'a Table,
    row: &'a Row,
    index: usize,
}

impl<'a> Goroutine<'a> {
    #[inline]
    pub(crate) fn new(table: &'a Table, index: usize) -> Self {
        Self { table, row: &table.rows[index], index }
    }

    /// Its place among [`Dump::goroutines`](super::Dump::goroutines).
    #[inline]
    pub fn index(self) -> usize {
        self.index
    }

    /// Its id. Profiles have none.
    #[inline]
    pub fn id(self) -> Option<GoroutineId> {
        match self.row.who {
            Who::One { id, .. } => Some(id),
            Who::Many { .. } => None,
        }
    }

    /// The id of the goroutine that started it, which Go prints from 1.21.
    #[inline]
    pub fn parent_id(self) -> Option<GoroutineId> {
        match self.row.who {
            Who::One { parent, .. } => parent,
            Who::Many { .. } => None,
        }
    }

    /// How many goroutines this stands for: 1, except in a profile.
    #[inline]
    pub fn count(self) -> u64 {
        match self.row.who {
            Who::One { .. } => 1,
            Who::Many { count } => count,
        }
    }

    /// The printed length of the current wait, which can be 2 minutes too high.
    ///
    /// `None` means under a minute, or that no garbage collection has stamped the wait.
    #[inline]
    pub fn wait_minutes(self) -> Option<u32> {
        (self.row.minutes > 0).then_some(self.row.minutes)
    }

    /// Its state, stack and creation site.
    #[inline]
    pub fn trace(self) -> &'a Trace {
        &self.table.traces[self.trace_index()]
    }

    /// The place of its trace in [`Dump::traces`](super::Dump::traces).
    #[inline]
    pub fn trace_index(self) -> usize {
        self.row.trace as usize
    }

    /// Its pprof labels.
    #[inline]
    pub fn labels(self) -> Option<&'a Labels> {
        self.table.labels.get(self.row.labels.checked_sub(1)? as usize)
    }

    /// The lock, `Cond`, `WaitGroup` or channel that it waits on, where the dump reliably shows it.
    pub fn waits_on(self) -> Option<Address> {
        let mut awaited = self.awaited();
        match (awaited.next(), awaited.next()) {
            (Some(Awaited::Sync(address)), None) => return Some(Address(*address)),
            (Some(Awaited::Channel(channel)), None) => return Some(Address(channel.address)),
            _ => {}
        }
        let (frame, offset) = self.trace().object()?;
        let pointer = self.own_pointers().iter().find(|pointer| pointer.frame == frame);
        let pointer = pointer.filter(|it| it.address >= LOWEST_ADDRESS)?;
        let is_narrow = self.trace().class() == WaitClass::Cond && self.has_32_bit_cond(pointer);
        pointer.address.checked_sub(if is_narrow { COND_OFFSET_32 } else { offset }).map(Address)
    }

    /// What the process's memory says that it waits on. A dump that was read as text has none.
    pub fn awaited(self) -> impl Iterator<Item = &'a Awaited> + Clone {
        let all = &self.table.awaited;
        let rest = &all[all.partition_point(|(row, _)| (*row as usize) < self.index)..];
        rest.iter().take_while(move |(row, _)| *row as usize == self.index).map(|(_, it)| it)
    }

    /// The channels of its select that carry values, or all if none does.
    pub fn channels(self) -> impl Iterator<Item = (Address, &'a Channel)> + Clone {
        let channels = self
            .awaited()
            .filter_map(|it| if let Awaited::Channel(it) = it { Some(it) } else { None });
        let has_values = channels.clone().any(|it| !it.is_signal());
        channels
            .filter(move |it| !has_values || !it.is_signal())
            .map(|it| (Address(it.address), it))
    }

    /// A dump does not name its architecture, and a global has a low address on any.
    fn has_32_bit_cond(self, list: &Pointer) -> bool {
        /// Among this many pointers of a 64-bit process, some are into its heap.
        const SAMPLE: usize = 256;
        let is_low = |pointer: &Pointer| pointer.address <= u32::MAX.into();
        let receiver = self
            .own_pointers()
            .iter()
            .find(|pointer| pointer.frame == list.frame + 1 && pointer.address >= LOWEST_ADDRESS);
        match receiver.and_then(|cond| list.address.checked_sub(cond.address)) {
            Some(COND_OFFSET_32) => true,
            Some(COND_OFFSET_64) => false,
            _ => is_low(list) && self.table.pointers.iter().take(SAMPLE).all(is_low),
        }
    }

    /// Pointers that its frames were called with, each with the index of the frame.
    ///
    /// These are method receivers, and every pointer argument of a goroutine that waits on a lock.
    /// Values that Go marks as stale are left out. To bound memory, only the first
    /// goroutines of one trace keep theirs.
    pub fn pointers(self) -> impl Iterator<Item = (usize, Address)> + 'a {
        let pointers = self.own_pointers().iter().filter(|it| it.address >= LOWEST_ADDRESS);
        pointers.map(|pointer| (pointer.frame as usize, Address(pointer.address)))
    }

    /// The first argument of a frame, if [`pointers`](Self::pointers) has it.
    pub fn receiver(self, frame: usize) -> Option<Address> {
        let first = self.own_pointers().iter().find(|it| it.frame as usize == frame)?;
        (first.address >= LOWEST_ADDRESS).then_some(Address(first.address))
    }

    /// The file descriptor that it is writing to in a system call, where the dump reliably shows it.
    pub fn descriptor(self) -> Option<u64> {
        let number = self.own_pointers().iter().find(|it| it.address < LOWEST_ADDRESS)?;
        let caller = self.trace().frames().get(number.frame as usize + 1)?;
        (caller.function() == "syscall.write").then_some(number.address)
    }

    /// Its ancestors, parent first.
    pub fn ancestors(self) -> &'a [Ancestor] {
        let all = &self.table.ancestors;
        all.binary_search_by_key(&self.index, |(row, _)| *row as usize)
            .map_or(&[], |found| &all[found].1)
    }

    /// Its block of traceback text, cleaned, if [`Reader::keep_text`](crate::Reader::keep_text)
    /// was on and the input had one.
    pub fn text(self) -> Option<&'a str> {
        match self.table.texts.get(self.index)? {
            Text::Held(text) if !text.is_empty() => Some(text),
            _ => None,
        }
    }

    /// Where in the reader's spool that text is.
    #[doc(hidden)]
    pub fn spooled_text(self) -> Option<Range<u64>> {
        match self.table.texts.get(self.index)? {
            Text::Spooled(range) if !range.is_empty() => Some(range.clone()),
            _ => None,
        }
    }

    fn own_pointers(self) -> &'a [Pointer] {
        let all = &self.table.pointers;
        let rest = &all[all.partition_point(|pointer| (pointer.row as usize) < self.index)..];
        &rest[..rest.iter().take_while(|pointer| pointer.row as usize == self.index).count()]
    }
}

impl fmt::Debug for Goroutine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Goroutine")
            .field("id", &self.id())
            .field("count", &self.count())
            .field("wait_minutes", &self.wait_minutes())
            .field("trace", self.trace())
            .finish_non_exhaustive()
    }
}
