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
    /// The largest part that the text leaves open, if any.
    #[serde(default)]
    lacks: Option<Lack>,
}

/// What a time stamp leaves open.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Lack {
    /// The time zone, and with it whether the clocks have been changed.
    Zone,
    /// The year.
    Year,
    /// Which number is the day and which the month. `millis` counts the time of day only.
    DayOrder,
    /// The whole date.
    Date,
    /// A value from a later release, in a report that was read.
    #[serde(other)]
    Other,
}

impl Timestamp {
    pub(crate) fn new(text: String, millis: i64, lacks: Option<Lack>) -> Self {
        Self { text, millis, lacks }
    }

    pub(crate) fn from_unix_millis(millis: i64) -> Option<Self> {
        let time = jiff::Timestamp::from_millisecond(millis).ok()?;
        Some(Self { text: format!("{time:.0}"), millis, lacks: None })
    }

    /// The timestamp for a clock reading, unless that is before 1970 or after 9999.
    pub fn from_system_time(time: SystemTime) -> Option<Self> {
        let elapsed = time.duration_since(SystemTime::UNIX_EPOCH).ok()?;
        Self::from_unix_millis(elapsed.as_millis().try_into().ok()?)
    }

    /// Whether it has a date, a year and a zone. Only such times are certain to be in order.
    pub fn is_exact(&self) -> bool {
        self.lacks.is_none()
    }

    /// The time since `earlier`, unless that is in fact later or the two cannot be compared.
    ///
    /// Times with no date may have passed midnight, and those with no year the new year, if that
    /// is the shorter way from one to the other.
    pub fn since(&self, earlier: &Self) -> Option<Duration> {
        const DAY: i64 = 24 * 60 * 60 * 1000;
        let cycle = match (self.lacks, earlier.lacks) {
            (None | Some(Lack::Zone), None | Some(Lack::Zone)) => 0,
            (Some(Lack::Year), Some(Lack::Year)) => 366 * DAY,
            (Some(Lack::Date), Some(Lack::Date)) => DAY,
            (Some(Lack::DayOrder), Some(Lack::DayOrder)) if self.day() == earlier.day() => 0,
            _ => return None,
        };
        let mut millis = self.millis.checked_sub(earlier.millis)?;
        // Most years have no 29 February, which is this day since 1970 in the year that stands in.
        const LEAP_DAY: i64 = 789;
        let skips_leap_day = earlier.millis / DAY < LEAP_DAY && LEAP_DAY < self.millis / DAY;
        if self.lacks == Some(Lack::Year) && skips_leap_day {
            millis -= DAY;
        }
        if millis < -cycle / 2 {
            millis += cycle;
        }
        millis.try_into().ok().map(Duration::from_millis)
    }

    fn day(&self) -> Option<&str> {
        self.text.split(' ').next()
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
