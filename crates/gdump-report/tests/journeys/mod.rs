//! What a reader does with the page, from click to click.

mod consistency;
mod dropping;
mod explanations;
mod lists;
mod place;
mod searching;

use crate::chromium::Browser;
use crate::pages;

fn informer_leak() -> String {
    pages::summary(pages::recorded(pages::INFORMER_LEAK))
}

fn lock_cycle() -> String {
    pages::summary(pages::recorded(pages::LOCK_CYCLE))
}

/// Runs journeys in one browser, which must have nothing to complain of.
fn travel(journeys: &[fn(&mut Browser)]) {
    let mut browser = Browser::start();
    for journey in journeys {
        journey(&mut browser);
    }
    assert_eq!(browser.complaints, [""; 0]);
}

fn sort_by(browser: &mut Browser, order: &str) {
    browser.eval(&format!(
        "one('#order').value = '{order}'; one('#order').dispatchEvent(new Event('change'))"
    ));
}

fn search(browser: &mut Browser, query: &str) {
    browser.click("#find");
    browser.type_text(query);
}
