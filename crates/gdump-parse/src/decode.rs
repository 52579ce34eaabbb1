//! Turns the bytes of an input into UTF-8 text or a protobuf message: gzip and UTF-16.

use std::io::{self, Cursor, Read};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::format::profile_proto;
use crate::{Limit, Limits, Position, ReadError};

const HEAD_BYTES: u64 = 64;

pub(crate) enum Decoded<'a> {
    Text(Box<dyn Read + 'a>),
    /// What could be read, and why the input then failed.
    Protobuf(Vec<u8>, Option<io::Error>),
}

/// Carries a passed limit through `Read`.
#[derive(Debug, thiserror::Error)]
#[error("the input expands past the limit")]
struct TooLarge;

pub(crate) fn is_too_large(error: &io::Error) -> bool {
    error.get_ref().is_some_and(|inner| inner.is::<TooLarge>())
}

struct Capped<R> {
    inner: R,
    left: u64,
}

impl<R: Read> Read for Capped<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.left =
            self.left.checked_sub(count as u64).ok_or_else(|| io::Error::other(TooLarge))?;
        Ok(count)
    }
}

pub(crate) fn decode<'a>(
    mut input: Box<dyn Read + 'a>,
    limits: &Limits,
) -> Result<Decoded<'a>, ReadError> {
    let position = Position::START;
    let failed = |source: io::Error| {
        if is_too_large(&source) {
            limits.exceeded(Limit::ExpandedSize, position)
        } else {
            ReadError::Io { source, position }
        }
    };
    for _ in 0..=limits.escape_nesting {
        let mut head = Vec::new();
        input.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(failed)?;
        let (is_gzip, is_profile, utf16) =
            (is_gzip(&head), profile_proto::is_profile(&head), utf16(&head));
        let whole = Cursor::new(head).chain(input);

        if is_gzip {
            input =
                Box::new(Capped { inner: MultiGzDecoder::new(whole), left: limits.expanded_size });
        } else if is_profile {
            let mut message = Vec::new();
            // It is decoded in memory. A million distinct stacks take about 50 MB.
            let most = limits.held_size / 4;
            let mut whole = whole.take(most);
            return match whole.read_to_end(&mut message) {
                Ok(_) if whole.into_inner().read(&mut [0]).is_ok_and(|more| more > 0) => {
                    Err(limits.exceeded(Limit::HeldSize, position.advanced(message.len())))
                }
                Err(error) if is_too_large(&error) => Err(failed(error)),
                outcome => Ok(Decoded::Protobuf(message, outcome.err())),
            };
        } else if utf16.is_some() {
            return Ok(Decoded::Text(Box::new(
                DecodeReaderBytesBuilder::new().encoding(utf16).build(whole),
            )));
        } else {
            return Ok(Decoded::Text(Box::new(whole)));
        }
    }
    Err(limits.exceeded(Limit::EscapeNesting, position))
}

/// Whether these first bytes are those of gzip. The command shares it; it is no part of the API.
#[doc(hidden)]
pub fn is_gzip(head: &[u8]) -> bool {
    head.starts_with(&[0x1f, 0x8b, 8])
}

/// UTF-16 by its byte order mark, or by the zero half of each ASCII character.
fn utf16(head: &[u8]) -> Option<&'static Encoding> {
    let zeros_at = |half: usize| {
        head.len() >= 8
            && head.chunks_exact(2).take(4).all(|unit| unit[half] == 0 && unit[1 - half] != 0)
    };
    if head.starts_with(b"\xff\xfe") || zeros_at(1) {
        Some(UTF_16LE)
    } else {
        (head.starts_with(b"\xfe\xff") || zeros_at(0)).then_some(UTF_16BE)
    }
}
