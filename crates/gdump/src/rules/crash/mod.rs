//! The process has died, or the race detector has spoken.

pub(super) mod all_asleep;
pub(super) mod data_race;
pub(super) mod panic;
pub(super) mod test_timeout;

use super::RuleInfo;

pub(super) const RULES: [&RuleInfo; 4] =
    [&all_asleep::INFO, &panic::INFO, &test_timeout::INFO, &data_race::INFO];
