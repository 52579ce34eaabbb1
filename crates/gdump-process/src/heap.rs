//! A copy of the parts of the heap that can hold pointers, and of all that points into it.

use foldhash::{HashMap, HashSet};

use crate::goroutines::Goroutines;
use crate::memory::{Batch, Memory, byte, half, word, words};
use crate::runtime::{MAX_SEGMENT_BYTES, Runtime};
use crate::stack::{Frame, Sites, Stack, Start};
use crate::target::{Target, Thread};

const PAGE: u64 = 8192;
const IN_USE: u8 = 1;
const MAX_SPANS: u64 = 1 << 24;
const MAX_COPIED_BYTES: u64 = 16 << 30;
/// The lists of finalizers and the like together, of which a made-up one has no end.
const MAX_RECORDS: usize = 1 << 22;
/// What is scanned of such a record, and of a thread's own stack.
const SPECIAL_BYTES: u64 = 64;
const THREAD_STACK_BYTES: u64 = 64 << 10;
const MAX_PROCESSORS: u64 = 4096;
const SPANS_AT_ONCE: usize = 1024;
const VARIABLES_AT_ONCE: usize = 256 << 10;

const UNREADABLE: &str = "a part of its heap could not be read";

/// Pages that hold objects of one size.
#[derive(Debug)]
pub(crate) struct Span {
    pub start: u64,
    pub length: u64,
    pub object_bytes: u64,
    /// The index of its first object among all.
    pub first_object: usize,
    has_pointers: bool,
    specials: u64,
    /// Which batch has its bytes, and as which of its ranges.
    copy: (usize, usize),
}

#[derive(Debug)]
pub(crate) struct Heap {
    /// Ascending.
    spans: Vec<Span>,
    /// The index of the span that has each page.
    by_page: HashMap<u64, u32>,
    copies: Vec<Batch>,
    pub objects: usize,
    /// The variables, and what the runtime keeps outside the heap.
    pub roots: Vec<u64>,
    /// The registers of the threads that are at work.
    pub registers: Vec<u64>,
}

impl Heap {
    pub fn copy(
        target: &Target,
        runtime: &Runtime,
        goroutines: &Goroutines,
    ) -> Result<Self, &'static str> {
        let (memory, module) = (&*target.memory, &runtime.module);
        if !goroutines.roots.iter().all(|it| it.is_whole) {
            return Err("one of its stacks could not be read whole");
        }
        let next = runtime
            .layout
            .next_module
            .and_then(|it| memory.word(module.address.wrapping_add(it as u64)));
        if next.is_some_and(|it| it != 0) {
            return Err("it has loaded a plugin, whose variables gdump does not read");
        }
        let variables = variables(memory, runtime).ok_or(UNREADABLE)?;
        let spans = find_spans(memory, runtime, &variables, goroutines.all[0].address)
            .ok_or("its heap is not laid out as gdump expects")?;
        let mut heap = Self::index(spans).ok_or("its heap is too large to copy")?;
        for (batch, spans) in heap.spans.chunks_mut(SPANS_AT_ONCE).enumerate() {
            let range =
                |it: &Span| if it.has_pointers { (it.start, it.length as usize) } else { (0, 0) };
            let copy = Batch::read(memory, &Vec::from_iter(spans.iter().map(range)));
            for (index, span) in spans.iter_mut().enumerate() {
                span.copy = (batch, index);
                (!span.has_pointers || copy.get(index).is_some())
                    .then_some(())
                    .ok_or(UNREADABLE)?;
            }
            heap.copies.push(copy);
        }
        for range in [&module.data, &module.bss] {
            heap.roots.extend(
                words(&module.bytes(memory, range).ok_or(UNREADABLE)?).filter(|&it| it != 0),
            );
        }
        heap.clear_caches(memory, runtime, &variables);
        heap.add_queues(memory, runtime, &variables).ok_or(UNREADABLE)?;
        heap.add_specials(memory, runtime).ok_or(UNREADABLE)?;
        let mut sites = Sites::default();
        for thread in target.threads.iter().flatten() {
            // Go keeps no value in a register across a call.
            heap.registers.extend(thread.registers.iter().filter(|_| thread.call.is_none()));
            // A thread can be running a timer, or a signal's handler, on a stack that is no goroutine's.
            let next =
                goroutines.stacks.get(goroutines.stacks.partition_point(|it| it.end <= thread.sp));
            heap.roots.extend(own_stack(
                memory,
                runtime,
                &mut sites,
                thread,
                next.map_or(u64::MAX, |it| it.start),
            ));
        }
        Ok(heap)
    }

    fn index(mut spans: Vec<Span>) -> Option<Self> {
        spans.sort_unstable_by_key(|it| it.start);
        spans.iter().try_fold(0_u64, |sum, it| {
            sum.checked_add(it.length).filter(|&it| it <= 4 * MAX_COPIED_BYTES)
        })?;
        (spans.iter().filter(|it| it.has_pointers).map(|it| it.length).sum::<u64>()
            <= MAX_COPIED_BYTES)
            .then_some(())?;
        let (mut by_page, mut objects) = (HashMap::default(), 0);
        for (index, span) in (0..).zip(&mut spans) {
            by_page.extend((0..span.length / PAGE).map(|page| (span.start / PAGE + page, index)));
            span.first_object = objects;
            objects += span.length.div_ceil(span.object_bytes) as usize;
        }
        Some(Self {
            spans,
            by_page,
            copies: Vec::new(),
            objects,
            roots: Vec::new(),
            registers: Vec::new(),
        })
    }

    /// The object that an address is in: its index, and its bytes if it can hold pointers.
    pub fn object_at(&self, address: u64) -> Option<(usize, &[u8])> {
        let span = self.span_at(address)?;
        let index = ((address - span.start) / span.object_bytes) as usize;
        let bytes =
            self.copies.get(span.copy.0).and_then(|it| it.get(span.copy.1)).unwrap_or_default();
        Some((
            span.first_object + index,
            bytes.chunks(span.object_bytes as usize).nth(index).unwrap_or_default(),
        ))
    }

    /// The runtime's record of a processor is full of stale pointers, in caches and in the buffer of
    /// the write barrier, and only its timers keep anything alive. The variable `allp` lists these
    /// records, and the buffer begins with two pointers into itself.
    fn clear_caches(&mut self, memory: &dyn Memory, runtime: &Runtime, variables: &[u64]) {
        let Some(layout) = &runtime.layout.p else { return };
        let is_p = |&p: &u64| {
            let head = memory.array::<16>(p.wrapping_add(layout.buffer.start));
            let buffer = layout.buffer.start + 1..=layout.buffer.end;
            head.is_some_and(|it| words(&it).all(|it| buffer.contains(&it.wrapping_sub(p))))
        };
        let list = |slice: &[u64]| {
            self.span_at(slice[0]).filter(|_| slice[1] <= slice[2].min(MAX_PROCESSORS))?;
            let all: Vec<u64> = words(&memory.bytes(slice[0], 8 * slice[1], u64::MAX)?).collect();
            all.iter().all(is_p).then_some(all)
        };
        for p in variables.windows(3).find_map(list).unwrap_or_default() {
            let Some((copy, start)) = self.span_at(p).map(|it| (it.copy, (p - it.start) as usize))
            else {
                continue;
            };
            let bytes = self.copies[copy.0].get_mut(copy.1).unwrap_or_default();
            for (offset, byte) in (0..layout.buffer.end).zip(bytes.iter_mut().skip(start)) {
                *byte = if layout.timers.contains(&offset) { *byte } else { 0 };
            }
        }
    }

    fn span_at(&self, address: u64) -> Option<&Span> {
        Some(&self.spans[*self.by_page.get(&(address / PAGE))? as usize])
    }

    /// An object with a finalizer, a cleanup, a weak pointer or a pin can come back to life.
    fn add_specials(&mut self, memory: &dyn Memory, runtime: &Runtime) -> Option<()> {
        let has_wide_offsets = runtime.layout.span.as_ref()?.has_wide_offsets;
        let mut next: Vec<(u64, u64)> =
            self.spans.iter().map(|it| (it.start, it.specials)).collect();
        let mut left = MAX_RECORDS;
        loop {
            next.retain(|it| it.1 != 0);
            if next.is_empty() {
                return Some(());
            }
            left = left.checked_sub(next.len())?;
            let records = Batch::read(
                memory,
                &Vec::from_iter(next.iter().map(|it| (it.1, SPECIAL_BYTES as usize))),
            );
            for (index, (start, special)) in next.iter_mut().enumerate() {
                let record = records.get(index)?;
                let offset =
                    if has_wide_offsets { word(record, 8) } else { word(record, 8) & 0xffff };
                if !self.is_of_the_profiler(record, runtime, has_wide_offsets) {
                    self.roots.extend(words(record).chain([start.wrapping_add(offset)]));
                }
                *special = word(record, 0);
            }
        }
    }

    /// The numbers of the kinds change, but only the record of a sampled allocation points to
    /// something that is neither in the heap nor in the program.
    fn is_of_the_profiler(&self, record: &[u8], runtime: &Runtime, has_wide_offsets: bool) -> bool {
        let first = word(record, if has_wide_offsets { 24 } else { 16 });
        self.is_outside(first, runtime)
    }

    fn is_outside(&self, address: u64, runtime: &Runtime) -> bool {
        address.is_multiple_of(8)
            && (runtime.module.plain_bss.end..1 << 47).contains(&address)
            && !self.by_page.contains_key(&(address / PAGE))
    }

    /// The finalizers and cleanups that are due lie in lists of blocks outside the heap. A variable
    /// points to each list, and only the shape of a block tells which.
    fn add_queues(
        &mut self,
        memory: &dyn Memory,
        runtime: &Runtime,
        variables: &[u64],
    ) -> Option<()> {
        /// A block's size, and where it has its link and its count of at most 128.
        const SHAPES: [(u64, usize, usize); 2] = [(4096, 0, 16), (512, 16, 24)];
        let is_outside = |&it: &u64| self.is_outside(it, runtime);
        let starts: HashSet<u64> =
            variables.iter().copied().filter(is_outside).take(MAX_RECORDS).collect();
        let mut found = Vec::new();
        for (size, link, count) in SHAPES {
            let (mut seen, mut pending) = (starts.clone(), Vec::from_iter(starts.iter().copied()));
            while let Some(address) = pending.pop() {
                let Some(head) = memory.array::<32>(address) else { continue };
                let next = word(&head, link);
                if word(&head, count) > 128 || (next != 0 && !is_outside(&next)) {
                    continue;
                }
                if half(&head, count) > 0 {
                    found.extend(
                        words(&memory.bytes(address, size, size).unwrap_or_default())
                            .skip(count / 8 + 1)
                            .filter(|&it| it != 0),
                    );
                }
                pending.extend(Some(next).filter(|&it| it != 0 && seen.insert(it)));
                (seen.len() < MAX_RECORDS && found.len() < MAX_RECORDS * 8).then_some(())?;
            }
        }
        self.roots.extend(found);
        Some(())
    }
}

/// The words of a thread's own stack. It ends where its frames lead to the scheduler, and at the
/// latest at `limit`, where a goroutine's stack begins.
fn own_stack(
    memory: &dyn Memory,
    runtime: &Runtime,
    sites: &mut Sites,
    thread: &Thread,
    limit: u64,
) -> Vec<u64> {
    let pages =
        (thread.sp & !7..thread.sp.saturating_add(THREAD_STACK_BYTES).min(limit)).step_by(256);
    let parts: Vec<[u8; 256]> = pages.map_while(|it| memory.array(it)).collect();
    let start = Start { pc: thread.pc, sp: thread.sp, link: thread.link, is_interrupted: true };
    let stack = Stack::unwind(memory, runtime, sites, start, parts.as_flattened());
    let is_first =
        |it: &&Frame| matches!(sites[it.site].name(), "runtime.mcall" | "runtime.mstart");
    let end = stack.frames.last().filter(is_first).map_or(usize::MAX, |it| it.end);
    words(stack.bytes).take(end / 8).collect()
}

/// The spans that are in use. The runtime's list of them is the slice among its variables whose
/// elements look like spans, and one of which has the first goroutine.
fn find_spans(
    memory: &dyn Memory,
    runtime: &Runtime,
    variables: &[u64],
    first_g: u64,
) -> Option<Vec<Span>> {
    let layout = runtime.layout.span.as_ref()?;
    let span = |bytes: &[u8]| {
        let (start, length) =
            (word(bytes, layout.start), word(bytes, layout.pages).checked_mul(PAGE)?);
        let is_plausible = start != 0
            && start.is_multiple_of(PAGE)
            && length != 0
            && start.checked_add(length).is_some();
        let has_pointers = byte(bytes, layout.class) & 1 == 0;
        let (object_bytes, specials) = (
            word(bytes, layout.object_bytes).clamp(8, length.max(8)),
            word(bytes, layout.specials),
        );
        is_plausible.then_some(Span {
            start,
            length,
            object_bytes,
            first_object: 0,
            has_pointers,
            specials,
            copy: (0, 0),
        })
    };
    let list = |slice: &[u64]| {
        let &[array, length, capacity] = slice else { return None };
        (array != 0
            && array.is_multiple_of(4096)
            && (2..=capacity).contains(&length)
            && capacity <= MAX_SPANS)
            .then_some(())?;
        let addresses: Vec<u64> =
            words(&memory.bytes(array, 8 * length, MAX_SEGMENT_BYTES)?).collect();
        let mut spans = Vec::new();
        for some in addresses.chunks(16 * SPANS_AT_ONCE) {
            let batch =
                Batch::read(memory, &Vec::from_iter(some.iter().map(|&it| (it, layout.size))));
            for index in 0..some.len() {
                let bytes = batch.get(index)?;
                if byte(bytes, layout.state) == IN_USE {
                    spans.push(span(bytes)?);
                }
            }
        }
        spans.iter().any(|it| (it.start..it.start + it.length).contains(&first_g)).then_some(spans)
    };
    variables.windows(3).find_map(list)
}

/// The variables that began as zero and are so no longer. Some are buffers of many megabytes.
fn variables(memory: &dyn Memory, runtime: &Runtime) -> Option<Vec<u64>> {
    let (mut found, mut part) = (Vec::new(), vec![0; VARIABLES_AT_ONCE]);
    for range in [&runtime.module.plain_bss, &runtime.module.bss] {
        (range.end.checked_sub(range.start)? <= MAX_SEGMENT_BYTES).then_some(())?;
        for start in range.clone().step_by(VARIABLES_AT_ONCE) {
            let part = &mut part[..VARIABLES_AT_ONCE.min((range.end - start) as usize)];
            memory.read(start, part).then_some(())?;
            found.extend(words(part).filter(|&it| it != 0));
        }
    }
    Some(found)
}
