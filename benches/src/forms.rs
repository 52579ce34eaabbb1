//! The wrappings whose speed is measured.

use std::io::{self, Write};

use clap::ValueEnum;

/// How a generated dump is wrapped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Form {
    /// As the runtime prints it
    Plain,
    /// With all whitespace collapsed into one line
    Flattened,
    /// With a container runtime's prefix on every line
    ContainerLog,
}

impl Form {
    /// A function that writes one goroutine after another.
    pub(crate) fn writer(self, out: &mut dyn Write) -> impl FnMut(&str) -> io::Result<()> {
        let mut nanos = 0u64;
        move |block| match self {
            Self::Plain => write!(out, "{block}\n\n"),
            Self::Flattened => {
                block.lines().try_for_each(|line| write!(out, "{} ", line.trim_start()))
            }
            Self::ContainerLog => block.lines().chain([""]).try_for_each(|line| {
                // Go drops the trailing zeros of a fraction, so the prefix varies in length.
                nanos = (nanos + 7919) % 1_000_000_000;
                writeln!(
                    out,
                    "2026-03-04T10:11:12.{}Z stderr F {line}",
                    format!("{:09}", nanos.max(1)).trim_end_matches('0')
                )
            }),
        }
    }
}
