//! Inflates gzip wherever it starts, since `cat app.log*` mixes plain and gzipped files.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read};

use flate2::bufread::GzDecoder;
use memchr::memchr;

use crate::format::profile_proto;

/// It is not valid UTF-8, so no text has it.
const SIGNATURE: &[u8] = &[0x1f, 0x8b, 8];
/// Enough of an input to tell its kind.
pub(crate) const HEAD_BYTES: u64 = 64;
const BUFFER_BYTES: usize = 128 << 10;
/// This much of a member holds its header and the first bytes that it inflates to.
const TRIAL_BYTES: usize = 4 << 10;
/// A decoder that runs into text fails long before it has taken this much.
const MAX_SWALLOWED_BYTES: usize = 1 << 20;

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
        let text = Some(Pushback { front: VecDeque::new(), rest: input, swallowed: Vec::new() });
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
                        member.get_mut().give_text_back();
                    }
                    Err(error) => return Err(error),
                }
                self.leave_member()?;
            }
            let Some(text) = &mut self.text else { break };
            match text.read_up_to_gzip(buffer)? {
                None if self.has_text && !text.starts_text_member()? => {
                    return text.front.read(&mut buffer[..1]);
                }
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
    /// The end of what a decoder has taken, as far back as it looks like text.
    swallowed: Vec<u8>,
}

impl<R: Read> Pushback<R> {
    /// Gives `None` if a member starts here.
    fn read_up_to_gzip(&mut self, buffer: &mut [u8]) -> io::Result<Option<usize>> {
        if self.front.front() == SIGNATURE.first() {
            // The signature may straddle two reads.
            self.look_ahead(SIGNATURE.len())?;
            if self.front.iter().take(SIGNATURE.len()).eq(SIGNATURE) {
                return Ok(None);
            }
            return self.front.read(&mut buffer[..1]).map(Some);
        }
        if !self.front.is_empty() {
            let (bytes, _) = self.front.as_slices();
            let bytes = &bytes[..bytes.len().min(buffer.len())];
            let end = memchr(SIGNATURE[0], bytes).unwrap_or(bytes.len());
            return self.front.read(&mut buffer[..end]).map(Some);
        }
        let count = self.rest.read(buffer)?;
        let bytes = &buffer[..count];
        let mut starts = memchr::memchr_iter(SIGNATURE[0], bytes);
        // The signature may be cut off by the end.
        let is_start = |&at: &usize| bytes[at..].iter().zip(SIGNATURE).all(|(a, b)| a == b);
        let end = starts.find(is_start).unwrap_or(count);
        self.front.extend(&bytes[end..]);
        if end == 0 && count > 0 { self.read_up_to_gzip(buffer) } else { Ok(Some(end)) }
    }

    fn look_ahead(&mut self, bytes: usize) -> io::Result<()> {
        let missing = bytes.saturating_sub(self.front.len());
        io::copy(&mut self.rest.by_ref().take(missing as u64), &mut self.front).map(drop)
    }

    /// Whether the signature here starts a member, and not one that holds a profile. Any other is
    /// passed on as it is, for the watch on binary data to judge.
    fn starts_text_member(&mut self) -> io::Result<bool> {
        self.look_ahead(TRIAL_BYTES)?;
        let (first, second) = self.front.as_slices();
        let member = GzDecoder::new(first.chain(second).take(TRIAL_BYTES as u64));
        let mut head = Vec::new();
        let is_sound = member.take(HEAD_BYTES).read_to_end(&mut head).is_ok();
        Ok((is_sound || !head.is_empty()) && !profile_proto::is_profile(&head))
    }

    /// A member that is cut short runs on into the text behind it, which may hold a crash.
    fn give_text_back(&mut self) {
        if !self.swallowed.is_empty() {
            self.swallowed.drain(..).rev().for_each(|byte| self.front.push_front(byte));
            self.front.push_front(b'\n');
        }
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
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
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
        let taken = &self.front.as_slices().0[..count];
        let is_binary = |byte: &u8| byte.is_ascii_control() && !b"\t\n\r\x1b".contains(byte);
        let text_start = taken.iter().rposition(is_binary).map(|at| at + 1);
        if text_start.is_some() || self.swallowed.len() > MAX_SWALLOWED_BYTES {
            self.swallowed.clear();
        }
        self.swallowed.extend(&taken[text_start.unwrap_or(0)..]);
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
    fn the_text_behind_a_member_that_is_cut_anywhere_is_kept() {
        let member = gzip(&(0..300).map(|n| format!("line {}\n", n * n)).collect::<String>());
        let behind = b"\npanic: boom\n\ngoroutine 1 [running]:\n";
        for cut in SIGNATURE.len()..member.len() {
            let (input, mut text) = ([b"a\n", &member[..cut], behind].concat(), Vec::new());
            let is_told = Inflated::new(&input[..], 1 << 20).read_to_end(&mut text).is_err();
            assert!(text.ends_with(behind) && (is_told || text == input), "cut at {cut}");
        }
    }

    #[test]
    fn only_what_is_inflated_counts_towards_the_limit() {
        let input = [b"plain text\n", &gzip("four")[..]].concat();
        let read = |limit| io::copy(&mut Inflated::new(&input[..], limit), &mut io::sink());
        assert_eq!(read(4).unwrap(), 15);
        assert!(is_too_large(&read(3).unwrap_err()));
    }
}
