//! Teaches gdump a program's own worker pool, and adds a rule about it.
//!
//! `cargo run -p gdump-examples --example custom_rule testdata/faults/healthy-steady.14m.txt.gz`

use gdump::{Analysis, Analyzer, Finding, FindingKind, Severity};

const CATALOG: &str = r#"
[[thing]]
name = "job worker"

[[goroutine]]
functions = ["internal/jobs.Pool.worker"]
thing = "job worker"
counts = true
waits = ["receive"]
"#;

fn oversized_pool(analysis: &Analysis) -> Vec<Finding> {
    let workers =
        analysis.groups().iter().filter(|group| group.thing.as_deref() == Some("job worker"));
    let unused =
        workers.filter(|group| group.idle && group.wait_minutes.is_some_and(|wait| wait.min >= 10));
    let finding = |group: &gdump::Group| {
        let title = format!("{} job workers have had no work for 10 minutes", group.count);
        Finding::new("shop/oversized-pool", FindingKind::Pressure, Severity::Note, title)
            .with_advice("Make the pool smaller.")
            .with_groups([group])
    };
    unused.map(finding).collect()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("usage: custom_rule FILE")?;
    let analyzer = Analyzer::new().config(CATALOG.parse()?).rule(oversized_pool);
    for dump in gdump::parse_file(path)?.dumps {
        for finding in analyzer.analyze(dump).findings() {
            println!("{} [{}]: {}", finding.severity, finding.rule, finding.title);
        }
    }
    Ok(())
}
