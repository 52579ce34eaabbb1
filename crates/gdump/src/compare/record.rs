//! What a comparison keeps of the dumps so far: the last one, and the counts of the others.

use foldhash::HashSet;
use foldhash::fast::RandomState;
use gdump_parse::Goroutine;
use indexmap::IndexMap;

use super::identity::Relation;
use super::order;
use super::report::Sample;
use crate::analysis::Analysis;
use crate::finding::Finding;
use crate::group::Group;
use crate::snapshot::Likeness;
use crate::view::View;

/// Notices past this many replace the oldest.
const MAX_NOTICES: usize = 8;

/// Where goroutines wait, with its history.
#[derive(Debug)]
pub(super) struct Place {
    pub likeness: Likeness,
    /// By the number of the dump, ascending. Dumps that lack the place are left out.
    pub counts: Vec<(u32, Count)>,
    /// Its commonest stack in the last dump that had it, and that dump's number.
    pub example: (u32, Group),
}

impl Place {
    pub fn count(&self, number: u32) -> Count {
        let found = self.counts.binary_search_by_key(&number, |&(number, _)| number);
        found.map_or(Count::default(), |at| self.counts[at].1)
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Count {
    pub all: u64,
    /// Those that pass the filter, idle or not.
    pub shown: u64,
    /// The idle ones among those. Whether they are hidden depends on findings that come later.
    pub idle: u64,
}

/// What is known of one goroutine of the last dump. Dumps are numbered as they are pushed.
#[derive(Debug, Clone, Copy)]
pub(super) struct Sighting {
    likeness: Likeness,
    /// The dump since which it has been doing the same job.
    pub since: u32,
    /// The dump since which it has been waiting at the same place, with minutes that only grow.
    pub still_since: u32,
    minutes: u32,
    /// A hash of the pointers that its frames were called with, or 0 if none is known.
    arguments: u64,
}

/// One dump that is kept.
#[derive(Debug)]
pub(super) struct Kept {
    pub number: u32,
    pub newest_id: u64,
    /// How many goroutines were waiting for a CPU.
    pub runnable: u64,
    pub sample: Sample,
}

#[derive(Debug, Default)]
pub(super) struct Record {
    pub view: View,
    pub max_samples: Option<usize>,
    pub samples: Vec<Kept>,
    pub places: IndexMap<Likeness, Place, RandomState>,
    /// Purposes that one goroutine has been seen to have both of.
    pub same_purpose: HashSet<(u64, u64)>,
    /// By the row of the last dump.
    pub sightings: Vec<Sighting>,
    pub last: Option<Analysis>,
    pub notices: Vec<String>,
    /// The alarms of the run before the last restart.
    pub before_restart: Vec<Finding>,
    pub has_other_program: bool,
}

impl Record {
    /// Adds the next dump, and gives back the one before, which is no longer needed.
    pub fn add(&mut self, analysis: Analysis, relation: Relation) -> Option<Analysis> {
        let number = self.samples.last().map_or(0, |last| last.number + 1);
        if relation != Relation::Later {
            self.end_run(relation, number, &analysis);
        }
        self.note_doubtful_order(&analysis);
        if self.max_samples.is_some_and(|most| self.samples.len() >= most) {
            self.thin_out();
        }

        let (snapshot, dump) = (&analysis.snapshot, analysis.dump());
        let likenesses: Vec<Likeness> = snapshot.groups().map(Likeness::of).collect();
        for (group, &likeness) in snapshot.groups().zip(&likenesses) {
            let place = self.places.entry(likeness).or_insert_with(|| Place {
                likeness,
                counts: Vec::new(),
                example: (number, group.without_ids()),
            });
            if place.example.0 != number {
                place.example = (number, group.without_ids());
            }
            let earlier = place.counts.pop_if(|(latest, _)| *latest == number);
            let mut count = earlier.map_or(Count::default(), |(_, count)| count);
            let shown = self.view.filter.count_in(group);
            count.all += group.count;
            count.shown += shown;
            count.idle += if group.idle { shown } else { 0 };
            place.counts.push((number, count));
        }
        self.follow_goroutines(&analysis, &likenesses, number);

        let sample = Sample {
            source: dump.source().to_owned(),
            number: dump.number(),
            time: dump.time().cloned(),
            format: dump.format(),
            goroutines: snapshot.total,
            longest_wait_minutes: Some(snapshot.clock.longest_wait).filter(|&minutes| minutes > 0),
            restarted: relation != Relation::Later,
        };
        let (newest_id, runnable) =
            (snapshot.clock.newest_id, snapshot.runnable().iter().map(|it| it.count).sum());
        self.samples.push(Kept { number, newest_id, runnable, sample });
        self.last.replace(analysis)
    }

    fn end_run(&mut self, relation: Relation, number: u32, next: &Analysis) {
        self.has_other_program |= relation == Relation::OtherProgram;
        self.sightings.clear();

        let this = next.dump().number().unwrap_or(number as usize + 1);
        let previous = self.last.as_ref().and_then(|last| last.dump().number());
        let previous = previous.unwrap_or(number as usize);
        let is_order_known = self
            .last
            .as_ref()
            .is_some_and(|last| order::stamps_agree(last.dump(), next.dump()) == Some(true));
        self.notices.push(match relation {
            Relation::OtherProgram => format!("Dumps {previous} and {this} are of unrelated programs, so comparing them means little. `gdump fleet` compares processes."),
            Relation::Younger if !is_order_known => format!("The process restarted between dumps {previous} and {this}, or they are out of order."),
            Relation::Younger => format!("The process restarted between dumps {previous} and {this}."),
            _ => format!("The process restarted between dumps {previous} and {this}, or they are of different processes or builds."),
        });
        self.notices.drain(..self.notices.len().saturating_sub(MAX_NOTICES));
    }

    /// Profiles have no ids that could confirm their order against a time stamp.
    fn note_doubtful_order(&mut self, next: &Analysis) {
        const DOUBT: &str = "The time stamps run backwards but lack a date, year or zone, so the dumps are compared in the order given.";
        let runs_backwards =
            |last: &Analysis| order::stamps_agree(last.dump(), next.dump()) == Some(false);
        if next.snapshot.clock.newest_id == 0
            && next.dump().time().is_some_and(|time| !time.is_exact())
            && self.last.as_ref().is_some_and(runs_backwards)
            && !self.notices.iter().any(|notice| notice == DOUBT)
        {
            self.notices.push(DOUBT.to_owned());
        }
    }

    fn follow_goroutines(&mut self, analysis: &Analysis, likenesses: &[Likeness], number: u32) {
        let goroutines = analysis.dump().goroutines();
        let mut sightings = Vec::with_capacity(goroutines.len());
        for goroutine in goroutines {
            let likeness = likenesses[analysis.snapshot.index_of(goroutine)];
            let minutes = goroutine.wait_minutes().unwrap_or(0);
            let arguments = arguments_of(goroutine);
            let mut sighting =
                Sighting { likeness, since: number, still_since: number, minutes, arguments };
            let before = self.last.as_ref().and_then(|it| it.snapshot.goroutine(goroutine.id()?));
            if let Some(before) = before.and_then(|it| self.sightings.get(it.index())) {
                let is_same_job = before.likeness.entry == likeness.entry && likeness.entry != 0;
                if is_same_job && before.likeness.purpose != likeness.purpose {
                    self.same_purpose.insert((before.likeness.purpose, likeness.purpose));
                }
                if is_same_job || before.likeness.purpose == likeness.purpose {
                    sighting.since = before.since;
                }
                let has_same_call =
                    before.arguments == arguments || before.arguments == 0 || arguments == 0;
                if before.likeness.place == likeness.place
                    && minutes >= before.minutes
                    && has_same_call
                {
                    sighting.still_since = before.still_since;
                }
            }
            sightings.push(sighting);
        }
        self.sightings = sightings;
    }

    /// Drops every second sample, and the places that only those had.
    fn thin_out(&mut self) {
        let last = self.samples.len() - 1;
        let is_kept = |index: usize| index.is_multiple_of(2) || index == last;
        for index in (1..last).filter(|&index| !is_kept(index)) {
            self.samples[index + 1].sample.restarted |= self.samples[index].sample.restarted;
        }
        let mut indexes = 0..;
        self.samples.retain(|_| indexes.next().is_some_and(is_kept));
        let kept: HashSet<u32> = self.samples.iter().map(|kept| kept.number).collect();
        self.places.retain(|_, place| {
            place.counts.retain(|(number, _)| kept.contains(number));
            !place.counts.is_empty()
        });
    }
}

/// A worker that is at the same line with other pointers has gone on to another job.
fn arguments_of(goroutine: Goroutine<'_>) -> u64 {
    let is_parked_for_long = goroutine.wait_minutes().is_some();
    let pointers = goroutine.pointers().take(if is_parked_for_long { 0 } else { usize::MAX });
    pointers.fold(0, |hash: u64, (_, address)| hash.rotate_left(5) ^ address.get())
}
