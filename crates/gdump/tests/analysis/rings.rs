//! When goroutines that take one lock under another are said to wait for each other.

use gdump::{Finding, Severity};

use crate::builder::{Go, HTTP_CALL, Process, go};
use crate::support::{alarms, all_text, dump_of};

const SECOND_IN_PLACE: &str = "app/bank.(*Bank).Move:30@0xc00050000000";
const SECOND_IN_A_CALL: &str = "app/bank.(*purse).add:60 app/bank.(*Bank).Move:30@0xc00050000000";
const FIRST: &str = "app/bank.(*Bank).Move:20@0xc00050000000";

fn waiter(stack: &str, minutes: u32, lock: u64) -> Go {
    go("sync.Mutex.Lock", minutes, stack).on(0xc000_1000_0000 + lock * 0x10_0000).requests()
}

fn screening(minutes: u32) -> Go {
    let stack = format!("{HTTP_CALL} app/risk.Screen:9 app/bank.(*Bank).Move:25@0xc00050000000");
    go("select", minutes, &stack).requests()
}

fn only_alarm(process: &Process) -> Finding {
    let analysis = process.analysis();
    let [alarm] = alarms(analysis.findings())[..] else {
        panic!("{}", all_text(analysis.findings()))
    };
    alarm.clone()
}

#[test]
fn a_ring_is_found_although_others_queue_behind_it_with_the_same_stack() {
    for second in [SECOND_IN_PLACE, SECOND_IN_A_CALL] {
        let process = Process::aged(30)
            .with(waiter(second, 20, 1))
            .with(waiter(second, 20, 2))
            .with(waiter(second, 15, 2))
            .with(waiter(FIRST, 12, 3).times(6));
        let alarm = only_alarm(&process);
        assert_eq!((alarm.rule.as_str(), alarm.severity), ("lock-cycle", Severity::Warning));
    }
}

#[test]
fn a_ring_is_not_blamed_on_a_call_that_is_passing_through() {
    for second in [SECOND_IN_PLACE, SECOND_IN_A_CALL] {
        let process = Process::aged(30)
            .with(waiter(second, 20, 1))
            .with(waiter(second, 20, 2))
            .with(waiter(FIRST, 12, 1).times(6))
            .with(screening(0));
        assert_eq!(only_alarm(&process).rule, "lock-cycle", "{second}");
    }
}

#[test]
fn a_holder_in_sight_is_likelier_than_a_ring_that_only_lines_suggest() {
    for second in [SECOND_IN_PLACE, SECOND_IN_A_CALL] {
        let process = Process::aged(30)
            .with(screening(20))
            .with(waiter(second, 20, 1))
            .with(waiter(second, 19, 2))
            .with(waiter(FIRST, 12, 1).times(6));
        let alarm = only_alarm(&process);
        assert_eq!(alarm.rule, "lock-convoy", "{second}: {}", alarm.title);
        assert!(alarm.title.contains("HTTP reply"), "{}", alarm.title);
    }
}

#[test]
fn waiters_that_came_one_after_another_or_took_no_first_lock_are_no_ring() {
    let staggered = Process::aged(30)
        .with(waiter(SECOND_IN_A_CALL, 20, 1))
        .with(waiter(SECOND_IN_A_CALL, 15, 2))
        .with(waiter(SECOND_IN_A_CALL, 10, 2))
        .with(waiter(FIRST, 8, 3).times(6));
    let with_no_first_lock = Process::aged(30).with(waiter(SECOND_IN_A_CALL, 20, 1)).with(waiter(
        SECOND_IN_A_CALL,
        20,
        2,
    ));
    for process in [staggered, with_no_first_lock] {
        assert_eq!(only_alarm(&process).rule, "abandoned-lock");
    }
}

#[test]
fn the_next_call_in_line_is_not_the_receiver_of_the_call_before() {
    let process = Process::aged(30)
        .with(go("sync.WaitGroup.Wait", 20, "app/pay.(*Books).Close:48@0xc00090000000").requests())
        .with(
            go("chan send", 20, "app/pay.(*Books).list:54 app/pay.(*Books).Close.func1:44")
                .late()
                .child_of(0)
                .by("app/pay.(*Books).Close"),
        )
        .with(go("sync.Mutex.Lock", 18, "app/pay.(*Books).Close:40 app/pay.(*Books).Run:29"));
    let alarm = only_alarm(&process);
    assert_eq!(alarm.look_at.and_then(|frame| frame.line()), Some(54), "{}", alarm.title);
}

#[test]
fn objects_that_each_lock_themselves_twice_are_no_ring() {
    let at = |object: u64| 0xc000_1000_0000 + object * 0x10_0000;
    let twice = |it| format!("app.(*Conn).Close:60@{0:#x} app.(*Conn).fail:30@{0:#x}", at(it));
    let process = Process::aged(30)
        .with(waiter(&twice(1), 20, 1))
        .with(waiter(&twice(2), 20, 2))
        .with(waiter(&format!("app.(*Conn).fail:20@{:#x}", at(1)), 12, 1).times(3));
    let text = all_text(process.analysis().findings());
    assert!(text.contains("warning") && !text.contains("lock-cycle"), "{text}");
}

#[test]
fn a_title_counts_those_at_an_abandoned_lock_with_those_behind_them() {
    let process =
        Process::aged(30).with(waiter(SECOND_IN_A_CALL, 20, 1)).with(waiter(FIRST, 8, 3).times(6));
    let title = only_alarm(&process).title;
    assert!(title.starts_with("7 goroutines are stuck behind one cause: 1 goroutine"), "{title}");
}

#[test]
fn two_that_were_each_handed_the_other_s_lock_are_a_likely_ring() {
    let transfer = |id: u32, from: u64, to: u64| {
        format!(
            "goroutine {id} [sync.Mutex.Lock, 25 minutes]:\n\
            internal/sync.runtime_SemacquireMutex(0x0?)\n\t/go/src/runtime/sema.go:95 +0x1\n\
            internal/sync.(*Mutex).lockSlow({to:#x})\n\
            \t/go/src/internal/sync/mutex.go:149 +0x1\nsync.(*Mutex).Lock(...)\n\t/go/src/sync/mutex.go:46\n\
            main.transfer({from:#x}, {to:#x})\n\t/a/main.go:9 +0x1\n\n"
        )
    };
    let (a, b) = (0xc000_1000_0000, 0xc000_2000_0000);
    let main = "goroutine 1 [select, 60 minutes]:\nmain.main()\n\t/a/main.go:34 +0x1\n\n";
    let taker = "goroutine 24 [running]:\nruntime/pprof.writeGoroutineStacks()\n\t/go/pprof.go:819 +0x1\n\n";
    let dump = dump_of(&[taker, main, &transfer(22, a, b), &transfer(23, b, a)].concat());
    let first = gdump::analyze(dump).findings()[0].clone();
    assert_eq!((first.rule.as_str(), first.severity), ("lock-cycle", Severity::Warning));
    assert!(first.title.starts_with("likely deadlock"), "{}", first.title);
}
