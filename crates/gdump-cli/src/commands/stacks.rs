//! `gdump stacks`.

use gdump::{Filter, Report};
use gdump_report::{json, text};

use super::filters::mention_if_all_hidden;
use super::{analyzer, outcome, view};
use crate::Outcome;
use crate::args::{ListFormat, Stacks, Tree};
use crate::failure::Failure;
use crate::input::Inputs;

pub fn run(args: &Stacks) -> Result<Outcome, Failure> {
    let Tree { format, output, input } = &args.list;
    let mut view = view(&input.filter, Some(&args.grouping));
    view.why = args.why;
    let mut report = analyzer(&input.read)?.report(Inputs::new(input, output)?.read()?, &view);
    keep_named_races(&mut report, &input.filter.filter());
    output.write(|out| match output.list_format(*format) {
        ListFormat::Text => {
            let mut style = output.style();
            style.fold_library_frames = args.fold;
            text::stacks(&report, &style, out)
        }
        ListFormat::Json => json::write(&report, out),
    })?;
    mention_if_all_hidden(&report, &input.filter.filter());
    Ok(outcome(&input.read, &report.warnings))
}

/// Applies `--finding` to the races, which have a finding each unless some are ignored.
fn keep_named_races(report: &mut Report, filter: &Filter) {
    if filter.findings.is_empty() || report.races.len() != report.findings.len() {
        return;
    }
    let mut is_named = report.findings.iter().zip(1_usize..).map(|(finding, number)| {
        [&finding.rule, &finding.fingerprint, &number.to_string()]
            .iter()
            .any(|name| filter.findings.contains(name))
    });
    report.races.retain(|_| is_named.next().unwrap_or(false));
}
