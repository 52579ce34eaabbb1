//! Samples a live target again, if a few seconds can settle what one dump only suspects.

use std::time::{Duration, SystemTime};

use gdump::{Analyzer, Contents, DumpReport, Report, View, Warning};

use crate::failure::{Failure, say};
use crate::input::{Inputs, samples};

/// Together these span more than an ordinary request takes.
const INTERVAL: Duration = Duration::from_secs(2);
const SAMPLES: usize = 3;

pub fn report(
    analyzer: &Analyzer,
    inputs: &Inputs<'_>,
    view: &View,
    once: bool,
) -> Result<Report, Failure> {
    let started = SystemTime::now();
    let contents = inputs.read()?;
    if once || !inputs.is_live() || contents.dumps.len() != 1 {
        return Ok(analyzer.report(contents, view));
    }
    let mut all = contents.clone();
    let mut report = analyzer.report(contents, view);
    if !report.dumps.iter().any(DumpReport::needs_time) {
        return Ok(report);
    }

    samples::stamp(&mut all, started);
    for number in 2..=SAMPLES {
        say(&format!(
            "some work may be stuck, so taking sample {number} of {SAMPLES}; --once does not"
        ));
        std::thread::sleep(INTERVAL);
        let started = SystemTime::now();
        match inputs.read_again() {
            Ok(dumps) => {
                let mut sample = Contents::default();
                sample.dumps = dumps;
                samples::stamp(&mut sample, started);
                all.append(sample);
            }
            Err(failure) => {
                let warning = Warning::unreadable(format!("sample {number}"), failure.to_string());
                say(&format!("warning: {warning}"));
                report.warnings.push(warning.clone());
                all.warnings.push(warning);
                break;
            }
        }
    }
    // The counts of a cut dump would look like goroutines that have ended.
    all.dumps.retain(|dump| !dump.is_cut());
    Ok(if all.dumps.len() > 1 { analyzer.report_of_samples(all, view) } else { report })
}
