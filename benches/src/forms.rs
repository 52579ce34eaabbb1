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
    /// In the JSON records of Docker's log
    DockerJson,
    /// In the events of `go test -json`
    TestJson,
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
            _ => block.lines().chain([""]).try_for_each(|line| {
                // Go drops the trailing zeros of a fraction, so the time varies in length.
                nanos = (nanos + 7919) % 1_000_000_000;
                let fraction = format!("{:09}", nanos.max(1));
                let time = format!("2026-03-04T10:11:12.{}Z", fraction.trim_end_matches('0'));
                let quoted = || format!("{:?}", format!("{line}\n"));
                match self {
                    Self::DockerJson => {
                        writeln!(out, r#"{{"log":{},"stream":"stderr","time":"{time}"}}"#, quoted())
                    }
                    Self::TestJson => writeln!(
                        out,
                        r#"{{"Time":"{time}","Action":"output","Package":"shop","Output":{}}}"#,
                        quoted()
                    ),
                    _ => writeln!(out, "{time} stderr F {line}"),
                }
            }),
        }
    }
}
