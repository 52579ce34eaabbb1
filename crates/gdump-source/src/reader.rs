//! Finds the objects and the other ends of one dump's waits, each once.

use std::rc::Rc;

use foldhash::HashMap;
use gdump::WaitClass;
use gdump::code::{Bug, Operand};

use crate::ends::Ends;
use crate::model::Program;
use crate::model::graph::{At, Verb};
use crate::model::slots::{Kind, SlotId};
use crate::object::Object;
use crate::stacks::Stacks;

/// An object as a wait sees it, and its bugs.
type Resolved = (Operand, Vec<Bug>);

/// The model as seen from one dump. Many stacks wait on one object, so what is found is kept.
#[derive(Debug)]
pub(crate) struct Reader<'a> {
    pub program: &'a mut Program,
    pub stacks: Stacks<'a>,
    objects: HashMap<(SlotId, bool), Rc<Object>>,
    /// By an object's origins, and its uses, of which more can be found as more code is lowered.
    ends: HashMap<(Vec<SlotId>, Vec<At>, Verb), Rc<Ends>>,
    pub operands: HashMap<(Vec<SlotId>, Verb, WaitClass), Resolved>,
}

/// One case of a wait, resolved.
#[derive(Debug)]
pub(crate) struct Case {
    pub at: At,
    pub object: Rc<Object>,
    pub operand: Operand,
}

impl<'a> Reader<'a> {
    pub fn new(program: &'a mut Program, stacks: Stacks<'a>) -> Self {
        Self {
            program,
            stacks,
            objects: HashMap::default(),
            ends: HashMap::default(),
            operands: HashMap::default(),
        }
    }

    /// The object in a slot, as this stack has it if one is named.
    pub fn object(&mut self, slot: SlotId, is_lock: bool, stack: Option<usize>) -> Rc<Object> {
        let stacks = &self.stacks;
        let is_plain = stack.is_none() || !matches!(self.program.slots[slot].kind, Kind::Local(_));
        if let Some(known) = self.objects.get(&(slot, is_lock)).filter(|_| is_plain) {
            return known.clone();
        }
        // A field can have been set by any call, so only the way from a variable is this stack's own.
        let mut is_own = !is_plain;
        let mut bind = |program: &mut Program, slot: SlotId| {
            is_own &= !program.slots[slot].is_lasting();
            let Kind::Local(func) = program.slots[slot].kind else { return None };
            stacks.argument(program, stack.filter(|_| is_own)?, func, slot)
        };
        let object = Rc::new(Object::of(self.program, slot, is_lock, &mut bind));
        if is_plain {
            self.objects.insert((slot, is_lock), object.clone());
        }
        object
    }

    /// `verbs` are those that end the wait.
    pub fn ends(&mut self, object: &Object, verbs: &[Verb]) -> Rc<Ends> {
        let known = self.ends.entry((object.origins.clone(), object.uses.clone(), verbs[0]));
        known
            .or_insert_with(|| Rc::new(Ends::of(self.program, &mut self.stacks, object, verbs)))
            .clone()
    }
}
