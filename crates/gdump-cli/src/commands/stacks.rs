//! `gdump stacks`.

use gdump_report::{json, text};

use super::{analyzer, outcome, view};
use crate::Outcome;
use crate::args::{ListFormat, Stacks, Tree};
use crate::failure::{Failure, say};
use crate::input::Inputs;

pub fn run(args: &Stacks) -> Result<Outcome, Failure> {
    let Tree { format, output, input } = &args.list;
    let report = analyzer(&input.read)?
        .report(Inputs::new(input, output)?.read()?, &view(&input.filter, Some(&args.grouping)));
    output.write(|out| match output.list_format(*format) {
        ListFormat::Text => text::stacks(&report, &output.style(), out),
        ListFormat::Json => json::write(&report, out),
    })?;
    if report.races.is_empty()
        && report.dumps.iter().all(|dump| dump.groups.is_empty() && dump.hidden > 0)
    {
        say("no goroutine passes the filter");
    }
    Ok(outcome(&input.read, &report.warnings, None, []))
}
