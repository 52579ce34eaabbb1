//! A copy of the parts of the heap that can hold pointers, and of all that points into it.

mod finalizers;
mod scheduler;

use foldhash::HashMap;

use crate::goroutines::Goroutines;
use crate::memory::{Batch, Memory, byte, word, words};
use crate::runtime::{MAX_SEGMENT_BYTES, Runtime};
use crate::target::Target;

const PAGE: u64 = 8192;
const IN_USE: u8 = 1;
const MAX_SPANS: u64 = 1 << 24;
const MAX_COPIED_BYTES: u64 = 16 << 30;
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
    /// The channels that timers will send on, if no thread is at work and no timer will do more.
    pub timers: Option<Vec<u64>>,
}

impl Heap {
    pub fn copy(
        target: &Target,
        runtime: &Runtime,
        goroutines: &Goroutines,
    ) -> Result<Self, &'static str> {
        let (memory, module) = (&*target.memory, &runtime.module);
        if goroutines.unread > 0 || !goroutines.roots.iter().all(|it| it.is_whole) {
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
        let processors = heap.processors(memory, runtime, &variables);
        heap.clear_caches(runtime, &processors);
        heap.add_queues(memory, runtime, &variables).ok_or(UNREADABLE)?;
        heap.add_specials(memory, runtime).ok_or(UNREADABLE)?;
        let are_idle = heap.add_threads(target, runtime, goroutines, &variables);
        heap.timers = scheduler::timers(memory, runtime, &processors).filter(|_| are_idle);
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
            timers: None,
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

    fn span_at(&self, address: u64) -> Option<&Span> {
        Some(&self.spans[*self.by_page.get(&(address / PAGE))? as usize])
    }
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
