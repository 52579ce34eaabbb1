//! `gdump summarize`.

use gdump::{GroupBy, Sort};
use gdump_report::{html, json, markdown, text};

use super::filters::mention_if_all_hidden;
use super::{analyzer, outcome_of_report, settle, view};
use crate::Outcome;
use crate::args::{ReportFormat, Summarize, VerdictArgs, group_by_name};
use crate::failure::Failure;
use crate::input::{Inputs, retype};

pub fn run(args: &Summarize) -> Result<Outcome, Failure> {
    let VerdictArgs { format, fail_on, output } = &args.verdict;
    let format = output.report_format(*format);
    let mut view = view(&args.input.filter, Some(&args.grouping));
    view.tree = format == ReportFormat::Html;

    let analyzer = analyzer(&args.input.read)?;
    let inputs = Inputs::new(&args.input, output)?.keeping_lines(&analyzer).for_report(format);
    let report = settle::report(&analyzer, &inputs, &view, args.once)?;
    analyzer.hint_at_source(&report);
    output.write(|out| match format {
        ReportFormat::Text => {
            let mut style = output.style();
            style.inputs = inputs.as_arguments();
            style.top = args.top;
            style.keep_order = view.sort != Sort::Count || !view.filter.is_empty();
            // Group ids depend on the grouping, so `gdump stacks` needs the same one.
            if report.dumps.len() == 1 && view.group_by != GroupBy::Lines {
                style.inputs +=
                    &format!(" {}", retype::option("--group-by", group_by_name(&view.group_by)));
            }
            text::summary(&report, &style, out)
        }
        ReportFormat::Json => json::write(&report, out),
        ReportFormat::Markdown => markdown::summary(&report, out),
        ReportFormat::Html => html::summary(&report, out),
        ReportFormat::Github => analyzer.annotate(report.all_findings(), out),
    })?;
    mention_if_all_hidden(&report, &view.filter);
    let outcome = outcome_of_report(&args.input.read, *fail_on, &report);
    // The process is about to end, and freeing a large report piece by piece takes noticeable time.
    std::mem::forget(report);
    Ok(outcome)
}
