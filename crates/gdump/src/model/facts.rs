//! What a group's stack says, in the terms that rules use.

use super::functions::{Function, FunctionId};
use crate::catalog::{Catalog, EntryId, Role, ThingId};
use crate::{Origin, WaitClass};

/// A catalog entry that matches a frame.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Match {
    pub entry: EntryId,
    pub role: Role,
    pub frame: usize,
}

#[derive(Debug)]
pub(crate) struct Facts {
    /// One for each frame.
    pub functions: Box<[FunctionId]>,
    pub creator: Option<FunctionId>,
    /// The frame that asked to wait: the first below the runtime's and sync's own.
    pub site: usize,
    /// The frame that the goroutine was started in, plumbing aside.
    pub entry: usize,
    /// The frame that names the group.
    pub telling: usize,
    /// Innermost first.
    pub matches: Vec<Match>,
    pub thing: Option<ThingId>,
    /// Whether each of the goroutines stands for one thing.
    pub counts_thing: bool,
    pub is_idle: bool,
}

impl Facts {
    pub fn new(
        ids: Box<[FunctionId]>,
        creator: Option<FunctionId>,
        class: WaitClass,
        table: &[Function],
        catalog: &Catalog,
    ) -> Self {
        let stack = Stack { ids: &ids, table };
        let site = stack.first(|function| !function.is_primitive).unwrap_or(0);
        let is_start = |frame: &usize| {
            let function = stack.at(*frame);
            !function.is_plumbing && !function.is_primitive && !stack.is_go_wrapper(*frame)
        };
        let entry = (0..ids.len()).rfind(is_start).unwrap_or(site);

        let mut matches = Vec::new();
        for frame in 0..ids.len() {
            let entries = stack.at(frame).entries.iter().map(|&entry| Match {
                entry,
                role: catalog.entry(entry).role,
                frame,
            });
            matches.extend(entries.filter(|found| {
                found.role == Role::Idle || frame == site || !catalog.entry(found.entry).on_top
            }));
        }

        // Of several entries for one function, the one that expects this wait names the thing.
        let with_thing = || matches.iter().filter(|found| catalog.thing_of(found.entry).is_some());
        let owning = with_thing().next().map(|first| {
            let mut alternatives = with_thing().take_while(|found| found.frame == first.frame);
            *alternatives.find(|found| catalog.entry(found.entry).allows(class)).unwrap_or(first)
        });
        let idling = stack.idle_match(&matches, site, class, catalog);

        Self {
            telling: match owning {
                Some(found) if found.role == Role::Stream && found.frame == site => site,
                _ => stack.telling(site, idling, owning.filter(|found| found.role == Role::Idle)),
            },
            thing: owning.and_then(|found| catalog.thing_of(found.entry)),
            counts_thing: owning.is_some_and(|found| catalog.entry(found.entry).counts),
            is_idle: idling.is_some() || class == WaitClass::Runtime,
            functions: ids,
            creator,
            site,
            entry,
            matches,
        }
    }

    /// The innermost match in a role.
    pub fn role(&self, role: Role) -> Option<Match> {
        self.matches.iter().find(|found| found.role == role).copied()
    }

    pub fn has_role(&self, role: Role) -> bool {
        self.role(role).is_some()
    }
}

struct Stack<'a> {
    ids: &'a [FunctionId],
    table: &'a [Function],
}

impl Stack<'_> {
    fn at(&self, frame: usize) -> &Function {
        &self.table[self.ids[frame] as usize]
    }

    fn first(&self, test: impl Fn(&Function) -> bool) -> Option<usize> {
        (0..self.ids.len()).find(|&frame| test(self.at(frame)))
    }

    /// The compiler's wrapper around the call in a `go` statement, which only some formats show.
    fn is_go_wrapper(&self, frame: usize) -> bool {
        frame > 0 && self.at(frame).is_go_wrapper
    }

    /// The entry by which this wait is normal, if there is one.
    fn idle_match(
        &self,
        matches: &[Match],
        site: usize,
        class: WaitClass,
        catalog: &Catalog,
    ) -> Option<Match> {
        let is_busy = |found: &Match| {
            !matches!(
                found.role,
                Role::Idle | Role::ClientWatch | Role::BodyRead | Role::EventHandler | Role::Stream
            )
        };
        let is_normal = |found: &&Match| {
            let entry = catalog.entry(found.entry);
            let is_users = catalog.is_users(found.entry);
            let is_working =
                |frame| self.at(frame).origin == Origin::Application && !self.is_io_wrapper(frame);
            found.role == Role::Idle
                && entry.allows(class)
                && (!entry.on_top || found.frame == site)
                && (is_users
                    || !matches.iter().any(|inner| inner.frame < found.frame && is_busy(inner)))
                && !(0..found.frame).any(is_working)
        };
        let found = matches.iter().find(is_normal)?;
        // These wait in a normal way, but for something that may never come.
        let is_polling =
            matches.iter().any(|outer| matches!(outer.role, Role::CacheSync | Role::Throttle));
        (!is_polling || catalog.is_users(found.entry)).then_some(*found)
    }

    /// Programs wrap connections and listeners, which does not make an idle one busy.
    fn is_io_wrapper(&self, frame: usize) -> bool {
        let verb = self.at(frame).name.verb();
        verb == "Read" || verb.starts_with("Accept")
    }

    fn telling(&self, site: usize, idling: Option<Match>, owning: Option<Match>) -> usize {
        let (from, known) = (idling.map_or(0, |found| found.frame), idling.or(owning));
        let first = |test: fn(&Function) -> bool| {
            (from..self.ids.len()).find(|&frame| test(self.at(frame)) && !self.is_go_wrapper(frame))
        };
        first(|function| function.origin == Origin::Application)
            .or(known.map(|found| found.frame).filter(|&frame| !self.at(frame).is_plumbing))
            .or_else(|| {
                first(|function| {
                    function.origin == Origin::Library
                        && !function.is_plumbing
                        && !function.is_primitive
                })
            })
            .or_else(|| {
                first(|function| {
                    !function.is_primitive
                        && !function.is_plumbing
                        && function.name.package() != "internal/poll"
                })
            })
            .unwrap_or(site)
    }
}
