//! Reads an input in blocks, cut between goroutines where it has any.

use std::io::{self, Read};

use memchr::{memmem, memrchr};

use crate::grammar::header;
use crate::grammar::location::ends_in_offset;
use crate::gzip::is_too_large;
use crate::{Limit, Limits, Position, ReadError};

/// How far from a block's end a header is looked for, at first and at most. Few stacks are longer.
const CUT_DISTANCES: [usize; 2] = [4 << 10, 32 << 10];

#[derive(Debug)]
pub(crate) struct Block {
    /// Buffers keep their size, to be reused without clearing.
    buffer: Vec<u8>,
    length: usize,
    pub position: Position,
    pub start: Edge,
    pub end: Edge,
}

impl Block {
    pub fn text(&self) -> &[u8] {
        &self.buffer[..self.length]
    }
}

/// What comes right after a cut.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Edge {
    /// A header that has its line to itself, or the end of the input.
    BareHeader,
    /// A line that holds a header, or a header in the middle of a very long line.
    WrappedHeader,
    Line,
    Word,
}

/// How an input ended.
#[derive(Debug)]
pub(crate) struct Ending {
    pub position: Position,
    pub failure: Option<io::Error>,
}

pub(crate) struct Blocks<'a> {
    input: Box<dyn Read + 'a>,
    limits: Limits,
    block_bytes: usize,
    /// Bytes read but not yet passed on, and where they start.
    carried: Vec<u8>,
    position: Position,
    edge: Option<Edge>,
    spare_buffers: Vec<Vec<u8>>,
    failure: Option<io::Error>,
    ended: bool,
}

impl<'a> Blocks<'a> {
    pub fn new(input: Box<dyn Read + 'a>, limits: Limits, block_bytes: usize) -> Self {
        Self {
            input,
            limits,
            block_bytes,
            carried: Vec::new(),
            position: Position::START,
            edge: None,
            spare_buffers: Vec::new(),
            failure: None,
            ended: false,
        }
    }

    pub fn recycle(&mut self, block: Block) {
        self.spare_buffers.push(block.buffer);
    }

    pub fn into_ending(self) -> Ending {
        Ending { position: self.position, failure: self.failure }
    }

    pub fn next(&mut self) -> Result<Option<Block>, ReadError> {
        while !self.ended {
            let mut buffer = self.spare_buffers.pop().unwrap_or_default();
            let filled = self.fill(&mut buffer)?;
            let text = &buffer[..filled];
            let (length, end) = if self.ended { (filled, Edge::BareHeader) } else { cut(text) };
            self.carried.clear();
            self.carried.extend_from_slice(&text[length..]);
            if length == 0 {
                continue;
            }

            let first = if is_bare_header(text) { Edge::BareHeader } else { Edge::Line };
            let (start, position) = (self.edge.replace(end).unwrap_or(first), self.position);
            self.position = position.after(&text[..length]);
            return Ok(Some(Block { buffer, length, position, start, end }));
        }
        Ok(None)
    }

    /// Fills the buffer whole, so that the cuts do not depend on how the bytes arrive.
    fn fill(&mut self, buffer: &mut Vec<u8>) -> Result<usize, ReadError> {
        let mut filled = self.carried.len();
        let wanted = self.block_bytes.max(2 * filled);
        if buffer.len() < wanted {
            *buffer = vec![0; wanted];
        }
        buffer[..filled].copy_from_slice(&self.carried);
        while filled < wanted && !self.ended {
            match self.input.read(&mut buffer[filled..wanted]) {
                Ok(0) => self.ended = true,
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) if is_too_large(&error) => {
                    return Err(self.limits.exceeded(Limit::ExpandedSize, self.position));
                }
                Err(error) => (self.failure, self.ended) = (Some(error), true),
            }
        }
        Ok(filled)
    }
}

fn cut(text: &[u8]) -> (usize, Edge) {
    CUT_DISTANCES.iter().find_map(|&distance| before_last_header(text, distance)).unwrap_or_else(
        || {
            let length = line_or_word_end(text);
            (length, if text[..length].ends_with(b"\n") { Edge::Line } else { Edge::Word })
        },
    )
}

/// The cut before the last header that follows the end of another goroutine.
fn before_last_header(text: &[u8], distance: usize) -> Option<(usize, Edge)> {
    let from = text.len().saturating_sub(distance);
    let window = &text[from..];
    let words: Vec<usize> = memmem::find_iter(window, b"goroutine ").collect();
    for at in words.into_iter().rev().filter(|&at| header::id(&window[at..]).is_ok()) {
        let Some(newline) = memrchr(b'\n', &window[..at]) else {
            if ends_in_offset(window[..at].trim_ascii_end()) {
                return Some((from + at, Edge::WrappedHeader));
            }
            continue;
        };
        let (before, line) = window.split_at(newline + 1);
        if is_bare_header(line) {
            if ends_in_offset(before.trim_ascii_end()) {
                return Some((from + newline + 1, Edge::BareHeader));
            }
        } else if memchr::memchr(b'\n', line).is_none() && at == newline + 1 {
            // The rest of the line has not been read yet.
            continue;
        } else if before.rsplit(|&byte| byte == b'\n').take(3).any(has_offset) {
            return Some((from + newline + 1, Edge::WrappedHeader));
        }
    }
    None
}

fn has_offset(line: &[u8]) -> bool {
    memmem::find(line, b" +0x").is_some()
}

/// Whether the text starts with a header that has its line to itself.
fn is_bare_header(text: &[u8]) -> bool {
    let line = memchr::memchr(b'\n', text).map_or(&[][..], |end| text[..end].trim_ascii_end());
    let bracket = header::id(line).and_then(|(rest, _)| header::bracket(rest));
    bracket.is_ok_and(|(rest, bracket)| rest.is_empty() && bracket.ending == header::Ending::Colon)
}

/// A cut that splits no colour code, link or other escape.
fn line_or_word_end(text: &[u8]) -> usize {
    /// Longer than any escape. Past it a word is cut anyway, to bound what is carried over.
    const MAX_CARRIED: usize = 64 << 10;
    let from = text.len().saturating_sub(MAX_CARRIED);
    match memrchr(b'\n', &text[from..]).or_else(|| memrchr(b' ', &text[from..])) {
        Some(end) => from + end + 1,
        None if from == 0 => 0,
        None => text.len(),
    }
}
