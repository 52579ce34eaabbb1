//! Source never weakens a right verdict, and never raises a false alarm, however much of it is missing.

use std::path::{Path, PathBuf};

use gdump::{Analysis, Analyzer, Health, Severity};
use gdump_source::GoSource;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use crate::recorded::testdata;

const PROGRAMS: [&str; 5] = ["clinic", "collector", "exchange", "provisioner", "warehouse"];

/// A recorded run: its program, its last dump, and whether it had a fault.
fn runs() -> Vec<(PathBuf, PathBuf, bool)> {
    let mut runs = Vec::new();
    for program in PROGRAMS.map(testdata) {
        let labels: Vec<Value> =
            serde_json::from_slice(&std::fs::read(program.join("dumps/labels.json")).unwrap())
                .unwrap();
        for label in labels {
            let last = label["files"].as_array().unwrap().last().unwrap().as_str().unwrap();
            runs.push((
                program.join("program"),
                program.join("dumps").join(last),
                label["truth"] != "healthy",
            ));
        }
    }
    runs
}

fn worst(analysis: &Analysis) -> (Option<Severity>, bool) {
    let alarms = analysis.findings().iter().map(|it| it.severity).filter(|&it| it > Severity::Note);
    (alarms.max(), analysis.verdict().health != Health::Healthy)
}

fn assert_is_no_weaker(program: &Path, file: &Path, is_faulty: bool) {
    let dump = gdump::parse_file(file).unwrap().dumps.remove(0);
    let without = worst(&gdump::analyze(dump.clone()));
    let with = worst(&Analyzer::new().source(GoSource::new([program])).analyze(dump));
    assert!(
        if is_faulty { with >= without } else { with <= without },
        "{file:?}: {with:?}, but {without:?} without"
    );
}

#[test]
fn whole_source_weakens_no_recorded_verdict() {
    let runs = runs();
    assert!(runs.len() > 80);
    for (program, file, is_faulty) in runs {
        assert_is_no_weaker(&program, &file, is_faulty);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 0, ..ProptestConfig::default() })]

    #[test]
    fn nor_does_source_that_is_shifted_or_does_not_parse(run in prop::sample::select(runs()), damage in prop::collection::vec(0..6_usize, 64)) {
        let (program, file, is_faulty) = run;
        let copy = tempfile::tempdir().unwrap();
        let files = walkdir::WalkDir::new(&program).sort_by_file_name().into_iter().flatten();
        for (entry, kind) in files.filter(|it| it.file_type().is_file()).zip(damage.into_iter().cycle()) {
            let text = std::fs::read_to_string(entry.path()).unwrap_or_default();
            let text = match kind {
                _ if entry.file_name() == "go.mod" => text,
                0 => "\n".repeat(1000) + &text,
                1 => text.replace("\tif ", "\tif if "),
                2 => text.replace("\tdefer ", "\tdefer ) "),
                _ => text,
            };
            let path = copy.path().join(entry.path().strip_prefix(&program).unwrap());
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        assert_is_no_weaker(copy.path(), &file, is_faulty);
    }
}
