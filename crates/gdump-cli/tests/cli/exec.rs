//! `--exec`.

use std::io::{BufRead, BufReader};

use crate::kubectl::is_running;
use crate::support::*;

#[test]
fn the_output_is_the_dump_and_the_arguments_are_not_shown() {
    let line = format!("cat {CONVOY} # hunter2");
    let run = gdump(&["--exec", &line]).exits(0).prints("--exec cat: 212 goroutines");
    assert!(!run.out.contains("hunter2"));
    let both = json(&["diff", "--exec", &line, "--exec", &line.replace(CONVOY, HEALTHY)]);
    assert_eq!(each(&both["dumps"], "source"), ["--exec cat #1", "--exec cat #2"]);
}

#[test]
fn a_failing_command_is_reported_with_or_without_a_dump() {
    gdump(&["--exec", "echo no route >&2; exit 3"]).refuses("(exit status: 3); it said: no route");
    gdump(&["--exec", "true"]).refuses("the input is empty");
    gdump(&["--exec", "echo 'goroutine 1 [running]:' >&2"]).refuses("add 2>&1");
    let line = format!("cat {CONVOY}; exit 1");
    gdump(&["--exec", &line]).exits(0).prints("212 goroutines").says("the command failed");
    gdump(&["--exec", &line, "--strict"]).exits(2);
}

#[test]
fn a_command_that_hangs_is_ended_with_its_children() {
    let scratch = Scratch::new();
    let id = scratch.path("id");
    let line = format!("trap '' TERM; sleep 600 & echo $! >{id}; wait");
    gdump(&["--exec", &line, "--timeout", "2s"]).refuses("--timeout allows longer");
    // A process that has been killed takes a moment to go.
    let id = std::fs::read_to_string(id).unwrap();
    let has_ended = |_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        !is_running(id.trim())
    };
    assert!((0..600).any(has_ended));
}

#[test]
fn a_request_to_log_in_is_shown_while_the_command_waits() {
    let scratch = Scratch::new();
    let done = scratch.path("done");
    let line = format!("echo log in >&2; until [ -e {done} ]; do sleep 0.1; done; cat {CONVOY}");
    let mut child = command(&["--exec", &line]).spawn().unwrap();
    let prompt = BufReader::new(child.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    scratch.write("done", "");
    Run::from(child.wait_with_output().unwrap()).exits(0).prints("212 goroutines");
    assert_eq!(prompt, "log in");
}

#[test]
fn watch_runs_the_command_for_each_sample() {
    let seen = Scratch::new();
    let line = format!("mkdir {} && cat {} || cat {}", seen.path("first"), LEAKING[0], LEAKING[1]);
    gdump(&["watch", "--exec", &line, "--count", "2", "--interval", "10ms"])
        .exits(0)
        .prints("73 -> 385 goroutines");
}

#[test]
fn watch_uses_the_newest_dump_of_an_output() {
    let scratch = Scratch::new();
    let stamped = |index: usize| -> String {
        let stamp = |line| format!("2026-01-01T10:0{index}:00Z {line}\n");
        text_of(LEAKING[index]).lines().map(stamp).collect()
    };
    let outputs =
        [text_of(LEAKING[0]) + "\n" + &text_of(LEAKING[2]), stamped(2) + "\n" + &stamped(0)];
    for output in outputs {
        let line = format!("cat {}", scratch.write("log", output));
        let report = json(&["watch", "--exec", &line, "--count", "1"]);
        assert_eq!(each(&report["dumps"], "goroutines"), [809]);
    }
}
