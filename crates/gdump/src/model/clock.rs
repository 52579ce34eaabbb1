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
    /// Goroutines up to this id are old enough to be stuck, though they may wake too often to show it.
    last_old_id: u64,
}

impl Clock {
    pub fn new(dump: &Dump, uptime: u32, newest_id: u64, stuck_minutes: u32) -> Self {
        let last_startup_id = if uptime == 0 { newest_id / 20 } else { 0 };
        let mut clock = Self { uptime, newest_id, last_startup_id, last_old_id: 0 };
        // A goroutine is at least as old as the wait of any with a higher id.
        for goroutine in dump.goroutines() {
            let (id, minutes) =
                (goroutine.id().map_or(0, GoroutineId::get), goroutine.wait_minutes().unwrap_or(0));
            clock.last_startup_id =
                clock.last_startup_id.max(id * u64::from(clock.is_since_startup(minutes)));
            clock.last_old_id = clock.last_old_id.max(id * u64::from(minutes >= stuck_minutes));
        }
        clock
    }

    pub fn is_old_id(&self, id: GoroutineId) -> bool {
        id.get() <= self.last_old_id
    }

    /// Whether a wait of this length began at start-up, taken as the first twentieth of the uptime.
    #[inline]
    pub fn is_since_startup(&self, minutes: u32) -> bool {
        minutes > 0 && minutes >= self.uptime - self.uptime / 20
    }

    pub fn is_startup_id(&self, id: GoroutineId) -> bool {
        id.get() <= self.last_startup_id
    }
}
