use gdump::compare::{self, DiffReport, Series, Trend};
use gdump::fleet::Fleet;
use gdump::{Analyzer, Dump, Health, View};

use crate::builder::{HTTP_CALL, Process, go};
use crate::support::{alarms, analysis, dump, dump_of, text_of};

fn diff(dumps: impl IntoIterator<Item = Dump>) -> DiffReport {
    compare::diff(&Analyzer::new(), dumps.into_iter().collect(), &View::default())
}

fn fault(name: &str, minutes: &[&str]) -> Vec<Dump> {
    minutes.iter().map(|minute| dump(&format!("faults/{name}.{minute}m.txt.gz"))).collect()
}

/// A young process: the taker of the dump, and these goroutines in one state and function.
fn young(ids: impl Iterator<Item = u64>, taker: u64, body: impl Fn(u64) -> &'static str) -> Dump {
    let blocks = ids.map(|id| {
        format!(
            "goroutine {id} {}\ncreated by main.serve in goroutine 1\n\t/m.go:5 +0x1\n\n",
            body(id)
        )
    });
    dump_of(&format!(
        "goroutine {taker} [running]:\nmain.dump()\n\t/m.go:70 +0x1\ncreated by main.serve in goroutine 1\n\t/m.go:6 +0x1\n\n{}\
        goroutine 1 [select]:\nmain.main()\n\t/m.go:2 +0x1\n",
        blocks.collect::<String>()
    ))
}

const WAITING: &str = "[select]:\nmain.poll()\n\t/m.go:9 +0x1";
const WORKING: &str = "[sleep]:\ntime.Sleep(0x1)\n\truntime/time.go:1 +0x1\nmain.retry()\n\t/m.go:30 +0x1\nmain.poll()\n\t/m.go:11 +0x1";
const LOCKING: &str = "[sync.Mutex.Lock]:\nsync.(*Mutex).Lock(...)\n\tsync/mutex.go:90\nmain.(*store).get()\n\t/m.go:40 +0x1";

#[test]
fn loops_that_wake_are_caught_with_an_estimated_rate() {
    let report = diff(fault("ticker-unstopped", &["04", "09"]));
    assert_eq!(report.findings[0].rule, "growth");
    let group =
        report.groups.iter().find(|group| group.group.name == "session.(*Lease).renew").unwrap();
    assert_eq!(
        (&group.counts[..], group.trend, group.survivors, group.per_minute),
        (&[58, 144][..], Trend::Grew, Some(58), Some(17.2))
    );
    assert!(report.elapsed.unwrap().estimated);
}

#[test]
fn one_cause_is_one_finding() {
    let report = diff(fault("mutex-across-send", &["04", "09", "14"]));
    let alarms = alarms(&report.findings);
    assert_eq!(alarms.iter().map(|alarm| alarm.rule.as_str()).collect::<Vec<_>>(), ["lock-convoy"]);
    assert!(alarms[0].evidence.iter().any(|line| line.contains("from dump to dump")));
}

#[test]
fn a_series_says_so_if_it_counts_more_than_its_title() {
    let series = |case| {
        let report = diff(fault(case, &["04", "09", "14"]));
        report.findings[0].evidence.last().unwrap().clone()
    };
    assert!(series("abandoned-send").starts_with("all that wait there, from dump to dump: 38 ->"));
    assert_eq!(series("waitgroup-child"), "all that wait there, from dump to dump: 2 -> 2 -> 2");
}

#[test]
fn a_candidate_that_did_not_grow_is_cleared() {
    let report = diff(
        ["1.0902s", "2.2026s"]
            .map(|time| dump(&format!("servers/kube-controller-manager-healthy.{time}.txt.gz"))),
    );
    assert!(report.cleared.iter().any(|finding| finding.title.contains("event broadcasters")));
    assert_eq!((report.findings.len(), report.verdict.health), (0, Health::Healthy));
}

#[test]
fn turnover_is_load_and_staying_is_a_leak() {
    let staying = (1..=3).map(|step| young(10..10 + 40 * step, 200 * step, |_| WAITING));
    assert_eq!(alarms(&diff(staying).findings)[0].rule, "growth");
    let passing = (1..=3)
        .map(|step| young(1000 * step..1000 * step + 40 * step, 1000 * step + 500, |_| WAITING));
    assert!(alarms(&diff(passing).findings).is_empty());
}

#[test]
fn a_goroutine_whose_top_frame_moves_is_counted_once() {
    let report =
        diff((1..=3).map(|step| {
            young(10..10 + 40 * step, 200 * step, move |id| {
                if (id + step) % 2 == 0 { WAITING } else { WORKING }
            })
        }));
    assert_eq!(report.groups[0].counts, [40, 80, 120]);
}

#[test]
fn the_same_waiters_at_a_lock_are_stuck_though_they_show_no_minutes() {
    let jammed = diff([young(100..106, 110, |_| LOCKING), young(100..109, 120, |_| LOCKING)]);
    assert_eq!(alarms(&jammed.findings)[0].rule, "abandoned-lock");
    let contended = diff([young(100..106, 110, |_| LOCKING), young(200..209, 220, |_| LOCKING)]);
    assert!(alarms(&contended.findings).is_empty());
}

#[test]
fn goroutines_that_wait_out_a_timer_are_load() {
    let at = |age: u32| {
        let holds = go("select", 3, "app.(*Holds).Track.func1:25").by("app.(*Holds).Track");
        Process::aged(age).with(holds.times(4 * age).piling()).dump()
    };
    assert!(alarms(&diff([at(5), at(10), at(15)]).findings).is_empty());
}

#[test]
fn two_slow_jobs_may_span_dumps_that_are_seconds_apart() {
    let has_alarm = |workers: u32| {
        let upload = go("select", 0, &format!("{HTTP_CALL} app.upload:20 app.each:9"));
        let process = Process::aged(5).with(upload.times(workers));
        !alarms(&diff([process.dump(), process.dump()]).findings).is_empty()
    };
    assert_eq!((has_alarm(2), has_alarm(3)), (false, true));
}

#[test]
fn a_wait_that_is_shorter_than_the_step_has_ended_in_between() {
    let at = |age: u32| {
        let calls = go("select", 2, &format!("{HTTP_CALL} app.upload:20 app.each:9"));
        Process::aged(age).with(calls.times(5)).dump()
    };
    assert!(alarms(&diff([at(10), at(15), at(20)]).findings).is_empty());
}

#[test]
fn tasks_that_sleep_in_a_select_are_at_work() {
    const GO: &str = "golang.org/x/sync/errgroup.(*Group).Go";
    let tasks = go("select", 2, "app/clock.Sleep:27 app.install:85").times(7).child_of(0).by(GO);
    let at = |age: u32| {
        let limited = go("chan send", 2, &format!("{GO}:68 app.dispatch:61"));
        Process::aged(age).with(limited).with(tasks.clone()).dump()
    };
    assert!(alarms(&diff([at(10), at(11)]).findings).is_empty());
}

#[test]
fn disorder_a_restart_and_another_program_are_noticed() {
    let reversed = diff(fault("ticker-unstopped", &["14", "04", "09"]));
    assert!(reversed.notices[0].contains("out of order"));
    assert_eq!(
        reversed.dumps.iter().map(|dump| dump.goroutines).collect::<Vec<_>>(),
        [386, 471, 552]
    );

    let restarted = diff([
        dump("servers/operator-1.3.1020s.txt.gz"),
        dump("servers/operator-0.1.0340s.txt.gz"),
    ]);
    assert!(restarted.notices[0].contains("restarted") && restarted.dumps[1].restarted);
    assert!(restarted.findings[0].title.starts_with("before the restart: 160 informers"));

    let unrelated = diff([
        dump("servers/etcd-healthy.1.0909s.txt.gz"),
        dump("servers/traefik-healthy.2.1886s.txt.gz"),
    ]);
    assert!(unrelated.notices[0].contains("unrelated programs"));
}

#[test]
fn other_builds_and_other_formats_match_by_function() {
    let changed = |report: &DiffReport| {
        report.groups.iter().map(|group| group.change().unsigned_abs()).sum::<u64>()
    };
    let text = text_of("servers/operator-0.3.1020s.txt.gz");
    assert_eq!(
        changed(&diff([
            dump_of(&text),
            dump_of(&text.replace(".go:", ".go:1").replace("@v0.35.1", "@v0.36.0"))
        ])),
        0
    );

    for other in ["debug1.txt.gz", "pb.gz"] {
        let report = diff([
            dump("servers/kube-controller-manager-healthy.2.2026s.txt.gz"),
            dump(&format!("servers/kube-controller-manager-healthy.{other}")),
        ]);
        assert!(
            changed(&report) <= 10,
            "{other}: {} of 1,245 goroutines did not match",
            changed(&report)
        );
    }
}

#[test]
fn a_long_series_is_thinned_but_keeps_its_ends() {
    let mut series = Series::new(View::default()).max_samples(8);
    (1..=100).for_each(|step| {
        series.push(gdump::analyze(young(10..10 + step, 1000 + step, |_| WAITING)))
    });
    let report = series.report();
    let counts = &report.groups[0].counts;
    assert!(counts.len() <= 8 && counts.len() == report.dumps.len() && counts.is_sorted());
    assert_eq!((counts[0], counts[counts.len() - 1]), (1, 100));
}

#[test]
fn a_fleet_sorts_programs_merges_findings_and_names_its_outlier() {
    let mut fleet = Fleet::new(View::default());
    let (healthy, etcd) = (
        analysis("servers/operator-0.3.1020s.txt.gz"),
        analysis("servers/etcd-healthy.2.2033s.txt.gz"),
    );
    (0..5).for_each(|_| fleet.add(&healthy));
    (0..2).for_each(|_| fleet.add(&etcd));
    assert!(fleet.report().findings.is_empty());

    ["2.0640s", "3.1020s"]
        .iter()
        .for_each(|time| fleet.add(&analysis(&format!("servers/operator-1.{time}.txt.gz"))));
    let report = fleet.report();
    assert_eq!(
        report.programs.iter().map(|program| program.processes.len()).collect::<Vec<_>>(),
        [7, 2]
    );
    let leak = &report.findings[0];
    assert_eq!((leak.finding.rule.as_str(), leak.processes.len()), ("object-leak", 2));
    assert!(leak.processes[0].contains("operator-1.3"));
    let outlier = &report.findings[1].finding;
    assert!(
        outlier.rule == "outlier" && outlier.title.ends_with("160 informers against a median of 6"),
        "{}",
        outlier.title
    );
}

#[test]
fn dumps_in_order_compare_alike_one_at_a_time_and_others_are_refused() {
    let as_given = |ages: [&str; 2]| {
        let dumps = ages.map(|age| dump(&format!("faults/ticker-unstopped.{age}.txt.gz")));
        let mut comparison = Series::new(gdump::View::default());
        dumps.iter().for_each(|dump| comparison.push(gdump::analyze(dump.clone())));
        let whole =
            gdump::compare::diff(&gdump::Analyzer::new(), dumps.into(), &gdump::View::default());
        comparison.is_in_order().then(|| comparison.report() == whole)
    };
    assert_eq!((as_given(["04m", "14m"]), as_given(["14m", "04m"])), (Some(true), None));
}

#[test]
fn a_very_long_series_says_how_many_passing_groups_it_leaves_out() {
    let text = |n: u64| {
        format!(
            "goroutine 1 [select]:\nmain.main()\n\t/m.go:1 +0x1\n\n\
             goroutine {} [select]:\nmain.once{n}x()\n\t/m.go:2 +0x1\ncreated by main.start{n}x\n\t/m.go:3 +0x1\n\n",
            n + 2
        )
    };
    let dumps = gdump::parse((0..1200).map(text).collect::<String>()).unwrap().dumps;
    let report = gdump::compare::diff(&gdump::Analyzer::new(), dumps, &gdump::View::default());
    let left_out = 1201 - report.groups.len();
    assert!(
        left_out > 0
            && report.notices.last().unwrap().starts_with(&format!("Left out {left_out} "))
    );
    assert_eq!(report.groups.iter().map(|group| group.group.count).sum::<u64>(), 2);
}

#[test]
fn runs_part_processes_and_judge_the_latest_as_a_report_does() {
    let mut dumps = fault("ticker-unstopped", &["14", "04", "09"]);
    let mut contents = gdump::Contents::default();
    contents.dumps.clone_from(&dumps);
    let report = Analyzer::new().report(contents, &View::default());
    dumps.push(dump("servers/operator-0.3.1020s.txt.gz"));

    let mut runs = compare::by_process(dumps.into_iter().map(gdump::analyze).collect());
    assert_eq!(runs.iter().map(Vec::len).collect::<Vec<_>>(), [3, 1]);
    assert!(report.dumps[0].compared);
    let mut series = Series::new(View::default()).keep_analyses();
    series.extend(runs.remove(0));
    assert_eq!(series.into_analyses()[2].findings(), report.dumps[0].findings);
}

#[test]
fn a_series_with_a_dump_of_another_program_is_not_reported_as_one_process() {
    let mut contents = gdump::Contents::default();
    contents.dumps = fault("ticker-unstopped", &["04", "09", "14"]);
    contents.dumps.push(dump("servers/operator-0.3.1020s.txt.gz"));
    let report = Analyzer::new().report(contents, &View::default());
    assert_eq!(report.comparison, Some(gdump::Comparison::Fleet));
    assert!(report.dumps.iter().all(|dump| !dump.compared));
}

#[test]
fn replicas_that_each_run_another_job_are_no_outliers() {
    let mut fleet = gdump::fleet::Fleet::new(gdump::View::default());
    for job in ["a", "b", "c"] {
        let mut text = "goroutine 1 [select]:\nmain.main()\n\t/app/m.go:9 +0x1\n\n".to_owned();
        for id in 2..72 {
            let name = if id < 12 { format!("shared{id}") } else { format!("job_{job}") };
            text += &format!(
                "goroutine {id} [select]:\nmain.{name}()\n\t/app/m.go:20 +0x1\n\
                 created by main.main in goroutine 1\n\t/app/m.go:8 +0x1\n\n"
            );
        }
        fleet.add(&gdump::analyze(gdump::parse(text).unwrap().dumps.remove(0)));
    }
    let report = fleet.report();
    assert_eq!(report.programs.len(), 1);
    assert!(report.findings.iter().all(|it| it.finding.rule != "outlier"));
}
