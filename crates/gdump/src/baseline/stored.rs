//! Reads a stored JSON report as a baseline.

use gdump_parse::Frame;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::{Baseline, signature};
use crate::finding::Finding;
use crate::verdict::SCHEMA_VERSION;

/// As little of a report as a baseline needs, so that one of any command will do.
#[derive(Deserialize)]
struct StoredReport {
    schema_version: u32,
    #[serde(default)]
    dumps: Vec<Part>,
    #[serde(default)]
    programs: Vec<Part>,
    #[serde(default)]
    accepted: Vec<Finding>,
    #[serde(flatten)]
    own: Part,
}

#[derive(Deserialize)]
struct Part {
    #[serde(default)]
    findings: Vec<Finding>,
    #[serde(default)]
    groups: Vec<StoredGroup>,
}

#[derive(Deserialize)]
struct StoredGroup {
    id: String,
    name: String,
    created_by: Option<Frame>,
}

impl<'de> Deserialize<'de> for Baseline {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut report = StoredReport::deserialize(deserializer)?;
        if report.schema_version > SCHEMA_VERSION {
            return Err(D::Error::custom("it is from a newer gdump"));
        }
        report.own.findings.append(&mut report.accepted);
        report.own.groups.extend(report.programs.into_iter().flat_map(|program| program.groups));
        let mut findings = Vec::new();
        for mut part in report.dumps.into_iter().chain([report.own]) {
            part.groups.sort_unstable_by(|a, b| a.id.cmp(&b.id));
            for finding in part.findings {
                findings.push(migrate(finding, &part.groups));
            }
        }
        Ok(Self::from_findings(&findings))
    }
}

/// Gives a finding the hashes that the release which wrote it did not have. `groups` are sorted.
fn migrate(mut finding: Finding, groups: &[StoredGroup]) -> Finding {
    if finding.identity.is_empty() {
        finding.identity.clone_from(&finding.fingerprint);
    }
    if finding.signature.is_empty()
        && let Some(first) = finding.first_group()
        && let Ok(at) = groups.binary_search_by(|group| group.id.cmp(first))
    {
        finding.signature = signature(&finding, &groups[at].name, groups[at].created_by.as_ref());
    }
    finding
}
