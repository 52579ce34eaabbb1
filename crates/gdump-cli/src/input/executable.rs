//! Recognises programs, and the cores that gdump cannot read as they are.

use std::io::{self, Read};

use super::{Miss, MissKind};

/// Starts the build information that Go's linker puts into every program, also a stripped one.
const GO_MARK: &[u8] = b"\xff Go buildinf:";
const CHUNK_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Executable {
    /// One that is in an archive or a pipe, where it cannot be read out of order.
    LinuxCore,
    OtherCore,
    Program,
}

impl Executable {
    /// Knows ELF, Mach-O, PE and minidump files by their first bytes.
    pub fn of(head: &[u8]) -> Option<Self> {
        Some(match head {
            _ if gdump_process::is_core(head) => Self::LinuxCore,
            [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..] if *head.get(12)? == 4 => Self::OtherCore,
            [b'M', b'D', b'M', b'P', 0x93, 0xa7, ..] => Self::OtherCore,
            [0x7f, b'E', b'L', b'F', ..] | [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..] => Self::Program,
            [b'M', b'Z', ..] if head.windows(4).any(|bytes| bytes == b"PE\0\0") => Self::Program,
            _ => return None,
        })
    }

    /// Says how to get a dump.
    pub fn refusal(self, name: &str, input: &mut dyn Read) -> io::Result<Miss> {
        let (kind, cause) = match self {
            Self::LinuxCore => (
                MissKind::Broken,
                "this is a core; unpack or save it as a file of its own, and give gdump that",
            ),
            Self::OtherCore => (
                MissKind::OtherText,
                "this is a core of macOS or Windows, which Delve makes a dump: echo 'goroutines -t 100' \
                 | dlv core PROGRAM CORE --allow-non-terminal-interactive | gdump summarize",
            ),
            Self::Program if has_go_mark(input)? => (
                MissKind::OtherText,
                "this is a Go program, not a dump; give gdump pid/PID while it runs, or a core of it",
            ),
            Self::Program => {
                (MissKind::OtherText, "this is a program, not a dump, and was not written in Go")
            }
        };
        Ok(Miss { has_advice: true, ..Miss::new(kind, name, cause) })
    }
}

fn has_go_mark(input: &mut dyn Read) -> io::Result<bool> {
    let mut bytes = Vec::new();
    while input.take(CHUNK_BYTES).read_to_end(&mut bytes)? > 0 {
        if bytes.windows(GO_MARK.len()).any(|window| window == GO_MARK) {
            return Ok(true);
        }
        bytes.drain(..bytes.len().saturating_sub(GO_MARK.len()));
    }
    Ok(false)
}
