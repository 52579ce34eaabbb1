//! The processes of one program, reduced to counts.

use std::cmp::Reverse;

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::{FleetFinding, FleetGroup, Process, ProgramReport};
use crate::analysis::Analysis;
use crate::config::Config;
use crate::finding::Finding;
use crate::group::{Group, WaitRange};
use crate::rules::outlier::{self, Counted, Difference};
use crate::snapshot::{Likeness, Program};
use crate::triage;
use crate::tuning::Share;
use crate::view::{Filter, View};

/// Of two processes, neither is the odd one.
const FEWEST_SIBLINGS: usize = 3;
/// This much of a place's surplus must show in the size of the process.
const SHOWS_IN_SIZE: Share = Share(0.5);

/// One count in each process. Processes that have none are left out.
#[derive(Debug, Default)]
struct Spread(Vec<(u32, u64)>);

impl Spread {
    fn add(&mut self, process: u32, count: u64) {
        match self.0.last_mut() {
            Some((last, sum)) if *last == process => *sum += count,
            _ => self.0.push((process, count)),
        }
    }

    /// The count that the given number of the processes stay at or under.
    fn ranked(&self, processes: usize, rank: usize) -> u64 {
        let Some(rank) = rank.checked_sub(processes - self.0.len()) else { return 0 };
        let mut counts: Vec<u64> = self.0.iter().map(|&(_, count)| count).collect();
        *counts.select_nth_unstable(rank).1
    }

    fn in_each(&self, processes: usize) -> Vec<u64> {
        let mut counts = vec![0; processes];
        for &(process, count) in &self.0 {
            counts[process as usize] = count;
        }
        counts
    }

    fn median(&self, processes: usize) -> u64 {
        self.ranked(processes, (processes - 1) / 2)
    }
}

#[derive(Debug)]
struct Place {
    /// Its count is of the goroutines that pass the filter, idle or not.
    group: Group,
    /// The idle ones among those. Whether they are hidden depends on every process's findings.
    idle: u64,
    spread: Spread,
    /// The waits of each process in `spread`.
    waits: Vec<WaitRange>,
}

impl Place {
    fn add(&mut self, process: u32, group: &Group) {
        self.spread.add(process, group.count);
        let waits = WaitRange { min: group.shortest_wait(), max: group.longest_wait() };
        match self.waits.get_mut(self.spread.0.len() - 1) {
            Some(known) => *known = spanning(*known, waits),
            None => self.waits.push(waits),
        }
    }

    fn waits_in_each(&self, processes: usize) -> Vec<Option<WaitRange>> {
        let mut all = vec![None; processes];
        for (&(process, _), &waits) in self.spread.0.iter().zip(&self.waits) {
            all[process as usize] = (waits.max > 0).then_some(waits);
        }
        all
    }
}

fn spanning(a: WaitRange, b: WaitRange) -> WaitRange {
    WaitRange { min: a.min.min(b.min), max: a.max.max(b.max) }
}

#[derive(Debug)]
pub(super) struct Siblings {
    pub program: Program,
    name: String,
    config: Config,
    processes: Vec<Process>,
    places: IndexMap<u64, Place, RandomState>,
    /// The goroutines of each process, less the runtime's own, which only some formats show.
    sizes: Spread,
    /// The same goroutines, by the function that they were started in.
    entries: HashMap<u64, Spread>,
    things: IndexMap<String, Spread, RandomState>,
    findings: IndexMap<String, (Finding, Vec<u32>), RandomState>,
    /// The worst of the ignored findings with each fingerprint.
    ignored: HashMap<String, Finding>,
}

impl Siblings {
    pub fn new(program: Program, first: &Analysis) -> Self {
        Self {
            program,
            name: program_name(first),
            config: first.snapshot.config.clone(),
            processes: Vec::new(),
            places: IndexMap::default(),
            sizes: Spread::default(),
            entries: HashMap::default(),
            things: IndexMap::default(),
            findings: IndexMap::default(),
            ignored: HashMap::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.processes.len()
    }

    pub fn add(&mut self, analysis: &Analysis, filter: &Filter) {
        let (snapshot, dump) = (&analysis.snapshot, analysis.dump());
        let process = self.processes.len() as u32;
        let follows_sibling = self.processes.last().is_some_and(|last| {
            last.name
                .strip_prefix(dump.source())
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
        });
        let name = if follows_sibling {
            format!("{}:{}", dump.source(), dump.position().line)
        } else {
            dump.source().to_owned()
        };
        self.processes.push(Process {
            name,
            goroutines: snapshot.total,
            health: analysis.verdict().health,
            outlier: false,
        });

        self.sizes
            .add(process, snapshot.groups().filter(|it| !it.housekeeping).map(|it| it.count).sum());
        let mut place_of_group = Vec::with_capacity(snapshot.groups().len());
        for group in snapshot.groups() {
            let likeness = Likeness::of(group);
            if !group.housekeeping {
                self.entries.entry(likeness.entry).or_default().add(process, group.count);
            }
            // The creator is left out, so that profiles count with tracebacks.
            let entry = self.places.entry(likeness.place);
            let id = format!("{:08x}", entry.key() >> 32);
            place_of_group.push(entry.index());
            let place = entry.or_insert_with(|| Place {
                group: Group { id, count: 0, ..group.without_ids() },
                idle: 0,
                spread: Spread::default(),
                waits: Vec::new(),
            });
            place.add(process, &group);
            let shown = filter.count_in(group);
            place.group.count += shown;
            place.idle += if group.idle { shown } else { 0 };
        }
        for (_, thing) in snapshot.census.counts(snapshot) {
            self.things.entry(thing.name).or_default().add(process, thing.count);
        }

        for finding in analysis.ignored.iter() {
            if self.ignored.get(&finding.fingerprint).is_none_or(|known| !known.is_of_weight()) {
                self.ignored.insert(finding.fingerprint.clone(), finding.clone());
            }
        }
        for finding in analysis.findings() {
            let renamed = || {
                let mut finding = finding.clone();
                finding.rename_groups(|id| {
                    Some(
                        self.places[place_of_group[snapshot.group_by_id(id)?.index]]
                            .group
                            .id
                            .clone(),
                    )
                });
                finding
            };
            let (worst, processes) = self
                .findings
                .entry(finding.fingerprint.clone())
                .or_insert_with(|| (renamed(), Vec::new()));
            if processes.last() != Some(&process) && processes.first() != Some(&process) {
                processes.push(process);
            }
            if (finding.severity, finding.count) > (worst.severity, worst.count) {
                *worst = renamed();
                let own = processes.iter().rposition(|&other| other == process).unwrap_or(0);
                processes.swap(0, own);
            }
        }
    }

    /// The processes that have far more of something than the others, and of what.
    fn differences(&self) -> Vec<(u32, Vec<Difference<'_>>)> {
        // Not the median size, because the process of that size may itself have grown.
        let found =
            self.differences_over(self.entries.values().map(|it| it.median(self.len())).sum());
        // Replicas that run different jobs share less than any of them has.
        let is_all = found.len() == self.len();
        if is_all { self.differences_over(self.sizes.median(self.len())) } else { found }
    }

    fn differences_over(&self, typical: u64) -> Vec<(u32, Vec<Difference<'_>>)> {
        let things = self.things.iter().map(|(name, spread)| (Counted::Thing(name), spread));
        let places = self
            .places
            .values()
            .filter(|place| !place.group.housekeeping)
            .map(|place| (Counted::Place(&place.group), &place.spread));
        let mut by_process: HashMap<u32, Vec<Difference<'_>>> = HashMap::default();
        for (what, spread) in things.chain(places).filter(|_| self.len() >= FEWEST_SIBLINGS) {
            let median = spread.median(self.len());
            for &(process, count) in
                spread.0.iter().filter(|&&(_, count)| outlier::stands_out(count, median))
            {
                // Goroutines that merely wait elsewhere, as in a younger process, make it no larger.
                let surplus = self.sizes.0[process as usize].1.saturating_sub(typical);
                let is_more = match what {
                    Counted::Thing(_) => true,
                    Counted::Place(place) => {
                        let mut known = by_process.get(&process).into_iter().flatten();
                        SHOWS_IN_SIZE.is_reached(surplus, count - median)
                            || known.any(|it| it.what.is_thing_of(place))
                    }
                };
                if is_more {
                    by_process.entry(process).or_default().push(Difference { what, count, median });
                }
            }
        }
        let mut all: Vec<_> = by_process.into_iter().collect();
        all.sort_by_key(|&(process, _)| {
            (Reverse(self.processes[process as usize].goroutines), process)
        });
        all
    }

    /// How many goroutines one process has in each of a finding's groups.
    fn counts_in(&self, process: u32, finding: &Finding) -> IndexMap<String, u64> {
        let ids: HashSet<&String> = finding.groups.iter().chain(&finding.root_groups).collect();
        let count = |place: &Place| {
            let at = place.spread.0.binary_search_by_key(&process, |&(process, _)| process).ok()?;
            Some((place.group.id.clone(), place.spread.0[at].1))
        };
        self.places
            .values()
            .filter(|place| ids.contains(&place.group.id))
            .filter_map(count)
            .collect()
    }

    /// Adds what the configuration ignores to `ignored`.
    pub fn findings(&self, program: usize, ignored: &mut Vec<Finding>) -> Vec<FleetFinding> {
        let name = |process: &u32| self.processes[*process as usize].name.clone();
        let merged = self.findings.values().map(|(finding, processes)| FleetFinding {
            counts: self.counts_in(processes[0], finding),
            finding: finding.clone(),
            program,
            processes: processes.iter().map(name).collect(),
        });
        let mut totals = Spread::default();
        for (index, process) in (0..).zip(&self.processes) {
            totals.add(index, process.goroutines);
        }
        let typical = totals.median(self.len());

        let outliers = self.differences().into_iter().map(|(process, differences)| {
            let odd = &self.processes[process as usize];
            let finding = outlier::finding(&odd.name, odd.goroutines, typical, differences);
            let counts = self.counts_in(process, &finding);
            FleetFinding { finding, program, processes: vec![name(&process)], counts }
        });
        let (silenced, mut findings): (Vec<_>, Vec<_>) = outliers
            .partition(|it| triage::is_ignored(&self.config, &it.finding, std::iter::empty()));
        ignored.extend(silenced.into_iter().map(|it| it.finding));
        ignored.extend(self.ignored.values().cloned());
        findings.extend(merged);
        findings
    }

    pub fn report(&self, view: &View, findings: &[Finding]) -> ProgramReport {
        let (has_id, hides_idle) = (view.filter.id_test(findings), view.filter.idle_test(findings));
        let mut groups = Vec::new();
        for place @ Place { group, idle, spread, waits } in self.places.values() {
            let count = if hides_idle(&group.id) { group.count - idle } else { group.count };
            if count > 0 && has_id(&group.id) {
                let wait_minutes = waits.iter().copied().reduce(spanning).filter(|it| it.max > 0);
                groups.push(FleetGroup {
                    group: Group { count, wait_minutes, ..group.clone() },
                    processes: spread.0.len() as u64,
                    median: spread.median(self.len()),
                    max: spread.ranked(self.len(), self.len() - 1),
                    counts: spread.in_each(self.len()),
                    waits: place.waits_in_each(self.len()),
                });
            }
        }
        groups.sort_by_cached_key(|place| view.sort.key(&place.group));
        let mut processes = self.processes.clone();
        for (process, _) in self.differences() {
            processes[process as usize].outlier = true;
        }
        let all: u64 = processes.iter().map(|process| process.goroutines).sum();
        ProgramReport {
            name: self.name.clone(),
            processes,
            hidden: all - groups.iter().map(|place| place.group.count).sum::<u64>(),
            groups,
        }
    }
}

/// The directory of `main.main` if that says anything, else the program's module.
fn program_name(analysis: &Analysis) -> String {
    let main = analysis
        .groups()
        .iter()
        .flat_map(|group| group.frames.iter().rev().take(3))
        .find(|frame| frame.function() == "main.main");
    let directory = main
        .and_then(|frame| frame.file()?.rsplit('/').nth(1))
        .and_then(|directory| directory.split('@').next());
    if let Some(directory) = directory.filter(|directory| {
        !["", "cmd", "src", "main", "app", "work", "workspace", "build"].contains(directory)
    }) {
        return directory.to_owned();
    }
    match analysis.snapshot.module() {
        "" => "unknown program".into(),
        module => module.into(),
    }
}
