//! What a rule has to say.

use std::collections::HashMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Frame, Group};

/// One cause of trouble, with its victims folded in.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Finding {
    /// The name of the rule that found it.
    pub rule: String,
    /// A hash of the rule and the functions concerned, which survives a rebuild.
    pub fingerprint: String,
    /// What kind of trouble it is.
    pub kind: FindingKind,
    /// How sure the dump makes it.
    pub severity: Severity,
    /// One line, in the user's terms.
    pub title: String,
    /// What speaks for it.
    pub evidence: Vec<String>,
    /// What speaks against it.
    pub against: Vec<String>,
    /// What to do next.
    pub advice: String,
    /// The first line to look at, in the program's own code where the dump shows any.
    pub look_at: Option<Frame>,
    /// How many goroutines it concerns.
    pub count: u64,
    /// The ids of their groups.
    pub groups: Vec<String>,
    /// The groups thought to cause it, likeliest first.
    pub root_groups: Vec<String>,
    /// Who waits for whom, from the victims to the cause.
    pub chain: Vec<Step>,
}

/// One link of a blocking chain: goroutines, or an object that they wait on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Step {
    /// How the previous step leads here, such as `waits for`. Empty for the first.
    pub relation: String,
    /// What this is, such as `goroutine 335 in inventory.(*Stock).Reserve`.
    pub label: String,
    /// The group's id, unless this is an object. In a cycle the last step repeats an earlier one.
    pub group: Option<String>,
    /// If the relation is inferred rather than read, the reason for it.
    pub inferred: Option<String>,
}

/// The kinds of [`Finding`], most urgent first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FindingKind {
    /// The process died.
    Crash,
    /// The race detector reported a data race.
    Race,
    /// Work has stopped.
    Stuck,
    /// Goroutines pile up, though work goes on.
    Leak,
    /// Work is slow, not stuck.
    Pressure,
}

/// How sure the dump makes a [`Finding`]. A greater value is worse.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    /// A candidate, or a fact worth knowing, which healthy programs also show.
    Note,
    /// Probably a fault: worth waking someone for.
    Warning,
    /// The dump proves a fault.
    Error,
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Crash => "crash",
            Self::Race => "race",
            Self::Stuck => "stuck",
            Self::Leak => "leak",
            Self::Pressure => "pressure",
        })
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

impl Finding {
    /// Starts a finding. The analyzer fills in the fingerprint and the line to look at, from its
    /// first root group or group.
    pub fn new(
        rule: impl Into<String>,
        kind: FindingKind,
        severity: Severity,
        title: impl Into<String>,
    ) -> Self {
        Self {
            rule: rule.into(),
            fingerprint: String::new(),
            kind,
            severity,
            title: title.into(),
            evidence: Vec::new(),
            against: Vec::new(),
            advice: String::new(),
            look_at: None,
            count: 0,
            groups: Vec::new(),
            root_groups: Vec::new(),
            chain: Vec::new(),
        }
    }

    /// Adds something that speaks for it.
    #[must_use]
    pub fn with_evidence(mut self, evidence: impl Into<String>) -> Self {
        self.evidence.push(evidence.into());
        self
    }

    /// Adds something that speaks against it.
    #[must_use]
    pub fn with_doubt(mut self, against: impl Into<String>) -> Self {
        self.against.push(against.into());
        self
    }

    /// Says what to do next.
    #[must_use]
    pub fn with_advice(mut self, advice: impl Into<String>) -> Self {
        self.advice = advice.into();
        self
    }

    /// Adds groups that it concerns, and counts their goroutines.
    #[must_use]
    pub fn with_groups<'a>(mut self, groups: impl IntoIterator<Item = &'a Group>) -> Self {
        for group in groups {
            self.count += group.count;
            self.groups.push(group.id.clone());
        }
        self
    }

    /// Adds groups thought to cause it, likeliest first.
    #[must_use]
    pub fn with_roots<'a>(mut self, groups: impl IntoIterator<Item = &'a Group>) -> Self {
        self.root_groups.extend(groups.into_iter().map(|group| group.id.clone()));
        self
    }

    /// Sets the fingerprint from text that stays the same across builds and runs.
    #[must_use]
    pub(crate) fn about(mut self, subject: &str) -> Self {
        let hash = xxh3_64(format!("{}\0{subject}", self.rule).as_bytes());
        self.fingerprint = format!("{:012x}", hash >> 16);
        self
    }

    /// Refers to other groups instead, each once. A group with no new name is dropped.
    pub(crate) fn rename_groups(&mut self, rename: impl Fn(&String) -> Option<String>) {
        for ids in [&mut self.groups, &mut self.root_groups] {
            *ids = ids
                .iter()
                .filter_map(&rename)
                .collect::<indexmap::IndexSet<_>>()
                .into_iter()
                .collect();
        }
        self.chain.iter_mut().for_each(|step| step.group = step.group.as_ref().and_then(&rename));
    }

    pub(crate) fn is_alarm(&self) -> bool {
        self.severity >= Severity::Warning
    }

    /// Sorts most important first. The sort is stable, so equals stay in the order of their rules.
    pub(crate) fn rank(findings: &mut [Self]) {
        use std::cmp::Reverse;
        findings.sort_by_key(|finding| {
            (Reverse(finding.severity), finding.kind, Reverse(finding.count))
        });
    }
}

/// Findings that are known and accepted, by fingerprint, each up to the severity that it had.
#[derive(Debug, Clone, Default)]
pub struct Baseline(HashMap<String, Severity>);

impl Baseline {
    /// Whether the finding is known, and no worse than it was.
    pub fn accepts(&self, finding: &Finding) -> bool {
        self.0.get(&finding.fingerprint).is_some_and(|known| finding.severity <= *known)
    }
}

/// From fingerprints and severities.
impl FromIterator<(String, Severity)> for Baseline {
    fn from_iter<I: IntoIterator<Item = (String, Severity)>>(known: I) -> Self {
        let mut worst = HashMap::new();
        for (fingerprint, severity) in known {
            let slot = worst.entry(fingerprint).or_insert(severity);
            *slot = severity.max(*slot);
        }
        Self(worst)
    }
}
