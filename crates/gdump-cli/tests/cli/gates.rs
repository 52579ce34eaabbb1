//! What a baseline or an ignore lets through, and what a series' status follows.

use crate::support::*;

fn leftovers(count: u64, function: &str) -> String {
    let left = (0..count).map(|id| goroutine(10 + id, "chan send", function, Some(1)));
    goroutine(1, "running", "main.main", None) + &left.collect::<String>()
}

fn crash(message: &str) -> String {
    format!("panic: {message}\n\n{}exit status 2\n", goroutine(1, "running", "main.main", None))
}

/// Writes the report of a command that finds something, less some fields of its findings.
fn baseline(scratch: &Scratch, command: &str, input: &str, unknown_then: &[&str]) -> String {
    let out = piped(&[command, "--format", "json"], input).exits(1).out;
    let mut report: serde_json::Value = serde_json::from_str(&out).unwrap();
    for field in unknown_then {
        report["dumps"][0]["findings"][0].as_object_mut().unwrap().remove(*field).unwrap();
    }
    scratch.write("baseline.json", report.to_string())
}

/// The fields that each release so far did not write.
const RELEASES: [&[&str]; 3] = [&[], &["signature"], &["signature", "identity"]];

#[test]
fn a_baseline_accepts_only_about_the_size_that_it_recorded() {
    let scratch = Scratch::new();
    for unknown_then in RELEASES {
        let known = baseline(&scratch, "leaks", &leftovers(10, "q.leak"), unknown_then);
        let gate = ["leaks", "--baseline", &known];
        piped(&gate, leftovers(3, "q.leak")).exits(0);
        piped(&gate, leftovers(16, "q.leak")).exits(0);
        piped(&gate, leftovers(17, "q.leak")).exits(1).prints("since the baseline, from 10 to 17");
    }
}

#[test]
fn a_baseline_accepts_only_the_panic_that_it_recorded() {
    let scratch = Scratch::new();
    for unknown_then in RELEASES {
        let known = crash("runtime error: index out of range [5] with length 3");
        let gate = ["check", "--baseline", &baseline(&scratch, "check", &known, unknown_then)];
        piped(&gate, crash("runtime error: index out of range [12] with length 0")).exits(0);
        piped(&gate, crash("assignment to entry in nil map")).exits(1);
    }
}

#[test]
fn a_baseline_survives_new_names_for_inlined_closures() {
    let scratch = Scratch::new();
    for unknown_then in RELEASES {
        let before = leftovers(4, "main.main.(*Store).sender.func2");
        let gate = ["leaks", "--baseline", &baseline(&scratch, "leaks", &before, unknown_then)];
        piped(&gate, leftovers(4, "shop/store.(*Store).sender.func1")).exits(0);
        piped(&gate, leftovers(4, "shop/store.(*Store).flusher.func1")).exits(1);
    }
}

#[test]
fn what_is_ignored_is_counted_and_never_called_healthy() {
    let scratch = Scratch::new();
    let rules = "[[ignore]]\nrule = \"object-leak\"\n[[ignore]]\nrule = \"data-race\"\n";
    let config = scratch.write("my.toml", rules);
    for name in ["summarize", "check", "diff", "fleet"] {
        let args = [name, LEAKING[2], LEAKING[3], "--config", &config, "--fail-on", "unknown"];
        for format in ["text", "markdown", "html"] {
            let run = gdump(&[&args[..], &["--format", format]].concat());
            let out = run.exits(0).prints("The configuration ignores 1 finding").out;
            assert!(!out.contains("sign of a hang"), "{name}: {out}");
        }
        let report = json(&args);
        let verdict = report.get("verdict").unwrap_or(&report["dumps"][1]["verdict"]);
        assert_eq!((&verdict["ignored"], &verdict["health"]), (&1.into(), &"unknown".into()));
    }
    for name in ["summarize", "check"] {
        gdump(&[name, "runtime/go1.26-race.txt", "--config", &config]).exits(0).prints("ignores");
    }
}

#[test]
fn a_series_gets_the_one_verdict_that_diff_gives() {
    let moment = |minutes: u64, worker: String| {
        goroutine(900 + minutes, "running", "main.dump", Some(1))
            + &goroutine(1, &format!("select, {minutes} minutes"), "main.main", None)
            + &worker
    };
    let stuck = goroutine(
        50,
        "sync.Mutex.Lock, 9 minutes",
        "q.reply()\n\t/app/q.go:4 +0x1\nq.job",
        Some(1),
    );
    let scratch = Scratch::new();
    let first = scratch.write("1.txt", moment(20, stuck));
    let second = scratch.write("2.txt", moment(30, String::new()));
    gdump(&["check", &first]).exits(1);
    let headline = json(&["diff", &first, &second])["verdict"]["headline"].clone();
    let out = gdump(&["check", &first, &second]).exits(0).prints("with 1 dump before it").out;
    assert!(out.contains(headline.as_str().unwrap()) && !out.contains("1.txt"), "{out}");
}
