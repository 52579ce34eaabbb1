//! What is known of the next dump before its first goroutine.

use std::sync::Arc;

use super::timestamp;
use crate::mark::Mark;
use crate::model::{Crash, Dump, Format, Position, Producer, Timestamp};

#[derive(Debug, Default)]
pub(super) struct Preface {
    pub position: Option<Position>,
    pub time: Option<Timestamp>,
    pub caption: Option<String>,
    pub crash: Option<Crash>,
    pub producer: Option<Producer>,
}

/// The dump that a mark announces, still without its stacks.
pub(super) fn marked_dump(mark: &Mark, position: Position, source: &Arc<str>) -> Dump {
    Dump {
        time: mark.time.as_ref().and_then(|time| timestamp::find(time.as_bytes())),
        producer: mark.producer,
        caption: mark.caption.clone(),
        times_logged: mark.times_logged,
        filtered: mark.filtered,
        aside: mark.aside,
        repeat: mark.repeat,
        ..Dump::new(source.clone(), position, mark.format)
    }
}

impl Preface {
    pub fn start_at(&mut self, position: Position, context: &[u8]) {
        self.position.get_or_insert(position);
        let announced = || {
            let caption = self.caption.as_ref()?.to_lowercase();
            let is_about_dump =
                ["dump", "stack", "goroutine", "panic"].iter().any(|word| caption.contains(word));
            timestamp::find(self.caption.as_ref().filter(|_| is_about_dump)?.as_bytes())
        };
        self.time = self.time.take().or_else(|| timestamp::find(context)).or_else(announced);
    }

    pub fn into_dump(self, format: Format, source: &Arc<str>) -> Dump {
        let mut dump = Dump::new(source.clone(), self.position.unwrap_or(Position::START), format);
        (dump.time, dump.caption, dump.crash) = (self.time, self.caption, self.crash);
        dump.producer = self.producer.unwrap_or(Producer::Runtime);
        dump
    }
}
