//! The small values that describe a goroutine.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::num::NonZeroU64;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Frame;

/// The runtime's number for a goroutine. It is never reused within a process; 1 is `main`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct GoroutineId(NonZeroU64);

impl GoroutineId {
    /// The id with this number, unless it is 0.
    #[inline]
    pub fn new(number: u64) -> Option<Self> {
        NonZeroU64::new(number).map(Self)
    }

    /// Whether it is that of the goroutine which runs `main`.
    #[inline]
    pub fn is_main(self) -> bool {
        self.get() == 1
    }

    /// The number.
    #[inline]
    pub fn get(self) -> u64 {
        self.0.get()
    }
}

impl fmt::Display for GoroutineId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A memory address in the dumped process.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address(pub(super) u64);

/// Nothing is mapped this low, so smaller values are numbers.
pub(crate) const LOWEST_ADDRESS: u64 = 0x1_0000;

impl Address {
    /// The address as a number.
    pub fn get(self) -> u64 {
        self.0
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}

/// A goroutine's pprof labels.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Labels {
    /// Kept here, so that a table of a million can grow without visiting their text.
    digest: u64,
    pairs: Arc<[(Box<str>, Box<str>)]>,
}

impl Hash for Labels {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.digest);
    }
}

impl Labels {
    pub(crate) fn new(pairs: impl IntoIterator<Item = (String, String)>) -> Option<Self> {
        let pairs: Arc<[(Box<str>, Box<str>)]> =
            pairs.into_iter().map(|(key, value)| (key.into(), value.into())).collect();
        let texts = pairs.iter().flat_map(|(key, value)| [key, value]);
        let digest = texts.fold(0, |seed, text| xxh3_64_with_seed(text.as_bytes(), seed));
        (!pairs.is_empty()).then_some(Self { digest, pairs })
    }

    /// The value of one label.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.iter().find(|(name, _)| *name == key).map(|(_, value)| value)
    }

    /// Keys and values, in the order printed.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.pairs.iter().map(|(key, value)| (&**key, &**value))
    }
}

/// A goroutine's ancestor at the moment of its `go` statement (`GODEBUG=tracebackancestors`).
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ancestor {
    /// The ancestor's id.
    pub id: GoroutineId,
    /// Its frames, innermost first.
    pub frames: Vec<Frame>,
    /// Its own creation site.
    pub created_by: Option<Frame>,
}
