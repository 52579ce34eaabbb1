//! `gdump extract`.

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn repairs_a_mangled_dump() {
    let text = text_of(HEALTHY);
    let flattened = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let prefixed: String = text.lines().map(|line| format!("[pod/operator] {line}\r\n")).collect();
    for input in [&text, &flattened, &prefixed] {
        assert!(piped(&["extract"], input).exits(0).out == text, "{input:.80}");
    }
}

#[test]
fn one_goroutine_comes_with_its_arguments() {
    let run = gdump(&["extract", CONVOY, "--id", "38"]).exits(0).says("hid 211 goroutines");
    let text = text_of(CONVOY);
    let original = text.split("\n\n").find(|block| block.starts_with("goroutine 38 ")).unwrap();
    assert_eq!(run.out.trim_end(), original.trim_end());
}

#[test]
fn every_runtime_traceback_gives_the_same_groups_again() {
    let groups = |dump: &serde_json::Value| {
        ["id", "count", "goroutine_ids", "wait_minutes", "labels"]
            .map(|field| each(&dump["groups"], field))
    };
    let mut compared = 0;
    for folder in ["runtime", "cases", "faults", "servers"] {
        for entry in std::fs::read_dir(testdata().join(folder)).unwrap() {
            let path = entry.unwrap().path();
            let path = path.to_str().unwrap();
            let run = gdump(&["stacks", path, "--format", "json"]);
            let Ok(report) = serde_json::from_str::<serde_json::Value>(&run.out) else { continue };
            for (number, dump) in (1..).zip(report["dumps"].as_array().unwrap()) {
                if dump["format"] == "traceback" && dump["producer"] == "runtime" {
                    let text =
                        gdump(&["extract", path, "--dump", &number.to_string()]).exits(0).out;
                    let again = piped(&["stacks", "--format", "json"], text).json();
                    assert!(groups(dump) == groups(&again["dumps"][0]), "{path}, dump {number}");
                    compared += 1;
                }
            }
        }
    }
    assert!(compared > 200, "{compared}");
}

/// The exit status of `check`, and all that it concludes. Quotations from the log are left behind.
fn judgement(run: &Run) -> Value {
    let findings = |list: &Value| {
        let mut list = list.clone();
        for finding in list.as_array_mut().unwrap() {
            let is_own = |line: &Value| !line.as_str().unwrap().starts_with("the log says");
            finding["evidence"].as_array_mut().unwrap().retain(is_own);
        }
        list
    };
    let report = run.json();
    let dumps = report["dumps"].as_array().unwrap().iter().map(|dump| {
        let facts = ["goroutines", "cut", "repeat", "aside", "verdict"].map(|field| &dump[field]);
        json!([facts, findings(&dump["findings"])])
    });
    json!([run.status, findings(&report["findings"]), dumps.collect::<Vec<_>>()])
}

/// Checks the round trip, and says whether the input held anything to judge.
#[track_caller]
fn survives_extraction(name: &str, input: &[u8]) -> bool {
    let check = |input: &[u8]| piped(&["check", "--format", "json"], input);
    let before = check(input);
    if before.status == Some(2) {
        return false;
    }
    let text = piped(&["extract"], input).exits(0).out;
    let (before, after) = (judgement(&before), judgement(&check(text.as_bytes())));
    assert!(before == after, "{name}:\n{before}\nbecame\n{after}");
    true
}

fn recordings() -> Vec<(String, Vec<u8>)> {
    let mut files = Vec::new();
    for folder in ["runtime", "tools", "go1.27"] {
        for entry in std::fs::read_dir(testdata().join(folder)).unwrap() {
            let path = entry.unwrap().path();
            files.push((path.display().to_string(), std::fs::read(&path).unwrap()));
        }
    }
    files.sort();
    files
}

#[test]
fn every_recording_is_judged_the_same_after_extraction() {
    let judged =
        recordings().iter().filter(|(name, bytes)| survives_extraction(name, bytes)).count();
    assert!(judged > 60, "{judged}");
}

#[test]
fn any_mixture_is_judged_the_same_after_extraction() {
    let texts = recordings().into_iter().filter(|(name, _)| name.ends_with(".txt"));
    let mut texts: Vec<String> =
        texts.filter_map(|(_, bytes)| String::from_utf8(bytes).ok()).collect();
    texts.extend([LOGGED_PANIC.repeat(3), LOGGED_PANIC.replace("panic(", "main.f(")]);
    texts.push(
        "failed: panic\nmain.log\n\t/a.go:1\nruntime.gopanic\n\t/p.go:2\nmain.f\n\t/a.go:3\n"
            .into(),
    );
    texts.push(
        goroutine(1, "running", "main.main", None).trim_end().to_owned() + "\nexit status 2\n",
    );

    // Each seed gives the same input in every run, so a failure can be repeated.
    let mut judged = 0;
    for seed in 1..=300u64 {
        let mut state = seed;
        let mut below = |bound: usize| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) as usize % bound
        };
        let (mut input, mut text) = (String::new(), &texts[below(texts.len())]);
        for part in 0..=below(3) {
            if below(4) > 0 {
                text = &texts[below(texts.len())];
            }
            let lines = text.lines().count();
            let kept = if below(3) == 0 { 1 + below(lines) } else { lines };
            let prefix = [String::new(), format!("2025-03-04T10:1{part}:00Z web-{} | ", below(2))];
            let prefix = &prefix[below(2)];
            input.extend(text.lines().take(kept).map(|line| format!("{prefix}{line}\n")));
        }
        judged += usize::from(survives_extraction(&format!("seed {seed}"), input.as_bytes()));
    }
    assert!(judged > 250, "{judged}");
}

const LOGGED_PANIC: &str = "http: panic serving \"x\": \u{e9}\ngoroutine 70 [running]:
net/http.(*conn).serve.func1()\n\t/go/server.go:1 +0x1d\npanic({0x1, 0x2})\n\t/go/panic.go:7 +0x1d
main.handle()\n\t/app/main.go:9 +0x1d\ncreated by main.main in goroutine 1\n\t/app/main.go:5 +0x1d\n";

#[test]
fn headings_are_kept_as_they_were_printed() {
    for (name, heading) in [
        (
            "runtime/go1.26-repanic.txt",
            "panic: same value twice [recovered, repanicked]\n\ngoroutine",
        ),
        ("runtime/go1.21-deadlock.txt", "fatal error: all goroutines are asleep - deadlock!\n\n"),
        ("runtime/go1.20-test-timeout.txt", "after 1s\n\trunning tests:\n\t\tTest"),
        ("runtime/go1.24-goleak.txt", "found unexpected goroutines:\n"),
        ("runtime/go1.26-race.txt", "WARNING: DATA RACE\nWrite at 0x"),
        ("tools/go-deadlock-timeout.txt", "POTENTIAL DEADLOCK:\nPrevious place"),
    ] {
        let text = gdump(&["extract", name]).exits(0).out;
        assert!(text.contains(heading), "{name}: {text:.300}");
    }
}

#[test]
fn a_cut_is_still_seen_whether_it_came_before_or_after() {
    let text = text_of(CONVOY);
    let cut = piped(&["extract"], &text[..text.rfind("created by").unwrap() - 20]).exits(0).out;
    assert!(cut.lines().next().unwrap().contains("cut: true"), "{cut:.100}");
    piped(&["stacks", "--strict"], &cut).exits(2).says("cut before it was extracted");

    let two = gdump(&["extract", HEALTHY, CONVOY]).exits(0).out;
    piped(&["stacks", "--strict"], &two).exits(0);
    piped(&["stacks", "--strict"], &two[..two.rfind("\ngoroutine ").unwrap()])
        .exits(2)
        .says("gdump wrote");
}

#[test]
fn what_a_filter_leaves_is_an_excerpt_and_no_crash_of_another_goroutine() {
    let dump = format!(
        "panic: boom\n\n{}{}{}",
        goroutine(7, "running", "main.fail", Some(1)),
        goroutine(1, "sleep", "main.main", None),
        goroutine(8, "running", "main.work", Some(1))
    );
    let text = piped(&["extract", "--id", "1", "--id", "8"], dump).exits(0).out;
    piped(&["check"], text).exits(0).prints("A filter has picked");
}

#[test]
fn a_large_dump_passes_through_a_temporary_file() {
    let goroutine = |id| {
        format!(
            "goroutine {id} [select]:\nmain.f({id:#x})\n\t/{:x<200}.go:5 +0x1\ncreated by main.main\n\t/m.go:9 +0x3\n",
            ""
        )
    };
    let (scratch, text) = (Scratch::new(), Vec::from_iter((2..80_000).map(goroutine)).join("\n"));
    let file = scratch.write("big.txt", &text);
    assert!(gdump(&["extract", &file]).exits(0).out == text);
    let nowhere = scratch.path("nowhere");
    run(command(&["extract", &file]).env("TMPDIR", &nowhere)).refuses("set TMPDIR");
    run(command(&["extract", "small/dump.txt"]).env("TMPDIR", &nowhere)).exits(0);
}

#[test]
fn a_crash_loop_is_counted_and_its_dumps_keep_their_numbers() {
    let crash = |message| {
        format!("panic: {message}\n\ngoroutine 1 [running]:\nmain.main()\n\t/m.go:9 +0x1\n")
    };
    let log = ["one", "one", "one", "two", "one"].map(crash).concat();
    piped(&["summarize"], log.clone()).exits(0).prints("Skipped 3 dumps").prints("Dump 4:");
    piped(&["check"], log.clone()).exits(1).prints("same stacks, 4 times");
    piped(&["check", "--dump", "4"], log.clone()).exits(1).prints("panic: two");
    let json = piped(&["summarize", "--format", "json"], log).exits(0).out;
    assert_eq!(json.matches("\"repeat\"").count(), 5);
}
