//! Whether a goroutine runs.

/// The states of a `g`. The runtime's assembly and debuggers depend on their numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    Runnable,
    Running,
    Syscall,
    Waiting,
    /// Waiting, and marked by the runtime's own leak profile.
    Leaked,
}
