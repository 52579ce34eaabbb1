//! Findings, and `gdump check`.

use std::io::{self, Write};

use gdump::display::counted;
use gdump::{Finding, Report};

use super::Style;
use super::page::{ACCENT, BOLD, DIM, PLAIN, Page, ink_of, shorten};
use crate::phrases;

/// Of the findings that get no room for their details, this many keep their titles.
const MAX_TITLES: usize = 6;

fn title(page: &mut Page<'_>, number: usize, finding: &Finding) -> usize {
    let (number, severity) = (format!("{number} "), format!("{}  ", finding.severity));
    page.paragraph(&[(DIM, &number), (ink_of(finding.severity), &severity)], BOLD, &finding.title);
    number.len() + 2
}

fn in_full(page: &mut Page<'_>, number: usize, finding: &Finding, rule: &str) {
    let indent = " ".repeat(title(page, number, finding));
    let mut previous = "";
    let details = phrases::details(finding);
    for (label, mut text) in details.iter().cloned().chain([("rule", rule.to_owned())])
        .filter(|(_, text)| !text.is_empty())
    {
        let lead = format!("{indent}{:9}", if label == previous { "" } else { label });
        // In a list, a dash tells a new item from the rest of a wrapped one.
        let is_item = label != "chain" && details.iter().filter(|(other, _)| *other == label).count() > 1;
        let lead = if is_item { lead + "- " } else if let Some(rest) = text.strip_prefix("-> ") { text = rest.to_owned(); lead + "-> " } else { lead };
        if label == "look at" {
            // A path is never wrapped, so that a terminal can open it.
            page.line(&[
                (DIM, &lead),
                (ACCENT, &tail_of_path(&text, page.width.saturating_sub(lead.len()))),
            ]);
        } else {
            page.paragraph(&[(DIM, &lead)], PLAIN, &text);
        }
        previous = label;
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

/// Lists findings in about `budget` lines: the first in full, and as many more as fit.
pub(super) fn list(page: &mut Page<'_>, findings: &[Finding], budget: usize) {
    let start = page.lines();
    let mut detailed = 0;
    for (index, finding) in findings.iter().enumerate() {
        let mut block = Page::new(page.style);
        let is_alarm = finding.severity > gdump::Severity::Note;
        in_full(
            &mut block,
            index + 1,
            finding,
            &if is_alarm { format!("gdump explain {}", finding.rule) } else { String::new() },
        );
        let titles_to_come = (findings.len() - index - 1).min(MAX_TITLES);
        let is_outranked = !is_alarm && findings[0].severity > finding.severity;
        if index > 0
            && (is_outranked || page.lines() - start + block.lines() + titles_to_come > budget)
        {
            break;
        }
        page.append(&block);
        page.gap();
        detailed += 1;
    }
    for (index, finding) in findings.iter().enumerate().skip(detailed).take(MAX_TITLES) {
        title(page, index + 1, finding);
    }
    let unlisted = findings.len().saturating_sub(detailed + MAX_TITLES);
    if unlisted > 0 {
        page.line(&[(DIM, &format!("and {}", counted(unlisted as u64, "more finding")))]);
    }
    page.gap();
}

/// Writes every finding in full, and nothing else. `accepted` is how many a baseline has hidden.
pub fn check(
    report: &Report,
    accepted: usize,
    style: &Style,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut page = Page::new(style);
    let mut section = |page: &mut Page<'_>, findings: &[Finding]| {
        findings.iter().enumerate().try_for_each(|(index, finding)| {
            in_full(
                page,
                index + 1,
                finding,
                &format!("{} (fingerprint {})", finding.rule, finding.fingerprint),
            );
            page.line(&[]);
            page.drain(out)
        })
    };
    section(&mut page, &report.findings)?;
    for dump in report.dumps.iter().filter(|dump| !dump.repeat) {
        page.paragraph(
            &[],
            BOLD,
            &format!(
                "{}: {}",
                phrases::place(dump),
                if accepted > 0 && dump.findings.is_empty() {
                    "No new findings."
                } else {
                    &dump.verdict.headline
                }
            ),
        );
        dump.verdict.limits.iter().for_each(|limit| page.paragraph(&[], PLAIN, limit));
        page.line(&[]);
        section(&mut page, &dump.findings)?;
    }
    if accepted > 0 {
        page.line(&[(
            DIM,
            &format!("The baseline accepts {}.", counted(accepted as u64, "finding")),
        )]);
    }
    page.finish(out)
}
