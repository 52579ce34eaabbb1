//! Inflates gzip wherever it starts, since `cat app.log*` mixes plain and gzipped files.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read};

use flate2::bufread::GzDecoder;
use memchr::memmem;

/// It is not valid UTF-8, so no text has it.
const SIGNATURE: &[u8] = &[0x1f, 0x8b, 8];
const BUFFER_BYTES: usize = 128 << 10;

/// Whether these first bytes are those of gzip. The command shares it; it is no part of the API.
#[doc(hidden)]
pub fn is_gzip(head: &[u8]) -> bool {
    head.starts_with(SIGNATURE)
}

/// Carries a passed limit through `Read`.
#[derive(Debug, thiserror::Error)]
#[error("the input expands past the limit")]
struct TooLarge;

pub(crate) fn is_too_large(error: &io::Error) -> bool {
    error.get_ref().is_some_and(|inner| inner.is::<TooLarge>())
}

/// Passes text on, with each gzip member in it inflated. The command shares it; it is no part of
/// the API.
#[doc(hidden)]
#[derive(Debug)]
pub struct Inflated<R> {
    text: Option<Pushback<R>>,
    member: Option<GzDecoder<Pushback<R>>>,
    /// What the members may still expand to.
    left: u64,
    has_text: bool,
    /// The damage of a member amid text. It is told at the end, so that the text after it is read.
    damage: Option<io::Error>,
}

impl<R: Read> Inflated<R> {
    pub fn new(input: R, limit: u64) -> Self {
        let text = Some(Pushback { front: VecDeque::new(), rest: input });
        Self { text, member: None, left: limit, has_text: false, damage: None }
    }

    fn leave_member(&mut self) -> io::Result<()> {
        self.text = self.member.take().map(GzDecoder::into_inner);
        self.text.as_mut().map_or(Ok(()), Pushback::skip_zeros)
    }
}

impl<R: Read> Read for Inflated<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !buffer.is_empty() {
            if let Some(member) = &mut self.member {
                match member.read(buffer) {
                    Ok(0) => {}
                    Ok(count) => {
                        let left = self.left.checked_sub(count as u64);
                        self.left = left.ok_or_else(|| io::Error::other(TooLarge))?;
                        return Ok(count);
                    }
                    Err(error) if self.has_text && error.kind() != io::ErrorKind::Interrupted => {
                        self.damage.get_or_insert(error);
                    }
                    Err(error) => return Err(error),
                }
                self.leave_member()?;
            }
            let Some(text) = &mut self.text else { break };
            match text.read_up_to_gzip(buffer)? {
                None => self.member = self.text.take().map(GzDecoder::new),
                Some(0) => return self.damage.take().map_or(Ok(0), Err),
                Some(count) => {
                    self.has_text = true;
                    return Ok(count);
                }
            }
        }
        Ok(0)
    }
}

/// A reader that takes bytes back. Plain text goes through it with no copy.
#[derive(Debug)]
struct Pushback<R> {
    front: VecDeque<u8>,
    rest: R,
}

impl<R: Read> Pushback<R> {
    /// Gives `None` if a member starts here.
    fn read_up_to_gzip(&mut self, buffer: &mut [u8]) -> io::Result<Option<usize>> {
        if self.front.front() == SIGNATURE.first() {
            // The signature may straddle two reads.
            let missing = SIGNATURE.len().saturating_sub(self.front.len());
            io::copy(&mut self.rest.by_ref().take(missing as u64), &mut self.front)?;
            if self.front.iter().take(SIGNATURE.len()).eq(SIGNATURE) {
                return Ok(None);
            }
            return self.read(&mut buffer[..1]).map(Some);
        }
        let count = self.read(buffer)?;
        let bytes = &buffer[..count];
        let end = memmem::find(bytes, SIGNATURE).unwrap_or_else(|| {
            count - [2, 1].into_iter().find(|&n| bytes.ends_with(&SIGNATURE[..n])).unwrap_or(0)
        });
        bytes[end..].iter().rev().for_each(|&byte| self.front.push_front(byte));
        if end == 0 && count > 0 { self.read_up_to_gzip(buffer) } else { Ok(Some(end)) }
    }

    /// bsdtar pads what it compresses with zeros.
    fn skip_zeros(&mut self) -> io::Result<()> {
        loop {
            let zeros = self.fill_buf()?.iter().take_while(|&&byte| byte == 0).count();
            if zeros == 0 {
                return Ok(());
            }
            self.consume(zeros);
        }
    }
}

impl<R: Read> Read for Pushback<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.front.is_empty() { self.rest.read(buffer) } else { self.front.read(buffer) }
    }
}

impl<R: Read> BufRead for Pushback<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.front.is_empty() {
            let mut bytes = vec![0; BUFFER_BYTES];
            let count = self.rest.read(&mut bytes)?;
            bytes.truncate(count);
            self.front = bytes.into();
        }
        self.front.fill_buf()
    }

    fn consume(&mut self, count: usize) {
        self.front.consume(count);
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn gzip(text: &str) -> Vec<u8> {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(text.as_bytes()).unwrap();
        encoder.finish().unwrap()
    }

    #[test]
    fn parts_are_read_in_any_order_wherever_a_read_ends() {
        let input = [b"a\x1f\n", &gzip("b\n")[..], &gzip("c\n"), b"\0\0d\n", &gzip("e"), b"\x1f"];
        let input = input.concat();
        for cut in 0..input.len() {
            let mut text = String::new();
            let halves = input[..cut].chain(&input[cut..]);
            Inflated::new(halves, 100).read_to_string(&mut text).unwrap();
            assert_eq!(text, "a\x1f\nb\nc\nd\ne\x1f", "cut at {cut}");
        }
    }

    #[test]
    fn a_damaged_member_is_told_after_the_text_behind_it() {
        let mut member = gzip("b\n");
        *member.last_mut().unwrap() ^= 1;
        let (input, mut text) = ([b"a\n", &member[..], b"c\n"].concat(), Vec::new());
        assert!(Inflated::new(&input[..], 100).read_to_end(&mut text).is_err());
        assert_eq!(text, b"a\nb\nc\n");
    }

    #[test]
    fn only_what_is_inflated_counts_towards_the_limit() {
        let input = [b"plain text\n", &gzip("four")[..]].concat();
        let read = |limit| io::copy(&mut Inflated::new(&input[..], limit), &mut io::sink());
        assert_eq!(read(4).unwrap(), 15);
        assert!(is_too_large(&read(3).unwrap_err()));
    }
}
