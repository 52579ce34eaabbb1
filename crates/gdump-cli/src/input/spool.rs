//! Keeps the text of goroutines out of memory, until it is known how each dump must be marked.

use std::io::{self, BufReader, Read, Seek, Write};
use std::sync::Mutex;

use tempfile::SpooledTempFile;

use super::process::lock;
use crate::failure::{Failure, plain};

/// Less than this needs no temporary folder.
const IN_MEMORY_BYTES: usize = 16 << 20;
const BUFFER_BYTES: usize = 64 << 10;

/// A file that has no name, so that nothing is left behind; or the first failure to write it.
#[derive(Debug)]
pub struct Spool(Mutex<io::Result<SpooledTempFile>>);

impl Spool {
    pub fn new() -> Self {
        Self(Mutex::new(Ok(SpooledTempFile::new(IN_MEMORY_BYTES))))
    }

    /// Takes out the text, as a function that fills a buffer from the byte that it is given.
    pub fn reader(&self) -> Result<impl FnMut(u64, &mut [u8]) -> io::Result<()> + use<>, Failure> {
        let file = std::mem::replace(&mut *lock(&self.0), Ok(SpooledTempFile::new(0)));
        let file = file.and_then(|mut file| file.rewind().map(|()| file)).map_err(|error| {
            let cause = format!("{}; set TMPDIR to a folder with room for the dump", plain(&error));
            Failure::about(std::env::temp_dir().display(), cause)
        })?;
        let (mut file, mut next) = (BufReader::with_capacity(BUFFER_BYTES, file), 0);
        Ok(move |start: u64, buffer: &mut [u8]| {
            file.seek_relative(start as i64 - next as i64)?;
            next = start + buffer.len() as u64;
            file.read_exact(buffer)
        })
    }
}

impl gdump_parse::Spool for Spool {
    fn append(&self, text: &[u8]) -> u64 {
        let mut state = lock(&self.0);
        let Ok(file) = &mut *state else { return 0 };
        let start = file.stream_position().and_then(|at| file.write_all(text).map(|()| at));
        start.unwrap_or_else(|error| {
            *state = Err(error);
            0
        })
    }
}
