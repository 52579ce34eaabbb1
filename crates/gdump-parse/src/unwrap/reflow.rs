//! Restores the lines of a dump whose whitespace was collapsed.
//!
//! Each word is tried as the start of a line of some format. Words that start none are other text,
//! such as the prefixes of a log that was flattened afterwards.

use std::ops::Range;

use memchr::{memchr, memchr2, memchr3, memrchr};

use super::anchor;
use crate::grammar::location::{is_source_file, line_and_offsets};
use crate::grammar::tokens::Parsed;
use crate::grammar::{crash, delve, go_deadlock, headless, profile_text, race};
use crate::grammar::{header, line};
use crate::mark::Mark;

/// Other text is passed on in lines of about this length, so that distance still counts.
const OTHER_TEXT_BYTES: usize = 400;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// Opens something, so the text before it may be a heading or a time stamp.
    Opening,
    Call,
    Location,
    Detail,
}

/// What a restored line needs besides its text.
#[derive(Debug, Clone, Copy)]
pub(super) enum Role<'a> {
    /// With the other text just before it.
    Opening(&'a [u8]),
    /// The location of the call above it. With its tab, the frame cache knows it at a glance.
    Indented,
    Other,
}

/// Calls `emit` with the range of each line.
pub(super) fn reflow(text: &[u8], mut emit: impl FnMut(Range<usize>, Role<'_>)) {
    let (mut at, mut other_start) = (0, 0);
    let mut previous = Kind::Opening;
    let mut other_is_heading = false;
    let has_only_spaces = memchr2(b'\t', b'\r', text).is_none();

    while at < text.len() {
        let rest = &text[at..];
        if matches!(rest[0], b' ' | b'\t' | b'\r') {
            other_start += usize::from(other_start == at);
            at += 1;
            continue;
        }
        let end =
            if has_only_spaces { memchr(b' ', rest) } else { memchr3(b' ', b'\t', b'\r', rest) };
        let word = &rest[..end.unwrap_or(rest.len())];
        let Some((length, kind)) = line_at(rest, word) else {
            let starts_heading = is_heading(rest);
            if at > other_start && (starts_heading || at - other_start > OTHER_TEXT_BYTES) {
                emit(other_start..at, Role::Other);
                other_start = at;
            }
            other_is_heading |= starts_heading;
            at += word.len();
            continue;
        };

        let mut start = at;
        if other_start < at {
            let follows_call = kind == Kind::Location && previous == Kind::Call;
            if follows_call && let Some(root) = path_start(&text[other_start..at], word) {
                start = other_start + root;
            } else if other_is_heading || !(follows_call || kind == Kind::Call) {
                emit(other_start..at, Role::Other);
            }
        }
        let role = match (previous, kind) {
            (_, Kind::Opening) => {
                Role::Opening(&text[other_start.max(start.saturating_sub(100))..start])
            }
            (Kind::Call, Kind::Location) if other_start == at => Role::Indented,
            _ => Role::Other,
        };
        emit(start..at + length, role);
        at += length;
        (other_start, previous, other_is_heading) = (at, kind, false);
    }
    if other_start < text.len() {
        emit(other_start..text.len(), Role::Other);
    }
}

/// Whether a line starts with a frame and goes on to more of the stack.
pub(super) fn is_run_of_frames(text: &[u8]) -> bool {
    let text = text.trim_ascii();
    let word = &text[..memchr2(b' ', b'\t', text).unwrap_or(text.len())];
    let Some((length, Kind::Call | Kind::Location)) = line_at(text, word) else { return false };
    let starts_as_frame = line::is_call(&text[..length]) || line::creator(text).is_ok();
    let rest = if starts_as_frame { &text[length..] } else { text };
    let goes_on = |rest: &[u8]| {
        let rest = rest.trim_ascii_start();
        let word = &rest[..memchr2(b' ', b'\t', rest).unwrap_or(rest.len())];
        matches!(line_at(rest, word), Some((_, Kind::Call))) && anchor::has_frames(rest)
    };
    anchor::after_location(rest).is_some_and(goes_on)
}

/// Whether free text that must start a line starts here.
fn is_heading(text: &[u8]) -> bool {
    const HEADINGS: [&[u8]; 5] = [
        go_deadlock::HEADING.as_bytes(),
        b"[signal ",
        b"PC=0x",
        b"running tests:",
        b"signal arrived ",
    ];
    crash::kind(text).is_some() || HEADINGS.iter().any(|heading| text.starts_with(heading))
}

/// Where a path with spaces starts, among the words between a call and the path's last word.
fn path_start(words: &[u8], last_word: &[u8]) -> Option<usize> {
    let is_root =
        |text: &[u8]| matches!(text, [b'/', ..] | [b'A'..=b'Z' | b'a'..=b'z', b':', b'/', ..]);
    let starts = (0..words.len()).filter(|&at| at == 0 || words[at - 1] == b' ');
    starts.rev().find(|&at| is_root(&words[at..])).filter(|_| !is_root(last_word))
}

/// The length and kind of the line that starts with `word`, the first word of `text`.
#[inline]
fn line_at(text: &[u8], word: &[u8]) -> Option<(usize, Kind)> {
    if word.last()?.is_ascii_digit()
        && let Some(length) = location_length(text, word)
    {
        return Some((length, Kind::Location));
    }
    call_length(text, word).map(|length| (length, Kind::Call)).or_else(|| keyword_line(text, word))
}

#[inline]
fn location_length(text: &[u8], word: &[u8]) -> Option<usize> {
    let digits = anchor::digits_before(word, word.len());
    let file = word[..word.len() - digits].strip_suffix(b":")?;
    let (rest, (_, has_offset)) = line_and_offsets(&text[file.len()..]).ok()?;
    (has_offset || is_source_file(file)).then_some(text.len() - rest.len())
}

#[inline]
fn call_length(text: &[u8], word: &[u8]) -> Option<usize> {
    let open = memrchr(b'(', word).filter(|&open| open > 0 && word[open - 1] != b'.')?;
    let (rest, _) = line::argument_text(&text[open + 1..]).ok()?;
    rest.starts_with(b")").then_some(text.len() - rest.len() + 1)
}

fn keyword_line(text: &[u8], word: &[u8]) -> Option<(usize, Kind)> {
    fn length<T>(text: &[u8], parsed: Parsed<'_, T>) -> Option<usize> {
        parsed.ok().map(|(rest, _)| text.len() - rest.len())
    }
    let literal = |line: &str| text.starts_with(line.as_bytes()).then_some(line.len());
    let opening = |length: Option<usize>| length.map(|length| (length, Kind::Opening));
    let detail = |length: Option<usize>| length.map(|length| (length, Kind::Detail));

    match word {
        b"goroutine" | b"goroutineleak" => opening(
            anchor::header_length(text).or_else(|| length(text, profile_text::heading(text))),
        )
        .or_else(|| detail(length(text, line::marker(text)))),
        b"created" => Some((length(text, line::creator(text))?, Kind::Call)),
        b"Goroutine" | b"[Goroutine" => opening(length(text, header::goleak(text)))
            .or_else(|| opening(length(text, delve::whole_header(text))))
            .or_else(|| detail(length(text, race::section(text)))),
        b"Read" | b"Write" | b"Previous" | b"Atomic" | b"Heap" | b"Global" => {
            detail(length(text, race::section(text)))
        }
        b"WARNING:" => opening(literal(race::HEADING)),
        b"runtime" => opening(literal("runtime stack:")),
        b"Spec" => opening(literal("Spec Goroutine")),
        b"-----" => opening(Some(word.len())),
        b"(truncated)" => detail(Some(word.len())),
        b"Labels:" => detail(length(text, delve::labels(text))),
        b"at" => detail(with_location(text, word.len())),
        b"#" if Mark::parse(text).is_ok() => opening(length(text, Mark::parse(text))),
        b"#" | b"labels:" if profile_text::labels_line(text).is_ok() => {
            detail(length(text, profile_text::labels_line(text)))
        }
        b"#" | [b'0', b'x', ..] => {
            let symbol_end = length(text, profile_text::frame_start(text))?;
            detail(with_location(text, symbol_end).filter(|_| text[..symbol_end].contains(&b'+')))
        }
        [b'0'..=b'9', ..] => {
            opening(length(text, profile_text::record_line(text)).or_else(|| count_length(text)))
                .or_else(|| {
                    let (name, _) = delve::frame_start(text).ok()?;
                    detail(length(text, delve::function(name)))
                })
        }
        [b'p', b'c', b'=', ..] => detail(length(text, line::program_counter(text))),
        [b'=', ..] => detail(literal(race::RULE)),
        [b'.' | b'[' | b'n', ..] => detail(length(text, line::marker(text)))
            .or_else(|| opening(length(text, delve::total(text)))),
        _ => None,
    }
}

/// The length of `3 goroutines [select]:` or `214 occurrences. Sample:`, above a stack.
fn count_length(text: &[u8]) -> Option<usize> {
    const MAX_WORDS_BYTES: usize = 64;
    if let Ok((bracket, _)) = headless::counted_header(text) {
        let bracket = &bracket[..bracket.len().min(anchor::MAX_BRACKET_BYTES)];
        let (rest, parsed) = header::bracket(bracket).ok()?;
        let start = memchr(b'[', text)?;
        return (parsed.ending == header::Ending::Colon)
            .then_some(start + bracket.len() - rest.len());
    }
    let (rest, _) = headless::count(text).ok()?;
    let is_word = |byte: &&u8| byte.is_ascii_alphabetic() || b" .,".contains(byte);
    let words = rest.iter().take(MAX_WORDS_BYTES).take_while(is_word).count();
    rest[words..].strip_prefix(b":").map(|after| text.len() - after.len())
}

/// The length of `text[..start]` together with the location that follows it.
fn with_location(text: &[u8], start: usize) -> Option<usize> {
    let rest = text[start..].trim_ascii_start();
    let word = &rest[..memchr3(b' ', b'\t', b'\r', rest).unwrap_or(rest.len())];
    Some(text.len() - rest.len() + location_length(rest, word)?)
}
