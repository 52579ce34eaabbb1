//! The questions that rules ask of a group.

use super::facts::Facts;
use super::{Function, GroupIndex, Model};
use crate::catalog::Role;
use crate::{Frame, Goroutine, Group, Origin, WaitClass};

/// A group together with all that is known about it. It reads as the [`Group`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct Stack<'a> {
    pub model: &'a Model,
    pub index: GroupIndex,
    pub group: &'a Group,
    pub facts: &'a Facts,
}

impl std::ops::Deref for Stack<'_> {
    type Target = Group;

    fn deref(&self) -> &Group {
        self.group
    }
}

impl<'a> Stack<'a> {
    pub fn members(self) -> impl Iterator<Item = Goroutine<'a>> + Clone {
        self.model.grouping.members(self.index, &self.model.dump)
    }

    pub fn function(self, frame: usize) -> Option<&'a Function> {
        self.facts.functions.get(frame).map(|&id| &self.model.grouping.functions[id as usize])
    }

    /// Innermost first.
    pub fn functions(
        self,
    ) -> impl DoubleEndedIterator<Item = &'a Function> + ExactSizeIterator + Clone {
        self.facts.functions.iter().map(move |&id| &self.model.grouping.functions[id as usize])
    }

    pub fn creator(self) -> Option<&'a Function> {
        self.facts.creator.map(|id| &self.model.grouping.functions[id as usize])
    }

    /// The function that asked to wait.
    pub fn site(self) -> Option<&'a Function> {
        self.function(self.facts.site)
    }

    pub fn has_function(self, name: &str) -> bool {
        self.functions().any(|function| function.name.as_str() == name)
    }

    pub fn has_role(self, role: Role) -> bool {
        self.facts.has_role(role)
    }

    /// The frame that names the group.
    pub fn telling_frame(self) -> Option<&'a Frame> {
        self.group.frames.get(self.facts.telling).or(self.group.created_by.as_ref())
    }

    /// The program's own frame or `go` statement, if either is in sight.
    pub fn own_frame(self) -> Option<&'a Frame> {
        self.group.application_frame().or_else(|| self.own_creation_site())
    }

    /// The `go` statement, if it is in the program's own code.
    pub fn own_creation_site(self) -> Option<&'a Frame> {
        let is_own = self.creator().is_some_and(|creator| creator.origin == Origin::Application);
        self.group.created_by.as_ref().filter(|_| is_own)
    }

    /// The innermost function that is not the standard library's or plumbing.
    pub fn own_function(self) -> Option<&'a Function> {
        self.functions()
            .find(|function| function.origin != Origin::Standard && !function.is_plumbing)
    }

    /// Whether it is idle for a better reason than that it waits in a generic loop helper.
    pub fn is_trusted_idle(self) -> bool {
        self.idle && !self.site().is_some_and(|site| site.is_plumbing)
    }

    /// What names the group in a fingerprint: no lines, versions or closure numbers.
    pub fn subject(self) -> String {
        let name =
            |function: Option<&'a Function>| function.map_or("", |function| function.name.as_str());
        format!("{} {}", name(self.function(self.facts.telling)), name(self.creator()))
    }

    /// Whether it waits in the function that it was started in, as a service loop does when idle.
    pub fn waits_at_top_level(self) -> bool {
        let Facts { site, entry, .. } = *self.facts;
        let through_closure =
            self.function(entry).is_some_and(|function| function.name.is_closure());
        site >= entry || (through_closure && site + 1 == entry)
    }

    /// Whether the wait has lasted past all doubt, or is known to be for ever.
    pub fn has_waited_long(self) -> bool {
        self.longest_wait() >= self.model.thresholds().stuck_minutes
            || self.leaked > 0
            || self.model.is_all_asleep()
    }

    /// Whether this could be a generator, which rightly waits to send for as long as nobody asks.
    pub fn looks_like_generator(self) -> bool {
        /// A program has a few generators of one kind at most, but a pool of workers has more.
        const MAX_ALIKE: u64 = 3;
        let is_few = self.count == 1
            || (self.count <= MAX_ALIKE && self.model.clock.is_since_startup(self.shortest_wait()));
        self.class == WaitClass::Send
            && is_few
            && self.waits_at_top_level()
            && self.is_from_startup()
    }

    pub fn is_from_startup(self) -> bool {
        self.goroutine_ids.last().is_some_and(|&newest| self.model.clock.is_startup_id(newest))
    }

    /// Whether somebody is waiting for this goroutine's work to end.
    pub fn has_work_in_hand(self) -> bool {
        let in_job = [Role::Request, Role::Worker, Role::EventHandler]
            .into_iter()
            .any(|role| self.has_role(role));
        in_job && !self.idle && !self.has_role(Role::Stream)
    }

    /// Whether the names above its entry point suggest a wait that is meant to last.
    pub fn looks_long_lived(self) -> bool {
        const WORDS: [&str; 14] = [
            "stream",
            "watch",
            "subscri",
            "listen",
            "poll",
            "tail",
            "follow",
            "pump",
            "tunnel",
            "websocket",
            "events",
            "session",
            "hijack",
            "upgrade",
        ];
        let inner = self
            .functions()
            .skip(self.facts.site)
            .filter(|function| function.origin != Origin::Standard && !function.is_plumbing);
        self.has_role(Role::Stream) || inner.take(3).any(|function| function.name.mentions(&WORDS))
    }

    pub fn is_network_read(self) -> bool {
        self.class == WaitClass::Io && !self.is_write() && !self.is_accept()
    }

    pub fn is_write(self) -> bool {
        self.class == WaitClass::Io
            && self.site().is_some_and(|site| site.name.verb().starts_with("Write"))
    }

    pub fn is_accept(self) -> bool {
        self.functions()
            .skip(self.facts.site)
            .take(2)
            .any(|function| function.name.verb().starts_with("Accept"))
    }
}
