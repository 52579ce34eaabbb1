use gdump::{Analyzer, Health, Severity, View};

use crate::support::{alarms, analysis, dump_of, path, text_of};

/// Each rule with the cases that set it off. Each case has a healthy look-alike beside it.
const CASES: [(&str, &[&str]); 21] = [
    ("abandoned-lock", &["abandoned-lock"]),
    ("abandoned-request", &["abandoned-request"]),
    ("accumulation", &["accumulation"]),
    ("blocked-handler", &["blocked-handler"]),
    ("blocked-send", &["blocked-send"]),
    ("cache-never-syncs", &["cache-never-syncs"]),
    ("call-without-deadline", &["call-grpc", "call-http", "call-raw", "call-write"]),
    ("deep-recursion", &["deep-recursion"]),
    ("lock-convoy", &["lock-convoy", "lock-convoy-logger", "lock-convoy-once"]),
    ("lock-cycle", &["lock-cycle", "lock-cycle-same-type"]),
    ("long-syscall", &["long-syscall"]),
    ("nil-channel", &["nil-channel"]),
    ("no-free-worker", &["no-free-worker"]),
    (
        "object-leak",
        &["leak-contexts", "leak-event-handlers", "leak-grpc-connections", "leak-grpc-streams"],
    ),
    ("object-leak", &["leak-sql-db", "leak-sql-rows", "leak-transports", "leak-workqueues"]),
    ("pool-exhausted", &["pool-semaphore", "pool-sql"]),
    ("recursive-read-lock", &["recursive-read-lock"]),
    ("relock", &["relock"]),
    ("reported-leak", &["runtime-leak"]),
    ("stuck-waitgroup", &["stuck-waitgroup", "stuck-waitgroup-no-done"]),
    ("unreachable-peer", &["unreachable-peer"]),
];

/// The same for rules whose dumps were recorded elsewhere.
const PAIRS: [(&str, &str, &str); 5] = [
    (
        "client-throttling",
        "servers/kube-controller-manager-throttled.3.1201s.txt.gz",
        "servers/kube-controller-manager-throttled.0.0300s.txt.gz",
    ),
    ("crash", "runtime/go1.26-panic-nested.txt", "runtime/go1.26-sigquit-crash.txt"),
    (
        "idle-since-startup",
        "servers/kube-controller-manager-healthy.2.2026s.txt.gz",
        "servers/operator-0.3.1020s.txt.gz",
    ),
    (
        "out-of-ratio",
        "servers/operator-3.3.1020s.txt.gz",
        "servers/kube-scheduler-healthy.2.2026s.txt.gz",
    ),
    ("ticker-leak", "faults/ticker-unstopped.14m.txt.gz", "cases/ticker-leak.healthy.txt.gz"),
];

#[test]
fn each_rule_fires_on_its_fault_and_not_on_the_look_alike() {
    for (rule, cases) in CASES {
        for case in cases {
            let faulty = analysis(&format!("cases/{case}.txt.gz"));
            let rules: Vec<&str> =
                alarms(faulty.findings()).iter().map(|alarm| alarm.rule.as_str()).collect();
            assert_eq!(rules, [rule], "{case}");
            assert!(
                alarms(analysis(&format!("cases/{case}.healthy.txt.gz")).findings()).is_empty(),
                "{case}"
            );
        }
    }
    for (rule, faulty, healthy) in PAIRS {
        assert_eq!(analysis(faulty).findings()[0].rule, rule);
        assert!(
            analysis(healthy).findings().iter().all(|finding| finding.rule != rule),
            "{healthy}"
        );
    }
}

/// The same goroutines under another heading are the look-alike: a program may panic with any words.
#[test]
fn only_the_runtimes_own_heading_is_a_deadlock_or_a_timeout() {
    for (rule, file, heading, look_alike) in [
        (
            "all-asleep",
            "go1.21-deadlock.txt",
            "fatal error: all goroutines are asleep",
            "panic: the queue says that all goroutines are asleep",
        ),
        (
            "test-timeout",
            "go1.20-test-timeout.txt",
            "panic: test timed out",
            "panic: the upstream's smoke test timed out",
        ),
    ] {
        let text = std::fs::read_to_string(path(&format!("runtime/{file}"))).unwrap();
        let first_rule = |text: &str| gdump::analyze(dump_of(text)).findings()[0].rule.clone();
        assert_eq!(first_rule(&text), rule);
        assert_eq!(first_rule(&text.replace(heading, look_alike)), "crash");
    }
}

#[test]
fn every_rule_has_a_test() {
    let elsewhere = [
        "all-asleep",
        "data-race",
        "growth",
        "leftover",
        "outlier",
        "pile",
        "reported-deadlock",
        "run-queue",
        "stalled-job",
        "still-stuck",
        "suspect",
        "test-timeout",
    ];
    let tested: Vec<&str> = CASES
        .iter()
        .map(|case| case.0)
        .chain(PAIRS.iter().map(|pair| pair.0))
        .chain(elsewhere)
        .collect();
    assert_eq!(
        gdump::rules()
            .map(|rule| rule.name)
            .filter(|name| !tested.contains(name))
            .collect::<Vec<_>>(),
        [""; 0]
    );
}

#[test]
fn a_race_is_an_error_with_both_accesses() {
    let report = Analyzer::new()
        .report(gdump::parse_file(path("runtime/go1.26-race.txt")).unwrap(), &View::default());
    let finding = &report.findings[1];
    assert_eq!((finding.rule.as_str(), finding.severity), ("data-race", Severity::Error));
    assert_eq!(
        finding.title,
        "data race between main.main.func1 (main.go:24) and main.put (main.go:13)"
    );
    assert_eq!(
        finding.evidence[1],
        "earlier write in main.put (main.go:13) by goroutine 9, started in main.main (main.go:22)"
    );
}

#[test]
fn a_leak_is_named_as_its_object_and_traced_to_its_maker() {
    for (file, title) in [
        ("servers/operator-1.3.1020s.txt.gz", "160 informers, 8 goroutines each, pile up"),
        ("servers/operator-4.3.1020s.txt.gz", "156 event broadcasters, 2 goroutines each, pile up"),
    ] {
        let analysis = analysis(file);
        let finding = &analysis.findings()[0];
        assert!(finding.title.starts_with(title), "{}", finding.title);
        assert!(finding.evidence.last().unwrap().ends_with("by tenant.Controller with 4 workers"));
    }
    let bodies = analysis("faults/body-unclosed.14m.txt.gz");
    assert!(
        bodies.findings()[0].title.starts_with("106 open response bodies"),
        "{}",
        bodies.findings()[0].title
    );
}

#[test]
fn a_chain_runs_from_the_victims_to_the_cause_and_marks_its_guesses() {
    let analysis = analysis("faults/slow-subscriber.14m.txt.gz");
    let chain = &analysis.findings()[0].chain;
    let name = |id: &String| analysis.group(id).unwrap().name.as_str();
    let steps: Vec<_> = chain
        .iter()
        .filter_map(|step| Some((name(step.group.as_ref()?), step.inferred.is_some())))
        .collect();
    assert_eq!(steps, [("events.(*Hub).Publish", false), ("events.(*Webhook).Deliver", true)]);
}

#[test]
fn a_crash_blames_the_first_panic_and_a_timeout_what_the_test_waits_for() {
    let blamed =
        |file| analysis(file).findings()[0].look_at.as_ref().unwrap().function().to_owned();
    assert_eq!(blamed("runtime/go1.26-panic-nested.txt"), "main.follow");
    assert!(blamed("runtime/go1.26-synctest-timeout.txt").ends_with("TestBubble.func1.9"));
    assert!(blamed("runtime/go1.24-synctest-timeout.txt").ends_with("TestBubble.func1.2"));
    assert_eq!(blamed("runtime/go1.26-stack-overflow.txt"), "main.recurse");
    assert_eq!(
        blamed("runtime/go1.26-test-timeout.json"),
        "example.com/corpus/hang.TestStuck.func1.1"
    );
}

#[test]
fn sigquit_gets_the_verdict_of_debug_2() {
    for (debug2, sigquit) in [
        ("cases/lock-convoy.txt.gz", "cases/lock-convoy.sigquit.txt.gz"),
        (
            "servers/kube-controller-manager-healthy.2.2026s.txt.gz",
            "servers/kube-controller-manager-healthy.sigquit.log.gz",
        ),
    ] {
        let prints = |file| {
            analysis(file)
                .findings()
                .iter()
                .map(|finding| (finding.fingerprint.clone(), finding.severity))
                .collect::<Vec<_>>()
        };
        assert_eq!(prints(debug2), prints(sigquit));
        assert!(!prints(debug2).is_empty());
    }
}

#[test]
fn health_is_not_claimed_where_a_fault_could_not_show() {
    let healthy = "servers/etcd-healthy.2.2033s.txt.gz";
    assert_eq!(analysis(healthy).verdict().health, Health::Healthy);
    let text = text_of(healthy);
    let cut = gdump::analyze(dump_of(&text[..text[..text.len() / 2].rfind("(0x").unwrap()]));
    for analysis in [
        analysis("servers/etcd-healthy.debug1.txt.gz"),
        analysis("servers/etcd-healthy.pb.gz"),
        analysis("servers/etcd-healthy.0.0172s.txt.gz"),
        cut,
    ] {
        let verdict = analysis.verdict();
        assert_eq!(
            (verdict.health, verdict.limits.len()),
            (Health::Unknown, 1),
            "{}",
            analysis.dump().source()
        );
    }
}

#[test]
fn a_fingerprint_survives_a_rebuild_and_a_group_id_is_fixed() {
    let text = text_of("faults/abandoned-send.14m.txt.gz");
    let (old, new) = (
        gdump::analyze(dump_of(&text)),
        gdump::analyze(dump_of(&text.replace(".go:", ".go:1").replace(".func1", ".func4"))),
    );
    assert_eq!(old.findings()[0].fingerprint, new.findings()[0].fingerprint);
    assert_ne!(old.groups()[0].id, new.groups()[0].id);
    // Baselines and links hold these, so they must be the same in every release.
    assert_eq!(
        (old.findings()[0].fingerprint.as_str(), old.groups()[0].id.as_str()),
        ("818a5b2a82a3", "74b67099")
    );
}

#[test]
fn a_full_run_queue_is_an_alarm_only_in_two_dumps() {
    let once = analysis("cases/run-queue.txt.gz");
    assert_eq!((once.findings()[0].rule.as_str(), alarms(once.findings()).len()), ("run-queue", 0));
    let twice = vec![once.dump().clone(); 2];
    let report = gdump::compare::diff(&gdump::Analyzer::new(), twice, &gdump::View::default());
    assert_eq!(alarms(&report.findings)[0].rule, "run-queue");
}

#[test]
fn a_crash_in_c_is_blamed_on_its_caller_and_not_on_cgos_stub() {
    for stub in ["_Cfunc_boom", "_C2func_boom"] {
        let text = format!(
            "SIGSEGV: segmentation violation\nPC=0x1 m=0 sigcode=1\n\ngoroutine 1 [syscall]:\n\
             runtime.cgocall(0x1, 0x2)\n\t/go/src/runtime/cgocall.go:157 +0x4b\n\
             main.{stub}()\n\t_cgo_gotypes.go:40 +0x3f\nmain.main()\n\t/app/main.go:12 +0xf\n"
        );
        let analysis = gdump::analyze(gdump::parse(text).unwrap().dumps.remove(0));
        assert_eq!(analysis.findings()[0].look_at.as_ref().unwrap().line(), Some(12));
    }
}
