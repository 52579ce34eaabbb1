//! A goroutine profile as `go tool pprof -traces` prints it.

use super::batch::{Counted, Event};
use super::cursor::Cursor;
use super::interner::Interner;
use super::profile_proto::without_type_arguments;
use super::section::SectionLines;
use crate::grammar::pprof_traces::{count, function, label};
use crate::grammar::tokens::lossy;
use crate::model::{Format, FrameKind, Labels, Producer, Trace, state_from_whole_stack};

/// Reads the sample under a rule.
pub(super) fn read(cursor: &mut Cursor<'_>, interner: &mut Interner) -> Event {
    let (mut goroutines, mut frames) = (None, Vec::new());
    let mut labels: Vec<(String, String)> = Vec::new();
    let (mut damaged, mut has_gap) = (false, false);
    let mut lines = SectionLines::new(cursor);
    while let Some(line) = lines.next_line() {
        let mut text = line;
        if goroutines.is_none() {
            if let Ok((first, number)) = count(line) {
                (text, goroutines) = (first, Some(number));
            } else if let Ok((_, (key, value))) = label(line) {
                labels.push((lossy(key).into_owned(), lossy(value).into_owned()));
                continue;
            } else if let Some((_, value)) = labels.last_mut().filter(|_| function(line).is_none())
            {
                // A value is printed as it is, line breaks and all.
                *value += &format!("\n{}", lossy(line));
                continue;
            }
        }
        let Some((name, place)) = function(text) else {
            has_gap |= !line.is_empty();
            continue;
        };
        let name = without_type_arguments(&lossy(name).into());
        let (file, line) = place.map(|place| (place.file, place.line)).unzip();
        frames.push(interner.frame(name.as_bytes(), file, line, FrameKind::Go));
        damaged |= std::mem::take(&mut has_gap);
        lines.note_frame();
    }
    if frames.is_empty() {
        return Event::EndOfSamples;
    }
    let Some(goroutines) = goroutines else { return Event::Stray };

    let state = state_from_whole_stack(&frames);
    let counted = Counted::new(
        Producer::Runtime,
        Format::ProfileText,
        goroutines,
        Trace::inferred(frames, state, false),
    );
    Event::Counted(Box::new(Counted { labels: Labels::new(labels), damaged, ..counted }))
}
