//! The grammar of the line that opens a goroutine.

use std::sync::Arc;

use memchr::memmem;
use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_till1, take_until};
use nom::character::complete::{char, u32, u64};
use nom::combinator::{all_consuming, fail, map, opt};
use nom::multi::{many_m_n, many0};
use nom::sequence::{delimited, preceded, terminated};

use super::tokens::{Parsed, braced_labels, decimal, lossy};
use crate::model::{Labels, Status};

/// The bracket of a header and what follows it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Bracket {
    pub status: Status,
    pub minutes: u32,
    pub labels: Option<Labels>,
    pub ending: Ending,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Ending {
    #[default]
    Colon,
    /// Ginkgo prints no colon.
    Bracket,
    Cut,
}

/// `goroutine 7 `, or from Go 1.22 `goroutine 7 gp=0xc0 m=2 mp=0xc1 `, up to the bracket.
#[inline(always)]
pub(crate) fn id(input: &[u8]) -> Parsed<'_, u64> {
    let (rest, id) = preceded(tag("goroutine "), decimal).parse(input)?;
    let rest = if rest.starts_with(b" [") { &rest[1..] } else { addresses(rest)?.0 };
    match rest {
        [b'[', b'a'..=b'z' | b'A'..=b'Z' | b'?', ..] => Ok((rest, id)),
        _ => fail().parse(rest),
    }
}

fn addresses(input: &[u8]) -> Parsed<'_, ()> {
    let field =
        (alt((tag("gp="), tag("mp="), tag("m="))), take_till1(|byte| byte == b' '), char(' '));
    map((char(' '), many_m_n(1, 3, map(field, drop))), drop).parse(input)
}

/// A state or an attribute: text up to a comma, the closing bracket or Go 1.26's labels.
fn phrase(input: &[u8]) -> Parsed<'_, &[u8]> {
    let (_, text) = take_till1(|byte| matches!(byte, b',' | b']' | b'{' | b'\n')).parse(input)?;
    let text = text.strip_suffix(b" labels:").unwrap_or(text);
    Ok((&input[text.len()..], text))
}

/// `[chan receive (leaked), 5 minutes, locked to thread labels:{"k": "v"}] {k: v}:`
///
/// Labels stand inside the bracket in Go 1.26 and after it from 1.27.
pub(crate) fn bracket(input: &[u8]) -> Parsed<'_, Bracket> {
    let (rest, (state, attributes, inner_labels, closed)) = (
        preceded(char('['), phrase),
        many0(preceded(tag(", "), phrase)),
        opt(preceded(tag(" labels:"), braced_labels)),
        opt((char(']'), opt(preceded(char(' '), braced_labels)), opt(char(':')))),
    )
        .parse(input)?;
    let (outer_labels, ending) = match closed {
        Some((_, labels, Some(_))) => (labels, Ending::Colon),
        Some((_, labels, None)) => (labels, Ending::Bracket),
        None => (None, Ending::Cut),
    };

    let mut minutes = 0;
    let mut state = lossy(state).into_owned();
    let mut take_mark = |mark: &str| {
        let at = state.ends_with(')').then(|| state.find(mark)).flatten();
        at.map(|at| state.replace_range(at..at + mark.len(), "")).is_some()
    };
    take_mark(" (scan)");
    let leaked = take_mark(" (leaked)");
    let mut others: Vec<Box<str>> =
        take_mark(" (durable)").then(|| "durable".into()).into_iter().collect();
    for attribute in attributes {
        match wait_minutes(attribute) {
            Ok((_, count)) => minutes = count,
            Err(_) => others.push(lossy(attribute).into()),
        }
    }

    // `gdump extract` writes this word where a format has no state.
    let state = (state != "unknown").then(|| Arc::from(state));
    let status = Status { state, leaked, attributes: others.into() };
    let labels = inner_labels.or(outer_labels).flatten();
    Ok((rest, Bracket { status, minutes, labels, ending }))
}

/// `12 minutes`.
fn wait_minutes(input: &[u8]) -> Parsed<'_, u32> {
    all_consuming(terminated(u32, (tag(" minute"), opt(char('s'))))).parse(input)
}

/// `[Goroutine 7 in state `, as the id.
pub(crate) fn goleak_start(input: &[u8]) -> Parsed<'_, u64> {
    delimited((opt(char('[')), tag("Goroutine ")), u64, tag(" in state ")).parse(input)
}

/// goleak's `[Goroutine 7 in state chan send, with main.f on top of the stack:`, as id and state.
pub(crate) fn goleak(input: &[u8]) -> Parsed<'_, (u64, &[u8])> {
    const END: &str = " on top of the stack:";
    let (rest, id) = goleak_start(input)?;
    // The bound keeps a flattened line from being searched to its end for every entry.
    let (_, text) = take_until(END).parse(&rest[..rest.len().min(4096)])?;
    let state = memmem::rfind(text, b", with ").map_or(text, |with| &text[..with]);
    Ok((&rest[text.len() + END.len()..], (id, state)))
}
