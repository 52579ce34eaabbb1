//! The page keeps its place: through Back and Forward, a reload, and an address that is sent on.

use serde_json::{Value, json};

use super::{informer_leak, search, sort_by};
use crate::chromium::Browser;
use crate::pages;

/// What the controls say, and what is listed and open.
const VIEW: &str = "[one('#search').value, one('#order').value, one('#hide-idle').checked, \
    one('#flame-idle').checked, one('.flame button').title, text('#stacks .status'), \
    all('.group').map((group) => [group.dataset.group, group.open])]";

/// The view, with where the reader is in it.
fn spot(browser: &mut Browser) -> Value {
    browser.eval(&format!(
        "[{VIEW}, location.hash, scrollY, document.activeElement.cloneNode().outerHTML]"
    ))
}

/// Follows a link by keyboard, and checks that Back and Forward lead to just where each was left.
#[track_caller]
fn follow_and_return(browser: &mut Browser, link: &str) {
    browser.eval(&format!("one({}).focus()", json!(link)));
    let before = spot(browser);
    browser.press("Enter");
    browser.eval("scrollBy(0, -37)");
    let after = spot(browser);
    assert_ne!(before, after);
    browser.back();
    assert_eq!(spot(browser), before);
    browser.forward();
    assert_eq!(spot(browser), after);
    browser.back();
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_keeps_its_place() {
    let browser = &mut Browser::start();
    let page = informer_leak();
    back_restores_a_search(browser, &page);
    back_returns_to_the_flame_graph(browser, &page);
    back_restores_what_was_unfolded(browser);
    an_address_holds_the_view(browser, &page);
    works_where_history_is_refused(browser, &page);
    assert_eq!(browser.complaints, [""; 0]);
}

fn back_restores_a_search(browser: &mut Browser, page: &str) {
    browser.open(page, "");
    search(browser, "work");
    browser.type_text("queue");
    browser.click(".group:nth-child(2) summary");
    browser.expect("location.hash.includes('q=workqueue&open=')");
    follow_and_return(browser, ".group[open] dl a");
    browser
        .expect("one('#search').value === 'workqueue' && document.activeElement.matches('dl a')");

    // Both pieces of the word were one step, and the jump to the field another.
    browser.back();
    browser.expect("one('#search').value === '' && scrollY > 0");
    browser.back();
    browser.expect("scrollY === 0 && document.activeElement.id === 'find'");
}

fn back_returns_to_the_flame_graph(browser: &mut Browser, page: &str) {
    browser.open(page, "");
    browser.click(".flame button:nth-child(2)");
    follow_and_return(browser, ".trail a");
    browser.back();
    browser.expect("!one('.trail a') && document.activeElement === one('.flame :nth-child(2)')");
}

fn back_restores_what_was_unfolded(browser: &mut Browser) {
    browser.open(&pages::generated(200, 1), "");
    browser.click(".groups .more");
    browser.click(".group:nth-child(45) summary");
    browser.expect("location.hash.includes('open=')");
    follow_and_return(browser, ".group[open] dl a");

    let before = spot(browser);
    browser.reload();
    assert_eq!(spot(browser), before);

    browser.open(&pages::fleet(), "");
    follow_and_return(browser, ".picker a:last-child");
}

fn an_address_holds_the_view(browser: &mut Browser, page: &str) {
    browser.open(page, "");
    let at_first = browser.eval(VIEW);
    browser.click("#flame-idle");
    browser.click(".flame button:nth-child(2)");
    browser.click("#overview a.bar");
    browser.click("#hide-idle");
    sort_by(browser, "name");
    search(browser, "k8s -\"a&b=c\"");
    browser.click(".group:nth-child(2) summary");
    browser.expect("location.hash.includes('open=')");
    let (view, address) = (browser.eval(VIEW), browser.eval("location.hash"));
    for (now, earlier) in view.as_array().unwrap().iter().zip(at_first.as_array().unwrap()) {
        assert_ne!(now, earlier);
    }

    // Another file, so the browser remembers nothing of it.
    browser.open(page, address.as_str().unwrap());
    assert_eq!(browser.eval(VIEW), view);
    browser.expect("document.activeElement.matches('.group[open] summary') && scrollY > 0");

    browser.eval("location.hash = '#finding=1'");
    browser.expect("document.activeElement.matches('#finding-1 summary') && !one('.scope')");
}

fn works_where_history_is_refused(browser: &mut Browser, page: &str) {
    browser.open(page, "");
    browser.eval("history.pushState = history.replaceState = () => { throw new Error() }; 0");
    search(browser, "StreamWatcher");
    browser.expect("all('.group').length === 1 && location.hash === ''");
}

#[test]
#[ignore = "needs Chromium"]
fn an_address_is_only_text() {
    const KEYS: &str = "in to finding branch zoom sort q idle open group stacks process account \
        state thing through under";
    let browser = &mut Browser::start();
    browser.open(&informer_leak(), "");
    for value in [pages::MARKUP, "__proto__", "length", "-1", "1e9", "all.0.9-2", "([\\", ""] {
        for key in KEYS.split_whitespace() {
            let place = json!({key: value});
            browser.eval(&format!(
                "history.replaceState({{key: Math.random()}}, '', '#' + new URLSearchParams({place})); \
                 dispatchEvent(new PopStateEvent('popstate'))"
            ));
            browser.expect("one('.flame button') && !window.broken && !one('img')");
            if (key, value) == ("state", pages::MARKUP) {
                browser.expect(&format!("text('.scope').includes({})", json!(value)));
            }
        }
    }
    assert_eq!(browser.complaints, [""; 0]);
}
