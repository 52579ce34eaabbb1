//! `gdump diff`.

use gdump::compare::{self, DiffReport};
use gdump_report::{html, json, markdown, text};

use super::{analyzer, no_goroutines, outcome, view};
use crate::Outcome;
use crate::args::{Compare, ReadArgs, ReportFormat, VerdictArgs};
use crate::failure::Failure;
use crate::input::Inputs;

pub fn run(args: &Compare) -> Result<Outcome, Failure> {
    let analyzer = analyzer(&args.input.read)?;
    let contents = Inputs::new(&args.input, &args.verdict.output)?.read()?;
    match &contents.dumps[..] {
        [] => return Err(no_goroutines()),
        [only] => {
            return Err(Failure::about(
                only.source(),
                "there is only one dump, and diff needs two or more, taken some minutes apart",
            ));
        }
        _ => {}
    }
    let mut view = view(&args.input.filter, None);
    view.sort = args.sort.into();
    let mut report = compare::diff(&analyzer, contents.dumps, &view);
    report.warnings = contents.warnings;
    finish(&report, &args.verdict, &args.input.read)
}

/// Writes a comparison, and says how it came out.
pub fn finish(
    report: &DiffReport,
    VerdictArgs { format, fail_on, output }: &VerdictArgs,
    read: &ReadArgs,
) -> Result<Outcome, Failure> {
    output.write(|out| match output.report_format(*format) {
        ReportFormat::Text => text::diff(report, &output.style(), out),
        ReportFormat::Json => json::write(report, out),
        ReportFormat::Markdown => markdown::diff(report, out),
        ReportFormat::Html => html::diff(report, out),
    })?;
    Ok(outcome(read, &report.warnings, *fail_on, &report.findings))
}
