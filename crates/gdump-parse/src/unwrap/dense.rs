//! A dump on one line: what stands in for its line breaks?

use memchr::memmem;

use super::anchor;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Dense {
    /// `\n`, or the quotes between strings.
    Backslashes,
    /// Something else, such as syslog's `#012`.
    Separator(Vec<u8>),
    /// Plain spaces.
    Flattened,
}

/// How the text after an anchor holds more lines, if it does.
pub(super) fn detect(after: &[u8]) -> Option<Dense> {
    const SEPARATORS: [&[u8]; 5] = [b"#012", b"%0D%0A", b"%0A", b"%0a", b"^J"];
    let after = after.strip_prefix(b"#015").unwrap_or(after);
    if after.trim_ascii().is_empty() {
        return None;
    }
    if let Some(separator) = SEPARATORS.iter().find(|separator| after.starts_with(separator)) {
        return Some(Dense::Separator(separator.to_vec()));
    }
    if after.starts_with(b"\\") {
        return Some(Dense::Backslashes);
    }
    if !anchor::has_frames(after) {
        return None;
    }
    let near = &after[..after.len().min(512)];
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
