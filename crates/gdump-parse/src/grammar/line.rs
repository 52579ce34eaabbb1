//! The grammar of the lines inside a goroutine's block.

use memchr::memrchr;
use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_till1, take_while};
use nom::character::complete::{char, u64};
use nom::combinator::{all_consuming, map, opt, value};
use nom::sequence::{delimited, preceded, terminated};

use super::location::{Location, location};
use super::tokens::{Parsed, byte_set, decimal, hex};
use crate::model::LOWEST_ADDRESS;

/// The name that Go gives a C function with no symbol.
pub(crate) const UNNAMED_FOREIGN: &str = "non-Go function";

#[derive(Debug, Clone, Copy)]
pub(crate) enum Line<'a> {
    Call {
        function: &'a [u8],
        arguments: &'a [u8],
    },
    Creator {
        function: &'a [u8],
        parent: Option<u64>,
    },
    /// With the length of the text that belongs to it.
    Location(Location<'a>, usize),
    /// `[FILE:LINE ]pc=0x1001`, under the name of a C function.
    ForeignLocation(Option<Location<'a>>),
    Marker(Marker),
    /// A function name whose arguments are missing or cut off.
    Name(&'a [u8]),
    Other,
}

/// The lines that stand alone.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Marker {
    Elided(Option<u64>),
    Ancestor(u64),
    Unavailable,
    UnnamedForeign,
}

/// Tells what a trimmed line is.
pub(crate) fn classify(line: &[u8]) -> Line<'_> {
    if let Some((function, parent)) = creator_line(line) {
        Line::Creator { function, parent }
    } else if let Ok((_, marker)) = all_consuming(marker).parse(line) {
        Line::Marker(marker)
    } else if let Some((function, arguments)) = split_call(line).filter(|call| is_name(call.0)) {
        Line::Call { function, arguments }
    } else if all_consuming(program_counter).parse(line).is_ok() {
        Line::ForeignLocation(None)
    } else if let Some((place, rest)) = location(line) {
        let text = &line[..line.len() - rest.len()];
        let after_file = &text[place.file.len()..];
        match memchr::memchr(b' ', after_file) {
            Some(space) if program_counter(&after_file[space + 1..]).is_ok() => {
                Line::ForeignLocation(Some(place))
            }
            _ => Line::Location(place, text.len()),
        }
    } else {
        cut_call(line).map_or(Line::Other, Line::Name)
    }
}

/// A frame that somebody has put on one line, `main.work(0x1)  work.go:12`, as its two lines.
pub(crate) fn split_joined(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let line_number = memrchr(b':', line)?;
    let blank = line[..line_number].iter().rposition(u8::is_ascii_whitespace)?;
    let (first, second) = (line[..blank].trim_ascii_end(), &line[blank + 1..]);
    let first = first.strip_suffix(b" at").unwrap_or(first);
    let function = match creator(first) {
        Ok((b"", (function, _))) => function,
        _ => split_call(first).map_or(first, |(function, _)| function),
    };
    // A log's own line starts with a date or a level, and goes on after the place.
    let is_function = is_name(function) && !function[0].is_ascii_digit() && is_qualified(function);
    (is_function && location(second).is_some_and(|(_, rest)| rest.is_empty()))
        .then_some((first, second))
}

/// Whether a name has its package, as every function of Go has but one.
pub(crate) fn is_qualified(function: &[u8]) -> bool {
    function.contains(&b'.') || function == b"panic"
}

/// `FUNC(ARGS)`. A name can hold parentheses but arguments cannot, so the last one splits them.
#[inline]
pub(crate) fn split_call(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let inner = line.strip_suffix(b")")?;
    let open = memrchr(b'(', inner)?;
    let (function, arguments) = (&inner[..open], &inner[open + 1..]);
    // `net.(*conn)` is a name cut off after its receiver.
    (!function.ends_with(b".")).then_some((function, arguments))
}

/// Whether trimmed text is the first line of a frame, and nothing else.
pub(crate) fn is_call(text: &[u8]) -> bool {
    split_call(text).is_some_and(|(function, arguments)| {
        is_name(function)
            && is_qualified(function)
            && all_consuming(argument_text).parse(arguments).is_ok()
    })
}

/// `pkg.(*T).M(0xc00001, 0x`, or less of it.
fn cut_call(line: &[u8]) -> Option<&[u8]> {
    let open = memrchr(b'(', line).filter(|&open| {
        !line[..open].ends_with(b".")
            && all_consuming(argument_text).parse(&line[open + 1..]).is_ok()
    });
    Some(open.map_or(line, |open| &line[..open])).filter(|name| is_name(name))
}

/// Whether the text could be a Go function name.
pub(crate) fn is_name(text: &[u8]) -> bool {
    // Only type arguments, in brackets, can hold spaces and the like.
    let plain = memchr::memchr(b'[', text).map_or(text, |open| &text[..open]);
    let is_name_byte =
        |byte: &u8| byte.is_ascii_alphanumeric() || b"._/()*%-~+".contains(byte) || *byte >= 0x80;
    plain
        .first()
        .is_some_and(|&first| first.is_ascii_alphanumeric() || first == b'_' || first >= 0x80)
        && plain.iter().all(is_name_byte)
        && (plain.len() == text.len()
            || !text.contains(&b' ')
            || memchr::memmem::find(text, b"go.shape").is_some())
}

/// `0x1, {0xc000012345?, 0x3}, _, ...`
pub(crate) fn argument_text(input: &[u8]) -> Parsed<'_, &[u8]> {
    const IS_ARGUMENT_BYTE: [bool; 256] = byte_set(b"0123456789abcdefABCDEFx?{}, ._");
    take_while(|byte: u8| IS_ARGUMENT_BYTE[usize::from(byte)]).parse(input)
}

/// An argument that can be a pointer. A `?` (Go 1.18) marks a stale value, which is never used.
#[inline]
pub(crate) fn pointer(input: &[u8]) -> Option<u64> {
    let (rest, value) = hex(input).ok()?;
    (value >= LOWEST_ADDRESS && !rest.starts_with(b"?")).then_some(value)
}

/// The second argument of a system call, if it is a small number and not marked as stale.
pub(crate) fn descriptor(arguments: &[u8]) -> Option<u64> {
    let second = arguments.split(|&byte| byte == b' ').nth(1)?;
    let (_, value) = terminated(hex, char(',')).parse(second).ok()?;
    Some(value).filter(|&value| value < LOWEST_ADDRESS)
}

/// `created by main.serve`, with ` in goroutine 1` from Go 1.21.
#[inline]
pub(crate) fn creator(input: &[u8]) -> Parsed<'_, (&[u8], Option<u64>)> {
    let (name, _) = tag("created by ").parse(input)?;
    let (function, rest) =
        name.split_at(memchr::memchr3(b' ', b'\t', b'\r', name).unwrap_or(name.len()));
    map(parent, |parent| (function, parent)).parse(rest)
}

/// A whole line that names a creator.
#[inline]
pub(crate) fn creator_line(line: &[u8]) -> Option<(&[u8], Option<u64>)> {
    let (rest, (function, parent)) = creator(line).ok()?;
    // A name with no package is a cut one, or a word of some sentence.
    (rest.is_empty() || function.contains(&b'.')).then_some((function, parent))
}

#[inline]
pub(crate) fn parent(input: &[u8]) -> Parsed<'_, Option<u64>> {
    opt(preceded(tag(" in goroutine "), decimal)).parse(input)
}

pub(crate) fn marker(input: &[u8]) -> Parsed<'_, Marker> {
    // Go 1.21 counts the frames, and leaves them out of the middle instead of the end.
    let amount = alt((map(u64, Some), value(None, tag("additional"))));
    alt((
        map(delimited(tag("..."), amount, tag(" frames elided...")), Marker::Elided),
        map(delimited(tag("[originating from goroutine "), u64, tag("]:")), Marker::Ancestor),
        value(Marker::Unavailable, tag("goroutine running on other thread; stack unavailable")),
        value(Marker::UnnamedForeign, (tag(UNNAMED_FOREIGN), tag(" at "), program_counter)),
    ))
    .parse(input)
}

/// `pc=0x1001`.
pub(crate) fn program_counter(input: &[u8]) -> Parsed<'_, &[u8]> {
    preceded(tag("pc=0x"), take_till1(|byte: u8| !byte.is_ascii_hexdigit())).parse(input)
}
