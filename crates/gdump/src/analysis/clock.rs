//! What ids and waits say about time.

use crate::{Dump, GoroutineId};

/// Printed minutes can be this much too high: the gap between two forced collections.
pub(crate) const STAMP_ERROR_MINUTES: u32 = 2;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Clock {
    /// The longest wait, which is a lower bound on the process's age. 0 if no minutes are shown.
    pub uptime: u32,
    /// The highest id, which estimates how many goroutines were ever started.
    pub newest_id: u64,
    /// Goroutines up to this id were started when the process was.
    pub last_startup_id: u64,
}

impl Clock {
    pub fn new(dump: &Dump, uptime: u32, newest_id: u64) -> Self {
        let mut clock = Self { uptime, newest_id, last_startup_id: newest_id / 20 };
        if uptime > 0 {
            // Whoever has waited for the whole uptime existed at start-up, and so did all lower ids.
            let oldest = dump
                .goroutines()
                .filter(|goroutine| clock.is_since_startup(goroutine.wait_minutes().unwrap_or(0)));
            clock.last_startup_id =
                oldest.filter_map(|goroutine| goroutine.id()).max().map_or(0, GoroutineId::get);
        }
        clock
    }

    /// Whether a wait of this length began at start-up, taken as the first twentieth of the uptime.
    #[inline]
    pub fn is_since_startup(&self, minutes: u32) -> bool {
        minutes > 0 && minutes >= self.uptime.saturating_sub((self.uptime / 20).max(1))
    }

    pub fn is_startup_id(&self, id: GoroutineId) -> bool {
        id.get() <= self.last_startup_id
    }
}
