//! One group: its stack, and links to the groups around it.

use gdump::display::{counted, number};
use gdump::{Account, Analysis, Group};

use super::frames::add_stack;
use super::{add_group, finding_label, label_once};
use crate::browse::place::{FindingKey, Place, Subset};
use crate::browse::relations::{Relation, awaited};
use crate::browse::sheet::{Sheet, Tone};
use crate::browse::{Dumps, words};

const MAX_IDS: usize = 6;
/// Of each relation. A link leads to all.
const MAX_NEIGHBOURS: usize = 4;

pub fn stack(dumps: &Dumps, subject: usize, id: &str, is_unfolded: bool) -> Sheet {
    let index = dumps.whole_table(subject).and_then(|table| table.position(id));
    let (Some(analysis), Some(index)) = (dumps.analysis(subject), index) else {
        return Sheet::saying("Stack", "No goroutine has this stack in the latest dump.");
    };
    let group = &analysis.groups()[index];
    // The stacks of one chain are often in one function, so the line tells them apart better.
    let line = words::line_of(group);
    let mut sheet = Sheet::new(if line.is_empty() { &group.name } else { &line });
    sheet.frame = group.application_frame().or(group.frames.first()).cloned();
    add_heading(&mut sheet, group, &dumps.counts(subject, id));

    for (at, object) in awaited(analysis.graph(), index).iter().take(MAX_NEIGHBOURS).enumerate() {
        let address = object.address.map(|address| address.to_string()).unwrap_or_default();
        sheet.add(&object.label).label(label_once("Waits on", at)).detail(address).passed();
    }
    // The cursor starts on the blocker, so that Enter after Enter walks a chain to its cause.
    add_neighbours(&mut sheet, analysis, index, Relation::BlockedBy);
    sheet.gap();
    add_stack(&mut sheet, group, is_unfolded);
    for relation in [Relation::Blocks, Relation::Parent, Relation::Children] {
        add_neighbours(&mut sheet, analysis, index, relation);
    }
    add_findings(&mut sheet, analysis, group);
    sheet
}

fn add_heading(sheet: &mut Sheet, group: &Group, counts: &[u64]) {
    let status = words::status(group.state.as_deref(), group.wait_minutes);
    let title = format!("{} in {} {status}", words::who(group), group.name);
    sheet.add(title).tone(Tone::Strong).passed();

    let mut facts = vec![format!("group {}", group.id)];
    if group.account != Account::Other {
        facts.push(group.account.to_string());
    }
    facts.extend(group.thing.clone());
    if group.leaked > 0 {
        facts.push(format!("{} leaked", number(group.leaked)));
    }
    let ids = &group.goroutine_ids;
    if let [_, .., last] = ids[..] {
        let listed: Vec<String> = ids.iter().take(MAX_IDS).map(ToString::to_string).collect();
        let rest = if ids.len() > MAX_IDS { format!(" ... {last}") } else { String::new() };
        facts.push(format!("ids {}{rest}", listed.join(" ")));
    }
    sheet.add(facts.join(", ")).tone(Tone::Faint).passed();
    sheet.gap();

    if let [first, .., last] = counts[..] {
        let change = words::change(last as i64 - first as i64);
        sheet.add(words::history(counts)).label("Growth").detail(change).passed();
    }
    if let Some(object) = &group.waits_on {
        sheet.add(object.clone()).label("Waits on").passed();
    }
    if !group.labels.is_empty() {
        let labels: Vec<String> =
            group.labels.iter().map(|(label, count)| format!("{label} ({count})")).collect();
        sheet.add(labels.join(", ")).label("Labels");
    }
}

fn add_neighbours(sheet: &mut Sheet, analysis: &Analysis, index: usize, relation: Relation) {
    let neighbours = relation.neighbours(analysis.graph(), index);
    for (at, neighbour) in neighbours.iter().take(MAX_NEIGHBOURS).enumerate() {
        let group = &analysis.groups()[neighbour.group];
        let mut who = words::who(group);
        // The edge to a parent counts the children.
        if relation != Relation::Parent && neighbour.goroutines < group.count {
            who = format!("{} of {who}", number(neighbour.goroutines));
        }
        if neighbour.is_doubtful {
            who = format!("perhaps {who}");
        }
        if relation == Relation::BlockedBy {
            sheet.start_here();
        }
        let row = add_group(sheet, &who, group).label(label_once(relation.label(), at));
        match neighbour.inferred {
            Some(reason) if relation == Relation::BlockedBy => {
                row.detail += &format!(" [inferred: {reason}]")
            }
            Some(_) => row.detail += " [inferred]",
            None => {}
        }
    }
    if neighbours.len() > MAX_NEIGHBOURS {
        let rest = counted((neighbours.len() - MAX_NEIGHBOURS) as u64, "more group");
        let all = Subset::Related(analysis.groups()[index].id.clone(), relation);
        sheet.add(format!("and {rest}")).leads_to(Place::Subset(all));
    }
    if neighbours.is_empty()
        && relation == Relation::Parent
        && analysis.groups()[index].created_by.is_some()
    {
        sheet.add("has exited, or the dump does not show it").label("Parent").tone(Tone::Faint);
    }
}

fn add_findings(sheet: &mut Sheet, analysis: &Analysis, group: &Group) {
    for (index, finding) in analysis.findings().iter().enumerate() {
        let roles = [&finding.root_groups, &finding.groups, &finding.symptom_groups];
        if roles.iter().any(|ids| ids.contains(&group.id)) {
            let row = sheet.add(&finding.title).label(finding_label(index, finding));
            row.tone(Tone::Of(finding.severity));
            row.leads_to(Place::Finding(FindingKey::new(index, finding)));
        }
    }
}
