//! A gate for a test harness: fails if the dump that a suite left on standard input shows a leak.
//!
//! `cargo run -p gdump-examples --example leak_gate < testdata/servers/operator-0.3.1020s.txt.gz`

use std::process::ExitCode;

use gdump::{FindingKind, Reader, Severity};

fn main() -> Result<ExitCode, gdump::ReadError> {
    let contents = Reader::new().threads(1).read("the suite's output", std::io::stdin())?;
    // A dump that is cut could hide a leak, so a gate must not pass it.
    let mut failures: Vec<String> = contents.warnings.iter().map(ToString::to_string).collect();
    for analysis in contents.dumps.into_iter().map(gdump::analyze) {
        let leaks = analysis.findings().iter().filter(|finding| {
            finding.kind == FindingKind::Leak && finding.severity >= Severity::Warning
        });
        failures.extend(leaks.map(|leak| format!("{}. {}", leak.title, leak.advice)));
    }
    failures.iter().for_each(|failure| println!("FAIL: {failure}"));
    if failures.is_empty() {
        println!("ok: no leak");
    }
    Ok(ExitCode::from(u8::from(!failures.is_empty())))
}
