//! A track as the report lists it.

use super::report::{DiffGroup, Trend};
use super::span::Span;
use super::tracks::Track;
use crate::group::{Group, WaitRange};
use crate::snapshot::list_locks;

impl Track<'_> {
    /// Gives `None` if the filter hides it in every dump.
    pub fn shown(&self, span: &Span<'_>, hides_idle: bool) -> Option<DiffGroup> {
        let record = span.record;
        let mut counts = vec![0; record.samples.len()];
        for (number, count) in self.places.iter().flat_map(|place| &place.counts) {
            let sample = record.samples.partition_point(|kept| kept.number < *number);
            counts[sample] += if hides_idle { count.shown - count.idle } else { count.shown };
        }
        if counts.iter().all(|&count| count == 0) {
            return None;
        }

        let filter = &record.view.filter;
        let groups = || {
            self.groups
                .iter()
                .filter(|group| !(hides_idle && group.idle) && filter.admits_group(group))
        };
        let members = groups()
            .flat_map(|group| group.members())
            .filter(|&member| filter.admits_member(member));
        let mut goroutine_ids: Vec<_> = members.clone().filter_map(|member| member.id()).collect();
        goroutine_ids.sort_unstable();
        let longest = groups().map(|group| group.longest_wait()).max().filter(|&max| max > 0);
        let wait_minutes = longest.map(|max| WaitRange {
            min: groups().map(|group| group.shortest_wait()).min().unwrap_or(0),
            max,
        });

        let latest = || {
            self.places
                .iter()
                .map(|place| &place.example)
                .max_by_key(|(number, group)| (*number, group.count))
                .map(|(_, group)| group)
        };
        let example = self.groups.first().map(|main| main.data).or_else(latest)?;
        let last = counts.len() - 1;
        let change = counts[last] as f64 - counts[span.checkpoints[0]] as f64;
        Some(DiffGroup {
            group: Group {
                id: self.id.clone(),
                count: counts[last],
                goroutine_ids,
                wait_minutes,
                locks: list_locks(members),
                ..example.without_ids()
            },
            trend: Trend::of(&counts),
            per_minute: span
                .elapsed
                .map(|elapsed| (100.0 * change / elapsed.minutes()).round() / 100.0),
            survivors: (span.has_ids && span.steps() > 0)
                .then(|| span.survivors(&self.groups, last - 1)),
            counts,
        })
    }
}
