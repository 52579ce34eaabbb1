//! Far more goroutines of one kind than anything in the dump has a use for.

use foldhash::HashSet;
use gdump_parse::WaitClass;

use super::family::{cohorts, doubt_of_excerpt, is_in_step_with_a_thing};
use crate::catalog::{Role, Thing};
use crate::display::{counted, number};
use crate::finding::FindingKind;
use crate::infer::{Buildup, Cohort, Family, Posture};
use crate::rules::phrases::{SEE_IF_IT_GROWS, doing};
use crate::rules::{BuiltIn, Candidate, Context, RuleInfo};
use crate::snapshot::{GroupRef, Snapshot};
use crate::tuning::{FLOOD, HALF, LONG_QUEUE, MOST, NEARLY_ALL, PILE, ROUND_SIZES, TENTH};

pub(super) const RULE: BuiltIn = BuiltIn::new(&INFO, check).general();

const INFO: RuleInfo = RuleInfo {
    name: "pile",
    kind: FindingKind::Leak,
    summary: "Far more goroutines of one kind than anything in the dump has a use for.",
    details: "This rule is for profiles, and other dumps with no waiting times. It compares each \
        kind of goroutine or library object with the connections that could own one each, and with \
        the goroutines that use one. It is a warning if 1,000 or more are ten times the \
        connections and, with their companions, nine tenths of the dump. It is a note if they are \
        named as a loop, or if there are 50 and half as many again as connections. Ten are enough \
        for helpers whose starter has returned. A pool of workers with a round size is no finding.",
    example: "\
func (g *Gauge) Begin() {
    go func() { <-g.ended }() // for each request
}",
    fix: "Find what was to end each of them, and why it has not.",
    wrong_when: "The program rightly keeps one for each of many tenants, shards or timers.",
};

/// What all piles of a dump are measured against.
struct Measure<'a> {
    context: Context<'a>,
    /// The count of the commonest kind of connection that a peer keeps open, and of all kinds.
    commonest_connections: u64,
    all_connections: u64,
    /// The names of the functions that some goroutine is in.
    running: HashSet<&'a str>,
}

fn check(context: Context<'_>) -> Vec<Candidate> {
    let snapshot = context.snapshot;
    if snapshot.clock.shows_minutes() {
        return Vec::new();
    }
    let is_parked = |group: GroupRef<'_>| {
        group.class != WaitClass::Running && !group.housekeeping && !group.is_idle_by_config()
    };
    let is_unknown = |group: GroupRef<'_>| is_parked(group) && group.facts.thing.is_none();
    let mut cohorts = cohorts(context, snapshot.thresholds().leak_count, is_unknown);
    let things = snapshot.census.present().filter_map(|(id, _)| Cohort::of_thing(snapshot, id));
    cohorts.extend(things.filter(|cohort| cohort.count >= snapshot.thresholds().leak_count));
    if cohorts.is_empty() {
        return Vec::new();
    }
    cohorts.sort_by_key(|cohort| std::cmp::Reverse(cohort.count));

    let connections = cohorts.iter().filter(|it| is_connection(it.main())).map(|it| it.count);
    let measure = Measure {
        context,
        commonest_connections: connections.clone().max().unwrap_or(0),
        all_connections: connections.sum(),
        running: snapshot
            .groups()
            .flat_map(GroupRef::functions)
            .map(|it| it.name.as_str())
            .collect(),
    };
    // Where a program has many kinds, only the largest can be out of proportion.
    cohorts.iter().take(LONG_QUEUE as usize).filter_map(|cohort| measure.judge(cohort)).collect()
}

fn is_connection(group: GroupRef<'_>) -> bool {
    group.is_driven_by_peers() || (group.is_network_read() && group.facts.thing.is_none())
}

/// Whether a thing is one that a program can leak, rather than a part of another that is there.
fn can_leak(thing: &Thing, group: GroupRef<'_>, snapshot: &Snapshot) -> bool {
    let whole = group.facts.thing.and_then(|id| snapshot.catalog().whole_of(id));
    let wholes = whole.map_or(0, |whole| snapshot.census.of(whole).objects);
    thing.fix.is_some() && !TENTH.is_reached(wholes, group.count)
}

impl<'a> Measure<'a> {
    fn judge(&self, cohort: &Cohort<'a>) -> Option<Candidate> {
        let (main, snapshot) = (cohort.main(), self.context.snapshot);
        let thing = main.known_thing();
        let unused = cohort.count.saturating_sub(cohort.in_use());
        let is_round = ROUND_SIZES.iter().any(|&size| cohort.count.is_multiple_of(size));
        let is_resting = self.context.inference.activity(main).posture == Posture::Resting;
        let is_pool = thing.is_none()
            && (main.is_named_as_resting() || is_resting)
            && main.is_named_as_worker()
            && cohort.count < FLOOD;
        let least = snapshot.thresholds().leak_count;
        if is_connection(main)
            || main.is_from_startup()
            || (is_pool && is_round)
            || thing.is_some_and(|thing| !can_leak(thing, main, snapshot))
            || !HALF.is_reached(unused, cohort.count)
            || (main.idle && thing.is_none() && is_in_step_with_a_thing(cohort))
            || self.has_owners(cohort)
        {
            return None;
        }

        let companions = self.companions(cohort);
        let together = cohort.count + companions.iter().map(|group| group.count).sum::<u64>();
        let is_overwhelming = unused >= PILE
            && !TENTH.is_reached(self.all_connections, unused)
            && NEARLY_ALL.is_reached(together, snapshot.total);
        let is_out_of_ratio = unused >= LONG_QUEUE
            && unused >= self.commonest_connections + HALF.of(self.commonest_connections) + least
            && !is_pool
            && thing
                .is_none_or(|it| !it.note_when_idle || MOST.is_reached(together, snapshot.total));
        let is_stranded = self.has_lost_its_starter(main) && !is_round && !is_pool;
        if !is_overwhelming && !is_out_of_ratio && !is_stranded {
            return None;
        }

        let is_loop = is_pool || (thing.is_none() && main.is_named_as_resting());
        let doubt = if !is_overwhelming {
            Some("nothing here shows their age, and each may serve something that lasts")
        } else if is_loop || (cohort.count < FLOOD && is_round && is_resting && thing.is_none()) {
            Some("their name or their round number suggests that they are meant to be there")
        } else {
            doubt_of_excerpt(self.context)
        };
        let mut candidate = Candidate::unless(&INFO, doubt, self.title(cohort, doubt.is_none()))
            .evidence(self.evidence(cohort, together))
            .groups(&cohort.groups)
            .groups(&companions);
        candidate.finding.unsettled &= is_overwhelming || is_out_of_ratio;
        candidate.expects_growth = true;
        // Objects with more goroutines tend to own those with fewer.
        candidate.size =
            main.facts.thing.map_or(cohort.count, |id| snapshot.census.goroutines_of(id, snapshot));
        candidate.is_part = main.idle && thing.is_none();
        if let Some(thing) = thing {
            candidate =
                candidate.about(&thing.name).advice(thing.fix.as_deref().unwrap_or(INFO.fix));
        }
        Some(if doubt.is_some() { candidate.advice(SEE_IF_IT_GROWS) } else { candidate })
    }

    /// Whether ids or parents show that something still needs each.
    fn has_owners(&self, cohort: &Cohort<'a>) -> bool {
        let main = cohort.main();
        let is_queue =
            self.context.inference.activity(main).is_held_up() && main.class != WaitClass::Channel;
        let has_ids = !main.goroutine_ids.is_empty();
        is_queue
            || main.has_role(Role::Request)
            || (has_ids
                && Family::of(self.context.inference, cohort, &Buildup::of(cohort))
                    .owner()
                    .is_some())
    }

    /// The groups of the cohorts that have about as many goroutines, or of a thing's parts.
    fn companions(&self, cohort: &Cohort<'a>) -> Vec<GroupRef<'a>> {
        let snapshot = self.context.snapshot;
        let is_in_step = |other: &GroupRef<'a>| {
            other.count.abs_diff(cohort.count) <= TENTH.of(cohort.count) && !is_connection(*other)
        };
        let in_step = snapshot.groups().take_while(|it| it.count >= LONG_QUEUE).filter(is_in_step);
        let parts = cohort
            .main()
            .facts
            .thing
            .into_iter()
            .flat_map(|whole| snapshot.census.parts_of(whole, snapshot));
        let parts = parts.flat_map(|(_, tally)| &tally.groups).map(|&group| snapshot.group(group));
        let mut known: HashSet<_> = cohort.groups.iter().map(|group| group.index).collect();
        in_step.chain(parts).filter(|group| known.insert(group.index)).collect()
    }

    /// Whether it is a helper for one job, and no goroutine is left in the function that started it.
    fn has_lost_its_starter(&self, group: GroupRef<'_>) -> bool {
        let closure = group.own_functions().next().filter(|_| group.is_helper_closure());
        closure.is_some_and(|closure| !self.running.contains(closure.name.enclosing()))
            && !group.idle
            && !group.was_started_by_a_constructor()
            && !group.is_named_as_lasting()
            && !group.is_named_as_resting()
    }

    fn title(&self, cohort: &Cohort<'_>, is_alarm: bool) -> String {
        let main = cohort.main();
        let subject = match main.known_thing().filter(|_| main.facts.counts_thing) {
            Some(thing) => counted(cohort.count, &thing.name),
            None => format!(
                "{} in {}, {},",
                counted(cohort.count, "goroutine"),
                cohort.name(),
                doing(main, self.context.inference)
            ),
        };
        if is_alarm {
            format!("{subject} have piled up")
        } else {
            format!("leak candidate: {}", subject.trim_end_matches(','))
        }
    }

    fn evidence(&self, cohort: &Cohort<'_>, together: u64) -> Vec<String> {
        let total = number(self.context.snapshot.total);
        let mut lines = vec![if together > cohort.count {
            format!(
                "with those that match their number, they are {} of {total} goroutines",
                number(together)
            )
        } else {
            format!("they are {} of {total} goroutines", number(together))
        }];
        if self.has_lost_its_starter(cohort.main()) {
            lines.push("no goroutine is left in the function that starts them".into());
        } else if cohort.main().known_thing().is_some_and(|thing| !thing.used_in.is_empty()) {
            lines.push(match cohort.in_use() {
                0 => "no goroutine is using one".into(),
                used => format!("only {} in use", number(used)),
            });
        } else {
            lines.push("there are too few connections for each to belong to one".into());
        }
        lines
    }
}
