//! What a rule has to say.

use std::fmt;

use gdump_parse::Frame;
use indexmap::IndexSet;
use serde::{Deserialize, Deserializer, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::code::Snippet;
use crate::display::short_function;
use crate::group::Group;

/// One cause of trouble, with its victims folded in.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Finding {
    /// The name of the rule that found it.
    pub rule: String,
    /// A hash of the rule and the functions concerned, which survives a rebuild.
    pub fingerprint: String,
    /// A finer hash, which also holds the program's code that is to blame.
    #[serde(default)]
    pub identity: String,
    /// A hash of the rule and the code concerned, which is the same however closures were inlined.
    #[serde(default)]
    pub signature: String,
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
    /// The groups that weaker signs point to, likeliest first, where the cause is not known.
    #[serde(default)]
    pub candidate_groups: Vec<String>,
    /// The few calls that tell what the cause is doing, outermost first.
    #[serde(default)]
    pub calls: Vec<Frame>,
    /// The groups that pile up or wait only because of it, and that `count` leaves out.
    #[serde(default)]
    pub symptom_groups: Vec<String>,
    /// Whether it is a note of such weight that the process cannot be called healthy.
    #[serde(default)]
    pub unsettled: bool,
    /// If the source has shown the bug, its kind, such as `skipped-unlock`. The title, the advice
    /// and the line to look at are then the bug's, and the first evidence is what the dump shows.
    #[serde(default)]
    pub bug: Option<String>,
    /// If the program's source was given, the code at the bug, at the wait and at its other end.
    #[serde(default)]
    pub code: Vec<Snippet>,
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
    /// How the link to these goroutines is known.
    #[serde(default)]
    pub basis: Option<Basis>,
}

/// How something is known, weakest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Basis {
    /// Types or packages have the same name.
    Name,
    /// Waits are long, or began together.
    Timing,
    /// Where goroutines stand in a function, or who started whom.
    Position,
    /// The program's source says so, of some instance of the type.
    Source,
    /// Pointers are the same.
    Address,
    /// The runtime says so.
    Runtime,
    /// A value from a later release, in a report that was read.
    #[serde(other)]
    Other,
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
    /// A value from a later release, in a report that was read.
    #[serde(other)]
    Other,
}

/// How sure the dump makes a [`Finding`]. A greater value is worse.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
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

/// A severity from a later release reads as a warning, so that it is not overlooked.
impl<'de> Deserialize<'de> for Severity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(rename_all = "kebab-case")]
        enum Read {
            Note,
            Warning,
            Error,
            #[serde(other)]
            Other,
        }
        Ok(match Read::deserialize(deserializer)? {
            Read::Note => Self::Note,
            Read::Warning | Read::Other => Self::Warning,
            Read::Error => Self::Error,
        })
    }
}

impl Step {
    pub(crate) fn new(relation: &str, label: String, group: Option<&Group>) -> Self {
        Self {
            relation: relation.to_owned(),
            label,
            group: group.map(|group| group.id.clone()),
            inferred: None,
            basis: None,
        }
    }
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Crash => "crash",
            Self::Race => "race",
            Self::Stuck => "stuck",
            Self::Leak => "leak",
            Self::Pressure => "pressure",
            Self::Other => "other",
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
    /// Whether it says that the process was killed, which is mostly done because of a hang.
    pub(crate) fn is_sent_abort(&self) -> bool {
        (self.kind, self.severity) == (FindingKind::Crash, Severity::Warning)
            && self.groups.is_empty()
    }

    /// Its [`calls`](Self::calls) on one line, if there are several: `TestTwice > bbolt.Open > bbolt.flock`.
    pub fn call_path(&self) -> Option<String> {
        let names: Vec<String> =
            self.calls.iter().map(|it| short_function(it.function())).collect();
        (names.len() > 1).then(|| names.join(" > "))
    }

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
            identity: String::new(),
            signature: String::new(),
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
            candidate_groups: Vec::new(),
            calls: Vec::new(),
            symptom_groups: Vec::new(),
            unsettled: false,
            bug: None,
            code: Vec::new(),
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

    /// Sets what the fingerprint is about, in place of the first root group or group. The text
    /// must stay the same across builds and runs, so it should hold no lines, ids or counts.
    #[must_use]
    pub fn with_subject(mut self, subject: &str) -> Self {
        self.fingerprint = short_hash(&self.rule, subject);
        self.identity.clone_from(&self.fingerprint);
        self
    }

    /// Adds a chain, such as one of [`Analysis::chains`](crate::Analysis::chains).
    #[must_use]
    pub fn with_chain(mut self, steps: impl IntoIterator<Item = Step>) -> Self {
        self.chain.extend(steps);
        self
    }

    /// Refers to other groups instead, each once. A group with no new name is dropped.
    pub(crate) fn rename_groups(&mut self, rename: impl Fn(&String) -> Option<String>) {
        for ids in [
            &mut self.groups,
            &mut self.root_groups,
            &mut self.candidate_groups,
            &mut self.symptom_groups,
        ] {
            let renamed: IndexSet<String> = ids.iter().filter_map(&rename).collect();
            *ids = renamed.into_iter().collect();
        }
        for step in &mut self.chain {
            step.group = step.group.as_ref().and_then(&rename);
        }
    }

    /// The id of the group that it is named after.
    pub(crate) fn first_group(&self) -> Option<&String> {
        self.root_groups.first().or(self.groups.first())
    }

    /// Whether it keeps a process from being called healthy.
    pub(crate) fn is_of_weight(&self) -> bool {
        self.is_alarm() || self.unsettled
    }

    pub(crate) fn is_alarm(&self) -> bool {
        self.severity >= Severity::Warning
    }
}

/// Baselines hold these hashes, so they must be the same in every release.
pub(crate) fn short_hash(prefix: &str, text: &str) -> String {
    format!("{:012x}", xxh3_64(format!("{prefix}\0{text}").as_bytes()) >> 16)
}
