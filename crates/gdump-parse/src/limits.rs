//! Bounds on what an input may make the reader do.

use std::fmt;

/// Bounds on an input, set well above real use. Passing one is a [`ReadError::OverLimit`](crate::ReadError::OverLimit).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes that a compressed input may expand to.
    pub expanded_size: u64,
    /// Layers of prefixes, escapes and gzip around a dump.
    pub escape_nesting: u64,
    /// Bytes in one function name or path.
    pub token_length: u64,
    /// Frames in one stack. Go prints at most 100, and 1,024 in a profile.
    pub stack_frames: u64,
    /// Dumps, logged stacks and race reports that are kept of one input.
    pub dumps: u64,
    /// Bytes of memory for what is kept of one input, as [`Contents::held_size`] estimates them.
    /// A protobuf profile may be a quarter as long.
    ///
    /// [`Contents::held_size`]: crate::Contents::held_size
    pub held_size: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            expanded_size: 64 << 30,
            escape_nesting: 8,
            token_length: 64 << 10,
            stack_frames: 16_384,
            dumps: 250_000,
            held_size: 1 << 30,
        }
    }
}

/// Names one field of [`Limits`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// [`Limits::expanded_size`].
    ExpandedSize,
    /// [`Limits::escape_nesting`].
    EscapeNesting,
    /// [`Limits::token_length`].
    TokenLength,
    /// [`Limits::stack_frames`].
    StackFrames,
    /// [`Limits::dumps`].
    Dumps,
    /// [`Limits::held_size`].
    HeldSize,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ExpandedSize => "bytes after decompression",
            Self::EscapeNesting => "layers of wrapping",
            Self::TokenLength => "bytes in one name",
            Self::StackFrames => "frames in one stack",
            Self::Dumps => "dumps",
            Self::HeldSize => "bytes held in memory",
        })
    }
}
