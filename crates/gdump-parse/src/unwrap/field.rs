//! A quoted field of a record, as in JSON and logfmt.

use std::ops::Range;

use memchr::memmem::Finder;
use memchr::{memchr, memchr2};

use super::escapes::Escape;
use super::parts::Parts;

/// More fields than this are not compared to tell streams apart.
const MAX_OTHER_FIELDS: usize = 16;

#[derive(Debug, Clone)]
pub(super) struct Field {
    place: Place,
    /// The labels of the record's other fields.
    others: Vec<Finder<'static>>,
    /// That of the payload, if it has one.
    label: Box<Finder<'static>>,
    /// Whether values carry their own line breaks, so that one without is a partial line.
    pub has_line_breaks: bool,
}

#[derive(Debug, Clone)]
pub(super) enum Place {
    /// After `"log":` or `msg=`.
    Label(Vec<u8>),
    /// The record's nth string.
    Nth(usize),
}

/// The inside of each quoted string. The last may be unclosed, and then reaches the end.
pub(super) fn strings(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let string = string_from(text, at + memchr(b'"', text.get(at..)?)? + 1);
        at = string.end + 1;
        Some(string)
    })
}

/// The rest of a string that is open at `start`.
pub(super) fn string_from(text: &[u8], start: usize) -> Range<usize> {
    let mut at = start;
    while let Some(found) = text.get(at..).and_then(|rest| memchr2(b'"', b'\\', rest)) {
        if text[at + found] == b'"' {
            return start..at + found;
        }
        at += found + 2;
    }
    start..text.len()
}

/// The `"key":` or `key=` that the text ends with.
pub(super) fn label_before(text: &[u8]) -> Option<&[u8]> {
    let text = text.trim_ascii_end();
    let start = match text {
        [name @ .., b'"', b':'] | [name @ .., b'"', b' ', b':'] => memchr::memrchr(b'"', name)?,
        [name @ .., b'='] => {
            name.len()
                - name
                    .iter()
                    .rev()
                    .take_while(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(byte))
                    .count()
        }
        _ => return None,
    };
    Some(&text[start..]).filter(|label| label.len() > 1)
}

/// The value after a label, and whether it is quoted.
fn value(text: &[u8], finder: &Finder<'_>) -> Option<(Range<usize>, bool)> {
    let label = finder.needle();
    let starts_word = |&at: &usize| at == 0 || b" \t{,".contains(&text[at - 1]);
    let after = finder.find_iter(text).find(starts_word)? + label.len();
    let is_json = label.ends_with(b":");
    let start = if is_json { text.len() - text[after..].trim_ascii_start().len() } else { after };
    if text.get(start) == Some(&b'"') {
        return Some((string_from(text, start + 1), true));
    }
    let is_end = |byte: &u8| byte.is_ascii_whitespace() || (is_json && b",}".contains(byte));
    Some((start..start + text[start..].iter().take_while(|byte| !is_end(byte)).count(), false))
}

impl Field {
    /// The field at `place`, in records like `sample`, whose payload is at `payload`.
    pub fn new(place: Place, sample: &[u8], payload: &Range<usize>) -> Self {
        let ends = memchr::memchr2_iter(b':', b'=', &sample[..payload.start]).chain(
            memchr::memchr2_iter(b':', b'=', &sample[payload.end..]).map(|at| at + payload.end),
        );
        let others = ends
            .filter_map(|end| label_before(&sample[..=end]))
            // `go test -json` gives a line to whichever test spoke last; only its package is a stream.
            .filter(|label| {
                *label != b"\"Test\":" && !matches!(&place, Place::Label(own) if own == label)
            })
            .take(MAX_OTHER_FIELDS)
            .map(|label| Finder::new(label).into_owned())
            .collect();
        let label = if let Place::Label(label) = &place { &label[..] } else { b"" };
        Self {
            label: Finder::new(label).into_owned().into(),
            place,
            others,
            has_line_breaks: false,
        }
    }

    pub fn split(&self, text: &[u8], parts: &mut Parts) -> Option<()> {
        let (payload, is_quoted) = match &self.place {
            Place::Label(_) => value(text, &self.label)?,
            Place::Nth(index) => (strings(text).nth(*index)?, true),
        };
        let other = |label| value(text, label).map_or(0..0, |(range, _)| range);
        parts.fields.extend(self.others.iter().map(other));
        parts.payload = payload;
        parts.escape = if is_quoted { Escape::Backslashes } else { Escape::None };
        parts.ends_line = !self.has_line_breaks;
        Some(())
    }
}
