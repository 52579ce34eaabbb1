//! What a goroutine waits for, in terms that hold across libraries.

use gdump_parse::WaitClass;

use crate::catalog::Role;
use crate::snapshot::GroupRef;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Wait {
    Running,
    Throttle,
    CacheSync,
    Sleep,
    /// For something that may rightly never happen: a new connection, a signal, or whatever the
    /// catalog knows as normal.
    Event,
    /// A receive, a select, a Cond or a WaitGroup. Only its context tells idle from stuck.
    Open,
    /// A send that may only be offering the next value to whoever asks.
    GeneratorSend,
    Read,
    /// A read of the request that it is serving.
    ClientRead,
    ChildProcess,
    CCall,
    /// For a reply.
    Call,
    Send,
    PipeWrite,
    Lock,
    Pool,
    /// For a connection to any peer.
    Connect,
    Write,
    Syscall,
}

impl Wait {
    pub(super) fn of(group: GroupRef<'_>) -> Self {
        let has = |role| group.has_role(role);
        match group.class {
            WaitClass::Running => Self::Running,
            _ if is_held_by_the_collector(group) => Self::Running,
            _ if group.idle || group.housekeeping => Self::Event,
            // Goroutines take turns to read or accept on one socket, for as long as it is quiet.
            WaitClass::Lock if group.has_function("internal/poll.FD.readLock") => Self::Event,
            WaitClass::Lock => Self::Lock,
            WaitClass::Forever => Self::Open,
            _ if has(Role::Throttle) || has(Role::Pace) => Self::Throttle,
            _ if has(Role::CacheSync) => Self::CacheSync,
            WaitClass::Sleep => Self::Sleep,
            _ if has(Role::Retry) => Self::Sleep,
            _ if has(Role::Pool) && !is_dialling(group) => Self::Pool,
            _ if has(Role::Connect) => Self::Connect,
            WaitClass::Send => Self::Send,
            _ if has(Role::Send) => Self::Send,
            _ if has(Role::Write) => Self::Write,
            _ if has(Role::Call) => Self::Call,
            _ if has(Role::ChildProcess) && group.is_reaper() && !has(Role::ReadAll) => Self::Event,
            _ if has(Role::ChildProcess) => Self::ChildProcess,
            _ if has(Role::PipeWrite) => Self::PipeWrite,
            _ if has(Role::EventWait) || group.is_accept() => Self::Event,
            _ if group.is_write() => Self::Write,
            WaitClass::Io if has(Role::Request) && has(Role::Relay) => Self::ClientRead,
            // Whoever reads a reply to its end expects it to have one.
            WaitClass::Io if has(Role::ReadAll) && has(Role::BodyRead) => Self::Call,
            WaitClass::Io => Self::Read,
            WaitClass::Syscall if group.is_in_c() => Self::CCall,
            WaitClass::Syscall if is_reading(group) => Self::Read,
            WaitClass::Syscall => Self::Syscall,
            _ => Self::Open,
        }
    }

    /// Whether it is for something outside the process, so that no goroutine is to blame.
    pub fn is_outside(self) -> bool {
        use Wait::*;
        matches!(self, Connect | Call | ChildProcess | Read | ClientRead | Write | Syscall | CCall)
    }

    /// Whether a goroutine that is in a job expects this wait to end soon.
    pub fn is_meant_to_end(self) -> bool {
        self.is_outside() || self.is_queue()
    }

    /// Whether those who wait take turns, so that even the newest is stuck if the oldest is.
    pub fn is_queue(self) -> bool {
        matches!(self, Self::Lock | Self::Pool | Self::Send | Self::PipeWrite)
    }

    /// Whether loops also rest in it: an open wait, or a wait for input of any kind.
    pub fn may_be_a_rest(self) -> bool {
        matches!(
            self,
            Self::Open | Self::Read | Self::ClientRead | Self::ChildProcess | Self::CCall
        )
    }

    /// Whether the goroutine will go on by itself.
    pub fn is_at_work(self) -> bool {
        matches!(self, Self::Running | Self::Sleep | Self::Throttle)
    }
}

/// Whether it was allocating, and pauses for an instant of a garbage collection.
fn is_held_by_the_collector(group: GroupRef<'_>) -> bool {
    let mut primitives = group.functions().take(group.facts.site);
    group.facts.depth > 0
        && (group.state.as_deref().is_some_and(|state| state.starts_with("GC assist"))
            || primitives.any(|it| {
                it.name.as_str().starts_with("runtime.gcStart")
                    || it.name.as_str().starts_with("runtime.gcAssistAlloc")
            }))
}

/// Whether it is making a pool's new connection, rather than waiting for a free one.
fn is_dialling(group: GroupRef<'_>) -> bool {
    let frame = |role| group.facts.role(role).map(|found| found.frame);
    matches!(group.class, WaitClass::Io | WaitClass::Syscall)
        || frame(Role::Call).is_some_and(|call| Some(call) < frame(Role::Pool))
}

fn is_reading(group: GroupRef<'_>) -> bool {
    let mut innermost = group.functions().take(group.facts.site + 1);
    innermost.any(|function| function.name.verb().to_ascii_lowercase().starts_with("read"))
}
