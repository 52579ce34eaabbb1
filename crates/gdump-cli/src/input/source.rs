//! The places that inputs come from.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::http::Url;
use super::samples;
use crate::failure::{Failure, plain};

#[derive(Debug)]
pub enum Source {
    Stdin,
    Url(Url),
    File {
        path: PathBuf,
        /// A file that was only found in a folder need not hold a dump.
        is_named: bool,
    },
    /// A part of a folder that could not be listed.
    Unlisted {
        name: String,
        cause: String,
    },
}

fn as_url(input: &Path) -> Option<&str> {
    input.to_str().filter(|text| Url::is_one(text))
}

/// The `HOST:PORT` of what is probably a URL that lacks its scheme.
fn as_address(input: &Path) -> Option<&str> {
    let authority = input.to_str()?.split('/').next()?;
    let address = authority.rsplit('@').next()?;
    (address.rsplit_once(':')?.1.parse::<u16>().is_ok() && !input.exists()).then_some(address)
}

impl Source {
    pub(super) fn all(inputs: &[PathBuf]) -> Result<Vec<Self>, Failure> {
        if inputs.is_empty() {
            return if std::io::stdin().is_terminal() {
                Err(Failure::NoInput)
            } else {
                Ok(vec![Self::Stdin])
            };
        }
        let mut sources = Vec::new();
        for input in inputs {
            if let Some(address) = as_address(input) {
                return Err(Failure::about(
                    address,
                    "there is no such file; a URL starts with http:// or https://",
                ));
            }
            match as_url(input) {
                Some(url) => sources.push(Self::Url(Url::parse(url)?)),
                None if input == Path::new("-") => sources.push(Self::Stdin),
                None if input.is_dir() => sources.extend(Self::in_folder(input)),
                None => sources.push(Self::File { path: input.clone(), is_named: true }),
            }
        }
        Ok(sources)
    }

    /// The files under a folder, with `dump9` before `dump10`.
    fn in_folder(folder: &Path) -> impl Iterator<Item = Self> {
        let walk = WalkDir::new(folder).sort_by(|a, b| {
            natord::compare(&a.file_name().to_string_lossy(), &b.file_name().to_string_lossy())
        });
        walk.into_iter().filter_map(|entry| match entry {
            Ok(entry) if samples::is_partial(entry.file_name()) => None,
            Ok(entry) => (entry.file_type().is_file() || entry.path().is_file())
                .then(|| Self::File { path: entry.into_path(), is_named: false }),
            Err(error) => Some(Self::Unlisted {
                name: error.path().map(|path| path.display().to_string()).unwrap_or_default(),
                cause: error.io_error().map_or_else(|| error.to_string(), plain),
            }),
        })
    }

    /// The path of a file, or `Some(None)` for standard input.
    pub(super) fn local_file(&self) -> Option<Option<&Path>> {
        match self {
            Self::Stdin => Some(None),
            Self::File { path, .. } => Some(Some(path)),
            Self::Url(_) | Self::Unlisted { .. } => None,
        }
    }

    /// An argument as it can be shown: a URL without its credentials.
    pub(super) fn display_name(input: &Path) -> String {
        match as_url(input) {
            Some(url) => Url::parse(url).map_or_else(|_| "a URL".into(), |url| url.to_string()),
            None => input.display().to_string(),
        }
    }
}
