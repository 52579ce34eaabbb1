//! Reads every goroutine, in batches, and again if it has moved meanwhile.

use std::ops::Range;
use std::sync::Arc;

use gdump_parse::Awaited;

use crate::Error;
use crate::labels::Labels;
use crate::memory::{Batch, Memory, byte, uint32, word, words};
use crate::runtime::{Layout, Runtime};
use crate::stack::{SiteId, Sites, Stack, Start};
use crate::status::Status;
use crate::target::Target;
use crate::waits::{Waits, Waker};

const BATCH_GOROUTINES: usize = 2048;
const BATCH_BYTES: usize = 16 << 20;
/// Of a larger stack, only the innermost frames are read.
const MAX_STACK_BYTES: u64 = 64 << 20;
/// Stacks that are made up could overlap, and so be read without end.
const MAX_TOTAL_BYTES: u64 = 32 << 30;
/// A goroutine that has moved this many times is running.
const ATTEMPTS: usize = 3;
const MAX_DEFERS: usize = 1 << 16;

#[derive(Debug)]
pub(crate) struct Goroutine {
    pub address: u64,
    pub id: u64,
    pub parent: u64,
    pub status: Status,
    pub state: Arc<str>,
    pub wait_since: i64,
    pub is_locked: bool,
    /// Whether it is one of the runtime's, which a traceback leaves out.
    pub is_system: bool,
    pub is_proved: bool,
    pub bubble: Option<u64>,
    pub labels: Option<Arc<str>>,
    pub created_by: Option<SiteId>,
    /// These index the lists of [`Goroutines`]. There are no frames if it was running.
    pub frames: Range<usize>,
    pub first_argument: usize,
    pub has_all_frames: bool,
    awaited: Range<usize>,
}

/// What the proof needs of a goroutine.
#[derive(Debug, Default)]
pub(crate) struct Roots {
    pub pointers: Vec<u64>,
    pub sudogs: Vec<u64>,
    pub waker: Waker,
    /// Whether the pointers are all that its stack has.
    pub is_whole: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Goroutines {
    /// In the runtime's order, but that one which was read again comes at the end of its batch.
    pub all: Vec<Goroutine>,
    /// How many of the runtime's list could not be read at all.
    pub unread: usize,
    /// One for each, if memory stands still.
    pub roots: Vec<Roots>,
    /// Their stacks, ascending, if memory stands still.
    pub stacks: Vec<Range<u64>>,
    pub sites: Sites,
    pub frames: Vec<SiteId>,
    pub arguments: Vec<u64>,
    awaited: Vec<Awaited>,
    /// Indexes into `all`, by ascending id.
    by_id: Vec<usize>,
    pub now: i64,
}

/// The parts of a `g` that change when it runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Position {
    id: u64,
    status: Status,
    reason: u8,
    start: Option<Start>,
    top: u64,
    waiting: u64,
}

struct Reader<'a> {
    target: &'a Target,
    runtime: &'a Runtime,
    read: Goroutines,
    waits: Waits<'a>,
    labels: Labels,
    bytes_left: u64,
}

impl Goroutines {
    pub fn read(target: &Target, runtime: &Runtime) -> Result<Self, Error> {
        let addresses = runtime
            .goroutines(&*target.memory)
            .ok_or(Error::NotUnderstood("its list of goroutines"))?;
        let (waits, labels) = (Waits::new(target, runtime), Labels::default());
        let mut reader = Reader {
            target,
            runtime,
            read: Self::default(),
            waits,
            labels,
            bytes_left: MAX_TOTAL_BYTES,
        };
        for batch in addresses.chunks(BATCH_GOROUTINES) {
            let mut moved = batch.to_vec();
            for attempt in 1..=ATTEMPTS {
                moved = reader.batch(&moved, attempt == ATTEMPTS)?;
            }
        }
        let mut read = reader.read;
        if read.all.iter().all(|it| it.is_system) {
            return Err(Error::NotUnderstood("none of its goroutines could be read"));
        }
        // A core has no clock, but the latest collection has stamped the newest waits.
        read.now = target.now.or(read.all.iter().map(|it| it.wait_since).max()).unwrap_or(0);
        read.stacks.sort_unstable_by_key(|it| it.start);
        read.by_id = (0..read.all.len()).collect();
        read.by_id.sort_unstable_by_key(|&it| read.all[it].id);
        Ok(read)
    }

    pub fn awaited_by(&self, id: u64) -> &[Awaited] {
        let found = self.by_id.binary_search_by_key(&id, |&it| self.all[it].id);
        found.map_or(&[], |at| &self.awaited[self.all[self.by_id[at]].awaited.clone()])
    }
}

impl Position {
    /// `None` for a `g` that is not in use.
    fn of(g: &[u8], layout: &Layout, target: &Target) -> Option<Self> {
        let field = |offset| word(g, offset);
        let status = Status::of(uint32(g, layout.g.status))?;
        let bounds = field(layout.g.stack)..field(layout.g.stack + 8);
        let link = layout.g.sched_link.map_or(0, field);
        let saved = |pc, sp| Start { pc: field(pc), sp: field(sp), link, is_interrupted: false };
        let thread = target
            .threads
            .iter()
            .flatten()
            .filter(|_| status == Status::Running)
            .find(|it| bounds.contains(&it.sp));
        let start = match (status, thread) {
            (Status::Running, _) if !target.is_still() => None,
            _ if field(layout.g.syscall_sp) != 0 => {
                Some(saved(layout.g.syscall_pc, layout.g.syscall_sp))
            }
            (_, Some(it)) => {
                Some(Start { pc: it.pc, sp: it.sp, link: it.link, is_interrupted: true })
            }
            // Its thread is on another stack, and only the call that reads the clock notes where it left this one.
            (Status::Running, None) => layout.m.as_ref().and_then(|m| {
                let of_thread = |offset: usize| {
                    target.memory.word(field(layout.g.m).wrapping_add(offset as u64))
                };
                Some(Start {
                    pc: of_thread(m.vdso_pc)?,
                    sp: of_thread(m.vdso_sp)?,
                    link,
                    is_interrupted: false,
                })
            }),
            _ => Some(saved(layout.g.sched_pc, layout.g.sched_sp)),
        };
        let (id, reason, waiting) =
            (field(layout.g.id), byte(g, layout.g.wait_reason), field(layout.g.waiting));
        let start = start.filter(|it| bounds.contains(&it.sp));
        (id != 0).then_some(Self { id, status, reason, start, top: bounds.end, waiting })
    }

    fn stack(&self) -> (u64, usize) {
        self.start.map_or((0, 0), |it| (it.sp, (self.top - it.sp).min(MAX_STACK_BYTES) as usize))
    }
}

impl Reader<'_> {
    /// Reads some goroutines, and returns those that have moved meanwhile.
    fn batch(&mut self, addresses: &[u64], is_last_attempt: bool) -> Result<Vec<u64>, Error> {
        let (target, layout) = (self.target, &self.runtime.layout);
        let (memory, mut moved) = (&*target.memory, Vec::new());
        let g_ranges: Vec<(u64, usize)> = addresses.iter().map(|&it| (it, layout.g.size)).collect();
        let gs = Batch::read(memory, &g_ranges);
        self.read.unread += (0..addresses.len()).filter(|&it| gs.get(it).is_none()).count();
        let position = |gs: &Batch, index: usize| Position::of(gs.get(index)?, layout, target);
        let positions: Vec<Option<Position>> =
            (0..addresses.len()).map(|it| position(&gs, it)).collect();
        let ranges: Vec<(u64, usize)> =
            positions.iter().map(|it| it.map_or((0, 0), |it| it.stack())).collect();
        let mut first = 0;
        while first < ranges.len() {
            let part = first..first + fitting(&ranges[first..]);
            let total: usize = ranges[part.clone()].iter().map(|it| it.1).sum();
            self.bytes_left = self
                .bytes_left
                .checked_sub(total as u64)
                .ok_or(Error::NotUnderstood("its stacks are too large"))?;
            let stacks = Batch::read(memory, &ranges[part.clone()]);
            let heads: Vec<u64> =
                positions[part.clone()].iter().map(|it| it.map_or(0, |it| it.waiting)).collect();
            let mut queues = self.waits.queues(&heads);
            // A stack is whole if its goroutine is parked alike before and after, and it reads the same again.
            let again = (!target.is_still()).then(|| {
                (
                    Batch::read(memory, &g_ranges[part.clone()]),
                    Batch::read(memory, &ranges[part.clone()]),
                )
            });
            for (at, index) in part.clone().enumerate() {
                let (Some(g), Some(now)) = (gs.get(index), positions[index]) else { continue };
                let has_moved = again.as_ref().is_some_and(|(gs, again)| {
                    position(gs, at) != Some(now) || again.get(at) != stacks.get(at)
                });
                let bytes = stacks.get(at).filter(|_| !has_moved);
                if !self.add(
                    addresses[index],
                    g,
                    now,
                    bytes,
                    std::mem::take(&mut queues[at]),
                    is_last_attempt || target.is_still(),
                ) {
                    moved.push(addresses[index]);
                }
            }
            first = part.end;
        }
        Ok(moved)
    }

    /// Adds a goroutine, unless it has no stack to show and can be read again.
    fn add(
        &mut self,
        address: u64,
        g: &[u8],
        position: Position,
        bytes: Option<&[u8]>,
        queue: Vec<crate::waits::Sudog>,
        is_final: bool,
    ) -> bool {
        let (memory, runtime, read) = (&*self.target.memory, self.runtime, &mut self.read);
        let layout = &runtime.layout;
        let stack = position
            .start
            .zip(bytes)
            .map(|(start, bytes)| Stack::unwind(memory, runtime, &mut read.sites, start, bytes));
        let is_cut = |stack: &Stack<'_>| stack.bytes.len() as u64 == MAX_STACK_BYTES;
        // Where memory stands still, frames that end early are not torn, and are worth showing.
        let shown = stack.as_ref().filter(|it| {
            it.is_whole || is_cut(it) || (self.target.is_still() && !it.frames.is_empty())
        });
        if shown.is_none() && !is_final {
            return false;
        }
        let status = if shown.is_some() { position.status } else { Status::Running };
        let state = self.waits.state(status, position.reason);
        let (first_frame, first_argument, first_awaited) =
            (read.frames.len(), read.arguments.len(), read.awaited.len());
        let mut roots = Roots::default();
        if let Some(stack) = shown {
            read.frames.extend(stack.frames.iter().map(|it| it.site));
            read.arguments.extend(
                stack.frames.iter().flat_map(|&it| stack.arguments(it, &read.sites[it.site])),
            );
            (roots.waker, roots.sudogs) =
                self.waits.read(address, &state, stack, &read.sites, queue, &mut read.awaited);
        }
        if self.target.is_still() {
            roots.is_whole = match &stack {
                Some(stack)
                    if status == Status::Waiting
                        || status == Status::Leaked
                        || status == Status::Syscall =>
                {
                    stack.add_pointers(&read.sites, &mut roots.pointers);
                    !is_cut(stack) && add_defers(memory, layout, g, &mut roots.pointers).is_some()
                }
                Some(stack) if !is_cut(stack) => {
                    roots.pointers.extend(words(stack.bytes));
                    true
                }
                _ => {
                    let (bottom, top) = (word(g, layout.g.stack), position.top);
                    let all = memory
                        .bytes(bottom, top.saturating_sub(bottom), MAX_STACK_BYTES)
                        .filter(|_| self.bytes_left >= MAX_STACK_BYTES);
                    self.bytes_left -= all.as_ref().map_or(0, Vec::len) as u64;
                    all.map(|it| roots.pointers.extend(words(&it))).is_some()
                }
            };
            read.roots.push(roots);
            read.stacks.push(word(g, layout.g.stack)..position.top);
        }

        let entry = read.sites.at(memory, runtime, word(g, layout.g.start_pc), true);
        let is_system = entry.is_some_and(|it| is_system(read.sites[it].name(), &state));
        let bubble =
            layout.g.bubble.map(|it| word(g, it)).filter(|&it| it != 0).zip(layout.bubble_id);
        let is_parked = !matches!(status, Status::Running | Status::Runnable);
        read.all.push(Goroutine {
            address,
            id: position.id,
            parent: layout.g.parent.map_or(0, |it| word(g, it)),
            status,
            state,
            wait_since: if is_parked { word(g, layout.g.wait_since) as i64 } else { 0 },
            is_locked: word(g, layout.g.locked_thread) != 0,
            is_system,
            is_proved: false,
            bubble: bubble.and_then(|(bubble, id)| memory.word(bubble.wrapping_add(id as u64))),
            labels: self.labels.at(memory, &runtime.types, word(g, layout.g.labels)),
            created_by: read.sites.at(memory, runtime, word(g, layout.g.go_pc), false),
            frames: first_frame..read.frames.len(),
            first_argument,
            has_all_frames: shown.is_none_or(|it| it.is_whole),
            awaited: first_awaited..read.awaited.len(),
        });
        true
    }
}

/// How many of the first ranges make one batch. It is at least one.
fn fitting(ranges: &[(u64, usize)]) -> usize {
    let mut bytes = 0;
    let is_over = |range: &(u64, usize)| {
        bytes += range.1;
        bytes > BATCH_BYTES
    };
    ranges.iter().position(is_over).unwrap_or(ranges.len()).max(1)
}

/// The records of pending deferred calls can lie in a frame, and are in no table of its pointers.
fn add_defers(
    memory: &dyn Memory,
    layout: &Layout,
    g: &[u8],
    pointers: &mut Vec<u64>,
) -> Option<()> {
    let mut next = word(g, layout.g.defer);
    for _ in 0..MAX_DEFERS {
        if next == 0 {
            return Some(());
        }
        let defer = layout.defer.as_ref()?;
        let record = memory.bytes(next, defer.size as u64, u64::MAX)?;
        pointers.extend(words(&record));
        next = word(&record, defer.link);
    }
    None
}

/// A goroutine that the runtime has started for itself, unless it is running the program's code.
fn is_system(entry: &str, state: &str) -> bool {
    match entry {
        "runtime.main" | "runtime.corostart" => false,
        "runtime.runfinq" | "runtime.runFinalizers" | "runtime.runCleanups" => {
            ["finalizer wait", "cleanup wait", "runnable"].contains(&state)
        }
        _ => entry.starts_with("runtime."),
    }
}
