//! Why a command could not do its work, and how trouble reaches standard error.

use std::io::Write;

use gdump_report::text::printable;

use crate::{name, secrets};

pub const HOW_TO_TAKE_A_DUMP: &str =
    "To take a dump from a pprof server: gdump summarize http://HOST:PORT";

/// Ends the command with exit status 2.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Message(String),
    /// There is nothing to read, and nobody is about to pipe anything in.
    #[error("no input: name a file, a folder or a URL, or pipe a dump in")]
    NoInput,
}

impl Failure {
    /// `subject: cause`.
    pub fn about(subject: impl std::fmt::Display, cause: impl std::fmt::Display) -> Self {
        Self::Message(format!("{subject}: {cause}"))
    }

    pub fn report(&self) {
        say(&self.to_string());
        if matches!(self, Self::NoInput) {
            let _ = write!(std::io::stderr(), "\n{}", crate::args::Cli::as_typed().render_help());
        }
    }
}

/// Writes one line to standard error. If that is closed, there is nobody to tell.
pub fn say(message: &str) {
    let _ = writeln!(
        std::io::stderr(),
        "gdump: {}",
        printable(&name::as_typed(&secrets::hide(message)))
    );
}

/// An I/O error without its number.
pub fn plain(error: &std::io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().to_owned()
}
