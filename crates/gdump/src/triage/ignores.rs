//! Applies the `[[ignore]]` tables of `gdump.toml`.

use crate::catalog::FunctionPattern;
use crate::config::{Config, Ignore};
use crate::finding::{Finding, short_hash};
use crate::names::Name;
use crate::rules::Candidate;
use crate::snapshot::Snapshot;

/// Whether the configuration ignores a finding that concerns these functions.
pub(crate) fn is_ignored<'a>(
    config: &Config,
    finding: &Finding,
    functions: impl Iterator<Item = &'a Name> + Clone,
) -> bool {
    config.ignores.iter().any(|ignore| applies(ignore, finding, functions.clone(), &[]))
}

/// Whether the configuration ignores a candidate, under its own rule or under one that the same
/// goroutines would get from another command.
pub(super) fn covers(snapshot: &Snapshot, candidate: &Candidate) -> bool {
    let finding = &candidate.finding;
    if snapshot.config.ignores.is_empty() {
        return false;
    }
    let subject = candidate.main.map(|main| snapshot.group(main).subject()).unwrap_or_default();
    let aliases: Vec<String> =
        candidate.aliases.iter().map(|rule| short_hash(rule, &subject)).collect();
    let mut ignores = snapshot.config.ignores.iter();
    ignores.any(|ignore| applies(ignore, finding, functions_of(snapshot, finding), &aliases))
}

fn functions_of<'a>(
    snapshot: &'a Snapshot,
    finding: &'a Finding,
) -> impl Iterator<Item = &'a Name> + Clone {
    let groups = finding.groups.iter().filter_map(|id| snapshot.group_by_id(id));
    groups.flat_map(|group| group.functions().chain(group.creator())).map(|function| &function.name)
}

/// Every key that is given must match.
fn applies<'a>(
    ignore: &Ignore,
    finding: &Finding,
    mut functions: impl Iterator<Item = &'a Name>,
    aliases: &[String],
) -> bool {
    let is_its_hash = |hash: &String| {
        *hash == finding.fingerprint || *hash == finding.identity || aliases.contains(hash)
    };
    let is_on_a_stack = |pattern: FunctionPattern| functions.any(|name| pattern.matches(name));
    // A hash names the cause, whatever rule it was reported under when the ignore was written.
    ignore
        .rule
        .as_ref()
        .is_none_or(|rule| *rule.get_ref() == finding.rule || ignore.fingerprint.is_some())
        && ignore.fingerprint.as_ref().is_none_or(is_its_hash)
        && ignore.function.as_deref().map(FunctionPattern::new).is_none_or(is_on_a_stack)
}
