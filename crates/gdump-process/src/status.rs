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

impl Status {
    /// `None` for a `g` that is not in use.
    pub fn of(number: u32) -> Option<Self> {
        const BEING_SCANNED: u32 = 0x1000;
        match number & !BEING_SCANNED {
            1 | 9 => Some(Self::Runnable),
            2 | 8 => Some(Self::Running),
            3 => Some(Self::Syscall),
            4 => Some(Self::Waiting),
            10 => Some(Self::Leaked),
            _ => None,
        }
    }
}
