//! Several start-ups of a program are not one process.

use gdump::{Analyzer, Comparison, View};

/// A dump that `main` takes in `top`, with a worker of its own kind for each id.
fn dump(top: &str, workers: &[u64]) -> String {
    let mut text = format!(
        "goroutine 1 [running]:\nmain.report()\n\t/a.go:3 +0x1d\n{top}()\n\t/a.go:7 +0x1d\n\
         main.main()\n\t/a.go:9 +0x1d\n\n"
    );
    for (kind, id) in workers.iter().enumerate() {
        text += &format!(
            "goroutine {id} [select]:\nmain.run{kind}()\n\t/b.go:{kind} +0x1d\n\
             created by main.start{kind} in goroutine 1\n\t/c.go:{kind} +0x1d\n\n"
        );
    }
    text
}

fn are_of_one_process(first: &str, second: &str) -> bool {
    let contents = gdump::parse([first, second].concat()).unwrap();
    assert_eq!(contents.dumps.len(), 2);
    Analyzer::default().report(contents, &View::default()).comparison == Some(Comparison::Diff)
}

#[test]
fn a_process_does_not_outlive_the_panic_of_main() {
    assert!(!are_of_one_process(&dump("panic", &[7]), &dump("panic", &[8])));
    assert!(are_of_one_process(&dump("main.work", &[7]), &dump("panic", &[7, 8])));
}

#[test]
fn workers_with_other_early_ids_are_of_another_start_up() {
    let first = dump("main.work", &[18, 19]);
    assert!(!are_of_one_process(&first, &dump("main.work", &[6, 7])));
    assert!(are_of_one_process(&first, &dump("main.work", &[20, 21])));
    assert!(are_of_one_process(&first, &dump("main.work", &[18, 19, 6])));
}

#[test]
fn dumps_in_which_nothing_has_moved_can_be_of_one_process() {
    let text = [dump("main.work", &[7, 8]), dump("main.rest", &[7, 8])].concat();
    let report = Analyzer::default().report(gdump::parse(text).unwrap(), &View::default());
    assert_eq!(report.comparison, Some(Comparison::Diff));
    // They can be of two replicas as well, so neither is judged by the other.
    assert!(report.dumps.iter().all(|it| !it.compared && !it.superseded));
}
