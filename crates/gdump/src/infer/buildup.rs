//! Reads from ids and waits how a cohort came to be.
//!
//! Ids rise with creation. So goroutines that were started one after another and never ended have
//! ids spread up to the newest, and if they blocked once and never woke, the older waits longer.

use gdump_parse::Goroutine;

use super::cohort::Cohort;
use crate::snapshot::GroupRef;
use crate::tuning::{
    GROWN_MINUTES, ID_BATCH, ID_DISORDER, MIN_PATTERN, OLD_AS_COMMON, STAMP_ERROR_MINUTES, Share,
    sample,
};

/// Goroutines that never wake agree in nearly all pairs; round-robin pools reach about 0.94.
const NEVER_WAKE_AGREEMENT: Share = Share(0.95);
/// Eight pairs agree by chance once in 256 times.
const FEWEST_PAIRS: u64 = 8;
/// With more than this share showing no minutes, too few are left to tell whether they wake.
const MOSTLY_FRESH: Share = Share(0.6);
/// With this share showing no more than the stamp can add, they are loops that wake.
const KEEP_WAKING: Share = Share(0.8);
/// A quarter of the time span counts as used if it holds a third of its even share.
const FAIR_QUARTER: Share = Share(0.08);
/// With less than this in the older half, most of them do end.
const THINNING_OUT: Share = Share(0.2);
/// The oldest few may be healthy ones from before a leak began.
const EARLY_STRAYS: Share = Share(0.05);
/// Births that span less of the process's life than this are one burst.
const MIN_GRADUAL_SPAN: Share = Share(0.1);
/// Births that end no longer ago than this are still going on.
const STILL_COMING: Share = Share(0.25);
/// Fewer late ones than this are latecomers to a fixed set.
const MIN_LATE: Share = Share(0.25);

/// A goroutine's id and wait.
pub(super) type Point = (u64, u32);

#[derive(Debug, Clone, Default)]
pub(crate) struct Buildup {
    /// How many were started after start-up. The rest of the fields are about those.
    pub late: u64,
    /// Some of them, by ascending id.
    pub(super) sample: Vec<Point>,
    /// Their lowest and highest id, unless ids do not show age.
    pub ids: Option<(u64, u64)>,
    /// The time from the first of them to the last, and from start-up to now, in ids or minutes.
    span: (u64, u64),
    /// How many of the sample were started in each quarter of that span.
    per_quarter: [u64; 4],
    pub reaches_present: bool,
    /// Whether the older have waited longer.
    are_in_order: bool,
    pub distinct_waits: u64,
    pub oldest: u32,
    /// How many of the sample show no minutes.
    fresh: u64,
    /// How many of the sample show no more than a short wait can.
    awake: u64,
}

impl Buildup {
    pub fn of(cohort: &Cohort<'_>) -> Self {
        let clock = cohort.snapshot().clock;
        let by_ids = Self::since(cohort, clock.last_startup_id);
        if !by_ids.never_wake()
            && clock.has_few_ids()
            && let Some(by_waits) = Self::by_waits(cohort)
            // Loops that show a minute at most can be in order by chance.
            && by_waits.oldest >= GROWN_MINUTES
        {
            return by_waits;
        }
        by_ids
    }

    /// The same for the goroutines with ids above this one.
    pub fn since(cohort: &Cohort<'_>, last_early_id: u64) -> Self {
        let snapshot = cohort.snapshot();
        let late_rows = |group: &GroupRef<'_>| {
            let early = group.goroutine_ids.partition_point(|id| id.get() <= last_early_id);
            &snapshot.grouping.rows(group.index)[early..group.goroutine_ids.len()]
        };
        let late: usize = cohort.groups.iter().map(|group| late_rows(group).len()).sum();
        let rows = cohort
            .groups
            .iter()
            .flat_map(late_rows)
            .step_by(late.div_ceil(sample::FOR_SHARES).max(1));
        let mut sample: Vec<Point> =
            rows.filter_map(|&row| point(snapshot.dump.goroutine(row as usize)?)).collect();
        sample.sort_unstable();
        let Some(&(lowest, _)) = sample.first() else { return Self::default() };
        // A few early healthy ones must not stretch the range of a leak that began later.
        sample.drain(..EARLY_STRAYS.of(sample.len() as u64) as usize);

        let newest = cohort.groups.iter().filter_map(|group| group.goroutine_ids.last()).max();
        let births = sample.iter().map(|&(id, _)| id - last_early_id).collect();
        Self {
            late: late as u64,
            ids: newest.map(|id| (lowest, id.get())),
            are_in_order: are_in_order(&sample, 0),
            ..Self::from_births(sample, births, snapshot.clock.newest_id - last_early_id)
        }
    }

    /// Goes by the waits, if ids show that the goroutines came from many processors and never woke.
    fn by_waits(cohort: &Cohort<'_>) -> Option<Self> {
        let clock = cohort.snapshot().clock;
        let mut all: Vec<Point> =
            cohort.groups.iter().flat_map(|group| group.members()).filter_map(point).collect();
        all.sort_unstable();
        let some: Vec<Point> =
            all.iter().copied().step_by(all.len() / sample::FOR_SHARES + 1).collect();
        if !are_in_order_within_batches(&all) && !are_in_order(&some, ID_DISORDER) {
            return None;
        }
        all.retain(|&(_, minutes)| !clock.is_since_startup(minutes));
        let late = all.len();
        let sample: Vec<Point> =
            all.into_iter().step_by(late.div_ceil(sample::FOR_SHARES).max(1)).collect();
        let births =
            sample.iter().map(|&(_, minutes)| u64::from(clock.longest_wait - minutes)).collect();
        Some(Self {
            late: late as u64,
            are_in_order: true,
            ..Self::from_births(sample, births, clock.longest_wait.into())
        })
    }

    /// `births` and `now` are times since start-up, in any one unit.
    fn from_births(sample: Vec<Point>, births: Vec<u64>, now: u64) -> Self {
        let first = births.iter().copied().min().unwrap_or(0);
        let last = births.iter().copied().max().unwrap_or(0);
        let mut per_quarter = [0; 4];
        for birth in births {
            per_quarter
                [(4 * u128::from(birth - first) / (u128::from(last - first) + 1)) as usize] += 1;
        }
        let mut waits: Vec<u32> = sample.iter().map(|&(_, minutes)| minutes).collect();
        waits.sort_unstable();
        let fresh = waits.partition_point(|&minutes| minutes == 0) as u64;
        let awake = waits.partition_point(|&minutes| minutes <= STAMP_ERROR_MINUTES) as u64;
        waits.dedup();
        Self {
            span: (last - first, now.max(1)),
            per_quarter,
            reaches_present: now - last <= STILL_COMING.of(now),
            distinct_waits: waits.len() as u64,
            oldest: waits.last().copied().unwrap_or(0),
            fresh,
            awake,
            sample,
            ..Self::default()
        }
    }

    fn is_share(&self, count: u64, share: Share) -> bool {
        !self.sample.is_empty() && share.is_reached(count, self.sample.len() as u64)
    }

    /// How many quarters of their span hold a fair share of them.
    fn quarters_used(&self) -> usize {
        self.per_quarter.iter().filter(|&&count| self.is_share(count, FAIR_QUARTER)).count()
    }

    fn older_half(&self) -> u64 {
        self.per_quarter[0] + self.per_quarter[1]
    }

    fn covers(&self, share: Share) -> bool {
        share.is_reached(self.span.0, self.span.1)
    }

    /// Whether they were started at many different times, rather than in a burst or two.
    pub fn is_gradual(&self) -> bool {
        self.quarters_used() > 2 && self.covers(MIN_GRADUAL_SPAN)
    }

    /// Whether each blocked once and never woke.
    pub fn never_wake(&self) -> bool {
        self.distinct_waits >= MIN_PATTERN
            && self.are_in_order
            && !self.is_share(self.fresh, MOSTLY_FRESH)
    }

    /// Whether nearly all have run within the last minute or two.
    pub fn keep_waking(&self) -> bool {
        self.is_share(self.awake, KEEP_WAKING)
    }

    /// Whether old ones are as common as new ones. Goroutines that do end thin out with age.
    pub fn are_even_in_age(&self) -> bool {
        self.quarters_used() == self.per_quarter.len()
            && self.is_share(self.older_half(), OLD_AS_COMMON)
            && self.reaches_present
    }

    /// The same, over at least this share of the process's life.
    pub fn never_end(&self, over: Share) -> bool {
        self.are_even_in_age() && self.covers(over)
    }

    /// Whether there are far fewer old ones than new ones, as when most do end.
    pub fn thin_out(&self) -> bool {
        !self.is_share(self.older_half(), THINNING_OUT)
    }

    /// Whether the oldest has outlived any timeout that might yet end them all.
    pub fn has_outlived_timeouts(&self, cohort: &Cohort<'_>) -> bool {
        let oldest = cohort.longest_wait().min(self.oldest.saturating_add(STAMP_ERROR_MINUTES));
        cohort.snapshot().has_outlived_timeouts(oldest)
    }

    /// Whether enough came after start-up, in number and as a share, to be more than a few latecomers.
    pub fn is_large(&self, cohort: &Cohort<'_>) -> bool {
        self.has_at_least(cohort.snapshot().thresholds().leak_count, cohort)
    }

    pub fn has_at_least(&self, least: u64, cohort: &Cohort<'_>) -> bool {
        self.late >= least && MIN_LATE.is_reached(self.late, cohort.count)
    }
}

/// Within one batch the order of ids is certain. A pool that takes turns is in order there too, but
/// falls out of order only once, whereas each processor's batch starts anew.
fn are_in_order_within_batches(points: &[Point]) -> bool {
    let (mut falling, mut rising, mut new_starts) = (0, 0, 0);
    for pair in points.windows(2) {
        let [(id, wait), (next_id, next_wait)] = [pair[0], pair[1]];
        if (id - 1) / ID_BATCH == (next_id - 1) / ID_BATCH {
            falling += u64::from(wait > next_wait);
            rising += u64::from(wait < next_wait);
        } else {
            new_starts += u64::from(wait < next_wait);
        }
    }
    falling >= FEWEST_PAIRS
        && new_starts >= MIN_PATTERN
        && NEVER_WAKE_AGREEMENT.is_reached(falling, falling + rising)
}

/// Whether the older has nearly always waited longer, of the pairs whose ids are over a gap apart.
fn are_in_order(points: &[Point], gap: u64) -> bool {
    let (mut differing, mut agreeing) = (0, 0);
    for (index, (older_id, older)) in points.iter().enumerate() {
        for (_, newer) in points[index + 1..].iter().filter(|(id, _)| id - older_id > gap) {
            differing += u64::from(older != newer);
            agreeing += u64::from(older > newer);
        }
    }
    differing >= MIN_PATTERN && NEVER_WAKE_AGREEMENT.is_reached(agreeing, differing)
}

fn point(goroutine: Goroutine<'_>) -> Option<Point> {
    Some((goroutine.id()?.get(), goroutine.wait_minutes().unwrap_or(0)))
}
