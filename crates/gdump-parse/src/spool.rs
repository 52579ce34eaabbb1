//! Somewhere other than memory for the text of goroutines. It is public only for the command.

use std::fmt::Debug;
use std::panic::RefUnwindSafe;

/// Takes text from any thread. An empty line follows the text of each goroutine.
pub trait Spool: Debug + Send + Sync + RefUnwindSafe {
    /// Stores the text, and says at which byte. A failure is for whoever reads it back to report.
    fn append(&self, text: &[u8]) -> u64;
}
