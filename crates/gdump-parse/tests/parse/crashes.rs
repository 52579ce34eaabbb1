//! The headings above a dump.

use gdump_parse::{CrashKind, Reader};

use crate::forms::{LAYERS, each_line, flattened};
use crate::support::*;

#[test]
fn each_kind_has_its_message() {
    for (name, kind, message) in [
        ("go1.26-repanic.txt", CrashKind::Panic, "panic: same value twice [recovered, repanicked]"),
        ("go1.26-stack-overflow.txt", CrashKind::Fatal, "fatal error: stack overflow"),
        (
            "go1.21-deadlock.txt",
            CrashKind::Deadlock,
            "fatal error: all goroutines are asleep - deadlock!",
        ),
        ("go1.20-test-timeout.txt", CrashKind::TestTimeout, "panic: test timed out after 1s"),
        ("go1.26-cgo-bare.txt", CrashKind::Signal, "SIGSEGV: segmentation violation"),
        ("go1.21-sigquit.txt", CrashKind::Quit, "SIGQUIT: quit"),
    ] {
        let dump = recorded_dump(name);
        assert_eq!(dump.crash().map(|crash| (crash.kind, &*crash.message)), Some((kind, message)));
    }
    assert!(recorded_dump("go1.24-debug2.txt").crash().is_none());
}

#[test]
fn later_panics_and_the_signal_are_details() {
    let dump = recorded_dump("go1.26-panic-nested.txt");
    let details = &dump.crash().unwrap().details;
    assert_eq!(details[..3], ["panic: cleanup failed", "second line", "goroutine 99 is only text"]);
    assert!(details[3].starts_with("[signal SIGSEGV"));
}

#[test]
fn another_thread_supplies_a_missing_stack() {
    let unavailable =
        "goroutine 6 [running]:\n\tgoroutine running on other thread; stack unavailable\n";
    let dump = intact_dump(format!(
        "panic: boom\n\n{}{unavailable}\nSIGABRT: abort\nPC=0x1 m=0 sigcode=0\n\n{}-----\n\nSIGQUIT: quit\nPC=0x1 m=2 sigcode=0\n\n{}",
        block(5, "running"),
        block(5, "running"),
        block(6, "running"),
    ));
    assert_eq!((ids(&dump), dump.crash().unwrap().kind), (vec![5, 6], CrashKind::Panic));
    assert_eq!(functions(by_id(&dump, 6).trace().frames()), ["main.work"]);
}

#[test]
fn a_heading_can_start_in_mid_line_but_not_in_mid_sentence() {
    let message = |before: &str| {
        let dump = intact_dump(format!("{before}panic: boom\n\n{}", block(5, "running")));
        dump.crash().map(|crash| crash.message.clone())
    };
    assert_eq!(message("  Message:   ").as_deref(), Some("panic: boom"));
    assert_eq!(message("Observed a "), None);
}

const UNFINISHED: [&str; 6] = [
    "\u{2022}\u{2022}\u{2022}",
    "ok",
    "Waiting for the server ",
    "2025/03/04 10:11:12 loading... ",
    "{\"level\":\"info\",\"msg\":\"reconc",
    "50%\r",
];

/// A recording from the line of its heading on.
fn crash_text(name: &str) -> String {
    let text = recorded_text(name);
    let at = text.find(&recorded_dump(name).crash().unwrap().message).unwrap();
    text[at..].to_owned()
}

#[test]
fn a_crash_is_the_same_after_any_unfinished_text() {
    let earlier =
        [String::new(), recorded_text("go1.24-debug2.txt"), recorded_text("go1.26-debug1.txt")];
    let mut failures = Vec::new();
    for name in [
        "go1.26-repanic.txt",
        "go1.26-panic-nested.txt",
        "go1.26-stack-overflow.txt",
        "go1.21-deadlock.txt",
        "go1.20-test-timeout.txt",
        "go1.26-cgo-bare.txt",
        "go1.21-sigquit.txt",
    ] {
        let crash = crash_text(name);
        for (earlier, before) in earlier.iter().flat_map(|it| UNFINISHED.map(|text| (it, text))) {
            let (expected, text) =
                (read(format!("{earlier}{crash}")), format!("{earlier}{before}{crash}"));
            // Small blocks part the heading from its goroutines.
            let found = Reader::new().block_size(300).read("input", text.as_bytes()).unwrap();
            let wrapped = LAYERS.iter().map(|(form, wrap)| (*form, read(wrap(&text))));
            for (form, found) in wrapped.chain([("small blocks", found)]) {
                let message =
                    |dumps: &[gdump_parse::Dump]| Some(dumps.last()?.crash()?.message.clone());
                if substance(&found) != substance(&expected)
                    || message(&found.dumps) != message(&expected.dumps)
                    || !found.warnings.is_empty()
                {
                    failures.push(format!(
                        "{name} after {} bytes and {before:?}, {form}",
                        earlier.len()
                    ));
                }
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn a_heading_in_mid_line_needs_no_empty_line_and_may_go_on() {
    let stack = block(5, "running");
    for text in [
        format!("..panic: boom\n{stack}"),
        format!("starting panic: boom\n        more\n\n{stack}"),
        format!("..panic: boom\nas Go 1.22 goes on\n\n{stack}"),
        format!("panic: logged\n10:11:12 served\n..panic: boom\n\n{stack}"),
        flattened(&format!("..panic: boom\n\n{stack}")),
    ] {
        assert_eq!(intact_dump(&text).crash().unwrap().message, "panic: boom", "{text}");
    }
}

#[test]
fn a_signal_can_interrupt_a_dump() {
    let earlier = block(2, "select") + &block(3, "select");
    let signal = format!("SIGQUIT: quit\nPC=0x1 m=0 sigcode=0\n\n{}", block(9, "sleep"));
    for end in ["goroutine 3 [sel", "goroutine 3 [select]:\nmain.wo"] {
        let cut = earlier.find(end).unwrap() + end.len();
        let dumps = read(format!("{}{signal}", &earlier[..cut])).dumps;
        assert!(dumps[0].is_cut(), "{end}");
        assert_eq!((ids(&dumps[1]), dumps[1].crash().unwrap().kind), (vec![9], CrashKind::Quit));
    }
}

#[test]
fn a_log_that_speaks_of_a_panic_is_no_crash() {
    let dump = block(5, "running") + &block(6, "select");
    let frames = |top: &str| format!("goroutine 5 [running]:\n{top}\n\t/src/a.go:1 +0x1d\n");
    let recovering = frames("main.guard()") + "panic({0x1, 0x2})\n\t/go/panic.go:7 +0x1d\n";
    for text in [
        format!("10:11:12 worker panic: boom\n10:11:13 served\n\n{dump}"),
        format!("worker panic: boom\ndumping stacks\n\n{dump}"),
        format!("10:11:12 fatal error: no database\n{dump}"),
        format!("{{\"msg\":\"x\",\"err\":\"task panic: boom\"}}\n\n{dump}"),
        format!("restarts on SIGSEGV: yes\n\n{dump}"),
        format!("the last run said panic: test timed out after 1s\n\n{dump}"),
        format!("worker panic: boom\n\n{}", block(6, "select")),
        format!("worker panic: boom\n\n{recovering}"),
        format!("10:11:12 fatal error: boom\n\n{}", frames("runtime/debug.Stack()")),
        format!("{dump}worker panic: boom\n"),
    ] {
        assert_eq!(intact_dump(&text).crash(), None, "{text}");
    }
    let logged = intact_dump(format!("10:11:12 worker panic: boom\n\n{recovering}"));
    assert_eq!(logged.caption(), Some("10:11:12 worker panic: boom"));
}

#[test]
fn the_parts_of_other_threads_belong_to_a_dump_whose_heading_is_lost() {
    let thread = "rax    0xca\ngs     0x0\n\n-----\n\nSIGQUIT: quit\nPC=0x1 m=1 sigcode=0\n\n\
        goroutine 0 [idle]:\nruntime.futex()\n\t/go/sys.s:5 +0x21\n";
    assert_eq!(ids(&intact_dump(block(2, "select") + &thread.repeat(3))), [2]);
}

#[test]
fn a_heading_can_end_a_wrapped_line_while_its_stacks_are_bare() {
    let earlier = block(2, "select") + &block(3, "select");
    let prefixed =
        each_line(&earlier, |_, line| format!("INFO [app] {line}\n")) + "INFO [app] load";
    let record = format!("{}\n{{\"msg\":\"load", serde_json::json!({"msg": earlier}));
    for (heading, kind) in [
        ("panic: boom", CrashKind::Panic),
        ("SIGABRT: abort\nPC=0x1 m=0 sigcode=0", CrashKind::Signal),
    ] {
        for log in [&prefixed, &record] {
            let contents = read(format!("{log}{heading}\n\n{}", block(5, "running")));
            let crashes: Vec<_> = contents.dumps.iter().map(|it| Some(it.crash()?.kind)).collect();
            assert_eq!((crashes, warnings(&contents)), (vec![None, Some(kind)], vec![]), "{log}");
        }
    }
}

#[test]
fn a_short_dump_in_a_record_stays_before_the_crash_under_it() {
    let record = serde_json::json!({"msg": block(2, "select")});
    let contents = read(format!("{record}\npanic: boom\n\n{}", block(5, "running")));
    assert_eq!(contents.dumps.iter().map(ids).collect::<Vec<_>>(), [[2], [5]]);
}
