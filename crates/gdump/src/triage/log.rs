//! Quotes the lines of the log around a dump that explain a finding. They never change its severity.

use std::cmp::Reverse;

use gdump_parse::LogLine;

use crate::display::number;
use crate::finding::Finding;
use crate::secrets::mask;
use crate::snapshot::Snapshot;

const MAX_QUOTED: usize = 3;

pub(super) fn quote(snapshot: &Snapshot, finding: &mut Finding) {
    let patterns =
        snapshot.catalog().log_patterns.iter().filter(|it| it.rules.contains(&finding.rule));
    let phrases: Vec<&String> = patterns.flat_map(|pattern| &pattern.phrases).collect();
    let explains = |line: &&LogLine| phrases.iter().any(|phrase| line.text.contains(*phrase));
    let mut lines: Vec<&LogLine> = snapshot.dump.log_lines().iter().filter(explains).collect();
    lines.sort_by_key(|line| Reverse(line.count));
    for line in lines.into_iter().take(MAX_QUOTED) {
        let times =
            if line.count > 1 { format!(" {} times", number(line.count)) } else { String::new() };
        finding.evidence.push(format!("the log says{times}: {}", mask(&line.text)));
    }
}
