//! A report of the race detector.

use gdump_parse::{Frame, Race, RaceAccess};

use crate::display::short_frame;
use crate::finding::{Finding, FindingKind, Severity};
use crate::names::Name;
use crate::rules::RuleInfo;

pub(crate) const INFO: RuleInfo = RuleInfo {
    name: "data-race",
    kind: FindingKind::Race,
    summary: "A report of the race detector.",
    details: "The finding lists both accesses and where their goroutines were started. Reports \
        with the same stacks are one finding. It is always an error.",
    example: "\
go func() { total++ }()
fmt.Println(total)",
    fix: "Guard both accesses with one lock, or pass the value over a channel.",
    wrong_when: "The detector does not report races that did not happen.",
};

pub(crate) fn finding(race: &Race) -> Finding {
    let frames: Vec<&Frame> =
        race.accesses.iter().filter_map(|access| own_frame(&access.frames)).collect();
    let mut names: Vec<String> = frames.iter().map(|frame| short_frame(frame)).collect();
    names.dedup();
    let title = format!(
        "data race {} {}",
        if names.len() > 1 { "between" } else { "in" },
        names.join(" and ")
    );

    let mut finding =
        Finding::new(INFO.name, INFO.kind, Severity::Error, title).with_advice(INFO.fix);
    finding.evidence.extend(
        race.accesses.iter().enumerate().map(|(index, access)| describe(access, index > 0)),
    );
    finding.evidence.extend((race.count > 1).then(|| format!("reported {} times", race.count)));
    finding.look_at = race.accesses.iter().find_map(|access| own_frame(&access.frames)).cloned();
    finding.count = race.count;

    let mut subject: Vec<String> =
        frames.iter().map(|frame| Name::new(frame.function()).as_str().to_owned()).collect();
    subject.sort();
    finding.with_subject(&subject.join(" "))
}

/// The innermost frame outside the standard library.
fn own_frame(frames: &[Frame]) -> Option<&Frame> {
    frames.iter().find(|frame| !Name::new(frame.function()).is_standard()).or(frames.first())
}

fn describe(access: &RaceAccess, is_earlier: bool) -> String {
    let when = if is_earlier { "earlier " } else { "" };
    let place = own_frame(&access.frames).map_or_else(|| "a lost stack".into(), short_frame);
    let who = access
        .goroutine
        .map_or_else(|| "the main goroutine".into(), |number| format!("goroutine {number}"));
    let origin = own_frame(&access.created_at)
        .map(|site| format!(", started in {}", short_frame(site)))
        .unwrap_or_default();
    format!("{when}{} in {place} by {who}{origin}", access.operation)
}
