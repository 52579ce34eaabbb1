//! Counts one kind of trouble, so that a thousand cases make one warning.

use crate::Position;

#[derive(Debug, Default)]
pub(super) struct Tally {
    first: Option<Position>,
    count: u64,
}

impl Tally {
    pub fn add(&mut self, position: Position, count: u64) {
        self.first = Some(self.first.map_or(position, |first| first.min(position)));
        self.count += count;
    }

    pub fn first(&self) -> Option<Position> {
        self.first
    }

    pub fn count(&self) -> u64 {
        self.count
    }
}
