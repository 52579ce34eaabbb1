//! Removes what terminals, editors and web pages put into the middle of lines.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::escapes;
use crate::grammar::tokens::byte_set;

const ESCAPE: u8 = 0x1b;
const MAX_LINK_BYTES: usize = 1024;
static LINK: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("](http"));
static CHAT_LINK: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("<http"));
static RESET: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("[0m"));
static OCTAL: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("#0"));

/// The text without colour codes, exotic spaces, injected links and syslog's escaped tabs.
///
/// Line breaks stay as they are.
pub(super) fn scrub<'a>(text: &'a [u8], scratch: &'a mut Vec<u8>) -> &'a [u8] {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let has_colour = RESET.find(text).is_some();
    let has_escape = memchr::memchr2(b'#', b'<', text).is_some()
        && (CHAT_LINK.find(text).is_some() || OCTAL.find(text).is_some());
    if !has_colour
        && !has_escape
        && memchr::memchr3(ESCAPE, 0xc2, 0xe2, text).is_none()
        && LINK.find(text).is_none()
    {
        return text;
    }
    scratch.clear();
    let mut at = 0;
    while at < text.len() {
        const MAY_INTRUDE: [bool; 256] = byte_set(&[ESCAPE, 0xc2, 0xe2, b'#', b'[', b'<']);
        let plain = text[at..].iter().take_while(|byte| !MAY_INTRUDE[usize::from(**byte)]).count();
        scratch.extend_from_slice(&text[at..at + plain]);
        at += plain;
        let rest = &text[at..];
        if has_colour && let Some((stand_in, length)) = colour_without_escape(scratch, rest) {
            scratch.truncate(scratch.len() - stand_in);
            at += length;
            continue;
        }
        let (length, replacement) = intrusion(rest).unwrap_or((1, &rest[..rest.len().min(1)]));
        scratch.extend_from_slice(replacement);
        at += length;
    }
    scratch
}

/// The length of the intrusion that the text starts with, and what should stand in its place.
fn intrusion(text: &[u8]) -> Option<(usize, &[u8])> {
    match text {
        [ESCAPE, rest @ ..] => Some((1 + control_sequence(rest)?, b"")),
        [b'#', b'0', b'3', b'3', rest @ ..] => Some((4 + control_sequence(rest)?, b"")),
        // A number such as "order #0112" is no tab.
        [b'#', b'0', b'1', b'1', rest @ ..]
            if !rest.first().is_some_and(u8::is_ascii_digit)
                || rest.starts_with(b"0x")
                || crate::grammar::delve::frame_start(rest).is_ok() =>
        {
            Some((4, b"\t"))
        }
        [b'#', b'0', b'1', b'5'] | [b'#', b'0', b'1', b'5', b'\n' | b'#', ..] => Some((4, b"")),
        [0xc2, 0xa0, ..] => Some((2, b" ")),
        [0xe2, 0x80, 0x80..=0x8a | 0xaf, ..] => Some((3, b" ")),
        [0xe2, 0x80, 0x8b, ..] => Some((3, b"")),
        [0xe2, 0x80, 0xa6, ..] => Some((3, b"...")),
        [b'[', ..] => link(text),
        [b'<', ..] => chat_link(text),
        _ => None,
    }
}

/// The length of `[31m` or the like, after an escape byte.
fn control_sequence(text: &[u8]) -> Option<usize> {
    match text {
        [b'[', rest @ ..] => {
            let parameters =
                rest.iter().take(64).take_while(|byte| matches!(byte, 0x20..=0x3f)).count();
            matches!(rest.get(parameters)?, 0x40..=0x7e).then_some(parameters + 2)
        }
        [b'(', b'B', ..] => Some(2),
        _ => None,
    }
}

/// A colour code whose escape byte was dropped or made visible: the length of what stands in for
/// that byte at the end of `before`, and the length of the code.
fn colour_without_escape(before: &[u8], text: &[u8]) -> Option<(usize, usize)> {
    const VISIBLE: [&str; 3] = ["^[", "\u{241b}", "\u{fffd}"];
    /// The ends of `\u001b` and its like, which a later layer decodes.
    const ENCODED: [&[u8]; 6] = [b"1b", b"1B", b"033", b"1b;", b"1B;", b"27;"];
    let code = text.strip_prefix(b"[")?;
    let digits = code.iter().take(32).take_while(|byte| matches!(byte, b'0'..=b'9' | b';')).count();
    let is_colour =
        digits > 0 && code[digits..].starts_with(b"m") && !code[digits..].starts_with(b"m]");
    let is_encoded = || {
        let near = &before[before.len().saturating_sub(6)..];
        ENCODED.iter().any(|end| near.ends_with(end))
            && near.iter().any(|byte| b"\\&%".contains(byte))
    };
    let stand_in = VISIBLE.iter().find(|mark| before.ends_with(mark.as_bytes()));
    (is_colour && !is_encoded()).then(|| (stand_in.map_or(0, |mark| mark.len()), digits + 2))
}

/// `<http://a.com/b|a.com/b>`, as its label.
fn chat_link(text: &[u8]) -> Option<(usize, &[u8])> {
    let inside = text[..text.len().min(MAX_LINK_BYTES)].strip_prefix(b"<http")?;
    let end = inside.iter().position(|byte| byte.is_ascii_whitespace() || b"<>".contains(byte))?;
    let (target, label) = inside[..end].split_at(memchr::memchr(b'|', &inside[..end])?);
    (inside[end] == b'>' && target.ends_with(&label[1..]))
        .then(|| ("<http>".len() + end, &label[1..]))
}

/// `[123](https://…)` or `[a.com/b](http://a.com/b)`, as its label.
fn link(text: &[u8]) -> Option<(usize, &[u8])> {
    let text = &text[..text.len().min(MAX_LINK_BYTES)];
    let label_length =
        text[1..].iter().position(|byte| byte.is_ascii_whitespace() || b"[]".contains(byte))?;
    let label = &text[1..=label_length];
    let target = text[label_length + 1..]
        .strip_prefix(b"](")
        .filter(|target| target.starts_with(b"http"))?;
    let mut depth = 1;
    let target_length =
        target.iter().take_while(|byte| !byte.is_ascii_whitespace()).position(|byte| {
            depth += i32::from(*byte == b'(') - i32::from(*byte == b')');
            depth == 0
        })?;
    let is_injected = label.iter().all(|byte| byte.is_ascii_hexdigit() || *byte == b'#')
        || target[..target_length].ends_with(label);
    is_injected.then_some((label_length + target_length + 4, label))
}

/// The line without the carriage returns at its end. Each conversion to CRLF can add one.
pub(super) fn without_returns(line: &[u8]) -> &[u8] {
    &line[..line.iter().rposition(|&byte| byte != b'\r').map_or(0, |last| last + 1)]
}

/// Undoes the escapes of a line in which only tabs, or only the quotes of labels, were escaped.
pub(super) fn leftover_escapes(line: &[u8]) -> Cow<'_, [u8]> {
    const TABS: [&[u8]; 6] = [b"\\t", b"^I", b"&#9;", b"&#x9;", b"&nbsp;", b"%09"];
    let replaced = |from: &[u8], to: u8| {
        let mut plain = Vec::new();
        escapes::replace(line, from, to, &mut plain);
        Cow::Owned(plain)
    };
    let start = line.trim_ascii_start();
    let start = start.strip_prefix(b"#").unwrap_or(start);
    if let Some(tab) = TABS.iter().find(|tab| start.starts_with(tab)) {
        return replaced(tab, b'\t');
    }
    if has_doubled_quotes(line) { replaced(b"\"\"", b'"') } else { Cow::Borrowed(line) }
}

/// Whether a line ends in labels whose quotes are all doubled, as in a CSV cell of many lines.
fn has_doubled_quotes(line: &[u8]) -> bool {
    let runs = || line.chunk_by(|a, b| (*a == b'"') == (*b == b'"'));
    // In `{k: ""}` the two quotes are an empty value.
    let opens_string = |three: &[u8]| three.starts_with(b"\"\"") && !b":,}".contains(&three[2]);
    matches!(line.trim_ascii_end(), [.., b'}'] | [.., b'}', b':'] | [.., b'}', b']', b':'])
        && runs().all(|run| run[0] != b'"' || run.len() % 2 == 0)
        && line.windows(3).any(opens_string)
}
