//! Where an executable lies in memory.

use std::fs::File;
use std::ops::Range;
use std::path::Path;

use object::elf::{EM_AARCH64, EM_X86_64, FileHeader64, PF_W, PT_LOAD, ProgramHeader64};
use object::read::elf::{FileHeader, ProgramHeader};
use object::{FileKind, LittleEndian, ReadCache};

use crate::Error;
use crate::memory::words;
use crate::processor::Processor;

const AT_ENTRY: u64 = 9;

/// A part of a file that is mapped into memory.
#[derive(Debug, Clone)]
pub(crate) struct Segment {
    pub addresses: Range<u64>,
    /// The part of the file that its first addresses show.
    pub bytes: Range<u64>,
    pub is_writable: bool,
}

/// The header of an ELF file, and its processor.
pub(crate) fn header(
    file: &ReadCache<File>,
    other: Error,
) -> Result<(&FileHeader64<LittleEndian>, Processor), Error> {
    match (FileKind::parse(file), FileHeader64::<LittleEndian>::parse(file)) {
        (_, Ok(it)) if it.e_machine(LittleEndian) == EM_X86_64 => Ok((it, Processor::Amd64)),
        (_, Ok(it)) if it.e_machine(LittleEndian) == EM_AARCH64 => Ok((it, Processor::Arm64)),
        (Ok(FileKind::Elf32 | FileKind::Elf64), _) => Err(Error::OtherProcessor),
        _ => Err(other),
    }
}

/// What is loaded of a file, with `bias` added to its addresses.
pub(crate) fn segments(headers: &[ProgramHeader64<LittleEndian>], bias: u64) -> Vec<Segment> {
    let segment = |it: &ProgramHeader64<LittleEndian>| {
        let (start, (offset, size)) =
            (it.p_vaddr(LittleEndian).wrapping_add(bias), it.file_range(LittleEndian));
        Segment {
            addresses: start..start.saturating_add(it.p_memsz(LittleEndian)),
            bytes: offset..offset.saturating_add(size),
            is_writable: it.p_flags(LittleEndian).contains(PF_W),
        }
    };
    let mut segments: Vec<Segment> =
        headers.iter().filter(|it| it.p_type(LittleEndian) == PT_LOAD).map(segment).collect();
    segments.sort_by_key(|it| it.addresses.start);
    segments
}

/// The address at which a process began, from its auxiliary vector.
pub(crate) fn entry_in(auxv: &[u8]) -> Option<u64> {
    let words: Vec<u64> = words(auxv).collect();
    words.as_chunks().0.iter().find(|[key, _]| *key == AT_ENTRY).map(|[_, value]| *value)
}

/// The segments of an executable, moved so that it begins at `entry`.
pub(crate) fn of_executable(file: File, entry: u64) -> Result<(Vec<Segment>, File), Error> {
    let file = ReadCache::new(file);
    let (header, _) = header(&file, Error::NotGo)?;
    let headers = header.program_headers(LittleEndian, &file).map_err(|_| Error::NotGo)?;
    let segments = segments(headers, entry.wrapping_sub(header.e_entry(LittleEndian)));
    Ok((segments, file.into_inner()))
}

pub(crate) fn open(path: &Path) -> Result<File, Error> {
    File::open(path).map_err(|error| Error::Io(path.to_owned(), error))
}
