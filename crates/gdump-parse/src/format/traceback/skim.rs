//! Hashes a goroutine's lines, less what differs between goroutines of one stack.
//!
//! This is no grammar: it vouches for nothing. The grammar reads the first goroutine with each hash.

use std::hash::Hasher;

use memchr::{memchr, memchr_iter, memchr2, memrchr2};

use crate::grammar::line;

/// A stack has a bit for each frame. Go prints at most 100, and servers with many filters come near.
const MAX_FRAMES: usize = 128;
/// This bounds the search in a text that has no tabs.
const MAX_FRAME_BYTES: usize = 2 << 10;

/// Calls and a creator, with the next goroutine right after them.
#[derive(Debug, Default)]
pub(super) struct Skim {
    pub length: usize,
    /// Where the arguments of each call start and end.
    pub arguments: Vec<(usize, usize)>,
    pub parent: Option<u64>,
}

impl Skim {
    #[inline]
    pub fn read(&mut self, text: &[u8], mut hasher: impl Hasher) -> Option<u64> {
        self.arguments.clear();
        let (mut at, mut hashed, mut has_creator) = (0, 0, false);
        let mut leave_out = |from: usize, to: usize| {
            hasher.write(text.get(hashed..from)?);
            hashed = to;
            Some(())
        };
        loop {
            let near = &text[at..text.len().min(at + MAX_FRAME_BYTES)];
            at += memchr2(if has_creator { b'\n' } else { b'\t' }, b'=', near)?;
            let (before, after) = text.split_at(at);
            if after[0] == b'=' {
                let length = memchr(b'\n', after)?;
                are_registers(before, &after[..length]).then_some(())?;
                leave_out(at, at + length)?;
                at += length;
                continue;
            }
            at += 1;
            if has_creator {
                break;
            } else if let Some(call) = before.strip_suffix(b")\n") {
                let is_inlined = call.ends_with(b"(...");
                let start = if is_inlined { call.len() } else { start_of_arguments(call)? };
                if !is_inlined {
                    leave_out(start, call.len())?;
                }
                self.arguments.push((start, call.len()));
                (self.arguments.len() <= MAX_FRAMES).then_some(())?;
            } else {
                let creator = before.strip_suffix(b"\n")?;
                let digits = creator.iter().rev().take_while(|it| it.is_ascii_digit()).count();
                let start = creator.len().saturating_sub(digits + " in goroutine ".len());
                (self.parent, has_creator) = (line::parent(&creator[start..]).ok()?.1, true);
                if self.parent.is_some() {
                    leave_out(start, creator.len())?;
                }
            }
        }
        leave_out(at, at)?;
        self.length = at;
        let next = text[at..].strip_prefix(b"\n").unwrap_or(&text[at..]);
        next.starts_with(b"goroutine ").then(|| hasher.finish())
    }

    /// Whether the text that was read has its frames' lines just as the runtime prints them.
    pub fn is_tidy(&self, text: &[u8]) -> bool {
        let (mut start, mut count) = (0, 0);
        for end in memchr_iter(b'\n', &text[..self.length]) {
            if text[start..end].trim_ascii().len() + count % 2 != end - start {
                return false;
            }
            (start, count) = (end + 1, count + 1);
        }
        count == 2 * self.arguments.len() + 2
    }
}

#[inline]
fn start_of_arguments(call: &[u8]) -> Option<usize> {
    memrchr2(b'(', b'\n', call).filter(|&open| call[open] == b'(').map(|open| open + 1)
}

/// Whether a location's first `=` is that of ` +0x1d fp=0x`, after which the grammar reads nothing.
fn are_registers(before: &[u8], after: &[u8]) -> bool {
    let offset = before.strip_suffix(b" fp").unwrap_or_default();
    let digits = offset.iter().rev().take_while(|byte| byte.is_ascii_hexdigit()).count();
    offset[..offset.len() - digits].ends_with(b" +0x")
        && after.starts_with(b"=0x")
        && after
            .iter()
            .fold(true, |all, it| all & (it.is_ascii_alphanumeric() | b" =".contains(it)))
        && !after.ends_with(b" ")
}
