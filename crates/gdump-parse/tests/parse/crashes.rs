//! The headings above a dump.

use gdump_parse::CrashKind;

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
