//! What finalizers, cleanups and the like keep alive, from their records outside the heap.

use foldhash::HashSet;

use super::{Heap, PAGE};
use crate::memory::{Batch, Memory, uint32, word, words};
use crate::runtime::Runtime;

/// The lists of all such records together, of which a made-up one has no end.
const MAX_RECORDS: usize = 1 << 22;
/// What is scanned of one.
const SPECIAL_BYTES: u64 = 64;

impl Heap {
    /// An object with a finalizer, a cleanup, a weak pointer or a pin can come back to life.
    pub(super) fn add_specials(&mut self, memory: &dyn Memory, runtime: &Runtime) -> Option<()> {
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
    pub(super) fn add_queues(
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
                if uint32(&head, count) > 0 {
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
