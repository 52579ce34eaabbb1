//! The lines of Delve's `goroutines -t` and `bt`.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, take, take_while_m_n};
use nom::character::complete::{char, digit1, space0, space1, u32, u64};
use nom::combinator::{map, opt, verify};
use nom::sequence::{delimited, preceded, terminated};

use super::location::Location;
use super::tokens::{Parsed, hex, label_pairs};
use crate::model::Labels;

/// These keep the search short in a dump that was flattened to one line.
const MAX_PATH_BYTES: usize = 1024;
const MAX_NAME_BYTES: usize = 16 << 10;

/// Where commands are piped in, it stands before the first line of each answer.
pub(crate) const PROMPT: &str = "(dlv)";

fn prompt(input: &[u8]) -> Parsed<'_, ()> {
    opt((tag(PROMPT), space0)).map(drop).parse(input)
}

/// `* Goroutine 7 - User: `.
pub(crate) fn header(input: &[u8]) -> Parsed<'_, u64> {
    let view = alt((tag("User: "), tag("Runtime: "), tag("Go: "), tag("Start: ")));
    delimited((prompt, opt(tag("* ")), tag("Goroutine ")), u64, (tag(" - "), view)).parse(input)
}

/// What a header says of its goroutine's state.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Doing<'a> {
    pub has_thread: bool,
    /// The wait reason, and perhaps a time after it.
    pub reason: Option<&'a [u8]>,
}

/// The header and as much as there is of `FILE:LINE FUNC (0xPC) (thread 7) [REASON]`.
pub(crate) fn whole_header(input: &[u8]) -> Parsed<'_, Doing<'_>> {
    let place = (place, tag(" ("), hex, char(')'));
    let thread = opt((tag(" (thread "), digit1, char(')')));
    let reason = opt(delimited(tag(" ["), take_while_m_n(1, 100, |byte| byte != b']'), char(']')));
    let doing = map((place, thread, reason), |(_, thread, reason)| Doing {
        has_thread: thread.is_some(),
        reason,
    });
    preceded(header, map(opt(doing), Option::unwrap_or_default)).parse(input)
}

/// `FILE:LINE FUNC`.
pub(crate) fn place(input: &[u8]) -> Parsed<'_, (Location<'_>, &[u8])> {
    let near = &input[..input.len().min(MAX_PATH_BYTES)];
    // A path can hold spaces, and that of the runtime's assembly has no usual ending.
    let (file, line, rest) = memchr::memchr_iter(b':', near)
        .find_map(|colon| {
            let (rest, line) =
                delimited(char::<_, ()>(':'), u32, char(' ')).parse(&input[colon..]).ok()?;
            Some((&input[..colon], line, rest))
        })
        .ok_or(nom::Err::Error(()))?;
    map(function, |name| (Location { file, line, has_offset: false }, name)).parse(rest)
}

/// A name up to the next blank or quote outside its type arguments: `main.F[go.shape.struct { A int }]`.
pub(crate) fn function(input: &[u8]) -> Parsed<'_, &[u8]> {
    let mut depth = 0usize;
    let is_part = |byte: &&u8| {
        depth = (depth + usize::from(**byte == b'[')).saturating_sub(usize::from(**byte == b']'));
        depth > 0 || !b" \t\r\\\"".contains(byte)
    };
    let length = input.iter().take(MAX_NAME_BYTES).take_while(is_part).count();
    verify(take(length), |name: &[u8]| !name.is_empty()).parse(input)
}

/// `Labels: "k":"v", "l":"w"... (1 more)`. Delve prints five at most.
pub(crate) fn labels(input: &[u8]) -> Parsed<'_, Option<Labels>> {
    delimited(tag("Labels: "), label_pairs, opt((tag("... ("), digit1, tag(" more)")))).parse(input)
}

/// `3  0x000000000044ead5 in `, before a function, as the frame's number.
pub(crate) fn frame_start(input: &[u8]) -> Parsed<'_, u64> {
    preceded(prompt, terminated(u64, (space1, hex, tag(" in ")))).parse(input)
}

/// `[12 goroutines]`, which ends the list.
pub(crate) fn total(input: &[u8]) -> Parsed<'_, u64> {
    delimited(char('['), u64, tag(" goroutines]")).parse(input)
}
