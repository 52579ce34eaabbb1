//! `gdump fleet`.

use gdump::fleet::Fleet;
use gdump_report::{html, json, markdown, text};

use super::filters::mention_if_none_shown;
use super::{analyzer, judged, mention_the_rest, no_goroutines, outcome, view};
use crate::Outcome;
use crate::args::{Compare, ReportFormat, VerdictArgs};
use crate::failure::Failure;
use crate::input::Inputs;

pub fn run(args: &Compare) -> Result<Outcome, Failure> {
    let VerdictArgs { format, fail_on, output } = &args.verdict;
    let analyzer = analyzer(&args.input.read)?;
    let mut view = view(&args.input.filter, None);
    view.sort = args.sort.into();

    let mut fleet = Fleet::new(view);
    let rest = Inputs::new(&args.input, output)?
        .keeping_lines(&analyzer)
        .stream(|dump| analyzer.analyze(dump), |analysis| fleet.add(&analysis))?;
    let mut report = fleet.report();
    if report.programs.is_empty() {
        return Err(no_goroutines());
    }
    mention_the_rest(&rest);
    let is_any_shown = report.programs.iter().any(|program| !program.groups.is_empty());
    mention_if_none_shown(is_any_shown, &args.input.filter.filter());
    report.warnings = rest.warnings;

    output.write(|out| match output.report_format(*format) {
        ReportFormat::Text => text::fleet(&report, &output.style(), out),
        ReportFormat::Json => json::write(&report, out),
        ReportFormat::Markdown => markdown::fleet(&report, out),
        ReportFormat::Html => html::fleet(&report, out),
        ReportFormat::Github => {
            analyzer.annotate(report.findings.iter().map(|it| &it.finding), out)
        }
    })?;
    let findings = report.findings.iter().map(|merged| &merged.finding);
    Ok(outcome(&args.input.read, &report.warnings).max(judged(
        *fail_on,
        findings,
        [&report.verdict],
    )))
}
