//! The search takes what is pasted, and Back returns to each search.

use std::io::Read;

use gdump::View;
use serde_json::json;

use super::{lock_cycle, search, travel};
use crate::chromium::Browser;
use crate::pages;

const POST: &str = "loyalty.(*Ledger).post";
const OUTSTANDING: &str = "loyalty.(*Accounts).outstanding";

#[test]
#[ignore = "needs Chromium"]
fn the_search_finds_what_is_pasted() {
    travel(&[
        pasted_text_finds_its_stacks,
        any_line_of_a_dump_finds_a_stack,
        an_unknown_address_is_explained,
        back_returns_to_each_search,
        a_corrected_typo_is_no_step,
        a_plain_anchor_names_a_section,
    ]);
}

fn text_of(name: &str) -> String {
    let (file, mut text) = (std::fs::File::open(pages::testdata(name)).unwrap(), String::new());
    flate2::read::GzDecoder::new(file).read_to_string(&mut text).unwrap();
    text
}

fn pasted_text_finds_its_stacks(browser: &mut Browser) {
    let dump = text_of(pages::LOCK_CYCLE);
    let whole = |header| dump.split("\n\n").find(|it| it.starts_with(header)).unwrap();
    let both = format!("{}\n\n{}", whole("goroutine 391 "), whole("goroutine 104 "));
    let logged = whole("goroutine 391 ").lines().map(|line| format!("10:11:12 web-1 | {line}\n"));
    let logged: String = logged.collect();
    browser.open(&lock_cycle(), "");
    for (pasted, names) in [
        ("loyalty.go:43 +0x45", &[POST][..]),
        ("loyalty.go:4 +0x45", &[]),
        ("example.com/storefront/internal/loyalty.(*Ledger).post(0x766ae0?, {0x1, ...})", &[POST]),
        ("loyalty.(*Ledger).post (loyalty.go:43),", &[POST]),
        ("(0x2a27bc390a58)", &["loyalty.(*Ledger).Statement", POST]),
        ("0x2a27bc390a38 -redeem", &[OUTSTANDING]),
        ("goroutine 391 goroutine 104", &[OUTSTANDING, POST]),
        ("391, 104 loyalty", &[OUTSTANDING, POST]),
        ("goroutines 391 and 104 -#104 loyalty", &[POST]),
        (whole("goroutine 391 "), &[POST]),
        (&both, &[OUTSTANDING, POST]),
        ("sync.Mutex.Lock in goroutine 391", &[POST]),
        ("loyalty.go:43 created by net/http.(*Server).Serve in goroutine 104", &[POST]),
        ("internal/sync.(*Mutex).lockSlow(0x2a27bc390a58)", &["loyalty.(*Ledger).Statement", POST]),
        ("loyalty.go:43 internal/sync.(*Mutex).lockSlow(0xc000012340)", &[POST]),
        // It holds the lock at this address, and waits for another.
        ("loyalty.go:43 loyalty.(*Accounts).Redeem(0x2a27bc390a38, 0x10?)", &[POST]),
        ("10:11:12 web-1 | goroutine 391 [sync.Mutex.Lock, 13 minutes]:", &[POST]),
        ("loyalty.go:43 -goroutine 391 [sync.Mutex.Lock]:", &[]),
        (&logged, &[POST]),
    ] {
        search(browser, pasted);
        let listed = browser.eval("all('.group .name').map((name) => name.textContent).sort()");
        assert_eq!(listed, json!(names), "{pasted}");
        browser.expect("all('.group').every((group) => group.querySelector('summary mark'))");
    }
    browser.open(&pages::diff_of(&["faults/lock-order.09m", "faults/lock-order.14m"]), "");
    search(browser, "0x2a27bc390a58");
    browser.expect(&format!("text('.group .name').includes('{POST}')"));
}

fn any_line_of_a_dump_finds_a_stack(browser: &mut Browser) {
    for name in [
        pages::LOCK_CYCLE,
        "cases/lock-convoy.sigquit.txt.gz",
        "cases/lock-convoy.debug1.txt.gz",
        "cases/deep-recursion.txt.gz",
    ] {
        let text = text_of(name);
        let is_stack = |block: &&str| block.starts_with("goroutine ") || block.contains(" @ 0x");
        let lines = text.split("\n\n").filter(is_stack).flat_map(str::lines);
        // The one is no line of a stack, and the other is no goroutine.
        let mut lines: Vec<_> = lines
            .filter(|it| !it.contains(" profile: ") && !it.starts_with("goroutine 0 "))
            .collect();
        lines.sort_unstable();
        lines.dedup();
        assert!(lines.len() > 20, "{name}");
        browser.open(&pages::summary(pages::recorded(name)), "");
        let missed = browser.eval(&format!(
            "{}.filter((line) => listedRows(0, {{}}, parseQuery(page.parts[0], line)).length === 0)",
            json!(lines)
        ));
        assert_eq!(missed, json!([]), "{name}");
    }
}

fn an_unknown_address_is_explained(browser: &mut Browser) {
    let waiters = (0..100).map(|at| {
        format!(
            "goroutine {} [sync.Mutex.Lock]:\n\
             internal/sync.(*Mutex).lockSlow(0xc0001{at:03x}00)\n\t/go/mutex.go:149 +0x1\n\
             main.get()\n\t/src/main.go:9 +0x1\n\n",
            at + 2
        )
    });
    let many_locks = pages::summary(gdump::parse(waiters.collect::<String>()).unwrap());
    let mut view = View::default();
    view.filter.states.push("io".into());
    let filtered = pages::summary_with(pages::recorded(pages::LOCK_CYCLE), view);
    // Only the first is no lock that is waited for.
    for (page, address) in
        [(lock_cycle(), "0xc000012340"), (many_locks, "0xc000106300"), (filtered, "0x2a27bc390a58")]
    {
        browser.open(&page, &format!("#q={address}"));
        let note = format!("lacks the address {address}. It keeps only some of the locks");
        browser.expect(&format!("one('.nothing') && text('.tally').includes('{note}')"));
    }
    browser.open(&pages::fleet(), "#q=0xc000012340");
    browser.expect("text('.tally').includes('holds no addresses')");
}

fn back_returns_to_each_search(browser: &mut Browser) {
    browser.open(&lock_cycle(), "");
    browser.eval("window.clock = 0; Date.now = () => clock; 0");
    search(browser, "ledger");
    for keys in [&["l", "oyalty"][..], &["stats"]] {
        browser.eval("one('#search').select()");
        keys.iter().for_each(|text| browser.type_text(text));
    }
    for _ in "stats".chars() {
        browser.press("Backspace");
    }
    for text in ["jobs", " pool"] {
        browser.type_text(text);
    }
    browser.press("Enter");
    browser.type_text(" worker");
    browser.eval("clock += 5000");
    browser.type_text(" chan");
    for query in ["jobs pool worker", "jobs pool", "stats", "loyalty", "ledger", ""] {
        browser.back();
        assert_eq!(browser.eval("one('#search').value"), query);
    }
}

fn a_corrected_typo_is_no_step(browser: &mut Browser) {
    browser.open(&lock_cycle(), "");
    browser.eval("window.clock = 0; Date.now = () => clock; 0");
    search(browser, "lef");
    for text in ["dgw", "er"] {
        browser.press("Backspace");
        browser.type_text(text);
    }
    browser.eval("clock += 5000");
    for _ in "ledger".chars() {
        browser.press("Backspace");
    }
    browser.type_text("jobs");
    for query in ["ledger", ""] {
        browser.back();
        assert_eq!(browser.eval("one('#search').value"), query);
    }
}

fn a_plain_anchor_names_a_section(browser: &mut Browser) {
    for id in ["stacks", "flame"] {
        browser.open(&lock_cycle(), &format!("#{id}"));
        browser.expect(&format!("document.activeElement.id === '{id}' && scrollY > 0"));
        browser.expect("all('.group').length === 32 && !one('.scope')");
    }
}
