//! The one-line answer, and what it could not take into account.

use serde::{Deserialize, Serialize};

use crate::display::counted;
use crate::finding::{Finding, FindingKind, Severity};

/// The `schema_version` of every report. Fields are added without changing it.
pub const SCHEMA_VERSION: u32 = 1;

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
    /// How many findings the configuration ignores.
    #[serde(default)]
    pub ignored: u64,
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
    /// No fault is reported, but something of weight is unexplained or ignored, or the input could
    /// not show much.
    Unknown,
    /// There is no warning, error or suspect of weight, in an input that could have shown one.
    Healthy,
    /// A value from a later release, in a report that was read.
    #[serde(other)]
    Other,
}

impl Verdict {
    pub(crate) const ALL_CLEAR: &str = "No sign of a hang or a growing leak.";

    /// `findings` are ranked. `all_clear` is the headline when there is no alarm and no limit.
    pub(crate) fn new(
        findings: &[Finding],
        ignored: Ignored,
        limits: Vec<String>,
        all_clear: &str,
    ) -> Self {
        let suspicion;
        let (health, answer) = match findings.first() {
            Some(first) if first.severity == Severity::Error => (Health::Faulty, answer_to(first)),
            Some(first) if first.is_alarm() => (Health::Suspect, answer_to(first)),
            Some(first) if first.unsettled || first.rule == "suspect" => {
                suspicion = suspicion_of(first);
                (Health::Unknown, suspicion.as_str())
            }
            _ if ignored.is_of_weight => (Health::Unknown, "No fault found but what is ignored."),
            _ if limits.is_empty() => (Health::Healthy, all_clear),
            _ => (Health::Unknown, "No fault found, but this input cannot rule one out."),
        };
        let headline = Self::headline(answer, findings, ignored.count);
        Self { health, headline, limits, ignored: ignored.count }
    }

    /// A reader may stop at the headline, so one that finds nothing begins with what is unexplained.
    pub(crate) fn leading_with(mut self, suspect: &str) -> Self {
        if let Some(rest) = self.headline.strip_prefix("No ") {
            self.headline =
                format!("Unexplained, but perhaps by design: {suspect}. Otherwise, no {rest}");
        }
        self
    }

    /// An answer, followed by how many findings there are.
    pub(crate) fn headline(answer: &str, findings: &[Finding], ignored: u64) -> String {
        let mut tally = Vec::new();
        for severity in [Severity::Error, Severity::Warning, Severity::Note] {
            let count = findings.iter().filter(|finding| finding.severity == severity).count();
            if count > 0 {
                tally.push(counted(count as u64, &severity.to_string()));
            }
        }
        let mut headline = answer.to_owned();
        if !tally.is_empty() {
            headline += &format!(" {}.", tally.join(", "));
        }
        if ignored > 0 {
            headline += &format!(" The configuration ignores {}.", counted(ignored, "finding"));
        }
        headline
    }
}

/// What a verdict must know of the findings that the configuration ignores.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Ignored {
    pub count: u64,
    pub is_of_weight: bool,
}

impl Ignored {
    pub fn of<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Self {
        let mut ignored = Self::default();
        for finding in findings {
            ignored.count += 1;
            ignored.is_of_weight |= finding.is_of_weight();
        }
        ignored
    }
}

/// A reader may stop at the headline, so it names the suspect.
fn suspicion_of(note: &Finding) -> String {
    let opening = match note.kind {
        FindingKind::Leak => "Goroutines may be leaking",
        FindingKind::Pressure => "Work is backing up, but may still be moving",
        _ if note.unsettled => "Some work may be stuck",
        _ => "This input cannot tell whether it is stuck",
    };
    format!("{opening}: {}.", note.title.trim_start_matches("leak candidate: "))
}

fn answer_to(alarm: &Finding) -> &'static str {
    match (alarm.kind, alarm.severity == Severity::Error) {
        (FindingKind::Crash, _) if alarm.rule == "test-timeout" => "A test hung.",
        (FindingKind::Pressure, _) if alarm.rule == "test-timeout" => "The tests ran out of time.",
        (FindingKind::Crash, true) => "The process crashed.",
        (FindingKind::Crash, false) if alarm.is_sent_abort() => {
            "The process was ended from outside."
        }
        (FindingKind::Crash, false) => "The process panicked and recovered.",
        (FindingKind::Race, _) => "The program has a data race.",
        (FindingKind::Stuck, false) if alarm.rule == "reported-deadlock" => {
            "The program can deadlock."
        }
        (FindingKind::Stuck, true) => "Work is stuck.",
        (FindingKind::Stuck, false) => "Work is probably stuck.",
        (FindingKind::Leak, _) if alarm.rule == "leftover" => "Goroutines are left over.",
        (FindingKind::Leak, true) => "Goroutines have leaked.",
        (FindingKind::Leak, false) => "Goroutines are probably leaking.",
        (FindingKind::Pressure, _) => "The process is under heavy pressure.",
        (FindingKind::Other, _) => "Something is wrong.",
    }
}
