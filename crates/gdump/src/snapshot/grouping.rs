//! Collapses the rows of a dump into groups.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashMap;
use gdump_parse::{Dump, Goroutine, Trace, WaitClass};
use indexmap::IndexMap;

use super::facts::Facts;
use super::functions::{Function, FunctionTable};
use crate::account::Account;
use crate::catalog::{Catalog, Role};
use crate::display::label_text;
use crate::group::{Group, WaitRange};

const MAX_LABELS_LISTED: usize = 20;
/// So that listing locks takes no time to speak of, however many stacks there are.
const MAX_GROUPS_WITH_LOCKS: usize = 256;

/// A group's place in [`Grouping::groups`].
pub(crate) type GroupIndex = usize;

#[derive(Debug)]
pub(crate) struct Grouping {
    /// Largest first, and equals in order of appearance.
    pub groups: Vec<Group>,
    pub facts: Vec<Arc<Facts>>,
    pub functions: Vec<Function>,
    pub group_of_trace: Vec<u32>,
    /// The rows of each group in turn, by ascending id.
    members: Vec<u32>,
    starts: Vec<usize>,
    /// How many goroutines show each number of minutes.
    pub waits: HashMap<u32, u64>,
}

/// What a set of goroutines adds up to.
#[derive(Debug, Clone, Default)]
pub(crate) struct Tally {
    count: u64,
    rows: usize,
    waits: Option<(u32, u32)>,
    leaked: u64,
}

impl Tally {
    #[inline]
    pub fn add(&mut self, goroutine: Goroutine<'_>) {
        let minutes = goroutine.wait_minutes().unwrap_or(0);
        self.count += goroutine.count();
        self.rows += 1;
        self.waits = Some(
            self.waits
                .map_or((minutes, minutes), |(min, max)| (min.min(minutes), max.max(minutes))),
        );
    }

    fn absorb(&mut self, other: &Self, is_leaked: bool) {
        self.count += other.count;
        self.rows += other.rows;
        self.leaked += if is_leaked { other.count } else { 0 };
        self.waits = [self.waits, other.waits]
            .into_iter()
            .flatten()
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn wait_range(&self) -> Option<WaitRange> {
        self.waits.filter(|&(_, max)| max > 0).map(|(min, max)| WaitRange { min, max })
    }
}

impl Grouping {
    pub fn new(dump: &Dump, catalog: &Catalog) -> Self {
        let traces = dump.traces();
        let mut per_trace = vec![Tally::default(); traces.len()];
        let mut waits = Histogram::default();
        let mut has_labels = false;
        for goroutine in dump.goroutines() {
            per_trace[goroutine.trace_index()].add(goroutine);
            waits.add(goroutine.wait_minutes().unwrap_or(0), goroutine.count());
            has_labels |= goroutine.labels().is_some();
        }

        let mut merged: IndexMap<u64, (&Trace, Tally), foldhash::fast::RandomState> =
            IndexMap::default();
        for (trace, tally) in traces.iter().zip(&per_trace).filter(|(_, tally)| tally.rows > 0) {
            let (deepest, sum) = merged.entry(trace.digest()).or_insert((trace, Tally::default()));
            sum.absorb(tally, trace.is_leaked());
            let depth = |trace: &Trace| trace.elided().and_then(|gap| gap.count);
            *deepest = if depth(trace) > depth(deepest) { trace } else { deepest };
        }
        merged.sort_by_cached_key(|_, (_, tally)| Reverse(tally.count));
        let group_of_trace = traces
            .iter()
            .map(|trace| merged.get_index_of(&trace.digest()).unwrap_or(0) as u32)
            .collect();

        let mut table = FunctionTable::new(dump, catalog);
        let ids = short_ids(merged.keys().copied());
        let (mut groups, mut facts, mut starts) =
            (Vec::with_capacity(ids.len()), Vec::with_capacity(ids.len()), vec![0]);
        // Stacks that differ only in their lines have the same facts.
        let mut by_functions = HashMap::<_, Arc<Facts>>::default();
        let mut key = (Vec::new(), None, WaitClass::Unknown);
        for ((trace, tally), id) in merged.values().zip(ids) {
            key.0.clear();
            key.0.extend(trace.frames().iter().map(|frame| table.id(frame)));
            (key.1, key.2) = (trace.created_by().map(|frame| table.id(frame)), trace.class());
            let known = by_functions.get(&key).cloned().unwrap_or_else(|| {
                let known = Facts::new(key.0[..].into(), key.1, key.2, &table.functions, catalog);
                by_functions.entry(key.clone()).or_insert(Arc::new(known)).clone()
            });
            groups.push(describe(id, trace, tally, &known, &table.functions, catalog));
            facts.push(known);
            starts.push(starts[starts.len() - 1] + tally.rows);
        }

        let mut grouping = Self {
            groups,
            facts,
            functions: table.functions,
            group_of_trace,
            members: Vec::new(),
            starts,
            waits: waits.finish(),
        };
        grouping.place_members(dump);
        for index in (0..grouping.groups.len()).filter(|_| has_labels) {
            grouping.groups[index].labels = count_labels(grouping.members(index, dump));
        }
        for index in (0..grouping.groups.len()).filter(|_| dump.producer().is_memory()) {
            grouping.groups[index].waits_on =
                super::describe_awaited(grouping.members(index, dump));
        }
        let at_locks = (0..).zip(&grouping.groups).filter(|(_, it)| it.class == WaitClass::Lock);
        for index in Vec::from_iter(at_locks.map(|(index, _)| index).take(MAX_GROUPS_WITH_LOCKS)) {
            grouping.groups[index].locks = super::list_locks(grouping.members(index, dump));
        }
        grouping
    }

    fn place_members(&mut self, dump: &Dump) {
        // Apart from their groups, these fit the processor's cache.
        let list = |range: &[usize]| (range[0], Vec::with_capacity(range[1] - range[0]));
        let mut lists = Vec::from_iter(self.starts.windows(2).map(list));
        self.members = vec![0; dump.goroutines().len()];
        for goroutine in dump.goroutines() {
            let (next, ids) = &mut lists[self.group_of_trace[goroutine.trace_index()] as usize];
            self.members[*next] = goroutine.index() as u32;
            *next += 1;
            ids.extend(goroutine.id());
        }
        let ranges = self.starts.windows(2);
        for ((group, range), (_, ids)) in self.groups.iter_mut().zip(ranges).zip(lists) {
            group.goroutine_ids = ids;
            if !group.goroutine_ids.is_sorted() {
                let rows = &mut self.members[range[0]..range[1]];
                let mut pairs: Vec<_> =
                    group.goroutine_ids.iter().copied().zip(rows.iter().copied()).collect();
                pairs.sort_unstable();
                for ((id, row), sorted) in group.goroutine_ids.iter_mut().zip(rows).zip(pairs) {
                    (*id, *row) = sorted;
                }
            }
        }
    }

    /// The rows of a group, by ascending id.
    pub fn rows(&self, group: GroupIndex) -> &[u32] {
        &self.members[self.starts[group]..self.starts[group + 1]]
    }

    pub fn members<'a>(
        &'a self,
        group: GroupIndex,
        dump: &'a Dump,
    ) -> impl Iterator<Item = Goroutine<'a>> + Clone + use<'a> {
        self.rows(group).iter().filter_map(|&row| dump.goroutine(row as usize))
    }
}

/// Counts by minutes, without hashing for waits under three days.
#[derive(Default)]
struct Histogram {
    short: Vec<u64>,
    long: HashMap<u32, u64>,
}

impl Histogram {
    #[inline]
    fn add(&mut self, minutes: u32, count: u64) {
        let index = minutes as usize;
        if index >= 4096 {
            *self.long.entry(minutes).or_default() += count;
            return;
        }
        if self.short.len() <= index {
            self.short.resize(index + 1, 0);
        }
        self.short[index] += count;
    }

    fn finish(mut self) -> HashMap<u32, u64> {
        self.long.extend((0..).zip(self.short).filter(|&(_, count)| count > 0));
        self.long
    }
}

fn describe(
    id: String,
    trace: &Trace,
    tally: &Tally,
    facts: &Facts,
    functions: &[Function],
    catalog: &Catalog,
) -> Group {
    let shown = facts.functions.get(facts.display).copied().or(facts.creator);
    Group {
        id,
        count: tally.count,
        state: trace.state().map(str::to_owned),
        class: trace.class(),
        wait_minutes: tally.wait_range(),
        goroutine_ids: Vec::new(),
        frames: trace.shared_frames(),
        created_by: trace.created_by().cloned(),
        name: shown.map_or("(no stack)", |id| &functions[id as usize].short_name).to_owned(),
        origins: facts.functions.iter().map(|&id| functions[id as usize].origin).collect(),
        elided: trace.elided(),
        thing: facts.thing.map(|thing| catalog.thing(thing).name.clone()),
        idle: facts.is_idle,
        leaked: tally.leaked,
        waits_on: None,
        locks: Vec::new(),
        labels: IndexMap::new(),
        account: Account::default(),
        why: Vec::new(),
        housekeeping: is_housekeeping(trace, facts),
        code: None,
    }
}

fn is_housekeeping(trace: &Trace, facts: &Facts) -> bool {
    let is_the_runtimes = facts.has_role(Role::Runtime)
        || facts.has_role(Role::Signals)
        || (trace.class() == WaitClass::Runtime && facts.depth == 0);
    // Up to Go 1.9, a cgo program keeps a placeholder for callbacks, which runs no code.
    let is_placeholder = trace.class() == WaitClass::Syscall
        && matches!(trace.frames(), [only] if only.function() == "runtime.goexit");
    is_placeholder || facts.has_role(Role::TakesDump) || (facts.is_idle && is_the_runtimes)
}

/// Eight digits of each hash, or all sixteen for those whose first eight are the same.
pub(crate) fn short_ids(hashes: impl Iterator<Item = u64> + Clone) -> Vec<String> {
    let mut uses: HashMap<u64, u32> = HashMap::default();
    for hash in hashes.clone() {
        *uses.entry(hash >> 32).or_default() += 1;
    }
    hashes
        .map(|hash| {
            if uses[&(hash >> 32)] == 1 {
                format!("{:08x}", hash >> 32)
            } else {
                format!("{hash:016x}")
            }
        })
        .collect()
}

pub(crate) fn count_labels<'a>(
    members: impl Iterator<Item = Goroutine<'a>>,
) -> IndexMap<String, u64> {
    let hasher = foldhash::quality::RandomState::default();
    // Sorting by hash reads memory in order, where a table of a million labels would jump about.
    let mut seen = Vec::new();
    for goroutine in members {
        for pair in goroutine.labels().into_iter().flat_map(|labels| labels.iter()) {
            match seen.last_mut() {
                Some((_, latest, count)) if *latest == pair => *count += goroutine.count(),
                _ => seen.push((hasher.hash_one(pair), pair, goroutine.count())),
            }
        }
    }
    seen.sort_unstable_by_key(|&(hash, ..)| hash);
    seen.dedup_by(|(hash, pair, count), (first_hash, first, sum)| {
        let is_same = hash == first_hash && pair == first;
        *sum += if is_same { *count } else { 0 };
        is_same
    });
    let mut counts: Vec<_> =
        seen.into_iter().map(|(_, pair, count)| (Reverse(count), pair)).collect();
    if counts.len() > MAX_LABELS_LISTED {
        counts.select_nth_unstable(MAX_LABELS_LISTED);
        counts.truncate(MAX_LABELS_LISTED);
    }
    counts.sort_unstable();
    let mut listed = IndexMap::new();
    for (Reverse(count), (key, value)) in counts {
        *listed.entry(label_text(key, value)).or_default() += count;
    }
    listed
}
