//! What a group's stack says, in the terms that rules use.

use gdump_parse::WaitClass;

use super::functions::{Function, FunctionId};
use crate::catalog::{Catalog, EntryId, Role, ThingId};
use crate::group::Origin;
use crate::tuning::PROFILE_FRAMES;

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
    pub display: usize,
    /// How many calls deep the goroutine is in code of its own. 1 is the function that it was
    /// started to run; closures that only lead there do not count.
    pub depth: usize,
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
        let frames = Frames { ids: &ids, table };
        let site = frames.first(|function| !function.is_primitive).unwrap_or(0);
        let is_start = |frame: &usize| {
            let function = frames.at(*frame);
            !function.is_plumbing && !function.is_primitive
        };
        let entry = (0..ids.len()).rfind(is_start).unwrap_or(site);

        let mut matches = Vec::new();
        for frame in 0..ids.len() {
            let entries = frames.at(frame).entries.iter().map(|&entry| Match {
                entry,
                role: catalog.entry(entry).role,
                frame,
            });
            matches.extend(entries.filter(|found| {
                let entry = catalog.entry(found.entry);
                // A closure of `Acquire` is its helper, and takes no slot itself.
                let is_helper = found.role == Role::Pool && frames.at(frame).name.is_closure();
                found.role.is_idle()
                    || (entry.allows(class) && (frame == site || !entry.on_top) && !is_helper)
            }));
        }

        let is_cut_short = creator.is_none()
            && ids.len() >= PROFILE_FRAMES
            && !matches.iter().any(|found| {
                matches!(found.role, Role::Request | Role::Stream | Role::Connection)
                    && !catalog.entry(found.entry).when_cut
            });
        matches.retain(|found| is_cut_short || !catalog.entry(found.entry).when_cut);
        let all = matches.clone();
        matches.retain(|&found| !all.iter().any(|&other| frames.overrules(other, found, catalog)));

        // Of several entries for one function, the one that expects this wait names the thing.
        let with_thing = || matches.iter().filter(|found| catalog.thing_of(found.entry).is_some());
        let owning = with_thing().next().map(|first| {
            let mut alternatives = with_thing().take_while(|found| found.frame == first.frame);
            *alternatives.find(|found| catalog.entry(found.entry).allows(class)).unwrap_or(first)
        });
        let idling = frames.idle_match(&matches, site, class, catalog);

        Self {
            display: match owning {
                Some(found) if found.role == Role::Stream && found.frame == site => site,
                _ => frames.display(site, idling, owning.filter(|found| found.role.is_idle())),
            },
            thing: owning.and_then(|found| catalog.thing_of(found.entry)),
            counts_thing: owning.is_some_and(|found| {
                catalog.entry(found.entry).counts
                    && !is_wrapped(found.entry, creator, table, catalog)
            }),
            is_idle: idling.is_some() || class == WaitClass::Runtime,
            depth: frames.depth(site),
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

/// Whether another function that counts the same thing has started the goroutine, as a cache for
/// several namespaces starts one for each.
fn is_wrapped(
    entry: EntryId,
    creator: Option<FunctionId>,
    table: &[Function],
    catalog: &Catalog,
) -> bool {
    let mut entries = creator.into_iter().flat_map(|id| table[id as usize].entries.iter());
    entries.any(|&other| {
        other != entry
            && catalog.entry(other).counts
            && catalog.thing_of(other) == catalog.thing_of(entry)
    })
}

pub(super) fn is_write<'a>(
    class: WaitClass,
    functions: impl Iterator<Item = &'a Function>,
    site: Option<&Function>,
) -> bool {
    let mut primitives = functions.take_while(|function| function.is_primitive);
    matches!(class, WaitClass::Io | WaitClass::Syscall)
        && (site.is_some_and(|site| site.name.verb().starts_with("Write"))
            || primitives.any(|it| it.name.as_str() == "internal/poll.pollDesc.waitWrite"))
}

struct Frames<'a> {
    ids: &'a [FunctionId],
    table: &'a [Function],
}

impl Frames<'_> {
    fn at(&self, frame: usize) -> &Function {
        &self.table[self.ids[frame] as usize]
    }

    fn first(&self, test: impl Fn(&Function) -> bool) -> Option<usize> {
        (0..self.ids.len()).find(|&frame| test(self.at(frame)))
    }

    fn depth(&self, site: usize) -> usize {
        let mut own = (site..self.ids.len()).map(|frame| self.at(frame)).filter(|f| f.is_own());
        let Some(innermost) = own.next() else { return 0 };
        let is_caller = |function: &&Function| {
            !function.name.is_closure() && function.name.as_str() != innermost.name.enclosing()
        };
        1 + own.filter(is_caller).count()
    }

    /// Whether one match says better than another what the goroutine is doing.
    fn overrules(&self, winner: Match, loser: Match, catalog: &Catalog) -> bool {
        let is_outer = winner.frame > loser.frame;
        match (winner.role, loser.role) {
            // A server may run every call as a stream, and wrap those that have one reply.
            (Role::Request, Role::Stream) => {
                let thing = catalog.thing_of(winner.entry);
                !is_outer && thing.is_some() && thing == catalog.thing_of(loser.entry)
            }
            (Role::LongPoll, Role::Call) => is_outer,
            // A library's pool is often built on a semaphore, and knows what the slots are.
            (Role::Pool, Role::Pool) => {
                is_outer
                    && (loser.frame..=winner.frame)
                        .all(|frame| self.at(frame).origin != Origin::Application)
            }
            _ => false,
        }
    }

    /// The entry by which this wait is normal, if there is one.
    fn idle_match(
        &self,
        matches: &[Match],
        site: usize,
        class: WaitClass,
        catalog: &Catalog,
    ) -> Option<Match> {
        let is_normal = |found: &&Match| {
            let entry = catalog.entry(found.entry);
            let is_users = catalog.is_users(found.entry);
            let is_working =
                |frame| self.at(frame).origin == Origin::Application && !self.is_io_wrapper(frame);
            found.role.is_idle()
                && entry.allows(class)
                && (!entry.on_top || found.frame == site)
                && (is_users
                    || !matches
                        .iter()
                        .any(|inner| inner.frame < found.frame && inner.role.is_work()))
                && !(0..found.frame).any(is_working)
        };
        let found = matches.iter().find(is_normal)?;
        // What is normal for a library's own goroutine is no rest for a test, or for a writer.
        let is_tests_call = found.role == Role::Idle
            && !self.at(found.frame).name.package().starts_with("testing")
            && matches.iter().any(|outer| outer.role == Role::Test && outer.frame > found.frame);
        let is_writing = found.role == Role::Idle
            && is_write(
                class,
                (0..self.ids.len()).map(|frame| self.at(frame)),
                Some(self.at(site)),
            );
        // These wait in a normal way, but for something that may never come.
        let is_polling = matches
            .iter()
            .any(|outer| matches!(outer.role, Role::CacheSync | Role::Throttle | Role::Pace));
        (!(is_polling || is_tests_call || is_writing) || catalog.is_users(found.entry))
            .then_some(*found)
    }

    /// Programs wrap connections and listeners, which does not make an idle one busy.
    fn is_io_wrapper(&self, frame: usize) -> bool {
        let verb = self.at(frame).name.verb();
        verb == "Read" || verb.starts_with("Accept")
    }

    fn display(&self, site: usize, idling: Option<Match>, owning: Option<Match>) -> usize {
        let (from, known) = (idling.map_or(0, |found| found.frame), idling.or(owning));
        let first = |test: fn(&Function) -> bool| {
            (from..self.ids.len()).find(|&frame| test(self.at(frame)) && !self.at(frame).is_wrapper)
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
            // Past the last frame, a group is named by its creator.
            .unwrap_or(if self.first(|function| function.is_wrapper) == Some(site) {
                self.ids.len()
            } else {
                site
            })
    }
}
