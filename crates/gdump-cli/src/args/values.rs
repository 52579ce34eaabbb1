//! Parsers for the values of options.

use std::time::Duration;

use gdump::{GoroutineId, GroupBy};

/// `500ms`, `30s`, `1h30m` or `2d`. A bare number is seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    time(text, "s")
        .filter(|time| !time.is_zero())
        .ok_or_else(|| "expected a time such as 500ms, 30s or 5m".into())
}

/// `10m`, `2h` or `1d`. A bare number is minutes, as in a dump.
pub fn minutes(text: &str) -> Result<u32, String> {
    let minutes = time(text, "m").and_then(|time| time.as_secs().div_ceil(60).try_into().ok());
    minutes.ok_or_else(|| "expected a time such as 10m, 2h or 1d".into())
}

fn time(text: &str, default_unit: &str) -> Option<Duration> {
    let unit = if text.ends_with(|c: char| c.is_ascii_digit()) { default_unit } else { "" };
    let span: jiff::Span = format!("{text}{unit}").parse().ok()?;
    span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok()?.try_into().ok()
}

/// `4096`, `64K`, `512MiB` or `64G`, in powers of 1,024.
pub fn size(text: &str) -> Result<u64, String> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text);
    bytes.map_err(|_| "expected a size such as 64K, 512M or 64G".into())
}

pub fn goroutine_id(text: &str) -> Result<GoroutineId, String> {
    text.parse()
        .ok()
        .and_then(GoroutineId::new)
        .ok_or_else(|| "expected a goroutine id, from 1".into())
}

const GROUPINGS: [(&str, GroupBy); 6] = [
    ("lines", GroupBy::Lines),
    ("functions", GroupBy::Functions),
    ("top-frame", GroupBy::TopFrame),
    ("creator", GroupBy::Creator),
    ("package", GroupBy::Package),
    ("label", GroupBy::Label(None)),
];

pub fn group_by(text: &str) -> Result<GroupBy, String> {
    let by_key = text.strip_prefix("label=").map(|key| GroupBy::Label(Some(key.to_owned())));
    by_key
        .or_else(|| GROUPINGS.into_iter().find(|(name, _)| *name == text).map(|(_, known)| known))
        .ok_or_else(|| {
            "expected lines, functions, top-frame, creator, package, label or label=KEY".into()
        })
}

/// The text that `group_by` reads as this.
pub fn group_by_name(group_by: &GroupBy) -> String {
    if let GroupBy::Label(Some(key)) = group_by {
        return format!("label={key}");
    }
    GROUPINGS
        .into_iter()
        .find(|(_, known)| known == group_by)
        .map_or("lines", |(name, _)| name)
        .into()
}
