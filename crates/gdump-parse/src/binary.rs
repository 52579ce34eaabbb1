//! Notices binary data in a text, such as a profile that `cat *` has put after a log.

use std::io::{self, Read};

use memchr::{memchr3, memmem};

use crate::{Contents, ReadError, Warning};

/// A signature starts no further than this before a byte that text does not have.
const BYTES_BEFORE: usize = 32;
const WINDOW_BYTES: usize = 256;
/// A window of compressed data has about 15 different control characters. Terminals, holes and
/// Docker's framing put the same few into a log again and again.
const MANY_CONTROL_CHARACTERS: u32 = 10;

const SIGNATURES: [(&[u8], &str); 7] = [
    (b"\x1f\x8b\x08", "gzip data"),
    (b"\x28\xb5\x2f\xfd", "zstd data"),
    (b"1AY&SY", "bzip2 data"),
    (b"\xfd7zXZ", "xz data"),
    (b"PK\x03\x04", "a zip file"),
    // The start of the table of names.
    (b"2\x002\x09goroutine", "a protobuf profile"),
    (b"o\0r\0o\0u\0t\0i\0n\0e", "UTF-16 text"),
];

/// Passes a text on unchanged, and remembers the first binary data in it.
pub(crate) struct BinaryWatch<R> {
    input: R,
    bytes_seen: u64,
    /// The latest bytes: a few, or all since just before a suspect one.
    window: Vec<u8>,
    is_suspect: bool,
    /// What was found, if it has a signature, and at about which byte.
    found: Option<(Option<&'static str>, u64)>,
}

impl<R> BinaryWatch<R> {
    pub fn new(input: R) -> Self {
        Self { input, bytes_seen: 0, window: Vec::new(), is_suspect: false, found: None }
    }

    fn watch(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() && self.found.is_none() {
            let taken;
            if self.is_suspect {
                taken = bytes.len().min(WINDOW_BYTES - self.window.len());
                self.window.extend_from_slice(&bytes[..taken]);
            } else {
                taken = memchr3(0, 0x1f, 0xfd, bytes).unwrap_or(bytes.len());
                self.window.extend_from_slice(&bytes[taken.saturating_sub(BYTES_BEFORE)..taken]);
                self.window.drain(..self.window.len().saturating_sub(BYTES_BEFORE));
                self.is_suspect = taken < bytes.len();
            }
            self.bytes_seen += taken as u64;
            bytes = &bytes[taken..];
            if self.window.len() == WINDOW_BYTES {
                self.judge_window();
            }
        }
    }

    fn judge_window(&mut self) {
        self.is_suspect = false;
        // The hole that a log has after `copytruncate` can be gigabytes long.
        if self.window == [0; WINDOW_BYTES] {
            return;
        }
        let start = self.bytes_seen - self.window.len() as u64;
        for (signature, name) in SIGNATURES {
            if let Some(at) = memmem::find(&self.window, signature) {
                self.found = Some((Some(name), start + at as u64));
                return;
            }
        }
        let mut controls = 0u32;
        for &byte in &self.window {
            if byte < b' ' && !byte.is_ascii_whitespace() {
                controls |= 1 << byte;
            }
        }
        if controls.count_ones() >= MANY_CONTROL_CHARACTERS {
            self.found = Some((None, start));
        }
    }

    /// Adds what was found to the result of reading the text.
    pub fn report(mut self, source: &str, result: &mut Result<Contents, ReadError>) {
        if self.is_suspect && self.found.is_none() {
            self.judge_window();
        }
        let Some((name, byte)) = self.found else { return };
        let message = format!(
            "the text has {} near byte {byte}, which was not read; give each part as a file of its own",
            name.unwrap_or("binary data")
        );
        match result {
            Ok(contents) => contents.warnings.push(Warning::unreadable(source, message)),
            // It may hold a dump, so "none found" would not be true.
            Err(ReadError::NoDump { position, .. }) if name.is_some() => {
                let (source, position) = (io::Error::other(message), *position);
                *result = Err(ReadError::Io { source, position });
            }
            Err(_) => {}
        }
    }
}

impl<R: Read> Read for BinaryWatch<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        self.watch(&buffer[..count]);
        Ok(count)
    }
}
