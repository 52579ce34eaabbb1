//! The small parsers that several formats share.

use std::borrow::Cow;

use nom::branch::alt;
use nom::bytes::complete::{take, take_while, take_while_m_n, take_while1};
use nom::character::complete::{char, digit1, one_of, space0, u64};
use nom::combinator::{fail, map, map_opt, value};
use nom::multi::{fold_many0, separated_list0};
use nom::sequence::{delimited, preceded, separated_pair};
use nom::{AsChar, Parser};

use crate::model::Labels;

/// Failures carry nothing: a line that is not ours is no error.
pub(crate) type Parsed<'a, T> = nom::IResult<&'a [u8], T, ()>;

pub(crate) fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    // The check alone is several times faster.
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// `31`. Numbers are on every line, and nom's own parsers of them are not inlined.
#[inline(always)]
pub(crate) fn decimal(input: &[u8]) -> Parsed<'_, u64> {
    /// So many digits always fit.
    const SAFE_DIGITS: usize = 19;
    let (mut value, mut rest) = (0_u64, input);
    while let [digit @ b'0'..=b'9', later @ ..] = rest {
        (value, rest) = (value.wrapping_mul(10).wrapping_add(u64::from(digit - b'0')), later);
    }
    match input.len() - rest.len() {
        1..=SAFE_DIGITS => Ok((rest, value)),
        _ => nom::character::complete::u64(input),
    }
}

#[inline]
fn add_hex_digit(value: u64, digit: &u8) -> u64 {
    // The low four bits of an ASCII digit are its value; those of a letter are 9 short.
    value << 4 | u64::from((digit & 0xf) + 9 * (digit >> 6))
}

/// `0xc000012345`.
#[inline(always)]
pub(crate) fn hex(input: &[u8]) -> Parsed<'_, u64> {
    const IS_DIGIT: [bool; 256] = byte_set(b"0123456789abcdefABCDEF");
    let Some(digits) = input.strip_prefix(b"0x") else { return fail().parse(input) };
    let (mut value, mut rest) = (0, digits);
    while let [digit, later @ ..] = rest
        && IS_DIGIT[usize::from(*digit)]
    {
        (value, rest) = (add_hex_digit(value, digit), later);
    }
    if rest.len() < digits.len() { Ok((rest, value)) } else { fail().parse(input) }
}

/// A look-up table, which spares a mispredicted branch for each byte of mixed text.
pub(crate) const fn byte_set(mut bytes: &[u8]) -> [bool; 256] {
    let mut set = [false; 256];
    while let [byte, rest @ ..] = bytes {
        (set[*byte as usize], bytes) = (true, rest);
    }
    set
}

/// A Go string literal, as in labels: `"a \"b\" \x01\u00e9"`. Python's `repr` has single quotes.
pub(crate) fn quoted(input: &[u8]) -> Parsed<'_, String> {
    enum Piece<'a> {
        Text(&'a [u8]),
        Byte(u8),
        Char(char),
    }
    let digits = |count| {
        map(take_while_m_n(count, count, AsChar::is_hex_digit), |it: &[u8]| {
            it.iter().fold(0, add_hex_digit)
        })
    };
    let unicode = |count| map_opt(digits(count), |code| char::from_u32(code as u32));
    let control = alt((
        value(b'\n', char('n')),
        value(b'\r', char('r')),
        value(b'\t', char('t')),
        value(7, char('a')),
        value(8, char('b')),
        value(12, char('f')),
        value(11, char('v')),
        map(preceded(char('x'), digits(2)), |code| code as u8),
    ));
    let escape = alt((
        map(control, Piece::Byte),
        map(preceded(char('u'), unicode(4)), Piece::Char),
        map(preceded(char('U'), unicode(8)), Piece::Char),
        map(take(1usize), Piece::Text),
    ));
    let (_, quote) = one_of("\"'").parse(input)?;
    let text = take_while1(|byte| byte != quote as u8 && byte != b'\\');
    let piece = alt((map(text, Piece::Text), preceded(char('\\'), escape)));
    let body = fold_many0(piece, Vec::new, |mut bytes, piece| {
        match piece {
            Piece::Text(text) => bytes.extend_from_slice(text),
            Piece::Byte(byte) => bytes.push(byte),
            Piece::Char(c) => bytes.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
        }
        bytes
    });
    map(delimited(char(quote), body, char(quote)), |bytes| lossy(&bytes).into_owned()).parse(input)
}

/// `"k": "v", k2: v2`. Go 1.27 leaves simple words bare, and an empty one as nothing at all.
pub(crate) fn label_pairs(input: &[u8]) -> Parsed<'_, Option<Labels>> {
    let word = |input| {
        let bare = take_while(|byte: u8| byte.is_ascii_alphanumeric() || b"._/".contains(&byte));
        alt((quoted, map(bare, |text| lossy(text).into_owned()))).parse(input)
    };
    let pair = separated_pair(word, (char(':'), space0), word);
    map(separated_list0((char(','), space0), pair), Labels::new).parse(input)
}

/// `{"k": "v"}`.
pub(crate) fn braced_labels(input: &[u8]) -> Parsed<'_, Option<Labels>> {
    delimited(char('{'), label_pairs, char('}')).parse(input)
}

/// A count, which in a delta profile can be negative. That is then no [count](is_count).
pub(crate) fn signed_count(input: &[u8]) -> Parsed<'_, u64> {
    alt((u64, value(u64::MAX, (char('-'), digit1)))).parse(input)
}

/// Whether a process can have this many goroutines. A negative number, read as unsigned, is more.
pub(crate) fn is_count(number: u64) -> bool {
    number <= i32::MAX as u64
}

/// Text up to the next blank.
pub(crate) fn word(input: &[u8]) -> Parsed<'_, &[u8]> {
    take_while1(|byte: u8| !byte.is_ascii_whitespace()).parse(input)
}

/// Whether the start of the text has a time of day, such as `10:11:12`.
pub(crate) fn has_clock(text: &[u8]) -> bool {
    let near = &text[..text.len().min(400)];
    memchr::memchr_iter(b':', near)
        .any(|at| at > 0 && near[at - 1].is_ascii_digit() && near.get(at + 3) == Some(&b':'))
}
