//! The offsets of the runtime's fields that are read, as this binary has them.

use std::ops::Range;

use super::Types;

/// None of the runtime's structs that are read is larger.
const MAX_STRUCT_BYTES: usize = 4096;

#[derive(Debug)]
pub(crate) struct Layout {
    pub g: G,
    pub sudog: Sudog,
    pub channel: Channel,
    /// The rest is missing from a program that has no use for it.
    pub poll: Option<Poll>,
    pub span: Option<Span>,
    pub defer: Option<Defer>,
    pub p: Option<P>,
    pub m: Option<M>,
    pub timer: Option<Timer>,
    pub bubble_id: Option<usize>,
    pub next_module: Option<usize>,
}

#[derive(Debug)]
pub(crate) struct G {
    pub size: usize,
    pub stack: usize,
    pub sched_sp: usize,
    pub sched_pc: usize,
    pub sched_g: usize,
    pub sched_link: Option<usize>,
    pub syscall_sp: usize,
    pub syscall_pc: usize,
    pub status: usize,
    pub id: usize,
    pub wait_since: usize,
    pub wait_reason: usize,
    pub m: usize,
    pub locked_thread: usize,
    pub go_pc: usize,
    pub start_pc: usize,
    pub waiting: usize,
    pub labels: usize,
    pub defer: usize,
    pub parent: Option<usize>,
    pub bubble: Option<usize>,
}

/// A goroutine's place in the queue of a channel or a semaphore.
#[derive(Debug)]
pub(crate) struct Sudog {
    pub size: usize,
    pub g: usize,
    pub element: usize,
    pub channel: usize,
    pub next_case: usize,
}

#[derive(Debug)]
pub(crate) struct Channel {
    pub size: usize,
    pub length: usize,
    pub capacity: usize,
    pub element: usize,
}

#[derive(Debug)]
pub(crate) struct Poll {
    pub descriptor: usize,
    pub reader: usize,
    pub writer: usize,
}

#[derive(Debug)]
pub(crate) struct Span {
    pub size: usize,
    pub start: usize,
    pub pages: usize,
    pub object_bytes: usize,
    pub class: usize,
    pub state: usize,
    pub specials: usize,
    /// Whether a special's offset is a whole word, and not two bytes.
    pub has_wide_offsets: bool,
}

#[derive(Debug)]
pub(crate) struct P {
    pub buffer: Range<u64>,
    pub timers: Range<u64>,
}

/// A thread.
#[derive(Debug)]
pub(crate) struct M {
    pub size: u64,
    pub g0: usize,
    pub signals: usize,
    pub next: usize,
    pub vdso_sp: usize,
    pub vdso_pc: usize,
}

#[derive(Debug)]
pub(crate) struct Timer {
    pub size: usize,
    pub function: usize,
    pub argument: usize,
    pub state: usize,
    /// From Go 1.23, where a processor's timers have their list.
    pub heap: Option<usize>,
}

#[derive(Debug)]
pub(crate) struct Defer {
    pub size: usize,
    pub link: usize,
}

impl Layout {
    pub fn of(types: &Types) -> Option<Self> {
        let get = |name: &str| types.get(name).filter(|it| it.size <= MAX_STRUCT_BYTES);
        let (g, saved, sudog, channel) = (get("g")?, get("gobuf")?, get("sudog")?, get("hchan")?);
        let sched = g.offset("sched")?;
        let poll = || {
            let it = get("pollDesc")?;
            Some(Poll {
                descriptor: it.offset("fd")?,
                reader: it.offset("rg")?,
                writer: it.offset("wg")?,
            })
        };
        let span = || {
            let (it, special) = (get("mspan")?, get("special")?);
            Some(Span {
                size: it.size,
                start: it.offset("startAddr")?,
                pages: it.offset("npages")?,
                object_bytes: it.offset("elemsize")?,
                class: it.offset("spanclass")?,
                state: it.offset("state")?,
                specials: it.offset("specials")?,
                has_wide_offsets: special.last_word("offset").is_some(),
            })
        };
        let m = || {
            let it = get("m")?;
            Some(M {
                size: it.size as u64,
                g0: it.offset("g0")?,
                signals: it.offset("gsignal")?,
                next: it.offset("alllink")?,
                vdso_sp: it.offset("vdsoSP")?,
                vdso_pc: it.offset("vdsoPC")?,
            })
        };
        let timer = || {
            let it = get("timer")?;
            Some(Timer {
                size: it.size,
                function: it.offset("f")?,
                argument: it.last_word("arg")?,
                state: it.offset("state").or(it.offset("status"))?,
                heap: get("timers").and_then(|it| it.offset("heap")),
            })
        };
        Some(Self {
            m: m(),
            timer: timer(),
            g: G {
                size: g.size,
                stack: g.offset("stack")?,
                sched_sp: sched + saved.offset("sp")?,
                sched_pc: sched + saved.offset("pc")?,
                sched_g: sched + saved.offset("g")?,
                sched_link: saved.offset("lr").map(|it| sched + it),
                syscall_sp: g.offset("syscallsp")?,
                syscall_pc: g.offset("syscallpc")?,
                status: g.offset("atomicstatus")?,
                id: g.offset("goid")?,
                wait_since: g.offset("waitsince")?,
                wait_reason: g.offset("waitreason")?,
                m: g.offset("m")?,
                locked_thread: g.offset("lockedm")?,
                go_pc: g.offset("gopc")?,
                start_pc: g.offset("startpc")?,
                waiting: g.offset("waiting")?,
                labels: g.offset("labels")?,
                defer: g.offset("_defer")?,
                parent: g.offset("parentGoid"),
                bubble: g.offset("bubble"),
            },
            sudog: Sudog {
                size: sudog.size,
                g: sudog.offset("g")?,
                element: sudog.last_word("elem")?,
                channel: sudog.last_word("c")?,
                next_case: sudog.offset("waitlink")?,
            },
            channel: Channel {
                size: channel.size,
                length: channel.offset("qcount")?,
                capacity: channel.offset("dataqsiz")?,
                element: channel.offset("elemtype")?,
            },
            poll: poll(),
            span: span(),
            defer: get("_defer")
                .and_then(|it| Some(Defer { size: it.size, link: it.offset("link")? })),
            p: types.get("p").and_then(|it| {
                Some(P { buffer: it.bytes_of("wbBuf")?, timers: it.bytes_of("timers")? })
            }),
            bubble_id: get("synctestBubble").and_then(|it| it.offset("id")),
            next_module: get("moduledata").and_then(|it| it.offset("next")),
        })
    }
}
