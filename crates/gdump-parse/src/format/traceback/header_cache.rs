//! Looks the bracket of a header up by its bytes.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

use crate::grammar::header::{self, Ending};
use crate::model::{Labels, Status, WaitClass};

/// Labels can make every header distinct, and then remembering them gains nothing.
const MAX_REMEMBERED: usize = 1 << 14;

#[derive(Debug, Clone)]
pub(super) struct Header {
    status: u32,
    /// The same in every thread.
    pub status_hash: u64,
    pub class: WaitClass,
    pub minutes: u32,
    pub labels: Option<Labels>,
    pub ending: Ending,
    /// How many bytes the bracket takes.
    pub length: usize,
}

#[derive(Debug, Default)]
pub(super) struct HeaderCache {
    headers: HashMap<Box<[u8]>, Header>,
    statuses: IndexSet<Status, RandomState>,
}

impl HeaderCache {
    #[inline]
    pub fn find(&self, bracket: &[u8]) -> Option<Header> {
        self.headers.get(bracket).cloned()
    }

    pub fn insert(&mut self, bracket: &[u8], hasher: &impl BuildHasher) -> Header {
        let (rest, parsed) = header::bracket(bracket).unwrap_or_default();
        let class = parsed.status.state.as_deref().map_or(WaitClass::Unknown, WaitClass::of_state);
        let header = Header {
            status_hash: hasher.hash_one(&parsed.status),
            status: self.statuses.insert_full(parsed.status).0 as u32,
            class,
            minutes: parsed.minutes,
            labels: parsed.labels,
            ending: parsed.ending,
            length: bracket.len() - rest.len(),
        };
        if self.headers.len() < MAX_REMEMBERED {
            self.headers.insert(bracket.into(), header.clone());
        }
        header
    }

    pub fn status(&self, header: &Header) -> &Status {
        &self.statuses[header.status as usize]
    }
}
