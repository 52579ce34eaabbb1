//! Undoes one layer of escaping.

use memchr::{memchr2, memmem};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Escape {
    #[default]
    None,
    Backslashes,
    DoubledQuotes,
    Markup,
    Markdown,
    /// As in a URL.
    Percent,
    /// The same with `+` for a space.
    Form,
}

impl Escape {
    pub fn undo(self, text: &[u8], out: &mut Vec<u8>) {
        match self {
            Self::None => out.extend_from_slice(text),
            Self::Backslashes => backslashes(text, out),
            Self::DoubledQuotes => replace(text, b"\"\"", b'"', out),
            Self::Markup => markup(text, out),
            Self::Markdown => markdown(text, out),
            Self::Percent => percent(text, b'+', out),
            Self::Form => percent(text, b' ', out),
        }
    }
}

/// Undoes the backslash escapes of JSON, logfmt, Go and Python strings.
///
/// An unescaped quote is the edge of a string, and becomes a line break. So the strings of a whole
/// document can be decoded without parsing it.
pub(super) fn backslashes(mut text: &[u8], out: &mut Vec<u8>) {
    while let Some(at) = memchr2(b'\\', b'"', text) {
        out.extend_from_slice(&text[..at]);
        text = &text[at..];
        let (length, byte) = match text {
            [b'"', ..] => (1, b'\n'),
            [_, b'n', ..] => (2, b'\n'),
            [_, b't', ..] => (2, b'\t'),
            [_, b'r', ..] => (2, b'\r'),
            [_, byte @ (b'\\' | b'"' | b'\'' | b'/'), ..] => (2, *byte),
            [_, b'x', rest @ ..] if hex(rest, 2).is_some() => (4, hex(rest, 2).unwrap_or(0) as u8),
            _ => match unicode_escape(text) {
                Some((length, c)) => {
                    push_char(c, out);
                    text = &text[length..];
                    continue;
                }
                None => (1, b'\\'),
            },
        };
        out.push(byte);
        text = &text[length..];
    }
    out.extend_from_slice(text);
}

fn hex(text: &[u8], digits: usize) -> Option<u32> {
    text.get(..digits)?
        .iter()
        .try_fold(0, |sum, digit| Some(sum << 4 | char::from(*digit).to_digit(16)?))
}

fn unicode_escape(text: &[u8]) -> Option<(usize, char)> {
    if let Some(digits) = text.strip_prefix(b"\\U") {
        return Some((10, char::from_u32(hex(digits, 8)?)?));
    }
    let unit = |text: &[u8]| hex(text.strip_prefix(b"\\u")?, 4).map(|unit| unit as u16);
    let units = [Some(unit(text)?), unit(&text[6..])];
    let c = char::decode_utf16(units.into_iter().flatten())
        .next()?
        .unwrap_or(char::REPLACEMENT_CHARACTER);
    Some((6 * c.len_utf16(), c))
}

fn push_char(c: char, out: &mut Vec<u8>) {
    out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
}

/// Drops the backslash before punctuation.
fn markdown(mut text: &[u8], out: &mut Vec<u8>) {
    while let Some(at) = memchr::memchr(b'\\', text) {
        let is_escape = text.get(at + 1).is_some_and(|byte| b"\\[]()*_{}<>#+-.!|~`".contains(byte));
        let kept = at + usize::from(is_escape);
        out.extend_from_slice(&text[..at]);
        out.push(text[kept]);
        text = &text[kept + 1..];
    }
    out.extend_from_slice(text);
}

/// Whether the text holds a Go name as Markdown would escape it.
pub(super) fn has_markdown(text: &[u8]) -> bool {
    memchr::memchr_iter(b'\\', text).any(|at| {
        (text[..at].ends_with(b".(") && text[at + 1..].starts_with(b"*"))
            || (text[..at].ends_with(b"runtime") && text[at + 1..].starts_with(b"_"))
    })
}

fn percent(mut text: &[u8], plus: u8, out: &mut Vec<u8>) {
    while let Some(at) = memchr2(b'%', b'+', text) {
        out.extend_from_slice(&text[..at]);
        let (length, byte) = match text[at] {
            b'+' => (1, plus),
            _ => hex(&text[at + 1..], 2).map_or((1, b'%'), |code| (3, code as u8)),
        };
        out.push(byte);
        text = &text[at + length..];
    }
    out.extend_from_slice(text);
}

/// Replaces each `from` with `to`.
pub(super) fn replace(text: &[u8], from: &[u8], to: u8, out: &mut Vec<u8>) {
    let mut copied = 0;
    for at in memmem::find_iter(text, from) {
        out.extend_from_slice(&text[copied..at]);
        out.push(to);
        copied = at + from.len();
    }
    out.extend_from_slice(&text[copied..]);
}

/// Turns HTML or XML into its text: entities are decoded, and tags vanish or break the line.
fn markup(mut text: &[u8], out: &mut Vec<u8>) {
    while let Some(at) = memchr2(b'&', b'<', text) {
        out.extend_from_slice(&text[..at]);
        text = &text[at..];
        let (length, c) = markup_item(text).unwrap_or((1, Some(char::from(text[0]))));
        if let Some(c) = c {
            push_char(c, out);
        }
        text = &text[length..];
    }
    out.extend_from_slice(text);
}

/// Whether the text holds a tag or an entity.
pub(super) fn has_markup(text: &[u8]) -> bool {
    memchr::memchr2_iter(b'&', b'<', text).any(|at| markup_item(&text[at..]).is_some())
}

/// The length of the tag or entity that the text starts with, and the character it stands for.
pub(super) fn markup_item(text: &[u8]) -> Option<(usize, Option<char>)> {
    match text.first()? {
        b'&' => entity(text).map(|(length, c)| (length, Some(c))),
        b'<' => tag(text),
        _ => None,
    }
}

fn entity(text: &[u8]) -> Option<(usize, char)> {
    let end = text.iter().take(12).position(|&byte| byte == b';')?;
    let c = match &text[1..end] {
        b"lt" => '<',
        b"gt" => '>',
        b"amp" => '&',
        b"quot" => '"',
        b"apos" => '\'',
        b"nbsp" | b"emsp" => ' ',
        [b'#', b'x' | b'X', digits @ ..] => char::from_u32(hex(digits, digits.len().min(6))?)?,
        [b'#', digits @ ..] => char::from_u32(std::str::from_utf8(digits).ok()?.parse().ok()?)?,
        _ => return None,
    };
    Some((end + 1, c))
}

fn tag(text: &[u8]) -> Option<(usize, Option<char>)> {
    const MAX_TAG_BYTES: usize = 512;
    const INLINE: [&[u8]; 10] =
        [b"span", b"a", b"b", b"i", b"em", b"strong", b"font", b"mark", b"wbr", b"u"];
    const CDATA: &[u8] = b"<![CDATA[";
    if text.starts_with(CDATA) {
        return Some((CDATA.len(), Some('\n')));
    }
    let end = 1 + memchr2(b'>', b'<', &text[1..text.len().min(MAX_TAG_BYTES)])?;
    let inside = text[1..end].strip_prefix(b"/").unwrap_or(&text[1..end]);
    let name = inside.split(|byte| b" /".contains(byte)).next()?;
    let is_name = name.first()?.is_ascii_alphabetic()
        && name.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'-');
    // Go prints the first two itself, and an attribute can hold the dump.
    let is_content =
        matches!(name, b"autogenerated" | b"nil") || memmem::find(inside, b"oroutine ").is_some();
    (text[end] == b'>' && is_name && !is_content)
        .then(|| (end + 1, (!INLINE.contains(&name)).then_some('\n')))
}
