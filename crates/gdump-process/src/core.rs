//! A core file and its executable, as memory.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use object::elf::{ET_CORE, NT_AUXV, NT_FILE, NT_FPREGSET, NT_PRSTATUS};
use object::read::elf::{FileHeader, ProgramHeader};
use object::{LittleEndian, ReadCache};

use crate::Error;
use crate::image::{self, Segment};
use crate::memory::{Memory, word, words};
use crate::target::{Files, SystemCall, Target, Thread};

/// Where the registers begin in the kernel's `elf_prstatus`.
const REGISTERS_IN_STATUS: usize = 112;
/// A core keeps the first page of the executable, which has its headers and its build id.
const PAGE: usize = 4096;

/// Whether a file that begins with these bytes is a core in ELF.
pub fn is_core(head: &[u8]) -> bool {
    head.starts_with(b"\x7fELF") && matches!(head.get(16..18), Some([4, 0] | [0, 4]))
}

/// The memory that one file shows.
struct Mapped {
    file: Mutex<File>,
    /// Ascending.
    segments: Vec<Segment>,
}

struct Core {
    core: Mapped,
    executable: Mapped,
}

struct Calls(Vec<SystemCall>);

impl Files for Calls {
    fn system_calls(&self) -> &[SystemCall] {
        &self.0
    }
}

#[derive(Default)]
struct Notes {
    threads: Vec<Thread>,
    entry: u64,
    files: Vec<u8>,
}

pub(crate) fn open(path: &Path, executable: Option<&Path>) -> Result<Target, Error> {
    let file = image::open(path)?;
    let length = file.metadata().map_or(0, |it| it.len());
    let file = ReadCache::new(file);
    let (header, processor) = image::header(&file, Error::NotACore)?;
    if header.e_type(LittleEndian) != ET_CORE {
        return Err(Error::NotACore);
    }
    let headers = header.program_headers(LittleEndian, &file).map_err(|_| Error::CutCore)?;
    let segments = image::segments(headers, 0);
    if segments.iter().any(|it| !it.bytes.is_empty() && it.bytes.end > length) {
        return Err(Error::CutCore);
    }
    let mut notes = Notes::default();
    for header in headers {
        let Some(mut all) = header.notes(LittleEndian, &file).map_err(|_| Error::CutCore)? else {
            continue;
        };
        while let Some(note) = all.next().map_err(|_| Error::CutCore)? {
            match note.n_type(LittleEndian) {
                _ if note.name() != b"CORE" => {}
                NT_PRSTATUS => {
                    let registers = note.desc().get(REGISTERS_IN_STATUS..).unwrap_or_default();
                    notes.threads.extend(Thread::new(processor, &Vec::from_iter(words(registers))));
                }
                NT_FPREGSET => notes
                    .threads
                    .last_mut()
                    .into_iter()
                    .for_each(|it| it.registers.extend(words(note.desc()))),
                NT_AUXV => notes.entry = image::entry_in(note.desc()).unwrap_or(0),
                NT_FILE => notes.files = note.desc().to_vec(),
                _ => {}
            }
        }
    }
    let core = Mapped { file: Mutex::new(file.into_inner()), segments };
    let executable = find_executable(path, executable, &core, &notes)?;
    let segments = executable.segments.clone();
    let mut calls = Vec::from_iter(notes.threads.iter().filter_map(|it| it.call));
    calls.sort_by_key(|it| it.sp);
    let (memory, threads) = (Box::new(Core { core, executable }), Some(notes.threads));
    Ok(Target { memory, processor, segments, threads, now: None, files: Box::new(Calls(calls)) })
}

fn find_executable(
    path: &Path,
    named: Option<&Path>,
    core: &Mapped,
    notes: &Notes,
) -> Result<Mapped, Error> {
    let fitting = |path: &Path| {
        let wrong = || Error::WrongExecutable(path.to_owned());
        let (segments, file) =
            image::of_executable(image::open(path)?, notes.entry).map_err(|_| wrong())?;
        let executable = Mapped { file: Mutex::new(file), segments };
        let is_same = |segment: &Segment| {
            let (mut its, mut ours, start) = ([0; PAGE], [0; PAGE], segment.addresses.start);
            let length = executable.read_some(start, &mut its);
            (length > 0 && core.read_some(start, &mut ours[..length]) == length)
                .then(|| its == ours)
        };
        let mut constant = executable.segments.iter().filter(|it| !it.is_writable);
        // A debugger's breakpoints can change the code, so the first page that the core has decides.
        if constant.find_map(is_same) == Some(true) { Ok(executable) } else { Err(wrong()) }
    };
    if let Some(named) = named {
        return fitting(named);
    }
    let recorded = recorded_path(notes).unwrap_or_else(|| "which it does not name".into());
    let beside = path.with_file_name(recorded.file_name().unwrap_or_default());
    let mut error = Error::NoExecutable(recorded.clone());
    for candidate in [recorded, beside].iter().filter(|it| it.is_file()) {
        match fitting(candidate) {
            Ok(executable) => return Ok(executable),
            Err(wrong) => error = wrong,
        }
    }
    Err(error)
}

/// The file that was mapped where the process began. The note has a count, a page size, three
/// words for each mapping, and then their paths.
fn recorded_path(notes: &Notes) -> Option<PathBuf> {
    let length = usize::try_from(word(&notes.files, 0)).ok()?.checked_mul(24)?;
    let (mappings, paths) = notes.files.get(16..)?.split_at_checked(length)?;
    let index =
        mappings.chunks(24).position(|it| (word(it, 0)..word(it, 8)).contains(&notes.entry))?;
    let path = String::from_utf8_lossy(paths.split(|&byte| byte == 0).nth(index)?);
    Some(path.trim_end_matches(" (deleted)").into())
}

impl Mapped {
    /// Reads up to the end of one segment, and returns how much that was.
    fn read_some(&self, address: u64, into: &mut [u8]) -> usize {
        let after = self.segments.partition_point(|it| it.addresses.start <= address);
        let Some(segment) = after.checked_sub(1).map(|it| &self.segments[it]) else { return 0 };
        let start = segment.bytes.start.saturating_add(address - segment.addresses.start);
        let length = segment.bytes.end.saturating_sub(start).min(into.len() as u64) as usize;
        let Ok(mut file) = self.file.lock() else { return 0 };
        let is_read = length > 0
            && file
                .seek(SeekFrom::Start(start))
                .and_then(|_| file.read_exact(&mut into[..length]))
                .is_ok();
        if is_read { length } else { 0 }
    }
}

impl Memory for Core {
    fn read(&self, mut address: u64, mut into: &mut [u8]) -> bool {
        while !into.is_empty() {
            let length = match self.core.read_some(address, into) {
                // What was never changed is left out of a core.
                0 => self.executable.read_some(address, into),
                length => length,
            };
            if length == 0 {
                return false;
            }
            (address, into) = (address.wrapping_add(length as u64), &mut into[length..]);
        }
        true
    }
}
