//! Recognises parts of a dump in the middle of other text.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use memchr::memchr_iter;
use memchr::memmem::Finder;

use super::escapes::Escape;
use crate::grammar::header;
use crate::grammar::location::{is_source_file, line_and_offsets, location};
use crate::grammar::{
    crash, delve, go_deadlock, headless, leak_check, panicparse, pprof_traces, profile_text, race,
};
use crate::mark::{self, Mark};
use crate::model::CrashKind;
use crate::search::searcher;

/// Without its first letter, which some formats capitalise.
const WORD: &str = "oroutine";

/// Keeps the search short where a header has lost its end.
pub(super) const MAX_BRACKET_BYTES: usize = 16 << 10;

pub(super) const ARGUMENT_STARTS: [&[u8]; 5] = [b"0x", b")", b"{", b"...", b"_"];

/// As a logger prints it. In a traceback it is `panic(...)`.
const PANIC_FRAME: &str = "runtime.gopanic";

/// The headings of crashes whose messages can have any length.
const LONG_HEADINGS: [&str; 2] = ["panic:", "fatal error: "];

/// Gives the anchor around a clue that starts at this byte, if there is one.
type Confirm = fn(&[u8], usize) -> Option<Range<usize>>;

/// Text that each kind of anchor holds.
const CLUES: [(&str, Confirm); 13] = [
    (WORD, word_at),
    (" @ 0x", record_at),
    (race::HEADING, |_, at| Some(at..at + race::HEADING.len())),
    (go_deadlock::HEADING, |text, at| {
        Some(at..text.len() - go_deadlock::heading(&text[at..]).ok()?.0.len())
    }),
    (leak_check::INSTANCES, instances_at),
    (" [Created by ", bucket_at),
    (" minutes]", bucket_at),
    ("1: running", bucket_at),
    (pprof_traces::RULE, rule_at),
    (pprof_traces::TOP_COLUMNS, |text, at| Some(at..text.len())),
    ("0  0x0000", backtrace_at),
    (headless::OCCURRENCES, occurrences_at),
    (mark::START, |text, at| Some(at..text.len() - Mark::parse(&text[at..]).ok()?.0.len())),
];

static SEARCH: LazyLock<Option<AhoCorasick>> =
    LazyLock::new(|| searcher(CLUES.map(|(clue, _)| clue)));

/// Text far from all of these holds no part of a dump.
pub(crate) fn signs() -> impl Iterator<Item = &'static str> {
    let of_other_lines = [" +0x", " data race(s)", PANIC_FRAME].into_iter().chain(LONG_HEADINGS);
    CLUES.into_iter().map(|(clue, _)| clue).chain(of_other_lines)
}

/// Whether the sign at the start of the text is only a log's word, as in `goroutines=12`.
pub(crate) fn is_mere_mention(text: &[u8]) -> bool {
    matches!(text.strip_prefix(WORD.as_bytes()), Some([b's' | b'=' | b'"' | b'_' | b':', ..]))
}

/// The first text in a line that can only be the opening of a goroutine, a record or a report.
#[inline]
pub(super) fn find(text: &[u8]) -> Option<Range<usize>> {
    for clue in SEARCH.as_ref()?.find_iter(text) {
        let (_, confirm) = CLUES[clue.pattern().as_usize()];
        if let Some(anchor) = confirm(text, clue.start()) {
            return Some(anchor);
        }
    }
    None
}

fn word_at(text: &[u8], at: usize) -> Option<Range<usize>> {
    let start = at.checked_sub(1)?;
    goroutine_at(text, start).or_else(|| escape_at(&text[start..]).map(|_| start..at + WORD.len()))
}

pub(super) fn digits_before(text: &[u8], at: usize) -> usize {
    text[..at].iter().rev().take_while(|byte| byte.is_ascii_digit()).count()
}

fn instances_at(text: &[u8], at: usize) -> Option<Range<usize>> {
    let start = at - digits_before(text, at);
    Some(start..text.len() - leak_check::instances(&text[start..]).ok()?.0.len())
}

/// `214 occurrences. Sample stack trace:`.
fn occurrences_at(text: &[u8], at: usize) -> Option<Range<usize>> {
    let start = at - digits_before(text, at);
    let words =
        text[at..].iter().take_while(|byte| byte.is_ascii_alphabetic() || b" .,".contains(byte));
    let end = at + words.count();
    (start < at && text[end..].starts_with(b":")).then_some(start..end + 1)
}

/// The frame that shows a logged panic whose stack has no header. It opens nothing, so it counts
/// only in a line with no other anchor. A line of its own counts if `may_end_line`.
pub(super) fn panic_frame(text: &[u8], may_end_line: bool) -> Option<Range<usize>> {
    static FRAME: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new(PANIC_FRAME));
    let start = FRAME.find(text)?;
    let end = start + PANIC_FRAME.len();
    let is_frame = match text[end..].trim_ascii_end() {
        [] | [b'"', ..] => may_end_line,
        rest => rest.starts_with(b"\\") || rest.starts_with(b"#012"),
    };
    is_frame.then_some(start..end)
}

/// Whether two lines are a frame with nothing around it.
pub(super) fn is_bare_frame(first: &[u8], second: &[u8]) -> bool {
    headless::function(first.trim_ascii()).is_some()
        && location(second.trim_ascii()).is_some_and(|(_, rest)| rest.is_empty())
}

/// The header of panicparse that holds this byte.
fn bucket_at(text: &[u8], at: usize) -> Option<Range<usize>> {
    /// A state, the minutes and `[locked]` take less.
    const MAX_BYTES_BEFORE_CLUE: usize = 100;
    let from = at.saturating_sub(MAX_BYTES_BEFORE_CLUE);
    let colon = from + memchr::memrchr(b':', &text[from..at + 2])?;
    let start = colon - digits_before(text, colon);
    let (rest, _) = panicparse::bucket(&text[start..]).ok()?;
    let is_own_word = text[..start].last().is_none_or(|byte| !byte.is_ascii_alphanumeric());
    let ends_line = matches!(rest.trim_ascii_end(), [] | [b'\\' | b'"', ..]);
    (is_own_word && ends_line).then_some(start..text.len() - rest.len())
}

/// A table's rule looks the same, but goes on to more columns.
fn rule_at(text: &[u8], at: usize) -> Option<Range<usize>> {
    let after = &text[at + pprof_traces::RULE.len()..];
    let rest = &after[after.iter().take_while(|&&byte| byte == b'-').count()..];
    (!text[..at].ends_with(b"-") && !text[..at].ends_with(b"+") && !rest.starts_with(b"+"))
        .then_some(at..text.len() - rest.len())
}

/// The first frame of Delve's `bt`.
fn backtrace_at(text: &[u8], at: usize) -> Option<Range<usize>> {
    let (name, _) =
        delve::frame_start(&text[at..]).ok().filter(|_| digits_before(text, at) == 0)?;
    let rest = delve::function(name).map_or(name, |(rest, _)| rest);
    Some(with_prompt(text, at)..text.len() - rest.len())
}

/// Where a line of Delve starts, if its prompt stands before `start`.
fn with_prompt(text: &[u8], start: usize) -> usize {
    text[..start].trim_ascii_end().strip_suffix(delve::PROMPT.as_bytes()).map_or(start, <[u8]>::len)
}

fn goroutine_at(text: &[u8], start: usize) -> Option<Range<usize>> {
    const MAX_FOLDED_BYTES: usize = 200;
    let (before, from) = text.split_at(start);
    let (marker, rest) = if let Some(length) = header_length(from) {
        ("", &from[length..])
    } else if let Ok((rest, _)) = profile_text::heading(from) {
        ("", rest)
    } else if before.ends_with(b"Type: ")
        && matches!(from.trim_ascii_end(), b"goroutine" | b"goroutineleak")
    {
        ("Type: ", &[][..])
    } else if let Ok((rest, _)) = header::goleak(from) {
        ("[", rest)
    } else if header::goleak_start(from).is_ok() && from.len() < MAX_FOLDED_BYTES {
        // So long a header is the first line to be folded.
        ("[", &[][..])
    } else {
        ("* ", delve::whole_header(from).ok()?.0)
    };
    let start = before.strip_suffix(marker.as_bytes()).unwrap_or(before).len();
    Some(with_prompt(text, start)..text.len() - rest.len())
}

/// The escape that hides the anchor at the start of the text, as in `goroutine%201%20%5B`.
pub(super) fn escape_at(text: &[u8]) -> Option<Escape> {
    const MAX_VEILED_BYTES: usize = 512;
    let after_word = text.get(1..)?.strip_prefix(WORD.as_bytes())?;
    let is_plain = |byte: &&u8| byte.is_ascii_alphanumeric() || b" =:".contains(byte);
    let escape = match after_word.iter().take(80).find(|byte| !is_plain(byte))? {
        b'&' | b'<' => Escape::Markup,
        b'\\' => Escape::Markdown,
        b'%' => Escape::Percent,
        b'+' => Escape::Form,
        _ => return None,
    };
    let mut plain = Vec::new();
    escape.undo(&text[..text.len().min(MAX_VEILED_BYTES)], &mut plain);
    (goroutine_at(&plain, 0).is_some() && goroutine_at(text, 0).is_none()).then_some(escape)
}

/// The length of the goroutine header that the text starts with.
#[inline]
pub(super) fn header_length(text: &[u8]) -> Option<usize> {
    let (bracket, _) = header::id(text).ok()?;
    let start = text.len() - bracket.len();
    let bracket = &bracket[..bracket.len().min(MAX_BRACKET_BYTES)];
    // With no labels there is no quoting, and the first `]` is the end.
    match memchr::memchr3(b']', b'{', b'/', bracket) {
        Some(end) if bracket[end..].starts_with(b"]:") => Some(start + end + 2),
        _ => header::bracket(bracket).ok().map(|(rest, parsed)| match parsed.ending {
            header::Ending::Cut => {
                start
                    + bracket
                        .iter()
                        .skip(1)
                        .take_while(|byte| byte.is_ascii_alphanumeric() || b" ,".contains(byte))
                        .count()
                    + 1
            }
            _ => start + bracket.len() - rest.len(),
        }),
    }
}

fn record_at(text: &[u8], at: usize) -> Option<Range<usize>> {
    let digits = digits_before(text, at);
    let mut start = at - digits;
    // Syslog's `#012` ends in digits of its own.
    while digits > 3 && start + 3 < at && text[start.saturating_sub(1)..].starts_with(b"#012") {
        start += 3;
    }
    // The sign of a delta profile's count is no prefix.
    if text[..start].strip_suffix(b"-").is_some_and(|it| it.last().is_none_or(|&byte| byte == b' '))
    {
        start -= 1;
    }
    let (rest, (_, pcs)) = profile_text::record_line(&text[start..]).ok()?;
    // `12 @ 0x1f` is common enough in logs; code addresses are longer.
    (pcs[0] > 0xfff).then_some(start..text.len() - rest.len())
}

/// Whether the text holds something like `file.go:12`, and if so whether an offset follows.
pub(super) fn location_hint(text: &[u8]) -> Option<bool> {
    locations(text).map(|(has_offset, _)| has_offset).reduce(|a, b| a || b)
}

/// The text after the first location in the text.
pub(super) fn after_location(text: &[u8]) -> Option<&[u8]> {
    locations(text).next().map(|(_, rest)| rest)
}

/// For each location, whether it has an offset, and the text after it.
fn locations(text: &[u8]) -> impl Iterator<Item = (bool, &[u8])> {
    memchr_iter(b':', text).filter_map(|colon| {
        let (rest, (_, has_offset)) = line_and_offsets(&text[colon..]).ok()?;
        (is_source_file(&text[..colon]) || has_offset).then_some((has_offset, rest))
    })
}

/// Whether arguments as the runtime prints them follow the parenthesis at `open`.
pub(super) fn opens_arguments(text: &[u8], open: usize) -> bool {
    ARGUMENT_STARTS.iter().any(|start| text[open + 1..].starts_with(start))
}

/// Whether a line, however it is wrapped, may start a heading that goes on for many lines.
pub(super) fn may_announce_crash(text: &[u8]) -> bool {
    static HEADINGS: LazyLock<[Finder<'static>; 2]> =
        LazyLock::new(|| LONG_HEADINGS.map(Finder::new));
    HEADINGS.iter().any(|heading| heading.find(text).is_some())
}

/// Where a crash's heading starts in a line that has other text before it.
pub(super) fn crash_heading(text: &[u8]) -> Option<usize> {
    let text = &text[..text.len().min(1024)];
    let starts_word = |&at: &usize| at == 0 || !text[at - 1].is_ascii_alphanumeric();
    (0..text.len()).filter(starts_word).find(|&at| match crash::kind(&text[at..]) {
        // "Observed a panic: " is a sentence, and the process lives on.
        Some(CrashKind::Panic | CrashKind::Fatal | CrashKind::Signal | CrashKind::TestTimeout) => {
            text[..at].trim_ascii_end().last().is_none_or(|byte| b"\"'`|>:,\0".contains(byte))
        }
        kind => kind.is_some(),
    })
}

/// Whether the text holds something like the first line of a frame.
pub(super) fn call_hint(text: &[u8]) -> bool {
    let has = |needle: &str| memchr::memmem::find(text, needle.as_bytes()).is_some();
    memchr_iter(b'(', text).any(|open| opens_arguments(text, open))
        || has("created by ")
        || has("0x")
}

/// Whether the text holds a call and a location, and so more than one line of a dump.
pub(super) fn has_frames(text: &[u8]) -> bool {
    let near = &text[..text.len().min(4096)];
    location_hint(near).is_some() && call_hint(near)
}
