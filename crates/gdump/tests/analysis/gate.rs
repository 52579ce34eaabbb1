//! The leak gate.

use gdump::{Analysis, Analyzer, Health};

use crate::builder::{Process, go};
use crate::support::{dump, dump_of};

fn titles(analysis: &Analysis) -> Vec<&str> {
    analysis.findings().iter().map(|finding| finding.title.as_str()).collect()
}

fn with_flusher() -> Process {
    Process::aged(1).with(go("select", 0, "app/log.flush:20").by("app/log.init"))
}

#[test]
fn the_runtime_the_harness_and_the_taker_are_no_leftovers() {
    let process = Process::aged(1)
        .with(go("syscall", 0, "os/signal.signal_recv:1 os/signal.loop:23"))
        .with(go("chan receive", 0, "testing.(*T).Parallel:1 app.TestOther:9 testing.tRunner:1"));
    assert_eq!(gdump::leaks(process.dump(), None).verdict().health, Health::Healthy);
}

#[test]
fn what_one_function_starts_is_one_object_with_its_go_statement() {
    let process = Process::aged(1)
        .with(go("select", 0, "app/bus.(*Conn).read:20").times(2).late().by("app/bus.Open"))
        .with(go("sleep", 0, "app/bus.(*Conn).ping:30").times(2).late().by("app/bus.Open"))
        .with(go("select", 0, "app/codec.pump:9").times(2).late().child_of(0).by("app/codec.New"));
    let analysis = gdump::leaks(process.dump(), None);
    assert_eq!(
        titles(&analysis),
        ["2 goroutines in bus.(*Conn).read are left over, with 6 goroutines in all"]
    );
    assert_eq!(analysis.findings()[0].look_at.as_ref().unwrap().function(), "app/bus.Open");
}

#[test]
fn those_of_the_earlier_dump_are_allowed_by_id_or_else_by_count() {
    let after = with_flusher().with(go("select", 0, "app/log.flush:20").late().by("app/log.init"));
    assert_eq!(gdump::leaks(after.dump(), None).findings()[0].count, 2);
    assert_eq!(gdump::leaks(after.dump(), Some(&with_flusher().dump())).findings()[0].count, 1);

    let profile =
        dump_of("goroutine profile: total 2\n2 @ 0x1\n#\t0x1\tapp/log.flush+0x1\t/a.go:20\n");
    assert!(gdump::leaks(after.dump(), Some(&profile)).findings().is_empty());
}

#[test]
fn library_objects_are_counted_as_such() {
    let before = dump("servers/operator-1.0.0090s.txt.gz");
    let analysis = gdump::leaks(dump("servers/operator-1.3.1020s.txt.gz"), Some(&before));
    assert!(titles(&analysis)[0].starts_with("154 informers are left over"));
}

#[test]
fn ignores_hold_and_an_excerpt_does_not_pass() {
    let config = "[[ignore]]\nrule = \"leftover\"\nfunction = \"log.flush\"".parse().unwrap();
    let analyzer = Analyzer::new().config(config);
    assert_eq!(analyzer.leaks(with_flusher().dump(), None).verdict().health, Health::Healthy);
    assert_eq!(
        analyzer.leaks(with_flusher().excerpt().dump(), None).verdict().health,
        Health::Unknown
    );
}
