//! Makes the groups that a view shows.

use std::fmt::Write;

use foldhash::fast::RandomState;
use gdump_parse::Goroutine;
use indexmap::IndexMap;
use xxhash_rust::xxh3::xxh3_64;

use super::{Filter, GroupBy, View};
use crate::analysis::Analysis;
use crate::display::label_text;
use crate::display::{short_frame, short_function};
use crate::group::Group;
use crate::snapshot::{
    GroupIndex, GroupRef, Tally, count_labels, describe_awaited, list_locks, short_ids,
};

/// The goroutines of one group of the view.
#[derive(Default)]
struct Bucket<'a> {
    members: Vec<Goroutine<'a>>,
    /// How many come from each of the dump's own groups.
    sources: Vec<(GroupIndex, u64)>,
    /// Whether any of those passes the filter's test of ids.
    has_wanted_id: bool,
}

impl Analysis {
    pub(crate) fn view_groups(&self, view: &View) -> Vec<Group> {
        let filter = &view.filter;
        let mut groups = if view.group_by == GroupBy::Lines {
            let is_wanted = filter.finding_test(&self.findings);
            let groups = self
                .snapshot
                .groups()
                .filter(|group| is_wanted(group) && filter.admits_group(group));
            groups.filter_map(|group| narrowed(group, filter)).collect()
        } else {
            self.regrouped(view)
        };
        groups.sort_by_cached_key(|group| view.sort.key(group));
        groups
    }

    fn regrouped(&self, view: &View) -> Vec<Group> {
        let filter = &view.filter;
        let has_id = filter.id_test(&self.findings);
        let by_finding = Filter { groups: Vec::new(), ..filter.clone() };
        let passes = by_finding.finding_test(&self.findings);

        let mut buckets: IndexMap<String, Bucket<'_>, RandomState> = IndexMap::default();
        for group in
            self.snapshot.groups().filter(|group| passes(group) && filter.admits_group(group))
        {
            let mut slot = None;
            for member in group.members().filter(|&member| filter.admits_member(member)) {
                let index = slot
                    .filter(|_| !matches!(view.group_by, GroupBy::Label(_)))
                    .unwrap_or_else(|| {
                        let entry = buckets.entry(key(&view.group_by, group, member));
                        let index = entry.index();
                        entry.or_default().has_wanted_id |= has_id(&group.id);
                        index
                    });
                slot = Some(index);
                let bucket = &mut buckets[index];
                bucket.members.push(member);
                match bucket.sources.last_mut() {
                    Some((source, count)) if *source == group.index => *count += member.count(),
                    _ => bucket.sources.push((group.index, member.count())),
                }
            }
        }

        let ids = short_ids(buckets.keys().map(|key| xxh3_64(key.as_bytes())));
        let is_wanted = |(id, (_, bucket)): &(String, (String, Bucket<'_>))| {
            bucket.has_wanted_id || filter.groups.iter().any(|start| id.starts_with(start.as_str()))
        };
        let groups =
            ids.into_iter().zip(buckets).filter(is_wanted).filter_map(|(id, (key, bucket))| {
                let &(commonest, _) = bucket.sources.iter().rev().max_by_key(|(_, count)| count)?;
                let mut group =
                    with_members(&self.groups()[commonest], bucket.members.iter().copied())?;
                group.idle = bucket.sources.iter().all(|&(source, _)| self.groups()[source].idle);
                group.name = match &view.group_by {
                    GroupBy::Functions => group.name,
                    GroupBy::TopFrame => short_function(&key),
                    GroupBy::Creator => group.created_by.as_ref().map_or(key, short_frame),
                    _ => key,
                };
                Some(Group { id, ..group })
            });
        groups.collect()
    }
}

fn narrowed(group: GroupRef<'_>, filter: &Filter) -> Option<Group> {
    if !filter.tells_members_apart() {
        return Some(group.data.clone());
    }
    with_members(&group, group.members().filter(|&member| filter.admits_member(member)))
}

/// A group like `template`, made of these goroutines, if there are any.
fn with_members<'a>(
    template: &Group,
    members: impl Iterator<Item = Goroutine<'a>> + Clone,
) -> Option<Group> {
    let mut tally = Tally::default();
    members.clone().for_each(|member| tally.add(member));
    let mut goroutine_ids: Vec<_> = members.clone().filter_map(Goroutine::id).collect();
    goroutine_ids.sort_unstable();
    (tally.count() > 0).then(|| Group {
        count: tally.count(),
        wait_minutes: tally.wait_range(),
        goroutine_ids,
        leaked: members
            .clone()
            .filter(|member| member.trace().is_leaked())
            .map(Goroutine::count)
            .sum(),
        waits_on: describe_awaited(members.clone()),
        locks: list_locks(members.clone()),
        labels: count_labels(members),
        ..template.without_ids()
    })
}

fn key(by: &GroupBy, group: GroupRef<'_>, member: Goroutine<'_>) -> String {
    let or = |text: Option<String>, none: &str| text.unwrap_or_else(|| none.to_owned());
    match by {
        GroupBy::Lines => group.id.clone(),
        GroupBy::Functions => group.frames.iter().chain(&group.created_by).fold(
            group.state.clone().unwrap_or_default(),
            |mut key, frame| {
                let _ = write!(key, " {}", frame.function());
                key
            },
        ),
        GroupBy::TopFrame => or(
            group.frames.get(group.facts.site).map(|frame| frame.function().to_owned()),
            "(no stack)",
        ),
        GroupBy::Creator => or(group.created_by.as_ref().map(ToString::to_string), "(no creator)"),
        GroupBy::Package => or(
            group.function(group.facts.display).map(|function| function.name.package().to_owned()),
            "(no stack)",
        ),
        GroupBy::Label(Some(key)) => or(
            member.labels().and_then(|labels| labels.get(key)).map(|value| label_text(key, value)),
            "(no label)",
        ),
        GroupBy::Label(None) => {
            let pairs = member.labels().map(|labels| {
                labels.iter().map(|(key, value)| label_text(key, value)).collect::<Vec<_>>()
            });
            or(pairs.map(|pairs| pairs.join(", ")), "(no label)")
        }
    }
}
