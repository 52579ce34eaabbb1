//! Resolves an expression to an object: where its value can come from, and wherever that goes.

use std::collections::BTreeSet;

use crate::model::graph::{At, Callee, FuncId, Mode, Verb};
use crate::model::slots::{Key, Kind, Made, RECEIVER, SlotId};
use crate::model::types::{Direction, Type};
use crate::model::{DeclId, Program};

/// A value that passes through more slots than this is not followed to its ends.
const MAX_SLOTS: usize = 200;

/// The argument that a stack shows a parameter to have got, if it does.
pub(crate) type Bind<'a> = &'a mut dyn FnMut(&mut Program, SlotId) -> Option<SlotId>;

/// A lock, a channel or the like, with all its instances.
#[derive(Debug, Default)]
pub(crate) struct Object {
    /// The slots that the value can have come through, nearest first.
    pub origins: Vec<SlotId>,
    /// Every slot that can hold it.
    pub slots: BTreeSet<SlotId>,
    pub uses: Vec<At>,
    /// Whether it can come from code that was not read, or some that mentions it could not be.
    pub is_open: bool,
    /// Whether it is handed to code that was not read, as a channel of which directions.
    escapes: Vec<Direction>,
    /// The same for code in other packages that names it.
    exported: Vec<Direction>,
}

impl Object {
    /// For a lock, the Conds that are made from it count as the lock.
    pub fn of(program: &mut Program, slot: SlotId, is_lock: bool, bind: Bind<'_>) -> Self {
        let mut object = Self { origins: vec![slot], ..Self::default() };
        let mut next = 0;
        while let Some(&slot) = object.origins.get(next) {
            next += 1;
            let mut sources = match bind(program, slot) {
                Some(argument) => vec![argument],
                None => object.sources(program, slot),
            };
            sources.extend(program.slots[slot].lockers.iter().filter(|_| is_lock));
            for source in sources {
                if object.origins.len() == MAX_SLOTS {
                    object.is_open = true;
                } else if !object.origins.contains(&source) {
                    object.origins.push(source);
                }
            }
        }

        // Contexts go everywhere, and only their cancel functions matter.
        let mut pending = object.origins.clone();
        pending.retain(|&it| !is_context(program, it));
        while let Some(slot) = pending.pop() {
            if object.slots.len() == MAX_SLOTS {
                object.is_open = true;
            } else if object.slots.insert(slot) {
                pending.extend(object.targets(program, slot));
                pending.extend(program.slots[slot].conds.iter().filter(|_| is_lock));
            }
        }
        let uses = object.slots.iter().flat_map(|&slot| program.usable(&program.slots[slot].uses));
        object.uses = uses.collect();
        object.uses.sort_by_cached_key(|&at| {
            (program.rank_of(program.funcs[at.func].decl), program.step(at).line)
        });
        object
    }

    /// One that no stack has a part in.
    pub fn plain(program: &mut Program, slot: SlotId) -> Self {
        Self::of(program, slot, false, &mut |_, _| None)
    }

    fn sources(&mut self, program: &mut Program, slot: SlotId) -> Vec<SlotId> {
        let mut sources = Vec::new();
        match program.slots[slot].kind.clone() {
            Kind::Shared(Key::Param(..)) if is_context(program, slot) => {
                self.is_open = true;
                return sources;
            }
            Kind::Shared(Key::Param(decl, index)) => {
                self.is_open |= !has_known_callers(program, decl, index == RECEIVER);
                let key =
                    Key::NamedParam(program.package_of(decl), program.bare_name_of(decl), index);
                sources.extend(program.slots.find(&key));
            }
            Kind::Shared(Key::Result(decl, _)) => self.is_open |= program.lower(decl).is_none(),
            _ => self.load(program, slot),
        }
        // Whoever can set a channel in a field has both its ends.
        let (own, is_exported) =
            (&program.slots[slot], |it: &str| it.starts_with(char::is_uppercase));
        let is_settable =
            own.is_lasting() && own.name.split('.').all(is_exported) && own.sources.is_empty();
        self.is_open |= own.is_open || (is_settable && matches!(own.ty, Type::Channel(..)));
        sources.extend(&program.slots[slot].sources);
        sources
    }

    fn targets(&mut self, program: &mut Program, slot: SlotId) -> Vec<SlotId> {
        let (mut targets, mut escapes) = (Vec::new(), false);
        match program.slots[slot].kind.clone() {
            Kind::Shared(Key::Param(decl, _)) => escapes = program.lower(decl).is_none(),
            // What a constructor makes for one call is not what it makes for another.
            Kind::Shared(Key::Result(..))
                if self.origins.contains(&slot) && is_fresh(program, slot) =>
            {
                return targets;
            }
            Kind::Shared(Key::Result(decl, _)) => escapes = !has_known_callers(program, decl, true),
            Kind::Shared(Key::NamedParam(package, name, index)) => {
                for method in program.methods_named(package, &name) {
                    targets.push(program.slots.shared(
                        Key::Param(method, index),
                        "",
                        &Type::Unknown,
                    ));
                }
            }
            _ => self.load(program, slot),
        }
        if escapes || program.slots[slot].escapes {
            self.escapes.push(direction(program, slot));
        }
        targets.extend(&program.slots[slot].targets);
        targets
    }

    /// Lowers the code that can name a slot.
    fn load(&mut self, program: &mut Program, slot: SlotId) {
        let Kind::Shared(key) = program.slots[slot].kind.clone() else { return };
        let (package, name) = match key {
            Key::Field((decl, _), name) => (program.package_of(decl), name),
            Key::Global(package, name) => (package, name),
            Key::Message(channel) => {
                self.load(program, channel);
                let channel = &program.slots[channel];
                let is_made = |&source: &SlotId| program.slots[source].made().is_some();
                self.is_open |= channel.escapes
                    || !channel.targets.is_empty()
                    || !channel.sources.iter().all(is_made);
                return;
            }
            Key::UnknownField(package, name) => {
                program.load_in(package, &name);
                self.is_open = true;
                return;
            }
            _ => return,
        };
        let owner = program.slots[slot].name.split('.').next().unwrap_or_default().to_owned();
        // An embedded field is used without its name, and a literal can fill a field without it.
        let promoted: &[&str] = match name.as_str() {
            "Mutex" | "RWMutex" | "Locker" => &["Lock", "RLock", "Unlock", "RUnlock"],
            "Cond" => &["L", "Wait", "Signal", "Broadcast"],
            "WaitGroup" => &["Add", "Done", "Wait", "Go"],
            _ => &[],
        };
        let is_exported =
            program.is_exported(package, &name) && program.is_exported(package, &owner);
        for word in promoted.iter().copied().chain([name.as_str()]) {
            self.is_open |= !if is_exported {
                program.load(package, word)
            } else {
                program.load_in(package, word)
            };
        }
        self.is_open |=
            matches!(program.slots[slot].ty, Type::Channel(..)) && program.has_lookalike(slot);
        self.is_open |= !program.load_in(package, &format!("{owner}{{"))
            || program.slots.find(&Key::UnknownField(package, name)).is_some();
        self.exported.extend(is_exported.then(|| direction(program, slot)));
    }

    /// Whether all code that could do this with it has been read.
    pub fn has_all(&self, direction: Direction) -> bool {
        let allows = |it: &Direction| *it == Direction::Both || *it == direction;
        !self.is_open && !self.escapes.iter().chain(&self.exported).any(allows)
    }

    /// Whether no code on the stacks can have it without having been read.
    pub fn is_contained(&self) -> bool {
        !self.is_open && !self.escapes()
    }

    /// Whether it is handed to code that was not read.
    pub fn escapes(&self) -> bool {
        !self.escapes.is_empty()
    }

    pub fn uses_by(&self, program: &Program, verbs: &[Verb]) -> Vec<At> {
        self.uses.iter().copied().filter(|&at| verbs.contains(&program.use_at(at).verb)).collect()
    }

    /// `Store.mu`, if it is kept in a field or a package's variable.
    pub fn name(&self, program: &Program) -> Option<String> {
        let mut slots = self.origins.iter().map(|&it| &program.slots[it]);
        slots
            .find(|it| it.is_lasting() && !matches!(it.kind, Kind::Shared(Key::UnknownField(..))))
            .map(|it| it.name.clone())
    }

    pub fn makes<'a>(&self, program: &'a Program) -> impl Iterator<Item = (At, &'a Made)> {
        self.origins.iter().filter_map(|&it| program.slots[it].made())
    }

    /// The function that makes it or declares it, if there is just one.
    pub fn maker(&self, program: &Program) -> Option<FuncId> {
        let roots =
            self.origins.iter().map(|&it| &program.slots[it]).filter(|it| it.sources.is_empty());
        let mut makers = roots.map(|root| match root.kind {
            Kind::Local(func) | Kind::Made(At { func, .. }, _) => Some(func),
            Kind::Shared(_) => None,
        });
        let first = makers.next()??;
        makers.all(|it| it == Some(first)).then_some(first)
    }

    /// Whether it is only ever in variables and parameters, so that it dies with the calls that have it.
    pub fn is_local(&self, program: &Program) -> bool {
        let is_passing = |&slot: &SlotId| match &program.slots[slot].kind {
            Kind::Shared(key) => matches!(key, Key::Param(..)),
            _ => true,
        };
        self.slots.iter().all(is_passing) && self.maker(program).is_some()
    }

    /// The function whose local it is.
    pub fn local_maker(&self, program: &Program) -> Option<FuncId> {
        self.maker(program).filter(|_| self.is_local(program))
    }

    pub fn is_context(&self, program: &Program) -> bool {
        self.origins.iter().any(|&it| is_context(program, it))
    }

    /// Whether it is always a timer, or a context with a deadline.
    pub fn is_timer(&self, program: &Program) -> bool {
        let is_typed = |&slot: &SlotId| program.is_timer(&program.slots[slot].ty);
        // Up to the first place where two values meet, it is one value.
        let single = self.origins.iter().position(|&it| program.slots[it].sources.len() > 1);
        let mut own = self.origins[..single.unwrap_or(self.origins.len())].iter();
        is_typed(&self.origins[0])
            || own.any(|it| {
                is_typed(it) || program.slots[*it].made().is_some_and(|it| is_timed(it.1))
            })
    }

    /// Whether it can be one.
    pub fn may_be_timer(&self, program: &Program) -> bool {
        self.makes(program).any(|it| is_timed(it.1))
    }
}

fn is_timed(made: &Made) -> bool {
    matches!(made, Made::Timer | Made::Context { has_deadline: true, .. })
}

fn is_context(program: &Program, slot: SlotId) -> bool {
    program.is_type(&program.slots[slot].ty, "context.Context")
}

fn direction(program: &Program, slot: SlotId) -> Direction {
    match program.slots[slot].ty {
        Type::Channel(direction, _) => direction,
        _ => Direction::Both,
    }
}

/// `must_be_direct` leaves out calls through an interface too.
fn has_known_callers(program: &mut Program, decl: DeclId, must_be_direct: bool) -> bool {
    let Some(func) = program.callee(&Callee::Declared(decl)) else { return false };
    let (callers, is_whole) = program.callers(func);
    is_whole
        && callers.iter().all(|&at| program.step(at).mode != Mode::Passed)
        && (!must_be_direct || callers.len() == program.calls_of(&Callee::Declared(decl)).len())
}

/// Whether a result is always something that the call has just made.
fn is_fresh(program: &Program, result: SlotId) -> bool {
    let (mut seen, mut pending) = (BTreeSet::new(), vec![result]);
    while let Some(slot) = pending.pop() {
        if matches!(&program.slots[slot].kind, Kind::Shared(key) if !matches!(key, Key::Result(..)))
        {
            return false;
        }
        if seen.insert(slot) {
            pending.extend(&program.slots[slot].sources);
        }
    }
    true
}
