//! What ids and waits say about time.

use gdump_parse::{Dump, GoroutineId, WaitClass};

use crate::tuning::{ID_DISORDER, Share};

const MAIN_ID: u64 = 1;
/// Until this many ids have been issued, they hardly show age.
const FEW_IDS: u64 = 8 * ID_DISORDER;
/// Start-up is taken as this first part of the process's life.
const STARTUP: Share = Share(0.05);
/// However old the process is, start-up took no longer than this.
const MAX_STARTUP_MINUTES: u32 = 30;
/// From this age on, a minute more or less does not matter to what counts as start-up.
const MINUTE_IS_NEGLIGIBLE: u32 = 10;
/// If ids up to this share of the newest show the longest wait, the minutes cannot be right.
const TOO_MANY_AS_OLD: Share = Share(0.9);

#[derive(Debug, Clone, Copy)]
pub(crate) struct Clock {
    /// A lower bound on the process's age, in minutes. 0 if no minutes are shown.
    pub longest_wait: u32,
    /// The highest id, which estimates how many goroutines were ever started.
    pub newest_id: u64,
    /// Goroutines up to this id were started when the process was.
    pub last_startup_id: u64,
    /// Goroutines up to this id are old enough to be stuck, though they may wake too often to show it.
    last_old_id: u64,
    /// Waits of at least this many minutes began at start-up.
    startup_wait: u32,
}

impl Clock {
    pub fn new(dump: &Dump, longest_wait: u32, newest_id: u64, stuck_minutes: u32) -> Self {
        let startup_minutes = (STARTUP.of(longest_wait.into()) as u32).min(MAX_STARTUP_MINUTES);
        let startup_wait = (longest_wait - startup_minutes).max(1);
        // Minutes are rounded down, so goroutines that started a second apart can differ by one.
        let is_minute_negligible = longest_wait >= MINUTE_IS_NEGLIGIBLE;
        let startup_age = startup_wait.min(longest_wait.max(1) - u32::from(is_minute_negligible));
        let mut last_startup_id = if longest_wait == 0 { STARTUP.of(newest_id) } else { 0 };
        let (mut last_old_id, mut last_child_of_main, mut is_main_parked) = (0, 0, false);
        // A goroutine is at least as old as the wait of any with a higher id.
        for goroutine in dump.goroutines() {
            let id = goroutine.id().map_or(0, GoroutineId::get);
            let minutes = goroutine.wait_minutes().unwrap_or(0);
            if minutes >= startup_age {
                last_startup_id = last_startup_id.max(id);
                is_main_parked |= id == MAIN_ID;
            }
            if minutes >= stuck_minutes {
                last_old_id = last_old_id.max(id);
            }
            if goroutine.parent_id().map(GoroutineId::get) == Some(MAIN_ID)
                && goroutine.trace().class() != WaitClass::Running
            {
                last_child_of_main = last_child_of_main.max(id);
            }
        }
        if is_main_parked {
            last_startup_id = last_startup_id.max(last_child_of_main);
        }
        Self { longest_wait, newest_id, last_startup_id, last_old_id, startup_wait }
    }

    pub fn shows_minutes(&self) -> bool {
        self.longest_wait > 0
    }

    pub fn is_old_id(&self, id: GoroutineId) -> bool {
        id.get() <= self.last_old_id
    }

    /// Whether a wait of this length began at start-up.
    pub fn is_since_startup(&self, minutes: u32) -> bool {
        minutes >= self.startup_wait
    }

    pub fn is_startup_id(&self, id: GoroutineId) -> bool {
        id.get() <= self.last_startup_id
    }

    /// Whether so few ids have been issued that the processors' batches may hide their order.
    pub fn has_few_ids(&self) -> bool {
        self.newest_id < FEW_IDS
    }

    /// Whether even the newest of very many goroutines claim the longest wait. With `GOGC=off`
    /// collections are rare, and a wait is dated to the one before it began.
    pub fn may_overstate_waits(&self) -> bool {
        !self.has_few_ids() && TOO_MANY_AS_OLD.is_reached(self.last_startup_id, self.newest_id)
    }
}
