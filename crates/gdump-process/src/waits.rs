//! What a parked goroutine waits on: its channels, its semaphore or its file.

use std::sync::Arc;

use foldhash::HashMap;
use gdump_parse::{Awaited, Channel};

use crate::memory::{Batch, word};
use crate::runtime::Runtime;
use crate::stack::{Sites, Stack};
use crate::status::Status;
use crate::target::Target;

/// `reflect.Select` allows this many cases.
const MAX_CASES: usize = 1 << 16;
/// The cases of all selects together, of which a made-up list has no end.
const MAX_SUDOGS: usize = 1 << 25;
const MAX_PATH_BYTES: u64 = 4096;
/// The stack that lies between where a goroutine says that it has left Go, and the call itself.
const MAX_WRAPPER_BYTES: u64 = 256;
const OPENAT: u64 = 257;

/// What has to be reachable for a goroutine ever to wake.
#[derive(Debug, Default)]
pub(crate) enum Waker {
    /// A timer, the network or something that is not known.
    #[default]
    Anything,
    /// One of the objects at these addresses. With none, it never wakes.
    OneOf(Vec<u64>),
}

/// A goroutine's entry in one queue.
#[derive(Debug)]
pub(crate) struct Sudog {
    address: u64,
    g: u64,
    element: u64,
    channel_address: u64,
    channel: Option<Channel>,
}

pub(crate) struct Waits<'a> {
    target: &'a Target,
    runtime: &'a Runtime,
    /// For running, runnable, in a system call, and waiting for no reason that is known.
    plain_states: [Arc<str>; 4],
    type_names: HashMap<u64, Arc<str>>,
    sudogs_left: usize,
}

impl<'a> Waits<'a> {
    pub fn new(target: &'a Target, runtime: &'a Runtime) -> Self {
        let plain_states = ["running", "runnable", "syscall", "waiting"].map(Arc::from);
        Self {
            target,
            runtime,
            plain_states,
            type_names: HashMap::default(),
            sudogs_left: MAX_SUDOGS,
        }
    }

    pub fn state(&self, status: Status, reason: u8) -> Arc<str> {
        let [running, runnable, syscall, waiting] = &self.plain_states;
        Arc::clone(match status {
            Status::Running => running,
            Status::Runnable => runnable,
            Status::Syscall => syscall,
            _ => self
                .runtime
                .wait_reasons
                .get(usize::from(reason))
                .filter(|it| !it.is_empty())
                .unwrap_or(waiting),
        })
    }

    /// For each first entry, the whole list. One that could not be read to its end is empty.
    pub fn queues(&mut self, heads: &[u64]) -> Vec<Vec<Sudog>> {
        let (memory, layout) = (&*self.target.memory, &self.runtime.layout);
        let mut queues: Vec<Vec<Sudog>> = heads.iter().map(|_| Vec::new()).collect();
        let mut next: Vec<(usize, u64)> =
            heads.iter().copied().enumerate().filter(|it| it.1 != 0).collect();
        for _ in 0..MAX_CASES {
            if next.is_empty() || next.len() > self.sudogs_left {
                break;
            }
            self.sudogs_left -= next.len();
            let sudogs = Batch::read(
                memory,
                &Vec::from_iter(next.iter().map(|it| (it.1, layout.sudog.size))),
            );
            let channel_of = |at: usize| {
                (sudogs.get(at).map_or(0, |it| word(it, layout.sudog.channel)), layout.channel.size)
            };
            let channels = Batch::read(memory, &Vec::from_iter((0..next.len()).map(channel_of)));
            for (at, (index, address)) in std::mem::take(&mut next).into_iter().enumerate() {
                // A list that comes back to its start has no end.
                let Some(bytes) = sudogs
                    .get(at)
                    .filter(|_| queues[index].first().is_none_or(|it| it.address != address))
                else {
                    queues[index].clear();
                    continue;
                };
                let channel = channels.get(at).map(|it| self.channel(channel_of(at).0, it));
                queues[index].push(Sudog { channel, ..self.sudog(address, bytes) });
                next.extend(
                    Some((index, word(bytes, layout.sudog.next_case))).filter(|it| it.1 != 0),
                );
            }
        }
        next.into_iter().for_each(|(index, _)| queues[index].clear());
        queues
    }

    fn sudog(&self, address: u64, bytes: &[u8]) -> Sudog {
        let layout = &self.runtime.layout.sudog;
        let (g, element, channel_address) =
            (word(bytes, layout.g), word(bytes, layout.element), word(bytes, layout.channel));
        Sudog { address, g, element, channel_address, channel: None }
    }

    fn channel(&mut self, address: u64, bytes: &[u8]) -> Channel {
        let (memory, runtime) = (&*self.target.memory, self.runtime);
        let layout = &runtime.layout.channel;
        let element = self.type_names.entry(word(bytes, layout.element));
        let element = element.or_insert_with_key(|&it| {
            runtime.types.name_at(memory, it).unwrap_or("?".into()).into()
        });
        let count = |offset| u32::try_from(word(bytes, offset)).unwrap_or(u32::MAX);
        Channel {
            address,
            length: count(layout.length),
            capacity: count(layout.capacity),
            element: element.clone(),
        }
    }

    /// Adds what the goroutine `g` waits on, and gives its waker and its entries in queues.
    pub fn read(
        &self,
        g: u64,
        state: &str,
        stack: &Stack<'_>,
        sites: &Sites,
        mut queue: Vec<Sudog>,
        awaited: &mut Vec<Awaited>,
    ) -> (Waker, Vec<u64>) {
        // One that has been woken keeps its entries until it runs.
        let is_parked =
            stack.frames.first().is_some_and(|it| sites[it.site].name() == "runtime.gopark");
        if state == "runnable" || state == "running" || !(is_parked || state == "syscall") {
            return (Waker::Anything, Vec::new());
        }
        if queue.iter().any(|it| it.g != g) {
            queue.clear();
        }
        let is_on_semaphore =
            state == "semacquire" || (state.starts_with("sync.") && state != "sync.Cond.Wait");
        if queue.is_empty() && (is_on_semaphore || state == "sync.Cond.Wait") {
            queue.extend(self.sudog_on_stack(g, stack, sites));
        }
        let sudogs: Vec<u64> = queue.iter().map(|it| it.address).collect();
        let waker = match (state, &queue[..]) {
            ("select (no cases)" | "chan send (nil chan)" | "chan receive (nil chan)", _) => {
                Some(Vec::new())
            }
            ("IO wait", _) => {
                awaited.extend(
                    self.polled(g, stack, sites)
                        .map(|it| Awaited::File(self.target.files.describe(it))),
                );
                None
            }
            ("syscall", _) => {
                awaited.extend(self.in_system_call(stack).map(Awaited::File));
                None
            }
            // A Cond's list of waiters points to the entry, so whoever has the Cond has that.
            ("sync.Cond.Wait", [only]) => Some(vec![only.address]),
            (_, [only]) if is_on_semaphore && only.element != 0 => {
                awaited.extend(
                    semaphore_offset(stack, sites)
                        .map(|it| Awaited::Sync(only.element.wrapping_sub(it))),
                );
                Some(vec![only.element])
            }
            (_, [_, ..]) if queue.iter().all(|it| it.channel.is_some()) => {
                let addresses = queue.iter().map(|it| it.channel_address).collect();
                awaited.extend(queue.into_iter().filter_map(|it| it.channel).map(Awaited::Channel));
                Some(addresses)
            }
            _ => None,
        };
        // In a synctest bubble, time itself can wake it.
        (
            waker
                .filter(|_| !state.contains("durable") && !state.contains("synctest"))
                .map_or(Waker::Anything, Waker::OneOf),
            sudogs,
        )
    }

    /// Before Go 1.26, only the frame that waits for a semaphore has its entry.
    fn sudog_on_stack(&self, g: u64, stack: &Stack<'_>, sites: &Sites) -> Option<Sudog> {
        let (memory, layout) = (&*self.target.memory, &self.runtime.layout.sudog);
        let mut live = Vec::new();
        stack.add_pointers_of(sites, 0..4, &mut live);
        let is_its_own =
            |&it: &u64| it != g && memory.word(it.wrapping_add(layout.g as u64)) == Some(g);
        let address = live.into_iter().find(is_its_own)?;
        Some(self.sudog(address, &memory.bytes(address, layout.size as u64, u64::MAX)?))
    }

    /// The descriptor of the poller's record that has the goroutine as its reader or writer.
    fn polled(&self, g: u64, stack: &Stack<'_>, sites: &Sites) -> Option<u64> {
        let (memory, layout) = (&*self.target.memory, self.runtime.layout.poll.as_ref()?);
        let size = layout.descriptor.max(layout.reader).max(layout.writer) as u64 + 8;
        let waiting =
            stack.frames.iter().find(|it| sites[it.site].name().ends_with("runtime_pollWait"))?;
        [stack.argument(*waiting, 0)].into_iter().chain(stack.innermost_words(sites)).find_map(
            |address| {
                let record = memory.bytes(address, size, 4096)?;
                let has_it = word(&record, layout.reader) == g || word(&record, layout.writer) == g;
                has_it
                    .then(|| word(&record, layout.descriptor))
                    .filter(|&it| i32::try_from(it).is_ok())
            },
        )
    }

    fn in_system_call(&self, stack: &Stack<'_>) -> Option<Arc<str>> {
        let calls = self.target.files.system_calls();
        let below = calls[..calls.partition_point(|it| it.sp <= stack.sp)].last();
        let call = below.filter(|it| stack.sp - it.sp <= MAX_WRAPPER_BYTES)?;
        let [first, second] = call.arguments;
        // The reads and writes of all kinds, ioctl, connect, accept4, fcntl, flock, the syncs and getdents64.
        if matches!(call.number, 0 | 1 | 16..=20 | 40 | 42 | 44..=47 | 72..=75 | 217 | 275 | 288) {
            return i32::try_from(first).is_ok().then(|| self.target.files.describe(first));
        }
        // The path is text from the heap, so it is shown only if the file system has such a pipe.
        let bytes = (0..MAX_PATH_BYTES)
            .map_while(|it| self.target.memory.array::<1>(second.wrapping_add(it)));
        let path = (call.number == OPENAT)
            .then(|| String::from_utf8(bytes.map(|[it]| it).take_while(|&it| it != 0).collect()))?
            .ok()?;
        self.target.files.fifo(&path)
    }
}

/// Where in the lock or WaitGroup the semaphore is that the stack waits for.
fn semaphore_offset(stack: &Stack<'_>, sites: &Sites) -> Option<u64> {
    let mut calls = stack.frames.iter().take(8).flat_map(|it| &sites[it.site].calls);
    calls.find_map(|call| match call.name.trim_start_matches("internal/") {
        "sync.(*Mutex).lockSlow" => Some(4),
        "sync.(*RWMutex).Lock" | "sync.(*WaitGroup).Wait" => Some(8),
        "sync.(*RWMutex).RLock" => Some(12),
        _ => None,
    })
}
