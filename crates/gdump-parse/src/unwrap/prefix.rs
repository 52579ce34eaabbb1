//! Text before every line: time stamps, pod names, line numbers.

use std::ops::Range;

use memchr::memmem;

use super::wrapper::{Escape, Parts};

/// A prefix, as a number of words and what each looks like.
#[derive(Debug, Clone)]
pub(super) struct Prefix {
    words: Vec<Look>,
    /// For a last word with no space after it, how many runs of letters or punctuation it has.
    glued_runs: Option<usize>,
    /// Whether the last word is a container runtime's `P` (partial) or `F` (full).
    marks_partials: bool,
    /// How the text after every line starts.
    suffix: Vec<u8>,
    starts_with_tab: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Look {
    is_counter: bool,
    /// Whether it has characters that would otherwise mark a line of the dump itself.
    is_code: bool,
}

impl Look {
    fn of(word: &[u8]) -> Self {
        let is_code = word.contains(&b'(')
            || memmem::find(word, b".go:").is_some()
            || word.ends_with(b"oroutine");
        Self { is_counter: is_counter(word), is_code }
    }

    fn admits(self, word: &[u8]) -> bool {
        if self.is_counter { is_counter(word) } else { self.is_code || !Self::of(word).is_code }
    }
}

/// Whether a word is mostly digits: a time, a date or a line number.
pub(super) fn is_counter(word: &[u8]) -> bool {
    let value = memchr::memchr(b'=', word).map_or(word, |equals| &word[equals + 1..]);
    let (digits, letters) = value.iter().fold((0, 0), |(digits, letters), byte| {
        (
            digits + usize::from(byte.is_ascii_digit()),
            letters + usize::from(byte.is_ascii_alphabetic()),
        )
    });
    digits > 0 && letters <= 3 && digits >= 2 * letters
}

/// The length of a container runtime's `TIME stderr F ` in the text.
pub(super) fn container_prefix_length(text: &[u8]) -> Option<usize> {
    let head = &text[..text.len().min(256)];
    memmem::find_iter(head, b" std").find_map(|at| {
        let tag = head[at + 4..]
            .strip_prefix(b"out ")
            .or_else(|| head[at + 4..].strip_prefix(b"err "))?;
        matches!(tag, [b'P' | b'F', b' ', ..]).then_some(at + " stderr F ".len())
    })
}

impl Prefix {
    /// The shape of `prefix`, with `suffix` the text after the dump's line.
    pub fn new(prefix: &[u8], suffix: &[u8]) -> Self {
        let mut words = Vec::new();
        let mut last = 0..0;
        while let Some(word) = next_word(prefix, last.end) {
            words.push(Look::of(&prefix[word.clone()]));
            last = word;
        }
        let suffix = suffix.trim_ascii_end();
        let blanks = suffix.len() - suffix.trim_ascii_start().len();
        let stem = suffix[blanks..]
            .iter()
            .take_while(|byte| !byte.is_ascii_digit() && !byte.is_ascii_whitespace())
            .count();
        Self {
            words,
            glued_runs: (last.end == prefix.len()).then(|| run_ends(&prefix[last]).count()),
            marks_partials: container_prefix_length(prefix) == Some(prefix.len()),
            suffix: suffix[blanks.saturating_sub(1)..blanks + stem].trim_ascii_end().to_vec(),
            starts_with_tab: prefix.starts_with(b"\t"),
        }
    }

    pub fn has_suffix(&self) -> bool {
        !self.suffix.is_empty()
    }

    pub fn split(&self, text: &[u8], parts: &mut Parts) -> Option<()> {
        if text.starts_with(b"\t") && !self.starts_with_tab {
            return None;
        }
        let mut end = 0;
        for (index, look) in self.words.iter().enumerate() {
            let mut word = next_word(text, end)?;
            if let Some(runs) = self.glued_runs.filter(|_| index + 1 == self.words.len()) {
                word.end = word.start + run_ends(&text[word.clone()]).nth(runs - 1)?;
            }
            look.admits(&text[word.clone()]).then_some(())?;
            end = word.end;
            parts.fields.push(word);
        }
        if self.marks_partials {
            parts.ends_line = match &text[parts.fields.pop()?] {
                b"F" => true,
                b"P" => false,
                _ => return None,
            };
        }
        let start = if self.glued_runs.is_some() { end } else { text.len().min(end + 1) };
        let suffix = self.has_suffix().then(|| memmem::rfind(&text[end..], &self.suffix)).flatten();
        parts.payload = start..suffix.map_or(text.len(), |at| start.max(end + at));
        parts.escape = Escape::None;
        Some(())
    }
}

/// The next word. Padding inside brackets, as in `[INFO ]` or `[   12.5]`, does not end one.
fn next_word(text: &[u8], from: usize) -> Option<Range<usize>> {
    let blanks =
        |at: usize| text[at..].iter().take_while(|byte| byte.is_ascii_whitespace()).count();
    let start = from + blanks(from);
    let mut end = start;
    loop {
        end += text[end..].iter().take_while(|byte| !byte.is_ascii_whitespace()).count();
        let next = end + blanks(end);
        let is_padding = next < text.len()
            && end > start
            && (text[end - 1] == b'['
                || (text[next] == b']'
                    && text[start..end].contains(&b'[')
                    && text[end - 1] != b']'));
        if !is_padding {
            return (end > start).then_some(start..end);
        }
        end = next;
    }
}

/// The end of each run of letters and digits, and of each other character.
fn run_ends(word: &[u8]) -> impl Iterator<Item = usize> {
    let continues = |at: usize| {
        word[at - 1].is_ascii_alphanumeric() && word.get(at).is_some_and(u8::is_ascii_alphanumeric)
    };
    (1..=word.len()).filter(move |&at| !continues(at))
}
