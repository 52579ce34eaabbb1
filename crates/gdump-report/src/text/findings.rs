//! Findings, and `gdump check`.

use std::io::{self, Write};

use anstyle::Style as Ink;
use gdump::display::counted;
use gdump::{Finding, Report, Severity};

use super::Style;
use super::page::{ACCENT, BOLD, DIM, MAX_WRAPPED_LINES, PLAIN, Page, ink_of, shorten};
use crate::phrases;

/// Of the findings that get no room for their details, this many keep their titles.
const MAX_TITLES: usize = 6;
const LINES_AFTER_TESTS: usize = 60;
/// A finding shows one piece of code for this many lines of its budget.
const LINES_PER_SNIPPET: usize = 9;

/// The colour of a group's row: that of the first alarm which names it.
pub(super) fn ink_of_group(findings: &[Finding], id: &String) -> Ink {
    let is_alarm =
        |finding: &&Finding| finding.severity > Severity::Note && finding.groups.contains(id);
    findings.iter().take(8).find(is_alarm).map_or(PLAIN, |finding| ink_of(finding.severity))
}

fn title(page: &mut Page<'_>, number: usize, finding: &Finding, max_lines: usize) -> usize {
    let (number, severity) = (format!("{number} "), format!("{}  ", finding.severity));
    let lead = [(DIM, number.as_str()), (ink_of(finding.severity), &severity)];
    page.long_paragraph(&lead, BOLD, &finding.title, max_lines);
    number.len() + 2
}

/// The details with at most `limit` lines of one kind. A chain keeps its ends, a list its start.
fn abridged(finding: &Finding, limit: usize) -> Vec<(&'static str, String)> {
    let mut kept = Vec::new();
    for run in phrases::details(finding).chunk_by(|a, b| a.0 == b.0) {
        let (label, excess) = (run[0].0, run.len().saturating_sub(limit));
        if excess < 2 {
            kept.extend_from_slice(run);
            continue;
        }
        let start = if label == "chain" { limit.div_ceil(2) } else { limit };
        kept.extend_from_slice(&run[..start]);
        kept.push((label, format!("({excess} more; --format json has all)")));
        kept.extend_from_slice(&run[start + excess..]);
    }
    kept
}

fn block<'a>(
    style: &'a Style,
    number: usize,
    finding: &Finding,
    rule: &str,
    limit: usize,
) -> Page<'a> {
    let mut page = Page::new(style);
    let max_lines = limit.clamp(2, MAX_WRAPPED_LINES);
    let indent = " ".repeat(title(&mut page, number, finding, max_lines));
    let mut details = abridged(finding, limit);
    details.extend((!rule.is_empty()).then(|| ("rule", rule.to_owned())));
    for run in details.chunk_by(|a, b| a.0 == b.0) {
        for (index, (label, text)) in run.iter().enumerate() {
            // In a list, a dash tells a new item from the rest of a wrapped one.
            let (mark, text) = match text.strip_prefix("-> ") {
                Some(step) => ("-> ", step),
                None if *label != "chain" && run.len() > 1 => ("- ", text.as_str()),
                None => ("", text.as_str()),
            };
            let lead = format!("{indent}{:10}{mark}", if index == 0 { label } else { "" });
            if *label == "look at" {
                // A path is never wrapped, so that a terminal can open it.
                let path = tail_of_path(text, page.width.saturating_sub(lead.len()));
                page.line(&[(DIM, &lead), (ACCENT, &path)]);
            } else {
                page.long_paragraph(&[(DIM, &lead)], PLAIN, text, max_lines);
            }
        }
    }
    // Code takes many lines, so it is the first to give way.
    for code in finding.code.iter().take(limit / LINES_PER_SNIPPET) {
        page.gap();
        let place = tail_of_path(&format!("{}:{}", code.path, code.line), page.width / 2);
        page.line(&[(PLAIN, &indent), (ACCENT, &place), (DIM, &format!(": {}", code.label))]);
        for (is_marked, line) in phrases::code_lines(code) {
            let line = shorten_end(&line, page.width.saturating_sub(indent.len()));
            page.line(&[(PLAIN, &indent), (if is_marked { BOLD } else { DIM }, &line)]);
        }
    }
    page
}

fn shorten_end(line: &str, width: usize) -> String {
    match line.char_indices().nth(width.saturating_sub(1)) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    }
}

fn tail_of_path(path: &str, width: usize) -> String {
    let tails =
        path.match_indices('/').map(|(slash, _)| &path[slash..]).filter(|_| path.len() > width);
    tails
        .into_iter()
        .find(|tail| tail.len() < width)
        .map_or_else(|| shorten(path, width), |tail| format!("…{tail}"))
}

/// Lists findings in about `budget` lines: the first with its details, and as many more as fit.
pub(super) fn list(page: &mut Page<'_>, findings: &[Finding], budget: usize) {
    let (start, style, max_titles) = (page.lines(), page.style, MAX_TITLES.min(budget / 4));
    let mut detailed = 0;
    for (index, finding) in findings.iter().enumerate() {
        let is_alarm = finding.severity > Severity::Note;
        let rule = if is_alarm { format!("gdump explain {}", finding.rule) } else { String::new() };
        let mut limit = budget;
        let mut lines = block(style, index + 1, finding, &rule, limit);
        // The first finding matters most, so it may overrun by half.
        while index == 0 && lines.lines() > budget + budget / 2 && limit > 1 {
            limit -= 1;
            lines = block(style, index + 1, finding, &rule, limit);
        }
        let titles_to_come = (findings.len() - index - 1).min(max_titles);
        let is_outranked = !is_alarm && findings[0].severity > finding.severity;
        if index > 0
            && (is_outranked || page.lines() - start + lines.lines() + titles_to_come > budget)
        {
            break;
        }
        page.append(&lines);
        page.gap();
        detailed += 1;
    }
    for (index, finding) in findings.iter().enumerate().skip(detailed).take(max_titles) {
        title(page, index + 1, finding, if budget < 20 { 2 } else { 3 });
    }
    let unlisted = findings.len().saturating_sub(detailed + max_titles);
    if unlisted > 0 {
        page.line(&[(DIM, &format!("and {}", counted(unlisted as u64, "more finding")))]);
    }
    page.gap();
}

/// Writes every finding in full, and nothing else.
pub fn check(report: &Report, style: &Style, out: &mut dyn Write) -> io::Result<()> {
    let mut page = Page::new(style);
    let mut section = |page: &mut Page<'_>, findings: &[Finding]| {
        findings.iter().enumerate().try_for_each(|(index, finding)| {
            let rule = format!("{} (fingerprint {})", finding.rule, finding.fingerprint);
            page.append(&block(style, index + 1, finding, &rule, usize::MAX));
            page.gap();
            page.drain(out)
        })
    };
    section(&mut page, &report.findings)?;
    for dump in report.dumps.iter().filter(|dump| phrases::has_own_verdict(dump)) {
        let earlier =
            report.dumps.iter().filter(|it| it.superseded && dump.compared).count() as u64;
        let mut subject = phrases::place(dump);
        if earlier > 0 {
            subject += &format!(", with {} before it", counted(earlier, "dump"));
        }
        page.paragraph(&[], BOLD, &format!("{subject}: {}", dump.verdict.headline));
        dump.verdict.limits.iter().for_each(|limit| page.paragraph(&[], PLAIN, limit));
        page.gap();
        section(&mut page, &dump.findings)?;
    }
    for line in phrases::set_aside(report) {
        page.line(&[(DIM, &line)]);
    }
    page.finish(out)
}

/// Writes what `gdump test` adds after a package: its first findings in full, and the others' titles.
#[doc(hidden)]
pub fn after_tests(
    report: &Report,
    package: &str,
    style: &Style,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut page = Page::new(style);
    let findings = Vec::from_iter(report.all_findings().cloned());
    let count = counted(findings.len() as u64, "finding");
    page.paragraph(&[], BOLD, &format!("gdump has {count} in {package}:"));
    page.gap();
    list(&mut page, &findings, LINES_AFTER_TESTS);
    page.finish(out)?;
    writeln!(out)
}
