//! One learnt wrapping: how to split a line into its payload and the name of its stream.

use std::ops::Range;

use super::anchor;
use super::cell::Cell;
use super::escapes::Escape;
use super::field::Field;
use super::parts::Parts;
use super::prefix::{Prefix, is_clock_or_level, is_counter};

#[derive(Debug, Clone)]
pub(super) enum Shape {
    Prefix(Prefix),
    Field(Field),
    Cell(Cell),
    /// The whole line is payload, as in HTML.
    Escaped(Escape),
}

impl Shape {
    /// Takes the line apart, if it has this shape.
    pub fn split(&self, text: &[u8], parts: &mut Parts) -> Option<()> {
        parts.fields.clear();
        parts.ends_line = true;
        match self {
            Self::Prefix(prefix) => return prefix.split(text, parts),
            Self::Field(field) => field.split(text, parts)?,
            Self::Cell(cell) => cell.split(text, parts)?,
            Self::Escaped(escape) => (parts.payload, parts.escape) = (0..text.len(), *escape),
        }
        // A record with a dump in another of its fields needs a shape of its own.
        let outside = [&text[..parts.payload.start], &text[parts.payload.end..]];
        outside.iter().all(|text| anchor::find(text).is_none()).then_some(())
    }
}

#[derive(Debug, Clone)]
pub(super) struct Wrapper {
    pub shape: Shape,
    /// Which of the fields name the stream.
    naming_fields: Vec<usize>,
    /// Whether one of those is a number, such as a process id.
    is_named_by_number: bool,
}

impl Wrapper {
    /// `first` is the line that it was learnt from.
    pub fn new(shape: Shape, naming_fields: Vec<usize>, first: &[u8]) -> Self {
        let mut parts = Parts::default();
        let is_named_by_number = shape.split(first, &mut parts).is_some()
            && naming_fields.iter().any(|&index| is_counter(parts.field(index, first)));
        Self { shape, naming_fields, is_named_by_number }
    }

    /// Whether a split line has names where they belong. A time, a level or a line number there shows that
    /// the line has another prefix, which only happens to have as many words.
    pub fn names_a_writer(&self, text: &[u8], parts: &Parts) -> bool {
        let is_name = |field: &[u8]| {
            !is_clock_or_level(field) && (self.is_named_by_number || !is_counter(field))
        };
        self.naming_fields.iter().all(|&index| is_name(parts.field(index, text)))
    }

    /// Writes the name of the stream that a split line belongs to.
    pub fn stream_name(&self, text: &[u8], parts: &Parts, name: &mut Vec<u8>) {
        name.clear();
        for &index in &self.naming_fields {
            name.extend_from_slice(parts.field(index, text));
            name.push(0);
        }
    }

    /// Remembers what stands around a line's payload, if lines like it can be split with no further look.
    pub fn remember(&self, text: &[u8], parts: &Parts, memo: &mut Memo) -> bool {
        memo.is_record = match &self.shape {
            Shape::Prefix(prefix) if !prefix.has_suffix() => false,
            Shape::Field(_) if parts.escape == Escape::Backslashes => true,
            _ => return false,
        };
        if parts.payload.is_empty() || parts.payload.start == 0 {
            return false;
        }
        let counters = parts.fields.iter().enumerate().filter(|(index, word)| {
            !self.naming_fields.contains(index) && is_counter(&text[(*word).clone()])
        });
        let counters = counters.map(|(_, word)| word.clone());
        memo.before.set(text, 0..parts.payload.start, counters.clone());
        memo.after.set(text, parts.payload.end..text.len(), counters);
        memo.ends_line = parts.ends_line;
        true
    }
}

/// What stood around a recent payload. The next usually has the same but for its time stamp.
#[derive(Debug, Default)]
pub(super) struct Memo {
    pub before: Template,
    pub after: Template,
    /// Whether the payload is a quoted field, and not the rest of the line.
    pub is_record: bool,
    pub ends_line: bool,
}

impl Memo {
    /// Whether it would learn nothing from a split line.
    pub fn fits(&self, text: &[u8], Parts { payload, ends_line, .. }: &Parts) -> bool {
        self.before.matches(text) == Some(payload.start)
            && self.after.matches(&text[payload.end..]) == Some(text.len() - payload.end)
            && self.ends_line == *ends_line
    }
}

/// A text in which some digits may change.
#[derive(Debug, Default)]
pub(super) struct Template {
    bytes: Vec<u8>,
    mask: Vec<u8>,
    /// The same eight bytes at a time, with a last word that overlaps the one before.
    words: Vec<(u64, u64)>,
}

impl Template {
    fn set(
        &mut self,
        text: &[u8],
        part: Range<usize>,
        counters: impl Iterator<Item = Range<usize>>,
    ) {
        self.bytes.clear();
        self.bytes.extend_from_slice(&text[part.clone()]);
        self.mask.clear();
        self.mask.resize(part.len(), 0xff);
        for at in counters.flatten().filter(|at| part.contains(at) && text[*at].is_ascii_digit()) {
            // Digits differ only in their low four bits.
            self.mask[at - part.start] = 0xf0;
        }
        self.words.clear();
        self.words.extend(words(&self.bytes).zip(words(&self.mask)));
    }

    /// Its length, if the text starts with its like.
    #[inline]
    pub fn matches(&self, text: &[u8]) -> Option<usize> {
        let head = text.get(..self.bytes.len())?;
        let difference = match head.last_chunk() {
            Some(last) => {
                let differ = |word: &[u8; 8], (known, mask): &(u64, u64)| {
                    (u64::from_ne_bytes(*word) ^ known) & mask
                };
                let whole = head.as_chunks().0.iter().zip(&self.words);
                whole.fold(differ(last, self.words.last()?), |sum, (word, known)| {
                    sum | differ(word, known)
                })
            }
            None => head
                .iter()
                .zip(&self.bytes)
                .zip(&self.mask)
                .fold(0, |sum, ((a, b), mask)| sum | u64::from((a ^ b) & mask)),
        };
        (difference == 0).then_some(head.len())
    }
}

fn words(bytes: &[u8]) -> impl Iterator<Item = u64> {
    bytes.as_chunks().0.iter().chain(bytes.last_chunk()).map(|word| u64::from_ne_bytes(*word))
}
