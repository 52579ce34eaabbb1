//! What the scheduler's processors and threads keep alive, and what its timers will do.

use std::ops::Range;

use super::Heap;
use crate::goroutines::Goroutines;
use crate::memory::{Memory, byte, uint32, word, words};
use crate::runtime::{Runtime, Site};
use crate::stack::{Frame, Sites, Stack, Start};
use crate::target::{Target, Thread};

const MAX_PROCESSORS: u64 = 4096;
const MAX_THREAD_LISTS: usize = 4096;
const MAX_THREADS: usize = 1 << 16;
const MAX_TIMERS: u64 = 1 << 16;
/// What is scanned of a thread's own stack.
const THREAD_STACK_BYTES: u64 = 64 << 10;

impl Heap {
    /// The variable `allp` lists them. Each has a buffer that begins with two pointers into itself.
    pub(super) fn processors(
        &self,
        memory: &dyn Memory,
        runtime: &Runtime,
        variables: &[u64],
    ) -> Vec<u64> {
        let Some(layout) = &runtime.layout.p else { return Vec::new() };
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
        variables.windows(3).find_map(list).unwrap_or_default()
    }

    /// A processor is full of stale pointers, in caches and in the buffer of the write barrier. Only
    /// its timers keep anything alive.
    pub(super) fn clear_caches(&mut self, runtime: &Runtime, processors: &[u64]) {
        let Some(layout) = &runtime.layout.p else { return };
        for &p in processors {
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

    /// Adds what the threads hold, and says whether all of them sleep in the scheduler.
    pub(super) fn add_threads(
        &mut self,
        target: &Target,
        runtime: &Runtime,
        goroutines: &Goroutines,
        variables: &[u64],
    ) -> bool {
        let (memory, mut sites, mut are_idle) = (&*target.memory, Sites::default(), true);
        let stacks = self.thread_stacks(memory, runtime, variables).unwrap_or_default();
        for thread in target.threads.iter().flatten() {
            // Go keeps no value in a register across a call.
            self.registers.extend(thread.registers.iter().filter(|_| thread.call.is_none()));
            // A thread can be running a timer, or a signal's handler, on a stack that is no goroutine's.
            let next =
                goroutines.stacks.get(goroutines.stacks.partition_point(|it| it.end <= thread.sp));
            let bytes = stack_bytes(memory, thread.sp..next.map_or(u64::MAX, |it| it.start));
            let end = end_in_scheduler(memory, runtime, &mut sites, thread, &bytes);
            are_idle &= end.is_some() && thread.call.is_some();
            let in_handler = stacks.iter().find(|[_, it]| it.contains(&thread.sp));
            let end = end.or(in_handler.map(|_| 0));
            self.roots.extend(words(&bytes).take(end.unwrap_or(usize::MAX) / 8));
            if let Some([own, signals]) = in_handler {
                // The kernel has saved the registers there, among them where it was on its own stack.
                let saved = stack_bytes(memory, thread.sp..signals.end);
                let start = words(&saved).filter(|it| own.contains(it)).min().unwrap_or(own.end);
                self.registers.extend(words(&saved));
                self.roots.extend(words(&stack_bytes(memory, start..own.end)));
            }
        }
        are_idle
    }

    /// Each thread's own stack, and its stack for signals. The variable `allm` begins their list.
    fn thread_stacks(
        &self,
        memory: &dyn Memory,
        runtime: &Runtime,
        variables: &[u64],
    ) -> Option<Vec<[Range<u64>; 2]>> {
        let (layout, g) = (runtime.layout.m.as_ref()?, &runtime.layout.g);
        let field = |address: u64, offset: usize| memory.word(address.wrapping_add(offset as u64));
        let stack = |m: u64, offset: usize| {
            let own = field(m, offset).filter(|&it| field(it, g.m) == Some(m))?;
            Some(field(own, g.stack)?..field(own, g.stack + 8)?)
        };
        let list = |&first: &u64| {
            let all =
                std::iter::successors(Some(first), |&it| field(it, layout.next)).take(MAX_THREADS);
            Vec::from_iter(all.map_while(|m| {
                Some([stack(m, layout.g0)?, stack(m, layout.signals).unwrap_or(0..0)])
            }))
        };
        let has_its_size = |&&it: &&u64| {
            self.span_at(it).is_some_and(|it| it.object_bytes / layout.size.max(1) == 1)
        };
        variables.iter().filter(has_its_size).take(MAX_THREAD_LISTS).map(list).max_by_key(Vec::len)
    }
}

/// As much of the start of a range as can be read.
fn stack_bytes(memory: &dyn Memory, range: Range<u64>) -> Vec<u8> {
    let end = range.end.min(range.start.saturating_add(THREAD_STACK_BYTES));
    let parts = (range.start & !7..end).step_by(256).map_while(|it| memory.array::<256>(it));
    Vec::from_iter(parts).into_flattened()
}

/// Where a thread's stack ends, if its frames lead to the scheduler.
fn end_in_scheduler(
    memory: &dyn Memory,
    runtime: &Runtime,
    sites: &mut Sites,
    thread: &Thread,
    bytes: &[u8],
) -> Option<usize> {
    let start = Start { pc: thread.pc, sp: thread.sp, link: thread.link, is_interrupted: true };
    let stack = Stack::unwind(memory, runtime, sites, start, bytes);
    let is_first = |it: &&Frame| {
        matches!(sites[it.site].name(), "runtime.mcall" | "runtime.mstart" | "runtime.morestack")
    };
    stack.frames.last().filter(is_first).map(|it| it.end)
}

/// The channels that timers will send on, unless some timer will run the program's code. The alarm
/// of `go test` does not count, since all that it does is to end the process.
pub(super) fn timers(
    memory: &dyn Memory,
    runtime: &Runtime,
    processors: &[u64],
) -> Option<Vec<u64>> {
    /// A flag from Go 1.23, and the earlier states of a timer that was stopped.
    const ZOMBIE: u8 = 4;
    const STOPPED: [u32; 3] = [3, 4, 5];
    let (p, layout) = (runtime.layout.p.as_ref()?, runtime.layout.timer.as_ref()?);
    let function = |closure: u64| {
        let site = Site::at(
            memory,
            &runtime.symbols,
            runtime.module.has_start_lines,
            memory.word(closure)?,
            true,
        )?;
        Some(site.name().to_owned())
    };
    let mut channels = Vec::new();
    for &processor in processors {
        let list = memory.array::<16>(
            processor.wrapping_add(p.timers.start + layout.heap.unwrap_or(0) as u64),
        )?;
        let words_each = if layout.heap.is_some() { 2 } else { 1 };
        let entries = memory.bytes(
            word(&list, 0),
            word(&list, 8).checked_mul(8 * words_each)?,
            16 * MAX_TIMERS,
        )?;
        for address in words(&entries).step_by(words_each as usize) {
            let timer = memory.bytes(address, layout.size as u64, u64::MAX)?;
            let is_stopped = match layout.heap {
                Some(_) => byte(&timer, layout.state) & ZOMBIE != 0,
                None => STOPPED.contains(&uint32(&timer, layout.state)),
            };
            let argument = word(&timer, layout.argument);
            match function(word(&timer, layout.function))?.as_str() {
                _ if is_stopped => {}
                "time.sendTime" => channels.push(argument),
                "time.goFunc" if function(argument)?.starts_with("testing.(*M).startAlarm") => {}
                name if name.starts_with("runtime.") && name.contains("scaveng") => {}
                _ => return None,
            }
        }
    }
    (!processors.is_empty()).then_some(channels)
}
