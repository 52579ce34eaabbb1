//! The samples since the last restart, and what they say about the last dump.

use gdump_parse::{Format, Goroutine};

use super::record::{Record, Sighting};
use super::report::Elapsed;
use super::tracks::Track;
use crate::evidence::{GroupHistory, History, Trend};
use crate::snapshot::{GroupRef, Likeness, Snapshot};
use crate::tuning::STAMP_ERROR_MINUTES;

/// Judging by a few samples spread over the run keeps the noise of a short interval out.
const CHECKPOINTS: usize = 4;

#[derive(Debug)]
pub(super) struct Span<'a> {
    pub record: &'a Record,
    /// Indexes of samples, the last one last.
    pub checkpoints: Vec<usize>,
    pub elapsed: Option<Elapsed>,
    /// Whether every one of them has ids.
    pub has_ids: bool,
}

impl<'a> Span<'a> {
    pub fn of(record: &'a Record) -> Self {
        let samples = &record.samples;
        let first = samples.iter().rposition(|kept| kept.sample.restarted).unwrap_or(0);
        let last = samples.len() - 1;
        let steps = (last - first).min(CHECKPOINTS - 1);
        Self {
            record,
            checkpoints: (0..=steps)
                .map(|step| first + (last - first) * step / steps.max(1))
                .collect(),
            elapsed: Elapsed::between(&samples[first].sample, &samples[last].sample),
            has_ids: samples[first..].iter().all(|kept| kept.sample.format == Format::Traceback),
        }
    }

    /// How many intervals are judged: 0 if there is only one dump.
    pub fn steps(&self) -> usize {
        self.checkpoints.len() - 1
    }

    /// The series as evidence about its last dump, if it has an earlier one.
    pub fn history(&self, last: &'a Snapshot) -> Option<History> {
        let previous = self.checkpoints[self.steps().checked_sub(1)?];
        let (tracks, track_of_group) = Track::all(self.record, last, &[]);
        let at_checkpoints = |count: &dyn Fn(usize) -> u64| {
            self.checkpoints.iter().map(|&sample| count(sample)).collect()
        };
        let places: Vec<Vec<u64>> = self
            .record
            .places
            .values()
            .map(|place| {
                at_checkpoints(&|sample| place.count(self.record.samples[sample].number).all)
            })
            .collect();

        let mut groups = Vec::new();
        let mut unmoved_at = vec![0; places.len()];
        for (group, trend) in last.groups().zip(track_of_group) {
            let place = self.record.places.get_index_of(&Likeness::of(group)).unwrap_or(0);
            let unmoved =
                group.part(|member| self.goes_back_to(member, previous, |it| it.still_since));
            unmoved_at[place] += unmoved.map_or(0, |part| part.count);
            groups.push(GroupHistory { trend, place, unmoved, has_turnover: false });
        }
        for group in &mut groups {
            group.has_turnover = unmoved_at[group.place] < places[group.place][self.steps() - 1];
        }

        let trend = |track: &Track<'_>| Trend {
            groups: track.groups.iter().map(|group| group.index).collect(),
            counts: at_checkpoints(&|sample| track.total(self.record.samples[sample].number)),
            survivors: self.survivors(&track.groups, previous),
        };
        let basis = |elapsed: Elapsed| {
            if elapsed.estimated { "estimated from the waits" } else { "by the dumps' times" }
        };
        // Waits are whole minutes, so dumps that are seconds apart can seem a minute apart.
        let is_precise = |elapsed: &Elapsed| {
            !elapsed.estimated || elapsed.minutes() > f64::from(STAMP_ERROR_MINUTES)
        };
        Some(History {
            steps: self.steps(),
            minutes: self.elapsed.map(Elapsed::minutes),
            time_taken: self
                .elapsed
                .filter(is_precise)
                .map(|elapsed| format!("{elapsed}, {}", basis(elapsed))),
            has_ids: self.has_ids,
            first_newest_id: self.record.samples[self.checkpoints[0]].newest_id,
            runnable_before: self.record.samples[previous].runnable,
            groups,
            trends: tracks.iter().map(trend).collect(),
            places,
        })
    }

    /// How many goroutines of some groups have been doing the same job since a sample.
    pub fn survivors(&self, groups: &[GroupRef<'_>], sample: usize) -> u64 {
        let members = groups.iter().flat_map(|group| group.members());
        members.filter(|&member| self.goes_back_to(member, sample, |it| it.since)).count() as u64
    }

    fn goes_back_to(
        &self,
        goroutine: Goroutine<'_>,
        sample: usize,
        since: fn(&Sighting) -> u32,
    ) -> bool {
        let sighting = goroutine.id().and(self.record.sightings.get(goroutine.index()));
        sighting.is_some_and(|sighting| since(sighting) <= self.record.samples[sample].number)
    }
}
