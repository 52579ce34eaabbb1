//! Opens compression and archives, told by their content, without touching the disk.

mod archives;
mod decoders;

use std::cell::Cell;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use gdump::{Contents, Dump, Limit, Limits, Reader, Warning};
use gdump_parse::Inflated;

use self::decoders::ZstdFrames;
use super::executable::Executable;
use super::{Keep, Miss, MissKind};
use crate::args::ReadArgs;
use crate::failure::plain;

/// Enough to reach the magic number of a tar file.
const HEAD_BYTES: u64 = 512;
/// A zip file is read from its end, so one inside a stream has to be held in memory.
const MAX_INNER_ZIP_BYTES: u64 = 1 << 30;
/// Each layer takes stack, so `--max-archive-nesting` cannot allow more.
const MAX_NESTING: u32 = 100;
const BUFFER_BYTES: usize = 128 << 10;

type Emit<'a> = &'a mut dyn FnMut(Result<Contents, Miss>);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Gzip,
    Zstd,
    Bzip2,
    Zip,
    Tar,
    Unsupported(&'static str),
}

fn kind(head: &[u8]) -> Option<Kind> {
    Some(match head {
        _ if gdump_parse::is_gzip(head) => Kind::Gzip,
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Kind::Zstd,
        [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..] => Kind::Bzip2,
        [b'P', b'K', 3, 4, ..] => Kind::Zip,
        [0xfd, b'7', b'z', b'X', b'Z', ..] => Kind::Unsupported("xz"),
        [b'7', b'z', 0xbc, 0xaf, ..] => Kind::Unsupported("7z"),
        _ if head.get(257..262) == Some(b"ustar") => Kind::Tar,
        _ => return None,
    })
}

/// Reads one source after another.
#[derive(Debug)]
pub struct Unpacker {
    reader: Reader,
    max_nesting: u32,
    limits: Limits,
    /// The dumps of all inputs so far, if this reads one of several.
    dumps: Option<Arc<AtomicU64>>,
}

impl Unpacker {
    pub fn new(args: &ReadArgs, threads: usize, keep: &Keep) -> Self {
        let limits = args.limits.limits();
        let reader = Reader::new()
            .limits(limits)
            .threads(threads)
            .spool_text(keep.text.clone())
            .skip_repeats(keep.skips_repeats)
            .keep_lines(keep.log_phrases.iter().map(String::as_str));
        Self { reader, max_nesting: args.limits.max_archive_nesting, limits, dumps: None }
    }

    /// Applies the limit on dumps to all that the unpackers with this counter read.
    pub fn counting(self, dumps: &Arc<AtomicU64>) -> Self {
        Self { dumps: Some(Arc::clone(dumps)), ..self }
    }

    /// Emits the contents of the stream, or of each of its members that has any.
    pub fn stream(&mut self, name: &str, input: &mut dyn Read, emit: Emit<'_>) {
        self.visit(name, emit, |walk, emit| walk.stream(name, input, 0, emit));
    }

    /// The contents of all members together, with a warning for each that could not be read.
    pub fn whole(&mut self, name: &str, input: &mut dyn Read) -> Result<Contents, Miss> {
        let (mut all, mut misses) = (None::<Contents>, Vec::new());
        self.stream(name, input, &mut |result| match result {
            Ok(contents) => all.get_or_insert_default().append(contents),
            Err(miss) => misses.push(miss),
        });
        let is_over = misses.last().is_some_and(|miss| miss.kind == MissKind::OverLimit);
        let Some(mut all) = all.filter(|_| !is_over) else {
            return Err(misses.pop().unwrap_or(Miss::broken(name, "no goroutine dump found")));
        };
        for miss in misses {
            all.warnings.push(Warning::unreadable(miss.name, miss.cause));
        }
        Ok(all)
    }

    /// Like `stream` for a file, whose members a zip reader can seek to.
    pub fn file(&mut self, name: &str, mut file: impl Read + Seek, emit: Emit<'_>) {
        self.visit(name, emit, |walk, emit| {
            let head = head_of(&mut file)?;
            if kind(&head) == Some(Kind::Zip)
                && walk.unpacker.max_nesting > 0
                && file.rewind().is_ok()
            {
                return walk.zip(name, BufReader::new(file), 1, emit);
            }
            walk.stream(name, &mut Cursor::new(head).chain(file), 0, emit)
        });
    }

    fn visit(
        &mut self,
        name: &str,
        emit: Emit<'_>,
        start: impl FnOnce(&mut Walk<'_>, Emit<'_>) -> io::Result<()>,
    ) {
        let (limits, dumps) = (self.limits, self.dumps.clone().unwrap_or_default());
        let budget = Cell::new(Some(limits.expanded_size));
        let (mut has_emitted, mut held, mut over) = (false, 0, None);
        let outcome = start(&mut Walk { unpacker: self, budget: &budget }, &mut |result| {
            has_emitted = true;
            match result {
                _ if over.is_some() => {}
                Ok(it) => {
                    let skipped: u64 = it.dumps.iter().map(Dump::skipped_after).sum();
                    let count =
                        (it.dumps.len() + it.asides.len() + it.races.len()) as u64 + skipped;
                    held += it.held_size();
                    if dumps.fetch_add(count, Ordering::Relaxed) + count > limits.dumps {
                        over = Some(Miss::over(name, Limit::Dumps, limits.dumps));
                    } else if held > limits.held_size {
                        over = Some(Miss::over(name, Limit::HeldSize, limits.held_size));
                    } else {
                        emit(Ok(it));
                    }
                }
                Err(miss) if miss.kind == MissKind::OverLimit => over = Some(miss),
                Err(miss) => emit(Err(miss)),
            }
            if over.is_some() {
                budget.set(None);
            }
        });
        if let Some(miss) = over {
            return emit(Err(miss));
        }
        match outcome {
            _ if budget.get().is_none() => {
                emit(Err(Miss::over(name, Limit::ExpandedSize, limits.expanded_size)));
            }
            Err(error) => emit(Err(Miss::broken(name, plain(&error)))),
            Ok(()) if !has_emitted => emit(Err(Miss::new(
                MissKind::OtherText,
                name,
                "no member of the archive holds a goroutine dump",
            ))),
            Ok(()) => {}
        }
    }
}

fn head_of(input: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(HEAD_BYTES as usize);
    input.take(HEAD_BYTES).read_to_end(&mut head).map(|_| head)
}

/// The way down through one source.
struct Walk<'a> {
    unpacker: &'a mut Unpacker,
    /// What all its layers together may still expand to. `None` once they have passed that.
    budget: &'a Cell<Option<u64>>,
}

impl Walk<'_> {
    fn stream(
        &mut self,
        name: &str,
        input: &mut dyn Read,
        depth: u32,
        emit: Emit<'_>,
    ) -> io::Result<()> {
        let head = head_of(input)?;
        let (kind, executable) = (kind(&head), Executable::of(&head));
        let mut whole = Cursor::new(head).chain(input);
        if let Some(executable) = executable {
            emit(Err(executable.refusal(name, &mut whole)?));
            return Ok(());
        }
        let Some(kind) = kind else {
            let result = self.unpacker.reader.read(name, whole);
            if self.budget.get().is_some() {
                emit(result.map_err(|error| Miss::of(name, &error)));
            }
            return Ok(());
        };
        if depth >= self.unpacker.max_nesting.min(MAX_NESTING) {
            let cause = match depth {
                MAX_NESTING => format!("over {depth} nested archives, which is the most"),
                _ => format!(
                    "over the limit of {depth} nested archives; --max-archive-nesting raises it"
                ),
            };
            emit(Err(Miss::new(MissKind::OverLimit, name, cause)));
            return Ok(());
        }

        let buffered = |input| BufReader::with_capacity(BUFFER_BYTES, input);
        match kind {
            Kind::Gzip => self.expanded(name, Inflated::new(whole, u64::MAX), depth + 1, emit),
            Kind::Bzip2 => self.expanded(
                name,
                bzip2::bufread::MultiBzDecoder::new(buffered(whole)),
                depth + 1,
                emit,
            ),
            Kind::Zstd => self.expanded(name, ZstdFrames::new(buffered(whole)), depth + 1, emit),
            Kind::Tar => self.tar(name, &mut whole, depth + 1, emit),
            Kind::Zip => {
                let mut bytes = Vec::new();
                if whole.take(MAX_INNER_ZIP_BYTES).read_to_end(&mut bytes)? as u64
                    == MAX_INNER_ZIP_BYTES
                {
                    return Err(io::Error::other(
                        "a zip file of over 1 GiB must be given as a file of its own",
                    ));
                }
                self.zip(name, Cursor::new(bytes), depth + 1, emit)
            }
            Kind::Unsupported(format) => {
                Err(io::Error::other(format!("gdump cannot read {format}; unpack it first")))
            }
        }
    }

    fn expanded(
        &mut self,
        name: &str,
        inner: impl Read,
        depth: u32,
        emit: Emit<'_>,
    ) -> io::Result<()> {
        self.stream(name, &mut Budgeted { inner, budget: self.budget }, depth, emit)
    }
}

struct Budgeted<'a, R> {
    inner: R,
    budget: &'a Cell<Option<u64>>,
}

impl<R: Read> Read for Budgeted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.budget.set(self.budget.get().and_then(|left| left.checked_sub(count as u64)));
        self.budget.get().map(|_| count).ok_or_else(|| io::Error::other("too large"))
    }
}
