//! Long lists stay short, rows can be told apart, and a control changes only its own thing.

use serde_json::json;

use super::{informer_leak, lock_cycle, sort_by, travel};
use crate::chromium::Browser;
use crate::pages;

const OPEN: &str = "all('.group[open]').map((group) => group.dataset.group)";

#[test]
#[ignore = "needs Chromium"]
fn lists_draw_little_and_keep_their_state() {
    travel(&[
        an_open_row_is_drawn_without_those_before_it,
        a_far_dump_is_drawn_without_those_before_it,
        rows_of_one_name_say_where_they_differ,
        hide_idle_keeps_what_is_open,
        the_flame_graph_keeps_its_zoom,
        tab_in_the_top_bar_scrolls_nothing,
    ]);
}

fn an_open_row_is_drawn_without_those_before_it(browser: &mut Browser) {
    browser.open(&pages::generated(10_000, 1), "#q=task9876x");
    browser.click(".group summary");
    browser.click(".group summary");
    browser.expect("/open=\\w/.test(location.hash)");
    let open = browser.eval(OPEN);
    browser.eval(&format!("location.hash = '#open=' + {open}"));
    for order in ["name", "count", ""] {
        sort_by(browser, order);
        let drawn = browser.eval("all('.group').length").as_u64().unwrap();
        assert!((40..=41).contains(&drawn), "{drawn} rows by {order}");
        assert_eq!(browser.eval(OPEN), open);
    }

    // Each gap fills from its own start, and a reload keeps that.
    browser.expect("text('.groups .more') === 'Show 100 more of 9,836\\nShow 100 more of 123'");
    browser.click(".groups .more-holder:last-child .more");
    browser.reload();
    browser.expect("all('.group').length === 141");
    browser.expect("one('.group[open] + .group').textContent.includes('task9877x')");

    browser.eval("location.hash = '#branch=9000'");
    browser.expect("document.activeElement.id === 'branch-9000' && all('.branch').length < 10");
}

fn a_far_dump_is_drawn_without_those_before_it(browser: &mut Browser) {
    let dump =
        |at| format!("panic: {at}\n\ngoroutine 1 [running]:\nmain.f{at}()\n\t/m.go:3 +0x1\n\n");
    let contents = gdump::parse((1..=200).map(dump).collect::<String>()).unwrap();
    browser.open(&pages::summary(contents), "#in=150");
    browser.expect("all('.picker a').length === 13 && text('.crash').includes('150')");
    browser.click(".picker .more");
    browser.click(".picker a:nth-child(60)");
    browser.expect("all('.picker a').length === 113 && text('.crash').includes('60')");
}

#[track_caller]
fn assert_all_differ(browser: &mut Browser, rows: &str, count: usize) {
    let distinct = browser.eval(&format!("new Set(text('{rows}').split('\\n')).size"));
    assert_eq!(distinct, count, "{}", browser.eval(&format!("text('{rows}')")));
}

fn rows_of_one_name_say_where_they_differ(browser: &mut Browser) {
    // No one frame is enough for the first four, the next two have the same ones, and the last two
    // differ only in their folders.
    let stacks = ["get a", "get b", "put a", "put b", "r r", "r r r", "old/run", "new/run"];
    let mut dump = String::new();
    for (id, callers) in (2..).zip(stacks) {
        dump += &format!("goroutine {id} [chan send, 30 minutes]:\n");
        for file in format!("send {callers}").split(' ') {
            let function = file.rsplit('/').next().unwrap();
            dump += &format!("example.com/app.{function}()\n\t/src/{file}.go:9 +0x1d\n");
        }
        dump += "created by main.main in goroutine 1\n\t/src/main.go:5 +0x1d\n\n";
    }
    browser.open(&pages::summary(gdump::parse(dump).unwrap()), "");
    browser.expect("all('.group .name').every((name) => name.textContent === 'app.send')");
    browser.click(".tree .more");
    for rows in [".group .searched", ".tree .distinction", ".stack-links .distinction"] {
        assert_all_differ(browser, rows, stacks.len());
    }
    browser.expect("text('.group').includes('via app.b b.go:9 · via app.put put.go:9')");

    let name = "servers/kube-controller-manager-throttled.3.1201s.txt.gz";
    browser.open(&pages::summary(pages::recorded(name)), "");
    browser.click(".groups .more");
    browser.expect("all('.group').length === 136");
    browser
        .eval("all('.group :is(.count, .waited, .severity, .tag)').forEach((it) => it.remove())");
    assert_all_differ(browser, ".group summary", 136);
}

fn hide_idle_keeps_what_is_open(browser: &mut Browser) {
    browser.open(&lock_cycle(), "");
    browser.click(".group:has(.severity) summary");
    browser.click(".group:has(.tag:not(.guess)) summary");
    browser.expect("/open=\\w+\\.\\w+/.test(location.hash)");
    let open = browser.eval(OPEN);
    browser.click("#hide-idle");
    assert_eq!(browser.eval(OPEN), json!([open[0]]));
    browser.click("#hide-idle");
    assert_eq!(browser.eval(OPEN), open);
}

fn the_flame_graph_keeps_its_zoom(browser: &mut Browser) {
    let top = "one('.flame button').title.split(' · ').slice(0, 2)";
    browser.open(&lock_cycle(), "");
    browser.click(".flame button[title*='(*Accounts).Redeem']");
    let zoomed = browser.eval(top);
    let own_only = "#flame input";
    for option in ["#flame-idle", own_only, "#hide-idle", "#flame-idle", own_only] {
        browser.click(option);
        assert_eq!(browser.eval(top), zoomed, "{option}");
    }

    // Nothing is left of a box that is all idle.
    browser.press("Escape");
    browser.click(".trail button");
    browser.click(".flame button[title*='(*Pool).worker']");
    browser.click("#flame-idle");
    browser.expect(&format!("{top}[0] === 'all' && one('#flame-idle').checked"));
}

fn tab_in_the_top_bar_scrolls_nothing(browser: &mut Browser) {
    for width in [360, 1200] {
        browser.resize(width);
        browser.open(&informer_leak(), "#to=tree");
        let scroll = browser.eval("one('#nav a').focus({preventScroll: true}); scrollY");
        while browser.eval("document.activeElement.id") != "theme" {
            browser.press("Tab");
            assert_eq!(browser.eval("scrollY"), scroll);
        }
        for (link, target) in [("#nav a", "#findings"), ("#find", "#stacks")] {
            browser.click(link);
            let top = format!("one('{target}').getBoundingClientRect().top");
            browser.expect(&format!("{top} >= one('header').offsetHeight && {top} < 200"));
        }
    }
}
