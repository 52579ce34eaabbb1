//! Says what grew between dumps of one process.
//!
//! `cargo run -p gdump-examples --example compare testdata/faults/ticker-unstopped.{04,14}m.txt.gz`

fn main() -> Result<(), gdump::ReadError> {
    let mut dumps = Vec::new();
    for path in std::env::args().skip(1) {
        dumps.extend(gdump::parse_file(path)?.dumps);
    }
    let report = gdump::compare::diff(&gdump::Analyzer::new(), dumps, &gdump::View::default());
    println!("{}", report.verdict.headline);
    for changed in report.groups.iter().filter(|group| group.change() >= 10) {
        println!("{:?} {}", changed.counts, changed.group.name);
    }
    Ok(())
}
