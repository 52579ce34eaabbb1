//! Scores the findings against the labels in `testdata/`.

use std::path::Path;

use gdump::Config;

use crate::case::Case;

fn misses(folder: &str) -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../testdata").join(folder);
    let mut misses = Vec::new();
    for case in Case::all_in(&folder).unwrap() {
        for (trial, flaw) in case.trials(&Config::default()) {
            // A profile may miss a fault, but must not raise a false alarm.
            if let Some(flaw) = flaw.filter(|_| {
                matches!(trial, "one dump" | "series")
                    || (trial == "profile" && case.label.is_healthy())
            }) {
                misses.push(format!("{} ({trial}): {flaw}", case.label.case));
            }
        }
    }
    misses
}

/// The two misses of a case that neither one dump nor a series gets right.
fn both(case: &str, flaw: &str) -> [String; 2] {
    ["one dump", "series"].map(|trial| format!("{case} ({trial}): {flaw}"))
}

#[test]
fn storefront() {
    assert_eq!(misses("faults"), [""; 0]);
}

#[test]
fn servers() {
    assert_eq!(misses("servers"), [""; 0]);
}

#[test]
fn warehouse() {
    // A loop that has lost its wake-up looks idle, and those that wait for it like long polls.
    assert_eq!(misses("warehouse/dumps"), both("wh08", "missed"));
}

#[test]
fn collector() {
    // Both are suspects: a reader on a Cond may be idle, and a lone sender may be a generator.
    let missed = [both("wal-rotate", "missed"), both("rollup-flush", "missed")];
    assert_eq!(misses("collector/dumps"), missed.concat());
}

#[test]
fn clinic() {
    assert_eq!(misses("clinic/dumps"), [""; 0]);
}

#[test]
fn exchange() {
    assert_eq!(misses("exchange/dumps"), [""; 0]);
}

#[test]
fn provisioner() {
    // A few dozen loops that wake may each serve a tenant, so only their growth is a warning.
    assert_eq!(misses("provisioner/dumps"), ["resize-capacity (one dump): missed"]);
}

#[test]
fn one_case_for_each_rule() {
    // No goroutine of that dump shows minutes, so it could be a process that started a moment ago.
    // One dump of a full run queue may have caught a burst.
    assert_eq!(misses("cases"), ["ticker-leak (one dump): missed", "run-queue (one dump): missed"]);
}

/// More evidence never weakens a right verdict.
#[test]
fn the_source_spoils_no_case_that_is_right_without_it() {
    let mut compared = 0;
    for program in ["warehouse", "collector", "clinic", "exchange", "provisioner"] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../testdata").join(program);
        for case in Case::all_in(&folder.join("dumps")).unwrap() {
            let trials = case.trials(&Config::default());
            let flaw = |name| trials.iter().find(|it| it.0 == name).map(|it| &it.1);
            if let (Some(None), Some(with_source)) = (flaw("one dump"), flaw("source")) {
                assert_eq!(*with_source, None, "{program}, {}", case.label.case);
                compared += 1;
            }
        }
    }
    assert!(compared > 60, "{compared}");
}
