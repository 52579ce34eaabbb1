//! Is it leaking? Sorts each cohort by the pattern of its ids and waits, and then looks for a doubt.

use foldhash::HashSet;
use gdump_parse::WaitClass;

use super::buildup::Buildup;
use super::cohort::Cohort;
use super::family::{Family, Owner};
use super::inference::Inference;
use super::level::Level;
use super::lifecycle::Job;
use crate::catalog::{Role, Thing};
use crate::snapshot::{Coverage, GroupRef, Snapshot};
use crate::tuning::{
    A_COMPANION_EACH, BUILT_UP, IN_STEP, LONG_QUEUE, MIN_PATTERN, MIN_TREND, SPEAKS_FOR_GROUP,
    STAMP_ERROR_MINUTES, Share, sample,
};

/// Goroutines that wake say nothing by their waits, so they must cover this much of the process's life.
const WAKING_SPREAD: Share = Share(0.6);
/// They also take this many times the count of those that never wake, and loops as much more time.
const WAKING_FACTOR: u32 = 2;
/// This many times as many of a part as of its whole cannot be put down to parts being renewed.
const OUT_OF_RATIO: u64 = 2;
/// What has been idle for this much of the process's life has been so since start-up.
const IDLE_THROUGHOUT: Share = Share(0.9);
/// So much of the threshold for leaks is worth a note, and so much is a leak of one-job helpers.
const FOR_A_NOTE: Share = Share(0.3);
const FOR_HELPERS: Share = Share(0.5);

/// How a cohort has come to be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pattern {
    /// They are on a nil channel or in an empty select.
    Forever,
    /// They were started one after another, and each blocked once and never woke.
    NeverWake,
    /// They were left behind together, by goroutines that have exited or moved on.
    Burst,
    /// They keep waking, and old ones are as common as new ones.
    Waking,
    /// There are far more of a part than of its whole.
    OutOfRatio,
    /// Nothing shows their age, and nothing has a use for so many.
    Pile,
    /// Their count rises from dump to dump, and the earlier ones stay.
    Growth,
    /// So many of a thing have had nothing to do since start-up.
    IdleSinceStartup(u64),
}

#[derive(Debug)]
pub(crate) struct Leak<'a> {
    pub pattern: Pattern,
    pub cohort: Cohort<'a>,
    pub buildup: Buildup,
    pub family: Family<'a>,
    pub level: Level,
    /// Why it is no alarm.
    pub doubt: Option<&'static str>,
}

impl<'a> Leak<'a> {
    pub(super) fn new(
        pattern: Pattern,
        cohort: Cohort<'a>,
        buildup: Buildup,
        inference: &'a Inference,
    ) -> Self {
        let family = Family::of(inference, &cohort, &buildup);
        Self { pattern, cohort, buildup, family, level: Level::Alarm, doubt: None }
    }

    /// The library object that the cohort stands for. A handler is known by its own code instead.
    pub fn thing(&self) -> Option<&'a Thing> {
        let main = self.cohort.main();
        main.known_thing().filter(|_| !main.serves_a_client() || main.has_role(Role::Stream))
    }

    /// Takes the first of some doubts that holds. At `Level::Normal` there is nothing to report.
    pub(super) fn doubted(mut self, doubts: &[(bool, Level, &'static str)]) -> Option<Self> {
        let is_excerpt = self.cohort.snapshot().coverage == Coverage::Excerpt;
        let of_excerpt =
            (is_excerpt, Level::Suspicious, "what owns them may not be in this excerpt");
        if let Some(&(_, level, doubt)) =
            doubts.iter().chain([&of_excerpt]).find(|(is_so, ..)| *is_so)
        {
            (self.level, self.doubt) = (level, Some(doubt));
        }
        if let Some(whole) = self.cohort.main().facts.thing.filter(|_| self.thing().is_some()) {
            self.family.add_parts(whole);
        }
        (self.level > Level::Normal).then_some(self)
    }
}

/// One cohort for each library object, and one for each `go` statement of the rest.
pub(super) fn cohorts<'a>(snapshot: &'a Snapshot, inference: &Inference) -> Vec<Cohort<'a>> {
    let is_unknown = |&group: &GroupRef<'_>| {
        (group.facts.thing.is_none() || (!group.idle && group.serves_a_client()))
            && !group.housekeeping
            && !group.is_idle_by_config()
            && !is_victim(group, inference)
            && (group.count > 1 || group.class == WaitClass::Forever || !group.is_from_startup())
    };
    let things =
        snapshot.census.present().filter(|(id, _)| snapshot.catalog().thing(*id).fix.is_some());
    let mut cohorts = Cohort::gather(snapshot.groups().filter(is_unknown));
    cohorts.extend(things.filter_map(|(id, _)| Cohort::of_thing(snapshot, id)));
    cohorts
}

/// Whether a group piles up only because work is stuck.
pub(super) fn is_victim(group: GroupRef<'_>, inference: &Inference) -> bool {
    inference.chain_of(group.index).is_some_and(|chain| {
        chain.concern.level == Level::Alarm
            && (chain.has_links() || inference.activity(group).job == Some(Job::AwayFromLoop))
    })
}

pub(crate) fn leaks<'a>(snapshot: &'a Snapshot, inference: &'a Inference) -> Vec<Leak<'a>> {
    let mut leaks = Vec::new();
    for cohort in cohorts(snapshot, inference) {
        if cohort.count < MIN_PATTERN && cohort.main().class != WaitClass::Forever {
            continue;
        }
        leaks.extend(idle_since_startup(&cohort, inference));
        leaks.extend(judge(cohort, inference));
    }
    leaks
}

fn judge<'a>(cohort: Cohort<'a>, inference: &'a Inference) -> Option<Leak<'a>> {
    let buildup = Buildup::of(&cohort);
    let pattern = pattern(&cohort, &buildup, inference)?;
    let leak = Leak::new(pattern, cohort, buildup, inference);
    match pattern {
        Pattern::Forever => Some(leak),
        Pattern::OutOfRatio => doubt_ratio(leak, inference),
        _ => doubt_buildup(leak, inference),
    }
}

fn pattern(cohort: &Cohort<'_>, buildup: &Buildup, inference: &Inference) -> Option<Pattern> {
    let (main, snapshot) = (cohort.main(), cohort.snapshot());
    let thresholds = snapshot.thresholds();
    let thing = main.known_thing().filter(|thing| thing.fix.is_some());
    if main.class == WaitClass::Forever {
        // `<-ctx.Done()` on a background context is a nil receive, and is often meant.
        let is_send = main.state.as_deref().is_some_and(|state| state.starts_with("chan send"));
        let keep_coming = snapshot.clock.longest_wait >= thresholds.stuck_minutes
            && buildup.has_at_least(MIN_TREND, cohort)
            && buildup.is_gradual();
        return (is_send || keep_coming || inference.activity(main).job.is_some())
            .then_some(Pattern::Forever);
    }
    if thing.is_some_and(|thing| thing.renewed) {
        let whole = snapshot.catalog().whole_of(main.facts.thing?)?;
        let is_many = cohort.count
            >= OUT_OF_RATIO * snapshot.census.of(whole).objects + thresholds.leak_count;
        return (is_many || unread(cohort, inference) >= thresholds.leak_count)
            .then_some(Pattern::OutOfRatio);
    }
    let unused = buildup.late.saturating_sub(cohort.in_use());
    let least = if thing.is_some() || main.idle {
        thresholds.leak_count
    } else {
        FOR_A_NOTE.of(thresholds.leak_count)
    };
    if !buildup.has_at_least(least, cohort)
        || unused < least
        || !SPEAKS_FOR_GROUP.is_reached(unused, buildup.late)
    {
        return None;
    }
    let is_old =
        cohort.longest_wait() >= thresholds.leak_minutes.saturating_sub(STAMP_ERROR_MINUTES);
    let may_loop =
        thing.is_some() || !main.idle || main.site().is_some_and(|site| site.is_plumbing);
    let is_many = buildup.late >= u64::from(WAKING_FACTOR) * thresholds.leak_count;
    let never_wake = is_old && buildup.is_gradual() && buildup.never_wake();
    if never_wake && (thing.is_none() || buildup.has_outlived_timeouts(cohort)) {
        Some(Pattern::NeverWake)
    } else if may_loop
        && is_many
        && buildup.never_end(WAKING_SPREAD)
        && (thing.is_none_or(|it| !it.pooled) || buildup.has_outlived_timeouts(cohort))
        && (thing.is_some() || !inference.activity(main).is_held_up())
    {
        Some(Pattern::Waking)
    } else if thing.is_some() {
        (buildup.oldest >= thresholds.leak_minutes).then_some(Pattern::Burst)
    } else {
        (is_old && !main.idle && is_stranded(cohort, inference)).then_some(Pattern::Burst)
    }
}

fn doubt_buildup<'a>(leak: Leak<'a>, inference: &Inference) -> Option<Leak<'a>> {
    use Level::{Normal, Suspicious, Unexplained};
    let (cohort, buildup, family) = (&leak.cohort, &leak.buildup, &leak.family);
    let (main, snapshot) = (cohort.main(), cohort.snapshot());
    let (thresholds, age) = (snapshot.thresholds(), snapshot.clock.longest_wait);
    let (owner, thing, is_large) = (family.owner(), leak.thing(), buildup.is_large(cohort));
    let (is_waking, is_burst) = (leak.pattern == Pattern::Waking, leak.pattern == Pattern::Burst);
    let is_plain = thing.is_none() && !is_waking;
    let is_helper = is_plain && main.idle;
    // A loop with a name may rightly be idle for good, but a helper is there for one job.
    let is_for_one_job = main.is_helper_closure()
        || inference.activity(main).is_held_up()
        || main.class == WaitClass::WaitGroup;
    let is_evident = is_for_one_job
        && buildup.late >= FOR_HELPERS.of(thresholds.leak_count)
        && family.companions().iter().all(|it| it.longest_wait() > 0);
    let parents: HashSet<_> =
        main.members().take(sample::FOR_VOTES).map(|it| it.parent_id()).collect();
    let is_pool = !is_evident || (parents.len() as u64) < MIN_TREND;
    let is_convincing = match thing {
        Some(_) => age >= thresholds.leak_minutes,
        None => {
            buildup.keep_waking()
                && buildup.late >= thresholds.waking_leak_count
                && age >= WAKING_FACTOR.saturating_mul(thresholds.leak_minutes)
        }
    };
    let is_young = !is_waking && !buildup.has_outlived_timeouts(cohort);
    // A program makes its long-lived objects in a burst, but not those that are there to be used.
    let is_odd = thing.is_none_or(|thing| buildup.is_gradual() || !thing.used_in.is_empty());
    let is_tenant = thing.is_none() && family.are_tenants();
    #[rustfmt::skip]
    let doubts = [
        (matches!(owner, Some(Owner::Peer | Owner::Connection)), Normal, ""),
        (owner.is_some() && (!is_large || is_burst || thing.is_none() == is_waking), Normal, ""),
        (owner.is_some(), Unexplained, owner.map_or("", Owner::doubt)),
        (is_helper && (is_helper_of_a_thing(cohort) || !family.companions().is_empty()), Normal, ""),
        (is_young, Unexplained, "even the oldest is young, so a timeout may yet end them"),
        (is_helper, Suspicious, "each is an idle part of a library's object, which may be in use"),
        (is_tenant, Suspicious, "each has a live parent of its own, with loops that still wake, as a tenant does"),
        (is_waking && !is_convincing, Suspicious, "they still wake, so each may be doing useful work"),
        (is_burst && !is_odd && cohort.count < LONG_QUEUE, Normal, ""),
        (is_burst && (is_pool || !is_odd), Suspicious, "they were started in a burst or two, as a pool is"),
        (is_plain && main.is_network_read() && main.is_started_as_lasting(), Suspicious, "the names suggest that each serves a client"),
        (is_plain && !is_burst && buildup.thin_out(), Suspicious, "there are few old ones, so most of them do end"),
        (is_plain && !is_large && !is_evident, Suspicious, "there are only a few, and each may serve something that lasts"),
    ];
    leak.doubted(&doubts)
}

fn doubt_ratio<'a>(leak: Leak<'a>, inference: &Inference) -> Option<Leak<'a>> {
    let (cohort, buildup, snapshot) = (&leak.cohort, &leak.buildup, leak.cohort.snapshot());
    if unread(cohort, inference) >= snapshot.thresholds().leak_count {
        return Some(leak);
    }
    let parents = cohort.groups.iter().flat_map(|group| inference.graph.parents(group.index));
    let have_readers = snapshot.has_parent_ids
        && SPEAKS_FOR_GROUP.is_reached(parents.map(|kin| kin.parents).sum(), cohort.count);
    let has_built_up = buildup.is_gradual()
        && buildup.has_outlived_timeouts(cohort)
        && buildup.never_end(BUILT_UP);
    const DOUBT: &str = "the program may open them directly, and use them all";
    leak.doubted(&[
        (have_readers, Level::Unexplained, DOUBT),
        (!has_built_up, Level::Suspicious, DOUBT),
    ])
}

/// How many of a thing have long been waiting to deliver something.
fn unread(cohort: &Cohort<'_>, inference: &Inference) -> u64 {
    let delivering = cohort.groups.iter().filter(|group| !group.idle);
    delivering.filter_map(|&group| inference.stalled(group)).map(|part| part.count).sum()
}

fn idle_since_startup<'a>(cohort: &Cohort<'a>, inference: &'a Inference) -> Option<Leak<'a>> {
    let snapshot = cohort.snapshot();
    cohort.main().known_thing().filter(|thing| thing.note_when_idle)?;
    let throughout = IDLE_THROUGHOUT.of(snapshot.clock.longest_wait.into()) as u32;
    let count = cohort.waiting_since(snapshot.thresholds().idle_minutes.max(throughout));
    let leak = (count >= MIN_TREND).then(|| {
        Leak::new(Pattern::IdleSinceStartup(count), cohort.clone(), Buildup::default(), inference)
    })?;
    leak.doubted(&[(true, Level::Unexplained, "they date from start-up, so they are a fixed cost")])
}

/// Whether they are a library's nameless helpers, about as many as some thing that they may serve.
pub(super) fn is_helper_of_a_thing(cohort: &Cohort<'_>) -> bool {
    let mut things = cohort.snapshot().census.present();
    cohort.main().idle
        && cohort.main().facts.thing.is_none()
        && things.any(|(_, tally)| tally.objects.abs_diff(cohort.count) <= IN_STEP.of(cohort.count))
}

/// Whether all have waited long, and the goroutines that started them have exited or moved on.
fn is_stranded(cohort: &Cohort<'_>, inference: &Inference) -> bool {
    let snapshot = cohort.snapshot();
    let mut parents = inference.graph.parents(cohort.main().index);
    snapshot.has_parent_ids
        && parents.all(|kin| snapshot.group(kin.group).is_idle_connection())
        && A_COMPANION_EACH
            .is_reached(cohort.waiting_since(snapshot.thresholds().leak_minutes), cohort.count)
}
