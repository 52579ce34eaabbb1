//! The numbers that more than one file decides by, each with its reason.
//!
//! A number that serves one decision stands beside that decision. Those that users can change are
//! in [`Thresholds`](crate::config::Thresholds).

/// A fraction of a whole. Goroutines come and go while others are counted, so counts that should
/// match never do so exactly.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Share(pub f64);

impl Share {
    /// Whether `part` is at least this share of `whole`.
    pub fn is_reached(self, part: u64, whole: u64) -> bool {
        part as f64 >= self.0 * whole as f64
    }

    /// This share of `whole`, rounded down.
    pub fn of(self, whole: u64) -> u64 {
        (self.0 * whole as f64) as u64
    }
}

// What the Go runtime does.

/// Printed minutes can be this much too high: the gap between two forced collections.
pub(crate) const STAMP_ERROR_MINUTES: u32 = 2;
/// An innocent wait can show 1 minute, but does not grow to this while staying put.
pub(crate) const GROWN_MINUTES: u32 = 2;
/// Each processor hands out ids from a batch of this many.
pub(crate) const ID_BATCH: u64 = 16;
/// How far ids can be out of order on a machine with 128 processors, each with its own batch.
pub(crate) const ID_DISORDER: u64 = 128 * ID_BATCH;
/// Old profiles keep 32 frames, the runtime's included, so a stack this deep may be cut short.
pub(crate) const PROFILE_FRAMES: usize = 24;
/// A lock is nearly always among the first fields of its struct, which end by this offset.
pub(crate) const MAX_FIELD_OFFSET: u64 = 512;

// What programs do.

/// The longest that Consul and Kubernetes let a client ask a server to hold a request open.
pub(crate) const LONGEST_POLL_MINUTES: u32 = 10;
/// No request timeout or lease in common use is this long, so such a wait will not end by itself.
pub(crate) const LONGER_THAN_TIMEOUTS_MINUTES: u32 = 30;
/// One or two goroutines can be anywhere by chance. This many are a queue, or a pattern.
pub(crate) const MIN_PATTERN: u64 = 3;
/// This many, each started at another time or by another parent, are a trend.
pub(crate) const MIN_TREND: u64 = 5;
/// More waiters than a machine has cores is more than a moment's contention.
pub(crate) const LONG_QUEUE: u64 = 50;
/// Programs size their pools and their bursts in tens or hundreds. This many in one place are a pile.
pub(crate) const PILE: u64 = 1_000;
/// No pool and no backlog is meant to be this large: the stacks alone take hundreds of megabytes.
pub(crate) const FLOOD: u64 = 50_000;
/// One object has at most this many goroutines of one kind.
pub(crate) const MAX_PER_OWNER: u64 = 8;
/// Enough parents to be one for each child: a parent has a few children, not hundreds.
pub(crate) const A_PARENT_EACH: Share = Share(0.25);
/// Enough of a group for what holds of them to be said of it.
pub(crate) const SPEAKS_FOR_GROUP: Share = Share(0.5);
/// Enough companions to be one for each, although some have just ended or not yet begun.
pub(crate) const A_COMPANION_EACH: Share = Share(0.7);
/// Two counts that differ by no more than this are in step.
pub(crate) const IN_STEP: Share = Share(0.1);
/// A count that changes by no more than this from dump to dump has stood still.
pub(crate) const COUNT_NOISE: Share = Share(0.05);
/// Goroutines have built up if their births cover this much of the process's life.
pub(crate) const BUILT_UP: Share = Share(0.5);
/// The older half of a span holds half of those that never end, give or take changes of load.
pub(crate) const OLD_AS_COMMON: Share = Share(0.3);

/// Bounds on work, which keep the analysis linear in the size of the dump.
pub(crate) mod sample {
    /// Enough goroutines to tell a share to within a few percent.
    pub const FOR_SHARES: usize = 160;
    /// Enough to tell a clear majority, or to meet each of a few receivers.
    pub const FOR_VOTES: usize = 32;
    /// Enough to learn which objects a group waits on. The parser keeps no more addresses.
    pub const FOR_ADDRESSES: usize = 1024;
    /// Enough to tell whether two dumps are of one process.
    pub const FOR_IDENTITY: usize = 4096;
    /// The largest groups of an object's waiters, which stand for the rest.
    pub const GROUPS: usize = 8;
    /// The largest groups of a dump, among which any queue of note is.
    pub const QUEUES: usize = 512;
    /// The live goroutines on each side of one that are its neighbours: half a batch of ids.
    pub const NEIGHBOURS: usize = 8;
    /// One object has no more kinds of goroutine than this.
    pub const FAMILY: usize = 32;
    /// A maker that is further back than this has little to do with a leak.
    pub const GENERATIONS: usize = 8;
    /// The candidates that are weighed for all objects together.
    pub const CANDIDATES: usize = 200_000;
    /// The least and the most of those that one object gets.
    pub const CANDIDATES_EACH: (usize, usize) = (6, 512);
    /// The groups that are looked up in the source.
    pub const GROUPS_WITH_CODE: usize = 10_000;
    /// A longer ring of waits is not looked for.
    pub const CYCLE_LENGTH: usize = 64;
}
