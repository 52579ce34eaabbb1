//! A dump on one line: what stands in for its line breaks?

use memchr::memmem;

use super::anchor;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Dense {
    /// `\n`, or the quotes between strings.
    Backslashes,
    /// Something else, such as syslog's `#012`.
    Separator(Vec<u8>),
    /// The `},{"` between the records of a JSON array.
    Records(&'static [u8]),
    /// Plain spaces.
    Flattened,
}

/// How the text after an anchor holds more lines, if it does.
pub(super) fn detect(after: &[u8]) -> Option<Dense> {
    const SEPARATORS: [&[u8]; 5] = [b"#012", b"%0D%0A", b"%0A", b"%0a", b"^J"];
    let after = after.strip_prefix(b"#015").unwrap_or(after);
    if matches!(after.trim_ascii(), [] | [b'\\']) {
        return None;
    }
    if let Some(separator) = SEPARATORS.iter().find(|separator| after.starts_with(separator)) {
        return Some(Dense::Separator(separator.to_vec()));
    }
    // The header stops short of labels that it cannot read for their escaped quotes.
    let near = &after[..after.len().min(512)];
    let has_escaped_labels = memchr::memchr(b'"', near).is_some_and(|quote| {
        let before = &near[..quote];
        before.ends_with(b"\\") && before.contains(&b'{') && anchor::location_hint(before).is_none()
    });
    if after.starts_with(b"\\") || has_escaped_labels {
        return Some(Dense::Backslashes);
    }
    if !anchor::has_frames(after) {
        return None;
    }
    let is_punctuation =
        |byte: &&u8| (byte.is_ascii_punctuation() && !b"#/._,".contains(byte)) || !byte.is_ascii();
    let punctuation: Vec<u8> = after.iter().take_while(is_punctuation).take(8).copied().collect();
    Some(
        if after[0] == b'"'
            || memmem::find(near, b"\\n").is_some_and(|at| !near[..at].contains(&b'"'))
        {
            Dense::Backslashes
        } else if punctuation.is_empty() {
            Dense::Flattened
        } else {
            Dense::Separator(punctuation)
        },
    )
}

/// How the text after a record's field parts it from the next record that has the same `label`.
pub(super) fn between_records(after_field: &[u8], label: &[u8]) -> Option<Dense> {
    const BOUNDARIES: [&[u8]; 2] = [b"},{\"", b"}, {\""];
    let near = &after_field[..after_field.len().min(16 << 10)];
    let between = &near[..memmem::find(near, label)? + 1];
    let boundary = BOUNDARIES.into_iter().find(|mark| memmem::find(between, mark).is_some());
    boundary.map(Dense::Records)
}

/// Puts each record on a line of its own.
pub(super) fn part_records(text: &[u8], boundary: &[u8], out: &mut Vec<u8>) {
    let start = out.len();
    out.extend_from_slice(text);
    // The comma becomes the line break.
    memmem::find_iter(text, boundary).for_each(|at| out[start + at + 1] = b'\n');
}
