//! Removes what terminals, editors and web pages put into the middle of lines.

use std::sync::LazyLock;

use memchr::memmem::Finder;

const ESCAPE: u8 = 0x1b;
static LINK: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("](http"));
static OCTAL: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("#0"));

/// The text without colour codes, exotic spaces, injected links and syslog's escaped tabs.
///
/// Line breaks stay as they are.
pub(super) fn scrub<'a>(text: &'a [u8], scratch: &'a mut Vec<u8>) -> &'a [u8] {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    if memchr::memchr3(ESCAPE, 0xc2, 0xe2, text).is_none()
        && LINK.find(text).is_none()
        && OCTAL.find(text).is_none()
    {
        return text;
    }
    scratch.clear();
    let mut at = 0;
    while at < text.len() {
        let plain = text[at..]
            .iter()
            .take_while(|byte| !matches!(**byte, ESCAPE | 0xc2 | 0xe2 | b'#' | b'['))
            .count();
        scratch.extend_from_slice(&text[at..at + plain]);
        at += plain;
        let rest = &text[at..];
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
                || crate::format::delve::frame_start(rest).is_ok() =>
        {
            Some((4, b"\t"))
        }
        [b'#', b'0', b'1', b'5', rest @ ..] if matches!(rest, [] | [b'\n' | b'#', ..]) => {
            Some((4, b""))
        }
        [0xc2, 0xa0, ..] => Some((2, b" ")),
        [0xe2, 0x80, 0x80..=0x8a | 0xaf, ..] => Some((3, b" ")),
        [0xe2, 0x80, 0x8b, ..] => Some((3, b"")),
        [b'[', ..] => link(text),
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

/// `[123](https://…)` or `[a.com/b](http://a.com/b)`, as its label.
fn link(text: &[u8]) -> Option<(usize, &[u8])> {
    const MAX_LINK_BYTES: usize = 1024;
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

/// The line without an escaped indentation, where only that was escaped.
pub(super) fn without_escaped_indent(mut line: &[u8]) -> &[u8] {
    const INDENTS: [&[u8]; 6] = [b"\\t", b"^I", b"&#9;", b"&#x9;", b"&nbsp;", b"%09"];
    while let Some(rest) =
        INDENTS.iter().find_map(|indent| line.trim_ascii_start().strip_prefix(*indent))
    {
        line = rest;
    }
    line
}
