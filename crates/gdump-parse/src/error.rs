//! Why an input gave no result at all. Lesser trouble is a [`Warning`](crate::Warning).

use crate::{Limit, Limits, Position};

/// Why nothing could be read from an input.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The input failed, or its compression is corrupt, before any goroutine was read.
    #[error("{source}")]
    #[non_exhaustive]
    Io {
        /// The failure.
        source: std::io::Error,
        /// How far reading got.
        position: Position,
    },
    /// The input has no bytes.
    #[error("the input is empty")]
    Empty,
    /// The input holds neither goroutines nor a race report.
    #[error("no goroutine dump found{}", near_miss.as_ref().map(|m| format!(" ({m})")).unwrap_or_default())]
    #[non_exhaustive]
    NoDump {
        /// What was found instead, if it came close.
        near_miss: Option<String>,
        /// The end of the input.
        position: Position,
    },
    /// The input starts like a protobuf profile but is cut or corrupt.
    #[error("the protobuf profile is cut or corrupt ({reason})")]
    #[non_exhaustive]
    CorruptProfile {
        /// What the decoder objected to.
        reason: String,
        /// The end of the input.
        position: Position,
    },
    /// The input goes past one of the [`Limits`].
    #[error("{position}: over the limit of {value} {limit}")]
    #[non_exhaustive]
    OverLimit {
        /// Which limit.
        limit: Limit,
        /// Its value.
        value: u64,
        /// Where it was passed.
        position: Position,
    },
}

impl ReadError {
    /// Where in the input the error arose.
    pub fn position(&self) -> Position {
        match self {
            Self::Empty => Position::START,
            Self::Io { position, .. }
            | Self::NoDump { position, .. }
            | Self::CorruptProfile { position, .. }
            | Self::OverLimit { position, .. } => *position,
        }
    }
}

impl Limits {
    pub(crate) fn exceeded(&self, limit: Limit, position: Position) -> ReadError {
        let value = match limit {
            Limit::ExpandedSize => self.expanded_size,
            Limit::EscapeNesting => self.escape_nesting,
            Limit::TokenLength => self.token_length,
            Limit::StackFrames => self.stack_frames,
            Limit::Dumps => self.dumps,
            Limit::HeldSize => self.held_size,
        };
        ReadError::OverLimit { limit, value, position }
    }
}
