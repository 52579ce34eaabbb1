//! Joins places into the tracks that a comparison follows.

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use gdump_parse::Format;
use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;

use super::record::{Place, Record};
use crate::snapshot::{GroupRef, Likeness, Snapshot, short_ids};

/// Goroutines with one purpose, over all the dumps.
#[derive(Debug)]
pub(super) struct Track<'a> {
    pub id: String,
    pub places: Vec<&'a Place>,
    /// Its groups in the last dump, largest first.
    pub groups: Vec<GroupRef<'a>>,
}

impl<'a> Track<'a> {
    /// The tracks, and for each group of the last dump the index of its own.
    pub fn all(
        record: &'a Record,
        last: &'a Snapshot,
        stuck: &[GroupRef<'_>],
    ) -> (Vec<Self>, Vec<usize>) {
        let stuck_places: HashSet<u64> =
            stuck.iter().map(|&group| Likeness::of(group).place).collect();
        let is_mixed = record.samples.iter().any(|kept| kept.sample.format != Format::Traceback);

        // Goroutines that are stuck are kept apart from others that were started to do the same.
        let mut same = UnionFind::<u32>::new(record.places.len());
        let mut first_with: HashMap<(bool, u64, u64), u32> = HashMap::default();
        let mut by_purpose: HashMap<u64, Vec<u32>> = HashMap::default();
        for (index, likeness) in (0..).zip(record.places.keys()) {
            let creator = if is_mixed { 0 } else { likeness.creator };
            same.union(*first_with.entry((true, likeness.place, creator)).or_insert(index), index);
            if !stuck_places.contains(&likeness.place) {
                let first = *first_with.entry((false, likeness.purpose, creator)).or_insert(index);
                same.union(first, index);
                by_purpose
                    .entry(likeness.purpose)
                    .or_default()
                    .extend((first == index).then_some(index));
            }
        }
        for (from, to) in &record.same_purpose {
            for &index in by_purpose.get(from).into_iter().flatten() {
                let creator = record
                    .places
                    .get_index(index as usize)
                    .map_or(0, |(likeness, _)| if is_mixed { 0 } else { likeness.creator });
                if let Some(&other) = first_with.get(&(false, *to, creator)) {
                    same.union(index, other);
                }
            }
        }

        let mut joined: IndexMap<u32, (Vec<&Place>, Vec<GroupRef<'a>>), RandomState> =
            IndexMap::default();
        for (index, place) in (0..).zip(record.places.values()) {
            joined.entry(same.find_mut(index)).or_default().0.push(place);
        }
        let track_of = |group: GroupRef<'a>| {
            let place = record.places.get_index_of(&Likeness::of(group)).unwrap_or(0);
            let track = joined.get_index_of(&same.find_mut(place as u32)).unwrap_or(0);
            joined[track].1.push(group);
            track
        };
        let track_of_group = last.groups().map(track_of).collect();

        let ids = short_ids(joined.values().map(|(places, _)| places[0].likeness.digest()));
        let tracks =
            joined.into_values().zip(ids).map(|((places, groups), id)| Self { id, places, groups });
        (tracks.collect(), track_of_group)
    }

    /// How many goroutines it has in the dump with this number.
    pub fn total(&self, number: u32) -> u64 {
        self.places.iter().map(|place| place.count(number).all).sum()
    }

    /// The most goroutines that one of its places has had.
    pub fn peak(&self) -> u64 {
        let counts = self.places.iter().flat_map(|place| &place.counts);
        counts.map(|(_, count)| count.all).max().unwrap_or(0)
    }
}
