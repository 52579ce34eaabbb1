//! Lines that a terminal or a mail program has folded.

use super::anchor;
use crate::format::opening::opening;
use crate::format::traceback::line::{self, Line};

/// No one reads a dump in a narrower window.
const MIN_WIDTH: usize = 40;

#[derive(Debug, Clone, Copy)]
pub(super) enum Fold {
    /// Broken at this column, even inside words, with tabs this wide.
    Hard { width: usize, tab: usize },
    /// Filled like a paragraph.
    Soft,
}

fn columns(text: &[u8], tab: usize) -> usize {
    let text = text.strip_suffix(b"\r").unwrap_or(text);
    text.iter()
        .fold(0, |column, &byte| if byte == b'\t' { (column / tab + 1) * tab } else { column + 1 })
}

fn is_whole_line(text: &[u8]) -> bool {
    let text = text.trim_ascii();
    let is_whole = |kind| match kind {
        Line::Location(_, length) => length == text.len(),
        Line::Name(_) | Line::Other => false,
        _ => true,
    };
    text.is_empty() || opening(text).is_some() || is_whole(line::classify(text))
}

impl Fold {
    /// How these lines, which start at a goroutine's header, were folded.
    pub fn detect(lines: &[&[u8]]) -> Option<Self> {
        let broken = lines.iter().filter(|text| !is_whole_line(text)).count();
        if broken < 3 {
            return None;
        }
        [1, 8].into_iter().find_map(|tab| Self::hard(lines, tab)).or_else(|| {
            let has_location = |text: &&&[u8]| anchor::location_hint(text) == Some(true);
            let located = lines.iter().filter(has_location);
            let has_call = |text: &&&[u8]| text.contains(&b'(') && !is_whole_line(text);
            (2 * located.clone().filter(has_call).count() > located.count().max(4) / 2 + 1
                && lines.iter().all(|text| !text.starts_with(b"\t")))
            .then_some(Self::Soft)
        })
    }

    fn hard(lines: &[&[u8]], tab: usize) -> Option<Self> {
        let width = lines
            .iter()
            .map(|text| columns(text, tab))
            .max()
            .filter(|&width| width >= MIN_WIDTH)?;
        let full = lines.windows(2).filter(|pair| columns(pair[0], tab) == width);
        // Lines cut at the edge are just as long, but joining them to the next makes nothing.
        let mended = |pair: &&[&[u8]]| {
            continues(pair[0], pair[1])
                && is_whole_line(
                    &[pair[0].strip_suffix(b"\r").unwrap_or(pair[0]), pair[1]].concat(),
                )
        };
        let (all, mended) = (full.clone().count(), full.filter(mended).count());
        (mended >= 3 && 4 * mended >= all).then_some(Self::Hard { width, tab })
    }

    /// Whether the line after this one may be more of it.
    pub fn is_open(self, text: &[u8]) -> bool {
        match self {
            Self::Hard { width, tab } => columns(text, tab) == width,
            Self::Soft => !text.trim_ascii().is_empty(),
        }
    }
}

/// Whether `next` is the rest of a full-width line, rather than a line of its own.
pub(super) fn continues(so_far: &[u8], next: &[u8]) -> bool {
    let starts_anew = next.trim_ascii().is_empty()
        || next.starts_with(b"\t")
        || next.starts_with(b"  ")
        || next.starts_with(b"created by ")
        || opening(next).is_some();
    let is_finished_location = || matches!(line::classify(so_far.trim_ascii()), Line::Location(_, length) if length == so_far.trim_ascii().len());
    let more_digits = || {
        next.trim_ascii_end()
            .iter()
            .all(|byte| byte.is_ascii_hexdigit() || b" +x=ps".contains(byte))
    };
    !starts_anew && (!is_finished_location() || more_digits())
}
