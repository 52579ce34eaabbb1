//! The lines of `go tool pprof -traces`.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_till1};
use nom::character::complete::space1;
use nom::combinator::{all_consuming, rest};
use nom::sequence::{preceded, separated_pair, terminated};

use super::line::is_name;
use super::location::{Location, location};
use super::tokens::{Parsed, signed_count, word};

/// The start of the rule above each sample, and under the last.
pub(crate) const RULE: &str = "-----------+-----";
/// The column titles of `pprof -top`.
pub(crate) const TOP_COLUMNS: &str = "flat  flat%";

/// `Type: goroutine`. Logs say `Type: ` too, so only the types of Go's profiles count.
pub(crate) fn sample_type(input: &[u8]) -> Parsed<'_, &[u8]> {
    let of_goroutines = alt((tag("goroutineleak"), tag("goroutine")));
    let of_memory =
        alt((tag("inuse_space"), tag("inuse_objects"), tag("alloc_space"), tag("alloc_objects")));
    let of_time = alt((tag("cpu"), tag("samples"), tag("contentions"), tag("delay")));
    let name = alt((of_goroutines, of_memory, of_time, tag("threadcreate")));
    all_consuming(preceded(tag("Type: "), name)).parse(input)
}

/// `12   `, before a sample's first function. Other profiles have a unit there.
pub(crate) fn count(input: &[u8]) -> Parsed<'_, u64> {
    terminated(signed_count, space1).parse(input)
}

/// `route:  /v1/items`.
pub(crate) fn label(input: &[u8]) -> Parsed<'_, (&[u8], &[u8])> {
    separated_pair(take_till1(|byte| byte == b':'), (tag(":"), space1), rest).parse(input)
}

/// `main.work (inline)`. With `-lines` a place follows the name.
pub(crate) fn function(line: &[u8]) -> Option<(&[u8], Option<Location<'_>>)> {
    let line = line.strip_suffix(b" (inline)").unwrap_or(line);
    // Type arguments can hold spaces.
    let name_end = memchr::memrchr(b']', line).unwrap_or(0);
    let (after, _) = word(&line[name_end..]).ok()?;
    let name = &line[..line.len() - after.len()];
    let place = if after.is_empty() { None } else { Some(location(after.trim_ascii())?.0) };
    (is_name(name) && name.contains(&b'.')).then_some((name, place))
}
