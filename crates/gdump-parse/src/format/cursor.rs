//! Walks a block of text line by line.

use memchr::memchr;

/// A place in a block.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Spot {
    /// Counted from 0.
    pub line: u32,
    pub byte: u32,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Cursor<'a> {
    rest: &'a [u8],
    length: usize,
    line: u32,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { rest: text, length: text.len(), line: 0 }
    }

    pub fn at(text: &'a [u8], spot: Spot) -> Self {
        Self { rest: &text[spot.byte as usize..], length: text.len(), line: spot.line }
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    #[inline]
    pub fn spot(&self) -> Spot {
        Spot { line: self.line, byte: (self.length - self.rest.len()) as u32 }
    }

    /// Moves to `rest`, which lies `lines` lines further on.
    #[inline]
    pub fn skip_to(&mut self, rest: &'a [u8], lines: u32) {
        self.rest = rest;
        self.line += lines;
    }

    /// Moves this many bytes into the next line, not counting its indentation.
    pub fn skip_in_line(&mut self, bytes: usize) {
        self.rest = &self.rest.trim_ascii_start()[bytes..];
    }

    /// The last line with any text between here and `later`.
    pub fn last_line_before(&self, later: Self) -> Option<&'a [u8]> {
        let passed = self.rest[..self.rest.len() - later.rest.len()].trim_ascii_end();
        passed.rsplit(|&byte| byte == b'\n').next().map(<[u8]>::trim_ascii)
    }

    /// The next line with its indentation.
    #[inline]
    pub fn next_untrimmed(&mut self) -> Option<&'a [u8]> {
        let end = match self.rest {
            [] => return None,
            [b'\n', ..] => 0,
            rest => memchr(b'\n', rest).unwrap_or(rest.len()),
        };
        let line = &self.rest[..end];
        self.skip_to(self.rest.get(end + 1..).unwrap_or_default(), 1);
        Some(line)
    }

    /// The next line, trimmed: indentation means nothing, since it so rarely survives.
    #[inline]
    pub fn next_line(&mut self) -> Option<&'a [u8]> {
        self.next_untrimmed().map(<[u8]>::trim_ascii)
    }
}
