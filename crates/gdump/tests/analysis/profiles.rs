//! What counts alone can tell.

use gdump::{Analysis, Analyzer, Dump, Severity, View, compare};

use crate::builder::{HTTP_CALL, READ};
use crate::support::{alarms, all_text, dump_of};

const SELECT: &str = "runtime.gopark:1 runtime.selectgo:1";
const LOCK: &str = "sync.runtime_SemacquireMutex:77 sync.(*Mutex).Lock:90";
const POLL: &str = "internal/poll.runtime_pollWait:351";

/// A `debug=1` profile of counts and stacks, with a main goroutine.
fn profile(records: &[(u64, &str)]) -> Dump {
    let records = [records, &[(1, "runtime.gopark:1 runtime.chanrecv:1 main.main:9")]].concat();
    let total: u64 = records.iter().map(|record| record.0).sum();
    let mut text = format!("goroutine profile: total {total}\n");
    for (index, (count, stack)) in records.iter().enumerate() {
        text += &format!("{count} @ 0x{}\n", index + 1);
        for (function, line) in stack.split_whitespace().map(|it| it.rsplit_once(':').unwrap()) {
            text += &format!("#\t0x1\t{function}+0x1\t/src/code.go:{line}\n");
        }
        text += "\n";
    }
    dump_of(&text)
}

fn judged(records: &[(u64, &str)]) -> Analysis {
    gdump::analyze(profile(records))
}

fn worst(records: &[(u64, &str)]) -> Option<Severity> {
    judged(records).findings().first().map(|finding| finding.severity)
}

#[test]
fn a_pile_is_an_alarm_unless_connections_or_a_pool_account_for_it() {
    let helper = format!("{SELECT} app/meter.Begin.func1:20");
    let reader = format!("{POLL} {READ} app/hub.(*Peer).read:30");
    let analysis = judged(&[(7_013, &helper)]);
    assert_eq!(alarms(analysis.findings())[0].rule, "pile");
    assert_eq!(
        worst(&[(7_013, &format!("{SELECT} app/hub.(*Peer).ping:20")), (7_013, &reader)]),
        None
    );
    assert_eq!(
        worst(&[(8_000, &format!("{SELECT} app/jobs.(*Pool).worker:20"))]),
        Some(Severity::Note)
    );
    assert_eq!(
        worst(&[(7_013, &format!("{SELECT} app/alert.(*Group).run:20"))]),
        Some(Severity::Note)
    );
}

#[test]
fn a_family_out_of_ratio_is_a_note() {
    let reader = format!("{POLL} {READ} app/hub.(*Peer).read:30");
    let analysis = judged(&[(251, &format!("{SELECT} app/hub.(*Peer).ping:20")), (49, &reader)]);
    assert!(all_text(analysis.findings()).contains("note pile: leak candidate: 251 goroutines"));
}

#[test]
fn bodies_are_a_leak_only_if_nobody_reads_them() {
    let (open, write) = (
        format!("{SELECT} net/http.(*persistConn).readLoop:2395"),
        format!("{SELECT} net/http.(*persistConn).writeLoop:2590"),
    );
    let reader = format!("{POLL} {READ} net/http.(*bodyEOFSignal).Read:2990 app/feed.follow:9");
    let analysis = judged(&[(1_300, &open), (1_300, &write)]);
    assert_eq!(analysis.findings()[0].title, "1,300 open response bodies have piled up");
    assert_eq!(worst(&[(1_300, &open), (1_300, &write), (1_300, &reader)]), None);
}

#[test]
fn a_pool_with_thousands_of_waiters_is_an_alarm_only_if_nobody_uses_it() {
    let waiter =
        format!("{SELECT} golang.org/x/sync/semaphore.(*Weighted).Acquire:74 app.fetch:20");
    let user = format!("{SELECT} {HTTP_CALL} app.fetch:24");
    assert_eq!(worst(&[(3_000, &waiter)]), Some(Severity::Warning));
    assert_eq!(worst(&[(3_000, &waiter), (16, &user)]), Some(Severity::Note));
}

#[test]
fn a_lock_has_collapsed_only_with_thousands_behind_it() {
    let (waiter, holder) = (format!("{LOCK} app.(*Index).Put:20"), "app.(*Index).Put:24");
    assert_eq!(worst(&[(9_000, &waiter), (1, holder)]), Some(Severity::Warning));
    assert_eq!(worst(&[(300, &waiter), (1, holder)]), Some(Severity::Note));
}

#[test]
fn two_profiles_give_growth() {
    let stack = format!("{SELECT} app/lease.renew:20");
    let first = |counts: [u64; 2]| {
        let dumps = counts.map(|count| profile(&[(count, &stack)])).to_vec();
        all_text(&compare::diff(&Analyzer::new(), dumps, &View::default()).findings)
    };
    assert!(
        first([110, 370]).starts_with("warning growth: 370 goroutines"),
        "{}",
        first([110, 370])
    );
    assert!(!first([370, 372]).contains("warning"));
}

#[test]
fn handlers_whose_stacks_are_cut_short_still_count() {
    let layers = "app/mw.wrap.func1:9 net/http.HandlerFunc.ServeHTTP:2286 ".repeat(14);
    let handlers = |stack: &str| {
        let report = judged(&[(6, stack)]).report(&View::default());
        report.things.iter().find(|thing| thing.name == "HTTP handler").map(|thing| thing.count)
    };
    assert_eq!(handlers(&format!("{SELECT} app/api.inbox:20 {layers}")), Some(6));
    // A goroutine that merely runs a handler for another is not a second request.
    assert_eq!(
        handlers(&format!("{SELECT} app/api.inbox:20 net/http.HandlerFunc.ServeHTTP:2286")),
        None
    );
}

#[test]
fn a_lone_select_in_a_leak_profile_is_as_bad_as_is_known() {
    let severity = |count: u64, offset: u64| {
        let dump = dump_of(&format!(
            "goroutineleak profile: total {count}\n{count} @ 0x47fc0e 0x45faa6 0x4dc3cf 0x4864c1\n\
            #\t0x4dc3ce\tmain.park+{offset:#x}\t/src/main.go:17\n"
        ));
        gdump::analyze(dump).findings()[0].severity
    };
    assert_eq!(severity(1, 0xe), Severity::Note);
    assert_eq!(severity(1, 0x140), Severity::Warning);
    assert_eq!(severity(5, 0x140), Severity::Error);
}
