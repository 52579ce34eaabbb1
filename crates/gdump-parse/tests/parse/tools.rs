//! What other tools print about goroutines.

use gdump_parse::{Contents, Dump, Format, LockTrouble, Producer, WarningKind};

use crate::forms::{FIELDS, LAYERS, PREFIXES_AND_SUFFIXES};
use crate::support::*;

fn output(name: &str) -> String {
    recorded_text(&format!("../tools/{name}.txt"))
}

/// Each state with its stacks' innermost functions and their counts, sorted.
fn census(dump: &Dump) -> Vec<(Option<&str>, Vec<&str>)> {
    let mut all = Vec::new();
    for goroutine in dump.goroutines() {
        let trace = goroutine.trace();
        all.extend((0..goroutine.count()).map(|_| (trace.state(), functions(trace.frames()))));
    }
    all.sort();
    all
}

const LEAK_CHECK: &str = "Too many goroutines running after all test(s).
3 instances of:
time.Sleep(...)
\t/go/src/runtime/time.go:195
shop.poll(...)
\t/src/poll.go:7 +0x1d
created by shop.Start
\t/src/poll.go:3 +0x25
2 instances of:
shop.drain(...)
\t/src/drain.go:9 +0x1d
created by shop.Start
\t/src/poll.go:4 +0x25
";

#[test]
fn panicparse_keeps_counts_states_and_standard_packages() {
    let (dump, original) = (intact_dump(output("panicparse")), recorded_dump("go1.20-debug2.txt"));
    assert_eq!((dump.format(), dump.producer()), (Format::Counted, Producer::Panicparse));
    assert_eq!(census(&dump), census(&original));
}

#[test]
fn panicparse_is_never_turned_round_and_a_reversed_copy_is_warned_of() {
    let bucket =
        |n| format!("2: select [{n} minutes]\n    a a.go:{n} inner()\n    a a.go:1 outer(0x1)\n");
    let text =
        "9: select\n    a a.go:2 f(0x1)\n".to_owned() + &(3..40).map(bucket).collect::<String>();
    assert_eq!(functions(intact_dump(&text).traces()[1].frames()), ["a.inner", "a.outer"]);
    let reversed: Vec<&str> = text.lines().rev().collect();
    assert_eq!(read(reversed.join("\n")).warnings[0].kind, WarningKind::Unread);
}

#[test]
fn a_range_of_minutes_gives_only_one_goroutine_the_longest() {
    let text = "panic: boom\n\n1: running\n    main main.go:5 main()\n\
        9: select [3~8 minutes] [locked] [Created by main.main @ main.go:4]\n    main main.go:9 (*T).run(#1)\n";
    let dump = intact_dump(text);
    let rows: Vec<_> = dump.goroutines().map(|it| (it.count(), it.wait_minutes())).collect();
    assert_eq!(rows, [(1, None), (1, Some(8)), (8, Some(3))]);
    assert_eq!(dump.crash().unwrap().message, "panic: boom");
}

#[test]
fn pprof_traces_are_the_profile() {
    let text = output("pprof-traces");
    assert_eq!(census(&intact_dump(&text)), census(&recorded_dump("go1.26-profile.pb.gz")));
    let cut = read(&text[..text.rfind("-----------+").unwrap()]);
    assert_eq!(cut.warnings[0].kind, WarningKind::Cut);
    assert!(gdump_parse::parse(text.replace("Type: goroutine", "Type: alloc_objects")).is_err());
}

#[test]
fn pprof_top_says_what_to_take_instead() {
    let error = gdump_parse::parse(output("pprof-top")).unwrap_err().to_string();
    assert!(error.contains("pprof -traces"), "{error}");
}

#[test]
fn a_leak_check_has_counts_and_creators() {
    let dump = intact_dump(LEAK_CHECK);
    assert_eq!((dump.producer(), dump.goroutine_count()), (Producer::LeakCheck, 5));
    let trace = &dump.traces()[0];
    assert_eq!((trace.state(), trace.created_by().unwrap().line()), (Some("sleep"), Some(3)));
}

#[test]
fn go_deadlock_names_the_holder() {
    let dump = intact_dump(output("go-deadlock-timeout"));
    let report = dump.lock_report().unwrap();
    assert_eq!((report.trouble, report.timeout.as_deref()), (LockTrouble::Timeout, Some("1s")));
    assert_eq!(report.held[0].goroutine.unwrap().get(), 6);
    assert_eq!(report.held[0].frames[0].to_string(), "main.(*ledger).post locks/main.go:17");
    assert_eq!(ids(&dump), [1, 6]);

    let trouble = |name| intact_dump(output(name)).lock_report().unwrap().trouble;
    assert_eq!(trouble("go-deadlock-recursive"), LockTrouble::Recursive);
    assert_eq!(trouble("go-deadlock-order"), LockTrouble::InconsistentOrder);
    let all = read(output("go-deadlock-all"));
    assert_eq!((all.dumps.len(), all.dumps[0].goroutine_count(), all.asides.len()), (1, 3, 1));
}

#[test]
fn delve_is_read_under_its_prompt_and_from_bt() {
    let text = recorded_text("go1.26-delve.txt");
    let first = &text[text.find("Goroutine 1 ").unwrap()..];
    assert_eq!(substance(&read(format!("(dlv)   {first}"))), substance(&read(&text)));

    let bt = "(dlv) 0  0x0000000000476b6e in runtime.gopark\n   at /go/proc.go:463\n\
        1  0x00000000004791c5 in time.Sleep\n   at /go/time.go:363\n";
    let dump = intact_dump(format!("{bt}{bt}"));
    assert_eq!(census(&dump), vec![(Some("sleep"), vec!["runtime.gopark", "time.Sleep"]); 2]);
}

#[test]
fn delve_gives_the_state_where_there_are_no_frames() {
    let dump = intact_dump(
        "  Goroutine 1 - User: ./main.go:9 main.main (0x47b6e) [chan receive 4m3s]\n\
         * Goroutine 7 - User: ./main.go:20 main.spin (0x47c00) (thread 311)\n\
         \x20 Goroutine 8 - User: ./main.go:30 main.idle (0x47d00) [unknown wait reason 22]\n[3 goroutines]\n",
    );
    let states: Vec<_> = dump.goroutines().map(|it| it.trace().state()).collect();
    assert_eq!(states, [Some("chan receive"), Some("running"), None]);
}

#[test]
fn a_total_that_does_not_add_up_is_warned_of() {
    let delve = recorded_text("go1.26-delve.txt").replace("Goroutine 2 - ", "");
    let race = recorded_text("go1.26-race.txt");
    let race = &race[race.rfind("WARNING: DATA RACE").unwrap()..];
    for (text, says) in [(&delve[..], "Delve says"), (race, "the race detector says 4")] {
        let found = read(text).warnings;
        assert!(found.iter().any(|warning| warning.message.contains(says)), "{found:?}");
    }
}

#[test]
fn in_any_wrapping_a_tool_is_read_right_or_not_in_silence() {
    let names = ["panicparse", "pprof-traces", "go-deadlock-timeout"];
    let texts =
        names.map(output).into_iter().chain([LEAK_CHECK.into(), recorded_text("go1.26-delve.txt")]);
    let mut failures = Vec::new();
    for (number, text) in texts.enumerate() {
        let expected = substance(&read(&text));
        for (name, wrap) in [LAYERS, PREFIXES_AND_SUFFIXES, FIELDS].concat() {
            let is_silently_wrong =
                |found: Contents| found.warnings.is_empty() && substance(&found) != expected;
            if gdump_parse::parse(wrap(&text)).is_ok_and(is_silently_wrong) {
                failures.push(format!("text {number} in {name}"));
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn delve_prints_type_arguments_and_only_five_labels() {
    let entry = |id: u64, shape: &str| {
        let name = format!("main.(*queue[go.shape.{shape}]).take");
        format!(
            "  Goroutine {id} - User: ./my app/main.go:20 {name} (0x4dc5c5) [chan receive]\n\
             \tLabels: \"a\":\"1\", \"b\":\"2\"... (1 more)\n\
             \t0  0x00000000004dc5c5 in {name}\n\t    at ./main.go:20\n"
        )
    };
    let shapes = ["interface {}", "struct { A []int; B int }", "func(int) (int, error)"];
    let text: String = (1..).zip(shapes).map(|(id, shape)| entry(id, shape)).collect();
    let headers: String = text.split_inclusive('\n').step_by(4).collect();
    let wrapped = LAYERS.iter().map(|(_, wrap)| wrap(&text));
    for text in wrapped.chain([crate::forms::flattened(&text), text.clone()]) {
        let dump = intact_dump(&text);
        assert_eq!(ids(&dump), [1, 2, 3], "{text}");
        for goroutine in dump.goroutines() {
            assert_eq!(functions(goroutine.trace().frames()), ["main.(*queue[...]).take"]);
            assert_eq!(goroutine.labels().unwrap().get("b"), Some("2"));
        }
    }
    let frame = "main.(*queue[...]).take ./my app/main.go:20";
    assert_eq!(by_id(&intact_dump(headers), 3).trace().frames()[0].to_string(), frame);
}

#[test]
fn pprof_traces_under_a_prefix() {
    let text = output("pprof-traces");
    let log = read(crate::forms::each_line(&text, |_, line| format!("10:11:12 ci | {line}\n")));
    assert_eq!((substance(&log), warnings(&log)), (substance(&read(text)), vec![]));
}

#[test]
fn a_profile_of_changes_is_refused() {
    let delta = [env!("CARGO_MANIFEST_DIR"), "/../../testdata/tools/delta-profile.pb.gz"].concat();
    let text = recorded_text("go1.26-debug1.txt");
    for input in [
        std::fs::read(delta).unwrap(),
        text.replacen("\n3 @", "\n-3 @", 1).into(),
        text.replacen("\n5 @", "\n18446744073709551615 @", 1).into(),
        output("pprof-traces").replacen(" 3   ", "-3   ", 1).into(),
    ] {
        let error = gdump_parse::parse(input).unwrap_err().to_string();
        assert!(error.contains("negative counts"), "{error}");
    }
}
