//! Ordinary outages that no labelled recording shows, and that one exception each gets right.

use gdump::{Finding, Severity};

use crate::builder::{Process, READ, go};
use crate::support::{alarms, all_text};

fn first(process: Process) -> Finding {
    let analysis = process.analysis();
    analysis.findings().first().expect("no finding").clone()
}

#[test]
fn handlers_that_read_in_a_client_have_not_hijacked_their_connections() {
    let stack = format!("{READ} app/kv.(*Client).Get:17 app/api.(*API).user:40");
    let finding =
        first(Process::aged(40).with(go("IO wait", 25, &stack).times(8).piling().abandoned()));
    assert_eq!(
        (finding.rule.as_str(), finding.severity),
        ("call-without-deadline", Severity::Warning)
    );
}

#[test]
fn a_companion_does_not_make_a_response_a_client_s_connection() {
    let stack = format!(
        "{READ} net/http.(*body).Read:839 net/http.(*bodyEOFSignal).Read:2900 app/feed.follow:30"
    );
    let watchers = go("chan receive", 35, "app/feed.follow.func1:20").times(120).piling();
    let process = Process::aged(40)
        .with(go("IO wait", 35, &stack).times(120).piling().by("app/feed.Open"))
        .with(watchers.child_of(0).by("app/feed.follow"));
    assert_eq!(first(process).severity, Severity::Warning);
}

#[test]
fn a_caller_that_came_after_the_queue_has_not_blocked_itself() {
    let get = "app.(*Store).Get:20";
    let waiter = |minutes, stack: &str| go("sync.Mutex.Lock", minutes, stack).on(0xc000_1000_0000);
    let process = Process::aged(40)
        .with(waiter(20, &format!("{get} app.reader:50")).times(6))
        .with(waiter(19, &format!("{get} app.report.func1:61 app.(*Store).Each:30 app.report:60")));
    assert_eq!(first(process).rule, "abandoned-lock");
}

#[test]
fn old_transactions_have_drained_a_pool_although_its_waiters_have_deadlines() {
    let open = go("chan receive", 25, "database/sql.(*Tx).awaitDone:2212").times(5).late();
    let process = Process::aged(40)
        .with(
            go("select", 0, "database/sql.(*DB).conn:1369 app.(*API).order:20")
                .times(15)
                .late()
                .requests(),
        )
        .with(open.by("database/sql.(*DB).beginDC"));
    let finding = first(process);
    assert_eq!((finding.rule.as_str(), finding.severity), ("pool-exhausted", Severity::Warning));
}

#[test]
fn goroutines_that_thin_out_with_age_are_no_alarm() {
    let mut process = Process::aged(40);
    for (minutes, count) in [(38, 12), (26, 20), (16, 30), (8, 70)] {
        let expiring = go("select", minutes, "app/cache.expire:20").times(count).piling();
        process = process.with(expiring.by("app/cache.Put"));
    }
    let analysis = process.analysis();
    assert!(alarms(analysis.findings()).is_empty(), "{}", all_text(analysis.findings()));
    assert!(analysis.findings()[0].against[0].contains("few old ones"));
}
