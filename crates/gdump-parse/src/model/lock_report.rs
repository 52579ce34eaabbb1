//! What go-deadlock says about a lock.

use super::{Frame, GoroutineId};

/// A report of go-deadlock, whose mutexes record who takes them.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct LockReport {
    /// What it found.
    pub trouble: LockTrouble,
    /// How long the wait has lasted at least, such as `30s`.
    pub timeout: Option<String>,
    /// Where locks were taken.
    pub held: Vec<LockCall>,
    /// Where one was then asked for. With an inconsistent order, each follows that of `held`.
    pub wanted: Vec<LockCall>,
    pub(crate) text: String,
}

impl LockReport {
    /// The report as go-deadlock printed it, cleaned, if
    /// [`Reader::keep_text`](crate::Reader::keep_text) was on.
    pub fn text(&self) -> &str {
        &self.text
    }
}

/// The kinds of [`LockReport`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum LockTrouble {
    /// A goroutine has waited too long for a lock.
    Timeout,
    /// A goroutine asked for a lock that it holds.
    Recursive,
    /// Two locks were taken in both orders.
    InconsistentOrder,
}

/// One call of `Lock` or `RLock`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct LockCall {
    /// Who made it, if the report says.
    pub goroutine: Option<GoroutineId>,
    /// Its stack, innermost first. Packages are named without their paths.
    pub frames: Vec<Frame>,
}
