//! Prints the report of `gdump summarize` for a file, as text, Markdown, HTML or JSON.
//!
//! `cargo run -p gdump-examples --example report testdata/faults/lock-order.14m.txt.gz [FORMAT]`

use std::error::Error;
use std::io::Write;

use gdump::{Analyzer, View};
use gdump_report::{html, json, markdown, text};

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let path = arguments.next().ok_or("usage: report FILE [text|markdown|html|json]")?;
    let format = arguments.next().unwrap_or_else(|| "text".into());
    write_report(&path, &format, &mut std::io::stdout().lock())
}

fn write_report(path: &str, format: &str, out: &mut dyn Write) -> Result<(), Box<dyn Error>> {
    let mut view = View::default();
    // The page has a section for who started whom.
    view.tree = format == "html";
    let report = Analyzer::new().report(gdump::parse_file(path)?, &view);

    let mut style = text::Style::default();
    // The text suggests further commands, which need the file's name.
    style.inputs = path.into();
    match format {
        "text" => text::summary(&report, &style, out)?,
        "markdown" => markdown::summary(&report, out)?,
        "html" => html::summary(&report, out)?,
        "json" => json::write(&report, out)?,
        _ => return Err(format!("there is no format {format}").into()),
    }
    Ok(())
}

#[test]
fn every_format_has_the_verdict() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/faults/lock-order.14m.txt.gz");
    for format in ["text", "markdown", "html", "json"] {
        let mut out = Vec::new();
        write_report(path, format, &mut out).unwrap();
        assert!(String::from_utf8(out).unwrap().contains("Work is probably stuck"), "{format}");
    }
}
