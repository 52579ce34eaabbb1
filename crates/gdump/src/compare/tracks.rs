//! Joins places into the tracks that a comparison follows.

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;

use super::series::{History, Place, Series};
use super::{DiffGroup, Elapsed, Trend};
use crate::display::number;
use crate::evidence::Cohort;
use crate::model::{Likeness, Stack, short_ids};
use crate::{Analysis, Format, Group, WaitRange};

/// Judging by a few samples spread over the run keeps the noise of a short interval out.
const CHECKPOINTS: usize = 4;

/// The samples since the last restart.
#[derive(Debug)]
pub(crate) struct Span<'a> {
    series: &'a Series,
    /// Indexes of samples, the last one last.
    checkpoints: Vec<usize>,
    pub elapsed: Option<Elapsed>,
    /// Whether every one of them has ids.
    pub has_ids: bool,
}

impl<'a> Span<'a> {
    pub(super) fn of(series: &'a Series) -> Self {
        let samples = &series.samples;
        let (first, last) = (
            samples.iter().rposition(|(.., sample)| sample.restarted).unwrap_or(0),
            samples.len() - 1,
        );
        let steps = (last - first).min(CHECKPOINTS - 1);
        Self {
            series,
            checkpoints: (0..=steps)
                .map(|step| first + (last - first) * step / steps.max(1))
                .collect(),
            elapsed: Elapsed::between(&samples[first].2, &samples[last].2),
            has_ids: samples[first..].iter().all(|(.., sample)| sample.format == Format::Traceback),
        }
    }

    /// How many intervals are judged: 0 if there is only one dump.
    pub fn steps(&self) -> usize {
        self.checkpoints.len() - 1
    }

    /// The highest id of the first dump.
    pub fn first_newest_id(&self) -> u64 {
        self.series.samples[self.checkpoints[0]].1
    }

    /// How many of a group have a history that goes back to a sample.
    fn count(&self, stack: Stack<'_>, checkpoint: usize, since: fn(&History) -> u32) -> u64 {
        let number = self.series.samples[checkpoint].0;
        stack
            .goroutine_ids
            .iter()
            .filter(|id| {
                self.series.histories.get(id).is_some_and(|history| since(history) <= number)
            })
            .count() as u64
    }

    fn previous(&self) -> usize {
        self.checkpoints[self.steps().saturating_sub(1)]
    }

    /// Whether all who were at a group's place at the checkpoint before the last are there still.
    pub fn none_has_left(&self, stack: Stack<'_>) -> bool {
        let place = self.series.places.get(&Likeness::of(stack));
        place
            .and_then(|place| place.counts.get(self.previous()))
            .is_some_and(|before| self.unmoved(stack) >= before.all)
    }

    /// How many of a group have been at the same place since the checkpoint before the last.
    pub fn unmoved(&self, stack: Stack<'_>) -> u64 {
        self.count(stack, self.previous(), |history| history.still_since)
    }
}

/// Goroutines with one purpose, over all the dumps.
#[derive(Debug)]
pub(crate) struct Track<'a> {
    pub id: String,
    places: Vec<&'a Place>,
    /// Its groups in the last dump, if it has any.
    pub cohort: Option<Cohort<'a>>,
    /// At each checkpoint.
    pub counts: Vec<u64>,
}

impl<'a> Track<'a> {
    /// The tracks, and for each group of the last dump the index of its own.
    pub(super) fn all(
        series: &'a Series,
        last: &'a Analysis,
        span: &Span<'_>,
    ) -> (Vec<Self>, Vec<usize>) {
        let roots = last
            .findings()
            .iter()
            .filter(|finding| finding.is_alarm())
            .flat_map(|finding| &finding.root_groups);
        let root_places: HashSet<u64> = roots
            .filter_map(|id| last.stack_by_id(id))
            .map(|stack| Likeness::of(stack).place)
            .collect();
        let is_mixed = series.samples.iter().any(|(.., sample)| sample.format != Format::Traceback);

        // A cause is kept apart from its victims, even if it was started to do the same.
        let mut same = UnionFind::<u32>::new(series.places.len());
        let mut first_with: HashMap<(bool, u64, u64), u32> = HashMap::default();
        let mut by_purpose: HashMap<u64, Vec<u32>> = HashMap::default();
        for (index, likeness) in (0..).zip(series.places.keys()) {
            let creator = if is_mixed { 0 } else { likeness.creator };
            same.union(*first_with.entry((true, likeness.place, creator)).or_insert(index), index);
            if !root_places.contains(&likeness.place) {
                let first = *first_with.entry((false, likeness.purpose, creator)).or_insert(index);
                same.union(first, index);
                by_purpose
                    .entry(likeness.purpose)
                    .or_default()
                    .extend((first == index).then_some(index));
            }
        }
        for (from, to) in &series.same_purpose {
            for &index in by_purpose.get(from).into_iter().flatten() {
                let creator = series
                    .places
                    .get_index(index as usize)
                    .map_or(0, |(likeness, _)| if is_mixed { 0 } else { likeness.creator });
                if let Some(&other) = first_with.get(&(false, *to, creator)) {
                    same.union(index, other);
                }
            }
        }

        let mut joined: IndexMap<u32, (Vec<&Place>, Vec<Stack<'a>>), RandomState> =
            IndexMap::default();
        for (index, place) in (0..).zip(series.places.values()) {
            joined.entry(same.find_mut(index)).or_default().0.push(place);
        }
        let track_of = |stack: Stack<'a>| {
            let place = series.places.get_index_of(&Likeness::of(stack)).unwrap_or(0);
            let track = joined.get_index_of(&same.find_mut(place as u32)).unwrap_or(0);
            joined[track].1.push(stack);
            track
        };
        let track_of_group = last.model.stacks().map(track_of).collect();

        let ids = short_ids(joined.values().map(|(places, _)| places[0].likeness.digest()));
        let tracks = joined.into_values().zip(ids).map(|((places, stacks), id)| {
            let count = |&sample: &usize| {
                places
                    .iter()
                    .filter_map(|place| place.counts.get(sample))
                    .map(|count| count.all)
                    .sum()
            };
            Self {
                id,
                counts: span.checkpoints.iter().map(count).collect(),
                places,
                cohort: Cohort::new(stacks),
            }
        });
        (tracks.collect(), track_of_group)
    }

    /// The last count less the first, or 0.
    pub fn growth(&self) -> u64 {
        self.counts[self.counts.len() - 1].saturating_sub(self.counts[0])
    }

    /// How many have been there since the checkpoint before the last.
    pub fn survivors(&self, span: &Span<'_>) -> u64 {
        self.survivors_from(span, span.previous())
    }

    fn survivors_from(&self, span: &Span<'_>, sample: usize) -> u64 {
        self.cohort
            .iter()
            .flat_map(|cohort| &cohort.stacks)
            .map(|&stack| span.count(stack, sample, |history| history.since))
            .sum()
    }

    /// `58 -> 144 -> 225, 17 a minute over about 10m`.
    pub fn describe(&self, span: &Span<'_>) -> String {
        let counts =
            self.counts.iter().map(|&count| number(count)).collect::<Vec<_>>().join(" -> ");
        let Some(elapsed) = span.elapsed.filter(|_| self.growth() > 0) else { return counts };
        let rate = self.growth() as f64 / elapsed.minutes();
        let rate = if rate < 10.0 { format!("{rate:.1}") } else { number(rate.round() as u64) };
        let basis =
            if elapsed.estimated { "estimated from the waits" } else { "by the dumps' times" };
        format!("{counts}: {rate} a minute over {elapsed}, {basis}")
    }

    /// The track as the report lists it, unless the filter hides it in every dump.
    pub(super) fn shown(&self, span: &Span<'_>) -> Option<DiffGroup> {
        let series = span.series;
        let count = |sample: usize| {
            self.places
                .iter()
                .filter_map(|place| place.counts.get(sample))
                .map(|count| count.shown)
                .sum()
        };
        let counts: Vec<u64> = (0..series.samples.len()).map(count).collect();
        counts.iter().any(|&count| count > 0).then_some(())?;

        let filter = &series.view.filter;
        let stacks = || {
            self.cohort
                .iter()
                .flat_map(|cohort| &cohort.stacks)
                .filter(|stack| filter.admits_stack(stack))
        };
        let members = stacks()
            .flat_map(|stack| stack.members())
            .filter(|&member| filter.admits_member(member));
        let mut goroutine_ids: Vec<_> = members.filter_map(|member| member.id()).collect();
        goroutine_ids.sort_unstable();
        let longest = stacks().map(|stack| stack.longest_wait()).max().filter(|&max| max > 0);
        let wait_minutes = longest.map(|max| WaitRange {
            min: stacks().map(|stack| stack.shortest_wait()).min().unwrap_or(0),
            max,
        });

        let latest = || {
            self.places
                .iter()
                .map(|place| &place.example)
                .max_by_key(|(number, group)| (*number, group.count))
                .map(|(_, group)| group)
        };
        let example = self.cohort.as_ref().map(|cohort| cohort.main().group).or_else(latest)?;
        let last = counts.len() - 1;
        let change = counts[last] as f64 - counts[span.checkpoints[0]] as f64;
        Some(DiffGroup {
            group: Group {
                id: self.id.clone(),
                count: counts[last],
                goroutine_ids,
                wait_minutes,
                ..example.without_ids()
            },
            trend: Trend::of(&counts),
            per_minute: span
                .elapsed
                .map(|elapsed| (100.0 * change / elapsed.minutes()).round() / 100.0),
            survivors: (span.has_ids && span.steps() > 0)
                .then(|| self.survivors_from(span, last - 1)),
            counts,
        })
    }
}
