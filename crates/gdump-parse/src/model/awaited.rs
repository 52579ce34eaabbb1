//! What a process's memory says that a goroutine waits on, which no traceback prints.

use std::fmt;
use std::sync::Arc;

/// An object that a goroutine waits on. A select has one for each case.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Awaited {
    /// A channel.
    Channel(Channel),
    /// A mutex, an `RWMutex` or a `WaitGroup`, by its address.
    Sync(u64),
    /// A file, a pipe or a socket, in words: `/var/log/app.log`, or `the peer 10.0.0.7:5432`.
    File(Arc<str>),
}

/// A channel at the moment of the dump.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Channel {
    /// Where it is.
    pub address: u64,
    /// How many values it holds.
    pub length: u32,
    /// How many it has room for.
    pub capacity: u32,
    /// The type of its elements.
    pub element: Arc<str>,
}

impl Channel {
    /// Whether it carries no values, and only says that something has happened.
    pub fn is_signal(&self) -> bool {
        ["struct {}", "time.Time"].contains(&&*self.element)
    }
}

/// `chan int (8 of 8)`, or `chan int (unbuffered)`.
impl fmt::Display for Channel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.capacity {
            0 => write!(f, "chan {} (unbuffered)", self.element),
            capacity => write!(f, "chan {} ({} of {capacity})", self.element, self.length),
        }
    }
}
