//! The one-line answer, and what it could not take into account.

use serde::{Deserialize, Serialize};

use crate::display::counted;
use crate::{Finding, FindingKind, Severity};

/// Whether anything is wrong.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Verdict {
    /// The answer, for programs.
    pub health: Health,
    /// The answer, for people.
    pub headline: String,
    /// What the input could not show, and how to take a better one.
    pub limits: Vec<String>,
}

/// The answers that a [`Verdict`] gives.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Health {
    /// A finding is an error.
    Faulty,
    /// A finding is a warning.
    Suspect,
    /// Nothing was found, but the input could not have shown much.
    Unknown,
    /// There is no warning or error, in an input that could have shown one.
    Healthy,
}

impl Verdict {
    pub(crate) const ALL_CLEAR: &str = "No sign of a hang or a growing leak.";

    /// `findings` are ranked. `all_clear` is the headline when there is no alarm and no limit.
    pub(crate) fn new(findings: &[Finding], limits: Vec<String>, all_clear: &str) -> Self {
        let may_grow = |note: &Finding| {
            note.kind == FindingKind::Leak
                && !matches!(note.rule.as_str(), "idle-since-startup" | "outlier")
        };
        let (health, answer) = match findings.first().filter(|first| first.is_alarm()) {
            Some(first) => {
                let is_proved = first.severity == Severity::Error;
                let answer = match (first.kind, is_proved) {
                    (FindingKind::Crash, _) if first.rule == "test-timeout" => "A test hung.",
                    (FindingKind::Crash, true) => "The process crashed.",
                    (FindingKind::Crash, false) => "The process panicked and recovered.",
                    (FindingKind::Race, _) => "The program has a data race.",
                    (FindingKind::Stuck, true) => "Work is stuck.",
                    (FindingKind::Stuck, false) => "Work is probably stuck.",
                    (FindingKind::Leak, true) => "Goroutines have leaked.",
                    (FindingKind::Leak, false) => "Goroutines are probably leaking.",
                    (FindingKind::Pressure, _) => "The process is under heavy pressure.",
                };
                (if is_proved { Health::Faulty } else { Health::Suspect }, answer)
            }
            None if limits.is_empty() && findings.iter().any(may_grow) => {
                (Health::Healthy, "No sign of a hang, but a leak is possible.")
            }
            None if limits.is_empty() => (Health::Healthy, all_clear),
            None => (Health::Unknown, "No fault found, but this input cannot rule one out."),
        };
        let tally = [Severity::Error, Severity::Warning, Severity::Note].into_iter().filter_map(
            |severity| {
                let count = findings.iter().filter(|finding| finding.severity == severity).count();
                (count > 0).then(|| counted(count as u64, &severity.to_string()))
            },
        );
        let tally = tally.collect::<Vec<_>>().join(", ");
        let headline =
            if tally.is_empty() { answer.to_owned() } else { format!("{answer} {tally}.") };
        Self { health, headline, limits }
    }
}
