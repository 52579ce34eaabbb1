//! Text before every line: time stamps, pod names, line numbers.

use std::ops::Range;

use memchr::memmem;

use super::escapes::Escape;
use super::parts::Parts;
use super::suffix::Suffix;

/// A prefix, as a number of words and what each looks like.
#[derive(Debug, Clone)]
pub(super) struct Prefix {
    words: Vec<Look>,
    /// For a last word with no space after it, how many runs of letters or punctuation it has.
    glued_runs: Option<usize>,
    /// Whether the last word is a container runtime's `P` (partial) or `F` (full).
    marks_partials: bool,
    /// Where the number of words varies, how the last one ends.
    terminator: Option<Vec<u8>>,
    suffix: Option<Suffix>,
    starts_with_tab: bool,
    /// Whether a line that starts with a tab has no prefix, and belongs with the others all the same.
    spares_indented: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Look {
    is_counter: bool,
    /// Whether it has characters that would otherwise mark a line of the dump itself.
    is_code: bool,
    /// Whether it has a quote, which would otherwise mark a record of another kind.
    has_quote: bool,
}

impl Look {
    fn of(word: &[u8]) -> Self {
        let is_code = word.contains(&b'(')
            || memmem::find(word, b".go:").is_some()
            || word.ends_with(b"oroutine")
            || [&b"panic:"[..], b"SIGQUIT:"].iter().any(|heading| word.ends_with(heading));
        Self { is_counter: is_counter(word), is_code, has_quote: word.contains(&b'"') }
    }

    fn admits(self, word: &[u8]) -> bool {
        if self.is_counter {
            is_counter(word) || is_hex_id(word)
        } else {
            let other = Self::of(word);
            (self.is_code || !other.is_code) && (self.has_quote || !other.has_quote)
        }
    }
}

/// `value` for `key=value`, or else the word.
fn value_of(word: &[u8]) -> &[u8] {
    memchr::memrchr(b'=', word).map_or(word, |equals| &word[equals + 1..])
}

/// Whether a word is mostly digits: a time, a date or a line number.
pub(super) fn is_counter(word: &[u8]) -> bool {
    let value = value_of(word);
    let (digits, letters) = value.iter().fold((0, 0), |(digits, letters), byte| {
        (
            digits + usize::from(byte.is_ascii_digit()),
            letters + usize::from(byte.is_ascii_alphabetic()),
        )
    });
    digits > 0 && letters <= 3 && digits >= 2 * letters
}

/// Whether a word can change in the middle of a dump, though it may not have done so yet.
pub(super) fn is_clock_or_level(word: &[u8]) -> bool {
    const WORDS: &str = "jan feb mar apr may jun jul aug sep oct nov dec mon tue wed thu fri sat sun am pm \
        trace debug info notice warn warning error err fatal panic crit critical default \
        dbg inf wrn erro debu fata d i w e f";
    let value = value_of(word);
    let letters: String = value
        .iter()
        .filter(|byte| byte.is_ascii_alphabetic())
        .map(|byte| char::from(byte.to_ascii_lowercase()))
        .take(12)
        .collect();
    let digits = value.iter().filter(|byte| byte.is_ascii_digit()).count();
    let has_clock = value
        .windows(5)
        .any(|five| matches!(five, [b'0'..=b'9', b'0'..=b'9', b':', b'0'..=b'9', b'0'..=b'9']));
    has_clock
        || (is_counter(word) && digits >= 9)
        || (digits == 0 && WORDS.split(' ').any(|known| known == letters))
}

/// Whether a word is like a request id, which can have any share of digits.
fn is_hex_id(word: &[u8]) -> bool {
    let value = value_of(word);
    value.len() >= 6 && value.iter().all(|byte| byte.is_ascii_hexdigit() || b"-[]:".contains(byte))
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

/// The first word of `prefix`, the first two and so on, each with the blank after it.
pub(super) fn shorter(prefix: &[u8]) -> impl Iterator<Item = &[u8]> {
    const MAX_WORDS: usize = 12;
    std::iter::successors(next_word(prefix, 0), |word| next_word(prefix, word.end))
        .take(MAX_WORDS)
        .filter_map(|word| prefix.get(..=word.end))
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
        Self {
            words,
            glued_runs: (last.end == prefix.len()).then(|| run_ends(&prefix[last]).count()),
            marks_partials: container_prefix_length(prefix) == Some(prefix.len()),
            terminator: None,
            spares_indented: false,
            suffix: Suffix::new(suffix),
            starts_with_tab: prefix.starts_with(b"\t") || prefix.is_empty(),
        }
    }

    /// Prefixes that end as `prefix` does, after any number of words.
    pub fn of_varying_length(&self, prefix: &[u8]) -> impl Iterator<Item = Self> {
        let last = prefix.trim_ascii_end().rsplit(u8::is_ascii_whitespace).next().unwrap_or(b"");
        let is_marked =
            self.glued_runs.is_none() && last.last().is_some_and(u8::is_ascii_punctuation);
        [last, &last[last.len().saturating_sub(1)..]]
            .into_iter()
            .filter(move |_| is_marked)
            .map(|end| Self { terminator: Some(end.to_vec()), ..self.clone() })
    }

    pub fn sparing_indented_lines(self) -> Self {
        Self { spares_indented: true, ..self }
    }

    pub fn has_suffix(&self) -> bool {
        self.suffix.is_some()
    }

    pub fn split(&self, text: &[u8], parts: &mut Parts) -> Option<()> {
        if text.starts_with(b"\t") && !self.starts_with_tab {
            (parts.payload, parts.escape) = (0..text.len(), Escape::None);
            return self.spares_indented.then_some(());
        }
        let end = match &self.terminator {
            Some(terminator) => self.words_up_to(terminator, text, parts)?,
            None => self.counted_words(text, parts)?,
        };
        let start = if self.glued_runs.is_some() { end } else { text.len().min(end + 1) };
        let suffix = self.suffix.as_ref().and_then(|suffix| suffix.find(&text[end..]));

        parts.payload = start..suffix.map_or(text.len(), |at| start.max(end + at));
        parts.escape = Escape::None;
        let first = next_word(text, parts.payload.end);
        parts.fields.extend(std::iter::successors(first, |word| next_word(text, word.end)));
        Some(())
    }

    /// Takes the first word and the last two, which alone keep their places, and gives their end.
    fn words_up_to(&self, terminator: &[u8], text: &[u8], parts: &mut Parts) -> Option<usize> {
        const MAX_EXTRA_WORDS: usize = 8;
        let first = next_word(text, 0).filter(|word| self.words[0].admits(&text[word.clone()]))?;
        let (mut previous, mut word) = (first.clone(), first.clone());
        for _ in 0..self.words.len() + MAX_EXTRA_WORDS {
            if text[word.clone()].ends_with(terminator) {
                parts.fields.extend([first, previous, word.clone()]);
                return Some(word.end);
            }
            (previous, word) = (word.clone(), next_word(text, word.end)?);
        }
        None
    }

    /// Takes as many words as the prefix has, and gives their end.
    fn counted_words(&self, text: &[u8], parts: &mut Parts) -> Option<usize> {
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
        Some(end)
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
