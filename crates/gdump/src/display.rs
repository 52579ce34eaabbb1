//! The wording that findings use, for programs that show them beside text of their own.

use crate::Frame;
use crate::names::{is_major_version, split_package};

/// A function without its import path: `cache.(*Reflector).watch`.
pub fn short_function(function: &str) -> String {
    let (package, symbol) = split_package(function);
    match package.rsplit('/').find(|element| !is_major_version(element)) {
        Some(last) if !last.is_empty() => {
            format!("{}.{}", last.replace("%2e", "."), symbol.replace("[...]", ""))
        }
        _ => function.to_owned(),
    }
}

/// A frame in brief: `cache.(*Reflector).watch (reflector.go:42)`.
pub fn short_frame(frame: &Frame) -> String {
    let function = short_function(frame.function());
    match (frame.file().and_then(|file| file.rsplit('/').next()), frame.line()) {
        (Some(file), Some(line)) => format!("{function} ({file}:{line})"),
        _ => function,
    }
}

/// Minutes as `12m`, `4h33m` or `3d2h`.
pub fn duration(minutes: u32) -> String {
    match (minutes / 1440, minutes / 60 % 24, minutes % 60) {
        (0, 0, minutes) => format!("{minutes}m"),
        (0, hours, minutes) => format!("{hours}h{minutes:02}m"),
        (days, hours, _) => format!("{days}d{hours}h"),
    }
}

/// A number with thousands separators: `84,500`.
pub fn number(value: u64) -> String {
    match value {
        0..1000 => value.to_string(),
        _ => format!("{},{:03}", number(value / 1000), value % 1000),
    }
}

/// A count and its noun: `1 goroutine`, `2 API watches`.
pub fn counted(count: u64, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with("ch") || noun.ends_with('s') => "es",
        _ if noun.ends_with("dy") => {
            return format!("{} {}ies", number(count), &noun[..noun.len() - 1]);
        }
        _ => "s",
    };
    format!("{} {noun}{ending}", number(count))
}

/// The form of a verb that agrees with a count.
pub(crate) fn agree<'a>(count: u64, one: &'a str, many: &'a str) -> &'a str {
    if count == 1 { one } else { many }
}
