//! Finds a crash's heading after other text. The runtime starts no new line for it, so it follows
//! whatever the program wrote last. Logs speak of panics too, so the lines under it must be the
//! runtime's.

use super::cursor::Cursor;
use crate::grammar::crash;
use crate::grammar::location::location;
use crate::grammar::opening::{Opening, opening};
use crate::grammar::tokens::has_clock;
use crate::model::CrashKind;

/// Before Go 1.23 the later lines of a message are not indented. Few messages have more.
const MAX_MESSAGE_LINES: usize = 20;
/// A layout that has held for this many lines is the runtime's.
const MAX_LINES_AHEAD: u32 = 100;
/// `PC=` is the line under a signal, unless another thread has written between them.
const MAX_LINES_TO_PC: usize = 3;
/// After these words `panic: ` is part of a sentence, and the process lives on.
const SENTENCES: [&str; 5] = [" a ", "caught ", "recovered ", "recover from ", "recovered from "];

#[derive(Debug, Clone, Copy)]
pub(super) struct Heading {
    /// Counted from the end of the line's indentation.
    pub at: usize,
    pub kind: CrashKind,
    /// Whether only the goroutine that follows can tell it from a line of the log.
    pub is_doubtful: bool,
}

/// The heading inside a line. `after` is just past that line.
#[inline]
pub(super) fn find(untrimmed: &[u8], after: Cursor<'_>) -> Option<Heading> {
    /// A line that quotes more headings than this is no line of the runtime.
    const MAX_TRIED: usize = 4;
    let line = untrimmed.trim_ascii();
    for (at, kind) in crash::inside(line).take(MAX_TRIED) {
        let (before, text) = line.split_at(at);
        let is_signal = matches!(kind, CrashKind::Signal | CrashKind::Quit);
        if (is_signal && has_program_counter(after)) || text.starts_with(b"*** Test killed") {
            return Some(Heading { at, kind, is_doubtful: false });
        }
        if is_signal || is_mention(before, text) {
            continue;
        }
        let is_doubtful = match follows(indent(untrimmed), before, text, kind, after) {
            Some(Sequel::RuntimeStack) => false,
            Some(Sequel::Goroutine) => true,
            None => continue,
        };
        return Some(Heading { at, kind, is_doubtful });
    }
    None
}

fn has_program_counter(mut after: Cursor<'_>) -> bool {
    let lines = std::iter::from_fn(|| after.next_line());
    lines.take(MAX_LINES_TO_PC).any(|line| line.starts_with(b"PC=0x"))
}

/// Whether the words stand in a sentence, or in a string that goes on to its closing quote.
fn is_mention(before: &[u8], text: &[u8]) -> bool {
    let is_in_string = bytecount::count(before, b'"') % 2 == 1;
    let quote = memchr::memchr_iter(b'"', text).find(|&at| !text[..at].ends_with(b"\\"));
    let is_closed = quote.is_some_and(|at| text.get(at + 1).is_none_or(|it| b",}] ".contains(it)));
    let ends_with = |words: &&str| {
        let start = before.len().saturating_sub(words.len());
        before[start..].eq_ignore_ascii_case(words.as_bytes())
    };
    SENTENCES.iter().any(ends_with) || (is_in_string && is_closed)
}

fn indent(line: &[u8]) -> &[u8] {
    &line[..line.len() - line.trim_ascii_start().len()]
}

enum Sequel {
    /// Or the end of the block, since blocks are cut before a header.
    Goroutine,
    RuntimeStack,
}

/// What the heading leads to, if the lines on the way are laid out as the runtime's are.
fn follows(
    margin: &[u8],
    before: &[u8],
    text: &[u8],
    kind: CrashKind,
    mut after: Cursor<'_>,
) -> Option<Sequel> {
    let is_glued =
        before.last().is_some_and(|byte| !b" \t_-/".contains(byte)) || before.ends_with(b"... ");
    let is_raised_again = memchr::memmem::find(text, b" [recovered").is_some();
    let (mut others, mut is_set_off, mut quotes_stack) = (0, false, false);
    let last_line = after.spot().line + MAX_LINES_AHEAD;
    while let Some(untrimmed) = after.next_untrimmed() {
        let line = untrimmed.trim_ascii();
        let is_in_value = others == 0 && ![&b""[..], margin].contains(&indent(untrimmed));
        match opening(line) {
            Some(Opening::Crash) if is_in_value || is_raised_again => {}
            Some(_) if is_in_value && is_glued => quotes_stack = true,
            Some(Opening::RuntimeStack) => return Some(Sequel::RuntimeStack),
            Some(Opening::Goroutine { .. } | Opening::Bucket(_)) if !is_in_value => break,
            Some(_) => return None,
            None if line.is_empty() => {}
            None if line.starts_with(b"[signal ") => return Some(Sequel::Goroutine),
            None if !(is_glued && is_in_value) && crash::inside(line).next().is_some() => {
                return None;
            }
            None if is_in_value => {}
            None if kind == CrashKind::TestTimeout && !has_clock(line) => {}
            None if !is_glued || others == MAX_MESSAGE_LINES || location(line).is_some() => {
                return None;
            }
            None => others += 1,
        }
        is_set_off = line.is_empty();
        if after.spot().line == last_line {
            return Some(Sequel::Goroutine);
        }
    }
    // Some logs drop empty lines. But a line with a time, and a stack right under it, was logged.
    let may_lack_gap = others == 0 && !quotes_stack && (is_glued || !has_clock(before));
    (is_set_off || may_lack_gap).then_some(Sequel::Goroutine)
}
