//! The places that can hold a lock, a channel or the like, and how values flow between them.
//!
//! A field is one slot for all instances of its struct, and a slice or a map is one with its elements.

use foldhash::HashMap;

use super::ids::{At, DeclId, FuncId, PackageId};
use super::types::{StructId, Type};

pub(crate) type SlotId = usize;

/// The index that a method's receiver has among its parameters.
pub(crate) const RECEIVER: usize = usize::MAX;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    Field(StructId, String),
    /// A field of a struct that is not known.
    UnknownField(PackageId, String),
    Global(PackageId, String),
    Param(DeclId, usize),
    Result(DeclId, usize),
    /// A parameter of whichever method has this name.
    NamedParam(PackageId, String, usize),
    /// What is sent on a channel.
    Message(SlotId),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Kind {
    /// It has a name outside any function.
    Shared(Key),
    Local(FuncId),
    Made(At, Made),
}

/// What an expression has made.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Made {
    /// With its capacity, as the code spells it.
    Channel(String),
    Timer,
    /// With the slot of its cancel function.
    Context {
        cancel: SlotId,
        has_deadline: bool,
    },
    /// What a function with this bare name has returned, whose source is not at hand.
    Foreign(String),
    Other,
}

#[derive(Debug)]
pub(crate) struct Slot {
    pub kind: Kind,
    /// `Store.mu`, or `done`.
    pub name: String,
    pub ty: Type,
    pub sources: Vec<SlotId>,
    pub targets: Vec<SlotId>,
    /// For a Cond its lock, and for a lock its Conds.
    pub lockers: Vec<SlotId>,
    pub conds: Vec<SlotId>,
    pub uses: Vec<At>,
    /// Whether code that is not read may put a value into it.
    pub is_open: bool,
    /// Whether such code is handed its value.
    pub escapes: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Slots {
    all: Vec<Slot>,
    by_key: HashMap<Key, SlotId>,
}

impl std::ops::Index<SlotId> for Slots {
    type Output = Slot;

    fn index(&self, id: SlotId) -> &Slot {
        &self.all[id]
    }
}

impl std::ops::IndexMut<SlotId> for Slots {
    fn index_mut(&mut self, id: SlotId) -> &mut Slot {
        &mut self.all[id]
    }
}

impl Slots {
    pub fn add(&mut self, kind: Kind, name: &str, ty: Type) -> SlotId {
        self.all.push(Slot {
            kind,
            name: name.to_owned(),
            ty,
            sources: Vec::new(),
            targets: Vec::new(),
            lockers: Vec::new(),
            conds: Vec::new(),
            uses: Vec::new(),
            is_open: false,
            escapes: false,
        });
        self.all.len() - 1
    }

    pub fn shared(&mut self, key: Key, name: &str, ty: &Type) -> SlotId {
        self.find(&key).unwrap_or_else(|| {
            let id = self.add(Kind::Shared(key.clone()), name, ty.clone());
            self.by_key.insert(key, id);
            id
        })
    }

    pub fn find(&self, key: &Key) -> Option<SlotId> {
        self.by_key.get(key).copied()
    }

    /// The slot of what a step has made.
    pub fn made_at(&self, at: At) -> Option<SlotId> {
        self.all.iter().rposition(|it| it.made().is_some_and(|(its, _)| its == at))
    }

    pub fn flow(&mut self, from: SlotId, to: SlotId) {
        if from != to && self[to].sources.last() != Some(&from) {
            self[to].sources.push(from);
            self[from].targets.push(to);
        }
    }

    pub fn lock_of_cond(&mut self, lock: SlotId, cond: SlotId) {
        self[cond].lockers.push(lock);
        self[lock].conds.push(cond);
    }
}

impl Slot {
    /// Whether it outlives any call: a field or a package's variable.
    pub fn is_lasting(&self) -> bool {
        matches!(self.kind, Kind::Shared(Key::Field(..) | Key::UnknownField(..) | Key::Global(..)))
    }

    pub fn made(&self) -> Option<(At, &Made)> {
        if let Kind::Made(at, made) = &self.kind { Some((*at, made)) } else { None }
    }
}
