//! `gdump diff`.

use gdump::compare::{self, DiffReport, Series};
use gdump_report::{html, json, markdown, text};

use super::filters::mention_if_none_shown;
use super::setup::Setup;
use super::{analyzer, judged, mention_the_rest, no_goroutines, outcome, view};
use crate::Outcome;
use crate::args::{Compare, ReadArgs, ReportFormat, VerdictArgs};
use crate::failure::Failure;
use crate::input::Inputs;

pub fn run(args: &Compare) -> Result<Outcome, Failure> {
    let analyzer = analyzer(&args.input.read)?;
    let inputs = Inputs::new(&args.input, &args.verdict.output)?.keeping_lines(&analyzer);
    let mut view = view(&args.input.filter, None);
    view.sort = args.sort.into();

    // Only files can be read again, which is needed if the dumps turn out to be out of order.
    let (mut series, mut held) = (Series::new(view.clone()), Vec::new());
    let mut sources = Vec::new();
    let contents = if inputs.can_be_read_again() {
        inputs.stream(
            |dump| analyzer.analyze(dump),
            |analysis| {
                sources.push(analysis.dump().source().to_owned());
                if series.is_in_order() {
                    series.push(analysis);
                }
            },
        )?
    } else {
        inputs.stream(
            |dump| dump,
            |dump| {
                sources.push(dump.source().to_owned());
                held.push(dump);
            },
        )?
    };
    match &sources[..] {
        [] => return Err(no_goroutines()),
        [only] => {
            return Err(Failure::about(
                only,
                "there is only one dump, and diff needs two or more, taken some seconds or minutes apart",
            ));
        }
        _ => {}
    }
    mention_the_rest(&contents);
    let mut report = if !held.is_empty() {
        compare::diff(&analyzer, held, &view)
    } else if series.is_in_order() {
        series.report()
    } else {
        compare::diff(&analyzer, inputs.read_again()?, &view)
    };
    mention_if_none_shown(!report.groups.is_empty(), &view.filter);
    report.warnings = contents.warnings;
    let last = report.dumps.last().map(|dump| dump.source.as_str());
    finish(&analyzer, &report, inputs.argument_for(last), &args.verdict, &args.input.read)
}

/// Writes a comparison, and says how it came out. `latest` names the last dump as an argument.
pub fn finish(
    analyzer: &Setup,
    report: &DiffReport,
    latest: String,
    VerdictArgs { format, fail_on, output }: &VerdictArgs,
    read: &ReadArgs,
) -> Result<Outcome, Failure> {
    output.write(|out| match output.report_format(*format) {
        ReportFormat::Text => {
            let mut style = output.style();
            style.inputs = latest;
            text::diff(report, &style, out)
        }
        ReportFormat::Json => json::write(report, out),
        ReportFormat::Markdown => markdown::diff(report, out),
        ReportFormat::Html => html::diff(report, out),
        ReportFormat::Github => analyzer.annotate(&report.findings, out),
    })?;
    Ok(outcome(read, &report.warnings).max(judged(*fail_on, &report.findings, [&report.verdict])))
}
