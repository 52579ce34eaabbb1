//! The questions that can be asked of one group's stack.

use gdump_parse::{Frame, Goroutine, WaitClass};

use super::facts::Facts;
use super::{Function, GroupIndex, Snapshot};
use crate::catalog::{Entry, Role, Thing};
use crate::group::{Group, Origin};
use crate::tuning::sample;

/// A group together with its facts and its dump. It reads as the [`Group`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct GroupRef<'a> {
    pub snapshot: &'a Snapshot,
    pub index: GroupIndex,
    pub data: &'a Group,
    pub facts: &'a Facts,
}

impl std::ops::Deref for GroupRef<'_> {
    type Target = Group;

    fn deref(&self) -> &Group {
        self.data
    }
}

impl PartialEq for GroupRef<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'a> GroupRef<'a> {
    pub fn members(self) -> impl Iterator<Item = Goroutine<'a>> + Clone {
        self.snapshot.grouping.members(self.index, &self.snapshot.dump)
    }

    pub fn function(self, frame: usize) -> Option<&'a Function> {
        self.facts.functions.get(frame).map(|&id| self.snapshot.function(id))
    }

    /// Innermost first.
    pub fn functions(
        self,
    ) -> impl DoubleEndedIterator<Item = &'a Function> + ExactSizeIterator + Clone {
        self.facts.functions.iter().map(move |&id| self.snapshot.function(id))
    }

    /// The functions that are neither the standard library's nor plumbing, innermost first.
    pub fn own_functions(self) -> impl DoubleEndedIterator<Item = &'a Function> + Clone {
        self.functions().filter(|function| function.is_own())
    }

    pub fn creator(self) -> Option<&'a Function> {
        self.facts.creator.map(|id| self.snapshot.function(id))
    }

    /// The creator, or if that is a helper such as `WaitGroup.Go`, the closure that it was handed.
    /// A closure bears the name of the function that it is written in.
    pub fn starter(self) -> Option<&'a Function> {
        let creator = self.creator()?;
        match self.own_functions().next_back() {
            Some(outermost) if creator.is_plumbing && outermost.name.is_closure() => {
                Some(outermost)
            }
            _ => Some(creator),
        }
    }

    /// The function that asked to wait.
    pub fn site(self) -> Option<&'a Function> {
        self.function(self.facts.site)
    }

    /// The function that the goroutine was started to run, past closures that only lead there.
    pub fn main_function(self) -> Option<&'a Function> {
        let named = self.own_functions().rfind(|function| !function.name.is_closure());
        named.or_else(|| self.own_functions().next())
    }

    /// For the runtime's and package sync's functions. Those of libraries go by their roles.
    pub fn has_function(self, name: &str) -> bool {
        self.functions().any(|function| function.name.as_str() == name)
    }

    pub fn is_main(self) -> bool {
        self.has_function("main.main")
    }

    /// Whether it is a writer that waits for readers to leave, and not for another writer.
    pub fn awaits_readers(self) -> bool {
        self.has_function("sync.RWMutex.Lock") && !self.has_function("sync.Mutex.Lock")
    }

    /// Whether those that have waited at least so many minutes want more than one lock.
    pub fn waits_for_several_locks(self, minutes: u32) -> bool {
        let members = self.members().take(sample::FOR_ADDRESSES);
        let mut locks = members
            .filter(|it| it.wait_minutes().unwrap_or(0) >= minutes)
            .filter_map(|it| it.waits_on());
        self.class == WaitClass::Lock
            && locks.next().is_some_and(|first| locks.any(|lock| lock != first))
    }

    pub fn has_role(self, role: Role) -> bool {
        self.facts.has_role(role)
    }

    /// The catalog's entry for the innermost function in a role.
    pub fn entry_for(self, role: Role) -> Option<&'a Entry> {
        self.facts.role(role).map(|found| self.snapshot.catalog().entry(found.entry))
    }

    /// The function in which a controller's worker takes its next item.
    pub fn worker_function(self) -> Option<&'a Function> {
        self.function(self.facts.matches.iter().rfind(|found| found.role == Role::Worker)?.frame)
    }

    /// The library object that the goroutines belong to.
    pub fn known_thing(self) -> Option<&'a Thing> {
        self.facts.thing.map(|thing| self.snapshot.catalog().thing(thing))
    }

    /// Whether other processes open and close what the goroutines belong to.
    pub fn is_driven_by_peers(self) -> bool {
        self.known_thing().is_some_and(|thing| thing.driven_by_peers)
    }

    /// The frame that names the group.
    pub fn telling_frame(self) -> Option<&'a Frame> {
        self.data.frames.get(self.facts.telling).or(self.data.created_by.as_ref())
    }

    /// The program's own frame or `go` statement, if either is in sight.
    pub fn own_frame(self) -> Option<&'a Frame> {
        let mut frames = self.data.frames.iter().zip(&self.data.origins);
        let own = frames.find(|(frame, origin)| {
            **origin == Origin::Application && !is_cgo_stub(frame) && !is_protobuf_stub(frame)
        });
        own.map(|(frame, _)| frame).or_else(|| self.own_creation_site())
    }

    /// The `go` statement, if it is in the program's own code.
    pub fn own_creation_site(self) -> Option<&'a Frame> {
        let is_own = self.creator().is_some_and(|creator| creator.origin == Origin::Application);
        self.data.created_by.as_ref().filter(|_| is_own)
    }

    /// The frame that wants the object waited on, below any wrappers of `Lock` or `Wait` itself.
    pub fn wanting_frame(self) -> usize {
        let is_wrapper = |function: &Function| {
            function.is_wrapper
                || (function.is_generic_helper
                    && self.class != WaitClass::Lock
                    && self.facts.depth > 1)
                || (function.is_plumbing && self.class == WaitClass::WaitGroup)
                || matches!(function.name.verb(), "Lock" | "RLock" | "lock" | "rlock")
        };
        let site = self.facts.site;
        site + self.functions().skip(site).position(|function| !is_wrapper(function)).unwrap_or(0)
    }

    /// Whether it is idle for a better reason than that it waits in a generic loop helper.
    pub fn is_trusted_idle(self) -> bool {
        self.idle && !self.site().is_some_and(|site| site.is_plumbing)
    }

    /// Whether the user has said that it is meant to wait there.
    pub fn is_idle_by_config(self) -> bool {
        let catalog = self.snapshot.catalog();
        self.idle
            && self.facts.matches.iter().any(|it| it.role.is_idle() && catalog.is_users(it.entry))
    }

    /// What names the group in a fingerprint: no lines, versions or closure numbers.
    pub fn subject(self) -> String {
        let name =
            |function: Option<&'a Function>| function.map_or("", |function| function.name.as_str());
        format!("{} {}", name(self.function(self.facts.telling)), name(self.creator()))
    }

    /// Whether it waits in the function that it was started to run, as a loop does when idle.
    pub fn waits_at_top_level(self) -> bool {
        self.facts.depth <= 1 && !self.has_role(Role::Request)
    }

    /// Whether it is a closure that waits in the function whose `go` statement started it: a
    /// helper for one job, rather than a loop with a name of its own.
    pub fn is_helper_closure(self) -> bool {
        let function = self.own_functions().next().filter(|function| function.name.is_closure());
        self.waits_at_top_level() && function.is_some()
    }

    /// A request's handler and the functions that it has called, innermost first.
    pub fn handler_functions(self) -> impl Iterator<Item = &'a Function> + Clone {
        let dispatch = self.facts.role(Role::Dispatch).map(|found| found.frame);
        let dispatch = dispatch.or_else(|| self.unary_adapter()).unwrap_or(usize::MAX);
        let inside = move |count| self.functions().take(count).filter(|function| function.is_own());
        // A `ServeHTTP` that waits itself is the handler.
        inside(if inside(dispatch).next().is_some() {
            dispatch
        } else {
            dispatch.saturating_add(1)
        })
    }

    /// The handler of a unary call is a method. Where no generated code calls it, a closure does,
    /// and all that lies further out is interceptors.
    fn unary_adapter(self) -> Option<usize> {
        if !self.is_unary_request() {
            return None;
        }
        self.functions().position(|function| {
            let is_called_by_its_author = || self.has_function(function.name.enclosing());
            function.is_own() && function.name.is_closure() && !is_called_by_its_author()
        })
    }

    /// Whether it has called into another type or package than its handler's or its loop's.
    pub fn is_in_another_component(self) -> bool {
        // A closure that only starts a loop is no part of it, whereas one that handles a request is.
        let is_handler = self.is_in_a_request_or_stream();
        let mut functions = self.handler_functions();
        let Some(innermost) = functions.next() else { return false };
        functions.any(|caller| {
            caller.owner != innermost.owner && (is_handler || !caller.name.is_closure())
        })
    }

    /// The program's functions that have called into a library's stream, innermost first.
    pub fn stream_readers(self) -> impl Iterator<Item = &'a Function> + Clone {
        let stream = self.facts.role(Role::Stream).map_or(usize::MAX, |found| found.frame);
        let callers = self.functions().skip(stream).filter(|it| it.origin == Origin::Application);
        // Generated clients wrap the library's call.
        callers.skip_while(|function| function.name.verb() == "Recv")
    }

    /// Whether it waits inside a library's stream, which the program has called.
    pub fn is_reading_a_stream(self) -> bool {
        let is_inside =
            self.facts.role(Role::Stream).is_some_and(|it| it.frame < self.facts.telling);
        is_inside && self.stream_readers().next().is_some()
    }

    pub fn is_in_a_request_or_stream(self) -> bool {
        self.has_role(Role::Request) || self.has_role(Role::Stream)
    }

    /// Whether it serves a request that has one reply, and so is never a stream.
    pub fn is_unary_request(self) -> bool {
        self.entry_for(Role::Request).is_some_and(|entry| entry.unary)
    }

    /// Whether it was started only to wait for a child process that was already running.
    pub fn is_reaper(self) -> bool {
        self.has_role(Role::ChildProcess)
            && self.waits_at_top_level()
            && !self.has_function("os/exec.Cmd.Run")
    }

    pub fn is_from_startup(self) -> bool {
        self.goroutine_ids.last().is_some_and(|&newest| self.snapshot.clock.is_startup_id(newest))
    }

    /// Whether the longest of its waits began when the process did.
    pub fn waits_since_startup(self) -> bool {
        self.snapshot.clock.is_since_startup(self.longest_wait())
    }

    pub fn is_network_read(self) -> bool {
        self.class == WaitClass::Io && !self.is_write() && !self.is_accept()
    }

    pub fn is_write(self) -> bool {
        matches!(self.class, WaitClass::Io | WaitClass::Syscall)
            && self.site().is_some_and(|site| site.name.verb().starts_with("Write"))
    }

    pub fn is_accept(self) -> bool {
        let mut innermost = self.functions().skip(self.facts.site).take(2);
        innermost.any(|function| function.name.verb().starts_with("Accept"))
    }

    /// Whether it is in a call to C.
    pub fn is_in_c(self) -> bool {
        self.frames
            .iter()
            .take(self.facts.site + 1)
            .any(|frame| frame.is_foreign() || is_cgo_stub(frame))
    }
}

/// Whether cgo wrote the function, so that its line is in no file of the program's.
fn is_cgo_stub(frame: &Frame) -> bool {
    frame.function().contains("._Cfunc_") || frame.function().contains("._C2func_")
}

fn is_protobuf_stub(frame: &Frame) -> bool {
    frame.file().is_some_and(|file| file.ends_with(".pb.go"))
}
