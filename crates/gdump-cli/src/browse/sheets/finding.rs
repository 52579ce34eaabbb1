//! One finding, with a link to each stack of its chain.

use gdump::display::counted;
use gdump::{Analysis, Finding, Frame, Group, Race};

use super::frames::add_frame;
use super::{add_group, label_once};
use crate::browse::place::{FindingKey, Place, Subset};
use crate::browse::sheet::{Sheet, Tone};
use crate::browse::words;

/// Of each role. A link leads to all.
const MAX_GROUPS: usize = 4;

pub fn finding(analysis: &Analysis, key: &FindingKey) -> Sheet {
    let Some((index, finding)) = key.find(analysis) else {
        return Sheet::saying("Finding", "The latest dump no longer has this finding.");
    };
    let mut sheet = headed(format!("Finding {}", index + 1), finding);
    add_code(&mut sheet, finding);
    add_chain(&mut sheet, analysis, finding);
    if finding.chain.is_empty() {
        add_reasons(&mut sheet, finding);
        add_groups(&mut sheet, analysis, finding, key);
    } else {
        add_groups(&mut sheet, analysis, finding, key);
        add_reasons(&mut sheet, finding);
    }
    sheet
}

pub fn race(race: &Race, finding: &Finding) -> Sheet {
    let mut sheet = headed("Race".into(), finding);
    add_reasons(&mut sheet, finding);
    for (index, access) in race.accesses.iter().enumerate() {
        let who = match access.goroutine {
            Some(id) => format!("goroutine {id}"),
            None => "the main goroutine".into(),
        };
        let label = if index == 0 { "Access" } else { "Earlier" };
        let text = format!("{} at {} by {who}", access.operation, access.address);
        sheet.add(text).label(label).tone(Tone::Strong).passed();
        for frame in &access.frames {
            add_frame(&mut sheet, frame);
        }
        for (index, frame) in access.created_at.iter().enumerate() {
            add_frame(&mut sheet, frame).label(label_once("Started at", index));
        }
        sheet.gap();
    }
    sheet
}

fn headed(title: String, finding: &Finding) -> Sheet {
    let mut sheet = Sheet::new(title);
    sheet.frame.clone_from(&finding.look_at);
    let row = sheet.add(&finding.title).label(finding.severity.to_string());
    row.tone(Tone::Of(finding.severity)).passed();
    sheet.gap();
    sheet
}

/// The lines of the bug, the wait and its other end, each with its caption.
fn add_code(sheet: &mut Sheet, finding: &Finding) {
    for (index, code) in finding.code.iter().enumerate() {
        let line = code.lines.get(code.line.saturating_sub(code.first_line) as usize);
        let row = sheet.add(format!("{}:{}: {}", code.path, code.line, code.label));
        row.label(label_once("Code", index)).detail(line.map_or("", |it| it.trim()));
        row.at(Some(&Frame::at("", &code.path, code.line)));
    }
    sheet.gap();
}

fn add_chain(sheet: &mut Sheet, analysis: &Analysis, finding: &Finding) {
    for (index, step) in finding.chain.iter().enumerate() {
        let arrow = if step.relation.is_empty() { "" } else { "-> " };
        let text = format!("{arrow}{} {}", step.relation, step.label);
        if step.group.is_some() {
            sheet.start_here();
        }
        let row = sheet.add(text.trim_start()).label(label_once("Chain", index));
        if let Some(reason) = &step.inferred {
            row.detail(format!("[inferred: {reason}]"));
        }
        match &step.group {
            Some(id) => row
                .at(analysis.group(id).and_then(Group::application_frame))
                .leads_to(Place::Stack(id.clone())),
            None => row.passed(),
        };
    }
    sheet.gap();
}

/// The groups that the chain has not named.
fn add_groups(sheet: &mut Sheet, analysis: &Analysis, finding: &Finding, key: &FindingKey) {
    let mut named: Vec<&String> = finding.chain.iter().flat_map(|step| &step.group).collect();
    let mut has_more = false;
    for (role, ids) in [
        ("Cause", &finding.root_groups),
        (if finding.chain.is_empty() { "Groups" } else { "Also" }, &finding.groups),
        ("Symptoms", &finding.symptom_groups),
    ] {
        let unnamed: Vec<&String> =
            ids.iter().filter(|id| !named.contains(id)).take(MAX_GROUPS + 1).collect();
        has_more |= unnamed.len() > MAX_GROUPS;
        for (index, id) in unnamed.into_iter().take(MAX_GROUPS).enumerate() {
            if let Some(group) = analysis.group(id) {
                sheet.start_here();
                add_group(sheet, &words::who(group), group).label(label_once(role, index));
                named.push(id);
            }
        }
    }
    if has_more {
        let all = Place::Subset(Subset::OfFinding(key.clone()));
        let size = counted(finding.count, "goroutine");
        sheet.add(format!("and more: all the groups of its {size}")).leads_to(all);
    }
    sheet.gap();
}

fn add_reasons(sheet: &mut Sheet, finding: &Finding) {
    for (label, lines) in [("Evidence", &finding.evidence), ("But", &finding.against)] {
        for (index, line) in lines.iter().enumerate() {
            let dash = if lines.len() > 1 { "- " } else { "" };
            sheet.add(format!("{dash}{line}")).label(label_once(label, index));
        }
    }
    if let Some(calls) = finding.call_path() {
        sheet.add(calls).label("Calls");
    }
    if let Some(frame) = &finding.look_at {
        sheet.add(words::path_and_line(frame)).label("Look at").at(Some(frame));
    }
    if !finding.advice.is_empty() {
        sheet.add(&finding.advice).label("Next");
    }
    sheet.add(format!("{} explain {}", *crate::name::COMMAND, finding.rule)).label("Rule");
    sheet.gap();
}
