//! The line that announces a crash: `panic:`, `fatal error:` or a signal.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use nom::Parser;
use nom::bytes::complete::{tag, take_while_m_n};
use nom::character::complete::{alpha1, alphanumeric1, space1};
use nom::combinator::all_consuming;

use super::tokens::{Parsed, hex};
use crate::model::{Crash, CrashKind};
use crate::search::searcher;

/// `SIGSEGV: segmentation violation`.
fn signal(input: &[u8]) -> Parsed<'_, ()> {
    let name = take_while_m_n(2, 8, |byte: u8| byte.is_ascii_uppercase() || byte.is_ascii_digit());
    (tag("SIG"), name, tag(": "), alpha1).map(drop).parse(input)
}

/// The kind of crash that the text starts to announce.
pub(crate) fn kind(line: &[u8]) -> Option<CrashKind> {
    let starts = |text: &str| line.starts_with(text.as_bytes());
    Some(match line.first()? {
        b'p' if starts("panic: test timed out after ") => CrashKind::TestTimeout,
        b'p' if starts("panic: deadlock: all goroutines in bubble") => CrashKind::Deadlock,
        b'p' if starts("panic: deadlock: main bubble goroutine has exited") => CrashKind::Deadlock,
        b'p' if starts("panic: ") || line == b"panic:" => CrashKind::Panic,
        b'f' if starts("fatal error: all goroutines are asleep") => CrashKind::Deadlock,
        b'f' if starts("fatal error: no goroutines (main called") => CrashKind::Deadlock,
        b'f' if starts("fatal error: ") => CrashKind::Fatal,
        b'*' if starts("*** Test killed with quit") => CrashKind::TestTimeout,
        b'S' if starts("SIGQUIT: quit") => CrashKind::Quit,
        b'S' if signal(line).is_ok() => CrashKind::Signal,
        b'E' if starts("Exception 0x") => CrashKind::Signal,
        _ => return None,
    })
}

/// Each byte after the first at which a heading may start, with its kind.
pub(crate) fn inside(line: &[u8]) -> impl Iterator<Item = (usize, CrashKind)> {
    static STARTS: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
        let starts = ["panic:", "fatal error: ", "SIG", "Exception 0x", "*** Test killed"];
        searcher(starts)
    });
    let starts = STARTS.iter().flat_map(move |search| search.find_iter(line)).map(|it| it.start());
    starts.filter(|&at| at > 0).filter_map(move |at| Some((at, kind(&line[at..])?)))
}

/// `rax    0xca`, as under the stacks of a signal.
pub(crate) fn is_register(line: &str) -> bool {
    all_consuming((alphanumeric1, space1, hex)).parse(line.as_bytes()).is_ok()
}

impl Crash {
    /// Whether `message` is a line of the input. Otherwise only the stack shows the crash.
    pub fn has_heading(&self) -> bool {
        kind(self.message.as_bytes()) == Some(self.kind)
    }
}
