//! The heading above a dump that the process printed as it died.

use serde::{Deserialize, Serialize};

/// Why a process printed its goroutines and exited.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Crash {
    /// What kind of ending it was.
    pub kind: CrashKind,
    /// The first line, such as `panic: assignment to entry in nil map`.
    pub message: String,
    /// The lines after it: later panics, the signal, the running tests.
    pub details: Vec<String>,
}

/// The kinds of [`Crash`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum CrashKind {
    /// A panic that nothing recovered.
    Panic,
    /// A fatal error of the runtime.
    Fatal,
    /// The runtime found every goroutine asleep, or every one of a synctest bubble.
    Deadlock,
    /// `go test` ran out of time.
    TestTimeout,
    /// A fault such as `SIGSEGV`, or `SIGABRT`.
    Signal,
    /// `SIGQUIT`: somebody asked for the dump, so this is no fault.
    Quit,
    /// A value from a later release, in a report that was read.
    #[serde(other)]
    Other,
}

impl Crash {
    /// Whether it is a SIGABRT that another process sent, as `kill -ABRT` and watchdogs do.
    pub fn was_sent(&self) -> bool {
        // `SI_USER`. A program's own `abort` has the code of `tgkill`, which is negative.
        // Some systems give an abort in C the same code, but Go then says that it was in cgo.
        self.message.starts_with("SIGABRT")
            && !self.details.iter().any(|line| line.contains("during cgo execution"))
            && self.details.iter().any(|line| line.split(' ').any(|word| word == "sigcode=0"))
    }

    /// Whether a deferred function recovered the panic and then panicked itself.
    pub(crate) fn was_raised_again(&self) -> bool {
        self.details.iter().chain([&self.message]).any(|line| line.contains(" [recovered"))
    }
}
