//! Judges the last dump of a series, with the earlier ones as one more witness.

use std::cmp::Reverse;

use super::record::Record;
use super::report::DiffReport;
use super::span::Span;
use super::tracks::Track;
use crate::analysis::Analysis;
use crate::display::counted;
use crate::finding::{Finding, FindingKind, Severity};
use crate::snapshot::Coverage;
use crate::triage;
use crate::verdict::{Ignored, SCHEMA_VERSION, Verdict};

/// Each group has a count for each dump, so thousands of dumps would make a report of gigabytes.
const MAX_COUNTS: usize = 1 << 20;

const ALL_CLEAR: &str = "No sign of a hang, or of growth between these dumps.";

pub(super) fn report(record: &Record, notices: Vec<String>) -> DiffReport {
    let mut report = DiffReport {
        schema_version: SCHEMA_VERSION,
        verdict: Verdict::new(
            &[],
            Ignored::default(),
            vec!["There is no dump to compare.".into()],
            ALL_CLEAR,
        ),
        notices,
        dumps: record.samples.iter().map(|kept| kept.sample.clone()).collect(),
        elapsed: None,
        findings: Vec::new(),
        cleared: Vec::new(),
        groups: Vec::new(),
        hidden: 0,
        warnings: Vec::new(),
    };
    let Some(last) = &record.last else { return report };
    let span = Span::of(record);
    let Judged { mut findings, cleared, ignored, mut tracks } = judge_tracks(last, &span);
    recall_before_restart(record, &tracks, &mut findings);
    triage::rank(&mut findings);

    let left_out = leave_out_passing(&mut tracks, record, &findings);
    if left_out > 0 {
        let groups = counted(left_out as u64, "small group");
        report
            .notices
            .push(format!("Left out {groups}, each in neither the first dump nor the last."));
    }

    let has_id = record.view.filter.id_test(&findings);
    let hides_idle = record.view.filter.idle_test(&findings);
    report.groups = tracks
        .iter()
        .filter(|track| has_id(&track.id))
        .filter_map(|track| track.shown(&span, hides_idle(&track.id)))
        .collect();
    drop((has_id, hides_idle));
    report.groups.sort_by_cached_key(|group| record.view.sort.key(&group.group));
    report.hidden =
        last.snapshot.total - report.groups.iter().map(|group| group.group.count).sum::<u64>();
    report.verdict = Verdict::new(&findings, ignored, limits(record, last, &span), ALL_CLEAR);
    DiffReport { elapsed: span.elapsed, findings, cleared, ..report }
}

/// The alarms that the dumps so far give.
pub(super) fn alarms(record: &Record) -> Vec<Finding> {
    let Some(last) = &record.last else { return Vec::new() };
    let mut findings = judge_tracks(last, &Span::of(record)).findings;
    findings.retain(Finding::is_alarm);
    triage::rank(&mut findings);
    findings
}

/// Findings that name tracks in place of groups.
struct Judged<'a> {
    findings: Vec<Finding>,
    cleared: Vec<Finding>,
    ignored: Ignored,
    tracks: Vec<Track<'a>>,
}

fn judge_tracks<'a>(last: &'a Analysis, span: &Span<'a>) -> Judged<'a> {
    let snapshot = &last.snapshot;
    let (mut findings, mut cleared, ignored) = judge(last, span);

    let stuck_ids = findings.iter().flat_map(|finding| match finding.kind {
        FindingKind::Stuck => &finding.groups,
        _ => &finding.root_groups,
    });
    let stuck: Vec<_> = stuck_ids.filter_map(|id| snapshot.group_by_id(id)).collect();
    let (tracks, track_of_group) = Track::all(span.record, snapshot, &stuck);
    let track_of =
        |id: &String| snapshot.group_by_id(id).map(|group| &tracks[track_of_group[group.index]]);
    for finding in findings.iter_mut().chain(&mut cleared) {
        finding.rename_groups(|id| track_of(id).map(|track| track.id.clone()));
    }
    Judged { findings, cleared, ignored, tracks }
}

/// Drops the smallest of the tracks that came and went, if the report would be too large with
/// them, and says how many.
fn leave_out_passing(tracks: &mut Vec<Track<'_>>, record: &Record, findings: &[Finding]) -> usize {
    let ([first, .., last], true) =
        (&record.samples[..], tracks.len() * record.samples.len() > MAX_COUNTS)
    else {
        return 0;
    };
    let named: foldhash::HashSet<&String> = findings.iter().flat_map(|it| &it.groups).collect();
    let is_passing = |track: &Track<'_>| {
        track.total(first.number) == 0
            && track.total(last.number) == 0
            && !named.contains(&track.id)
    };
    let (mut passing, lasting): (Vec<_>, Vec<_>) = tracks.drain(..).partition(is_passing);
    let kept = (MAX_COUNTS / record.samples.len()).min(passing.len());
    passing.sort_by_cached_key(|track| Reverse(track.peak()));
    let left_out = passing.split_off(kept).len();
    tracks.extend(lasting.into_iter().chain(passing));
    left_out
}

/// The last dump, with the findings, the accounts and the verdict that the series gives it.
pub(super) fn into_last(mut record: Record) -> Option<Analysis> {
    let (last, span) = (record.last.as_ref()?, Span::of(&record));
    let (snapshot, limits) = (&last.snapshot, limits(&record, last, &span));
    let history = span.history(snapshot);
    let mut last = record.last.take()?;
    if let Some(history) = history {
        last.add_history(history);
        last.verdict = Some(last.verdict_with(limits, ALL_CLEAR));
    }
    Some(last)
}

/// The findings, the leak candidates that the series has cleared, and what is ignored.
fn judge(last: &Analysis, span: &Span<'_>) -> (Vec<Finding>, Vec<Finding>, Ignored) {
    let snapshot = &last.snapshot;
    let Some(history) = span.history(snapshot) else {
        return (last.findings().to_vec(), Vec::new(), Ignored::of(&last.ignored));
    };
    let outcome = last.outcome_with(history);
    let ignored = Ignored::of(&outcome.ignored);
    (outcome.findings, outcome.cleared, ignored)
}

/// A leak does not go away because the process restarted. Until it shows again it is a note.
fn recall_before_restart(record: &Record, tracks: &[Track<'_>], findings: &mut Vec<Finding>) {
    let ids: foldhash::HashSet<&str> = tracks
        .iter()
        .map(|track| track.id.as_str())
        .filter(|_| !record.before_restart.is_empty())
        .collect();
    for old in record.before_restart.iter().filter(|_| !record.has_other_program) {
        if !findings.iter().any(|new| new.fingerprint == old.fingerprint) {
            let mut note = Finding {
                severity: Severity::Note,
                title: format!("before the restart: {}", old.title),
                ..old.clone()
            };
            note.rename_groups(|id| ids.contains(id.as_str()).then(|| id.clone()));
            findings.push(note);
        }
    }
}

fn limits(record: &Record, last: &Analysis, span: &Span<'_>) -> Vec<String> {
    let limit = if span.steps() == 0 && record.samples.len() > 1 {
        Some("Only the last dump is of the current process, so growth cannot be judged.")
    } else if span.steps() == 0 {
        Some("There is only one dump, so growth cannot be judged.")
    } else if !span.has_ids {
        Some("Profiles have no goroutine ids, so a leak cannot be told from rising load.")
    } else if span.elapsed.is_none_or(|elapsed| elapsed.minutes() < 1.0) {
        Some("The dumps may be under a minute apart, too close for a slow leak to show.")
    } else {
        None
    };
    let cut = match last.snapshot.coverage {
        Coverage::Whole => None,
        Coverage::Cut => Some("The last dump is cut, so its counts are too low."),
        Coverage::Excerpt => Some("The last dump is an excerpt, so its counts may be too low."),
    };
    limit.into_iter().chain(cut).map(str::to_owned).collect()
}
