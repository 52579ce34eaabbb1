//! `gdump check`.

use std::collections::HashSet;
use std::path::Path;

use gdump::{Analyzer, Baseline, Report, View};
use gdump_report::{html, json, markdown, text};

use super::{analyzer, outcome_of_report, read_text, settle, view};
use crate::Outcome;
use crate::args::{Check, ReportFormat, VerdictArgs};
use crate::failure::Failure;
use crate::input::Inputs;

pub fn read_baseline(path: &Path) -> Result<Baseline, Failure> {
    serde_json::from_str(&read_text(path)?).map_err(|error| {
        Failure::about(path.display(), format!("not a JSON report that this gdump reads: {error}"))
    })
}

pub fn run(args: &Check) -> Result<Outcome, Failure> {
    let report = list_findings(args, |analyzer, inputs, view| {
        let format = args.verdict.output.report_format(args.verdict.format);
        settle::report(analyzer, &inputs.for_report(format), view, args.once)
    })?;
    Ok(outcome_of_report(&args.input.read, args.verdict.fail_on, &report))
}

/// Reads the inputs, has them judged, and writes the findings that the baseline does not accept.
pub fn list_findings(
    args: &Check,
    judge: impl FnOnce(&Analyzer, Inputs<'_>, &View) -> Result<Report, Failure>,
) -> Result<Report, Failure> {
    let VerdictArgs { format, output, .. } = &args.verdict;
    let baseline = args.baseline.as_deref().map(read_baseline).transpose()?.unwrap_or_default();
    let analyzer = analyzer(&args.input.read)?;
    let format = output.report_format(*format);
    let inputs = Inputs::new(&args.input, output)?.keeping_lines(&analyzer);
    let mut report = judge(&analyzer, inputs, &view(&args.input.filter, None))?;

    analyzer.hint_at_source(&report);
    report.apply_baseline(&baseline);
    for dump in &mut report.dumps {
        let concerned: HashSet<&String> = dump
            .findings
            .iter()
            .flat_map(|finding| finding.groups.iter().chain(&finding.root_groups))
            .collect();
        dump.groups.retain(|group| concerned.contains(&group.id));
    }
    output.write(|out| match format {
        ReportFormat::Text => text::check(&report, &output.style(), out),
        ReportFormat::Json => json::write(&report, out),
        ReportFormat::Markdown => markdown::summary(&report, out),
        ReportFormat::Html => html::summary(&report, out),
        ReportFormat::Github => analyzer.annotate(report.all_findings(), out),
    })?;
    Ok(report)
}
