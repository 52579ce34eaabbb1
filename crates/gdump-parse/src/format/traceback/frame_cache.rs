//! Looks frames up by their bytes, so that the grammar sees each distinct frame once.
//!
//! A hit must give what a miss would, or the result would depend on which thread read what.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use memchr::memchr;

use crate::grammar::line;
use crate::model::{Frame, is_object_frame};

pub(super) type FrameId = u32;

/// What a frame's first line was.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Form {
    Call,
    InlinedCall,
    Creator,
    /// Foreign or broken. `next_frame` never asks for these.
    Irregular,
}

impl Form {
    #[inline]
    pub fn of_call(arguments: &[u8]) -> Self {
        if arguments == b"..." { Self::InlinedCall } else { Self::Call }
    }
}

/// The bytes that tell one frame from another.
#[derive(Debug, Clone, Copy, Hash)]
pub(super) struct Key<'a> {
    pub function: &'a [u8],
    /// Trimmed, and without the registers, which differ for every goroutine.
    pub location: &'a [u8],
    pub form: Form,
}

#[derive(Debug)]
pub(super) struct Entry {
    pub frame: Frame,
    pub form: Form,
    /// Whether the first argument is worth reading: a receiver, or an object waited on.
    pub takes_pointer: bool,
    /// Whether the second argument can be a file descriptor.
    pub is_system_call: bool,
    /// After an offset the grammar allows any text, so the registers need no look.
    has_offset: bool,
    function: Range<usize>,
    location: Range<usize>,
}

/// A frame found in the text.
pub(super) struct Hit<'a> {
    pub id: FrameId,
    /// The arguments of a call, or what follows the name of a creator.
    pub tail: &'a [u8],
    pub rest: &'a [u8],
}

#[derive(Debug, Default)]
pub(super) struct FrameCache {
    bytes: Vec<u8>,
    /// Where each function's name is in `bytes`, by its hash.
    names: HashMap<u64, Range<usize>>,
    entries: Vec<Entry>,
    table: HashTable<(u64, FrameId)>,
    hasher: RandomState,
}

impl FrameCache {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub fn entry(&self, id: FrameId) -> &Entry {
        &self.entries[id as usize]
    }

    #[inline]
    pub fn find(&self, key: Key<'_>) -> Option<FrameId> {
        let hash = self.hasher.hash_one(key);
        let found = self.table.find(hash, |&(other, id)| {
            other == hash && {
                let entry = self.entry(id);
                entry.form == key.form
                    && self.bytes[entry.function.clone()] == *key.function
                    && self.bytes[entry.location.clone()] == *key.location
            }
        });
        found.map(|&(_, id)| id)
    }

    pub fn insert(&mut self, key: Key<'_>, frame: Frame) -> FrameId {
        // Stored once for all its lines, a name is more likely to be in the processor's cache.
        let name_hash = self.hasher.hash_one(key.function);
        let known = self.names.get(&name_hash).cloned();
        let known = known.filter(|range| self.bytes[range.clone()] == *key.function);
        let function = known.unwrap_or_else(|| self.store(key.function));
        self.names.insert(name_hash, function.clone());
        let location = self.store(key.location);
        let takes_pointer = key.form == Form::Call && has_useful_pointer(frame.function());
        let id = self.entries.len() as FrameId;
        self.entries.push(Entry {
            is_system_call: matches!(frame.function(), "syscall.Syscall" | "syscall.syscall"),
            frame,
            form: key.form,
            takes_pointer,
            has_offset: memchr::memrchr_iter(b'+', key.location).any(|at| {
                key.location[..at].ends_with(b" ") && key.location[at..].starts_with(b"+0x")
            }),
            function,
            location,
        });
        let hash = self.hasher.hash_one(key);
        self.table.insert_unique(hash, (hash, id), |&(hash, _)| hash);
        id
    }

    fn store(&mut self, bytes: &[u8]) -> Range<usize> {
        self.bytes.extend_from_slice(bytes);
        self.bytes.len() - bytes.len()..self.bytes.len()
    }

    /// The known frame on the next two lines of `text`, if there is one.
    #[inline]
    pub fn next_frame<'a>(&self, text: &'a [u8]) -> Option<Hit<'a>> {
        let (first, text) = split_line(text)?;
        let (function, tail, form) = match line::creator_line(first) {
            Some((function, _)) => {
                (function, &first["created by ".len() + function.len()..], Form::Creator)
            }
            None => line::split_call(first)
                .map(|(name, arguments)| (name, arguments, Form::of_call(arguments)))?,
        };
        let (location, rest) = split_line(text)?;
        let id = self.find(Key { function, location, form }).or_else(|| {
            let shorter = Some(without_registers(location)).filter(|l| l.len() < location.len())?;
            self.find(Key { function, location: shorter, form })
                .filter(|&id| self.entry(id).has_offset)
        })?;
        Some(Hit { id, tail, rest })
    }
}

/// The plumbing under every network read has receivers too, but they say nothing about locks.
fn has_useful_pointer(function: &str) -> bool {
    const PLUMBING: [&str; 6] =
        ["net.", "net/http.", "bufio.", "crypto/", "encoding/", "internal/poll.(*pollDesc)"];
    let is_method =
        function.contains(".(*") && !PLUMBING.iter().any(|start| function.starts_with(start));
    is_method || is_object_frame(function)
}

#[inline]
fn split_line(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let end = memchr(b'\n', text)?;
    Some((text[..end].trim_ascii(), &text[end + 1..]))
}

pub(super) fn without_registers(location: &[u8]) -> &[u8] {
    let line_number = memchr::memrchr(b':', location).unwrap_or(0);
    memchr::memchr_iter(b'=', location)
        .filter(|&equals| equals > line_number)
        .find(|&equals| {
            location[..equals].ends_with(b" fp") && location[equals..].starts_with(b"=0x")
        })
        .map_or(location, |equals| &location[..equals - 3])
}
