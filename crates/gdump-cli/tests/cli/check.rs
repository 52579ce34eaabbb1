//! `gdump check`, `gdump.toml` and `gdump explain`.

use crate::support::*;

#[test]
fn a_finding_becomes_an_annotation_on_its_line() {
    let mut check = command(&["check", "../dump.txt", "--format", "github", "--fail-on", "note"]);
    let run =
        run(check.current_dir(testdata().join("small/program")).env_remove("GITHUB_WORKSPACE"));
    assert!(
        run.exits(1)
            .prints("::notice file=leaks.go,line=")
            .out
            .lines()
            .all(|it| it.starts_with("::"))
    );
}

#[test]
fn the_status_follows_fail_on() {
    gdump(&["check", HEALTHY]).exits(0);
    gdump(&["check", LEAKING[3]]).exits(1).prints("160 informers");
    for (level, status) in [("note", 1), ("warning", 1), ("error", 0)] {
        for name in ["check", "summarize", "diff", "fleet"] {
            gdump(&[name, LEAKING[2], LEAKING[3], "--fail-on", level]).exits(status);
        }
    }
    gdump(&["check", "runtime/go1.26-race.txt", "--fail-on", "error"]).exits(1);
}

#[test]
fn a_baseline_survives_moved_lines_but_accepts_nothing_new() {
    let scratch = Scratch::new();
    let baseline = scratch.path("baseline.json");
    gdump(&["check", CONVOY, "-o", &baseline]).exits(1);
    let moved = text_of(CONVOY).replace("convoy.go:", "convoy.go:1");
    piped(&["check"], &moved).exits(1).prints("convoy.go:129");
    piped(&["check", "--baseline", &baseline], &moved)
        .exits(0)
        .prints("No new findings")
        .prints("accepts 1 finding");
    gdump(&["check", LEAKING[3], "--baseline", &baseline]).exits(1);
}

#[test]
fn a_baseline_does_not_accept_a_worse_severity() {
    let (scratch, mut report) = (Scratch::new(), json(&["summarize", CONVOY]));
    for (severity, status) in [("error", 0), ("note", 1)] {
        report["dumps"][0]["findings"][0]["severity"] = severity.into();
        gdump(&["check", CONVOY, "--baseline", &scratch.write("old.json", report.to_string())])
            .exits(status);
    }
    gdump(&["check", CONVOY, "--baseline", &scratch.write("other.json", "{}")])
        .refuses("not a JSON report");
}

#[test]
fn the_configuration_is_found_in_the_current_folder() {
    let scratch = Scratch::new();
    scratch.write("gdump.toml", "[[ignore]]\nrule = \"lock-convoy\"\n");
    let dump = scratch.write("dump.txt", text_of(CONVOY));
    run(command(&["check", &dump]).current_dir(scratch.root())).exits(0);
    gdump(&["check", &dump]).exits(1);
}

#[test]
fn a_mistake_in_the_configuration_is_given_with_its_line() {
    let scratch = Scratch::new();
    let cases = [
        ("[thresholds]\n\nstuck_minuets = 1\n", "line 3: unknown field `stuck_minuets`"),
        ("[[ignore]]\nrule = \"lock-envoy\"\n", "line 2:"),
        ("[thresholds\n", "line 1:"),
    ];
    for (text, message) in cases {
        gdump(&["check", CONVOY, "--config", &scratch.write("my.toml", text)])
            .refuses(&format!("my.toml: {message}"));
    }
}

#[test]
fn explain_covers_every_rule() {
    let list = gdump(&["explain"]).exits(0).out;
    for rule in gdump::rules() {
        assert!(list.lines().any(|line| line.starts_with(rule.name)), "{}", rule.name);
        gdump(&["explain", rule.name])
            .exits(0)
            .prints("Example")
            .prints("Fix")
            .prints("When it is wrong");
    }
    gdump(&["explain", "convoy"]).refuses("no such rule; try lock-convoy");
}

#[test]
fn a_report_written_with_a_baseline_is_a_baseline_too() {
    let scratch = Scratch::new();
    let (first, second) = (scratch.path("first.json"), scratch.path("second.json"));
    gdump(&["check", CONVOY, "-o", &first]).exits(1);
    gdump(&["check", CONVOY, LEAKING[3], "--baseline", &first, "-o", &second]).exits(1);
    gdump(&["check", CONVOY, LEAKING[3], "--baseline", &second]).exits(0).prints("accepts 2");
}

#[test]
fn a_baseline_does_not_make_room_for_notes_that_were_there_before() {
    let suspects = |count: u64| {
        let suspect = |id: u64| {
            let caller = format!("p{id}.step()\n\t/app/p.go:4 +0x1\nq{id}.tick");
            goroutine(100 + id, "select, 20 minutes", &caller, Some(1))
        };
        goroutine(1, "select, 30 minutes", "main.main", None)
            + &goroutine(900, "running", "main.dump", Some(1))
            + &(0..count).map(suspect).collect::<String>()
    };
    let scratch = Scratch::new();
    let baseline = scratch.path("baseline.json");
    piped(&["check", "-o", &baseline], suspects(9)).exits(0);
    let gate = ["check", "--fail-on", "note", "--baseline", &baseline];
    piped(&gate, suspects(9)).exits(0).prints("accepts 9 findings");
    piped(&gate, suspects(10)).exits(1).prints("p9.step");
}

#[test]
fn a_verdict_of_unknown_fails_only_when_asked_to() {
    let young = LEAKING[0];
    gdump(&["check", young, "--fail-on", "note"]).exits(0);
    gdump(&["check", young, "--fail-on", "unknown"]).exits(1).prints("cannot rule one out");
    gdump(&["check", HEALTHY, "--fail-on", "unknown"]).exits(0);
}

#[test]
fn leaks_has_baselines_and_formats_and_never_passes_a_cut_dump() {
    let scratch = Scratch::new();
    let baseline = scratch.path("known.json");
    gdump(&["leaks", LEAKING[3], "--since", LEAKING[0], "-o", &baseline]).exits(1);
    gdump(&["leaks", LEAKING[3], "--since", LEAKING[0], "--baseline", &baseline]).exits(0);
    gdump(&["leaks", LEAKING[3], "--format", "markdown"]).exits(1).prints("## Goroutines are left");
    gdump(&["leaks", HEALTHY, "--since", HEALTHY]).exits(0).prints("No goroutine is left over");
    let text = text_of(HEALTHY);
    piped(&["leaks", "--since", HEALTHY], &text[..text.len() - 40]).exits(2).prints("is cut");
    gdump(&["leaks", HEALTHY, "--since", "missing.txt"]).refuses("missing.txt");
}

#[test]
fn source_is_shown_in_every_format_and_what_does_not_fit_gets_one_warning() {
    let with =
        |args: &[&str]| gdump(&[args, &["small/dump.txt", "--source", "small/program"]].concat());
    for format in ["text", "markdown", "json"] {
        with(&["check", "--format", format]).exits(1).prints("result <- 1");
    }
    with(&["check", "--format", "html"]).exits(1).prints("it is received from here");
    with(&["stacks"]).exits(0).prints("leaks.go:12 result <- 1");
    gdump(&["check", "small/dump.txt", "--source", "clinic/program"])
        .exits(0)
        .says("none of the dump's files");
    gdump(&["check", "small/dump.txt", "--source", "nowhere"]).refuses("no such folder");

    let in_program =
        run(command(&["check", "../dump.txt"]).current_dir(testdata().join("small/program")));
    in_program.exits(0).says("add `--source .`");
    let scratch = Scratch::new();
    scratch.write("code/leaks.go", "package main\n");
    let config = scratch.write("gdump.toml", "source = [\"code\"]");
    gdump(&["check", "small/dump.txt", "--config", &config])
        .exits(0)
        .says("left out 1 part of the source");
}
