//! From candidates to findings: overlaps, ignores, fingerprints, ranking and accounts.
//!
//! `summarize`, `diff` and `fleet` all come through here.

mod accounts;
mod ancestors;
mod code;
mod identity;
mod ignores;
mod log;
mod memory;
mod overlaps;

use std::cmp::Reverse;

pub(crate) use self::accounts::Ledger;
pub(crate) use self::identity::own_candidate;
pub(crate) use self::ignores::is_ignored;
use crate::finding::{Finding, FindingKind};
use crate::rules::{self, Candidate, Context, describe_counts, leftover};
use crate::secrets::mask;
use crate::snapshot::Members;
use crate::tuning::{COUNT_NOISE, Share};

/// A leak that has kept up less than this much of its earlier pace has stopped growing.
const HAS_STOPPED: Share = Share(0.25);

/// What the rules make of a dump or a series.
#[derive(Debug)]
pub(crate) struct Outcome {
    /// Most important first.
    pub findings: Vec<Finding>,
    /// The leak candidates that a series showed not to grow.
    pub cleared: Vec<Finding>,
    /// What the configuration ignores.
    pub ignored: Vec<Finding>,
    pub ledger: Ledger,
}

pub(crate) fn run(context: Context<'_>, own: Vec<Candidate>) -> Outcome {
    decide(context, rules::checks().into_iter().flat_map(|check| check(context)).chain(own))
}

/// What a leak gate makes of a dump: its crash, if it is of one, and what is left over.
pub(crate) fn gate(context: Context<'_>, leftovers: &[Members]) -> Outcome {
    let of_crashes = rules::CRASH_CHECKS.into_iter().flat_map(|check| check(context));
    decide(context, of_crashes.chain(leftover::candidates(context, leftovers)))
}

fn decide(context: Context<'_>, candidates: impl Iterator<Item = Candidate>) -> Outcome {
    let mut entries = Vec::new();
    for mut candidate in candidates {
        identity::identify(context.snapshot, &mut candidate);
        let is_ignored = ignores::covers(context.snapshot, &candidate);
        // One's own rule says nothing about the cause, so to ignore it hides nothing else.
        if is_ignored && candidate.explains == rules::Explains::Own {
            (candidate.main, candidate.covers) = (None, Vec::new());
        }
        entries.push(overlaps::Entry { candidate, is_ignored });
    }
    let standing = overlaps::settle(entries, context);
    let ledger = Ledger::new(context, standing.iter().map(|entry| &entry.candidate));

    let (mut findings, mut cleared, mut ignored) = (Vec::new(), Vec::new(), Vec::new());
    for entry in standing {
        let mut candidate = entry.candidate;
        if entry.is_ignored {
            ignored.push(candidate.finding);
            continue;
        }
        mask_quotes(&mut candidate.finding);
        identity::sign(context.snapshot, &mut candidate.finding);
        log::quote(context.snapshot, &mut candidate.finding);
        ancestors::explain(context.snapshot, candidate.main, &mut candidate.finding);
        code::explain(context, &mut candidate.finding);
        memory::explain(context.snapshot, &candidate.covers, &mut candidate.finding);
        let has_stood_still = add_history(&mut candidate, context);
        let is_cleared =
            has_stood_still && candidate.expects_growth && !candidate.finding.is_alarm();
        if is_cleared { &mut cleared } else { &mut findings }.push(candidate.finding);
    }
    rank(&mut findings);
    Outcome { findings, cleared, ignored, ledger }
}

/// The finding of a crash quotes the program's own words.
fn mask_quotes(finding: &mut Finding) {
    if finding.kind == FindingKind::Crash {
        for line in finding.evidence.iter_mut().chain([&mut finding.title]) {
            *line = mask(line).into_owned();
        }
    }
}

/// Says how the count in the title has changed, and returns whether it has had time to grow in vain.
fn add_history(candidate: &mut Candidate, context: Context<'_>) -> bool {
    let Some(history) = context.history.filter(|_| !candidate.counted.is_empty()) else {
        return false;
    };
    let total = candidate.counted.iter().map(|&group| context.snapshot.group(group).count).sum();
    let Some(counts) = history.counts_of(&candidate.counted, total) else { return false };
    let series = describe_counts(&counts, history);
    candidate.finding.evidence.push(match candidate.counted_as {
        Some(subject) => format!("{subject}, {series}"),
        None => series,
    });

    // At its pace so far it would have grown by this much.
    let age = f64::from(context.snapshot.clock.longest_wait.max(1));
    let expected = (total as f64 * history.minutes.unwrap_or(0.0) / age) as u64;
    let growth = total.saturating_sub(counts[0]);
    history.spans_minutes(1)
        && expected > 0
        && growth <= COUNT_NOISE.of(counts[0]).min(HAS_STOPPED.of(expected))
}

/// The key that sorts the most important finding first.
pub(crate) fn importance(finding: &Finding) -> impl Ord + use<> {
    let rank = (!finding.unsettled, finding.is_sent_abort(), finding.rule != "test-timeout");
    (Reverse(finding.severity), rank, finding.kind)
}

/// Sorts most important first. The sort is stable, so equals stay in the order that triage gave.
pub(crate) fn rank(findings: &mut [Finding]) {
    findings.sort_by_key(|finding| {
        (
            importance(finding),
            finding.rule == leftover::INFO.name && finding.bug.is_none(),
            Reverse(finding.count),
        )
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;
    use crate::infer::infer;
    use crate::snapshot::Snapshot;

    #[test]
    fn the_order_of_the_rules_does_not_matter() {
        let testdata = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata");
        let mut compared = 0;
        for folder in ["cases", "faults", "runtime"] {
            for file in std::fs::read_dir(testdata.join(folder)).unwrap() {
                let Ok(contents) = gdump_parse::parse_file(file.unwrap().path()) else { continue };
                for dump in contents.dumps {
                    let snapshot = Snapshot::new(dump, Config::default());
                    let inference = infer(&snapshot, None);
                    let context =
                        Context { snapshot: &snapshot, inference: &inference, history: None };
                    let mut candidates: Vec<Candidate> =
                        rules::checks().into_iter().flat_map(|check| check(context)).collect();
                    candidates.sort_by_key(|it| {
                        xxhash_rust::xxh3::xxh3_64_with_seed(
                            it.finding.title.as_bytes(),
                            snapshot.total,
                        )
                    });
                    let findings = run(context, Vec::new()).findings;
                    assert_eq!(decide(context, candidates.into_iter()).findings, findings);
                    compared += findings.len();
                }
            }
        }
        assert!(compared > 100);
    }
}
