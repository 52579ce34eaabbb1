//! A verdict with its findings.

use gdump::code::Snippet;
use gdump::display::{counted, number};
use gdump::fleet::FleetFinding;
use gdump::{Crash, Finding, FindingKind, Health, Severity, Step, Verdict};
use serde::Serialize;

use crate::html::symbols::Symbols;
use crate::phrases;

#[derive(Serialize)]
pub(super) struct Answer<'a> {
    health: Health,
    headline: String,
    limits: &'a [String],
    pub notices: Vec<String>,
    /// Headline figures, as value and caption.
    pub figures: Vec<(String, String)>,
    pub crash: Option<&'a Crash>,
    pub findings: Vec<FindingData<'a>>,
    pub cleared: Vec<FindingData<'a>>,
}

#[derive(Serialize)]
pub(super) struct FindingData<'a> {
    rule: &'a str,
    fingerprint: &'a str,
    kind: FindingKind,
    severity: Severity,
    title: &'a str,
    evidence: &'a [String],
    calls: Option<String>,
    against: &'a [String],
    advice: &'a str,
    look_at: Option<usize>,
    count: u64,
    groups: &'a [String],
    roots: &'a [String],
    symptoms: &'a [String],
    chain: &'a [Step],
    code: Vec<CodeData>,
    /// The part that has its groups.
    part: usize,
    processes: &'a [String],
}

/// A piece of source: its caption, and its lines with whether they matter.
#[derive(Serialize)]
pub(super) struct CodeData(String, Vec<(bool, String)>);

impl<'a> Answer<'a> {
    pub fn new(health: Health, headline: &str) -> Self {
        Self {
            health,
            headline: headline.to_owned(),
            limits: &[],
            notices: Vec::new(),
            figures: Vec::new(),
            crash: None,
            findings: Vec::new(),
            cleared: Vec::new(),
        }
    }

    pub fn of(verdict: &'a Verdict) -> Self {
        Self { limits: &verdict.limits, ..Self::new(verdict.health, &verdict.headline) }
    }
}

impl<'a> FindingData<'a> {
    fn new(finding: &'a Finding, part: usize, symbols: &mut Symbols<'a>) -> Self {
        Self {
            rule: &finding.rule,
            fingerprint: &finding.fingerprint,
            kind: finding.kind,
            severity: finding.severity,
            title: &finding.title,
            evidence: &finding.evidence,
            calls: finding.call_path(),
            against: &finding.against,
            advice: &finding.advice,
            look_at: symbols.optional(&finding.look_at),
            count: finding.count,
            groups: &finding.groups,
            roots: &finding.root_groups,
            symptoms: &finding.symptom_groups,
            chain: &finding.chain,
            code: finding.code.iter().map(CodeData::new).collect(),
            part,
            processes: &[],
        }
    }

    pub fn of_fleet(merged: &'a FleetFinding, symbols: &mut Symbols<'a>) -> Self {
        Self { processes: &merged.processes, ..Self::new(&merged.finding, merged.program, symbols) }
    }

    pub fn list(findings: &'a [Finding], part: usize, symbols: &mut Symbols<'a>) -> Vec<Self> {
        findings.iter().map(|finding| Self::new(finding, part, symbols)).collect()
    }
}

impl CodeData {
    pub fn new(code: &Snippet) -> Self {
        let mut caption = format!("{}:{}", code.path, code.line);
        if !code.label.is_empty() {
            caption += &format!(": {}", code.label);
        }
        Self(caption, phrases::code_lines(code))
    }
}

/// A count and its noun, apart.
pub(super) fn figure(count: u64, noun: &str) -> (String, String) {
    let phrase = counted(count, noun);
    (number(count), phrase.split_once(' ').map_or(noun, |(_, noun)| noun).to_owned())
}
