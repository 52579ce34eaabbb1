//! Keeps the few lines of a log that a caller has asked for, in bounded memory.

use aho_corasick::AhoCorasick;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use crate::grammar::tokens::lossy;
use crate::model::{Dump, LogLine};

/// More different lines than this push out the one that was seen longest ago.
const MAX_KEPT: usize = 64;
/// What is kept of a line before its phrase, and from there on.
const BYTES_BEFORE: usize = 32;
const BYTES_AFTER: usize = 200;

#[derive(Debug)]
struct Kept {
    line: LogLine,
    /// Where in the input it was seen first and last.
    bytes: (u64, u64),
}

#[derive(Debug, Default)]
pub(crate) struct LogLines {
    phrases: Option<AhoCorasick>,
    /// By the text without its digits, so that a message is one line whatever its time.
    kept: IndexMap<Vec<u8>, Kept, RandomState>,
}

impl LogLines {
    pub fn new(phrases: Option<AhoCorasick>) -> Self {
        Self { phrases, kept: IndexMap::default() }
    }

    /// Searches a block that starts at this byte of the input.
    pub fn search(&mut self, text: &[u8], start: u64) {
        let Some(phrases) = &self.phrases else { return };
        let mut from = 0;
        while let Some(found) = phrases.find(&text[from..]) {
            let at = from + found.start();
            let line_end = memchr::memchr(b'\n', &text[at..]).map_or(text.len(), |end| at + end);
            let end = line_end.min(at + BYTES_AFTER);
            let mut shape = text[at..end].to_vec();
            shape.retain(|byte| !byte.is_ascii_digit());
            if self.kept.len() == MAX_KEPT && !self.kept.contains_key(&shape) {
                let stalest = self.kept.values().enumerate().min_by_key(|(_, kept)| kept.bytes.1);
                self.kept.shift_remove_index(stalest.map_or(0, |(index, _)| index));
            }
            let byte = start + at as u64;
            let kept = self.kept.entry(shape).or_insert_with(|| Kept {
                line: LogLine { text: quote(&text[..line_end], at, end), count: 0 },
                bytes: (byte, byte),
            });
            kept.line.count += 1;
            kept.bytes.1 = byte;
            from = line_end.max(from + found.end());
        }
    }

    /// Gives each dump the lines that its process may have written: none after a crash.
    pub fn deal(&self, dumps: &mut [Dump]) {
        let mut born = 0;
        let (mut shared, mut shared_indexes) = (None, Vec::new());
        for dump in dumps {
            let died = if dump.crash.is_some() { dump.position.byte } else { u64::MAX };
            let is_own =
                |&at: &usize| self.kept[at].bytes.0 < died && self.kept[at].bytes.1 >= born;
            let own: Vec<usize> = (0..self.kept.len()).filter(is_own).collect();
            // A crash loop has many dumps with the same lines.
            if own != shared_indexes {
                shared = Some(own.iter().map(|&at| self.kept[at].line.clone()).collect());
                shared_indexes = own;
            }
            dump.log_lines.clone_from(&shared);
            if dump.crash.is_some() {
                born = died;
            }
        }
    }
}

/// The text from a few whole words before `at` up to `end`. `text` ends where the line does.
fn quote(text: &[u8], at: usize, end: usize) -> String {
    let near = at.saturating_sub(BYTES_BEFORE);
    let before = &text[near..at];
    // A logger's own prefix ends in a bracket or a tab.
    let start = match before.iter().rposition(|byte| b"\n\t]".contains(byte)) {
        Some(index) => near + index + 1,
        None if near == 0 => 0,
        None => before.iter().position(|&byte| byte == b' ').map_or(at, |index| near + index),
    };
    let rest = if end < text.len() { "..." } else { "" };
    format!("{}{rest}", lossy(&text[start..end]).trim())
}
