//! One self-contained page, which works offline and makes no request.
//!
//! The report is embedded as JSON, and a script draws it. The page's size follows the number of
//! distinct stacks, and the goroutines add only their ids, up to a limit.

mod data;
mod symbols;

use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Write};

use gdump::Report;
use gdump::compare::DiffReport;
use gdump::fleet::FleetReport;

use data::Page;

const TEMPLATE: &str = include_str!("page/page.html");
const STYLE: &str = include_str!("page/style.css");

/// Joined into one script, so they share a scope. Only the last does anything on loading.
const SCRIPTS: &[&str] = &[
    include_str!("page/dom.js"),
    include_str!("page/folds.js"),
    include_str!("page/format.js"),
    include_str!("page/report.js"),
    include_str!("page/address.js"),
    include_str!("page/history.js"),
    include_str!("page/links.js"),
    include_str!("page/alike.js"),
    include_str!("page/stack.js"),
    include_str!("page/chain.js"),
    include_str!("page/verdict.js"),
    include_str!("page/findings.js"),
    include_str!("page/races.js"),
    include_str!("page/accounts.js"),
    include_str!("page/flame-boxes.js"),
    include_str!("page/flame.js"),
    include_str!("page/bars.js"),
    include_str!("page/growth.js"),
    include_str!("page/processes.js"),
    include_str!("page/tree.js"),
    include_str!("page/ids.js"),
    include_str!("page/pasted.js"),
    include_str!("page/search.js"),
    include_str!("page/typing.js"),
    include_str!("page/highlight.js"),
    include_str!("page/selection.js"),
    include_str!("page/group.js"),
    include_str!("page/groups.js"),
    include_str!("page/theme.js"),
    include_str!("page/main.js"),
];

/// Writes the page for the dumps and races of some inputs.
///
/// It has a creation tree if the report was made with [`View::tree`](gdump::View::tree).
pub fn summary(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    write_page(&Page::of_summary(report), out)
}

/// Writes the page for dumps of one process over time.
pub fn diff(report: &DiffReport, out: &mut dyn Write) -> io::Result<()> {
    write_page(&Page::of_diff(report), out)
}

/// Writes the page for many processes.
pub fn fleet(report: &FleetReport, out: &mut dyn Write) -> io::Result<()> {
    write_page(&Page::of_fleet(report), out)
}

fn write_page(page: &Page<'_>, out: &mut dyn Write) -> io::Result<()> {
    let mut json = Vec::new();
    crate::json::write_line(page, &mut json)?;
    // Without a `<`, no text can end the element or open a comment.
    let data = String::from_utf8_lossy(json.trim_ascii_end()).replace('<', "\\u003c");

    // A dump cannot hold its own hash, and equal reports still give equal files.
    let mut hasher = DefaultHasher::new();
    hasher.write(data.as_bytes());
    let nonce = format!("{:016x}", hasher.finish());

    // One pass, so that a `{{slot}}` inside the data stays text.
    let mut rest = TEMPLATE;
    while let Some((before, tail)) = rest.split_once("{{")
        && let Some((slot, after)) = tail.split_once("}}")
    {
        let parts: &[&str] = match slot {
            "nonce" => &[&nonce],
            "style" => &[STYLE],
            "data" => &[&data],
            "script" => SCRIPTS,
            _ => unreachable!("the template has no slot named {slot}"),
        };
        out.write_all(before.as_bytes())?;
        parts.iter().try_for_each(|part| out.write_all(part.as_bytes()))?;
        rest = after;
    }
    out.write_all(rest.as_bytes())
}
