//! Between dumps, the same goroutines stay while more keep coming.

use super::family::is_victim;
use crate::catalog::Role;
use crate::display::{counted, number};
use crate::evidence::{History, Trend};
use crate::finding::FindingKind;
use crate::infer::{Buildup, Cohort, Family, Owner};
use crate::rules::{BuiltIn, Candidate, Context, RuleInfo};
use crate::tuning::{
    GROWN_MINUTES, HALF, KEEPS_PACE, NEARLY_ALL, STREAMS_PER_CONNECTION, TENTH, THIRD, TWENTIETH,
};

pub(super) const RULE: BuiltIn =
    BuiltIn::new(&INFO, check).of_series().refining(&["idle-since-startup"]);

const INFO: RuleInfo = RuleInfo {
    name: "growth",
    kind: FindingKind::Leak,
    summary: "Between dumps, the same goroutines stay while more keep coming.",
    details: "`diff` and `watch` use this rule. Goroutines are followed by id and counted by what \
        they were started to do, so loops that wake are caught too. It is a warning if a count has \
        risen by ten or more, is still rising, and the earlier goroutines are still there. If old \
        goroutines end while new ones come, that is load, and there is no finding. It is a note if \
        each belongs to a live connection or parent, or if they came in one step.",
    example: "\
func login(w http.ResponseWriter, r *http.Request) {
    go lease.renewForever()
}",
    fix: "End each goroutine when its job is done.",
    wrong_when: "The process is still ramping up, and the goroutines will be needed for as long as it \
        runs.",
};

/// A cohort whose count has risen.
struct Rise<'a> {
    context: Context<'a>,
    history: &'a History,
    trend: &'a Trend,
    cohort: Cohort<'a>,
    /// Those that came after the first dump.
    arrivals: Buildup,
}

fn check(context: Context<'_>) -> Vec<Candidate> {
    let Some(history) = context.history else { return Vec::new() };
    let snapshot = context.snapshot;
    let mut rises = Vec::new();
    for trend in &history.trends {
        let is_large = trend.growth() >= snapshot.thresholds().leak_count
            && TENTH.is_reached(trend.growth(), trend.counts[0]);
        let groups = || trend.groups.iter().map(|&group| snapshot.group(group)).collect();
        if is_large
            && is_still_rising(&trend.counts)
            && let Some(cohort) = Cohort::new(groups())
        {
            let arrivals = Buildup::since(&cohort, history.first_newest_id);
            rises.push(Rise { context, history, trend, cohort, arrivals });
        }
    }
    rises.retain(Rise::is_unexplained);
    // A library's nameless helper that grows in step with something else is part of that.
    let is_helper =
        |rise: &Rise<'_>| rise.cohort.main().idle && rise.cohort.main().facts.thing.is_none();
    let paces: Vec<u64> =
        rises.iter().filter(|rise| !is_helper(rise)).map(|rise| rise.trend.growth()).collect();
    let is_in_step = |rise: &Rise<'_>| {
        paces.iter().any(|&pace| pace.abs_diff(rise.trend.growth()) <= TENTH.of(pace))
    };
    rises
        .iter()
        .filter(|rise| !(is_helper(rise) && is_in_step(rise)))
        .map(Rise::candidate)
        .collect()
}

/// Whether no step falls back, and the last keeps up a good part of the pace.
fn is_still_rising(counts: &[u64]) -> bool {
    let steps = counts.len() as u64 - 1;
    let (first, previous, last) = (counts[0], counts[counts.len() - 2], counts[counts.len() - 1]);
    counts.windows(2).all(|pair| pair[0].saturating_sub(pair[1]) <= TWENTIETH.of(pair[0]))
        && KEEPS_PACE.is_reached(steps * last.saturating_sub(previous), last - first)
}

impl Rise<'_> {
    fn previous(&self) -> u64 {
        self.trend.counts[self.history.steps - 1]
    }

    /// Whether neither use nor turnover accounts for it.
    fn is_unexplained(&self) -> bool {
        let (main, history, trend) = (self.cohort.main(), self.history, self.trend);
        // A thing is judged by the goroutine that counts it.
        let is_minor_part = main.facts.thing.is_some_and(|thing| {
            !main.facts.counts_thing && main.snapshot.catalog().is_countable(thing)
        });
        if is_minor_part
            || is_victim(self.context, main)
            || HALF.is_reached(self.cohort.in_use(), trend.growth())
        {
            return false;
        }
        // Healthy siblings may turn over, but then at least the surplus must have stayed.
        let must_stay = if history.steps > 1 {
            self.previous().saturating_sub(trend.counts[0])
        } else {
            self.previous()
        };
        let have_stayed = NEARLY_ALL.is_reached(trend.survivors, must_stay)
            && (history.steps > 1 || self.arrivals.is_gradual());
        // Goroutines that each wait out a timer never wake either, but then they end.
        let pile_up =
            self.arrivals.never_wake() && self.arrivals.has_outlived_timeouts(&self.cohort);
        !history.has_ids || have_stayed || pile_up || self.are_forgotten_streams()
    }

    fn candidate(&self) -> Candidate {
        let (cohort, growth) = (&self.cohort, self.trend.growth());
        let (main, inference) = (cohort.main(), self.context.inference);
        let mut family = Family::of(inference, cohort, &self.arrivals);
        let doubt = self.doubt(&family);
        let thing = main
            .facts
            .thing
            .filter(|_| !main.has_role(Role::Request) || main.has_role(Role::Stream));
        if let Some(whole) = thing.filter(|_| doubt.is_none()) {
            family.add_parts(whole);
        }

        let thing = thing.and(main.known_thing());
        let subject = match thing {
            Some(thing) if main.facts.counts_thing => counted(cohort.count, &thing.name),
            _ => format!("{} in {}", counted(cohort.count, "goroutine"), cohort.name()),
        };
        let verb = if doubt.is_none() { " keep piling up" } else { "" };
        let advice = match (doubt, thing) {
            (Some(_), _) => "Keep watching: load levels off, and a leak does not.",
            (None, Some(thing)) if thing.driven_by_peers => {
                "Find the client that opens these and does not close them."
            }
            (None, thing) => thing.and_then(|thing| thing.fix.as_deref()).unwrap_or(INFO.fix),
        };
        let stayed = format!(
            "{} of the earlier {} are still there",
            number(self.trend.survivors),
            number(self.previous())
        );
        let mut candidate = Candidate::unless(
            &INFO,
            doubt,
            format!("{subject}{verb}, {} more than at first", number(growth)),
        )
        .evidence((self.history.has_ids && self.previous() > 0).then_some(stayed))
        .advice(advice)
        .family(cohort, &family);
        // Growth that load drives is one story, however many goroutines each client has.
        candidate.covers = family.groups.iter().map(|group| group.index).collect();
        if main.has_role(Role::Throttle) || main.has_role(Role::Pace) {
            candidate.finding.kind = FindingKind::Pressure;
        }
        let has_own_parent = inference
            .graph
            .main_parent(main.index)
            .is_some_and(|kin| HALF.is_reached(kin.parents, growth));
        let is_minor = main
            .facts
            .thing
            .map_or(main.idle, |thing| main.snapshot.catalog().whole_of(thing).is_some());
        candidate.is_part = has_own_parent || is_minor;
        candidate
    }

    /// Why the growth may be healthy, if there is a reason.
    fn doubt(&self, family: &Family<'_>) -> Option<&'static str> {
        let main = self.cohort.main();
        match family.owner() {
            Some(Owner::Peer) if main.has_role(Role::Request) && self.are_forgotten_streams() => {
                None
            }
            Some(owner) => Some(owner.doubt()),
            None if self.have_all_been_used() => Some("even the old ones have been used lately"),
            None if self.rising_steps() > 1 => None,
            None if self.history.has_ids => (!self.arrivals.never_end(HALF))
                .then_some("they came in one step, as when a pool is enlarged"),
            None => (self.trend.growth() < self.trend.counts[0])
                .then_some("without ids, one rise cannot be told from more load"),
        }
    }

    /// Whether these are pooled things, and each has woken since the first dump.
    fn have_all_been_used(&self) -> bool {
        let longest_rest = self.cohort.longest_wait().saturating_add(GROWN_MINUTES);
        self.context.snapshot.clock.shows_minutes()
            && self.history.spans_minutes(longest_rest)
            && self.cohort.is_being_reused(&self.arrivals)
    }

    /// How many steps brought a fair part of the growth.
    fn rising_steps(&self) -> usize {
        let is_rise =
            |pair: &&[u64]| TENTH.is_reached(pair[1].saturating_sub(pair[0]), self.trend.growth());
        self.trend.counts.windows(2).filter(is_rise).count()
    }

    /// Whether streams multiply on a few connections and fall silent. Clients renew streams that
    /// they have leaked, so here turnover does not speak for load.
    fn are_forgotten_streams(&self) -> bool {
        let (cohort, main, growth) = (&self.cohort, self.cohort.main(), self.trend.growth());
        let parents = cohort
            .groups
            .iter()
            .flat_map(|group| self.context.inference.graph.parents(group.index));
        let connections: u64 = parents.map(|kin| kin.parents).sum();
        let are_multiplexed = main.has_role(Role::Request)
            && !main.has_role(Role::Connection)
            && STREAMS_PER_CONNECTION * connections <= cohort.count;
        let silent = cohort.waiting_since(main.snapshot.thresholds().stuck_minutes);
        are_multiplexed
            && self.rising_steps() > 1
            && growth >= self.trend.counts[0]
            && THIRD.is_reached(silent, growth)
    }
}
