//! Reads from ids and waits how a cohort came to be.
//!
//! Ids rise with creation. So goroutines that were started one after another and never ended have
//! ids spread up to the newest, and if they blocked once and never woke, the older waits longer.

use super::{Cohort, id_range};
use crate::Goroutine;
use crate::display::{duration, number};

/// Enough goroutines to tell a share to within a few percent.
const MAX_SAMPLED: usize = 160;
/// Goroutines that never wake agree in nearly all pairs; round-robin pools reach about 0.94.
const MIN_AGREEMENT: f64 = 0.95;
/// No request timeout or lease in common use is this long, so a wait of it will not end by itself.
const LONGER_THAN_TIMEOUTS_MINUTES: u32 = 30;

#[derive(Debug, Clone, Default)]
pub(crate) struct Buildup {
    /// How many were started after start-up. The rest of the fields are about those.
    pub late: u64,
    /// The ids, in order, and waits of some of them.
    pub sample: Vec<(u64, u32)>,
    /// Their lowest and highest id.
    ids: (u64, u64),
    /// The share of the ids issued since start-up that lie between their first and last.
    spread: f64,
    /// How many quarters of that stretch hold a fair share of them.
    quarters: usize,
    /// The share of them in its older half.
    older_half: f64,
    pub reaches_present: bool,
    /// Of the pairs with different waits, the share in which the older has waited longer.
    agreement: Option<f64>,
    distinct_waits: usize,
    pub oldest: u32,
    /// The share that shows no minutes.
    fresh: f64,
}

impl Buildup {
    pub fn of(cohort: &Cohort<'_>) -> Self {
        Self::since(cohort, cohort.model().clock.last_startup_id)
    }

    /// The same for the goroutines with ids above this one.
    pub fn since(cohort: &Cohort<'_>, last_early_id: u64) -> Self {
        let model = cohort.model();
        let clock = model.clock;
        let late_rows = |stack: &crate::model::Stack<'_>| {
            let startup = stack.goroutine_ids.partition_point(|id| id.get() <= last_early_id);
            &model.grouping.rows(stack.index)[startup..stack.goroutine_ids.len()]
        };
        let late: usize = cohort.stacks.iter().map(|stack| late_rows(stack).len()).sum();
        let rows =
            cohort.stacks.iter().flat_map(late_rows).step_by(late.div_ceil(MAX_SAMPLED).max(1));
        let point = |goroutine: Goroutine<'_>| {
            Some((goroutine.id()?.get(), goroutine.wait_minutes().unwrap_or(0)))
        };
        let mut sample: Vec<(u64, u32)> =
            rows.filter_map(|&row| point(model.dump.goroutine(row as usize)?)).collect();
        sample.sort_unstable();
        let lowest = sample.first().map_or(0, |&(id, _)| id);
        // A few early healthy ones must not stretch the range of a leak that began later.
        sample.drain(..sample.len() / 20);
        let (Some(&(first, _)), Some(&(last, _))) = (sample.first(), sample.last()) else {
            return Self::default();
        };

        let share = |count: usize| count as f64 / sample.len() as f64;
        let mut per_quarter = [0; 4];
        sample.iter().for_each(|(id, _)| {
            per_quarter
                [(4.0 * (id - first) as f64 / ((last - first) as f64 + 1.0)).min(3.0) as usize] += 1
        });
        let issued = clock.newest_id.saturating_sub(last_early_id).max(1) as f64;
        let mut waits: Vec<u32> = sample.iter().map(|&(_, minutes)| minutes).collect();
        waits.sort_unstable();
        let fresh = share(waits.partition_point(|&minutes| minutes == 0));
        waits.dedup();

        Self {
            late: late as u64,
            ids: (lowest, cohort.newest_id()),
            spread: (last - first) as f64 / issued,
            quarters: per_quarter.iter().filter(|&&count| share(count) >= 0.08).count(),
            older_half: share(per_quarter[0] + per_quarter[1]),
            reaches_present: (clock.newest_id - last) as f64 <= issued / 4.0,
            agreement: agreement(&sample),
            distinct_waits: waits.len(),
            oldest: waits[waits.len() - 1],
            fresh,
            sample,
        }
    }

    /// Whether they were started at many different times, rather than in a burst or two.
    pub fn is_gradual(&self) -> bool {
        self.quarters >= 3 && self.spread >= 0.1
    }

    /// Whether each blocked once and never woke.
    pub fn never_wake(&self) -> bool {
        self.distinct_waits >= 3
            && self.agreement.is_some_and(|share| share >= MIN_AGREEMENT)
            && self.fresh <= 0.6
    }

    /// Whether nearly all have run within the last minute or two.
    pub fn keep_waking(&self) -> bool {
        self.fresh >= 0.8
    }

    /// Whether old ones are as common as new ones, over at least this share of the process's life.
    /// Goroutines that do end thin out with age.
    pub fn never_end(&self, over: f64) -> bool {
        self.quarters == 4 && self.spread >= over && self.older_half >= 0.3 && self.reaches_present
    }

    /// Whether there are far fewer old ones than new ones, as when most do end.
    pub fn thin_out(&self) -> bool {
        self.older_half < 0.2
    }

    /// Whether the oldest has outlived any timeout that might yet end them all.
    pub fn has_outlived_timeouts(&self, cohort: &Cohort<'_>) -> bool {
        let model = cohort.model();
        let oldest = cohort
            .longest_wait()
            .min(self.oldest.saturating_add(crate::model::STAMP_ERROR_MINUTES));
        oldest >= model.thresholds().leak_minutes
            && (oldest >= model.clock.uptime / 2 || oldest >= LONGER_THAN_TIMEOUTS_MINUTES)
    }

    /// Whether enough came after start-up, in number and as a share, to be more than a few latecomers.
    pub fn is_large(&self, cohort: &Cohort<'_>) -> bool {
        self.late >= cohort.model().thresholds().leak_count && 4 * self.late >= cohort.count
    }

    /// The ids and waits as evidence.
    pub fn describe(&self, cohort: &Cohort<'_>) -> Vec<String> {
        let (first, last) = self.ids;
        let until = if self.reaches_present { ", right up to now" } else { "" };
        let mut lines = vec![format!(
            "{} were started after start-up{until} ({})",
            number(self.late),
            id_range(cohort.model(), first, last)
        )];
        if self.never_wake() {
            lines.push(format!(
                "none seems to have woken since: the older the id, the longer the wait, up to {}",
                duration(cohort.longest_wait())
            ));
        } else if self.never_end(0.0) {
            lines.push("old ones are as common as new ones, so they do not seem to end".into());
        }
        lines
    }
}

fn agreement(sample: &[(u64, u32)]) -> Option<f64> {
    let (mut agreeing, mut differing) = (0u32, 0u32);
    for (index, (_, older)) in sample.iter().enumerate() {
        for (_, newer) in &sample[index + 1..] {
            agreeing += u32::from(older > newer);
            differing += u32::from(older != newer);
        }
    }
    (differing > 0).then(|| f64::from(agreeing) / f64::from(differing))
}
