//! Writes a file whole or not at all.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::input::process::removed_on_interrupt;

pub const PARTIAL_PREFIX: &str = ".gdump-partial-";
/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Whether this is a file that a gdump is still writing.
pub fn is_partial(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(PARTIAL_PREFIX.as_bytes())
}

/// Fails if `write` would, and changes nothing.
pub(super) fn check(path: &Path) -> io::Result<()> {
    if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
        return Err(io::Error::other("this is a folder; name a file in it"));
    }
    if is_stream(path) {
        return Ok(());
    }
    // A rename would replace even a file that is read-only.
    match File::options().write(true).open(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => tempfile::tempfile_in(folder_of(&behind_links(path))?).map(drop),
    }
}

pub(super) fn write(
    path: &Path,
    render: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    if is_stream(path) {
        return render(&mut File::create(path)?);
    }
    let path = behind_links(path);
    let folder = folder_of(&path)?;
    // Made so, it has the permissions of any new file, where tempfile's own are private.
    let mut file = removed_on_interrupt(|| {
        tempfile::Builder::new()
            .prefix(PARTIAL_PREFIX)
            .make_in(folder, |path| File::create_new(path))
    })?;
    if let Ok(earlier) = path.metadata() {
        file.as_file().set_permissions(earlier.permissions())?;
    }
    render(file.as_file_mut())?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}

/// Whether this is a device, a pipe or the like of `/dev/stdout`, which a rename must not replace.
pub(super) fn is_stream(path: &Path) -> bool {
    let Ok(metadata) = path.metadata() else { return false };
    if !metadata.is_file() {
        return true;
    }
    let Ok(file) = Handle::from_path(path) else { return false };
    [Handle::stdout(), Handle::stderr()].into_iter().flatten().any(|stream| stream == file)
}

/// The file that a link leads to. `canonicalize` would need it to exist.
pub(super) fn behind_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = path.read_link() else { break };
        path = path.with_file_name("").join(target);
    }
    path
}

fn folder_of(path: &Path) -> io::Result<&Path> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let folder = folder.unwrap_or(Path::new("."));
    if !folder.is_dir() {
        return Err(io::Error::other(format!("there is no folder {}", folder.display())));
    }
    Ok(folder)
}
