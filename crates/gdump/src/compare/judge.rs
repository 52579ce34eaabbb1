//! Merges what the last dump shows with what the series adds.

use super::{DiffReport, Series, Span, Track, growth, still_stuck};
use crate::analyzer::{complete, is_ignored};
use crate::rules::Context;
use crate::{Analysis, Finding, FindingKind, SCHEMA_VERSION, Severity, Verdict};

const MAX_NOTES: usize = 6;
const ALL_CLEAR: &str = "Nothing keeps growing, and nothing is stuck.";

pub(super) fn report(series: &Series) -> DiffReport {
    let mut report = DiffReport {
        schema_version: SCHEMA_VERSION,
        verdict: Verdict::new(&[], vec!["There is no dump to compare.".into()], ALL_CLEAR),
        notices: series.notices.clone(),
        dumps: series.samples.iter().map(|(.., sample)| sample.clone()).collect(),
        elapsed: None,
        findings: Vec::new(),
        cleared: Vec::new(),
        groups: Vec::new(),
        hidden: 0,
        warnings: Vec::new(),
    };
    let Some(last) = &series.last else { return report };
    let span = Span::of(series);
    let (tracks, track_of_group) = Track::all(series, last, &span);
    let track_of =
        |id: &String| last.stack_by_id(id).map(|stack| &tracks[track_of_group[stack.index]]);

    let (mut findings, mut cleared) = (last.findings().to_vec(), Vec::new());
    if span.steps() > 0 {
        let added = compare(last, &span, &tracks);
        let is_taken_over = |old: &Finding| {
            added.iter().any(|new| old.groups.first().is_some_and(|main| new.groups.contains(main)))
        };
        findings.retain(|old| old.is_alarm() || !is_taken_over(old));
        for finding in &mut findings {
            let largest = finding
                .groups
                .iter()
                .take(64)
                .filter_map(track_of)
                .max_by_key(|track| track.growth());
            finding.evidence.extend(
                largest.map(|track| format!("from dump to dump: {}", track.describe(&span))),
            );
        }
        (cleared, findings) =
            findings.into_iter().partition(|finding| is_cleared(finding, last, &span, track_of));
        findings.extend(added);
    }
    for finding in findings.iter_mut().chain(&mut cleared) {
        finding.rename_groups(|id| track_of(id).map(|track| track.id.clone()));
    }
    recall_before_restart(series, &tracks, &mut findings);
    Finding::rank(&mut findings);
    findings.truncate(findings.partition_point(Finding::is_alarm) + MAX_NOTES);

    let has_id = series.view.filter.id_test(&findings);
    report.groups = tracks
        .iter()
        .filter(|track| has_id(&track.id))
        .filter_map(|track| track.shown(&span))
        .collect();
    drop(has_id);
    report.groups.sort_by_cached_key(|group| series.view.sort.key(&group.group));
    report.hidden =
        last.model.total - report.groups.iter().map(|group| group.group.count).sum::<u64>();
    let mut limits = limits(series, last, &span);
    if findings.iter().all(|finding| !finding.is_alarm())
        && findings.iter().any(|finding| finding.rule == growth::INFO.name)
    {
        limits.insert(0, "Goroutines are growing in a way that load would explain too. See whether they level off.".into());
    }
    report.verdict = Verdict::new(&findings, limits, ALL_CLEAR);
    DiffReport { elapsed: span.elapsed, findings, cleared, ..report }
}

/// The findings that only a series can give.
fn compare<'a>(last: &'a Analysis, span: &Span<'_>, tracks: &[Track<'a>]) -> Vec<Finding> {
    let mut context = Context::new(last);
    for finding in last.findings().iter().filter(|finding| finding.is_alarm()) {
        context.explain(
            &finding.groups.iter().filter_map(|id| last.stack_by_id(id)).collect::<Vec<_>>(),
        );
    }
    still_stuck::check(&mut context, span);
    growth::check(&mut context, span, tracks);
    let findings = context.into_findings().into_iter().map(|finding| complete(last, finding));
    findings.filter(|finding| !is_ignored(last, finding)).collect()
}

/// Whether a leak candidate has had the time to grow, and has not.
fn is_cleared<'t>(
    finding: &Finding,
    last: &Analysis,
    span: &Span<'_>,
    track_of: impl Fn(&String) -> Option<&'t Track<'t>>,
) -> bool {
    /// If it grew as it had before, this many would have been added.
    const EXPECTED_AT_LEAST: f64 = 3.0;
    let main = finding.groups.first().and_then(|id| Some((last.group(id)?, track_of(id)?)));
    let (Some((group, track)), Some(elapsed)) = (main, span.elapsed) else { return false };
    let is_candidate = finding.kind == FindingKind::Leak
        && finding.severity < Severity::Error
        && group.class != crate::WaitClass::Send;
    let expected =
        group.count as f64 * elapsed.minutes() / f64::from(last.model.clock.uptime.max(1));
    let had_time =
        if finding.is_alarm() { expected >= EXPECTED_AT_LEAST } else { elapsed.minutes() >= 1.0 };
    is_candidate
        && had_time
        && track.growth() <= (track.counts[0] / 20).min((expected / 4.0) as u64)
}

/// A leak does not go away because the process restarted. Until it shows again it is a note.
fn recall_before_restart(series: &Series, tracks: &[Track<'_>], findings: &mut Vec<Finding>) {
    let ids: foldhash::HashSet<&str> = tracks
        .iter()
        .map(|track| track.id.as_str())
        .filter(|_| !series.before_restart.is_empty())
        .collect();
    for old in series.before_restart.iter().take(MAX_NOTES).filter(|_| !series.has_other_program) {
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

fn limits(series: &Series, last: &Analysis, span: &Span<'_>) -> Vec<String> {
    let limit = if span.steps() == 0 && series.samples.len() > 1 {
        Some("Only the last dump is of the current process, so growth cannot be judged.")
    } else if span.steps() == 0 {
        Some("There is only one dump, so growth cannot be judged.")
    } else if !span.has_ids {
        Some(
            "Profiles have no goroutine ids, so a leak cannot be told from rising load. Take /debug/pprof/goroutine?debug=2.",
        )
    } else if span.elapsed.is_none_or(|elapsed| elapsed.minutes() < 1.0) {
        Some("The dumps may be under a minute apart, too close for a slow leak to show.")
    } else {
        None
    };
    let cut = last.dump().is_cut().then_some("The last dump is cut, so its counts are too low.");
    limit.into_iter().chain(cut).map(str::to_owned).collect()
}
