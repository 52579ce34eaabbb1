//! Goroutines from one go statement pile up, and none of them wakes.

use foldhash::HashSet;
use gdump_parse::WaitClass;

use super::family::{cohorts, doubt_of_excerpt, is_in_step_with_a_thing};
use crate::catalog::Role;
use crate::config::Thresholds;
use crate::display::{agree, counted, duration};
use crate::finding::FindingKind;
use crate::infer::{Buildup, Cohort, Family, Job, Owner, Posture, Wait};
use crate::rules::phrases::{SEE_IF_IT_GROWS, describe_buildup, doing};
use crate::rules::{BuiltIn, Candidate, Context, RuleInfo};
use crate::snapshot::GroupRef;
use crate::tuning::{HANDFUL, MOST, QUARTER, SEVERAL, STAMP_ERROR_MINUTES, sample};

pub(super) const RULE: BuiltIn = BuiltIn::new(&INFO, check).refining(&["ticker-leak"]);

const INFO: RuleInfo = RuleInfo {
    name: "accumulation",
    kind: FindingKind::Leak,
    summary: "Goroutines from one go statement pile up, and none of them wakes.",
    details: "The rule needs no knowledge of the code. It is a warning if ten or more were started \
        gradually after start-up, the older the id the longer the wait, and the oldest has waited \
        for half the process's life or 30 minutes. For helpers that are started for one job, five \
        are enough, also if they were left behind in one burst by five different parents. It is a \
        note if each belongs to a live parent or child process, if they are asleep, or if there \
        are only three.",
    example: "\
func (ix *Index) Query(q string) {
    ctx, _ := context.WithCancel(ix.ctx)
    go func() { <-ctx.Done() }()
}",
    fix: "Make sure that what they wait for happens when their job ends: cancel the context, \
        or close the channel.",
    wrong_when: "Each waits for a timer or a session that outlasts the age of the process so far.",
};

fn check(context: Context<'_>) -> Vec<Candidate> {
    let thresholds = context.snapshot.thresholds();
    let least_wait = thresholds.leak_minutes.saturating_sub(STAMP_ERROR_MINUTES);
    let is_unknown = |group: GroupRef<'_>| {
        let is_helper =
            group.facts.thing.is_none() && !group.housekeeping && !group.is_idle_by_config();
        // That a loop's work has stopped says more than that such loops pile up.
        let has_stopped = context.inference.is_alarming(group)
            && context.inference.activity(group).job == Some(Job::AwayFromLoop);
        !has_stopped && (is_helper || (!group.idle && group.has_role(Role::Request)))
    };
    let mut cohorts = cohorts(context, fewest(context, SEVERAL), is_unknown);
    cohorts.retain(|cohort| cohort.longest_wait() >= least_wait);
    let judge_either =
        |cohort| judge(context, cohort).or_else(|| judge_largest_group(context, cohort));
    cohorts.iter().filter_map(judge_either).collect()
}

/// Healthy goroutines of the same kind, which wait elsewhere and wake, can blur the rest.
fn judge_largest_group(context: Context<'_>, cohort: &Cohort<'_>) -> Option<Candidate> {
    let alone = Cohort::of_group(cohort.main());
    if cohort.groups.len() == 1 || !Buildup::of(&alone).is_large(&alone) {
        return None;
    }
    judge(context, &alone)
}

/// A count below the threshold for leaks, in proportion if the user has changed that.
fn fewest(context: Context<'_>, by_default: u64) -> u64 {
    context.snapshot.thresholds().leak_count.saturating_mul(by_default)
        / Thresholds::default().leak_count
}

fn judge(context: Context<'_>, cohort: &Cohort<'_>) -> Option<Candidate> {
    let (main, inference) = (cohort.main(), context.inference);
    let buildup = Buildup::of(cohort);
    let is_steady = buildup.is_gradual() && buildup.never_wake();
    let is_burst = !is_steady && is_stranded(context, cohort);
    if buildup.late < fewest(context, SEVERAL)
        || !QUARTER.is_reached(buildup.late, cohort.count)
        || !(is_steady || is_burst)
    {
        return None;
    }
    let family = Family::of(inference, cohort, &buildup);
    // A loop with a name may rightly be idle for good, but a helper is there for one job.
    let is_one_off = main.is_helper_closure()
        || inference.activity(main).is_held_up()
        || main.class == WaitClass::WaitGroup;
    let is_evident = is_one_off
        && buildup.late >= fewest(context, HANDFUL)
        && !family.companions().iter().any(|it| it.longest_wait() == 0);
    // A connection that nothing has been read from since it was made is not being used.
    let is_unused =
        |owner: &Owner| *owner == Owner::Outbound && is_steady && buildup.is_large(cohort);
    let owner = family.owner();
    let doubt = match owner.filter(|owner| !is_unused(owner)) {
        // Idle clients are the commonest thing in a healthy server, and not worth even a note.
        Some(Owner::Peer | Owner::Connection) => return None,
        Some(_) if !buildup.is_large(cohort) => return None,
        Some(owner) => Some(owner.doubt()),
        None if main.idle && (is_burst || !buildup.is_large(cohort)) => return None,
        None if main.idle
            && (is_in_step_with_a_thing(cohort) || !family.companions().is_empty()) =>
        {
            return None;
        }
        None if main.idle => {
            Some("each is an idle part of a library's object, which may be in use")
        }
        None if main.class == WaitClass::Sleep => {
            Some("they are asleep, and will wake by themselves")
        }
        None if is_burst && !(is_evident && count_parents(cohort) >= HANDFUL) => {
            Some("they were started in a burst or two, as a pool is")
        }
        None if is_steady && buildup.thin_out() => {
            Some("there are few old ones, so most of them do end")
        }
        None if !buildup.has_outlived_timeouts(cohort) => {
            Some("even the oldest is young, so a timeout may yet end them")
        }
        None if !buildup.is_large(cohort) && !is_evident => {
            Some("there are only a few, and each may serve something that lasts")
        }
        None => doubt_of_excerpt(context),
    };

    let subject = format!("{} in {}", counted(cohort.count, "goroutine"), cohort.name());
    let (doing, longest) = (doing(main, inference), duration(cohort.longest_wait()));
    let title = match doubt {
        None if is_burst => {
            format!("{subject} were left behind in one burst {longest} ago ({doing})")
        }
        None => format!("{subject} pile up and never wake ({doing})"),
        Some(_) => format!("leak candidate: {subject}, {doing} for up to {longest}"),
    };
    let mut candidate =
        Candidate::unless(&INFO, doubt, title).evidence(describe_buildup(&buildup, cohort));
    if is_burst {
        candidate = candidate.evidence([format!(
            "they were started by {}, which {} exited or moved on",
            counted(count_parents(cohort), "goroutine"),
            agree(count_parents(cohort), "has", "have")
        )]);
    }
    if doubt.is_some() {
        candidate.finding.unsettled = buildup.has_outlived_timeouts(cohort)
            && matches!(owner, None | Some(Owner::Outbound | Owner::Newcomer));
        candidate.expects_growth = is_steady;
        candidate = candidate.advice(SEE_IF_IT_GROWS);
    } else if main.has_role(Role::Handshake) {
        candidate = candidate.advice("Set a deadline on each connection before its handshake.");
    } else if inference.activity(main).wait == Wait::PipeWrite {
        candidate = candidate.advice(
            "Close the pipe's reading end on every path, so that the writer gets an error.",
        );
    } else if matches!(main.class, WaitClass::Cond | WaitClass::WaitGroup)
        && inference.activity(main).posture == Posture::Busy
    {
        // Nobody parks in the middle of a call on these, unless the work itself has stopped.
        candidate.finding.kind = FindingKind::Stuck;
    }
    // A goroutine that is stuck in the middle of its job strands those that work for it.
    let is_held_up = |group: &GroupRef<'_>| inference.activity(*group).is_held_up();
    candidate.is_part = !is_held_up(&main) && family.companions().iter().any(is_held_up);
    Some(candidate.family(cohort, &family))
}

/// Whether all have waited long, and the goroutines that started them have exited or moved on.
fn is_stranded(context: Context<'_>, cohort: &Cohort<'_>) -> bool {
    let snapshot = context.snapshot;
    let has_moved_on = |parent: GroupRef<'_>| parent.idle && parent.has_role(Role::Connection);
    let mut parents = context.inference.graph.parents(cohort.main().index);
    snapshot.has_parent_ids
        && parents.all(|kin| has_moved_on(snapshot.group(kin.group)))
        && MOST.is_reached(cohort.waiting_since(snapshot.thresholds().leak_minutes), cohort.count)
}

/// How many different goroutines started a cohort, or a sample of a large one.
fn count_parents(cohort: &Cohort<'_>) -> u64 {
    let members = cohort.groups.iter().flat_map(|group| group.members()).take(sample::FOR_IDENTITY);
    members.filter_map(|member| member.parent_id()).collect::<HashSet<_>>().len() as u64
}
