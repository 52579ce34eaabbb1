//! What operator authors are told.

use gdump::{Analyzer, Health, Reader, View, fleet};

use crate::builder::{Go, HTTP_CALL, Process, go};
use crate::support::{alarms, all_text};

const RUNTIME: &str = "sigs.k8s.io/controller-runtime/pkg";
const CACHE: &str = "k8s.io/client-go/tools/cache";

fn worker(state: &str, minutes: u32, stack: &str, controller: usize) -> Go {
    let next = format!("{RUNTIME}/internal/controller.(*Controller).processNextWorkItem:420");
    let start = format!("{RUNTIME}/internal/controller.(*Controller).Start.func1");
    go(state, minutes, &format!("{stack} {next}")).child_of(controller).by(&start)
}

fn free_worker(controller: usize) -> Go {
    worker("sync.Cond.Wait", 0, "k8s.io/client-go/util/workqueue.(*Typed).Get:277", controller)
}

/// Two controllers, which are kinds 0 and 1.
fn operator() -> Process {
    let start = format!("{RUNTIME}/internal/controller.(*Controller).Start:320");
    Process::aged(30).with(go("chan receive", 30, &start)).with(go("chan receive", 30, &start))
}

fn leaked(state: &str, stack: &str) -> Go {
    go(state, 28, stack).times(40).piling()
}

fn informers() -> Go {
    leaked("sync.Cond.Wait", &format!("{CACHE}.(*controller).processLoop:234"))
}

fn hung() -> Process {
    let stack = format!("{HTTP_CALL} app/bill.Post:16 app/ctl.(*CartReconciler).Reconcile:44");
    operator().with(worker("select", 25, &stack, 0).times(2)).with(free_worker(1).times(3))
}

#[test]
fn controllers_are_named_and_listed_with_their_workers() {
    let analysis = hung().analysis();
    assert!(analysis.findings()[0].title.starts_with("ctl.CartReconciler has no free worker"));
    let listed: Vec<_> =
        analysis.controllers().into_iter().map(|it| (it.name, it.busy, it.free)).collect();
    assert_eq!(listed, [(Some("ctl.CartReconciler".into()), 2, 0), (None, 0, 3)]);
}

#[test]
fn lineage_stops_at_the_worker_and_gives_no_line_where_it_only_waits() {
    let process = operator().with(free_worker(0).times(2)).with(free_worker(1));
    let factory = "k8s.io/client-go/informers.(*sharedInformerFactory).Start";
    let analysis = process.with(informers().child_of(2).by(factory)).analysis();
    let finding = &analysis.findings()[0];
    let lineage = "they were started during Reconcile, by a controller with 2 workers";
    assert_eq!((finding.evidence.last().unwrap().as_str(), &finding.look_at), (lineage, &None));
}

#[test]
fn leaked_managers_are_one_finding_but_do_not_hide_a_far_larger_leak() {
    let start = format!("{RUNTIME}/manager.(*controllerManager).Start:500");
    let queues =
        leaked("select", "k8s.io/client-go/util/workqueue.(*delayingType).waitingLoop:320");
    let process = Process::aged(30)
        .with(leaked("select", &start).by("app/ctl.(*CartReconciler).ensure"))
        .with(informers().by("sync.(*WaitGroup).Go"))
        .with(queues.by("k8s.io/client-go/util/workqueue.New"));
    let analysis = process.analysis();
    assert_eq!(alarms(analysis.findings()).len(), 1, "{}", all_text(analysis.findings()));
    assert!(
        analysis.findings()[0].title.starts_with("40 controller-runtime managers, 3 goroutines")
    );

    let handlers = leaked("chan receive", &format!("{CACHE}.(*processorListener).run:1000"));
    let analysis = process
        .with(handlers.times(2_000).by("k8s.io/apimachinery/pkg/util/wait.Start"))
        .analysis();
    assert!(all_text(analysis.findings()).contains("2,000 event handlers"));
}

#[test]
fn the_contexts_of_reflectors_are_neither_a_leak_nor_worth_listing() {
    let stack = format!("{CACHE}.handleAnyWatch:900 {CACHE}.(*Reflector).ListAndWatch:400");
    let contexts = |count| {
        let context = leaked("select", "context.(*cancelCtx).propagateCancel.func2:523");
        let reflectors = go("select", 5, &stack).times(40);
        Process::aged(30)
            .with(reflectors)
            .with(context.times(count).by("context.propagateCancel"))
            .analysis()
    };
    let report = contexts(80).report(&View::default());
    assert_eq!(report.verdict.health, Health::Healthy);
    assert!(report.things.iter().all(|thing| !thing.name.contains("context")));
    assert!(contexts(400).findings()[0].title.starts_with("400 uncancelled contexts"));
}

#[test]
fn the_log_explains_a_finding_but_does_not_make_one() {
    let sync = go("select", 29, &format!("{RUNTIME}/internal/source.(*Kind).WaitForSync:150"));
    let line = |second| {
        format!(
            "E0102 03:04:{second} 1 reflector.go:1] failed to list *v1.Secret: secrets is forbidden\n"
        )
    };
    let noise =
        |index: u32| format!("failed to list thing-{}\n", char::from_u32(0x4e00 + index).unwrap());
    let log = (0..500).map(noise).chain((10..40).map(line)).collect::<String>();
    let judged = |text: String| {
        let analyzer = Analyzer::new();
        let mut reader = Reader::new().keep_lines(analyzer.log_phrases());
        let dump = reader.read("log", text.as_bytes()).unwrap().dumps.remove(0);
        assert!(dump.log_lines().len() <= 64);
        analyzer.analyze(dump)
    };
    let stuck = operator().with(sync).text().replace("runtime/pprof.", "main.");
    let quote = "the log says 30 times: failed to list *v1.Secret: secrets is forbidden".to_owned();
    assert!(judged(format!("{log}{stuck}")).findings()[0].evidence.contains(&quote));
    assert!(
        !judged(format!("SIGQUIT: quit\n\n{stuck}{log}")).findings()[0].evidence.contains(&quote)
    );
    assert!(judged(format!("{log}{}", operator().text())).findings().is_empty());
}

#[test]
fn a_sick_replica_stays_with_its_siblings_and_shows_its_own_counts() {
    let mut fleet = fleet::Fleet::new(View::default());
    for process in [operator().with(free_worker(0).times(5)), hung(), hung()] {
        fleet.add(&process.analysis());
    }
    let report = fleet.report();
    assert_eq!(report.programs.len(), 1);
    assert_eq!(report.findings[0].counts.values().collect::<Vec<_>>(), [&2]);
}

#[test]
fn goroutines_that_only_wait_elsewhere_make_no_outlier() {
    let mut fleet = fleet::Fleet::new(View::default());
    for (stack, count) in
        [("app.run:9", 60), ("app.run:9", 60), ("app.warm:5 app.run:7", 60), ("app.run:9", 300)]
    {
        fleet.add(&Process::aged(30).with(go("select", 30, stack).times(count)).analysis());
    }
    let report = fleet.report();
    let outliers: Vec<_> = report.programs[0].processes.iter().map(|it| it.outlier).collect();
    assert_eq!(outliers, [false, false, false, true]);
}

#[test]
fn a_process_of_the_median_size_can_be_an_outlier() {
    let mut fleet = fleet::Fleet::new(View::default());
    for counts in [[6, 6, 6], [6, 6, 6], [80, 6, 6], [6, 200, 6], [6, 6, 300]] {
        let mut process = Process::aged(30);
        for (stack, count) in ["app.watch:9", "app.poll:5", "app.send:7"].into_iter().zip(counts) {
            process = process.with(go("select", 30, stack).times(count));
        }
        fleet.add(&process.analysis());
    }
    let report = fleet.report();
    let outliers = report.findings.iter().map(|it| &it.finding).filter(|it| it.rule == "outlier");
    assert_eq!(Vec::from_iter(outliers.map(|it| it.count)), [294, 194, 74]);
}
