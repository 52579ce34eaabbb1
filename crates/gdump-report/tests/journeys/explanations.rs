//! What the page says of a finding is true, and it says why where it has less to show.

use gdump::{Analyzer, GroupBy, View};
use gdump_report::html;
use gdump_source::GoSource;
use serde_json::json;

use super::{informer_leak, sort_by, travel};
use crate::chromium::Browser;
use crate::pages;

#[test]
#[ignore = "needs Chromium"]
fn findings_are_explained() {
    travel(&[
        a_leak_says_why_it_has_no_line,
        a_view_changes_no_reason,
        a_parent_is_no_surer_than_the_dump,
        a_count_that_differs_is_explained,
        a_count_that_a_filter_cut_is_explained,
        a_restart_is_drawn_and_explained,
        a_process_has_its_own_waits_and_findings,
        source_shows_both_halves_of_a_deadlock,
        each_dump_has_its_own_suspects,
    ]);
}

#[track_caller]
fn assert_says(browser: &mut Browser, selector: &str, words: &str) {
    let text = browser.eval(&format!("text({})", json!(selector)));
    assert!(text.as_str().unwrap().contains(words), "{selector} lacks {words:?}: {text}");
}

fn a_leak_says_why_it_has_no_line(browser: &mut Browser) {
    for page in [pages::diff(), pages::fleet(), informer_leak()] {
        browser.open(&page, "");
        assert_says(browser, "#finding-1 .no-line", "A library started them");
        assert_says(browser, "#finding-1", "Started byinformers.(*sharedInformerFactory).Start");
    }
    assert_says(browser, "#finding-1 .lineage", "parent: now idle in tenant.(*Controller).process");

    browser.open(&pages::summary(pages::recorded("faults/ticker-unstopped.14m.txt.gz")), "");
    browser.expect("text('#finding-1').includes('Look atsession.') && !one('#finding-1 .no-line')");
}

fn waiting_at_least(minutes: u32) -> View {
    let mut view = View::default();
    view.filter.min_wait_minutes = Some(minutes);
    view
}

fn a_view_changes_no_reason(browser: &mut Browser) {
    let summary = |view| pages::summary_with(pages::recorded(pages::INFORMER_LEAK), view);
    let mut by_package = View::default();
    by_package.group_by = GroupBy::Package;
    for view in [by_package, waiting_at_least(10)] {
        browser.open(&summary(view), "");
        assert_says(browser, "#finding-1 .no-line", "A library started them");
        assert_says(browser, "#finding-1", "Started byinformers.(*sharedInformerFactory).Start");
        assert_says(browser, "#finding-1 .lineage :first-child", "does not say whether it is idle");
    }

    let mut locks = View::default();
    locks.filter.states.push("lock".into());
    let series = ["1.0340s", "2.0640s", "3.1020s"].map(|it| format!("servers/operator-1.{it}"));
    for page in [pages::diff_with(&series, &locks), summary(locks)] {
        browser.open(&page, "");
        assert_says(browser, "#finding-1 .no-line", "This report leaves out the stack");
        assert_says(browser, "#finding-1", "Started byThis report leaves out the stack");
    }
}

fn a_parent_is_no_surer_than_the_dump(browser: &mut Browser) {
    let page = |has_parent_ids: bool| {
        let mut dump = "goroutine 1 [select]:\nmain.main()\n\t/m.go:9 +0x1\n\n".to_owned();
        for (id, name, creator, parent) in [
            (2, "alpha", "main", 1),
            (3, "beta", "main", 1),
            (4, "child", "spawn", 2),
            (5, "child", "spawn", 2),
            (6, "child", "spawn", 3),
        ] {
            let parent =
                if has_parent_ids { format!(" in goroutine {parent}") } else { String::new() };
            dump += &format!(
                "goroutine {id} [chan receive]:\nmain.{name}()\n\t/{name}.go:5 +0x1\n\
                 created by main.{creator}{parent}\n\t/m.go:3 +0x1\n\n"
            );
        }
        pages::summary(gdump::parse(dump).unwrap())
    };
    for (has_parent_ids, id, said) in [
        (true, 6, "Commonest parent: now in main.alpha"),
        (true, 3, "Parent: now in main.main"),
        (false, 3, "Parent: now in main.main inferred"),
    ] {
        browser.open(&page(has_parent_ids), &format!("#q=goroutine+{id}"));
        let fact = browser.eval(
            "[...one('.group dl div:has([href*=branch])').children]\
             .map((it) => it.textContent).join(': ').replace(' idle', '')",
        );
        assert_eq!(fact, said);
    }
}

fn a_count_that_a_filter_cut_is_explained(browser: &mut Browser) {
    let names = ["0.1.0340s", "0.3.1020s", "1.3.1020s", "3.3.1020s", "4.3.1020s"];
    let fleet = pages::fleet_with(&names.map(|it| format!("operator-{it}")), waiting_at_least(10));
    browser.open(&fleet, "#finding=4");
    assert_says(browser, "#finding-4 .status", "hold 401. This report is filtered");

    // One goroutine of each stack, so that no stack is hidden.
    let throttled = || pages::recorded("servers/kube-controller-manager-throttled.3.1201s.txt.gz");
    let mut view = View::default();
    let analysis = gdump::analyze(throttled().dumps.remove(0));
    view.filter.ids = analysis.groups().iter().map(|group| group.goroutine_ids[0]).collect();
    browser.open(&pages::summary_with(throttled(), view), "#finding=3");
    assert_says(browser, "#finding-3 .status", "hold 12. This report is filtered");
}

fn a_count_that_differs_is_explained(browser: &mut Browser) {
    let summary = |name: &str| pages::summary(pages::recorded(&format!("{name}.txt.gz")));
    let throttled = ["0.0300s", "1.0542s", "2.0841s", "3.1201s"]
        .map(|it| format!("servers/kube-controller-manager-throttled.{it}"));
    for (page, finding, reason) in [
        (pages::fleet(), 2, "hold 1,280. It counts how many more this process has than the median"),
        (summary("faults/http-no-timeout.14m"), 1, "in stacks that are only a symptom"),
        (summary(&throttled[3]), 3, "hold 734. It counts only the share that has been idle"),
        (pages::diff_of(&throttled), 1, "These also hold 44 goroutines that it is not about"),
    ] {
        browser.open(&page, &format!("#finding={finding}"));
        assert_says(browser, &format!("#finding-{finding} .status"), reason);
    }
}

fn a_restart_is_drawn_and_explained(browser: &mut Browser) {
    let names = ["1.2.0640s", "1.3.1020s", "0.1.0340s", "0.2.0640s"];
    browser.open(&pages::diff_of(&names.map(|it| format!("servers/operator-{it}"))), "");
    assert_says(browser, ".remarks", "restarted between dumps 2 and 3");
    assert_says(browser, "#finding-1 .status", "hold 48. Its count is from before the restart");
    browser.expect("all('.chart .restart').length === 1");
    browser.expect("one('.series path').getAttribute('d').replace(/[^ML]/g, '') === 'MLML'");
    browser.click("#finding-1 .stack-links a");
    assert_says(browser, ".group[open] dl", "98 → 160 → 6 → 6");
}

fn a_process_has_its_own_waits_and_findings(browser: &mut Browser) {
    // The fourth leaks watches and has the median size. The third leaks informers, which have watches.
    let names = ["0.1.0340s", "0.3.1020s", "1.3.1020s", "3.3.1020s", "4.3.1020s"];
    let page = pages::fleet_of(&names.map(|it| format!("operator-{it}")));
    browser.open(&page, "#q=writeRequest");
    assert_says(browser, ".group summary", "in finding 1in finding 2");
    assert_says(
        browser,
        ".process:has(.outlier)",
        "Stands out: 80 API watches against a median of 6",
    );

    for (process, tags) in [(1, ""), (3, "in finding 1"), (4, "in finding 2")] {
        browser.open(&page, &format!("#process={process}&q=writeRequest"));
        assert_eq!(browser.eval("text('.group .severity')"), tags);

        let name = format!("servers/operator-{}.txt.gz", names[process - 1]);
        let own = gdump::analyze(pages::recorded(&name).dumps.remove(0));
        let group = own.groups().iter().find(|it| it.name.ends_with("writeRequest")).unwrap();
        assert_eq!(browser.eval("text('.waited')"), group.wait_minutes.unwrap().to_string());
    }

    browser.open(&page, "#process=1");
    sort_by(browser, "wait");
    let waits = "all('.waited').map((it) => Number(it.textContent.match(/(\\d+)m$/)?.[1] ?? 0))";
    browser.expect(&format!("{waits}.every((wait, at, all) => wait <= (all[at - 1] ?? 5))"));
}

fn source_shows_both_halves_of_a_deadlock(browser: &mut Browser) {
    let source = GoSource::new([pages::testdata("programs/storefront")]).confined();
    let analyzer = Analyzer::new().source(source);
    let mut open = |name: &str| {
        let report = analyzer.report(pages::recorded(name), &View::default());
        browser.open(&pages::written(|out| html::summary(&report, out)), "#stacks=1");
        browser.expect("text('.group[open] .code b').includes('|')");
        browser.eval("text('#finding-1 .code figcaption')").to_string()
    };
    let captions = open(pages::LOCK_CYCLE);
    assert!(captions.contains("go:43: the other half of the deadlock waits here"), "{captions}");
    let captions = open("faults/waitgroup-child.14m.txt.gz");
    assert!(captions.contains("others wait here") && !captions.contains("deadlock"), "{captions}");
}

fn each_dump_has_its_own_suspects(browser: &mut Browser) {
    let mut contents = pages::recorded("faults/healthy-steady.14m.txt.gz");
    contents.append(pages::recorded(pages::LOCK_CYCLE));
    browser.open(&pages::summary(contents), "");
    assert_says(browser, ".picker [aria-current]", "lock-order");
    assert_says(browser, ".suspects", "for up to 13m");
    browser.click(".picker a");
    assert_says(browser, ".suspects", "for up to 8m");
    browser.click(".suspects a");
    assert_says(browser, ".tally", "· 10 goroutines");
    assert_says(browser, ".group[open] .name", "api.(*Server).stream");
    browser.back();
    browser.back();
    browser.expect("one('#finding-1 .cycle')");
}
