//! The lines of a stack that has no goroutine's header.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, tag_no_case, take_while};
use nom::character::complete::{alpha1, char, one_of, space0, space1, u64};
use nom::combinator::{eof, not, opt, peek, recognize};
use nom::multi::many0_count;
use nom::sequence::{preceded, terminated};

use super::line::{self, is_name};
use super::tokens::Parsed;

pub(crate) const OCCURRENCES: &str = " occurrences";

/// `214 goroutines `, before a bracket such as a goroutine's header has.
pub(crate) fn counted_header(input: &[u8]) -> Parsed<'_, u64> {
    terminated(u64, (tag(" goroutine"), opt(char('s')), char(' '), peek(char('[')))).parse(input)
}

/// The count in a line above a stack: `214 occurrences. Sample:`, `[214x]`, `214:` or `count=214`.
pub(crate) fn count(input: &[u8]) -> Parsed<'_, u64> {
    let marks = take_while(|byte| b"#=-*[( ".contains(&byte));
    let noun = ["occurrence", "goroutine", "instance", "time", "stack"].map(tag_no_case);
    let times = recognize((alt((tag("x"), tag("\u{d7}"))), not(alpha1)));
    let end = recognize((many0_count(one_of(":])")), eof));
    let first = terminated(u64, (space0, alt((alt(noun), times, end))));
    let labelled = preceded((tag_no_case("count"), one_of(":= "), space0), u64);
    preceded(marks, alt((first, labelled))).parse(input)
}

/// `214 `, as `uniq -c` puts it before a stack's first function.
pub(crate) fn leading_count(input: &[u8]) -> Parsed<'_, u64> {
    terminated(u64, space1).parse(input)
}

/// The function that a whole line names. A logger prints it with no arguments.
pub(crate) fn function(text: &[u8]) -> Option<&[u8]> {
    if line::is_call(text) {
        return line::split_call(text).map(|(function, _)| function);
    }
    let is_function = is_name(text) && text.contains(&b'.') && !text[0].is_ascii_digit();
    (is_function && !text.ends_with(b".") && !text.ends_with(b")")).then_some(text)
}

/// The text before the function that a line ends in, as in `[stack="main.report`, and that function.
pub(crate) fn last_function(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let name_end = line::split_call(text).map_or(text.len(), |(name, _)| name.len());
    let start = text[..name_end].iter().rposition(|byte| b" \t\"'=".contains(byte));
    let (before, last) = text.split_at(start.map_or(0, |at| at + 1));
    Some((before, function(last)?))
}
