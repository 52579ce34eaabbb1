//! The findings of every recorded dump, word for word, so that each change shows as a diff.
//!
//! `INSTA_UPDATE=always cargo test -p gdump snapshots` writes them anew.

use std::fmt::Write;

use gdump::display::short_frame;
use gdump::{Analyzer, Finding, Verdict, View, compare};
use serde_json::Value;

use crate::support::{dump, files_in, path};

fn describe(text: &mut String, name: &str, verdict: &Verdict, findings: &[Finding]) {
    writeln!(text, "== {name}: {:?}. {}", verdict.health, verdict.headline).unwrap();
    for finding in findings {
        let Finding { severity, rule, fingerprint, title, .. } = finding;
        writeln!(text, "{severity} {rule} {fingerprint}: {title}").unwrap();
        for line in &finding.evidence {
            writeln!(text, "  for: {line}").unwrap();
        }
        for step in &finding.chain {
            let reason = step.inferred.as_ref().map(|reason| format!(" [{reason}]"));
            let reason = reason.unwrap_or_default();
            writeln!(text, "  chain: {} {}{reason}", step.relation, step.label).unwrap();
        }
        for line in &finding.against {
            writeln!(text, "  against: {line}").unwrap();
        }
        if let Some(frame) = &finding.look_at {
            writeln!(text, "  look at: {}", short_frame(frame)).unwrap();
        }
    }
}

fn each_dump(folder: &str) -> String {
    let mut text = String::new();
    for name in files_in(folder) {
        let Ok(contents) = gdump::parse_file(path(&format!("{folder}/{name}"))) else { continue };
        for dump in Analyzer::new().report(contents, &View::default()).dumps {
            describe(&mut text, &name, &dump.verdict, &dump.findings);
        }
    }
    text
}

fn each_series(folder: &str) -> String {
    let labels = std::fs::read(path(&format!("{folder}/labels.json"))).unwrap();
    let mut text = String::new();
    for case in serde_json::from_slice::<Vec<Value>>(&labels).unwrap() {
        let files = case["files"].as_array().unwrap().iter();
        let dumps = files.map(|file| dump(&format!("{folder}/{}", file.as_str().unwrap())));
        let report = compare::diff(&Analyzer::new(), dumps.collect(), &View::default());
        describe(&mut text, case["case"].as_str().unwrap(), &report.verdict, &report.findings);
    }
    text
}

fn services() -> Vec<String> {
    let folders = |service| [format!("{service}/dumps"), format!("{service}/fresh")];
    ["clinic", "collector", "exchange", "provisioner", "warehouse"]
        .into_iter()
        .flat_map(folders)
        .collect()
}

#[test]
fn single_dumps() {
    for folder in ["cases", "faults", "runtime", "servers"] {
        insta::assert_snapshot!(folder, each_dump(folder));
    }
    for folder in services() {
        insta::assert_snapshot!(folder.replace('/', "-"), each_dump(&folder));
    }
}

#[test]
fn series() {
    for folder in ["faults", "servers"] {
        insta::assert_snapshot!(format!("{folder}-series"), each_series(folder));
    }
    for folder in services() {
        insta::assert_snapshot!(folder.replace('/', "-") + "-series", each_series(&folder));
    }
}
