//! The moment at which a dump was taken.

use std::fmt;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

/// A time as a log or a profile gives it. Logs often leave out the zone, the year or the date.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
pub struct Timestamp {
    /// The time as it was written.
    text: String,
    /// Milliseconds since 1970. A missing zone counts as UTC, and a missing year as 1972.
    millis: i64,
}

impl Timestamp {
    pub(crate) fn new(text: String, millis: i64) -> Self {
        Self { text, millis }
    }

    pub(crate) fn from_unix_millis(millis: i64) -> Option<Self> {
        let time = jiff::Timestamp::from_millisecond(millis).ok()?;
        Some(Self { text: format!("{time:.0}"), millis })
    }

    /// The timestamp for a clock reading, unless that is before 1970 or after 9999.
    pub fn from_system_time(time: SystemTime) -> Option<Self> {
        let elapsed = time.duration_since(SystemTime::UNIX_EPOCH).ok()?;
        Self::from_unix_millis(elapsed.as_millis().try_into().ok()?)
    }

    /// The time since `earlier`, unless that is in fact later.
    pub fn since(&self, earlier: &Self) -> Option<Duration> {
        self.millis.checked_sub(earlier.millis)?.try_into().ok().map(Duration::from_millis)
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
