//! Every ratio, count and weight that the analysis goes by, each with its reason.
//!
//! The numbers that users can change are in [`Thresholds`](crate::config::Thresholds). Limits on
//! how much is printed stand beside the code that prints.

/// A fraction of a whole.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Share(f64);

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

// Shares, for counts that should match. Goroutines come and go while others are counted, and one
// kind is often spread over several groups, so counts never match exactly.

/// All, but for a stray few.
pub(crate) const NEARLY_ALL: Share = Share(0.9);
/// Clearly more than half.
pub(crate) const MOST: Share = Share(0.7);
/// The majority.
pub(crate) const HALF: Share = Share(0.5);
/// Enough to be a kind of its own, though healthy goroutines share its stack.
pub(crate) const THIRD: Share = Share(1.0 / 3.0);
/// The least that still counts as one for each: a parent has a few children, not hundreds.
pub(crate) const QUARTER: Share = Share(0.25);
/// The least that is more than noise.
pub(crate) const TENTH: Share = Share(0.1);
/// No more than noise.
pub(crate) const TWENTIETH: Share = Share(0.05);

// What the Go runtime does.

/// Printed minutes can be this much too high: the gap between two forced collections.
pub(crate) const STAMP_ERROR_MINUTES: u32 = 2;
/// Each processor hands out ids from a batch of this many.
pub(crate) const ID_BATCH: u64 = 16;
/// How far ids can be out of order on a machine with 128 processors, each with its own batch.
pub(crate) const ID_DISORDER: u64 = 128 * ID_BATCH;
/// Until many times that have been issued, ids hardly show age.
pub(crate) const FEW_IDS: u64 = 8 * ID_DISORDER;
/// Old profiles keep 32 frames, the runtime's included, so a stack this deep may be cut short.
pub(crate) const PROFILE_FRAMES: usize = 24;
/// A lock is nearly always among the first fields of its struct, which end by this offset.
pub(crate) const MAX_FIELD_OFFSET: u64 = 512;

// Time.

/// Start-up is taken as this first part of the process's life.
pub(crate) const STARTUP: Share = Share(0.05);
/// However old the process is, start-up took no longer than this.
pub(crate) const MAX_STARTUP_MINUTES: u32 = 30;
/// Servers answer a long poll within 5 minutes by common default, and the stamp can add to that.
pub(crate) const LONG_POLL_MINUTES: u32 = 5 + STAMP_ERROR_MINUTES;
/// The longest that Consul and Kubernetes let a client ask a server to hold a request open.
pub(crate) const LONGEST_POLL_MINUTES: u32 = 10;
/// No request timeout or lease in common use is this long, so such a wait will not end by itself.
pub(crate) const LONGER_THAN_TIMEOUTS_MINUTES: u32 = 30;
/// Dumps that are closer together than this catch the same ordinary request twice.
pub(crate) const LONGEST_ORDINARY_JOB_SECONDS: f64 = 3.0;
/// An innocent wait can show 1 minute, but does not grow to this while staying put.
pub(crate) const GROWN_MINUTES: u32 = 2;

// Counts.

/// One or two goroutines can be anywhere by chance. This many are a queue, or a pattern.
pub(crate) const SEVERAL: u64 = 3;
/// This many, each started at another time or by another parent, are a trend.
pub(crate) const HANDFUL: u64 = 5;
/// A program has at most this many generators of one kind, but a pool of workers has more.
pub(crate) const MAX_GENERATORS: u64 = 3;
/// More waiters than a machine has cores is more than a moment's contention.
pub(crate) const LONG_QUEUE: u64 = 50;
/// Programs size their pools and their bursts in tens or hundreds. This many in one place are a pile.
pub(crate) const PILE: u64 = 1_000;
/// A lock serves one at a time, so a queue this long does not clear, however busy its holder is.
pub(crate) const COLLAPSED_LOCK: u64 = 5_000;
/// No pool and no backlog is meant to be this large: the stacks alone take hundreds of megabytes.
pub(crate) const FLOOD: u64 = 50_000;
/// People choose the size of a pool as a multiple of one of these.
pub(crate) const ROUND_SIZES: [u64; 2] = [50, 32];
/// A loop waits for work in itself or in one helper. This many calls below it, it is in a job.
pub(crate) const CALLS_INTO_A_JOB: usize = 2;
/// With no more stuck loners than this, the time at which one got stuck is enough to point to it.
pub(crate) const FEW_LONERS: usize = 2;
/// One object has at most this many goroutines of one kind.
pub(crate) const MAX_PER_OWNER: u64 = 8;
/// A manager has a few dozen informers at most. More of a thing than this for each are another leak.
pub(crate) const MAX_OWNED: u64 = 32;
/// Twice as many of a part as of its whole cannot be put down to parts that are being renewed.
pub(crate) const OUT_OF_RATIO: u64 = 2;
/// A connection that carries this many streams on average is multiplexed by one client.
pub(crate) const STREAMS_PER_CONNECTION: u64 = 10;

// How a cohort has built up.

/// Goroutines that never wake agree in nearly all pairs; round-robin pools reach about 0.94.
pub(crate) const NEVER_WAKE_AGREEMENT: Share = Share(0.95);
/// Eight pairs agree by chance once in 256 times.
pub(crate) const FEWEST_PAIRS: u64 = 8;
/// With more than this share showing no minutes, too few are left to tell whether they wake.
pub(crate) const MOSTLY_FRESH: Share = Share(0.6);
/// With this share showing no more than the stamp can add, they are loops that wake.
pub(crate) const KEEP_WAKING: Share = Share(0.8);
/// A quarter of the time span counts as used if it holds a third of its even share.
pub(crate) const FAIR_QUARTER: Share = Share(0.08);
/// The older half of the span holds half of those that never end, give or take changes of load.
pub(crate) const OLD_AS_COMMON: Share = Share(0.3);
/// With less than this in the older half, most of them do end.
pub(crate) const THINNING_OUT: Share = Share(0.2);
/// Library objects that wake must cover this much of the process's life to be a leak.
pub(crate) const OBJECT_SPREAD: Share = Share(0.6);
/// Loops must cover more, since nothing is known about what they are for.
pub(crate) const LOOP_SPREAD: Share = Share(0.7);
/// Siblings are born side by side in this share of cases; the rest straddle two batches of ids.
pub(crate) const BORN_BESIDE: Share = Share(0.6);
/// Mere neighbours prove less than siblings do, so more of them are needed.
pub(crate) const BORN_NEAR: Share = Share(0.8);
/// With no parent ids to go by, only ids this close are likely to be related.
pub(crate) const NEXT_IDS: u64 = 3;
/// A leak that still grows keeps this much of its mean pace in the last step; load levels off.
pub(crate) const KEEPS_PACE: Share = Share(0.4);

// Comparing processes.

/// Of two processes, neither is the odd one.
pub(crate) const FEWEST_SIBLINGS: usize = 3;
/// Load is seldom balanced so badly that one replica has this many times the median.
pub(crate) const OUTLIER_FACTOR: u64 = 3;
/// Small counts differ by large factors for no reason, so an outlier also needs this many more.
pub(crate) const OUTLIER_MARGIN: u64 = 20;
/// One odd goroutine in a large dump is more likely a damaged line than another process.
pub(crate) const CLASHING_IDS: Share = Share(0.005);

/// How much each sign counts when groups compete for being the one that others wait for.
///
/// Only the order matters: a line beats an address, which beats a type, which beats a package or a
/// time. Being held up for as long is worth about two steps of that order.
pub(crate) mod weight {
    /// Nothing else explains goroutines that each want what another has.
    pub const OPPOSITE_ORDER: i32 = 20;
    /// The source shows it: the lock is held at that line, or the function has the other end.
    pub const SHOWN_BY_THE_SOURCE: i32 = 9;
    /// Callers of a type send to that type's own loop.
    pub const SERVES_THE_TYPE: i32 = 7;
    /// Whoever is past the `Lock` line has taken the lock, and may have kept it.
    pub const PAST_THE_WAIT: i32 = 6;
    /// A goroutine commonly waits for what it has started.
    pub const CHILD: i32 = 6;
    /// Methods commonly lock their own receiver.
    pub const SAME_OBJECT: i32 = 5;
    /// The same, but it could be another instance.
    pub const SAME_TYPE: i32 = 3;
    /// Those that take one lock under another form a ring, unless one of the type got stuck with them.
    pub const NESTED_LOCKS: i32 = SAME_TYPE + HELD_UP;
    /// A goroutine commonly reports to the one that started it, or to one started with it.
    pub const RELATIVE: i32 = 3;
    /// The call that it has returned from may have taken a lock or a slot.
    pub const PAST_THE_CALL: i32 = 2;
    /// Locks and channels are mostly private to a package.
    pub const SAME_PACKAGE: i32 = 1;
    /// Timing alone decides nothing while there is any other sign.
    pub const SAME_MOMENT: i32 = 0;

    /// Added if it is held up itself, which would explain why it does not go on.
    pub const HELD_UP: i32 = 2;
    /// Added if it waits for something outside the process, where a chain has to end.
    pub const ENDS_THE_CHAIN: i32 = 1;
    /// Added if its wait began when the first waiter's did.
    pub const COINCIDES: i32 = 1;
    /// Added to nested locks if the first is among those in question. Then only one that got stuck
    /// past that line is likelier.
    pub const SAME_LOCKS: i32 = PAST_THE_WAIT - SAME_TYPE;
    /// Added if it is in a method of another instance of the type.
    pub const OTHER_OBJECT: i32 = -3;
    /// Added if there are more of it than could all hold the lock.
    pub const CROWD: i32 = -2;
    /// Added if the catalog knows its wait as normal.
    pub const IDLE: i32 = -2;
    /// Added if it waits for the same lock. Any plausible holder that does not is likelier.
    pub const WAITS_ITSELF: i32 = -4;
    /// The same if it is past the line too, which is evidence but holds for other instances as well.
    pub const WAITS_ITSELF_FURTHER_DOWN: i32 = -2;
    /// Added if it waits for another lock of the same type, which alone brings it into the type.
    pub const WAITS_NEXT_DOOR: i32 = -2;

    /// A cycle through channels is claimed only if each link weighs this much.
    pub const CLOSES_A_CYCLE: i32 = SAME_TYPE;
    /// A group this close to the likeliest is named as its rival.
    pub const RIVAL_MARGIN: i32 = 1;
}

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
    /// The groups, and the frames of each, that are looked up in the source.
    pub const GROUPS_WITH_CODE: usize = 2_000;
    pub const FRAMES_WITH_CODE: usize = 24;
    /// A longer ring of waits is not looked for.
    pub const CYCLE_LENGTH: usize = 64;
}
