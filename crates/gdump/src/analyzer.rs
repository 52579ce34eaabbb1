//! Runs the rules over a dump.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use gdump_parse::{Dump, Race};

use crate::analysis::{Analysis, OwnRules, Rule};
use crate::code::{SharedSource, Source};
use crate::config::Config;
use crate::finding::Finding;
use crate::names::Name;
use crate::rules::{self, RuleInfo};
use crate::snapshot::Snapshot;
use crate::triage;

/// Analyses a dump with the built-in catalog, rules and thresholds.
pub fn analyze(dump: Dump) -> Analysis {
    Analyzer::new().analyze(dump)
}

/// Analyses dumps with a configuration and rules of your own.
#[derive(Clone, Default)]
pub struct Analyzer {
    pub(crate) config: Config,
    rules: OwnRules,
    source: Option<SharedSource>,
}

impl Analyzer {
    /// An analyzer with the built-in catalog, rules and thresholds.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces the configuration.
    #[must_use]
    pub fn config(mut self, config: Config) -> Self {
        self.config = config;
        self
    }

    /// Adds a rule, which runs after the built-in ones.
    #[must_use]
    pub fn rule(mut self, rule: impl Rule + 'static) -> Self {
        self.rules.0.push(Arc::new(rule));
        self
    }

    /// Reads the program's source as evidence, and shows its lines in findings and groups.
    #[must_use]
    pub fn source(mut self, source: impl Source + 'static) -> Self {
        self.source = Some(SharedSource(Arc::new(AssertUnwindSafe(Box::new(source)))));
        self
    }

    pub(crate) fn snapshot(&self, dump: Dump) -> Snapshot {
        let mut snapshot = Snapshot::new(dump, self.config.clone());
        if let Some(source) = &self.source {
            snapshot.read_code(source);
        }
        snapshot
    }

    /// The documentation of the built-in rules, and of the added ones that have any.
    pub fn rules(&self) -> impl Iterator<Item = RuleInfo> {
        rules::rules().copied().chain(self.rules.0.iter().filter_map(|rule| rule.info()))
    }

    /// The phrases by which the catalog knows the lines of a log that explain a finding. Findings
    /// quote such lines if the dump was read with them.
    ///
    /// ```
    /// let analyzer = gdump::Analyzer::new();
    /// let reader = gdump::Reader::new().keep_lines(analyzer.log_phrases());
    /// ```
    pub fn log_phrases(&self) -> impl Iterator<Item = &str> {
        let patterns = self.config.catalog.log_patterns.iter();
        patterns.flat_map(|pattern| &pattern.phrases).map(String::as_str)
    }

    /// Groups the goroutines, builds the graph and runs the rules.
    pub fn analyze(&self, dump: Dump) -> Analysis {
        Analysis::new(self.snapshot(dump), self.rules.clone(), None)
    }

    /// The finding for each race report, less those that the configuration ignores.
    pub fn race_findings(&self, races: &[Race]) -> Vec<Finding> {
        let mut findings = Vec::new();
        for race in races {
            let finding = rules::race_finding(race);
            let frames = race.accesses.iter().flat_map(|access| &access.frames);
            let names: Vec<Name> = frames.map(|frame| Name::new(frame.function())).collect();
            if !triage::is_ignored(&self.config, &finding, names.iter()) {
                findings.push(finding);
            }
        }
        findings
    }
}

impl fmt::Debug for Analyzer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Analyzer").field("own_rules", &self.rules).finish_non_exhaustive()
    }
}
