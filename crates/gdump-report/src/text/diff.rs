//! `gdump diff` and `gdump watch`.

use std::io::{self, Write};

use gdump::Severity;
use gdump::compare::{DiffGroup, DiffReport};
use gdump::display::{counted, number};

use super::page::{BOLD, DIM, PLAIN, Page, cut, ink_of};
use super::table::{Fit, table};
use super::{Style, findings};
use crate::phrases;

const FINDING_LINES: usize = 28;
const MAX_ROWS: usize = 14;
const MAX_CLEARED: usize = 4;
const MAX_LIVE_ROWS: usize = 8;
const MAX_LIVE_FINDINGS: usize = 4;

/// Writes the verdict, the findings and what changed.
pub fn diff(report: &DiffReport, style: &Style, out: &mut dyn Write) -> io::Result<()> {
    let mut page = Page::new(style);
    page.paragraph(&[], PLAIN, &phrases::series(report));
    report.notices.iter().for_each(|notice| page.paragraph(&[], BOLD, notice));
    page.gap();
    page.verdict(&report.verdict);
    findings::list(&mut page, &report.findings, FINDING_LINES);
    for finding in report.cleared.iter().take(MAX_CLEARED) {
        page.paragraph(
            &[(DIM, "cleared  ")],
            PLAIN,
            &format!("{}: did not grow", finding.title.trim_start_matches("leak candidate: ")),
        );
    }
    page.gap();

    let changed = phrases::changed(report);
    changes(&mut page, report, &changed[..changed.len().min(MAX_ROWS)]);
    page.gap();
    let steady = (report.groups.len() - changed.len()) as u64;
    let mut rest = Vec::new();
    rest.extend((steady > 0).then(|| format!("{} did not change.", counted(steady, "group"))));
    rest.extend((changed.len() > MAX_ROWS).then(|| {
        format!("{} changed less; --format html or json lists all.", changed.len() - MAX_ROWS)
    }));
    rest.extend((report.hidden > 0).then(|| {
        format!("The filter hid {} of the last dump.", counted(report.hidden, "goroutine"))
    }));
    rest.extend(
        report
            .elapsed
            .filter(|elapsed| elapsed.estimated)
            .map(|_| "Times and rates are estimated from the waits.".to_owned()),
    );
    if !rest.is_empty() {
        page.paragraph(&[], DIM, &rest.join(" "));
    }
    if !changed.is_empty() {
        page.suggest(DIM, "Full stacks", "stacks", "--frame NAME");
    }
    page.finish(out)
}

fn changes(page: &mut Page<'_>, report: &DiffReport, groups: &[&DiffGroup]) {
    let row = |changed: &&DiffGroup| {
        let group = &changed.group;

        let cells = vec![
            phrases::trend(changed).into(),
            format!("{:+}", changed.change()),
            phrases::counts(&changed.counts, " "),
            phrases::sparkline(&changed.counts),
            changed
                .per_minute
                .map(|rate| format!("{rate:+.*}", usize::from(rate.abs() < 100.0)))
                .unwrap_or_default(),
            group.name.clone(),
            phrases::state(group).into(),
        ];
        (findings::ink_of_group(&report.findings, &group.id), cells)
    };
    let columns = [
        ("", Fit::Detail),
        ("By", Fit::Number),
        ("Counts", Fit::Number),
        ("", Fit::Detail),
        ("/min", Fit::Number),
        ("Where", Fit::Name),
        ("State", Fit::Extra),
    ];
    if !groups.is_empty() {
        table(page, &columns, &groups.iter().map(row).collect::<Vec<_>>());
    }
}

/// Writes a compact view to redraw after each sample, and says how many lines it has.
#[doc(hidden)]
pub fn live(
    report: &DiffReport,
    status: &str,
    style: &Style,
    out: &mut dyn Write,
) -> io::Result<usize> {
    let mut page = Page::new(style);
    page.line(&[(DIM, &cut(status, page.width))]);
    page.paragraph(&[], PLAIN, &phrases::series(report));
    report.notices.last().into_iter().for_each(|notice| page.paragraph(&[], BOLD, notice));
    for finding in report.findings.iter().take(MAX_LIVE_FINDINGS) {
        page.long_paragraph(
            &[(ink_of(finding.severity), &format!("{:9}", finding.severity))],
            PLAIN,
            &finding.title,
            1,
        );
    }
    let growing: Vec<&DiffGroup> = phrases::changed(report)
        .into_iter()
        .filter(|group| group.change() > 0)
        .take(MAX_LIVE_ROWS)
        .collect();
    changes(&mut page, report, &growing);
    let lines = page.lines();
    page.drain(out).map(|()| lines)
}

/// Writes one line about the latest sample, for a log.
#[doc(hidden)]
pub fn sample_line(report: &DiffReport, out: &mut dyn Write) -> io::Result<()> {
    let Some(sample) = report.dumps.last() else { return Ok(()) };
    let mut parts = vec![counted(sample.goroutines, "goroutine")];
    parts.extend(sample.restarted.then(|| "the process restarted".to_owned()));
    let growing =
        phrases::changed(report).into_iter().find(|group| group.change() > 0 && !sample.restarted);
    parts.extend(growing.map(|top| {
        format!("{} in {} ({:+})", number(top.group.count), top.group.name, top.change())
    }));
    let alarm = report.findings.first().filter(|finding| finding.severity > Severity::Note);
    parts.extend(alarm.map(|finding| format!("{}: {}", finding.severity, finding.title)));
    let time = sample.time.as_ref().map(ToString::to_string).unwrap_or_default();
    writeln!(out, "{}", phrases::printable(&format!("{time}  {}", parts.join("; "))))
}
