//! Turns the bytes of an input into UTF-8 text or a protobuf message: gzip and UTF-16.

use std::io::{self, Cursor, Read};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::format::profile_proto;
use crate::gzip::{HEAD_BYTES, Inflated, is_gzip, is_too_large};
use crate::{Limit, Limits, Position, ReadError};

pub(crate) enum Decoded<'a> {
    Text(Box<dyn Read + 'a>),
    /// What could be read, and why the input then failed.
    Protobuf(Vec<u8>, Option<io::Error>),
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
            input = Box::new(Inflated::new(whole, limits.expanded_size));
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
            return Ok(Decoded::Text(Box::new(Inflated::new(whole, limits.expanded_size))));
        }
    }
    Err(limits.exceeded(Limit::EscapeNesting, position))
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
