//! Wait classes: one vocabulary for the states of every Go version and format.

use serde::{Deserialize, Serialize};

use super::Frame;
use super::frame::is_cgo_stub;

/// What a goroutine is waiting for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum WaitClass {
    /// Running, or ready to run.
    Running,
    /// Receiving from a channel.
    Receive,
    /// Sending on a channel.
    Send,
    /// A `select` with several cases.
    Select,
    /// A channel operation whose direction the format does not show, or a coroutine.
    Channel,
    /// A nil channel or an empty `select`, which nothing can wake.
    Forever,
    /// A `Mutex`, an `RWMutex` or the lock of a file descriptor.
    Lock,
    /// A `sync.Cond`.
    Cond,
    /// A `sync.WaitGroup`.
    #[serde(rename = "waitgroup")]
    WaitGroup,
    /// The network or another polled file.
    Io,
    /// `time.Sleep`.
    Sleep,
    /// A system call or a cgo call.
    Syscall,
    /// The runtime's own business, such as garbage collection.
    Runtime,
    /// A state that gdump does not know, or none.
    #[serde(other)]
    Unknown,
}

impl WaitClass {
    /// Every class.
    pub const ALL: &[Self] = &[
        Self::Running,
        Self::Receive,
        Self::Send,
        Self::Select,
        Self::Channel,
        Self::Forever,
        Self::Lock,
        Self::Cond,
        Self::WaitGroup,
        Self::Io,
        Self::Sleep,
        Self::Syscall,
        Self::Runtime,
        Self::Unknown,
    ];

    /// The name used in JSON, filters and configuration.
    pub fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Receive => "receive",
            Self::Send => "send",
            Self::Select => "select",
            Self::Channel => "channel",
            Self::Forever => "forever",
            Self::Lock => "lock",
            Self::Cond => "cond",
            Self::WaitGroup => "waitgroup",
            Self::Io => "io",
            Self::Sleep => "sleep",
            Self::Syscall => "syscall",
            Self::Runtime => "runtime",
            Self::Unknown => "unknown",
        }
    }

    pub(crate) fn of(state: Option<&str>, frames: &[Frame]) -> Self {
        match state {
            // Old versions use this one word for every primitive of package sync.
            Some("semacquire") => match state_from_frames(frames).map(Self::of_state) {
                Some(class @ (Self::Lock | Self::Cond | Self::WaitGroup)) => class,
                _ => Self::Runtime,
            },
            Some(state) => Self::of_state(state),
            None => Self::Unknown,
        }
    }

    pub(crate) fn of_state(state: &str) -> Self {
        const RUNTIME_WORDS: [&str; 8] =
            ["GC ", "garbage", "idle", "trace ", "finalizer", "cleanup", "synctest.", "flush"];
        match state.strip_suffix(" (synctest)").unwrap_or(state) {
            "running" | "runnable" | "preempted" | "copystack" => Self::Running,
            // It has allocated, and goes on as soon as it has paid for that.
            "GC assist wait" | "GC assist marking" => Self::Running,
            "chan receive" => Self::Receive,
            "chan send" => Self::Send,
            "select" => Self::Select,
            "coroutine" | "chan send or receive" => Self::Channel,
            "chan receive (nil chan)" | "chan send (nil chan)" | "select (no cases)" => {
                Self::Forever
            }
            "sync.Mutex.Lock" | "sync.RWMutex.Lock" | "sync.RWMutex.RLock" | "semacquire" => {
                Self::Lock
            }
            "sync.Cond.Wait" => Self::Cond,
            "sync.WaitGroup.Wait" => Self::WaitGroup,
            "IO wait" => Self::Io,
            "sleep" => Self::Sleep,
            "syscall" => Self::Syscall,
            "dumping heap" | "panicwait" | "debug call" | "stopping the world" | "dead" => {
                Self::Runtime
            }
            other if RUNTIME_WORDS.iter().any(|word| other.contains(word)) => Self::Runtime,
            _ => Self::Unknown,
        }
    }
}

/// The innermost run of frames that belong to the runtime and its blocking primitives.
fn primitives(frames: &[Frame]) -> impl Iterator<Item = &str> + Clone {
    const PACKAGES: [&str; 8] = [
        "runtime.",
        "runtime/",
        "internal/",
        "sync.",
        "syscall.",
        "time.Sleep",
        "os/signal.",
        "golang.org/x/sys/",
    ];
    frames.iter().map(Frame::function).take_while(|function| {
        PACKAGES.iter().any(|package| function.starts_with(package)) || is_cgo_stub(function)
    })
}

/// The state that a traceback would print for these frames, where they tell.
pub(crate) fn state_from_frames(frames: &[Frame]) -> Option<&'static str> {
    let mut parked = false;
    for function in primitives(frames) {
        let state = match function.strip_prefix("internal/").unwrap_or(function) {
            "runtime.gopark" => {
                parked = true;
                continue;
            }
            "sync.runtime_notifyListWait" => "sync.Cond.Wait",
            name if name.starts_with("sync.runtime_Semacquire") => {
                parked = true;
                continue;
            }
            "sync.(*Mutex).Lock" | "sync.(*Mutex).lockSlow" if parked => "sync.Mutex.Lock",
            "sync.(*RWMutex).Lock" if parked => "sync.RWMutex.Lock",
            "sync.(*RWMutex).RLock" if parked => "sync.RWMutex.RLock",
            "sync.(*WaitGroup).Wait" if parked => "sync.WaitGroup.Wait",
            "poll.runtime_Semacquire" => "semacquire",
            "poll.runtime_pollWait" => "IO wait",
            "time.Sleep" => "sleep",
            "runtime.cgocall" | "os/signal.signal_recv" => "syscall",
            "runtime.chanrecv" if parked => "chan receive",
            "runtime.chansend" if parked => "chan send",
            "runtime.selectgo" if parked => "select",
            "runtime.block" => "select (no cases)",
            "runtime.gcParkAssist" => "GC assist wait",
            "runtime.forcegchelper" => "force gc (idle)",
            "runtime.bgsweep" => "GC sweep wait",
            "runtime.bgscavenge" => "GC scavenge wait",
            "runtime.gcBgMarkWorker" => "GC worker (idle)",
            "runtime.runfinq" | "runtime.runFinalizers" => "finalizer wait",
            "runtime.runCleanups" => "cleanup wait",
            "runtime.updateMaxProcsGoroutine" => "GOMAXPROCS updater (idle)",
            "runtime/pprof.writeRuntimeProfile" => "running",
            name if name.starts_with("runtime.coroswitch") => "coroutine",
            name if is_system_call(name) => "syscall",
            _ => continue,
        };
        return Some(state);
    }
    None
}

/// The same for a stack that has the runtime's own frames, where one that is not parked is running.
pub(crate) fn state_from_whole_stack(frames: &[Frame]) -> Option<&'static str> {
    let is_parked = frames.first().is_some_and(|frame| frame.function() == "runtime.gopark");
    state_from_frames(frames).or((!is_parked).then_some("running"))
}

fn is_system_call(function: &str) -> bool {
    let names = ["syscall.Syscall", "syscall.RawSyscall", "syscall.syscall", "/unix.Syscall"];
    names.iter().any(|name| function.contains(name)) || is_cgo_stub(function)
}

/// Whether the function's first argument can point into an object that is waited on, though the
/// function is no method.
pub(crate) fn is_object_frame(function: &str) -> bool {
    matches!(
        function,
        "runtime.semacquire1"
            | "runtime.chanrecv"
            | "runtime.chansend"
            | "sync.runtime_notifyListWait"
    )
}

/// A `Cond`'s list of waiters comes after its `Locker`, which is two words.
pub(super) const COND_OFFSET_64: u64 = 16;
pub(super) const COND_OFFSET_32: u64 = 8;

/// The frame whose first argument reliably points into the object waited on, and at what offset.
pub(super) fn object_frame(class: WaitClass, frames: &[Frame]) -> Option<(u32, u64)> {
    let find = |name: &str, offset: u64| {
        let index = primitives(frames).position(|function| function.ends_with(name))?;
        Some((u32::try_from(index).ok()?, offset))
    };
    match class {
        WaitClass::Lock => match state_from_frames(frames)? {
            "sync.Mutex.Lock" => {
                find("sync.(*Mutex).lockSlow", 0).or_else(|| find("sync.(*Mutex).Lock", 0))
            }
            "sync.RWMutex.Lock" => find("runtime.semacquire1", 8),
            "sync.RWMutex.RLock" => find("runtime.semacquire1", 12),
            _ => None,
        },
        WaitClass::WaitGroup => {
            // Wait's receiver is reliable where this frame exists, from Go 1.25.
            let modern = find("sync.runtime_SemacquireWaitGroup", 0);
            find("runtime.semacquire1", 8).or_else(|| modern.and(find("sync.(*WaitGroup).Wait", 0)))
        }
        WaitClass::Cond => find("sync.runtime_notifyListWait", COND_OFFSET_64),
        WaitClass::Receive => find("runtime.chanrecv", 0),
        WaitClass::Send => find("runtime.chansend", 0),
        _ => None,
    }
}
