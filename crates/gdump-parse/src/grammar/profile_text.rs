//! The lines of the goroutine profile as text (`debug=1`).

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_till1};
use nom::character::complete::{alpha1, char, space0, space1};
use nom::combinator::{map, opt, peek};
use nom::multi::many1;
use nom::sequence::{delimited, preceded, terminated};

use super::tokens::{Parsed, braced_labels, hex, signed_count};
use crate::model::Labels;

/// `goroutine profile: total 28`. Other profiles share the layout, so the name matters.
pub(crate) fn heading(input: &[u8]) -> Parsed<'_, (&[u8], Option<u64>)> {
    alt((
        (terminated(alpha1, tag(" profile: total ")), map(signed_count, Some)),
        map(terminated(tag("heap"), tag(" profile: ")), |name| (name, None)),
        map(delimited(tag("--- "), alt((tag("mutex"), tag("contention"))), char(':')), |name| {
            (name, None)
        }),
    ))
    .parse(input)
}

/// `5 @`, before the program counters.
pub(crate) fn record_start(input: &[u8]) -> Parsed<'_, u64> {
    terminated(signed_count, (tag(" @"), peek(tag(" 0x")))).parse(input)
}

/// `5 @ 0x481f2e 0x41654e`.
pub(crate) fn record_line(input: &[u8]) -> Parsed<'_, (u64, Vec<u64>)> {
    (record_start, many1(preceded(char(' '), hex))).parse(input)
}

/// `# labels: {"route":"/v1/items"}`. Markdown eats the `#`, so it is optional.
pub(crate) fn labels_line(input: &[u8]) -> Parsed<'_, Option<Labels>> {
    preceded((opt(char('#')), space0, tag("labels: ")), braced_labels).parse(input)
}

/// `# 0x514d90 main.worker+0x30`, before the location. A frame with no symbol has only the number.
pub(crate) fn frame_start(input: &[u8]) -> Parsed<'_, (u64, Option<&[u8]>)> {
    let symbol = preceded(space1, take_till1(|byte: u8| byte.is_ascii_whitespace()));
    (preceded((opt(char('#')), space0), hex), opt(symbol)).parse(input)
}
