//! Prints the verdict and the findings of each dump in a file.
//!
//! `cargo run -p gdump-examples --example summarize testdata/faults/lock-order.14m.txt.gz`

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("usage: summarize FILE")?;
    for dump in gdump::parse_file(path)?.dumps {
        let analysis = gdump::analyze(dump);
        println!("{}", analysis.verdict().headline);
        for finding in analysis.findings() {
            println!("{}: {}", finding.severity, finding.title);
        }
    }
    Ok(())
}
