//! Runs another program, and reads its output against a deadline.

mod family;
mod interrupt;
#[cfg(unix)]
pub mod tree;

use std::io::{self, Cursor, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, bounded};

pub use self::family::end_all;
pub use self::interrupt::{INTERRUPTED_STATUS, catch_interrupt, removed_on_interrupt};

const POLL: Duration = Duration::from_millis(10);
const CHUNK_BYTES: usize = 64 << 10;
const MAX_COMPLAINT_BYTES: usize = 16 << 10;
/// A program that has written to standard error and is silent this long may be asking for a login.
const PROMPT_DELAY: Duration = Duration::from_secs(1);
/// A program's own children can keep its standard error open after it has ended.
const LAST_WORDS_DELAY: Duration = Duration::from_millis(500);

/// A running program. Reading gives its standard output, and dropping ends it.
pub struct Process {
    child: family::Member,
    output: Receiver<Vec<u8>>,
    chunk: Cursor<Vec<u8>>,
    errors: Arc<Mutex<Errors>>,
    error_reader: JoinHandle<()>,
    started: Instant,
    timeout: Duration,
    shows_prompts: bool,
}

/// The end of what a program wrote to standard error.
#[derive(Default)]
struct Errors {
    bytes: Vec<u8>,
    unshown: usize,
    written: Option<Instant>,
}

impl Process {
    pub fn start(command: &mut Command, timeout: Duration) -> io::Result<Self> {
        interrupt::install_handler().map_err(io::Error::other)?;
        let (child, stdout, stderr) =
            family::spawn(command.stdout(Stdio::piped()).stderr(Stdio::piped()))?;
        let (chunks, output) = bounded(16);
        std::thread::spawn(move || pump(stdout, |bytes| chunks.send(bytes.to_vec()).is_ok()));
        let errors = Arc::new(Mutex::new(Errors::default()));
        let kept = Arc::clone(&errors);
        let error_reader = std::thread::spawn(move || {
            pump(stderr, |bytes| {
                lock(&kept).add(bytes);
                true
            })
        });
        Ok(Self {
            child,
            output,
            chunk: Cursor::default(),
            errors,
            error_reader,
            started: Instant::now(),
            timeout,
            shows_prompts: false,
        })
    }

    /// Passes its standard error on whenever it seems to wait for the user.
    pub fn showing_prompts(self) -> Self {
        Self { shows_prompts: true, ..self }
    }

    /// Whether it writes something or ends in this time. What it writes can still be read.
    pub fn answers_within(&mut self, patience: Duration) -> bool {
        if self.chunk.get_ref().is_empty() {
            match self.output.recv_timeout(patience) {
                Ok(bytes) => self.chunk = Cursor::new(bytes),
                Err(error) => return error.is_disconnected(),
            }
        }
        true
    }

    /// Skips the rest of its output, and waits for its end.
    pub fn finish(&mut self) -> io::Result<ExitStatus> {
        io::copy(self, &mut io::sink())?;
        loop {
            if let Some(status) = self.child.status()? {
                return Ok(status);
            }
            self.check_deadline()?;
            std::thread::sleep(POLL);
        }
    }

    /// The last line that it wrote to standard error.
    pub fn complaint(&self) -> String {
        let asked = Instant::now();
        while !self.error_reader.is_finished() && asked.elapsed() < LAST_WORDS_DELAY {
            std::thread::sleep(POLL);
        }
        let text = String::from_utf8_lossy(&lock(&self.errors).bytes).into_owned();
        text.trim().lines().last().unwrap_or_default().trim().to_owned()
    }

    /// Whether its standard error has this text.
    pub fn has_said(&self, text: &str) -> bool {
        String::from_utf8_lossy(&lock(&self.errors).bytes).contains(text)
    }

    fn check_deadline(&self) -> io::Result<()> {
        if self.started.elapsed() < self.timeout {
            return Ok(());
        }
        Err(io::Error::new(
            io::ErrorKind::TimedOut,
            format!("not finished within {:?}; --timeout allows longer", self.timeout),
        ))
    }
}

impl Read for Process {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.chunk.position() == self.chunk.get_ref().len() as u64 {
            self.check_deadline()?;
            match self.output.recv_timeout(POLL) {
                Ok(bytes) => self.chunk = Cursor::new(bytes),
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
                Err(RecvTimeoutError::Timeout) if self.shows_prompts => {
                    lock(&self.errors).show_prompt()
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        self.chunk.read(buffer)
    }
}

impl Errors {
    fn add(&mut self, bytes: &[u8]) {
        self.bytes.extend(bytes);
        self.bytes.drain(..self.bytes.len().saturating_sub(MAX_COMPLAINT_BYTES));
        self.unshown = self.bytes.len().min(self.unshown + bytes.len());
        self.written.get_or_insert_with(Instant::now);
    }

    fn show_prompt(&mut self) {
        if self.written.take_if(|time| time.elapsed() > PROMPT_DELAY).is_some() {
            let start = self.bytes.len() - std::mem::take(&mut self.unshown);
            let _ = io::stderr().write_all(&self.bytes[start..]);
        }
    }
}

/// Hands on what comes through a pipe, until that closes or `take` says no.
pub fn pump(mut pipe: impl Read, mut take: impl FnMut(&[u8]) -> bool) {
    let mut buffer = vec![0; CHUNK_BYTES];
    loop {
        match pipe.read(&mut buffer) {
            Ok(count) if count > 0 && take(&buffer[..count]) => {}
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            _ => return,
        }
    }
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
