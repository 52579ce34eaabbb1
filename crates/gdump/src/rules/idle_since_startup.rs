//! Informers, event handlers or broadcasters that have had nothing to do since start-up.

use super::{Context, RuleInfo};
use crate::catalog::ThingId;
use crate::display::{counted, duration, number};
use crate::evidence::{Cohort, id_range};
use crate::{Finding, FindingKind, Severity};

pub(super) const INFO: RuleInfo = RuleInfo {
    name: "idle-since-startup",
    kind: FindingKind::Leak,
    summary: "Informers, event handlers or broadcasters that have had nothing to do since \
        start-up.",
    details: "Five or more that have been idle for 10 minutes and for nine tenths of the process's \
        life. They are a fixed cost, not a growing one, so this is always a note.",
    example: "\
for _, name := range controllers {
    record.NewBroadcaster().StartLogging(klog.Infof)
}",
    fix: "Nothing, unless a second dump shows more of them.",
    wrong_when: "They watch things that rarely change, which is the usual case.",
};

const FEWEST: u64 = 5;

pub(super) fn check(context: &mut Context<'_>) {
    let noted = context
        .analysis
        .census
        .present()
        .filter(|(thing, _)| context.model.catalog().thing(*thing).note_when_idle);
    for (thing, _) in noted {
        judge(context, thing);
    }
}

fn judge(context: &mut Context<'_>, id: ThingId) -> Option<()> {
    let (model, census) = (context.model, &context.analysis.census);
    let catalog = model.catalog();
    let thing = catalog.thing(id);
    let cohort = Cohort::of_thing(context.analysis, id)
        .filter(|cohort| !context.is_explained(cohort.main()))?;
    let since = model.thresholds().idle_minutes.max(model.clock.uptime - model.clock.uptime / 10);
    let idle = || {
        cohort
            .stacks
            .iter()
            .flat_map(|stack| stack.members())
            .filter(|member| member.wait_minutes() >= Some(since))
    };
    let (count, shortest, first, last) =
        idle().fold((0, u32::MAX, u64::MAX, 0), |(count, shortest, first, last), member| {
            let id = member.id().map_or(0, |id| id.get());
            (
                count + 1,
                shortest.min(member.wait_minutes().unwrap_or(0)),
                first.min(id),
                last.max(id),
            )
        });
    if count < FEWEST {
        return None;
    }

    let parts: Vec<_> = census.parts_of(id, model).collect();
    let stacks: Vec<_> = parts
        .iter()
        .flat_map(|(_, population)| &population.groups)
        .map(|&group| model.stack(group))
        .collect();
    let all = counted(cohort.count, &thing.name);
    let companions =
        parts.iter().find(|(part, population)| *part != id && population.objects > cohort.count);
    let subject = match companions {
        _ if count < cohort.count => format!("{} of {all}", number(count)),
        Some((part, population)) => {
            format!("{all} and their {}", counted(population.objects, &catalog.thing(*part).name))
        }
        None => all,
    };
    let title = format!("leak candidate: {subject} idle for {} or more", duration(shortest));
    let finding = Finding::new(INFO.name, INFO.kind, Severity::Note, title)
        .with_groups(stacks.iter().map(|stack| stack.group));
    let share = 100 * finding.count / model.total.max(1);
    let mut finding = finding
        .with_evidence(format!(
            "{}s make up {share}% of all goroutines, and nothing has stopped the idle ones",
            thing.name
        ))
        .with_doubt(format!(
            "they date from start-up ({}): a fixed cost",
            id_range(model, first, last)
        ))
        .with_advice(format!(
            "Act only if a second dump shows more. {}",
            thing.fix.as_deref().unwrap_or(INFO.fix)
        ));
    finding.count = finding.count * count / cohort.count;
    context.report(finding.about(&thing.name), &stacks);
    Some(())
}
