//! `gdump leaks`.

use super::{check, no_goroutines, outcome_of_report};
use crate::Outcome;
use crate::args::Leaks;
use crate::failure::Failure;
use crate::input::Inputs;

pub fn run(Leaks { since, check: args }: &Leaks) -> Result<Outcome, Failure> {
    let list = |since| Inputs::other(since, &args.input.read, &args.verdict.output);
    let since = since.as_ref().map(list).transpose()?;
    let report = check::list_findings(args, |analyzer, inputs, view| {
        let (mut contents, mut earlier) = (inputs.read()?, Vec::new());
        if let Some(since) = since {
            let read = since.read()?;
            contents.warnings.extend(read.warnings);
            earlier = read.dumps;
        }
        if contents.dumps.is_empty() {
            return Err(no_goroutines());
        }
        Ok(analyzer.leak_report(contents, &earlier, view))
    })?;
    let outcome = outcome_of_report(&args.input.read, args.verdict.fail_on, &report);
    // What is missing from a dump could be the leak, so a gate must not pass it.
    let is_partial = report.dumps.iter().any(|dump| !dump.verdict.limits.is_empty());
    let is_flawed = is_partial || !report.warnings.is_empty();
    Ok(if outcome == Outcome::Done && is_flawed { Outcome::Flawed } else { outcome })
}
