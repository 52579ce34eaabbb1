//! Whatever can be read is analysed alone, as a series and as a fleet, and written in every format.
#![no_main]

use std::io::{Result, Write};
use std::sync::LazyLock;

use gdump::fleet::Fleet;
use gdump::{Analyzer, Contents, GroupBy, Reader, View, compare};
use gdump_report::text::Style;
use gdump_report::{export, html, json, markdown, text};

static ANALYZER: LazyLock<Analyzer> = LazyLock::new(Analyzer::new);

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let reader = Reader::new().keep_lines(ANALYZER.log_phrases());
    let Some(contents) = gdump_fuzz::read_with(reader, data) else { return };

    let groupings = [
        GroupBy::Lines,
        GroupBy::Functions,
        GroupBy::TopFrame,
        GroupBy::Creator,
        GroupBy::Package,
        GroupBy::Label(None),
    ];
    let mut view = View::default();
    view.group_by = groupings[data.len() % groupings.len()].clone();
    view.tree = true;
    let mut style = Style::default();
    style.width = 20 + data.len() % 140;

    let mut out = Vec::new();
    write_reports(&contents, &view, &style, &mut out).unwrap();
    write_comparisons(&contents, &view, &style, &mut out).unwrap();
    write_exports(&contents, &view, &style, &mut out).unwrap();
    let text = String::from_utf8(out).expect("the output is UTF-8");
    assert!(!text.contains('\x1b'), "an escape reached the terminal");
});

fn write_reports(all: &Contents, view: &View, style: &Style, out: &mut dyn Write) -> Result<()> {
    let leaks = ANALYZER.leak_report(all.clone(), &all.dumps[..all.dumps.len() / 2], view);
    for report in [ANALYZER.report(all.clone(), view), leaks] {
        text::summary(&report, style, out)?;
        text::check(&report, style, out)?;
        text::stacks(&report, style, out)?;
        text::tree(&report, style, out)?;
        markdown::summary(&report, out)?;
        html::summary(&report, out)?;
        json::write(&report, out)?;
    }
    Ok(())
}

fn write_comparisons(
    all: &Contents,
    view: &View,
    style: &Style,
    out: &mut dyn Write,
) -> Result<()> {
    let diff = compare::diff(&ANALYZER, all.dumps.clone(), view);
    text::diff(&diff, style, out)?;
    text::live(&diff, "sampling", style, out)?;
    text::sample_line(&diff, out)?;
    markdown::diff(&diff, out)?;
    html::diff(&diff, out)?;
    json::write(&diff, out)?;

    let mut fleet = Fleet::new(view.clone());
    for dump in &all.dumps {
        fleet.add(&ANALYZER.analyze(dump.clone()));
    }
    let fleet = fleet.report();
    text::fleet(&fleet, style, out)?;
    markdown::fleet(&fleet, out)?;
    html::fleet(&fleet, out)?;
    json::write(&fleet, out)
}

fn write_exports(all: &Contents, view: &View, style: &Style, out: &mut dyn Write) -> Result<()> {
    for (number, dump) in (1..).zip(&all.dumps) {
        let analysis = ANALYZER.analyze(dump.clone());
        export::dot(&analysis, &view.filter, out)?;
        export::folded(&analysis, &view.filter, out)?;
        export::ndjson(&analysis, number, &view.filter, out)?;
        export::traceback(&analysis, &view.filter, out)?;
        if let Some(last) = dump.goroutines().next_back() {
            text::ancestry(&analysis.ancestry(last), style, out)?;
        }

        let mut profile = Vec::new();
        export::pprof(&analysis, &view.filter, &mut profile)?;
        let read_back = gdump::parse(profile).expect("gdump reads its own profile");
        assert_eq!(read_back.dumps[0].goroutine_count(), dump.goroutine_count());
    }
    Ok(())
}
