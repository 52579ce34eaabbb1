//! Decides what the stacks with neither a header nor a count are.
//!
//! One with a panic in it was logged by the function that recovered. Any other is what a logger adds
//! to an error, or the rest of a dump whose start is lost, and counts only if it is all there is.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::builder::Builder;
use super::ending::{is_panicking, panic_site, shown_by};
use super::tally::Tally;
use crate::format::batch::Headless;
use crate::model::{Dump, Format, Frame, Position, Trace};

/// A person pastes a few stacks. More than this are a log's.
const MAX_PASTED: usize = 1000;

#[derive(Debug, Default)]
pub(super) struct HeadlessStacks {
    /// The first of the panics at each site, and the line of the latest.
    panics: HashMap<Option<Frame>, (Dump, u64)>,
    pasted: Vec<(Position, Trace)>,
    pasted_lines: u64,
    are_too_many: bool,
    /// Their lines that only the runtime prints.
    strays: Tally,
    pub held_size: u64,
}

/// A dump of these stacks, with one goroutine in each.
pub(super) fn dump_of<'a>(dump: Dump, traces: impl IntoIterator<Item = &'a Trace>) -> Dump {
    let mut builder = Builder::new(Dump { format: Format::Counted, ..dump });
    for trace in traces {
        builder.add_record(1, trace, 0, None);
    }
    builder.dump
}

impl HeadlessStacks {
    /// `place` is a dump with the stack's position and time.
    pub fn add(&mut self, stack: Headless, place: Dump) {
        let Headless { trace, caption, lines, offsets } = stack;
        let position = place.position;
        // The runtime's frames with no message above them are the rest of a dump.
        if is_panicking(&trace) && (offsets == 0 || caption.is_some()) {
            let (first, line) =
                self.panics.entry(panic_site(&trace).cloned()).or_insert_with(|| {
                    let dump = Dump { caption, aside: true, ..dump_of(place, [&trace]) };
                    self.held_size += dump.held_size();
                    (dump, position.line)
                });
            // One record can have the stack in two fields.
            first.times_logged +=
                u64::from(std::mem::replace(line, position.line) != position.line);
            return;
        }
        if offsets > 0 {
            self.strays.add(Position { line: position.line + 1, ..position }, offsets);
        }
        if self.pasted.len() < MAX_PASTED {
            self.pasted_lines += lines;
            self.held_size += crate::model::size::of_trace(&trace);
            self.pasted.push((position, trace));
        } else {
            self.are_too_many = true;
        }
    }

    pub fn panics(&self) -> usize {
        self.panics.len()
    }

    /// Adds to `dumps` those that count, and gives the lines that belong to no goroutine.
    pub fn finish(self, dumps: &mut Vec<Dump>, source: &Arc<str>, lines_of_input: u64) -> Tally {
        // A logger adds its own stack to a message that quotes the runtime's.
        let firsts =
            dumps.iter().filter_map(|dump| Some((dump, dump.goroutines().next()?.trace())));
        let panicked = firsts.filter(|(dump, first)| dump.crash.is_some() || is_panicking(first));
        let known: HashSet<_> = panicked.map(|(_, first)| panic_site(first).cloned()).collect();
        let new = self.panics.into_iter().filter(|(site, _)| !known.contains(site));
        dumps.extend(new.map(|(_, (dump, _))| dump));

        let is_pasted =
            dumps.is_empty() && !self.are_too_many && 2 * self.pasted_lines >= lines_of_input;
        let Some((position, first)) = self.pasted.first().filter(|_| is_pasted) else {
            return self.strays;
        };
        let place = Dump::new(source.clone(), *position, Format::Counted);
        let dump = dump_of(place, self.pasted.iter().map(|(_, trace)| trace));
        dumps.push(Dump { crash: shown_by(first), ..dump });
        Tally::default()
    }
}
