//! One module a command, and what they share.

mod browse;
mod check;
mod diff;
mod explain;
mod export;
mod extract;
mod filters;
mod fleet;
mod leaks;
mod manuals;
mod preflight;
mod settle;
mod setup;
mod stacks;
mod summarize;
mod test;
mod tree;
mod watch;

use std::path::Path;

use gdump::display::counted;
use gdump::{Contents, Finding, Report, Severity, Verdict, View, Warning};

use self::setup::analyzer;
#[cfg(unix)]
pub use self::test::exec_test_binary;
use crate::Outcome;
use crate::args::{Command, FilterArgs, GroupingArgs, Level, ReadArgs};
use crate::failure::{Failure, plain, say};

pub fn run(command: Command) -> Result<Outcome, Failure> {
    preflight::check_output(&command)?;
    match command {
        Command::Summarize(args) => summarize::run(&args),
        Command::Browse(args) => browse::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Leaks(args) => leaks::run(&args),
        Command::Test(args) => test::run(args),
        Command::Explain(args) => explain::run(&args),
        Command::Stacks(args) => stacks::run(&args),
        Command::Tree(args) => tree::run(&args),
        Command::Extract(args) => extract::run(&args),
        Command::Diff(args) => diff::run(&args),
        Command::Watch(args) => watch::run(&args),
        Command::Fleet(args) => fleet::run(&args),
        Command::Export(args) => export::run(&args),
        Command::Completions { shell } => manuals::completions(shell),
        Command::Man { dir } => manuals::man(dir.as_deref()),
    }
}

/// The text of a file that a person may have saved as UTF-16, or with a byte order mark.
fn read_text(path: &Path) -> Result<String, Failure> {
    let bytes =
        std::fs::read(path).map_err(|error| Failure::about(path.display(), plain(&error)))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

fn view(filter: &FilterArgs, grouping: Option<&GroupingArgs>) -> View {
    let mut view = View::default();
    view.filter = filter.filter();
    if let Some(grouping) = grouping {
        (view.group_by, view.sort) = (grouping.group_by.clone(), grouping.sort.into());
    }
    view
}

/// How a command that gives no verdict came out.
fn outcome(args: &ReadArgs, warnings: &[Warning]) -> Outcome {
    if args.strict && !warnings.is_empty() { Outcome::Flawed } else { Outcome::Done }
}

/// `Found`, if the findings or the verdicts meet `--fail-on`.
fn judged<'a>(
    fail_on: Option<Level>,
    findings: impl IntoIterator<Item = &'a Finding>,
    verdicts: impl IntoIterator<Item = &'a Verdict>,
) -> Outcome {
    let Some(level) = fail_on else { return Outcome::Done };
    // A verdict is also unknown if an alarm is ignored, but an ignore must not fail a gate.
    let is_open = |verdict: &Verdict| !verdict.limits.is_empty();
    let meets = |finding: &Finding| {
        finding.severity >= Severity::from(level) || (level == Level::Unknown && finding.unsettled)
    };
    if findings.into_iter().any(meets)
        || (level == Level::Unknown && verdicts.into_iter().any(is_open))
    {
        Outcome::Found
    } else {
        Outcome::Done
    }
}

fn outcome_of_report(args: &ReadArgs, fail_on: Option<Level>, report: &Report) -> Outcome {
    let dumps = report.dumps.iter().filter(|dump| dump.has_a_say() && !dump.aside);
    let found = judged(fail_on, report.all_findings(), dumps.map(|dump| &dump.verdict));
    outcome(args, &report.warnings).max(found)
}

/// For the commands that work on whole dumps only.
fn mention_the_rest(contents: &Contents) {
    let parts = [(contents.asides.len(), "logged stack"), (contents.races.len(), "race report")];
    for (count, what) in parts.into_iter().filter(|&(count, _)| count > 0) {
        let what = counted(count as u64, what);
        say(&format!("the input also holds {what}, which `gdump summarize` judges"));
    }
}

/// For the commands that can do nothing with a race report.
fn no_goroutines() -> Failure {
    Failure::Message(
        "the input holds race reports but no goroutine dump; `gdump summarize` shows them".into(),
    )
}
