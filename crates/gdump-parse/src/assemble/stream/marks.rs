//! Reads the dumps that `gdump extract` has announced.

use super::Stream;
use crate::assemble::preface::{Preface, marked_dump};
use crate::assemble::results::Results;
use crate::format::batch::Event;
use crate::mark::Mark;
use crate::model::Position;

impl Stream {
    pub(super) fn mark(&mut self, mark: Box<Mark>, position: Position, results: &mut Results) {
        self.close(results);
        let open = self.start(Preface::default(), mark.format, results);
        open.builder.dump = marked_dump(&mark, position, &results.source);
        (open.last_position, open.mark) = (position, Some(mark));
        self.preface = Preface::default();
    }

    /// Gives an event to the dump that a mark has announced, or gives it back. Nothing is left to
    /// guess there, so a heading is no line of a log and starts no other dump.
    pub(super) fn add_to_marked(&mut self, event: Event, position: Position) -> Option<Event> {
        let Some(open) = self.open.as_mut().filter(|open| open.awaits_stacks()) else {
            return Some(event);
        };
        let is_empty = open.dump().goroutines().len() == 0;
        match event {
            Event::Crash(heading) if is_empty => open.builder.dump.crash = Some(heading.crash),
            Event::Heading(_) if is_empty => {}
            Event::LockReport(report) if is_empty => open.add_lock_report(report),
            Event::Counted(counted) => open.add_counted(*counted, position),
            other => return Some(other),
        }
        None
    }
}
