//! Reads the files that the options of a request name.

use std::path::Path;

use super::HttpError;
use crate::failure::plain;

pub(super) fn unusable(path: &Path, cause: &str) -> HttpError {
    HttpError::Setup(format!("{}: {cause}", path.display()))
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>, HttpError> {
    std::fs::read(path).map_err(|error| unusable(path, &plain(&error)))
}
