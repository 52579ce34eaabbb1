//! What a reader does with the page, from click to click.

mod consistency;
mod dropping;
mod place;

use crate::chromium::Browser;
use crate::pages;

fn informer_leak() -> String {
    pages::summary(pages::recorded(pages::INFORMER_LEAK))
}

fn search(browser: &mut Browser, query: &str) {
    browser.click("#find");
    browser.type_text(query);
}
