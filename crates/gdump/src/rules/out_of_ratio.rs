//! Goroutines that come in pairs, with far more of one kind than of the other.

use super::{Context, RuleInfo};
use crate::catalog::ThingId;
use crate::display::{counted, number};
use crate::evidence::{Buildup, Cohort, Family, widowed};
use crate::model::Stack;
use crate::{Finding, FindingKind, Severity, WaitClass};

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "out-of-ratio",
    kind: FindingKind::Leak,
    summary: "Goroutines that come in pairs, with far more of one kind than of the other.",
    details: "Healthy API watches are renewed every few minutes, so their ids and waits look like \
        a leak's. What tells is their number: one for each informer. Twice that and ten more \
        is a warning if some are blocked delivering an event, or if they have built up and \
        few have a goroutine of their own to read them. Otherwise it is a note. \
        Goroutines that outlive the connection reader that they were started with are a warning.",
    example: "\
w, _ := client.CoreV1().Pods(ns).Watch(ctx, opts)
event := <-w.ResultChan()
return event // without w.Stop()",
    fix: "Stop each one when done with it.",
    wrong_when: "The program opens many watches directly, and reads them all.",
};

pub(super) fn check(context: &mut Context<'_>) {
    let renewed = context
        .analysis
        .census
        .present()
        .filter(|(thing, _)| context.model.catalog().thing(*thing).renewed);
    for (thing, _) in renewed {
        judge(context, thing);
    }
    let readers = context.open_stacks(|stack| {
        stack.is_network_read() && stack.facts.thing.is_none() && stack.count > 1
    });
    let reader_by_creator: foldhash::HashMap<_, _> = readers
        .into_iter()
        .rev()
        .filter_map(|reader| Some((reader.facts.creator?, reader)))
        .collect();
    let has_reader =
        |stack: Stack<'_>| stack.facts.creator.and_then(|creator| reader_by_creator.get(&creator));
    for cohort in context.open_cohorts(|stack| {
        !stack.idle && stack.class != WaitClass::Io && has_reader(stack).is_some()
    }) {
        has_reader(cohort.main())
            .into_iter()
            .for_each(|&readers| judge_pair(context, &cohort, readers));
    }
}

/// Judges goroutines that one function starts along with the reader of a connection.
fn judge_pair<'a>(context: &mut Context<'a>, cohort: &Cohort<'a>, readers: Stack<'a>) {
    let least = context.model.thresholds().leak_count;
    if 2 * cohort.count < 3 * readers.count + 2 * least {
        return;
    }
    let buildup = Buildup::of(cohort);
    let alone = widowed(cohort, &buildup, readers);
    if alone < least || 3 * alone < buildup.late || !buildup.is_gradual() {
        return;
    }
    let title = format!(
        "{} in {} beside only {} in {}",
        counted(cohort.count, "goroutine"),
        cohort.main().name,
        number(readers.count),
        readers.name
    );
    let finding = Finding::new(INFO.name, INFO.kind, Severity::Warning, title)
        .with_evidence(format!(
            "one function starts both, but about {} have outlived their connection's reader",
            number(alone)
        ))
        .with_advice(
            "When a connection's reader ends, end its other goroutines too, on every path.",
        )
        .with_groups(cohort.stacks.iter().map(|stack| stack.group));
    context.report(finding, &cohort.stacks);
}

fn judge(context: &mut Context<'_>, id: ThingId) -> Option<()> {
    let (model, graph) = (context.model, context.graph);
    let catalog = model.catalog();
    let (thing, whole) = (catalog.thing(id), catalog.whole_of(id)?);
    let cohort = Cohort::of_thing(context.analysis, id)
        .filter(|cohort| !context.is_explained(cohort.main()))?;
    let owners = context.analysis.census.of(whole).objects;
    let unread: u64 = cohort
        .stacks
        .iter()
        .filter(|stack| !stack.idle && stack.has_waited_long())
        .map(|stack| stack.count)
        .sum();
    let least = model.thresholds().leak_count;
    if cohort.count < 2 * owners + least && unread < least {
        return None;
    }

    let buildup = Buildup::of(&cohort);
    let readers: u64 = cohort
        .stacks
        .iter()
        .flat_map(|stack| graph.parents(stack.index))
        .map(|kin| kin.parents)
        .sum();
    let lack_readers = !model.has_parent_ids || 2 * readers < cohort.count;
    let has_built_up =
        buildup.is_gradual() && buildup.has_outlived_timeouts(&cohort) && buildup.never_end(0.5);
    let severity = if unread >= least || (lack_readers && has_built_up) {
        Severity::Warning
    } else {
        Severity::Note
    };

    let outermost = std::iter::successors(Some(whole), |&thing| catalog.whole_of(thing)).last()?;
    let owner = &catalog.thing(outermost).name;
    let opening = if severity == Severity::Note { "leak candidate: " } else { "" };
    let title = format!(
        "{opening}{} beside {}",
        counted(cohort.count, &thing.name),
        counted(owners, owner)
    );
    let mut finding = Finding::new(INFO.name, INFO.kind, severity, title)
        .with_evidence(format!("one for each {owner} is normal"));
    finding.evidence.extend((unread > 0).then(|| {
        format!("{} have waited for minutes to deliver something that nobody reads", number(unread))
    }));
    finding.evidence.extend(buildup.describe(&cohort).into_iter().filter(|_| buildup.late > 0));
    finding.against.extend(
        (severity == Severity::Note)
            .then(|| "the program may open them directly, and use them all".into()),
    );

    let family = Family::of(graph, &cohort, &buildup);
    let finding = family.complete(finding.with_advice(thing.fix.as_deref().unwrap_or(INFO.fix)));
    context.report(finding.about(&thing.name), &family.stacks);
    Some(())
}
