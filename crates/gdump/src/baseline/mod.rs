//! Findings that are known and accepted.

mod stored;

use std::collections::{BTreeSet, HashMap};

use gdump_parse::Frame;

use crate::display::short_function;
use crate::finding::{Finding, FindingKind, Severity, short_hash};
use crate::names::without_inlining;
use crate::secrets::mask;

/// Findings that are known and accepted, each up to the severity and about the size that it had.
///
/// ```
/// # let text = "goroutine 9 [chan send, 12 minutes]:\nmain.reply()\n\t/m.go:31 +0x25\n";
/// let analysis = gdump::analyze(gdump::parse(text)?.dumps.remove(0));
/// let baseline = gdump::Baseline::from_findings(analysis.findings());
/// assert!(baseline.accepts(&analysis.findings()[0]));
/// # Ok::<(), gdump::ReadError>(())
/// ```
///
/// It deserializes from the JSON report of any command and any release.
#[derive(Debug, Clone, Default)]
pub struct Baseline {
    known: Vec<Known>,
    /// Indexes into `known`, by each hash that a finding is recognised by.
    by_hash: HashMap<String, Vec<usize>>,
    by_group: HashMap<String, Vec<usize>>,
}

#[derive(Debug, Clone)]
struct Known {
    severity: Severity,
    count: u64,
    message: String,
    fingerprint: String,
    identity: String,
}

impl Baseline {
    /// The baseline that accepts these findings.
    pub fn from_findings<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Self {
        let mut baseline = Self::default();
        for finding in findings {
            let at = baseline.known.len();
            baseline.known.push(Known {
                severity: finding.severity,
                count: finding.count,
                message: message(finding),
                fingerprint: finding.fingerprint.clone(),
                identity: finding.identity.clone(),
            });
            for hash in [&finding.identity, &finding.signature] {
                if !hash.is_empty() {
                    baseline.by_hash.entry(hash.clone()).or_default().push(at);
                }
            }
            for group in &finding.groups {
                baseline.by_group.entry(group.clone()).or_default().push(at);
            }
        }
        baseline
    }

    /// Whether the finding is known, and is neither more severe nor much larger than it was.
    pub fn accepts(&self, finding: &Finding) -> bool {
        // A race's count is how often the detector happened to see it.
        self.known_count(finding).is_some_and(|known| {
            finding.kind == FindingKind::Race || finding.count <= most_accepted(known)
        })
    }

    /// The count that the finding had, if it is known and no more severe than it was.
    pub(crate) fn known_count(&self, finding: &Finding) -> Option<u64> {
        let message = message(finding);
        let fitting = |indexes: Option<&Vec<usize>>, is_loose: bool| {
            let indexes = indexes.into_iter().flatten().copied();
            // A library's goroutines have the same stacks whoever has leaked them.
            let is_anothers = |known: &Known| {
                is_loose
                    && known.fingerprint == finding.fingerprint
                    && ![&finding.identity, &finding.fingerprint].contains(&&known.identity)
            };
            let fits = |known: &Known| {
                finding.severity <= known.severity
                    && known.message == message
                    && !is_anothers(known)
            };
            indexes.filter(|&at| fits(&self.known[at])).max_by_key(|&at| self.known[at].count)
        };
        let hashes = [&finding.identity, &finding.signature, &finding.fingerprint];
        let by_hash = hashes
            .into_iter()
            .filter_map(|hash| fitting(self.by_hash.get(hash), finding.look_at.is_none()));
        let by_hash = by_hash.map(|at| self.known[at].count).max();

        // The same stacks are the same trouble, though another release may tell it as other findings.
        let of_groups: Option<BTreeSet<usize>> =
            finding.groups.iter().map(|id| fitting(self.by_group.get(id), true)).collect();
        let counts = of_groups.into_iter().flatten().map(|at| self.known[at].count);
        by_hash.max(counts.reduce(u64::saturating_add))
    }
}

/// Counts differ from run to run, so half as many again and one more are about the same size.
fn most_accepted(known: u64) -> u64 {
    known.saturating_add(known / 2 + 1)
}

/// What a crash says, less the numbers and addresses that differ from run to run.
fn message(finding: &Finding) -> String {
    if finding.rule != "crash" {
        return String::new();
    }
    let first = finding.evidence.iter().find_map(|line| line.strip_prefix("the first: "));
    let text = mask(first.unwrap_or(&finding.title)).to_lowercase();
    // A logged panic has its log's prefix before it.
    let text = &text[text.find("panic").unwrap_or(0)..];
    let words = text.split(|c: char| !c.is_alphanumeric());
    let words = words.filter(|word| !word.is_empty() && !word.contains(char::is_numeric));
    words.collect::<Vec<_>>().join(" ")
}

/// See [`Finding::signature`]. `name` and `created_by` are those of the finding's first group.
pub(crate) fn signature(finding: &Finding, name: &str, created_by: Option<&Frame>) -> String {
    let short = |frame: Option<&Frame>| frame.map(|it| short_function(it.function()));
    let functions = [Some(name.to_owned()), short(created_by), short(finding.look_at.as_ref())];
    let functions = functions.map(|function| without_inlining(&function.unwrap_or_default()));
    let file = finding.look_at.as_ref().and_then(|frame| frame.file()?.rsplit('/').next());
    short_hash(&finding.rule, &format!("{} {}", functions.join(" "), file.unwrap_or_default()))
}
