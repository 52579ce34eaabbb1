//! The members of tar and zip files.

use std::collections::HashSet;
use std::io::{self, Read, Seek};

use gdump::Contents;

use super::{Budgeted, Emit, Walk};
use crate::failure::plain;
use crate::input::Miss;

/// A tar file ends with blocks of zeros, and the padding of a member is shorter than one.
const TAR_BLOCK_BYTES: usize = 512;
const SPARSE: &str = "a sparse member cannot be read whole; unpack it, and name the file";

impl Walk<'_> {
    /// Reads to the end of the input, so that the compression around it verifies its checksum.
    pub(super) fn tar(
        &mut self,
        name: &str,
        input: &mut dyn Read,
        depth: u32,
        emit: Emit<'_>,
    ) -> io::Result<()> {
        let mut archive = tar::Archive::new(TrailingZeros { inner: input, count: 0 });
        archive.set_ignore_zeros(true);
        let mut with_dumps = HashSet::new();
        let budget = self.budget;
        for entry in archive.entries()?.take_while(|_| budget.get().is_some()) {
            let mut entry = entry.map_err(|error| damaged("tar", plain(&error)))?;
            let name = format!("{name}!{}", String::from_utf8_lossy(&entry.path_bytes()));
            let kind = entry.header().entry_type();
            let is_file = kind.is_file() || kind.is_contiguous();
            if kind.is_gnu_sparse() || (is_file && is_pax_sparse(&mut entry)) {
                emit(Err(Miss::broken(&name, SPARSE)));
            }
            if is_file
                && self.member(&name, Ok(entry), depth, emit)
                && !with_dumps.insert(name.clone())
            {
                emit(Err(Miss::broken(
                    &name,
                    "an earlier member has the same name; both were read",
                )));
            }
        }
        if archive.into_inner().count < TAR_BLOCK_BYTES {
            return Err(damaged("tar", "its end mark is missing"));
        }
        Ok(())
    }

    pub(super) fn zip(
        &mut self,
        name: &str,
        input: impl Read + Seek,
        depth: u32,
        emit: Emit<'_>,
    ) -> io::Result<()> {
        let mut archive = zip::ZipArchive::new(input).map_err(|error| damaged("zip", error))?;
        let budget = self.budget;
        for index in (0..archive.len()).take_while(|_| budget.get().is_some()) {
            let member =
                archive.name_for_index(index).and_then(Result::ok).unwrap_or_default().into_owned();
            let input = archive
                .by_index(index)
                .map(|inner| Budgeted { inner, budget })
                .map_err(io::Error::from);
            self.member(&format!("{name}!{member}"), input, depth, emit);
        }
        if archive.has_duplicate_names() {
            return Err(io::Error::other(
                "some members have the same name, and only the last of each name was read",
            ));
        }
        Ok(())
    }

    /// Reads one member, and says whether it held anything. Most of a bundle is other files, so
    /// one with no dump is passed over.
    fn member(
        &mut self,
        name: &str,
        input: io::Result<impl Read>,
        depth: u32,
        emit: Emit<'_>,
    ) -> bool {
        let mut has_contents = false;
        let mut unless_other_text = |result: Result<Contents, Miss>| {
            has_contents |= result.is_ok();
            if !result.as_ref().is_err_and(Miss::is_other_text) {
                emit(result);
            }
        };
        let outcome = input
            .and_then(|mut input| self.stream(name, &mut input, depth, &mut unless_other_text));
        if let Err(error) = outcome
            && self.budget.get().is_some()
        {
            emit(Err(Miss::broken(name, plain(&error))));
        }
        has_contents
    }
}

fn damaged(format: &str, cause: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("the {format} file is cut or damaged ({cause})"))
}

fn is_pax_sparse(entry: &mut tar::Entry<'_, impl Read>) -> bool {
    let Ok(Some(extensions)) = entry.pax_extensions() else { return false };
    extensions.flatten().any(|extension| extension.key_bytes().starts_with(b"GNU.sparse."))
}

/// Counts the zeros at the end of what has been read.
struct TrailingZeros<R> {
    inner: R,
    count: usize,
}

impl<R: Read> Read for TrailingZeros<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        let zeros = buffer[..length].iter().rev().take_while(|&&byte| byte == 0).count();
        self.count = if zeros == length { self.count.saturating_add(zeros) } else { zeros };
        Ok(length)
    }
}
