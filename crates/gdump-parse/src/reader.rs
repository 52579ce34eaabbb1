//! The way in: from bytes, a file or any `Read` to [`Contents`].

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use aho_corasick::AhoCorasick;

use crate::assemble::Assembler;
use crate::binary::BinaryWatch;
use crate::blocks::Blocks;
use crate::decode::{Decoded, decode};
use crate::format::{Scanner, Settings, profile_proto};
use crate::log_lines::LogLines;
use crate::newest_first::OldestFirst;
use crate::pipeline::{Pipeline, Tools};
use crate::route::Router;
use crate::search::searcher;
use crate::survey::Signs;
use crate::{Contents, Limits, Position, ReadError, Spool, Warning, assemble};

/// Small enough to stay in a core's cache between being read and being scanned.
const BLOCK_BYTES: usize = 256 << 10;

/// Reads dumps from bytes in memory, with the default settings.
///
/// # Errors
///
/// If the bytes hold no dump and no race report, or pass a limit.
pub fn parse(bytes: impl AsRef<[u8]>) -> Result<Contents, ReadError> {
    Reader::new().read("input", bytes.as_ref())
}

/// Reads the dumps in a file, with the default settings.
///
/// # Errors
///
/// If the file cannot be read, holds no dump and no race report, or passes a limit.
pub fn parse_file(path: impl AsRef<Path>) -> Result<Contents, ReadError> {
    let path = path.as_ref();
    let file =
        File::open(path).map_err(|source| ReadError::Io { source, position: Position::START })?;
    Reader::new().read(&path.to_string_lossy(), file)
}

/// Reads dumps from any input. Format, gzip, UTF-16 and wrapping are told from the content.
///
/// A reader remembers the frames that it has seen, so reusing one for dumps of the same program is
/// faster. It never changes the result.
///
/// ```
/// let text = "goroutine 1 [sleep]:\nmain.main()\n\t/src/main.go:9 +0x1d\n";
/// let contents = gdump_parse::Reader::new().threads(1).read("demo", text.as_bytes())?;
/// assert_eq!(contents.dumps[0].goroutine_count(), 1);
/// # Ok::<(), gdump_parse::ReadError>(())
/// ```
pub struct Reader {
    settings: Settings,
    threads: Option<NonZeroUsize>,
    block_bytes: usize,
    skips_repeats: bool,
    scanner: Scanner,
    phrases: Option<AhoCorasick>,
    /// `None` until it is needed, since `keep_lines` replaces it.
    signs: Option<Signs>,
}

impl Reader {
    /// A reader with the default limits that uses every core.
    pub fn new() -> Self {
        let settings =
            Settings { limits: Limits::default(), keep_text: false, pristine_only: false };
        Self {
            settings,
            threads: None,
            block_bytes: BLOCK_BYTES,
            skips_repeats: false,
            scanner: Scanner::default(),
            phrases: None,
            signs: None,
        }
    }

    /// Uses at most this many threads, the caller's included: 1 starts none, and 0 means one a core.
    /// The result is the same for any number.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = NonZeroUsize::new(threads);
        self
    }

    /// Replaces the limits.
    #[must_use]
    pub fn limits(mut self, limits: Limits) -> Self {
        self.settings.limits = limits;
        self
    }

    /// Keeps each goroutine's [text](crate::Goroutine::text), at the cost of as much memory.
    #[must_use]
    pub fn keep_text(mut self, keep: bool) -> Self {
        self.settings.keep_text = keep;
        self
    }

    /// Keeps that text in a spool, if there is one.
    #[doc(hidden)]
    #[must_use]
    pub fn spool_text(mut self, spool: Option<Arc<dyn Spool>>) -> Self {
        (self.settings.keep_text, self.scanner.spool) = (spool.is_some(), spool);
        self
    }

    /// Only counts the dumps that repeat an earlier one, of which a crash loop has very many.
    #[doc(hidden)]
    #[must_use]
    pub fn skip_repeats(mut self, skip: bool) -> Self {
        self.skips_repeats = skip;
        self
    }

    /// Keeps the lines of the log around a dump that hold one of these phrases, as the dump's
    /// [`log_lines`](crate::Dump::log_lines). At most 64 different ones are kept of an input.
    #[must_use]
    pub fn keep_lines<'a>(mut self, phrases: impl IntoIterator<Item = &'a str>) -> Self {
        let phrases: Vec<&str> = phrases.into_iter().filter(|it| !it.is_empty()).collect();
        self.signs = Some(Signs::new(&phrases));
        self.phrases = searcher(&phrases).filter(|_| !phrases.is_empty());
        self
    }

    /// Reads in blocks of about this many bytes. The default suits a core's cache.
    #[must_use]
    pub fn block_size(mut self, bytes: usize) -> Self {
        self.block_bytes = bytes.clamp(1, 64 << 20);
        self
    }

    /// Reads `input` to its end. `source` names it in dumps and warnings.
    ///
    /// # Errors
    ///
    /// If no result is possible. A cut or damaged dump is a [`Warning`](crate::Warning) instead.
    pub fn read(&mut self, source: &str, input: impl Read) -> Result<Contents, ReadError> {
        self.read_boxed(source, Box::new(input))
    }

    fn read_boxed(
        &mut self,
        source: &str,
        input: Box<dyn Read + '_>,
    ) -> Result<Contents, ReadError> {
        let limits = self.settings.limits;
        match decode(input, &limits)? {
            Decoded::Protobuf(bytes, failure) => read_profile(source, &bytes, failure, &limits),
            Decoded::Text(text) => {
                let threads = || {
                    self.threads
                        .or_else(|| std::thread::available_parallelism().ok())
                        .map_or(1, NonZeroUsize::get)
                };
                self.scanner.start_input();
                let mut watched = BinaryWatch::new(text);
                let mut text = OldestFirst::new(&mut watched);
                let tools =
                    Tools { signs: self.signs.get_or_insert_default(), settings: self.settings };
                let mut result = Pipeline::new(
                    Blocks::new(Box::new(&mut text), limits, self.block_bytes),
                    Router::new(limits, self.block_bytes, LogLines::new(self.phrases.clone())),
                    Assembler::new(source, limits, self.skips_repeats),
                    tools,
                    &mut self.scanner,
                )
                .run(threads);
                text.relocate(&mut result);
                watched.report(source, &mut result);
                if matches!(result, Err(ReadError::OverLimit { .. })) {
                    // It must not remember the frame that was over the limit as a good one.
                    self.scanner.forget();
                }
                result
            }
        }
    }
}

/// Reads the profile that the bytes start with, and warns of anything after it.
fn read_profile(
    source: &str,
    bytes: &[u8],
    failure: Option<io::Error>,
    limits: &Limits,
) -> Result<Contents, ReadError> {
    let (message, rest) = bytes.split_at(profile_proto::length(bytes));
    let decoded = profile_proto::decode(message, limits);
    if let Err(ReadError::CorruptProfile { position, .. }) = decoded
        && let Some(source) = failure
    {
        return Err(ReadError::Io { source, position });
    }
    let mut contents = assemble::profile(source, decoded?);
    if !rest.trim_ascii().is_empty() {
        let what = if profile_proto::is_profile(rest) { "another profile" } else { "other data" };
        let message = format!(
            "the profile is followed by {what} at byte {}, which was not read; give each part as a file of its own",
            message.len()
        );
        contents.warnings.push(Warning::unreadable(source, message));
    }
    if let Some(error) = failure {
        let message = format!("reading stopped early: {error}");
        contents.warnings.push(Warning::unreadable(source, message));
    }
    Ok(contents)
}

impl Default for Reader {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader")
            .field("limits", &self.settings.limits)
            .field("keep_text", &self.settings.keep_text)
            .field("threads", &self.threads)
            .finish_non_exhaustive()
    }
}
