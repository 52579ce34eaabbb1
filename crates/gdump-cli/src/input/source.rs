//! The places that inputs come from.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::Remote;
use crate::args::ReadArgs;
use crate::failure::{Failure, plain};
use crate::{output, secrets};

const MISTYPED_URL: &str = "neither a file nor a URL of the form http(s)://HOST:PORT[/PATH]; it is not shown, since it may hold a secret";

#[derive(Debug)]
pub enum Source {
    Stdin,
    Remote(Box<Remote>),
    File {
        path: PathBuf,
        /// A file that was only found in a folder need not hold a dump.
        is_named: bool,
    },
    /// A mistyped URL, or a part of a folder that could not be listed.
    Unusable {
        name: String,
        cause: String,
    },
}

impl Source {
    /// What the arguments name and then `more`, or standard input if that is nothing.
    pub(super) fn all(
        inputs: &[PathBuf],
        more: Vec<Remote>,
        args: &ReadArgs,
    ) -> Result<Vec<Self>, Failure> {
        if inputs.is_empty() && more.is_empty() {
            return if std::io::stdin().is_terminal() {
                Err(Failure::NoInput)
            } else {
                Ok(vec![Self::Stdin])
            };
        }
        let mut sources = Vec::new();
        for (index, input) in inputs.iter().enumerate() {
            match Remote::named(input, args)? {
                Some(remote) => sources.push(Self::Remote(Box::new(remote))),
                None if input == Path::new("-") => sources.push(Self::Stdin),
                None if input.is_dir() => sources.extend(Self::in_folder(input)),
                None if secrets::is_suspect(input.as_os_str()) => sources.push(Self::Unusable {
                    name: format!("input {}", index + 1),
                    cause: MISTYPED_URL.into(),
                }),
                None => sources.push(Self::File { path: input.clone(), is_named: true }),
            }
        }
        sources.extend(more.into_iter().map(Box::new).map(Self::Remote));
        Ok(sources)
    }

    /// The files under a folder, with `dump9` before `dump10`.
    fn in_folder(folder: &Path) -> impl Iterator<Item = Self> {
        let walk = WalkDir::new(folder).sort_by(|a, b| {
            natord::compare(&a.file_name().to_string_lossy(), &b.file_name().to_string_lossy())
        });
        walk.into_iter().filter_map(|entry| match entry {
            Ok(entry) if output::is_partial(entry.file_name()) => None,
            Ok(entry) => Self::found(entry),
            Err(error) => Some(Self::Unusable {
                name: error.path().map(|path| path.display().to_string()).unwrap_or_default(),
                cause: error.io_error().map_or_else(|| error.to_string(), plain),
            }),
        })
    }

    /// What a folder holds, if it is a file or a link that should have led to one.
    fn found(entry: DirEntry) -> Option<Self> {
        match entry.path().metadata() {
            // The files of `/proc` claim to be empty, and some never end.
            Ok(file) if !file.is_file() || file.len() == 0 => None,
            Err(error) if entry.path_is_symlink() => Some(Self::Unusable {
                name: entry.path().display().to_string(),
                cause: format!("the link cannot be followed: {}", plain(&error)),
            }),
            _ => Some(Self::File { path: entry.into_path(), is_named: false }),
        }
    }

    /// The path of a file, or `Some(None)` for standard input.
    pub(super) fn local_file(&self) -> Option<Option<&Path>> {
        match self {
            Self::Stdin => Some(None),
            Self::File { path, .. } => Some(Some(path)),
            Self::Remote(_) | Self::Unusable { .. } => None,
        }
    }

    /// An argument as it can be shown: a URL without its credentials.
    pub(super) fn display_name(input: &Path, args: &ReadArgs) -> String {
        match Remote::named(input, args) {
            Ok(Some(remote)) => remote.to_string(),
            Ok(None) => input.display().to_string(),
            Err(_) => "a URL".into(),
        }
    }
}
