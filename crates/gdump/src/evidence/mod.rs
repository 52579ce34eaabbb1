//! What is known and how: the witnesses, and the signals that they give.

mod clock;
mod history;
mod rings;
mod signal;
mod source;
mod stacks;
mod waiters;
mod witness;

pub(crate) use self::clock::{Minutes, RuntimeMarks};
pub(crate) use self::history::{GroupHistory, History, Trend};
#[cfg(feature = "unstable-stages")]
pub(crate) use self::signal::SIGNALS;
pub(crate) use self::signal::{Needs, Sign, Signal};
pub(crate) use self::source::SourceCode;
pub(crate) use self::stacks::Stacks;
pub(crate) use self::waiters::{Pair, Waiters};
pub(crate) use self::witness::{Awaited, Progress, Witness};
