//! The waits that are not meant to last.

use super::Graph;
use crate::catalog::{EntryId, Role};
use crate::model::Stack;
use crate::{Origin, WaitClass};

/// A wait that is evidence by itself once it has gone on for minutes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trouble {
    Lock,
    Send,
    Pool(Option<EntryId>),
    /// For a connection to any peer.
    Connect,
    Call(EntryId),
    Write,
    /// A read from the network that awaits a reply.
    Read,
    Syscall,
}

impl Trouble {
    pub(super) fn of(stack: Stack<'_>, graph: &Graph) -> Option<Self> {
        if stack.idle || stack.class == WaitClass::Running || stack.has_role(Role::Throttle) {
            return None;
        }
        let entry = |role| stack.facts.role(role).map(|found| found.entry);
        match stack.class {
            // Goroutines take turns to read or accept on one socket, for as long as it is quiet.
            WaitClass::Lock => {
                (!stack.has_function("internal/poll.FD.readLock")).then_some(Self::Lock)
            }
            WaitClass::Forever => None,
            _ if stack.has_role(Role::Pool) || is_acquiring(stack) => {
                Some(Self::Pool(entry(Role::Pool)))
            }
            _ if stack.has_role(Role::Connect) => Some(Self::Connect),
            WaitClass::Send => Some(Self::Send),
            _ if stack.has_role(Role::Call) => entry(Role::Call).map(Self::Call),
            WaitClass::Syscall => (!awaits_event(stack)).then_some(Self::Syscall),
            _ if stack.is_write() => Some(Self::Write),
            _ => awaits_reply(stack, graph).then_some(Self::Read),
        }
    }
}

/// A semaphore of the program's own.
fn is_acquiring(stack: Stack<'_>) -> bool {
    let is_named_so = || {
        stack
            .site()
            .is_some_and(|site| site.name.verb().to_ascii_lowercase().starts_with("acquire"))
    };
    (stack.count > 1 || stack.has_work_in_hand()) && is_named_so()
}

/// Whether a system call is one that exists to wait for something to happen.
fn awaits_event(stack: Stack<'_>) -> bool {
    const WORDS: [&str; 12] = [
        "wait",
        "poll",
        "kevent",
        "select",
        "accept",
        "recv",
        "sleep",
        "pause",
        "signal",
        "loop",
        "getmessage",
        "notify",
    ];
    stack.functions().take(stack.facts.site + 2).any(|function| {
        function.name.package() != "internal/poll" && function.name.mentions(&WORDS)
    })
}

fn awaits_reply(stack: Stack<'_>, graph: &Graph) -> bool {
    if stack.has_role(Role::BodyRead) {
        // A body may be a stream, but then nobody would try to read all of it.
        return stack.has_function("io.ReadAll") && !stack.has_function("net/http.connReader.Read");
    }
    let is_relay =
        stack.has_function("io.copyBuffer") || stack.has_function("net/http.connReader.Read");
    let is_pool_worker_in_a_job = || stack.is_from_startup() && graph.has_left_its_loop(stack);
    if !stack.is_network_read()
        || !(stack.has_work_in_hand() || is_pool_worker_in_a_job())
        || is_relay
        || stack.looks_long_lived()
    {
        return false;
    }
    // A handler that has hijacked its connection reads it itself, and nothing watches its client.
    let model = stack.model;
    let is_watched = graph.children(stack.index).any(|child| {
        model.stack(child.group).has_role(Role::ClientWatch) && 2 * child.children >= stack.count
    });
    let mut callers = stack.functions().filter(|function| function.origin != Origin::Standard);
    let reader = callers.next();
    let is_client_object = reader.is_some_and(|reader| {
        reader.name.is_method() && callers.any(|caller| caller.name.owner() != reader.name.owner())
    });
    is_watched || is_client_object || !stack.has_role(Role::Request)
}
