//! The table of functions, files and lines, which the runtime needs and stripping keeps.

use super::Module;
use crate::memory::{Memory, byte, uint32};
use crate::processor::Processor;

/// No name or path is longer, and no function has more changes of one value.
const MAX_NAME_BYTES: usize = 4096;
const MAX_STEPS: usize = 1 << 20;

#[derive(Debug)]
pub(crate) struct Symbols {
    names: Vec<u8>,
    units: Vec<u8>,
    files: Vec<u8>,
    values: Vec<u8>,
    /// Each function's start and the offset of its record, and then the records.
    functions: Vec<u8>,
    count: usize,
    text: u64,
    function_data: u64,
    /// The size of a record without its two arrays.
    record_size: usize,
    /// The kind that marks the compiler's wrappers. It is always the last of the kinds.
    pub wrapper_kind: u8,
    pub processor: Processor,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Function<'a> {
    symbols: &'a Symbols,
    record: &'a [u8],
    pub entry: u64,
}

/// Where a record has the offsets of its tables.
#[derive(Debug, Clone, Copy)]
pub(super) enum Table {
    FrameSize = 16,
    File = 20,
    Line = 24,
}

impl Symbols {
    pub fn read(memory: &dyn Memory, module: &Module, processor: Processor) -> Option<Self> {
        let functions = module.bytes(memory, &module.functions)?;
        let mut symbols = Self {
            names: module.bytes(memory, &module.names)?,
            units: module.bytes(memory, &module.units)?,
            files: module.bytes(memory, &module.files)?,
            values: module.bytes(memory, &module.values)?,
            count: usize::try_from(module.function_count)
                .ok()
                .filter(|&it| it < functions.len() / 8)?,
            functions,
            text: module.text.start,
            function_data: module.function_data,
            record_size: if module.has_start_lines { 44 } else { 40 },
            wrapper_kind: 0,
            processor,
        };
        symbols.wrapper_kind =
            (0..symbols.count).filter_map(|it| Some(symbols.nth(it)?.kind())).max()?;
        Some(symbols)
    }

    fn nth(&self, index: usize) -> Option<Function<'_>> {
        let record = self.functions.get(uint32(&self.functions, 8 * index + 4) as usize..)?;
        Some(Function {
            symbols: self,
            record,
            entry: self.text.wrapping_add(uint32(record, 0).into()),
        })
    }

    pub(super) fn function_at(&self, pc: u64) -> Option<Function<'_>> {
        let offset = u32::try_from(pc.checked_sub(self.text)?).ok()?;
        // One more entry than there are functions marks the end of the last.
        let starts = &self.functions.as_chunks::<8>().0[..=self.count];
        let after = starts.partition_point(|it| uint32(it, 0) <= offset);
        self.nth(after.checked_sub(1).filter(|&it| it < self.count)?)
    }

    pub(super) fn name(&self, offset: u32) -> String {
        text_at(&self.names, offset)
    }
}

fn text_at(table: &[u8], offset: u32) -> String {
    let bytes = table.get(offset as usize..).unwrap_or_default();
    let length = bytes.iter().take(MAX_NAME_BYTES).take_while(|&&byte| byte != 0).count();
    // A line break in a name would let the target write lines of the dump.
    String::from_utf8_lossy(&bytes[..length]).replace(char::is_control, "?")
}

impl Function<'_> {
    pub fn name(self) -> String {
        self.symbols.name(uint32(self.record, 4))
    }

    /// The bytes of its arguments and results, or less than 0 if only the call knows.
    pub fn argument_bytes(self) -> i32 {
        uint32(self.record, 8) as i32
    }

    pub fn kind(self) -> u8 {
        byte(self.record, self.symbols.record_size - 4)
    }

    /// Whether no function has called it.
    pub fn is_outermost(self) -> bool {
        byte(self.record, self.symbols.record_size - 3) & 1 != 0
    }

    /// Whether it can move to another stack.
    pub fn switches_stacks(self) -> bool {
        byte(self.record, self.symbols.record_size - 3) & 2 != 0
    }

    pub fn value(self, table: Table, pc: u64) -> Option<i32> {
        self.value_in(uint32(self.record, table as usize), pc)
    }

    /// The value at `pc` of one of its other tables, if it has that and the value is not -1.
    pub fn pc_data(self, index: usize, pc: u64) -> Option<usize> {
        let table = (index < uint32(self.record, 28) as usize)
            .then(|| uint32(self.record, self.symbols.record_size + 4 * index))?;
        usize::try_from(self.value_in(table, pc)?).ok()
    }

    /// The address of one of its other pieces of data.
    pub fn data(self, index: usize) -> Option<u64> {
        let size = self.symbols.record_size;
        let at = size + 4 * (uint32(self.record, 28) as usize + index);
        let offset =
            (index < byte(self.record, size - 1).into()).then(|| uint32(self.record, at))?;
        (offset != u32::MAX).then(|| self.symbols.function_data.wrapping_add(offset.into()))
    }

    pub fn file_and_line(self, pc: u64) -> (String, i32) {
        let file = || {
            let index = uint32(self.record, 32) as usize
                + usize::try_from(self.value(Table::File, pc)?).ok()?;
            Some(text_at(&self.symbols.files, uint32(&self.symbols.units, 4 * index)))
                .filter(|it| !it.is_empty())
        };
        (file().unwrap_or("?".into()), self.value(Table::Line, pc).unwrap_or(0).max(0))
    }

    /// A table is pairs of varints: a change of the value in zigzag form, and the bytes that it holds for.
    fn value_in(self, table: u32, pc: u64) -> Option<i32> {
        let mut bytes = self.symbols.values.get(table as usize..).filter(|_| table != 0)?;
        let (mut value, mut end) = (-1_i32, self.entry);
        for step in 0..MAX_STEPS {
            let change = varint(&mut bytes).filter(|&it| it != 0 || step == 0)?;
            value = value.wrapping_add((change >> 1) as i32 ^ -((change & 1) as i32));
            end = end.wrapping_add(
                u64::from(varint(&mut bytes)?) * u64::from(self.symbols.processor.quantum()),
            );
            if pc < end {
                return Some(value);
            }
        }
        None
    }
}

pub(super) fn varint(bytes: &mut &[u8]) -> Option<u32> {
    let mut value = 0;
    for shift in (0..32).step_by(7) {
        let byte = *bytes.split_off_first()?;
        value |= u32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}
