//! Runs the rules over a dump.

use std::fmt;
use std::sync::Arc;

use crate::catalog::Pattern;
use crate::config::Ignore;
use crate::names::Name;
use crate::rules::{self, Context};
use crate::{Analysis, Config, Dump, Finding, FindingKind, Race};

/// Past this many, notes are no longer read.
const MAX_NOTES: usize = 6;

/// A rule of your own. Give it a name with a slash in it, such as `acme/idle-shards`.
///
/// Any `Fn(&Analysis) -> Vec<Finding>` is one.
pub trait Rule: Send + Sync {
    /// Looks at a dump that the built-in rules have already seen.
    fn check(&self, analysis: &Analysis) -> Vec<Finding>;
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
    config: Config,
    rules: Vec<Arc<dyn Rule>>,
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

    /// Groups the goroutines, builds the graph and runs the rules.
    pub fn analyze(&self, dump: Dump) -> Analysis {
        let mut analysis = Analysis::new(dump, self.config.clone());
        let mut findings = self.accept(&analysis, rules::check_all(Context::new(&analysis)));
        Finding::rank(&mut findings);
        let first_note = findings.partition_point(Finding::is_alarm);
        findings.truncate(first_note + MAX_NOTES);
        analysis.findings = findings;

        for rule in &self.rules {
            let findings = self.accept(&analysis, rule.check(&analysis));
            analysis.findings.extend(findings);
            Finding::rank(&mut analysis.findings);
        }
        analysis
    }

    /// The finding for each race report, less those that the configuration ignores.
    pub fn race_findings(&self, races: &[Race]) -> Vec<Finding> {
        let is_wanted = |(race, finding): &(&Race, Finding)| {
            let frames = race.accesses.iter().flat_map(|access| &access.frames);
            let names: Vec<Name> = frames.map(|frame| Name::new(frame.function())).collect();
            !self.config.ignores.iter().any(|ignore| ignore.covers(finding, names.iter()))
        };
        races
            .iter()
            .map(|race| (race, rules::race_finding(race)))
            .filter(is_wanted)
            .map(|(_, finding)| finding)
            .collect()
    }

    /// Completes findings, and drops those that the configuration ignores.
    fn accept(&self, analysis: &Analysis, findings: Vec<Finding>) -> Vec<Finding> {
        findings
            .into_iter()
            .map(|finding| complete(analysis, finding))
            .filter(|finding| !is_ignored(analysis, finding))
            .collect()
    }
}

pub(crate) fn complete(analysis: &Analysis, mut finding: Finding) -> Finding {
    let main = finding
        .root_groups
        .first()
        .or(finding.groups.first())
        .and_then(|id| analysis.stack_by_id(id));
    if finding.look_at.is_none() {
        // A library's line shows where work is stuck, but not who leaked its goroutines.
        let in_library = main
            .and_then(|stack| stack.telling_frame())
            .filter(|_| finding.kind != FindingKind::Leak);
        finding.look_at = main.and_then(|stack| stack.own_frame()).or(in_library).cloned();
    }
    if finding.fingerprint.is_empty() {
        finding.about(&main.map(|stack| stack.subject()).unwrap_or_default())
    } else {
        finding
    }
}

pub(crate) fn is_ignored(analysis: &Analysis, finding: &Finding) -> bool {
    analysis.model.config.ignores.iter().any(|ignore| {
        let stacks = finding.groups.iter().filter_map(|id| analysis.stack_by_id(id));
        let functions = stacks.flat_map(|stack| stack.functions().chain(stack.creator()));
        ignore.covers(finding, functions.map(|function| &function.name))
    })
}

impl Ignore {
    pub(crate) fn covers<'a>(
        &self,
        finding: &Finding,
        mut functions: impl Iterator<Item = &'a Name>,
    ) -> bool {
        self.rule.as_ref().is_none_or(|rule| *rule.get_ref() == finding.rule)
            && self
                .fingerprint
                .as_ref()
                .is_none_or(|fingerprint| *fingerprint == finding.fingerprint)
            && self
                .function
                .as_deref()
                .map(Pattern::new)
                .is_none_or(|pattern| functions.any(|name| pattern.matches(name)))
    }
}

impl fmt::Debug for Analyzer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Analyzer").field("own_rules", &self.rules.len()).finish_non_exhaustive()
    }
}
