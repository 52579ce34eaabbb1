//! What a `cases.json` expects of one small dump.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;

use gdump::{Analyzer, Dump, Severity};
use serde::Deserialize;

#[derive(Debug, Deserialize)]
pub struct Expectation {
    run: Vec<String>,
    alarm: Option<bool>,
    alarms: Option<usize>,
    names: Option<String>,
    root: Option<String>,
    #[serde(skip)]
    dump: Option<Dump>,
}

impl Expectation {
    /// Those that judge one dump with no option, by name.
    pub fn all_in(folder: &Path) -> Result<BTreeMap<String, Self>, Box<dyn Error>> {
        let mut all: BTreeMap<String, Self> =
            serde_json::from_slice(&std::fs::read(folder.join("cases.json"))?)?;
        for case in all.values_mut() {
            if let [command, file] = &case.run[..]
                && matches!(command.as_str(), "check" | "summarize")
                && let Ok(mut contents) = gdump::parse_file(folder.join(file))
                && contents.dumps.len() == 1
            {
                case.dump = contents.dumps.pop();
            }
        }
        all.retain(|_, case| case.dump.is_some());
        Ok(all)
    }

    pub fn is_met(&self, analyzer: &Analyzer) -> bool {
        let Some(dump) = &self.dump else { return false };
        let analysis = analyzer.analyze(dump.clone());
        let alarms = analysis.findings().iter().filter(|it| it.severity > Severity::Note).count();
        let has = |ids: &[String], name: &str| {
            let groups = ids.iter().filter_map(|id| analysis.group(id));
            groups
                .flat_map(|it| it.frames.iter().chain(&it.created_by))
                .any(|it| it.function().contains(name))
        };
        let first = analysis.findings().first();
        self.alarm.is_none_or(|wanted| wanted == (alarms > 0))
            && self.alarms.is_none_or(|wanted| wanted == alarms)
            && self
                .root
                .as_ref()
                .is_none_or(|name| first.is_some_and(|it| has(&it.root_groups, name)))
            && self.names.as_ref().is_none_or(|name| {
                first.is_some_and(|it| has(&it.groups, name) || has(&it.root_groups, name))
            })
    }
}
