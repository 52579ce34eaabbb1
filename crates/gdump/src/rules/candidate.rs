//! What a rule hands to triage.

use super::RuleInfo;
use crate::finding::{Finding, Severity};
use crate::snapshot::{GroupIndex, GroupRef};

/// A finding, with what triage needs to weigh it against others.
#[derive(Debug, Clone)]
pub(crate) struct Candidate {
    pub finding: Finding,
    /// The group that it is about. It gives way to a stronger candidate that covers this group.
    pub main: Option<GroupIndex>,
    /// The groups that it explains, causes and victims alike.
    pub covers: Vec<GroupIndex>,
    /// The groups whose goroutines its title counts.
    pub counted: Vec<GroupIndex>,
    /// What to call those groups, if the title counts only some of their goroutines.
    pub counted_as: Option<&'static str>,
    /// What its fingerprint is about, if not its first root or group.
    pub subject: Option<String>,
    /// The program's function that tells it from other findings with the same subject.
    pub maker: Option<String>,
    /// Whether it may be only a part of what another candidate of its rule is about.
    pub is_part: bool,
    /// Of two candidates of one rule, the larger explains the smaller.
    pub size: u64,
    /// Whether it is a suspicion of growth, which a series without growth clears.
    pub expects_growth: bool,
}

impl Candidate {
    pub fn new(rule: &RuleInfo, severity: Severity, title: impl Into<String>) -> Self {
        Self {
            finding: Finding::new(rule.name, rule.kind, severity, title).with_advice(rule.fix),
            main: None,
            covers: Vec::new(),
            counted: Vec::new(),
            counted_as: None,
            subject: None,
            maker: None,
            is_part: false,
            size: 0,
            expects_growth: false,
        }
    }

    /// A warning, or with a doubt a note that keeps the verdict open.
    pub fn unless(rule: &RuleInfo, doubt: Option<&str>, title: impl Into<String>) -> Self {
        let Some(doubt) = doubt else { return Self::new(rule, Severity::Warning, title) };
        let mut candidate = Self::new(rule, Severity::Note, title).against(doubt);
        candidate.finding.unsettled = true;
        candidate
    }

    /// Adds groups that it concerns. The first that are added are those that it is about.
    pub fn groups(mut self, groups: &[GroupRef<'_>]) -> Self {
        let indexes = groups.iter().map(|group| group.index);
        if self.main.is_none() {
            self.main = indexes.clone().next();
            self.counted = indexes.clone().collect();
            self.size = groups.iter().map(|group| group.count).sum();
        }
        self.covers.extend(indexes);
        self.finding = self.finding.with_groups(groups.iter().map(|group| group.data));
        self
    }

    pub fn roots(mut self, groups: &[GroupRef<'_>]) -> Self {
        self.finding = self.finding.with_roots(groups.iter().map(|group| group.data));
        self
    }

    /// Adds a line, or several, that speak for it.
    pub fn evidence(mut self, lines: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.finding.evidence.extend(lines.into_iter().map(Into::into));
        self
    }

    pub fn against(mut self, doubt: impl Into<String>) -> Self {
        self.finding.against.push(doubt.into());
        self
    }

    pub fn advice(mut self, advice: impl Into<String>) -> Self {
        self.finding.advice = advice.into();
        self
    }

    pub fn about(mut self, subject: impl Into<String>) -> Self {
        self.subject = Some(subject.into());
        self
    }

    pub fn is_alarm(&self) -> bool {
        self.finding.is_alarm()
    }
}
