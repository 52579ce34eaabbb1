//! Runs the rules over a dump.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use gdump_parse::{Dump, Race};

use crate::analysis::Analysis;
use crate::code::{SharedSource, Source};
use crate::config::Config;
use crate::finding::Finding;
use crate::names::Name;
use crate::rules::{self, RuleInfo};
use crate::snapshot::Snapshot;
use crate::triage;

/// A rule of your own. Give it a name with a slash in it, such as `acme/idle-shards`.
///
/// Any `Fn(&Analysis) -> Vec<Finding>` is one.
pub trait Rule: Send + Sync {
    /// Looks at a dump that the built-in rules have already seen.
    fn check(&self, analysis: &Analysis) -> Vec<Finding>;

    /// The rule's name and documentation, for [`Analyzer::rules`].
    fn info(&self) -> Option<RuleInfo> {
        None
    }
}

impl<F: Fn(&Analysis) -> Vec<Finding> + Send + Sync> Rule for F {
    fn check(&self, analysis: &Analysis) -> Vec<Finding> {
        self(analysis)
    }
}

/// Analyses a dump with the built-in catalog, rules and thresholds.
pub fn analyze(dump: Dump) -> Analysis {
    Analyzer::new().analyze(dump)
}

/// Analyses dumps with a configuration and rules of your own.
#[derive(Clone, Default)]
pub struct Analyzer {
    pub(crate) config: Config,
    rules: Vec<Arc<dyn Rule>>,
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
        self.rules.push(Arc::new(rule));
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
        rules::rules().copied().chain(self.rules.iter().filter_map(|rule| rule.info()))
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
        let mut analysis = Analysis::new(self.snapshot(dump));
        for rule in &self.rules {
            for finding in rule.check(&analysis) {
                let mut finding = triage::complete(&analysis.snapshot, finding);
                if let Some(info) = rule.info().filter(|_| finding.advice.is_empty()) {
                    info.fix.clone_into(&mut finding.advice);
                }
                if triage::is_ignored_in(&analysis.snapshot, &finding) {
                    analysis.custom_ignored.push(finding);
                } else {
                    analysis.custom_findings.push(finding.clone());
                    analysis.findings.push(finding);
                }
            }
            triage::rank(&mut analysis.findings);
        }
        analysis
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
        f.debug_struct("Analyzer").field("own_rules", &self.rules.len()).finish_non_exhaustive()
    }
}
