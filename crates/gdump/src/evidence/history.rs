//! The witness of earlier dumps of the same process.

use std::collections::BTreeSet;

use super::witness::{Progress, Witness};
use crate::catalog::Role;
use crate::snapshot::{GroupIndex, GroupRef, Members};
use crate::tuning::{GROWN_MINUTES, STAMP_ERROR_MINUTES};

/// What a series says about the groups of its last dump.
#[derive(Debug)]
pub(crate) struct History {
    /// How many intervals are judged, at least 1.
    pub steps: usize,
    /// The time from the first dump to the last, if it is known.
    pub minutes: Option<f64>,
    /// That time in words, with how it is known, if it is precise enough to give a rate.
    pub time_taken: Option<String>,
    /// Whether every dump has ids.
    pub has_ids: bool,
    /// The highest id of the first dump.
    pub first_newest_id: u64,
    /// How many goroutines were waiting for a CPU one step ago.
    pub runnable_before: u64,
    /// By group of the last dump.
    pub groups: Vec<GroupHistory>,
    pub trends: Vec<Trend>,
    /// The counts over time at each place where goroutines wait.
    pub places: Vec<Vec<u64>>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct GroupHistory {
    /// Its index in [`History::trends`].
    pub trend: usize,
    /// Its index in [`History::places`].
    pub place: usize,
    /// Those that were at the same place one step ago.
    pub unmoved: Option<Members>,
    /// Whether any who were at that place one step ago have left it.
    pub has_turnover: bool,
}

/// The count over time of the goroutines that were started to do one thing.
#[derive(Debug)]
pub(crate) struct Trend {
    /// Their groups in the last dump, largest first.
    pub groups: Vec<GroupIndex>,
    /// One more than there are steps.
    pub counts: Vec<u64>,
    /// How many have been there since one step ago.
    pub survivors: u64,
}

impl Trend {
    /// The last count less the first, or 0.
    pub fn growth(&self) -> u64 {
        self.counts[self.counts.len() - 1].saturating_sub(self.counts[0])
    }
}

impl History {
    /// The counts over time of just these groups' goroutines, if the series can tell them apart.
    pub fn counts_of(&self, groups: &[GroupIndex], total: u64) -> Option<Vec<u64>> {
        let sum = |index_of: fn(&GroupHistory) -> usize, counts_at: &dyn Fn(usize) -> Vec<u64>| {
            let indexes: BTreeSet<usize> =
                groups.iter().map(|&group| index_of(&self.groups[group])).collect();
            let mut sums = vec![0; self.steps + 1];
            for counts in indexes.into_iter().map(counts_at) {
                for (sum, count) in sums.iter_mut().zip(counts) {
                    *sum += count;
                }
            }
            (sums[self.steps] == total).then_some(sums)
        };
        sum(|group| group.trend, &|index| self.trends[index].counts.clone())
            .or_else(|| sum(|group| group.place, &|index| self.places[index].clone()))
    }

    pub fn spans_minutes(&self, least: u32) -> bool {
        self.minutes.is_some_and(|minutes| minutes >= f64::from(least))
    }
}

impl Witness for History {
    fn progress(&self, group: GroupRef<'_>) -> Progress {
        let Some(unmoved) = self.groups[group.index].unmoved else {
            return if self.has_ids { Progress::Moving } else { Progress::Unknown };
        };
        // Where the runtime stamps waits, one whose stamp is too recent has run in between.
        let polls = group.has_role(Role::CacheSync) || group.has_role(Role::ServerShutdown);
        let would_show_minutes = group.snapshot.clock.shows_minutes()
            && !polls
            && self.spans_minutes(GROWN_MINUTES + STAMP_ERROR_MINUTES + 1);
        let step = self.minutes.unwrap_or(0.0) / self.steps as f64;
        let is_shorter_than_the_step =
            f64::from(unmoved.longest_wait.saturating_add(STAMP_ERROR_MINUTES)) < step;
        if would_show_minutes && (unmoved.longest_wait < GROWN_MINUTES || is_shorter_than_the_step)
        {
            Progress::Unknown
        } else {
            Progress::Unmoved(unmoved)
        }
    }
}
