//! Tells from the order of a stack's lines that a log is listed newest first.
//!
//! A header is followed by its innermost call, and comes after the last location of the stack
//! before it. That holds under any wrapping, and needs no time stamps.

use std::ops::Range;

use memchr::{memchr_iter, memchr3_iter, memmem};

use super::anchor;
use super::scrub::scrub;
use crate::grammar::tokens::hex;
use crate::grammar::{panicparse, profile_text};

/// Enough to outvote the lines of other writers that fall between those of a stack.
const MAX_OPENINGS: usize = 256;
/// Few logs mix more writers than this line by line.
const MAX_WRITERS: usize = 16;

/// What a log lists: the pieces that keep their own order when the list is turned round.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Entries {
    Lines,
    /// Lines, each with the tab-indented ones that a collector has joined to it.
    JoinedLines,
    /// The elements of a JSON array that has no line breaks.
    Elements,
}

impl Entries {
    /// Where each entry of the text is. The last one may be unfinished.
    pub fn split(self, text: &[u8]) -> Vec<Range<usize>> {
        let ends_entry = |at: usize| match (self, text[at]) {
            (Self::JoinedLines, b'\n') => text.get(at + 1).is_some_and(|&next| next != b'\t'),
            (_, b'\n') => true,
            // Inside a string the quote would be escaped.
            (Self::Elements, _) => matches!(
                (&text[..=at], text[at + 1..].trim_ascii_start()),
                ([.., b'}', b','] | [.., b'['], [b'{', b'"', ..])
                    | ([.., b']', b','] | [.., b'['], [b'[', b'"', ..])
            ),
            _ => false,
        };
        let mut entries = Vec::new();
        let mut start = 0;
        for at in memchr3_iter(b'\n', b',', b'[', text) {
            if ends_entry(at) {
                entries.push(start..at + 1);
                start = at + 1;
            }
        }
        if start < text.len() {
            entries.push(start..text.len());
        }
        entries
    }
}

/// Whether the text holds the opening of a stack, and so can show a direction.
pub(crate) fn has_stack(text: &[u8]) -> bool {
    has_hexadecimal(text) && anchor::find(text).is_some()
}

/// Every stack has such a number, and most logs are passed over by this one search.
fn has_hexadecimal(text: &[u8]) -> bool {
    memmem::find(text, b"0x").is_some()
}

/// What the text lists, if it lists it newest first.
pub(crate) fn newest_first(text: &[u8]) -> Option<Entries> {
    let is_plain_dump = anchor::header_length(text).is_some();
    if is_plain_dump || !has_hexadecimal(text) {
        return None;
    }
    let mut scratch = Vec::new();
    let text = scrub(text, &mut scratch);
    let lines = Votes::of(text, Entries::Lines);
    if lines.openings == 0 {
        return Votes::of(text, Entries::Elements).say_reversed().then_some(Entries::Elements);
    }
    if lines.has_prefix {
        let joined = Votes::of(text, Entries::JoinedLines);
        if joined.say_reversed() && joined.by_place.lead() > lines.by_place.lead().abs() {
            return Some(Entries::JoinedLines);
        }
    }
    lines.say_reversed().then_some(Entries::Lines)
}

/// What an entry holds of a stack.
#[derive(Debug)]
enum Part<'a> {
    /// The first line of a stack, after a prefix. A profile's has its addresses, innermost first.
    Opening { prefix: &'a [u8], addresses: Vec<u64> },
    /// A call that may be the innermost, perhaps with its location.
    Call,
    /// A line that is never the first after an opening.
    Outer,
    /// A frame of a profile, by its address.
    Address(u64),
}

impl<'a> Part<'a> {
    fn of(entry: &'a [u8]) -> Option<Self> {
        // The first frame of Delve is an anchor too, since `bt` prints no header.
        if let Some(found) =
            anchor::find(entry).filter(|found| delve_frame(&entry[found.clone()]).is_none())
        {
            let opening = &entry[found.clone()];
            // An entry that holds the frames too reads the same in either direction.
            let has_frames = anchor::location_hint(entry) == Some(true)
                || profile_address(entry).is_some()
                || has_arguments(&entry[found.end..]);
            let is_folded = opening.starts_with(b"goroutine ") && !opening.ends_with(b":");
            // Under a bucket of panicparse, no frame can be told to be the innermost.
            if has_frames || is_folded || panicparse::bucket(opening).is_ok() {
                return None;
            }
            let addresses = profile_text::record_line(opening).map_or(Vec::new(), |(_, it)| it.1);
            return Some(Self::Opening { prefix: &entry[..found.start], addresses });
        }
        if let Some(address) = profile_address(entry) {
            return Some(Self::Address(address));
        }
        if let Some(is_innermost) = delve_frame(entry) {
            return Some(if is_innermost { Self::Call } else { Self::Outer });
        }
        // A location with no offset may be the logger's own, so it does not count.
        let first_line = entry.split(|&byte| byte == b'\n').next()?;
        if has_creator(first_line) || anchor::location_hint(first_line) == Some(true) {
            return Some(Self::Outer);
        }
        has_arguments(first_line).then_some(Self::Call)
    }

    /// How far it is from being the innermost frame of the stack with these addresses.
    fn depth(&self, addresses: &[u64]) -> Option<usize> {
        match self {
            Self::Call if addresses.is_empty() => Some(0),
            Self::Address(own) => addresses.iter().position(|it| it.wrapping_sub(1) == *own),
            _ => None,
        }
    }
}

/// The openings that have their innermost frame after them, and those that have it before.
#[derive(Debug, Clone, Copy, Default)]
struct Tally {
    forwards: usize,
    backwards: usize,
}

impl Tally {
    fn lead(self) -> isize {
        self.backwards as isize - self.forwards as isize
    }
}

#[derive(Debug, Default)]
struct Votes {
    openings: usize,
    /// Judged by the lines next to each opening, and by the nearest that seem to be of its writer.
    by_place: Tally,
    by_writer: Tally,
    has_prefix: bool,
    /// Calls alone are what is left of a stack whose lines are cut at the edge.
    has_more_than_calls: bool,
}

impl Votes {
    fn of(text: &[u8], entries: Entries) -> Self {
        let mut votes = Self::default();
        let mut parts = Vec::new();
        for range in entries.split(text) {
            let entry = &text[range];
            let Some(part) = Part::of(entry) else { continue };
            votes.openings += usize::from(matches!(part, Part::Opening { .. }));
            votes.has_more_than_calls |= matches!(part, Part::Outer | Part::Address(_));
            // Newest first, the lines of a stack would come before its opening.
            if parts.is_empty() && votes.openings > 0 {
                return votes;
            }
            parts.push((part, entry));
            if votes.openings > MAX_OPENINGS {
                break;
            }
        }
        for (index, (part, _)) in parts.iter().enumerate() {
            let Part::Opening { prefix, addresses } = part else { continue };
            let mut words = prefix.rsplit(u8::is_ascii_whitespace);
            let writer = words.find(|word| word.iter().any(u8::is_ascii_alphabetic));
            let depth = |part: Option<&Part<'_>>| {
                part.and_then(|it| it.depth(addresses)).unwrap_or(usize::MAX)
            };
            for (tally, writer) in [(&mut votes.by_place, None), (&mut votes.by_writer, writer)] {
                let before = depth(nearest(parts[..index].iter().rev(), writer));
                let after = depth(nearest(parts[index + 1..].iter(), writer));
                tally.forwards += usize::from(after < before);
                tally.backwards += usize::from(before < after);
            }
            votes.has_prefix |= !prefix.is_empty();
        }
        votes
    }

    fn say_reversed(&self) -> bool {
        // The word may as well be a level or an id, and then tells less.
        let names_writer = self.by_writer.lead().abs() > self.by_place.lead().abs();
        let Tally { forwards, backwards } =
            if names_writer { self.by_writer } else { self.by_place };
        // However many writers are mixed, a quarter of the openings fall between the right lines.
        self.has_more_than_calls && backwards > 2 * forwards && 4 * backwards >= self.openings
    }
}

/// The first of the parts, or better one close by that has the word that may name the writer.
fn nearest<'p, 'a>(
    mut parts: impl Iterator<Item = &'p (Part<'a>, &'a [u8])> + Clone,
    writer: Option<&[u8]>,
) -> Option<&'p Part<'a>> {
    let is_writers = |entry: &[u8]| writer.is_none_or(|word| memmem::find(entry, word).is_some());
    let own = parts.clone().take(MAX_WRITERS).find(|(_, entry)| is_writers(entry));
    own.or(parts.next()).map(|(part, _)| part)
}

/// The address in `# 0x514d90 main.worker+0x30`, however the tabs are written.
fn profile_address(entry: &[u8]) -> Option<u64> {
    /// Apart from spaces, the longest way to write a tab is `\u0009`.
    const MAX_GAP_BYTES: usize = 8;
    memchr_iter(b'#', entry).find_map(|hash| {
        let after = entry[hash + 1..].trim_ascii_start();
        let gap = after.windows(2).take(MAX_GAP_BYTES).position(|two| two == b"0x")?;
        Some(hex(&after[gap..]).ok()?.1)
    })
}

/// For Delve's `3  0x000000000044ead5 in runtime.main`, whether the frame's number is 0.
fn delve_frame(entry: &[u8]) -> Option<bool> {
    let at = memmem::find(entry, b" 0x")?;
    let (rest, _) = hex(&entry[at + 1..]).ok()?;
    let number = entry[..at].trim_ascii_end();
    let digits = anchor::digits_before(number, number.len());
    (rest.starts_with(b" in ") && digits > 0).then(|| digits == 1 && number.ends_with(b"0"))
}

/// Whether `created by` is followed by a function's name, and is not just English.
fn has_creator(line: &[u8]) -> bool {
    const WORDS: &[u8] = b"created by ";
    let Some(at) = memmem::find(line, WORDS) else { return false };
    line[at + WORDS.len()..].iter().take_while(|&&byte| byte != b' ').any(|&byte| byte == b'.')
}

/// Whether a name is followed by arguments as the runtime prints them.
fn has_arguments(line: &[u8]) -> bool {
    memchr_iter(b'(', line).any(|open| {
        open > 0 && line[open - 1] != b' ' && super::anchor::opens_arguments(line, open)
    })
}
