//! A test's timeout leads to its cause.

use gdump::{Analysis, Finding, FindingKind, View};

use crate::builder::{Go, Process, SERVE, go};
use crate::support::dump_of;

fn test(state: &str, stack: &str) -> Go {
    go(state, 0, &format!("{stack} testing.tRunner:2036")).by("testing.(*T).Run")
}

fn under(heading: &str, process: Process) -> Analysis {
    let text = process.text().replace("main.main(0x0?)", "testing.(*T).Run(0x0?)");
    gdump::analyze(dump_of(&format!(
        "{heading}\n\n{}",
        text.replace("runtime/pprof.writeGoroutineStacks", "testing.(*M).startAlarm.func1")
    )))
}

fn timed_out(running: &str, process: Process) -> Finding {
    let heading = format!("panic: test timed out after 1m30s\n\trunning tests:\n\t\t{running}");
    let analysis = under(&heading, process);
    assert_eq!(analysis.findings().len(), 1);
    analysis.findings()[0].clone()
}

fn place(finding: &Finding) -> (&str, Option<u32>) {
    let frame = finding.look_at.as_ref().unwrap();
    (frame.function(), frame.line())
}

#[test]
fn the_cause_comes_first_and_the_test_is_its_symptom() {
    let put = "app/kv.(*Store).Put";
    let behind_a_lock = Process::aged(0)
        .with(test("sync.Mutex.Lock", &format!("{put}:14 app/kv.TestPut:9")))
        .with(go("chan send", 0, &format!("{put}:17 app/kv.TestPut.func1:7")).child_of(0));
    let finding = timed_out("TestPut (1m30s)", behind_a_lock);
    assert!(finding.title.ends_with("is sending on a channel, so TestPut did not finish"));
    assert_eq!(place(&finding), (put, Some(17)));

    let behind_a_worker = Process::aged(0)
        .with(test("chan receive", "app/kv.(*Pool).Close:31"))
        .with(go("chan send", 0, "app/kv.(*Pool).work:25").child_of(0).by("app/kv.New"));
    assert_eq!(place(&timed_out("TestPool (1m30s)", behind_a_worker)).1, Some(25));

    let behind_a_handler = Process::aged(0)
        .with(test("sync.WaitGroup.Wait", "net/http/httptest.(*Server).Close:279 app/kv.TestGet:9"))
        .with(go("chan receive", 0, &format!("app/kv.TestGet.func1:5 {SERVE}")));
    assert_eq!(place(&timed_out("TestGet (1m30s)", behind_a_handler)).1, Some(5));
}

#[test]
fn locks_that_were_handed_over_crosswise_are_a_deadlock() {
    let (a, b) = (0xc000_1000_0000_u64, 0xc000_2000_0000_u64);
    let transfer = |from: u64, to: u64, closure: u32| {
        let stack = format!("app/kv.Move:37@{from:#x},{to:#x} app/kv.TestMove.func{closure}:9");
        go("sync.Mutex.Lock", 0, &stack).child_of(0).by("app/kv.TestMove")
    };
    let title = |first, second| {
        let process = Process::aged(0).with(test("sync.WaitGroup.Wait", "app/kv.TestMove:12"));
        let process = process.with(transfer(a, b, 1).on(first)).with(transfer(b, a, 2).on(second));
        timed_out("TestMove (1m30s)", process).title
    };
    assert!(title(b, a).contains("deadlock"));
    assert!(!title(a, b).contains("deadlock"));
}

#[test]
fn a_test_that_has_just_begun_or_is_asleep_has_run_out_of_time() {
    for (state, running) in [("chan receive", "TestGet (0s)"), ("sleep", "TestGet (1m20s)")] {
        let finding = timed_out(running, Process::aged(0).with(test(state, "app/kv.TestGet:9")));
        assert!(finding.title.starts_with("the tests ran out of time"), "{}", finding.title);
    }
}

#[test]
fn a_test_that_waits_for_a_running_helper_has_run_out_of_time() {
    for state in ["chan receive", "sync.WaitGroup.Wait"] {
        let helper =
            go("runnable", 0, "app/kv.crunch:5 app/kv.TestSum.func1:7").by("app/kv.TestSum");
        let process =
            Process::aged(0).with(test(state, "app/kv.TestSum:9")).with(helper.child_of(0));
        assert!(
            timed_out("TestSum (1m30s)", process).title.starts_with("the tests ran out of time")
        );
    }
}

#[test]
fn a_lock_that_nobody_holds_comes_before_a_bystander() {
    let process = Process::aged(0)
        .with(test("chan receive", "app/kv.(*Store).Flush:31 app/kv.TestFlush:9"))
        .with(go("select", 0, "app/kv.(*Store).expire:70").child_of(0).by("app/kv.Open"))
        .with(go("sync.Mutex.Lock", 0, "app/kv.(*log).append:12 app/kv.write:5").by("app/kv.Open"));
    assert_eq!(place(&timed_out("TestFlush (1m30s)", process)).1, Some(12));
}

#[test]
fn the_test_that_ran_longest_is_named() {
    let process = Process::aged(0)
        .with(test("chan receive", "app/kv.TestZ.func1:20"))
        .with(test("chan receive", "app/kv.TestM:10"));
    let running = "TestM (1m2s)\n\t\tTestZ (1m30s)\n\t\tTestZ/last (59s)";
    let finding = timed_out(running, process);
    assert!(finding.title.ends_with("so TestM did not finish"), "{}", finding.title);
    assert_eq!(place(&finding).1, Some(10));
}

#[test]
fn a_hang_in_test_main_is_found_under_its_package() {
    let text = "SIGQUIT: quit\n\ngoroutine 1 [sleep]:\napp/kv_test.setUp()\n\t/a_test.go:5 +0x1\n\
        app/kv_test.TestMain()\n\t/a_test.go:8 +0x1\nmain.main()\n\t_testmain.go:48 +0x1\n\n\
        *** Test killed with quit: ran too long (1m1s).\n";
    let report = gdump::analyze(dump_of(text)).report(&View::default());
    assert!(report.findings[0].title.starts_with("the tests ran out of time in kv_test.TestMain"));
    assert_eq!(
        (place(&report.findings[0]).1, report.test_package.as_deref()),
        (Some(5), Some("app/kv"))
    );
}

#[test]
fn only_the_goroutines_of_a_bubble_are_blamed_for_its_deadlock() {
    let process = || {
        Process::aged(0)
            .with(go("chan send", 0, "app/kv.outside:30 app/kv.run:9").times(2))
            .with(go("chan receive (durable), synctest bubble 1", 0, "app/kv.inside:20"))
    };
    for (message, kind) in [
        ("all goroutines in bubble are blocked", FindingKind::Stuck),
        ("main bubble goroutine has exited but blocked goroutines remain", FindingKind::Leak),
    ] {
        let analysis = under(&format!("panic: deadlock: {message}"), process());
        let finding = &analysis.findings()[0];
        assert_eq!((finding.kind, finding.count, place(finding).0), (kind, 1, "app/kv.inside"));
    }
}

#[test]
fn an_earlier_test_s_leftover_is_not_the_cause() {
    let process = Process::aged(2)
        .with(go("chan send", 0, "app.First.func1:6").by("app.First"))
        .with(test("select", "app.(*Queue).Pop:16 app.TestPop:9").late());
    let finding = timed_out("TestPop (1m30s)", process);
    assert_eq!(place(&finding), ("app.(*Queue).Pop", Some(16)));
}
