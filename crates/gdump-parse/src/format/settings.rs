//! What a scan is asked for, and when it gives up on a block.

use memchr::memchr_iter;

use crate::Limits;

/// The text is not purely what the runtime prints, so it must be unwrapped first.
#[derive(Debug)]
pub(crate) struct NotPristine;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Settings {
    pub limits: Limits,
    pub keep_text: bool,
    /// Give up at the first sign of anything but goroutines.
    pub pristine_only: bool,
}

impl Settings {
    /// Fails on a byte that may be part of an escape, if that matters.
    pub fn check(&self, text: &[u8]) -> Result<(), NotPristine> {
        let is_suspect = |byte: &u8| {
            !matches!(byte, b' '..=b'~' | b'\t') | matches!(byte, b'&' | b'#' | b'\\' | b'<')
        };
        let has_link = || memchr_iter(b']', text).any(|at| text[at..].starts_with(b"](http"));
        if self.pristine_only
            && (text.iter().fold(false, |any, it| any | is_suspect(it)) || has_link())
        {
            Err(NotPristine)
        } else {
            Ok(())
        }
    }

    #[inline]
    pub fn foreign_line(&self) -> Result<(), NotPristine> {
        if self.pristine_only { Err(NotPristine) } else { Ok(()) }
    }
}
