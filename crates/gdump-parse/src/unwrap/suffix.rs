//! Text after every line: a logger's fields, the last columns of a table, a visible line end.

use memchr::memmem;

use crate::grammar::line;

/// A suffix, as the text that it starts with and how often that occurs in it.
#[derive(Debug, Clone)]
pub(super) struct Suffix {
    stem: Vec<u8>,
    occurrences: usize,
}

impl Suffix {
    /// The shape of `sample`, unless that is blank.
    pub fn new(sample: &[u8]) -> Option<Self> {
        let sample = sample.trim_ascii_end();
        // The rest of a header whose labels are still escaped.
        if sample.ends_with(b"}]:") || sample.ends_with(b"}:") {
            return None;
        }
        // The first frame, joined to its header.
        if line::is_call(sample.trim_ascii_start()) {
            return None;
        }
        let blanks = sample.len() - sample.trim_ascii_start().len();
        let is_fixed = |byte: &&u8| !byte.is_ascii_digit() && !byte.is_ascii_whitespace();
        let fixed = sample[blanks..].iter().take_while(is_fixed).count();
        let (sample, stem) = (
            &sample[blanks.saturating_sub(1)..],
            &sample[blanks.saturating_sub(1)..blanks + fixed],
        );
        // A value after `key=` can differ from line to line.
        let stem = memchr::memchr(b'=', stem).map_or(stem, |equals| &stem[..=equals]);
        (!stem.is_empty()).then(|| Self {
            stem: stem.to_vec(),
            occurrences: memmem::find_iter(sample, stem).count(),
        })
    }

    /// Where the suffix starts in a line.
    pub fn find(&self, text: &[u8]) -> Option<usize> {
        memmem::rfind_iter(text, &self.stem).take(self.occurrences).last()
    }
}
