//! Files, folders and standard input, good and bad.

use crate::support::*;

const CUT: &str = "runtime/go1.21-truncated.txt";

#[test]
fn reads_standard_input() {
    for args in [&["summarize"][..], &["summarize", "-"]] {
        piped(args, text_of(CONVOY)).exits(0).prints("standard input: 212 goroutines");
    }
}

#[test]
fn bad_input_gets_one_line_and_a_way_forward() {
    let scratch = Scratch::new();
    let cases = [
        (scratch.path("missing.txt"), "missing.txt: No such file"),
        (scratch.write("empty.txt", ""), "empty.txt: the input is empty"),
        (scratch.write("app.log", "listening\n"), "app.log: no goroutine dump found"),
        (scratch.root().to_owned(), "no goroutine dump found there"),
    ];
    for (input, cause) in cases {
        gdump(&["summarize", &input]).refuses(cause).says("gdump summarize http://HOST:PORT");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_on_standard_input_gets_the_usage() {
    let terminal = std::fs::File::open("/dev/ptmx").unwrap();
    run(command(&["summarize"]).stdin(terminal)).exits(2).says("no input").says("Usage:");
}

#[test]
fn a_cut_dump_is_read_with_a_warning_that_strict_makes_fatal() {
    gdump(&["summarize", CUT]).exits(0).prints("10 goroutines").says("line 71: the dump is cut");
    for name in ["summarize", "check", "stacks", "tree", "extract", "fleet"] {
        gdump(&[name, CUT, "--strict"]).exits(2).says("the dump is cut");
    }
    gdump(&["summarize", CONVOY, "--strict"]).exits(0);
}

#[test]
fn a_folder_is_read_in_natural_order_past_other_files() {
    let scratch = Scratch::new();
    scratch.write("dump10.txt", text_of(LEAKING[1]));
    scratch.write("dump9.txt", text_of(LEAKING[0]));
    scratch.write("more/dump.txt", text_of(CONVOY));
    scratch.write("notes.txt", "nothing here");
    scratch.write(".gdump-partial-x", &text_of(CONVOY)[..999]);
    let report = json(&["summarize", scratch.root(), "--strict"]);
    assert_eq!(each(&report["dumps"], "goroutines"), [73, 385, 212]);
}

#[test]
fn one_unreadable_file_does_not_lose_the_others() {
    let args = ["summarize", HEALTHY, "missing.txt", CONVOY];
    gdump(&args).exits(0).prints("2 dumps").says("warning: missing.txt");
    assert_eq!(each(&json(&args)["warnings"], "source"), ["missing.txt"]);
    run(command(&args).arg("--strict")).exits(2);
}

#[test]
fn each_limit_names_the_flag_that_raises_it() {
    let cases = [
        (CONVOY, "--max-expanded-size", "10K", "1M"),
        (CONVOY, "--max-archive-nesting", "0", "1"),
        (CONVOY, "--max-token-length", "10", "1K"),
        (CONVOY, "--max-frames", "3", "30"),
        ("runtime/go1.26-test-timeout.json", "--max-escape-nesting", "0", "4"),
    ];
    for (input, flag, low, enough) in cases {
        gdump(&["summarize", input, flag, low]).refuses(&format!("{flag} raises it"));
        gdump(&["summarize", input, flag, enough]).exits(0);
    }
}

#[test]
#[cfg(unix)]
fn a_dangling_link_in_a_folder_gets_a_warning() {
    let scratch = Scratch::new();
    scratch.write("dump.txt", text_of(HEALTHY));
    std::os::unix::fs::symlink("gone.txt", scratch.path("link.txt")).unwrap();
    gdump(&["summarize", scratch.root()]).exits(0).says("link.txt: the link cannot be followed");
    gdump(&["summarize", scratch.root(), "--strict"]).exits(2).prints("73 goroutines");
}

#[test]
fn no_extreme_value_of_a_flag_panics() {
    let scratch = Scratch::new();
    // Large enough to be read on several threads.
    let large = scratch.write("large.txt", text_of(LEAKING[3]).repeat(2));
    let flags = "threads dump timeout port id min-wait finding group max-expanded-size \
                 max-archive-nesting max-escape-nesting max-token-length max-frames";
    for flag in flags.split_whitespace() {
        for value in ["", "0", "4294967295", "18446744073709551615"] {
            let run = gdump(&["stacks", &large, &format!("--{flag}={value}")]);
            assert!(matches!(run.status, Some(0 | 2)), "--{flag}={value}: {}", run.err);
        }
    }
    gdump(&["fleet", &large, HEALTHY, "--threads", "18446744073709551615"]).exits(0);
}
