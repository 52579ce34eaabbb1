//! `gdump watch`.

pub(super) mod sampler;
mod screen;

use std::time::Duration;

use crossbeam_channel::select;
use gdump::compare::Series;
use gdump::{Timestamp, Warning};

use self::sampler::Sample;
use self::screen::Screen;
use super::{analyzer, diff, view};
use crate::Outcome;
use crate::args::Watch;
use crate::failure::{Failure, plain};
use crate::input::{MissKind, Remote, Taken, process, retype, samples};

/// Older samples are thinned out past this, so that memory stays level.
const MAX_SAMPLES_KEPT: usize = 120;
const MAX_WARNINGS_KEPT: usize = 50;
const MAX_TARGETS_NAMED: usize = 3;
/// Ctrl-C also ends kubectl or a command, and that failure can arrive before the signal does.
const SIGNAL_DELAY: Duration = Duration::from_millis(50);

pub fn run(args: &Watch) -> Result<Outcome, Failure> {
    let (target, analyzer) = (target(args)?, analyzer(&args.read)?);
    let name = target.to_string();
    let interrupted = process::catch_interrupt()?;

    let mut series = Series::new(view(&args.filter, None)).max_samples(MAX_SAMPLES_KEPT);
    let mut screen = Screen::new(args, &name);
    let mut warnings: Vec<Warning> = Vec::new();
    let (mut has_sampled, mut has_whole_sample, mut has_saved) = (false, false, false);
    let mut last_source = None;
    let samples = sampler::start(target, args);
    while let Some(result) =
        select! { recv(samples) -> result => result.ok(), recv(interrupted) -> _ => None }
    {
        let mut troubles = Vec::new();
        let mut is_hopeless = false;
        match result {
            Ok(Sample { time, copy, taken: Taken { contents, notices, is_whole } }) => {
                if let Some((folder, copy)) = args.save.as_ref().zip(copy) {
                    match copy.and_then(|copy| samples::save(folder, time, copy)) {
                        Ok(()) => has_saved = true,
                        Err(error) => troubles.push(Warning::unreadable(
                            folder.display().to_string(),
                            format!("a sample was not saved: {}", plain(&error)),
                        )),
                    }
                }
                has_sampled = true;
                has_whole_sample |= is_whole;
                troubles.extend(contents.warnings);
                for mut dump in contents.dumps {
                    // The name holds what was chosen, so the reasons are news only when it changes.
                    if last_source.as_deref() != Some(dump.source()) {
                        notices.iter().for_each(|notice| screen.say(notice));
                        last_source = Some(dump.source().to_owned());
                    }
                    Timestamp::from_system_time(time)
                        .into_iter()
                        .for_each(|time| dump.set_time(time));
                    series.push(analyzer.analyze(dump));
                }
                screen.show(&series.report());
            }
            Err(_) if interrupted.recv_timeout(SIGNAL_DELAY).is_ok() => break,
            Err(miss)
                if !has_sampled && matches!(miss.kind, MissKind::Lasting | MissKind::Refused) =>
            {
                process::end_all();
                return Err(miss.into_failure());
            }
            Err(miss) => {
                is_hopeless = miss.kind == MissKind::Lasting;
                let what = if is_hopeless { "sampling stopped" } else { "a sample failed" };
                troubles.push(Warning::unreadable(miss.name, format!("{what}: {}", miss.cause)));
            }
        }
        troubles.iter_mut().for_each(gdump::secrets::mask_warning);
        troubles.iter().for_each(|trouble| screen.say(&format!("warning: {trouble}")));
        warnings.extend(troubles.into_iter().take(MAX_WARNINGS_KEPT - warnings.len()));
        if is_hopeless {
            break;
        }
    }
    screen.clear();
    process::end_all();

    let mut report = series.report();
    if report.dumps.is_empty() {
        return Err(Failure::about(name, "no sample succeeded"));
    }
    report.warnings = warnings;
    let latest = retype::inputs(args.target.as_slice(), Some(&args.take), &args.read);
    if !has_whole_sample {
        args.verdict.output.keep_earlier()?;
    }
    let outcome = diff::finish(&analyzer, &report, latest, &args.verdict, &args.read)?;
    match &args.save {
        Some(folder) if !has_saved => Err(Failure::about(folder.display(), "no sample was saved")),
        _ => Ok(outcome),
    }
}

/// The one process that the arguments name.
fn target(args: &Watch) -> Result<Remote, Failure> {
    let mut targets = Remote::from_options(&args.take, &args.read)?;
    let is_stopped = |target: &Remote| matches!(target, Remote::Pod(pod) if pod.is_listed_as_stopped(&args.read));
    // An evicted or finished pod keeps its labels.
    if !targets.iter().all(is_stopped) {
        targets.retain(|target| !is_stopped(target));
    }
    if let Some(input) = &args.target {
        targets.push(Remote::named(input, &args.read)?.ok_or(Failure::Message(
            "watch needs a URL such as http://127.0.0.1:6060, pid/PID, pod/NAME, deploy/NAME or --exec; `gdump diff` compares files".into(),
        ))?);
    }
    if targets.len() == 1 {
        return Ok(targets.remove(0));
    }
    let names: Vec<String> =
        targets.iter().take(MAX_TARGETS_NAMED).map(Remote::to_string).collect();
    Err(Failure::Message(format!(
        "watch follows one process, not {}; name one, such as {}, or compare them with `gdump fleet`",
        targets.len(),
        names.join(" or ")
    )))
}
