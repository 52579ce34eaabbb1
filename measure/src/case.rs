//! A labelled run with its dumps, and the trials that it is put to.

use std::error::Error;
use std::path::{Path, PathBuf};

use gdump::{Analyzer, Config, Dump, Group, Health, View, compare};

use crate::label::Label;

#[derive(Debug)]
pub struct Case {
    pub label: Label,
    pub program: String,
    /// Whether the dumps were taken within a minute of the fault, so that a suspect is enough.
    is_fresh: bool,
    dumps: Vec<Dump>,
    /// The last dump in other formats.
    others: Vec<Dump>,
    /// The folder of its source, if that is at hand.
    source: Option<PathBuf>,
}

impl Case {
    pub fn all_in(folder: &Path) -> Result<Vec<Self>, Box<dyn Error>> {
        let labels: Vec<Label> =
            serde_json::from_slice(&std::fs::read(folder.join("labels.json"))?)?;
        let read = |files: &[String]| -> Result<Vec<Dump>, Box<dyn Error>> {
            let mut dumps = Vec::new();
            for file in files {
                dumps.extend(gdump::parse_file(folder.join(file))?.dumps.pop());
            }
            Ok(dumps)
        };
        let mut names = folder.iter().rev().map(|name| name.to_string_lossy());
        let name = names.find(|name| name != "dumps" && name != "fresh").unwrap_or_default();
        let mut cases = Vec::new();
        // A leak in a test suite is for the gate, and some hangs have no known waiter.
        let is_judged = |it: &Label| {
            it.test_package.is_none()
                || (it.truth != "leak" && (it.truth != "stuck" || !it.waiters.is_empty()))
        };
        for label in labels.into_iter().filter(is_judged) {
            let program = label.program.as_deref().unwrap_or(name.trim_end_matches("-fresh"));
            cases.push(Self {
                program: program.split(' ').next().unwrap_or_default().to_owned(),
                is_fresh: folder.to_string_lossy().trim_end_matches('/').ends_with("fresh"),
                dumps: read(&label.files)?,
                source: [folder.join("program"), folder.join("../program")]
                    .into_iter()
                    .find(|it| it.is_dir()),
                others: read(&label.also)?,
                label,
            });
        }
        Ok(cases)
    }

    pub fn last_dump(&self) -> Option<&Dump> {
        self.dumps.last()
    }

    /// The name of each trial, and what is wrong with its result.
    pub fn trials(&self, config: &Config) -> Vec<(&'static str, Option<String>)> {
        let analyzer = &Analyzer::new().config(config.clone());
        let label = &self.label;
        let flaw = if self.is_fresh { Label::flaw_of_suspects } else { Label::flaw };
        let mut trials = Vec::new();
        // A faulty case is judged by its last dump, and a healthy one by every dump.
        let skipped = if label.is_healthy() { 0 } else { self.dumps.len().saturating_sub(1) };
        let analyses: Vec<_> =
            self.dumps[skipped..].iter().map(|it| analyzer.analyze(it.clone())).collect();
        if !label.needs_series {
            let mut flaws = analyses
                .iter()
                .filter_map(|it| flaw(label, it.findings(), &Vec::from_iter(it.groups())));
            trials.push(("one dump", flaws.next()));
            if let Some(last) =
                analyses.last().filter(|_| label.test_package.is_none() && !label.long_polls)
            {
                let is_wrong = (last.verdict().health == Health::Healthy) != label.is_healthy();
                trials.push(("verdict", is_wrong.then(|| last.verdict().headline)));
            }
        }
        if !self.others.is_empty() && !label.needs_series {
            let mut analyses = self.others.iter().map(|it| analyzer.analyze(it.clone()));
            let flaw = analyses
                .find_map(|it| label.flaw_of_suspects(it.findings(), &Vec::from_iter(it.groups())));
            trials.push(("profile", flaw));
            if label.is_healthy() {
                let analysis = analyzer.analyze(self.others[0].clone());
                trials.push(("no note", analysis.findings().first().map(|it| it.title.clone())));
            }
        }
        let checkout = self.source.as_ref().map(|it| gdump_source::GoSource::new([it]));
        if let Some((checkout, last)) =
            checkout.zip(self.dumps.last()).filter(|_| !label.needs_series)
        {
            let analysis =
                Analyzer::new().config(config.clone()).source(checkout).analyze(last.clone());
            trials.push((
                "source",
                flaw(label, analysis.findings(), &Vec::from_iter(analysis.groups())),
            ));
        }
        if self.dumps.len() > 1 {
            let report = compare::diff(analyzer, self.dumps.clone(), &View::default());
            let groups: Vec<&Group> = report.groups.iter().map(|it| &it.group).collect();
            let misread =
                report.notices.first().map(|it| format!("one process was not taken as such: {it}"));
            trials.push(("series", misread.or_else(|| flaw(label, &report.findings, &groups))));
        }
        trials
    }
}
