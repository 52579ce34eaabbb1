//! Goroutines pile up, though work goes on. Each leak is labelled once, by its pattern.

mod docs;
pub(crate) mod leftover;
mod maker;
pub(crate) mod outlier;
pub(super) mod reported_leak;

use gdump_parse::WaitClass;

use self::docs::*;
use super::phrases::{describe_buildup, doing, how_to_settle, waiting};
use super::{Candidate, Context, Explains, RuleInfo};
use crate::catalog::Role;
use crate::display::{agree, counted, duration, number, plural};
use crate::finding::FindingKind;
use crate::infer::{Leak, Level, Pattern, Wait, growing, leaks, piles};
use crate::snapshot::GroupRef;
use crate::tuning::SPEAKS_FOR_GROUP;

pub(super) const RULES: [&RuleInfo; 11] = [
    &ACCUMULATION,
    &GROWTH,
    &IDLE_SINCE_STARTUP,
    &NIL_CHANNEL,
    &OBJECT_LEAK,
    &OUT_OF_RATIO,
    &PILE,
    &reported_leak::INFO,
    &TICKER_LEAK,
    &leftover::INFO,
    &outlier::INFO,
];

pub(super) fn check(context: Context<'_>) -> Vec<Candidate> {
    let Context { snapshot, inference, history } = context;
    let mut found = leaks(snapshot, inference);
    found.extend(piles(snapshot, inference));
    found.extend(history.into_iter().flat_map(|history| growing(snapshot, inference, history)));
    found.iter().map(|leak| candidate(context, leak)).collect()
}

fn classify(leak: &Leak<'_>) -> (&'static RuleInfo, Explains) {
    match leak.pattern {
        Pattern::Growth => (&GROWTH, Explains::Symptom),
        Pattern::Pile => (&PILE, Explains::Symptom),
        Pattern::IdleSinceStartup(_) => (&IDLE_SINCE_STARTUP, Explains::Symptom),
        Pattern::Forever => (&NIL_CHANNEL, Explains::Leak),
        Pattern::OutOfRatio => (&OUT_OF_RATIO, Explains::Object),
        _ if leak.thing().is_some_and(|thing| thing.fix.is_some()) => {
            (&OBJECT_LEAK, Explains::Object)
        }
        Pattern::Waking => (&TICKER_LEAK, Explains::Leak),
        Pattern::NeverWake | Pattern::Burst => (&ACCUMULATION, Explains::Leak),
    }
}

fn candidate(context: Context<'_>, leak: &Leak<'_>) -> Candidate {
    let (rule, explains) = classify(leak);
    let (main, inference, snapshot) = (leak.cohort.main(), context.inference, context.snapshot);
    let mut candidate = Candidate::at(rule, leak.level, leak.doubt, title(context, leak))
        .evidence(evidence(context, leak))
        .family(&leak.cohort, &leak.family);
    candidate.explains = explains;
    candidate.aliases = &[GROWTH.name];
    candidate.expects_growth =
        !matches!(leak.pattern, Pattern::Growth | Pattern::Forever | Pattern::Burst);
    if let Some(advice) = advice(context, leak) {
        candidate = candidate.advice(advice);
    }
    if let Some((thing, id)) =
        leak.thing().zip(main.facts.thing).filter(|_| leak.pattern != Pattern::Growth)
    {
        // Objects with more goroutines tend to own those with fewer, such as contexts.
        let wholes = snapshot.catalog().owned_by(id).chain([id]);
        candidate.size = wholes.map(|whole| snapshot.census.goroutines_of(whole, snapshot)).sum();
        candidate = candidate.about(&thing.name);
    }
    // A goroutine that is stuck in the middle of its job strands those that work for it.
    let is_held_up = |group: &GroupRef<'_>| inference.activity(*group).is_held_up();
    candidate.is_part = leak.thing().is_none()
        && !is_held_up(&main)
        && (main.idle || leak.family.companions().iter().any(is_held_up));
    match leak.pattern {
        Pattern::Growth => {
            // Growth that load drives is one story, however many goroutines each client has.
            candidate.covers = leak.family.groups.iter().map(|group| group.index).collect();
            let parents = inference.graph.main_parent(main.index).map_or(0, |kin| kin.parents);
            candidate.is_part |= SPEAKS_FOR_GROUP.is_reached(parents, leak.buildup.late.max(1));
            if inference.activity(main).wait == Wait::Throttle {
                candidate.finding.kind = FindingKind::Pressure;
            }
        }
        Pattern::IdleSinceStartup(count) => {
            candidate.finding.count = candidate.finding.count * count / leak.cohort.count
        }
        Pattern::Forever if !leak.buildup.is_gradual() => {
            candidate.finding.kind = FindingKind::Stuck
        }
        _ => {}
    }
    candidate
}

fn title(context: Context<'_>, leak: &Leak<'_>) -> String {
    let (cohort, snapshot) = (&leak.cohort, context.snapshot);
    let (main, count, together) = (cohort.main(), cohort.count, leak.family.goroutines());
    let (doing, longest) = (doing(main, context.inference), duration(cohort.longest_wait()));
    let (waiting, each) =
        (waiting(main, main.all(), context.inference), (together + count / 2) / count);
    let subject = match leak.thing() {
        Some(thing) if main.facts.counts_thing => counted(count, &thing.name),
        Some(thing) if thing.fix.is_some() => {
            format!("{} of {}", counted(count, "goroutine"), plural(&thing.name))
        }
        _ if leak.pattern == Pattern::Waking => {
            format!("{} in {}", counted(count, "looping goroutine"), main.name)
        }
        _ => format!("{} in {}", counted(count, "goroutine"), main.name),
    };
    let opening = if leak.level < Level::Alarm { "leak candidate: " } else { "" };
    match leak.pattern {
        Pattern::Forever => {
            let wait = match main.state.as_deref().unwrap_or_default() {
                "select (no cases)" => "in an empty select",
                state if state.starts_with("chan send") => "sending on a nil channel",
                _ => "receiving from a nil channel",
            };
            format!("{subject} {} blocked for ever, {wait}", agree(count, "is", "are"))
        }
        Pattern::OutOfRatio => {
            let whole = main.facts.thing.and_then(|thing| snapshot.catalog().whole_of(thing));
            let outermost =
                std::iter::successors(whole, |&it| snapshot.catalog().whole_of(it)).last();
            let owners = whole.zip(outermost).map(|(whole, outermost)| {
                counted(
                    snapshot.census.of(whole).objects,
                    &snapshot.catalog().thing(outermost).name,
                )
            });
            format!("{opening}{subject} beside {}", owners.unwrap_or_default())
        }
        Pattern::IdleSinceStartup(idle) if idle < count => {
            format!("{opening}{} of {subject} idle since start-up", number(idle))
        }
        Pattern::IdleSinceStartup(_) => format!("{opening}{subject} idle since start-up"),
        Pattern::Growth => {
            let growth =
                context.history.map_or(0, |it| it.trends[it.groups[main.index].trend].growth());
            let verb = if leak.level == Level::Alarm { " keep piling up" } else { "" };
            format!("{subject}{verb}, {} more than at first", number(growth))
        }
        _ if leak.level < Level::Alarm && leak.thing().is_some() => format!("{opening}{subject}"),
        _ if leak.level < Level::Alarm => format!("{opening}{subject}, {waiting}"),
        Pattern::Pile if leak.thing().is_some() => format!("{subject} have piled up"),
        Pattern::Pile => format!("{subject} have piled up ({doing})"),
        _ if leak.thing().is_some() && each > 1 => {
            format!("{subject}, {each} goroutines each, pile up and are never stopped")
        }
        _ if leak.thing().is_some() => format!("{subject} pile up and are never stopped"),
        Pattern::Waking => format!("{subject} pile up and never end"),
        Pattern::Burst => {
            format!("{subject} were left behind in one burst {longest} ago ({doing})")
        }
        Pattern::NeverWake => format!("{subject} pile up and never wake ({doing})"),
    }
}

fn evidence(context: Context<'_>, leak: &Leak<'_>) -> Vec<String> {
    let (cohort, snapshot) = (&leak.cohort, context.snapshot);
    let (together, total) = (number(leak.family.goroutines()), number(snapshot.total));
    match (leak.pattern, context.history) {
        // A share of a dump that is cut says nothing about the process.
        (Pattern::Pile | Pattern::IdleSinceStartup(_), _) if !snapshot.is_whole() => Vec::new(),
        (Pattern::Pile | Pattern::IdleSinceStartup(_), _) => {
            vec![format!("they and their companions are {together} of {total} goroutines")]
        }
        (Pattern::Growth, Some(history)) => {
            let trend = &history.trends[history.groups[cohort.main().index].trend];
            let (stayed, before) = (trend.survivors, trend.counts[history.steps - 1]);
            let line =
                format!("{} of the earlier {} are still there", number(stayed), number(before));
            Vec::from_iter((history.has_ids && before > 0).then_some(line))
        }
        (Pattern::Forever, _) if !leak.buildup.is_gradual() => {
            vec!["nothing can ever end this wait".into()]
        }
        _ => describe_buildup(&leak.buildup, cohort),
    }
}

fn advice(context: Context<'_>, leak: &Leak<'_>) -> Option<String> {
    let main = leak.cohort.main();
    let fix = leak.thing().and_then(|thing| thing.fix.as_deref());
    if leak.level < Level::Alarm {
        let settle = how_to_settle(context, "grows");
        return Some(fix.map_or(settle.clone(), |fix| format!("{settle} If it does: {fix}")));
    }
    let advice = match context.inference.activity(main).wait {
        _ if fix.is_some() => fix?,
        _ if leak.thing().is_some_and(|thing| thing.driven_by_peers) => {
            "Find the client that opens these and does not close them."
        }
        Wait::Read if main.class == WaitClass::Io && !main.has_role(Role::BodyRead) => {
            "Set a read deadline on each connection, so that a peer that stays silent is dropped."
        }
        _ => return None,
    };
    Some(advice.to_owned())
}
