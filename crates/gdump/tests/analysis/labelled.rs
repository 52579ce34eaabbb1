//! Scores the findings against the labels in `testdata/`. With `--nocapture` it prints the scores.

use std::collections::HashSet;

use gdump::{Analyzer, Finding, Group, View, compare};
use serde::Deserialize;

use crate::support::{alarms, analysis, dump, path};

#[derive(Deserialize, Default)]
#[serde(default)]
struct Case {
    case: String,
    files: Vec<String>,
    also: Vec<String>,
    truth: String,
    culprits: Vec<String>,
    collateral: Vec<String>,
    root: Option<String>,
    also_root: Vec<String>,
    faulty: u64,
    no_holder: bool,
    needs_series: bool,
}

impl Case {
    /// What is wrong with the findings, if anything.
    fn judge(&self, findings: &[Finding], groups: &[&Group]) -> Option<String> {
        let alarms = alarms(findings);
        if self.truth == "healthy" {
            return alarms.first().map(|alarm| format!("false alarm: {}", alarm.title));
        }
        let Some(first) = alarms.first() else { return Some("missed".into()) };
        let named = |ids: &[String]| -> Vec<&Group> {
            groups.iter().copied().filter(|group| ids.contains(&group.id)).collect()
        };
        let has_any = |ids: &[String], wanted: &HashSet<&String>| {
            let named = named(ids);
            let mut frames =
                named.iter().flat_map(|group| group.frames.iter().chain(&group.created_by));
            frames.any(|frame| wanted.contains(&frame.function().to_owned()))
        };
        let concerns = |finding: &Finding, wanted| {
            has_any(&finding.groups, wanted) || has_any(&finding.root_groups, wanted)
        };
        let roots: HashSet<&String> = self.root.iter().chain(&self.also_root).collect();
        let culprits: HashSet<&String> =
            self.culprits.iter().chain(roots.iter().copied()).collect();
        let related: HashSet<&String> =
            self.collateral.iter().chain(culprits.iter().copied()).collect();

        let flaws = [
            (!concerns(first, &culprits), "the first finding is not the fault"),
            (
                !roots.is_empty()
                    && !has_any(&first.root_groups[..first.root_groups.len().min(3)], &roots),
                "the root is not named",
            ),
            (
                named(&first.groups).iter().map(|group| group.count).sum::<u64>()
                    > 8 * self.faulty + 20,
                "innocents are swept in",
            ),
            (
                self.no_holder && first.root_groups.chunks(1).any(|id| !has_any(id, &culprits)),
                "an innocent is blamed",
            ),
            (alarms.iter().any(|alarm| !concerns(alarm, &related)), "an alarm is unrelated"),
            (alarms.len() > 3, "one cause has many alarms"),
        ];
        flaws.iter().find(|(is_so, _)| *is_so).map(|(_, flaw)| (*flaw).to_owned())
    }

    /// A faulty case by its last dump, and a healthy one by every dump in every format.
    fn alone(&self, folder: &str) -> Option<String> {
        let skipped = if self.truth == "healthy" { 0 } else { self.files.len() - 1 };
        let also = self.also.iter().filter(|_| self.truth == "healthy");
        self.files.iter().skip(skipped).chain(also).find_map(|file| {
            let analysis = analysis(&format!("{folder}/{file}"));
            self.judge(analysis.findings(), &analysis.groups().iter().collect::<Vec<_>>())
        })
    }

    fn as_series(&self, folder: &str) -> Option<String> {
        let dumps = self.files.iter().map(|file| dump(&format!("{folder}/{file}"))).collect();
        let report = compare::diff(&Analyzer::new(), dumps, &View::default());
        let misread = report
            .notices
            .first()
            .map(|notice| format!("one process was not taken as such: {notice}"));
        misread.or_else(|| {
            self.judge(
                &report.findings,
                &report.groups.iter().map(|group| &group.group).collect::<Vec<_>>(),
            )
        })
    }
}

fn misses(folder: &str) -> Vec<String> {
    let cases: Vec<Case> =
        serde_json::from_slice(&std::fs::read(path(&format!("{folder}/labels.json"))).unwrap())
            .unwrap();
    let mut misses = Vec::new();
    let mut score = |mode: &str, results: Vec<(&Case, Option<String>)>| {
        let right = results.iter().filter(|(_, flaw)| flaw.is_none()).count();
        println!("{folder}, {mode}: {right} of {}", results.len());
        misses.extend(
            results
                .into_iter()
                .filter_map(|(case, flaw)| Some(format!("{} ({mode}): {}", case.case, flaw?))),
        );
    };
    score(
        "one dump",
        cases
            .iter()
            .filter(|case| !case.needs_series)
            .map(|case| (case, case.alone(folder)))
            .collect(),
    );
    score(
        "series",
        cases
            .iter()
            .filter(|case| case.files.len() > 1)
            .map(|case| (case, case.as_series(folder)))
            .collect(),
    );
    misses
}

#[test]
fn storefront() {
    assert_eq!(misses("faults"), [""; 0]);
}

#[test]
fn servers() {
    assert_eq!(misses("servers"), [""; 0]);
}

#[test]
fn dispatch() {
    assert_eq!(misses("dispatch"), [""; 0]);
}

#[test]
fn warehouse() {
    assert_eq!(misses("warehouse/dumps"), [""; 0]);
}

#[test]
fn collector() {
    // One loop that sends from its top level looks like a generator, so it is only a note.
    let missed = ["rollup-flush (one dump): missed", "rollup-flush (series): missed"];
    assert_eq!(misses("collector/dumps"), missed);
}

#[test]
fn studio() {
    assert_eq!(misses("studio/dumps"), [""; 0]);
}

#[test]
fn clinic() {
    assert_eq!(misses("clinic/dumps"), [""; 0]);
}

#[test]
fn exchange() {
    assert_eq!(misses("exchange/dumps"), [""; 0]);
}

#[test]
fn provisioner() {
    // A few dozen loops that wake may each serve a tenant, so only their growth is a warning.
    assert_eq!(misses("provisioner/dumps"), ["resize-capacity (one dump): missed"]);
}

#[test]
fn one_case_for_each_rule() {
    // No goroutine of that dump shows minutes, so it could be a process that started a moment ago.
    assert_eq!(misses("cases"), ["ticker-leak (one dump): missed"]);
}
