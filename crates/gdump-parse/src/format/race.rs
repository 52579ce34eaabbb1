//! Reports of the race detector.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, tag_no_case, take_till1};
use nom::character::complete::{char, u64};
use nom::combinator::{map, opt, recognize, value};
use nom::sequence::{delimited, preceded};

use super::batch::Event;
use super::cursor::Cursor;
use super::interner::Interner;
use super::section::SectionLines;
use super::tokens::{Parsed, hex, lossy};
use super::traceback::line::{self, Line};
use crate::model::{FrameKind, RaceAccess};

pub(crate) const HEADING: &str = "WARNING: DATA RACE";
pub(crate) const RULE: &str = "==================";

#[derive(Debug, Clone)]
pub(crate) enum Section<'a> {
    Access {
        operation: &'a [u8],
        address: &'a [u8],
        goroutine: Option<u64>,
    },
    Creation {
        goroutine: u64,
    },
    /// A heap block, a global or a mutex.
    Other,
}

/// `Previous write at 0x00c0 by goroutine 7:` or `Goroutine 7 (running) created at:`.
pub(crate) fn section(input: &[u8]) -> Parsed<'_, Section<'_>> {
    let operation =
        recognize((opt(tag_no_case("atomic ")), alt((tag_no_case("read"), tag_no_case("write")))));
    let who =
        alt((value(None, tag("main goroutine")), map(preceded(tag("goroutine "), u64), Some)));
    let access = (
        preceded(opt(tag("Previous ")), operation),
        preceded(tag(" at "), recognize(hex)),
        delimited(tag(" by "), who, char(':')),
    );
    let created =
        (tag(" ("), take_till1(|byte| byte == b')' || byte == b' '), tag(") created at:"));
    alt((
        map(access, |(operation, address, goroutine)| Section::Access {
            operation,
            address,
            goroutine,
        }),
        map(delimited(tag("Goroutine "), u64, created), |goroutine| Section::Creation {
            goroutine,
        }),
        value(
            Section::Other,
            alt((tag("Heap block of size "), tag("Global var "), tag("Mutex M"))),
        ),
    ))
    .parse(input)
}

/// Reads the report at the cursor.
pub(super) fn read(cursor: &mut Cursor<'_>, interner: &mut Interner) -> Event {
    let mut accesses: Vec<RaceAccess> = Vec::new();
    let mut current = Section::Other;
    let mut function = None;
    let (mut closed, mut damaged) = (false, false);
    let mut unrestored = 0;

    cursor.next_line();
    let mut lines = SectionLines::new(cursor);
    while !closed && let Some(text) = lines.next_line() {
        closed = text.starts_with(RULE.as_bytes());

        if let Ok((_, next)) = section(text) {
            if let Section::Access { operation, address, goroutine } = next {
                accesses.push(RaceAccess {
                    operation: lossy(operation).to_lowercase(),
                    address: lossy(address).into_owned(),
                    goroutine,
                    frames: Vec::new(),
                    created_at: Vec::new(),
                });
            }
            current = next;
            lines.note_frame();
            continue;
        }
        match line::classify(text) {
            Line::Call { function: name, arguments: b"" } => {
                damaged |= function.replace(name).is_some();
            }
            Line::Location(place, length) if place.has_offset || length == text.len() => {
                let Some(name) = function.take() else {
                    damaged |= place.has_offset;
                    continue;
                };
                let frame = interner.frame(name, Some(place.file), Some(place.line), FrameKind::Go);
                let stack = match current {
                    Section::Access { .. } => accesses.last_mut().map(|access| &mut access.frames),
                    Section::Creation { goroutine } => accesses
                        .iter_mut()
                        .take(2)
                        .find(|access| access.goroutine == Some(goroutine))
                        .map(|access| &mut access.created_at),
                    Section::Other => None,
                };
                if let Some(stack) = stack {
                    stack.push(frame);
                }
                lines.note_frame();
            }
            _ => unrestored += usize::from(text == b"[failed to restore the stack]"),
        }
    }
    // A paste often stops after the last stack, before the closing rule.
    let has_creations = accesses.iter().all(|a| a.goroutine.is_none() || !a.created_at.is_empty());
    let stackless = accesses.iter().filter(|access| access.frames.is_empty()).count();
    let is_intact = !damaged && function.is_none() && stackless <= unrestored;
    Event::Race {
        complete: is_intact && accesses.len() >= 2 && (closed || has_creations),
        accesses,
    }
}
