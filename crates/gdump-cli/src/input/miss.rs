//! Why an input gave nothing.

use std::io;

use gdump::{Limit, ReadError};

use crate::failure::{Failure, HOW_TO_TAKE_A_DUMP, plain};

/// Why one file, member or URL gave nothing.
#[derive(Debug)]
pub struct Miss {
    pub name: String,
    pub cause: String,
    pub kind: MissKind,
    /// Whether the cause already says how to get a dump.
    pub has_advice: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MissKind {
    /// It was read well, and merely holds no dump.
    OtherText,
    NoSuchFile,
    /// The other side will not have this request, though one that did before may again.
    Refused,
    /// The options or the environment are wrong, so trying again cannot help.
    Lasting,
    /// There is no process to ask, so nothing was fetched.
    Stopped,
    /// The input is larger than gdump may read. No result stands without it.
    OverLimit,
    Broken,
}

impl Miss {
    pub fn new(kind: MissKind, name: &str, cause: impl ToString) -> Self {
        Self { name: name.to_owned(), cause: cause.to_string(), kind, has_advice: false }
    }

    pub fn broken(name: &str, cause: impl ToString) -> Self {
        Self::new(MissKind::Broken, name, cause)
    }

    pub fn unopened(name: &str, error: &io::Error) -> Self {
        let is_missing = error.kind() == io::ErrorKind::NotFound;
        let kind = if is_missing { MissKind::NoSuchFile } else { MissKind::Broken };
        Self::new(kind, name, plain(error))
    }

    pub fn over(name: &str, limit: Limit, value: u64) -> Self {
        let cause = format!("over the limit of {value} {limit}; {} raises it", flag_of(limit));
        Self::new(MissKind::OverLimit, name, cause)
    }

    pub fn of(name: &str, error: &ReadError) -> Self {
        match error {
            ReadError::Io { source, .. } => Self::broken(name, plain(source)),
            ReadError::OverLimit { limit, .. } => {
                let cause = format!("{error}; {} raises it", flag_of(*limit));
                Self::new(MissKind::OverLimit, name, cause)
            }
            ReadError::Empty | ReadError::NoDump { .. } => {
                Self::new(MissKind::OtherText, name, error)
            }
            _ => Self::broken(name, error),
        }
    }

    pub fn is_other_text(&self) -> bool {
        self.kind == MissKind::OtherText
    }

    pub fn into_failure(mut self) -> Failure {
        if matches!(self.kind, MissKind::OtherText | MissKind::NoSuchFile) && !self.has_advice {
            self.cause += &format!(". {HOW_TO_TAKE_A_DUMP}");
        }
        Failure::about(self.name, self.cause)
    }
}

fn flag_of(limit: Limit) -> &'static str {
    match limit {
        Limit::ExpandedSize => "--max-expanded-size",
        Limit::EscapeNesting => "--max-escape-nesting",
        Limit::TokenLength => "--max-token-length",
        Limit::Dumps => "--max-dumps",
        Limit::HeldSize => "--max-held-size",
        _ => "--max-frames",
    }
}
