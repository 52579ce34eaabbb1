//! Trouble that leaves a partial result.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A place in an input, after decompression.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Position {
    /// The line, counted from 1.
    pub line: u64,
    /// Bytes from the start. Inside escaped or coloured text it can be somewhat too low.
    pub byte: u64,
}

impl Position {
    pub(crate) const START: Self = Self { line: 1, byte: 0 };

    pub(crate) fn after(self, text: &[u8]) -> Self {
        let lines = bytecount::count(text, b'\n') as u64;
        Self { line: self.line + lines, byte: self.byte + text.len() as u64 }
    }

    pub(crate) fn advanced(self, bytes: usize) -> Self {
        Self { byte: self.byte + bytes as u64, ..self }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // In a flattened input the line number alone says nothing.
            Self { line: 1, byte: 1.. } => write!(f, "line 1, byte {}", self.byte),
            _ => write!(f, "line {}", self.line),
        }
    }
}

/// Something in an input that was cut, damaged or unreadable.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Warning {
    /// What kind of trouble it is.
    pub kind: WarningKind,
    /// The name of the input.
    pub source: String,
    /// Where it first occurs.
    pub position: Option<Position>,
    /// What happened and what is missing.
    pub message: String,
}

/// The kinds of [`Warning`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum WarningKind {
    /// The dump ends early, so later goroutines are missing.
    Cut,
    /// Goroutines were kept although some of their lines are broken.
    Damaged,
    /// Lines that look like part of a dump belong to no goroutine.
    Unread,
    /// An input failed, wholly or midway.
    Unreadable,
    /// A value from a later release, in a report that was read.
    #[serde(other)]
    Other,
}

impl Warning {
    /// A warning that an input failed, wholly or in part, at no known position.
    pub fn unreadable(source: impl Into<String>, cause: impl fmt::Display) -> Self {
        let (source, message) = (source.into(), cause.to_string());
        Self { kind: WarningKind::Unreadable, source, position: None, message }
    }

    pub(crate) fn at(kind: WarningKind, source: &str, position: Position, message: String) -> Self {
        Self { kind, source: source.to_owned(), position: Some(position), message }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.position {
            Some(position) => write!(f, "{}, {position}: {}", self.source, self.message),
            None => write!(f, "{}: {}", self.source, self.message),
        }
    }
}
