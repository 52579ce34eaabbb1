//! Folded stacks, the input of flame graph tools.

use std::io::{self, Write};

use gdump::{Analysis, Filter, View};
use indexmap::IndexMap;

use crate::phrases::printable;

/// Writes a line for each stack: its functions, outermost first, then its count.
pub fn folded(analysis: &Analysis, filter: &Filter, out: &mut dyn Write) -> io::Result<()> {
    let mut view = View::default();
    view.filter = filter.clone();
    let mut counts: IndexMap<String, u64> = IndexMap::new();
    for group in analysis.report(&view).groups {
        // The format has no escapes, so its two separators are replaced.
        let names: Vec<String> = group
            .frames
            .iter()
            .rev()
            .map(|frame| printable(frame.function()).replace(';', ":").replace(' ', "_"))
            .collect();
        *counts
            .entry(if names.is_empty() { "(no_stack)".into() } else { names.join(";") })
            .or_default() += group.count;
    }
    counts.iter().try_for_each(|(stack, count)| writeln!(out, "{stack} {count}"))
}
