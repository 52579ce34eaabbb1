//! The wording that findings use, for programs that show them beside text of their own.

use gdump_parse::Frame;

use crate::names::{is_major_version, split_package};
use crate::secrets::mask_label;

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

/// A pprof label as `key=value`, with any secret in it masked.
pub(crate) fn label_text(key: &str, value: &str) -> String {
    format!("{key}={}", mask_label(key, value))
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
    format!("{} {}", number(count), if count == 1 { noun.to_owned() } else { plural(noun) })
}

/// `informers`, `watches`, `queries`.
pub(crate) fn plural(noun: &str) -> String {
    match noun.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if ["ch", "sh", "s", "x"].iter().any(|end| noun.ends_with(end)) => format!("{noun}es"),
        _ => format!("{noun}s"),
    }
}

/// `a mutex`, `an informer`, `an HTTP request`.
pub(crate) fn with_article(noun: &str) -> String {
    let is_spelt_out = noun.chars().take(2).all(|c| c.is_ascii_uppercase());
    let vowel_sounds = if is_spelt_out { "AEFHILMNORSX" } else { "aeiouAEIOU" };
    let is_vowel = noun.starts_with(|c| vowel_sounds.contains(c)) && !noun.starts_with("us");
    format!("{} {noun}", if is_vowel { "an" } else { "a" })
}

/// The form of a verb that agrees with a count.
pub(crate) fn agree<'a>(count: u64, one: &'a str, many: &'a str) -> &'a str {
    if count == 1 { one } else { many }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nouns_get_their_plural_and_article() {
        let plurals = ["query", "relay", "watch", "mailbox", "pool"].map(plural);
        assert_eq!(plurals, ["queries", "relays", "watches", "mailboxes", "pools"]);
        let articles = ["HTTP call", "TLS call", "informer", "gRPC call", "user"].map(with_article);
        assert_eq!(
            articles,
            ["an HTTP call", "a TLS call", "an informer", "a gRPC call", "a user"]
        );
    }
}
