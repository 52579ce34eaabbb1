//! gzip and zstd streams of several parts, each with its checksum verified.

use std::io::{self, BufRead, Read};

use flate2::bufread::GzDecoder;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

/// Decodes gzip member after member, and passes on any text after them, as `cat app.log*` can leave.
/// flate2's own reader fails at that, and at the zeros that bsdtar pads with.
pub struct GzipMembers<R> {
    member: Option<GzDecoder<R>>,
    text: Option<R>,
}

impl<R: BufRead> GzipMembers<R> {
    pub fn new(input: R) -> Self {
        Self { member: Some(GzDecoder::new(input)), text: None }
    }
}

impl<R: BufRead> Read for GzipMembers<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.member {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let next = byte_after_zeros(member.get_mut())?;
            let rest = self.member.take().map(GzDecoder::into_inner);
            match next {
                Some(0x1f) => self.member = rest.map(GzDecoder::new),
                _ => self.text = rest,
            }
        }
        self.text.as_mut().map_or(Ok(0), |text| text.read(buffer))
    }
}

fn byte_after_zeros(input: &mut impl BufRead) -> io::Result<Option<u8>> {
    loop {
        let bytes = input.fill_buf()?;
        let zeros = bytes.iter().take_while(|&&byte| byte == 0).count();
        if zeros == 0 {
            return Ok(bytes.first().copied());
        }
        input.consume(zeros);
    }
}

/// Decodes zstd frame after frame. ruzstd's own reader stops after the first, and verifies nothing.
pub struct ZstdFrames<R> {
    input: R,
    decoder: FrameDecoder,
}

impl<R: BufRead> ZstdFrames<R> {
    pub fn new(input: R) -> Self {
        Self { input, decoder: FrameDecoder::new() }
    }

    fn verify_frame(&self) -> io::Result<()> {
        let stored = self.decoder.get_checksum_from_data();
        if stored.is_some() && stored != self.decoder.get_calculated_checksum() {
            return Err(io::Error::other(
                "the zstd checksum does not match, so the data is damaged",
            ));
        }
        Ok(())
    }

    fn start_frame(&mut self) -> io::Result<()> {
        match self.decoder.reset(&mut self.input) {
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                length,
                ..
            })) => {
                let length = u64::from(length);
                if io::copy(&mut self.input.by_ref().take(length), &mut io::sink())? < length {
                    return Err(io::ErrorKind::UnexpectedEof.into());
                }
                Ok(())
            }
            outcome => outcome.map_err(io::Error::other),
        }
    }
}

impl<R: BufRead> Read for ZstdFrames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.decoder.can_collect() == 0 {
            if self.decoder.is_finished() {
                self.verify_frame()?;
                if self.input.fill_buf()?.is_empty() {
                    return Ok(0);
                }
                self.start_frame()?;
            } else {
                self.decoder
                    .decode_blocks(&mut self.input, BlockDecodingStrategy::UptoBytes(buffer.len()))
                    .map_err(io::Error::other)?;
            }
        }
        self.decoder.read(buffer)
    }
}
