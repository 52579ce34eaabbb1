//! Signs that a log wrote into the middle of a frame's line, and so tore it in two.

use nom::Parser;
use nom::bytes::complete::tag;
use nom::character::complete::digit0;
use nom::combinator::all_consuming;

use crate::grammar::location::location;
use crate::grammar::tokens::hex;

/// Whether other text inside a stack starts with the start of a function's name.
///
/// A log's own lines start with a date, a level, a word, a key or the place that logged.
pub(super) fn starts_with_name(text: &[u8]) -> bool {
    const FIRST_KEYS: [&str; 7] = ["level", "lvl", "severity", "time", "timestamp", "ts", "t"];
    let is_name_byte = |byte: &&u8| byte.is_ascii_alphanumeric() || b"._/-".contains(byte);
    let (start, rest) = text.split_at(text.iter().take_while(is_name_byte).count());
    if !start.first().is_some_and(u8::is_ascii_lowercase) || location(text).is_some() {
        return false;
    }
    match rest {
        [b'=', ..] => !FIRST_KEYS.iter().any(|key| key.as_bytes() == start),
        [b':', b' ', ..] => false,
        [] | [b' ' | b'\t', ..] => {
            start.iter().any(|byte| byte.is_ascii_uppercase() || b"./".contains(byte))
        }
        _ => true,
    }
}

/// `0 +0x1d`: the last digits of a line number, and the offset.
pub(super) fn is_end_of_location(text: &[u8]) -> bool {
    all_consuming((digit0, tag(" +"), hex)).parse(text).is_ok()
}
