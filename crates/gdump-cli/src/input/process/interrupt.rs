//! What Ctrl-C, SIGTERM and SIGHUP do once gdump has something to tidy up.

use std::io;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};

use crossbeam_channel::{Receiver, Sender, bounded};
use tempfile::NamedTempFile;

use super::{family, lock};
use crate::failure::Failure;

/// What a shell reports for a command that Ctrl-C ended.
pub const INTERRUPTED_STATUS: u8 = 130;

static CATCHER: OnceLock<Sender<()>> = OnceLock::new();
static PARTIAL_FILES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Makes an interrupt a message instead of gdump's end. The caller must then call `end_all`.
pub fn catch_interrupt() -> Result<Receiver<()>, Failure> {
    let (interrupt, interrupted) = bounded(1);
    CATCHER.get_or_init(|| interrupt);
    install_handler().map_err(|error| Failure::about("Ctrl-C", error))?;
    Ok(interrupted)
}

/// Makes a temporary file that an interrupt does not leave behind.
pub fn removed_on_interrupt(
    create: impl FnOnce() -> io::Result<NamedTempFile>,
) -> io::Result<NamedTempFile> {
    install_handler().map_err(io::Error::other)?;
    let mut files = lock(&PARTIAL_FILES);
    create().inspect(|file| files.push(file.path().to_owned()))
}

pub(super) fn install_handler() -> Result<(), String> {
    static OUTCOME: OnceLock<Result<(), String>> = OnceLock::new();
    OUTCOME.get_or_init(|| ctrlc::set_handler(handle).map_err(|error| error.to_string())).clone()
}

fn handle() {
    match CATCHER.get() {
        Some(catcher) => catcher.try_send(()).unwrap_or(()),
        None => {
            // The lock is kept, so that no other file is begun.
            let files = lock(&PARTIAL_FILES);
            for path in files.iter() {
                let _ = std::fs::remove_file(path);
            }
            family::end_all_and_exit(INTERRUPTED_STATUS.into());
        }
    }
}
