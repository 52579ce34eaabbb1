//! The analysis with a program's source, on recorded dumps.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use gdump::{Analysis, Analyzer, Finding, Severity};
use gdump_source::GoSource;

pub fn testdata(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata").join(name)
}

fn small_dump() -> String {
    std::fs::read_to_string(testdata("small/dump.txt")).unwrap()
}

fn judge(text: &str, source: &Arc<GoSource>) -> Analysis {
    Analyzer::new().source(source.clone()).analyze(gdump::parse(text).unwrap().dumps.remove(0))
}

fn source_in(folder: impl Into<PathBuf>) -> Arc<GoSource> {
    Arc::new(GoSource::new([folder.into()]))
}

fn small() -> Analysis {
    judge(&small_dump(), &source_in(testdata("small/program")))
}

/// A copy of the small program under `folder`, with each file's text changed.
fn copy(folder: &Path, change: impl Fn(String) -> String) -> Arc<GoSource> {
    std::fs::create_dir_all(folder).unwrap();
    for entry in std::fs::read_dir(testdata("small/program")).unwrap().flatten() {
        let text = std::fs::read_to_string(entry.path()).unwrap();
        let is_go = entry.file_name().to_string_lossy().ends_with(".go");
        std::fs::write(folder.join(entry.file_name()), if is_go { change(text) } else { text })
            .unwrap();
    }
    source_in(folder)
}

fn at<'a>(analysis: &'a Analysis, function: &str) -> &'a Finding {
    let is_there = |it: &&Finding| it.look_at.as_ref().is_some_and(|it| it.function() == function);
    analysis
        .findings()
        .iter()
        .find(is_there)
        .unwrap_or_else(|| panic!("{:#?}", analysis.findings()))
}

fn assert_is_as_without_source(text: &str, source: &Arc<GoSource>) {
    let plain = gdump::analyze(gdump::parse(text).unwrap().dumps.remove(0));
    let analysis = judge(text, source);
    assert_eq!((analysis.findings(), analysis.verdict()), (plain.findings(), plain.verdict()));
}

#[test]
fn lone_leaks_are_alarms_and_their_look_alikes_are_not() {
    let analysis = small();
    let alarms = analysis.findings().iter().filter(|it| it.severity > Severity::Note);
    let mut blamed: Vec<&str> = alarms.map(|it| it.look_at.as_ref().unwrap().function()).collect();
    blamed.sort_unstable();
    assert_eq!(
        blamed,
        [
            "main.(*shelf).report",
            "main.bothCasesDead.func1",
            "main.lostResult",
            "main.missingDone",
            "main.neverClosed.func1"
        ]
    );
    let plain = gdump::analyze(gdump::parse(small_dump()).unwrap().dumps.remove(0));
    assert!(plain.findings().iter().all(|it| it.severity == Severity::Note));
}

#[test]
fn a_finding_names_the_channel_and_shows_both_ends() {
    let analysis = small();
    let finding = at(&analysis, "main.lostResult");
    assert!(
        finding
            .evidence
            .contains(&"a closure in lostResult sends on result, which is unbuffered".into())
    );
    let marked = |code: &gdump::code::Snippet| {
        format!("{} {}", code.path, code.lines[(code.line - code.first_line) as usize].trim())
    };
    let shown: Vec<String> = finding.code.iter().map(marked).collect();
    assert_eq!(
        shown,
        ["leaks.go result := make(chan int)", "leaks.go result <- 1", "leaks.go case <-result:"]
    );
}

#[test]
fn the_holder_is_who_has_locked_and_not_who_has_unlocked_again() {
    let analysis = small();
    assert!(
        at(&analysis, "main.restock")
            .evidence
            .contains(&"restock has held shelf.mu since locks.go:26".into())
    );
    assert_eq!(at(&analysis, "main.(*till).pay").title, "till.pay returns with t.guard locked");
}

#[test]
fn a_loop_that_has_returned_is_named_with_its_returns() {
    let dump = gdump::parse_file(testdata("collector/dumps/rollup-flush.15m.txt.gz"))
        .unwrap()
        .dumps
        .remove(0);
    let analysis = Analyzer::new().source(source_in(testdata("collector/program"))).analyze(dump);
    let finding = &analysis.findings()[0];
    assert_eq!(finding.severity, Severity::Warning);
    assert_eq!(
        finding.title,
        "Receiver.aggregate can return from its loop, and then nothing receives from r.events"
    );
    assert_eq!(finding.look_at.as_ref().unwrap().line(), Some(69));
}

#[test]
fn healthy_runs_get_no_alarm() {
    let mut judged = 0;
    for (program, healthy) in
        [("collector", "steady bursty ramp quiet"), ("warehouse", "wh03 wh07 wh12 wh16")]
    {
        let analyzer = Analyzer::new().source(source_in(testdata(&format!("{program}/program"))));
        let files = ["dumps", "fresh"]
            .map(|it| std::fs::read_dir(testdata(&format!("{program}/{it}"))).unwrap());
        for file in files.into_iter().flatten().flatten() {
            if healthy.split(' ').any(|name| file.file_name().to_string_lossy().starts_with(name)) {
                let analysis =
                    analyzer.analyze(gdump::parse_file(file.path()).unwrap().dumps.remove(0));
                assert!(
                    analysis.findings().iter().all(|it| it.severity == Severity::Note),
                    "{file:?}"
                );
                judged += 1;
            }
        }
    }
    assert_eq!(judged, 48);
}

#[test]
fn files_are_found_under_any_path_of_the_build() {
    let expected = small().findings().len();
    let folder = tempfile::tempdir().unwrap();
    copy(&folder.path().join("services/small"), |text| text);
    for prefix in
        ["example.com/small/", "/home/builder/go/src/example.com/small/", "C:/b/services/small/"]
    {
        let analysis =
            judge(&small_dump().replace("example.com/small/", prefix), &source_in(folder.path()));
        assert_eq!(analysis.findings().len(), expected, "{prefix}");
        assert!(analysis.findings()[0].code[0].path.starts_with("services/small/"));
    }
}

#[test]
fn a_vendored_package_is_found() {
    let folder = tempfile::tempdir().unwrap();
    copy(&folder.path().join("vendor/example.com/lib"), |text| text);
    let text = small_dump().replace("main.lostResult", "example.com/lib.lostResult");
    let analysis = judge(&text, &source_in(folder.path()));
    assert_eq!(
        at(&analysis, "example.com/lib.lostResult").code[0].path,
        "vendor/example.com/lib/leaks.go"
    );
}

#[test]
fn a_wrong_revision_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let source = copy(folder.path(), |text| text.replacen('\n', "\n\n\n\n\n", 1));
    assert_is_as_without_source(&small_dump(), &source);
    assert_eq!(source.misfits(), ["healthy.go", "leaks.go", "locks.go"]);
}

#[test]
fn functions_that_do_not_parse_change_no_verdict() {
    let folder = tempfile::tempdir().unwrap();
    let analysis =
        judge(&small_dump(), &copy(folder.path(), |text| text.replace(") {\n", ") { if\n")));
    assert_eq!(
        analysis.verdict(),
        gdump::analyze(gdump::parse(small_dump()).unwrap().dumps.remove(0)).verdict()
    );
}

#[test]
fn an_unrelated_folder_changes_nothing() {
    let source = source_in(testdata("clinic/program"));
    assert_is_as_without_source(&small_dump(), &source);
    assert!(!source.has_fitted());
}

#[test]
fn no_path_leads_out_of_the_folder() {
    let folder = tempfile::tempdir().unwrap();
    copy(&folder.path().join("outside"), |text| text);
    let inside = folder.path().join("inside");
    std::fs::create_dir(&inside).unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink("../outside", inside.join("link")).unwrap();
    let absolute = format!("{}/outside/", folder.path().display());
    for prefix in ["../outside/", "a/../../outside/", "link/", &absolute] {
        assert_is_as_without_source(
            &small_dump().replace("example.com/small/", prefix),
            &source_in(&inside),
        );
    }
}

#[test]
fn gives_the_path_of_a_file_only_if_it_fits() {
    let frame = small().findings()[0].look_at.clone().unwrap();
    let path = source_in(testdata("small/program")).path_of(&frame).unwrap();
    assert!(path.is_absolute() && path.is_file());

    let folder = tempfile::tempdir().unwrap();
    let shifted = copy(folder.path(), |text| "\n".repeat(500) + &text);
    judge(&small_dump(), &shifted);
    assert_eq!(shifted.path_of(&frame), None);
}
