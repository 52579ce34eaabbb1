//! Reports of the race detector.

use super::batch::Event;
use super::cursor::Cursor;
use super::interner::Interner;
use super::section::SectionLines;
use crate::grammar::line::{self, Line};
use crate::grammar::race::{HEADING, RULE, Section, section};
use crate::grammar::tokens::lossy;
use crate::model::{FrameKind, RaceAccess};

/// Reads the report at the cursor.
pub(super) fn read(cursor: &mut Cursor<'_>, interner: &mut Interner, keep_text: bool) -> Event {
    let mut accesses: Vec<RaceAccess> = Vec::new();
    let mut current = Section::Other;
    let mut function = None;
    let (mut closed, mut damaged) = (false, false);
    let mut unrestored = 0;

    let mut kept = String::new();
    let mut keep = |indent: &str, line: &[u8]| {
        kept.extend(keep_text.then(|| format!("{indent}{}\n", lossy(line))));
    };

    keep("", RULE.as_bytes());
    keep("", HEADING.as_bytes());
    cursor.next_line();
    let mut lines = SectionLines::new(cursor);
    while !closed && let Some(text) = lines.next_line() {
        closed = text.starts_with(RULE.as_bytes());

        if let Ok((_, next)) = section(text) {
            keep(if accesses.is_empty() { "" } else { "\n" }, text);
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
                keep("  ", &[name, b"()"].concat());
                keep("      ", &text[..length]);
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
            _ if text == b"[failed to restore the stack]" => {
                unrestored += 1;
                keep("  ", text);
            }
            _ => {}
        }
    }
    keep("", RULE.as_bytes());
    // A paste often stops after the last stack, before the closing rule.
    let has_creations = accesses.iter().all(|a| a.goroutine.is_none() || !a.created_at.is_empty());
    let stackless = accesses.iter().filter(|access| access.frames.is_empty()).count();
    let is_intact = !damaged && function.is_none() && stackless <= unrestored;
    Event::Race {
        complete: is_intact && accesses.len() >= 2 && (closed || has_creations),
        accesses,
        text: kept,
    }
}
