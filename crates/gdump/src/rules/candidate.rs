//! What a rule hands to triage.

use super::RuleInfo;
use crate::evidence::History;
use crate::finding::{Finding, FindingKind, Severity};
use crate::infer::{Inference, Level};
use crate::snapshot::{GroupIndex, GroupRef, Snapshot};

/// All that a rule can see.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Context<'a> {
    pub snapshot: &'a Snapshot,
    pub inference: &'a Inference,
    /// What earlier dumps of the process add, if there are any.
    pub history: Option<&'a History>,
}

/// How much a candidate says. Of two as severe about the same goroutines, the one that says more stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Explains {
    /// Only that something is wrong.
    Symptom,
    /// That goroutines pile up.
    Leak,
    /// Which library object they belong to.
    Object,
    /// What they are stuck on.
    Wait,
    /// What the runtime, a tool or a library's own wait says about that.
    Report,
    /// Who holds the lock, or why the process died.
    Cause,
    /// Whatever a rule of the user's knows.
    Own,
}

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
    pub explains: Explains,
    /// The other rules under which the same goroutines would be reported with less or more evidence.
    pub aliases: &'static [&'static str],
    /// The groups that weak signs point to, if its own cause is not known.
    pub may_follow: Vec<GroupIndex>,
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
            explains: if rule.kind == FindingKind::Crash {
                Explains::Cause
            } else {
                Explains::Report
            },
            aliases: &[],
            may_follow: Vec::new(),
            is_part: false,
            size: 0,
            expects_growth: false,
        }
    }

    /// A warning, or with a doubt a note, which keeps the verdict open if it is suspicious.
    pub fn at(
        rule: &RuleInfo,
        level: Level,
        doubt: Option<&str>,
        title: impl Into<String>,
    ) -> Self {
        let severity = if level == Level::Alarm { Severity::Warning } else { Severity::Note };
        let mut candidate = Self::new(rule, severity, title);
        candidate.finding.against.extend(doubt.map(str::to_owned));
        candidate.finding.unsettled = level == Level::Suspicious;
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
}
