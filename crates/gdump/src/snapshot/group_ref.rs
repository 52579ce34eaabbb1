//! The questions that can be asked of one group's stack.

use gdump_parse::{Address, Channel, Frame, Goroutine, WaitClass};

use super::facts::Facts;
use super::{Function, GroupIndex, Snapshot};
use crate::catalog::{Entry, Role, Thing};
use crate::group::{Group, Origin};
use crate::tuning::MAX_FIELD_OFFSET;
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

    /// Whether its `go` statement is in the function in which another group waits, or in a caller
    /// of the same type.
    pub fn was_started_where_waits(self, parent: GroupRef<'_>) -> bool {
        let Some((starter, waiting)) = self.starter().zip(parent.own_functions().next()) else {
            return false;
        };
        let mut callers = parent.own_functions().take_while(|it| it.owner == waiting.owner);
        callers.any(|it| it.name.enclosing() == starter.name.enclosing())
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

    /// The channels that its first goroutines wait on, if the dump was read from memory.
    pub fn channels(self) -> impl Iterator<Item = (Address, &'a Channel)> {
        let most = if self.waits_on.is_some() { sample::FOR_ADDRESSES } else { 0 };
        self.members().take(most).flat_map(Goroutine::channels)
    }

    pub fn is_main(self) -> bool {
        self.has_function("main.main")
    }

    /// Whether it is a writer that waits for readers to leave, and not for another writer.
    pub fn awaits_readers(self) -> bool {
        self.has_function("sync.RWMutex.Lock") && !self.has_function("sync.Mutex.Lock")
    }

    /// Whether it waits for the lock of something that it was handed, and not of its receiver.
    pub fn locks_an_argument(self) -> bool {
        let (frame, Some(first)) = (self.wanting_frame(), self.members().next()) else {
            return false;
        };
        let has_the_lock = |it: Address| {
            first
                .waits_on()
                .is_some_and(|lock| lock.get().wrapping_sub(it.get()) <= MAX_FIELD_OFFSET)
        };
        let nearest = first
            .pointers()
            .filter(|&(at, it)| at == frame && has_the_lock(it))
            .map(|it| it.1)
            .max();
        self.class == WaitClass::Lock && nearest.is_some() && nearest != first.receiver(frame)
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
    pub fn display_frame(self) -> Option<&'a Frame> {
        self.data.frames.get(self.facts.display).or(self.data.created_by.as_ref())
    }

    /// The program's own frame or `go` statement, if the dump shows either.
    pub fn own_frame(self) -> Option<&'a Frame> {
        let mut frames = self.data.frames.iter().zip(&self.data.origins);
        let own = frames.find(|(frame, origin)| {
            **origin == Origin::Application && !frame.is_cgo_stub() && !is_protobuf_stub(frame)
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
                || (function.is_plumbing && function.name.verb() == "Wait")
                || matches!(function.name.verb(), "Lock" | "RLock" | "lock" | "rlock")
        };
        let site = self.facts.site;
        site + self.functions().skip(site).position(|function| !is_wrapper(function)).unwrap_or(0)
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
        format!("{} {}", name(self.function(self.facts.display)), name(self.creator()))
    }

    /// Whether it waits in the function that it was started to run.
    pub fn waits_at_top_level(self) -> bool {
        self.facts.depth <= 1 && !self.has_role(Role::Request)
    }

    /// Whether it is a closure that waits in the function whose `go` statement started it: a
    /// helper for one job, rather than a loop with a name of its own.
    pub fn is_helper_closure(self) -> bool {
        let function = self.own_functions().next().filter(|function| function.name.is_closure());
        self.waits_at_top_level() && function.is_some()
    }

    /// The functions that say what its wait is for, innermost first: its own, outside any stream.
    pub fn callers(self) -> impl Iterator<Item = &'a Function> {
        let stream = self.facts.role(Role::Stream).filter(|it| it.frame < self.facts.display);
        let outside = self.functions().skip(stream.map_or(0, |_| self.facts.display));
        outside.filter(|function| function.is_own() && !function.is_generic_helper)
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

    /// Whether it has called into another type or package than its handler's or its loop's. Unlike
    /// the depth of its stack, this does not change when code is moved into a helper function.
    pub fn is_in_another_component(self) -> bool {
        // A closure that only starts a loop is no part of it, whereas one that handles a request is.
        let is_handler = self.is_in_a_request_or_stream();
        let functions = self.handler_functions().filter(|it| !it.is_generic_helper).enumerate();
        let functions =
            functions.filter(|(at, it)| *at == 0 || is_handler || !it.name.is_closure());
        let (mut package, mut owner) = (None, None);
        for (_, function) in functions {
            if *package.get_or_insert(function.package) != function.package
                || (function.name.is_method()
                    && *owner.get_or_insert(function.owner) != function.owner)
            {
                return true;
            }
        }
        false
    }

    /// Whether it waits inside a library's stream, which the program has called.
    pub fn is_reading_a_stream(self) -> bool {
        let is_inside =
            self.facts.role(Role::Stream).is_some_and(|it| it.frame < self.facts.display);
        is_inside && self.data.application_frame().is_some()
    }

    /// Whether it is a connection between requests, which owns nothing that an earlier one started.
    pub fn is_idle_connection(self) -> bool {
        self.idle && self.has_role(Role::Connection)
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
            && !self.has_role(Role::Request)
            && !self.is_in_another_component()
            && !self.has_function("os/exec.Cmd.Run")
    }

    /// Whether the program's tests have its innermost own function.
    pub fn waits_in_a_test_file(self) -> bool {
        let own = self.functions().position(Function::is_own);
        own.and_then(|frame| self.frames[frame].file()).is_some_and(|it| it.ends_with("_test.go"))
    }

    /// The few calls that tell what it is doing, outermost first: where its own code begins, each
    /// call into another type or package, and the function that waits.
    pub fn key_calls(self) -> Vec<Frame> {
        const MAX_CALLS: usize = 5;
        let own = self.handler_functions().count();
        let frames = self.functions().zip(self.frames.iter()).filter(|(it, _)| it.is_own());
        let frames: Vec<(&Function, &Frame)> = frames.take(own).collect();
        let mut calls = Vec::new();
        for (at, (function, frame)) in frames.iter().enumerate().rev() {
            if at == 0
                || frames.get(at + 1).is_none_or(|(caller, _)| caller.owner != function.owner)
            {
                calls.push((*frame).clone());
            }
        }
        calls.drain(
            1.min(calls.len())..calls.len().saturating_sub(MAX_CALLS - 2).max(1.min(calls.len())),
        );
        // The standard library's entry point says what kind of wait it is.
        let entry = self.functions().position(Function::is_own).and_then(|at| at.checked_sub(1));
        let is_named = |&at: &usize| {
            self.function(at).is_some_and(|it| it.name.package() != "runtime" && !it.is_wrapper)
        };
        calls.extend(entry.filter(is_named).map(|at| self.frames[at].clone()));
        calls
    }

    pub fn is_from_startup(self) -> bool {
        self.goroutine_ids.last().is_some_and(|&newest| self.snapshot.clock.is_startup_id(newest))
    }

    /// Whether it dates from start-up, or the dump has no ids that could say otherwise.
    pub fn may_be_from_startup(self) -> bool {
        self.is_from_startup() || self.goroutine_ids.is_empty()
    }

    /// Whether it handles a client's request, or waits for its greeting.
    pub fn serves_a_client(self) -> bool {
        self.has_role(Role::Request) || self.has_role(Role::Handshake)
    }

    /// Whether the longest of its waits began when the process did.
    pub fn waits_since_startup(self) -> bool {
        self.snapshot.clock.is_since_startup(self.longest_wait())
    }

    pub fn is_network_read(self) -> bool {
        self.class == WaitClass::Io && !self.is_write() && !self.is_accept()
    }

    /// Whether it waits to write, by whatever call: `Write`, `sendfile` or `splice`.
    pub fn is_write(self) -> bool {
        super::facts::is_write(self.class, self.functions(), self.site())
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
            .any(|frame| frame.is_foreign() || frame.is_cgo_stub())
    }
}

fn is_protobuf_stub(frame: &Frame) -> bool {
    frame.file().is_some_and(|file| file.ends_with(".pb.go"))
}
