//! The distinct stacks of an input, which all its threads share.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use foldhash::quality::RandomState;

use crate::model::{Trace, WaitClass};

/// Stands for a trace, with all that its rows need to know of it. Among 100,000 traces, each look
/// at the trace itself would wait for memory.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Stack {
    /// Equal traces have the same.
    pub number: u32,
    pub object: Option<u16>,
    pub class: WaitClass,
    /// Whether it runs, or has no lines. Then it may not be of the dump that is being read.
    pub may_stand_alone: bool,
}

/// A stack, and a bit for each frame whose arguments are worth reading.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Known {
    pub stack: Stack,
    pub with_pointers: [u64; 2],
    /// Only of the innermost frames, to keep the tables small.
    pub system_calls: u32,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Stacks {
    shared: Arc<Mutex<Shared>>,
    pub hasher: RandomState,
}

#[derive(Debug, Default)]
struct Shared {
    traces: Vec<Trace>,
    by_identity: HashMap<u64, u32>,
    by_text: HashMap<u64, Known>,
}

impl Stacks {
    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn len(&self) -> usize {
        self.lock().traces.len()
    }

    pub fn add(&self, trace: Trace) -> Stack {
        let may_stand_alone = match trace.frames() {
            [] => trace.created_by().is_none(),
            _ => trace.is_running(),
        };
        let object = trace.object().and_then(|(frame, _)| frame.try_into().ok());
        let (class, Shared { traces, by_identity, .. }) = (trace.class(), &mut *self.lock());
        let number = *by_identity.entry(trace.identity()).or_insert_with(|| {
            traces.push(trace);
            traces.len() as u32 - 1
        });
        Stack { number, object, class, may_stand_alone }
    }

    pub fn trace(&self, stack: Stack) -> Trace {
        self.lock().traces[stack.number as usize].clone()
    }

    /// The stack of the text that has this hash, if some thread has parsed that.
    pub fn find(&self, hash: u64) -> Option<Known> {
        self.lock().by_text.get(&hash).copied()
    }

    pub fn remember(&self, hash: u64, known: Known) {
        self.lock().by_text.insert(hash, known);
    }
}
