//! Switches off each signal, modifier and hint in turn, and lists what it wins and loses by
//! program. It also gives each signal's hit rate, and fails if the table states a higher one.
//!
//! One that helps fewer than three programs stays only for one of these reasons:
//!
//! - Go documents it: `released-by-cond`, `called-back`, `reads-twice` and `no-done` (`sync`),
//!   `keeps-slot` (the pools), `still-handles-request` and `clients-gone` (`net/http`), and `backlog`
//!   (a channel is a queue, so a long one has old waiters although it moves).
//! - It passes on what the runtime or the source has shown, as `no-counterpart` does.
//! - It only lists a candidate (`in-the-type`), or only makes a suspect (`name`, the hints, and
//!   `fallen-silent`, without which a dead loop is called healthy).
//! - Without it a sentence is false. `transfer(a, b)` against `transfer(b, a)` is put down to a
//!   missing Unlock (`opposite-order`, `handed-locks`, `nested-locks`), a bystander is blamed (`same-object`,
//!   `same-type`, `serves-itself`, `serves-the-type`), or one hang is several findings
//!   (`same-moment`, `victims`, `stragglers`).

mod case;
mod expectation;
mod label;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::path::Path;
use std::process::ExitCode;

use gdump::{Analyzer, Config, stages};

use self::case::Case;
use self::expectation::Expectation;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let (mut cases, mut expectations) = (Vec::new(), BTreeMap::new());
    let (options, folders): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|it| it == "--rates");
    for folder in folders.iter().map(Path::new) {
        let named = |error| format!("{}: {error}", folder.display());
        if folder.join("cases.json").exists() {
            expectations.extend(Expectation::all_in(folder).map_err(named)?);
        } else {
            cases.extend(Case::all_in(folder).map_err(named)?);
        }
    }
    if cases.is_empty() {
        return Err(
            "usage: measure [--rates] FOLDER..., each with a labels.json or a cases.json".into()
        );
    }
    let are_rates_true = print_hit_rates(&cases);
    if options.is_empty() {
        print_switches(&cases, &expectations);
    }
    Ok(if are_rates_true { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Each small case is a program of its own.
fn print_switches(cases: &[Case], expectations: &BTreeMap<String, Expectation>) {
    let run = |config: Config| {
        let mut results: Vec<(&str, bool)> = Vec::new();
        for case in cases {
            results.extend(
                case.trials(&config)
                    .iter()
                    .map(|(_, flaw)| (case.program.as_str(), flaw.is_none())),
            );
        }
        let analyzer = Analyzer::new().config(config);
        results.extend(expectations.iter().map(|(name, it)| (name.as_str(), it.is_met(&analyzer))));
        results
    };
    let with_all = run(Config::default());
    let right = with_all.iter().filter(|(_, is_right)| *is_right).count();
    println!("\nWith everything on, {right} of {} trials are right.", with_all.len());
    for switch in stages::switches() {
        let (mut wins, mut losses) = (BTreeMap::<&str, u32>::new(), BTreeMap::<&str, u32>::new());
        for (&(program, on), (_, off)) in with_all.iter().zip(run(stages::without(switch))) {
            if on != off {
                *if on { &mut wins } else { &mut losses }.entry(program).or_default() += 1;
            }
        }
        println!(
            "{switch:26} wins in {} programs {wins:?}, loses in {} {losses:?}",
            wins.len(),
            losses.len()
        );
    }
}

/// A signal counts once for each case in which it is right, and once for each in which it is wrong.
fn print_hit_rates(cases: &[Case]) -> bool {
    let mut by_signal = BTreeMap::<&str, BTreeSet<(bool, &str, &str)>>::new();
    for case in cases {
        let Some(dump) = case.last_dump() else { continue };
        let analysis = gdump::analyze(dump.clone());
        let signs = stages::signs(&analysis);
        for (signal, waiter, path) in &signs {
            let is_open =
                !signs.iter().any(|(_, it, _)| path.last().is_some_and(|end| end.id == it.id));
            if let Some(is_hit) = case.label.is_hit(waiter, path, is_open) {
                by_signal.entry(signal).or_default().insert((
                    is_hit,
                    &case.program,
                    &case.label.case,
                ));
            }
        }
    }
    let mut are_true = true;
    for (signal, outcomes) in by_signal {
        let (hits, misses): (Vec<_>, Vec<_>) =
            outcomes.iter().partition::<Vec<&(bool, &str, &str)>, _>(|it| it.0);
        let programs: BTreeSet<&str> = hits.iter().map(|it| it.1).collect();
        let misses: Vec<String> =
            misses.iter().map(|(_, program, case)| format!("{program}/{case}")).collect();
        let (rate, stated) =
            (100 * hits.len() / outcomes.len(), stages::hit_rate(signal).unwrap_or(0));
        are_true &= rate >= usize::from(stated);
        println!(
            "{signal:26} {rate:3}% of {:3} (stated {stated}%), right in {programs:?}, wrong in {misses:?}",
            outcomes.len()
        );
    }
    are_true
}
