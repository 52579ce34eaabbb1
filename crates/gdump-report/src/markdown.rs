//! Markdown, short enough for a ticket or a CI job summary.
//!
//! Every function fails only if writing does.

use std::io::{self, Write};

use gdump::compare::DiffReport;
use gdump::display::{counted, number};
use gdump::fleet::FleetReport;
use gdump::{Finding, Report, Verdict, Warning};

use crate::phrases::{self, printable};

const MAX_FINDINGS: usize = 8;
const MAX_ROWS: usize = 10;
const MAX_DUMPS: usize = 5;

/// Text that can start no link, tag, emphasis, code, mention or table cell.
fn escape(text: &str) -> String {
    const MAX_CHARS: usize = 600;
    let mut escaped = String::new();
    for c in printable(text).chars().take(MAX_CHARS) {
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' | '@' | '!' => {
                escaped.extend(['\\', c])
            }
            _ => escaped.push(c),
        }
    }
    escaped
}

fn table(
    out: &mut dyn Write,
    titles: &[&str],
    rows: impl Iterator<Item = Vec<String>>,
) -> io::Result<()> {
    let rows: Vec<_> = rows.take(MAX_ROWS).collect();
    if rows.is_empty() {
        return Ok(());
    }
    writeln!(out, "| {} |\n|{}", titles.join(" | "), "---|".repeat(titles.len()))?;
    for row in rows {
        writeln!(
            out,
            "| {} |",
            row.iter().map(|cell| escape(cell)).collect::<Vec<_>>().join(" | ")
        )?;
    }
    writeln!(out)
}

fn verdict(
    out: &mut dyn Write,
    verdict: &Verdict,
    subject: &str,
    notices: &[String],
) -> io::Result<()> {
    writeln!(out, "## {}\n\ngdump read {}.\n", escape(&verdict.headline), escape(subject))?;
    notices.iter().chain(&verdict.limits).try_for_each(|line| writeln!(out, "> {}\n", escape(line)))
}

fn findings(out: &mut dyn Write, findings: &[Finding]) -> io::Result<()> {
    for finding in findings.iter().take(MAX_FINDINGS) {
        writeln!(
            out,
            "**{}: {}** ({})\n",
            finding.severity,
            escape(finding.title.trim()),
            escape(&finding.rule)
        )?;
        for run in phrases::details(finding).chunk_by(|a, b| a.0 == b.0) {
            if let [(label, text)] = run {
                writeln!(out, "- {label}: {}", escape(text))?;
                continue;
            }
            writeln!(out, "- {}:", run[0].0)?;
            for (_, text) in run {
                writeln!(out, "  - {}", escape(text.trim_start_matches("-> ")))?;
            }
        }
        writeln!(out)?;
        for code in &finding.code {
            writeln!(out, "{}:{}: {}\n", escape(&code.path), code.line, escape(&code.label))?;
            // No text can end an indented block, as it can a fenced one.
            for (_, line) in phrases::code_lines(code) {
                writeln!(out, "    {line}")?;
            }
            writeln!(out)?;
        }
    }
    if findings.len() > MAX_FINDINGS {
        writeln!(
            out,
            "And {}.\n",
            counted((findings.len() - MAX_FINDINGS) as u64, "more finding")
        )?;
    }
    Ok(())
}

fn footer(out: &mut dyn Write, hidden: u64, warnings: &[Warning]) -> io::Result<()> {
    if hidden > 0 {
        writeln!(out, "The filter hid {}.\n", counted(hidden, "goroutine"))?;
    }
    warnings.iter().take(MAX_ROWS).try_for_each(|warning| {
        writeln!(out, "> Input warning: {}\n", escape(&warning.to_string()))
    })
}

/// Writes the verdict, the findings and the largest groups of each dump, the worst dumps first.
pub fn summary(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    if !report.findings.is_empty() {
        writeln!(
            out,
            "## The race detector found {}.\n",
            counted(report.races.len() as u64, "data race")
        )?;
        findings(out, &report.findings)?;
    }
    let mut dumps: Vec<_> =
        report.dumps.iter().filter(|dump| phrases::has_own_verdict(dump)).collect();
    dumps.sort_by_key(|dump| {
        std::cmp::Reverse(dump.findings.first().map(|finding| finding.severity))
    });
    for dump in dumps.iter().take(MAX_DUMPS) {
        verdict(
            out,
            &dump.verdict,
            &format!("{}: {}", phrases::place(dump), phrases::size(dump)),
            &[],
        )?;
        findings(out, &dump.findings)?;
        writeln!(out, "Goroutines: {}.\n", escape(&phrases::accounts(dump)))?;
        for suspect in phrases::suspects(dump) {
            writeln!(out, "Suspect: {}\n", escape(&suspect))?;
        }
        if !dump.things.is_empty() {
            writeln!(out, "Running: {}.\n", escape(&phrases::things(dump)))?;
        }
        if let Some(controllers) = phrases::controllers(dump) {
            writeln!(out, "Workers: {}.\n", escape(&controllers))?;
        }
        let row = |group: &gdump::Group| {
            vec![
                number(group.count),
                phrases::state(group).into(),
                phrases::wait(group),
                group.name.clone(),
                phrases::creator(group),
            ]
        };
        table(
            out,
            &["Count", "State", "Waiting", "Where", "Started by"],
            phrases::groups_by_interest(dump).into_iter().map(row),
        )?;
    }
    if dumps.len() > MAX_DUMPS {
        writeln!(out, "And {}.\n", counted((dumps.len() - MAX_DUMPS) as u64, "more dump"))?;
    }
    for line in phrases::set_aside(report) {
        writeln!(out, "{line}\n")?;
    }
    footer(out, dumps.iter().map(|dump| dump.hidden).sum(), &report.warnings)
}

/// Writes the verdict, the findings and the largest changes.
pub fn diff(report: &DiffReport, out: &mut dyn Write) -> io::Result<()> {
    verdict(out, &report.verdict, &phrases::series(report), &report.notices)?;
    findings(out, &report.findings)?;
    report.cleared.iter().take(MAX_FINDINGS).try_for_each(|finding| {
        writeln!(out, "Cleared, as it did not grow: {}\n", escape(&finding.title))
    })?;
    let rows = phrases::changed(report).into_iter().map(|changed| {
        let change = format!("{} {:+}", phrases::trend(changed), changed.change());
        vec![
            change,
            phrases::counts(&changed.counts, ", "),
            phrases::sparkline(&changed.counts),
            changed.group.name.clone(),
            phrases::state(&changed.group).into(),
        ]
    });
    table(out, &["Change", "Counts", "Trend", "Where", "State"], rows)?;
    footer(out, report.hidden, &report.warnings)
}

/// Writes the verdict, the merged findings and the commonest places of each program.
pub fn fleet(report: &FleetReport, out: &mut dyn Write) -> io::Result<()> {
    verdict(out, &report.verdict, &phrases::fleet_size(report), &[])?;
    findings(
        out,
        &report
            .findings
            .iter()
            .map(|finding| phrases::in_fleet(finding, report))
            .collect::<Vec<_>>(),
    )?;
    for program in report.programs.iter().take(MAX_DUMPS) {
        writeln!(
            out,
            "### {}: {}\n",
            escape(&program.name),
            counted(program.processes.len() as u64, "process")
        )?;
        let rows = program.groups.iter().map(|place| {
            let numbers = [place.group.count, place.processes, place.median, place.max].map(number);
            numbers.into_iter().chain([place.group.name.clone()]).collect()
        });
        table(out, &["Total", "Processes", "Median", "Max", "Where"], rows)?;
    }
    footer(out, report.programs.iter().map(|program| program.hidden).sum(), &report.warnings)
}

/// Writes the reference of all built-in rules.
pub fn rules(out: &mut dyn Write) -> io::Result<()> {
    let mut rules: Vec<_> = gdump::rules().collect();
    rules.sort_by_key(|rule| rule.kind);
    writeln!(out, "# Rules\n")?;
    writeln!(
        out,
        "The numbers are the defaults of `[thresholds]` in gdump.toml.\n\n| Rule | Kind | Finds |\n|---|---|---|"
    )?;
    rules.iter().try_for_each(|rule| {
        writeln!(out, "| [{0}](#{0}) | {1} | {2} |", rule.name, rule.kind, rule.summary)
    })?;
    rules.iter().try_for_each(|info| writeln!(out).and_then(|()| rule(info, out)))
}

/// Writes the reference of one rule.
pub fn rule(rule: &gdump::RuleInfo, out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "## {}\n\n{} {}\n\n```go\n{}\n```\n",
        rule.name, rule.summary, rule.details, rule.example
    )?;
    writeln!(out, "**Fix.** {}\n\n**When it is wrong.** {}", rule.fix, rule.wrong_when)
}
