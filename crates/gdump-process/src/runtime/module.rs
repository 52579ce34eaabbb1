//! The linker's record of where everything is, which the runtime calls `moduledata`.

use std::ops::Range;

use super::MAX_SEGMENT_BYTES;
use crate::Error;
use crate::memory::{Memory, uint32, word, words};
use crate::target::Target;

/// What begins the table of functions from Go 1.18, and from Go 1.20.
const FORMATS: [u32; 2] = [0xffff_fff0, 0xffff_fff1];
/// How many words of the record are needed.
const WORDS: usize = 44;

#[derive(Debug)]
pub(crate) struct Module {
    pub address: u64,
    /// Whether its tables have the format of Go 1.20 and later.
    pub has_start_lines: bool,
    pub names: Range<u64>,
    pub units: Range<u64>,
    pub files: Range<u64>,
    pub values: Range<u64>,
    pub functions: Range<u64>,
    pub function_count: u64,
    pub text: Range<u64>,
    /// The variables that hold pointers.
    pub data: Range<u64>,
    pub bss: Range<u64>,
    /// The variables that hold none that the collector follows.
    pub plain_bss: Range<u64>,
    pub types: Range<u64>,
    /// What the offsets of functions' data are counted from.
    pub function_data: u64,
}

impl Module {
    /// It is the variable that points to the table of functions, and then to that table's names.
    pub fn find(target: &Target) -> Result<Self, Error> {
        let (memory, mut error) = (&*target.memory, Error::NotGo);
        let is_in_image =
            |address: u64| target.segments.iter().any(|it| it.addresses.contains(&address));
        for segment in target.segments.iter().filter(|it| it.is_writable) {
            let start = segment.addresses.start.next_multiple_of(8);
            let length = (segment.bytes.end - segment.bytes.start)
                .saturating_sub(start - segment.addresses.start);
            let all: Vec<u64> =
                words(&memory.bytes(start, length, MAX_SEGMENT_BYTES).unwrap_or_default())
                    .collect();
            if all.contains(&u64::from_le_bytes(*b"\xff Go bui")) {
                error = Error::NotUnderstood("it is older than 1.18, or newer than gdump");
            }
            for (index, record) in all.windows(WORDS).enumerate() {
                // The names follow the table's header, and a slice of them is as long as it can be.
                if !(1..256).contains(&record[1].wrapping_sub(record[0]))
                    || record[2] != record[3]
                    || !is_in_image(record[0])
                {
                    continue;
                }
                let Some(header) = memory.array::<16>(record[0]).filter(|it| {
                    uint32(it, 0) >> 8 == 0xff_ffff
                        && it[4..8] == [0, 0, target.processor.quantum(), 8]
                }) else {
                    continue;
                };
                if let Some(format) = FORMATS.iter().position(|&it| it == uint32(&header, 0)) {
                    return Ok(Self::new(
                        start + 8 * index as u64,
                        record,
                        format == 1,
                        word(&header, 8),
                    ));
                }
            }
        }
        Err(error)
    }

    fn new(address: u64, record: &[u64], has_start_lines: bool, function_count: u64) -> Self {
        let slice = |at: usize, size: u64| {
            record[at]..record[at].saturating_add(record[at + 1].saturating_mul(size))
        };
        let between = |at: usize| record[at]..record[at + 1];
        // The counters of coverage came in with the same release as that format.
        let types = if has_start_lines { 37 } else { 35 };
        Self {
            address,
            has_start_lines,
            names: slice(1, 1),
            units: slice(4, 4),
            files: slice(7, 1),
            values: slice(10, 1),
            functions: slice(13, 1),
            function_count,
            text: between(22),
            data: between(26),
            bss: between(28),
            plain_bss: between(30),
            types: between(types),
            function_data: record[types + 3],
        }
    }

    pub fn bytes(&self, memory: &dyn Memory, range: &Range<u64>) -> Option<Vec<u8>> {
        memory.bytes(range.start, range.end.checked_sub(range.start)?, MAX_SEGMENT_BYTES)
    }
}
