//! Turns round a log that is listed newest first, as log viewers export it.
//!
//! Text is passed on a little late until the first stack shows the direction. An ordinary input is
//! then read directly. Of a reversed one the rest is held, compressed, and given from its end.

use std::io::{self, BufRead, BufReader, Cursor, Read, Write};

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;

use crate::unwrap::direction::{self, Entries};
use crate::{Contents, Position, ReadError};

/// Holds the longest stack that Go prints, 200 lines, with a kilobyte of wrapping on each.
const CHUNK_BYTES: usize = 256 << 10;
/// Logs of stacks shrink tenfold or more, so this holds gigabytes of them.
const MAX_HELD_BYTES: usize = 256 << 20;

/// An input, oldest entry first.
pub(crate) struct OldestFirst<R> {
    input: BufReader<R>,
    state: State,
    /// Text to give out.
    ready: Cursor<Vec<u8>>,
    /// Text that has been read and not yet given out, and where it starts.
    waiting: Vec<u8>,
    position: Position,
    has_ended: bool,
    /// Is reported after all that came before it.
    failure: Option<io::Error>,
    /// The reversed part of the input, in input order.
    held: Vec<Chunk>,
    max_held_bytes: usize,
}

#[derive(Debug, Clone, Copy)]
enum State {
    Undecided,
    AsWritten,
    Reversed { entries: Entries, chunks_left: usize },
}

/// Whole entries, compressed.
struct Chunk {
    packed: Vec<u8>,
    start: Position,
    /// The line of the output at which they were given.
    given_at: u64,
}

impl Chunk {
    fn text(&self) -> io::Result<Vec<u8>> {
        let mut text = Vec::new();
        DeflateDecoder::new(&self.packed[..]).read_to_end(&mut text).map(|_| text)
    }

    /// Where in the input each of its lines is, in the order that they were given.
    fn origins(&self, entries: Entries) -> Vec<Position> {
        let text = self.text().unwrap_or_default();
        let mut position = self.start;
        let mut origins = Vec::new();
        for entry in entries.split(&text) {
            let first = origins.len();
            for line in text[entry].split_inclusive(|&byte| byte == b'\n') {
                origins.push(position);
                position = position.after(line);
            }
            origins[first..].reverse();
        }
        origins.reverse();
        origins
    }
}

impl<R: Read> OldestFirst<R> {
    pub fn new(input: R) -> Self {
        Self {
            input: BufReader::new(input),
            state: State::Undecided,
            ready: Cursor::default(),
            waiting: Vec::new(),
            position: Position::START,
            has_ended: false,
            failure: None,
            held: Vec::new(),
            max_held_bytes: MAX_HELD_BYTES,
        }
    }

    /// Adds a chunk to the text, up to the end of a line unless that is very long.
    fn read_chunk(&mut self, text: &mut Vec<u8>) {
        self.read_chunk_at(text.len(), text);
    }

    /// The same from this byte on. Writing over old text spares the clearing of new memory.
    fn read_chunk_at(&mut self, mut filled: usize, text: &mut Vec<u8>) {
        text.resize(filled + CHUNK_BYTES, 0);
        while filled < text.len() && !self.has_ended {
            match self.input.read(&mut text[filled..]) {
                Ok(0) => self.has_ended = true,
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => (self.failure, self.has_ended) = (Some(error), true),
            }
        }
        text.truncate(filled);
        let most = if self.has_ended { 0 } else { CHUNK_BYTES as u64 };
        if let Err(error) = self.input.by_ref().take(most).read_until(b'\n', text) {
            (self.failure, self.has_ended) = (Some(error), true);
        }
    }

    /// Reads on by one chunk, and decides if that has a stack.
    fn look_ahead(&mut self) -> io::Result<()> {
        let mut latest = std::mem::take(&mut self.ready).into_inner();
        self.read_chunk_at(0, &mut latest);
        if !self.has_ended && !direction::has_stack(&latest) {
            self.position = self.position.after(&self.waiting);
            self.ready = Cursor::new(std::mem::replace(&mut self.waiting, latest));
            return Ok(());
        }
        let mut text = std::mem::take(&mut self.waiting);
        if text.is_empty() {
            text = latest;
        } else {
            text.append(&mut latest);
        }
        self.read_chunk(&mut text);
        match direction::newest_first(&text) {
            Some(entries) => self.hold_the_rest(text, entries)?,
            None => (self.ready, self.state) = (Cursor::new(text), State::AsWritten),
        }
        Ok(())
    }

    fn hold_the_rest(&mut self, mut text: Vec<u8>, entries: Entries) -> io::Result<()> {
        let (mut start, mut held_bytes) = (self.position, 0);
        while !text.is_empty() || !self.has_ended {
            let last_entry = entries.split(&text).pop().map_or(0, |entry| entry.start);
            let whole = if self.has_ended { text.len() } else { last_entry };
            if whole > 0 {
                let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
                encoder.write_all(&text[..whole])?;
                let mut packed = encoder.finish()?;
                packed.shrink_to_fit();
                held_bytes += packed.len();
                self.held.push(Chunk { packed, start, given_at: 0 });
                start = start.after(&text[..whole]);
                text.drain(..whole);
            }
            if !self.has_ended && held_bytes + text.len() > self.max_held_bytes {
                self.failure = Some(io::Error::other(
                    "the log is listed newest first, and its older part is too large to turn \
                    round in memory; reverse it first, as tac does",
                ));
                self.has_ended = true;
                break;
            }
            // An entry longer than a chunk doubles what is read, so that it is not split anew for each.
            for _ in 0..=text.len() / CHUNK_BYTES {
                self.read_chunk(&mut text);
            }
        }
        self.state = State::Reversed { entries, chunks_left: self.held.len() };
        Ok(())
    }

    fn give_chunk(&mut self, index: usize, entries: Entries) -> io::Result<()> {
        let text = self.held[index].text()?;
        let mut turned = Vec::with_capacity(text.len() + 1);
        for entry in entries.split(&text).into_iter().rev() {
            let entry = &text[entry];
            turned.extend_from_slice(entry.strip_prefix("\u{feff}".as_bytes()).unwrap_or(entry));
            if !entry.ends_with(b"\n") {
                turned.push(b'\n');
            }
        }
        self.held[index].given_at = self.position.line;
        self.position = self.position.after(&turned);
        self.ready = Cursor::new(turned);
        self.state = State::Reversed { entries, chunks_left: index };
        Ok(())
    }

    /// Makes the positions in what was read from this text those of the input.
    pub fn relocate(&self, result: &mut Result<Contents, ReadError>) {
        let State::Reversed { entries, chunks_left } = self.state else { return };
        let mut positions: Vec<&mut Position> = Vec::new();
        match result {
            Ok(Contents { dumps, asides, races, warnings }) => {
                positions.extend(dumps.iter_mut().chain(asides).map(|dump| &mut dump.position));
                positions.extend(races.iter_mut().map(|race| &mut race.position));
                positions.extend(warnings.iter_mut().filter_map(|it| it.position.as_mut()));
            }
            Err(ReadError::OverLimit { position, .. }) => positions.push(position),
            Err(_) => {}
        }
        positions.sort();
        for chunk in &self.held[chunks_left..] {
            let own = positions.split_off(positions.partition_point(|it| it.line < chunk.given_at));
            if own.is_empty() {
                continue;
            }
            let origins = chunk.origins(entries);
            for position in own {
                if let Some(origin) = origins.get((position.line - chunk.given_at) as usize) {
                    *position = *origin;
                }
            }
        }
    }
}

impl<R: Read> Read for OldestFirst<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.ready.fill_buf()?.is_empty() {
            match self.state {
                State::Undecided => self.look_ahead()?,
                State::Reversed { entries, chunks_left: left @ 1.. } => {
                    self.give_chunk(left - 1, entries)?;
                }
                _ if self.has_ended => return self.failure.take().map_or(Ok(0), Err),
                _ => return self.input.read(buffer),
            }
        }
        self.ready.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_the_bound_the_newest_part_is_given_and_then_an_error() {
        let stack = |id| format!("\t/m.go:9 +0x1d\nmain.work()\ngoroutine {id} [select]:\n\n");
        let log: String = (1..=40_000).rev().map(stack).collect();
        let mut reader = OldestFirst::new(log.as_bytes());
        reader.max_held_bytes = 1;

        let mut text = Vec::new();
        let error = reader.read_to_end(&mut text).unwrap_err();
        assert!(error.to_string().contains("newest first"));
        assert!(text.ends_with(b"goroutine 40000 [select]:\nmain.work()\n\t/m.go:9 +0x1d\n"));
        assert!(text.len() < log.len() / 2);
    }
}
