//! All that the tables say about one return address.

use super::Symbols;
use super::symbols::{Function, Table};
use crate::memory::{Memory, WORD, byte, uint32};
use crate::processor::Processor;

// The indexes of a function's tables and data, which assembly code depends on, so they do not change.
const STACK_MAP_INDEX: usize = 1;
const INLINE_INDEX: usize = 2;
const LIVE_ARGUMENTS_INDEX: usize = 3;
const ARGUMENT_MAPS: usize = 0;
const LOCAL_MAPS: usize = 1;
const STACK_OBJECTS: usize = 2;
const INLINE_TREE: usize = 3;
const ARGUMENT_LAYOUT: usize = 5;
const LIVE_ARGUMENTS: usize = 6;

const MAX_INLINED: usize = 256;
const MAX_LAYOUT_BYTES: u64 = 256;
const MAX_MAP_BYTES: u64 = 1 << 20;

#[derive(Debug)]
pub(crate) struct Site {
    /// How far it is into its function.
    pub offset: u64,
    /// The bytes from the stack pointer to the caller's, with the return address.
    pub frame_bytes: u64,
    /// How far past the caller's stack pointer its arguments begin.
    pub arguments_start: u64,
    pub is_outermost: bool,
    pub switches_stacks: bool,
    /// Innermost first. The last is the function itself, and the others were inlined into it.
    pub calls: Vec<Call>,
    pub arguments: Vec<Piece>,
    /// The live pointers of the frame, as offsets from the caller's stack pointer. Unknown for assembly.
    pub pointers: Option<Vec<i64>>,
}

#[derive(Debug)]
pub(crate) struct Call {
    pub name: String,
    pub file: String,
    pub line: i32,
    pub is_wrapper: bool,
}

/// A part of how Go prints a function's arguments.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Piece {
    Value { offset: u8, size: u8, is_stale: bool },
    Open,
    Close,
    Text(&'static str),
}

impl Site {
    /// `is_interrupted` says that `pc` is where the code was stopped, and not after a call.
    pub fn at(
        memory: &dyn Memory,
        symbols: &Symbols,
        has_start_lines: bool,
        pc: u64,
        is_interrupted: bool,
    ) -> Option<Self> {
        let function = symbols.function_at(pc)?;
        let in_call = if is_interrupted || pc <= function.entry { pc } else { pc - 1 };
        let pushed = if symbols.processor == Processor::Amd64 { WORD } else { 0 };
        let frame_bytes = u64::try_from(function.value(Table::FrameSize, pc)?).ok()? + pushed;
        // On arm64 the caller's frame begins with its own return address.
        let arguments_start = WORD - pushed;
        Some(Self {
            offset: pc.wrapping_sub(function.entry),
            frame_bytes,
            arguments_start,
            is_outermost: function.is_outermost(),
            switches_stacks: function.switches_stacks(),
            calls: calls(memory, symbols, has_start_lines, function, in_call),
            arguments: arguments(memory, function, in_call).unwrap_or_default(),
            pointers: pointers(memory, function, in_call, frame_bytes, arguments_start as i64)
                .filter(|_| !is_interrupted),
        })
    }

    /// The function that it is in, as opposed to those that were inlined.
    pub fn name(&self) -> &str {
        self.calls.last().map_or("", |it| &it.name)
    }

    /// Whether the runtime has made the call in the middle of its caller's code.
    pub fn interrupts(&self) -> bool {
        matches!(self.name(), "runtime.sigpanic" | "runtime.asyncPreempt" | "runtime.debugCallV2")
    }
}

fn calls(
    memory: &dyn Memory,
    symbols: &Symbols,
    has_start_lines: bool,
    function: Function<'_>,
    mut pc: u64,
) -> Vec<Call> {
    // The size of an entry of the tree, and where it has its kind, its name and its call.
    let (size, kind, name, parent) = if has_start_lines { (16, 0, 4, 8) } else { (20, 2, 12, 16) };
    let call = |name: String, kind: u8, pc: u64| {
        let (file, line) = function.file_and_line(pc);
        Call { name, file, line, is_wrapper: kind == symbols.wrapper_kind }
    };
    let mut calls = Vec::new();
    while calls.len() < MAX_INLINED
        && let Some((tree, index)) =
            function.data(INLINE_TREE).zip(function.pc_data(INLINE_INDEX, pc))
        && let Some(entry) = memory.bytes(tree.wrapping_add(size * index as u64), size, size)
    {
        calls.push(call(symbols.name(uint32(&entry, name)), byte(&entry, kind), pc));
        pc = function.entry.wrapping_add(uint32(&entry, parent).into());
    }
    calls.push(call(function.name(), function.kind(), pc));
    calls
}

fn arguments(memory: &dyn Memory, function: Function<'_>, pc: u64) -> Option<Vec<Piece>> {
    let layout = function.data(ARGUMENT_LAYOUT)?;
    let mut bytes =
        (0..MAX_LAYOUT_BYTES).map_while(|it| Some(memory.array::<1>(layout.wrapping_add(it))?[0]));
    // Arguments that came in registers are saved from this offset on, and only while they are needed.
    let liveness = function.data(LIVE_ARGUMENTS);
    let first_saved = liveness.and_then(|it| memory.array::<1>(it)).map_or(u8::MAX, |it| it[0]);
    let index = function.pc_data(LIVE_ARGUMENTS_INDEX, pc).filter(|&it| it > 0);
    let live = liveness
        .zip(index)
        .and_then(|(start, index)| memory.array::<2>(start.wrapping_add(index as u64)));
    let (mut pieces, mut saved) = (Vec::new(), 0);
    loop {
        pieces.push(match bytes.next()? {
            0xff => return Some(pieces),
            0xfe => Piece::Open,
            0xfd => Piece::Close,
            0xfc => Piece::Text("..."),
            0xfb => Piece::Text("_"),
            offset => {
                let is_saved = offset >= first_saved;
                let is_stale =
                    is_saved && live.is_some_and(|it| byte(&it, saved / 8) >> (saved % 8) & 1 == 0);
                saved += usize::from(is_saved);
                Piece::Value { offset, size: bytes.next()?, is_stale }
            }
        });
    }
}

/// What the collector would scan of a frame, with every variable whose address is taken.
fn pointers(
    memory: &dyn Memory,
    function: Function<'_>,
    pc: u64,
    frame_bytes: u64,
    arguments: i64,
) -> Option<Vec<i64>> {
    let index = function.pc_data(STACK_MAP_INDEX, pc).unwrap_or(0) as u64;
    let map = |data: usize| {
        let start = function.data(data)?;
        let header = memory.array::<8>(start)?;
        let (count, bits) = (u64::from(uint32(&header, 0)), uint32(&header, 4) as usize);
        let length = bits.div_ceil(8) as u64;
        let bytes = memory
            .bytes(start.wrapping_add(8 + index * length), length, MAX_MAP_BYTES)
            .filter(|_| index < count || bits == 0)?;
        Some((
            bits as i64,
            (0..bits).filter(move |it| bytes[it / 8] >> (it % 8) & 1 != 0).map(|it| 8 * it as i64),
        ))
    };
    // Two words lie between the locals and the arguments: a frame pointer and a return address.
    let locals_end = arguments - 2 * WORD as i64;
    let mut offsets = Vec::new();
    if frame_bytes > 2 * WORD {
        let (bits, live) = map(LOCAL_MAPS)?;
        offsets.extend(live.map(|it| locals_end - 8 * bits + it));
    }
    if function.argument_bytes() != 0 {
        offsets.extend(map(ARGUMENT_MAPS)?.1.map(|it| arguments + it));
    }
    if let Some(objects) = function.data(STACK_OBJECTS) {
        let records = memory.bytes(
            objects.wrapping_add(WORD),
            memory.word(objects)?.checked_mul(16)?,
            MAX_MAP_BYTES,
        )?;
        for record in records.chunks(16) {
            let (offset, pointer_bytes) =
                (i64::from(uint32(record, 0) as i32), uint32(record, 8).min(uint32(record, 4)));
            let start = if offset < 0 { locals_end + offset } else { arguments + offset };
            offsets.extend(
                (start..start + i64::from(pointer_bytes)).step_by(8).take(MAX_MAP_BYTES as usize),
            );
            (offsets.len() as u64 <= MAX_MAP_BYTES).then_some(())?;
        }
    }
    Some(offsets)
}
