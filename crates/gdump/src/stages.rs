//! What the benchmarks time and `measure` scores. Each stage gives the size of its result.

use gdump_parse::Dump;

use crate::analysis::Analysis;
use crate::config::Config;
use crate::evidence::SIGNALS;
use crate::group::Group;
use crate::infer::{MODIFIERS, SWITCHES, infer};
use crate::snapshot::{HINTS, Snapshot};
use crate::triage;

pub fn group(dump: Dump) -> usize {
    Snapshot::new(dump, Config::default()).groups().len()
}

pub fn graph(analysis: &Analysis) -> usize {
    infer(&analysis.snapshot, None).graph.nodes().count()
}

pub fn rules(analysis: &Analysis) -> usize {
    triage::run(analysis.context(), Vec::new()).findings.len()
}

/// The name of every signal, modifier and hint.
pub fn switches() -> Vec<&'static str> {
    let signals = SIGNALS.iter().map(|it| it.name);
    let modifiers = MODIFIERS.iter().map(|it| it.name).chain(SWITCHES);
    signals.chain(modifiers).chain(HINTS.iter().map(|it| it.name)).collect()
}

/// The default settings, less one signal, modifier or hint.
pub fn without(switch: &'static str) -> Config {
    Config { switched_off: Some(switch), ..Config::default() }
}

/// The hit rate that the table states for a signal.
pub fn hit_rate(signal: &str) -> Option<u8> {
    SIGNALS.iter().find(|it| it.name == signal).map(|it| it.hit_rate)
}

/// For each group whose blocker a signal points to: the signal, the group, and the groups from
/// that blocker on, by links and by first candidates.
pub fn signs(analysis: &Analysis) -> Vec<(&'static str, &Group, Vec<&Group>)> {
    let (snapshot, inference) = (&analysis.snapshot, &analysis.inference);
    let first = |group| inference.link(group).or(inference.candidates(group).first().copied());
    let mut signs = Vec::new();
    for group in snapshot.groups() {
        let Some(sign) = first(group.index) else { continue };
        let mut path = vec![sign.members.group];
        while let Some(next) =
            first(path[path.len() - 1]).filter(|it| !path.contains(&it.members.group))
        {
            path.push(next.members.group);
        }
        let path = path.into_iter().map(|it| snapshot.group(it).data).collect();
        signs.push((sign.signal.row().name, group.data, path));
    }
    signs
}
