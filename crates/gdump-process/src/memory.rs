//! The target's memory. Nothing in it is trusted, so every read can fail.

use std::ops::Range;

pub(crate) const WORD: u64 = 8;
/// Reading across a gap this small is cheaper than another read.
const MAX_GAP: u64 = 1024;

pub(crate) trait Memory: Send + Sync {
    /// Fills the buffer, and says whether all of it could be read.
    fn read(&self, address: u64, into: &mut [u8]) -> bool;

    /// The same for several ranges, which lie one after another in the buffer.
    fn read_each(&self, ranges: &[(u64, usize)], mut into: &mut [u8]) -> Vec<bool> {
        let read = |&(address, length): &(u64, usize)| {
            into.split_off_mut(..length).is_some_and(|part| self.read(address, part))
        };
        ranges.iter().map(read).collect()
    }
}

impl dyn Memory + '_ {
    /// The bytes of a range, unless it is longer than `most`.
    pub fn bytes(&self, address: u64, length: u64, most: u64) -> Option<Vec<u8>> {
        // A length that is made up ends in memory that is not there, and then nothing is allocated.
        let is_there = || length == 0 || self.read(address.wrapping_add(length - 1), &mut [0]);
        let mut bytes = (length <= most && is_there()).then(|| vec![0; length as usize])?;
        self.read(address, &mut bytes).then_some(bytes)
    }

    pub fn array<const N: usize>(&self, address: u64) -> Option<[u8; N]> {
        let mut bytes = [0; N];
        self.read(address, &mut bytes).then_some(bytes)
    }

    pub fn word(&self, address: u64) -> Option<u64> {
        self.array(address).map(u64::from_le_bytes)
    }

    /// The string whose header begins these bytes.
    pub fn string(&self, header: &[u8], most: u64) -> Option<String> {
        let bytes = self.bytes(word(header, 0), word(header, 8), most)?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }
}

/// The number of `N` bytes at an offset, or 0 past the end.
fn number<const N: usize>(bytes: &[u8], offset: usize) -> [u8; N] {
    bytes.get(offset..).and_then(<[u8]>::first_chunk).copied().unwrap_or([0; N])
}

pub(crate) fn word(bytes: &[u8], offset: usize) -> u64 {
    u64::from_le_bytes(number(bytes, offset))
}

pub(crate) fn uint32(bytes: &[u8], offset: usize) -> u32 {
    u32::from_le_bytes(number(bytes, offset))
}

pub(crate) fn byte(bytes: &[u8], offset: usize) -> u8 {
    bytes.get(offset).copied().unwrap_or(0)
}

pub(crate) fn words(bytes: &[u8]) -> impl Iterator<Item = u64> + Clone {
    bytes.as_chunks().0.iter().map(|it| u64::from_le_bytes(*it))
}

/// Many ranges, read together. Those that are near each other take one read.
#[derive(Debug, Default)]
pub(crate) struct Batch {
    bytes: Vec<u8>,
    places: Vec<Option<Range<usize>>>,
}

impl Batch {
    /// The caller bounds the lengths.
    pub fn read(memory: &dyn Memory, ranges: &[(u64, usize)]) -> Self {
        let mut batch = Self::read_across(memory, ranges, Some(MAX_GAP));
        // A gap may be what could not be read.
        let failed: Vec<usize> = (0..ranges.len())
            .filter(|&it| batch.places[it].is_none() && ranges[it].0 != 0)
            .collect();
        let again =
            Self::read_across(memory, &Vec::from_iter(failed.iter().map(|&it| ranges[it])), None);
        let start = batch.bytes.len();
        for (index, place) in failed.into_iter().zip(again.places) {
            batch.places[index] = place.map(|it| start + it.start..start + it.end);
        }
        batch.bytes.extend(again.bytes);
        batch
    }

    fn read_across(memory: &dyn Memory, ranges: &[(u64, usize)], gap: Option<u64>) -> Self {
        let is_valid = |&index: &usize| {
            ranges[index].0 != 0 && ranges[index].0.checked_add(ranges[index].1 as u64).is_some()
        };
        let mut order: Vec<usize> = (0..ranges.len()).filter(is_valid).collect();
        order.sort_unstable_by_key(|&it| ranges[it].0);
        let (mut runs, mut total) = (Vec::<(u64, usize)>::new(), 0);
        let mut places = vec![None; ranges.len()];
        for index in order {
            let (address, length) = ranges[index];
            let is_near =
                |run: &(u64, usize)| gap.is_some_and(|gap| address - run.0 <= run.1 as u64 + gap);
            if !runs.last().is_some_and(is_near) {
                total += runs.last().map_or(0, |it| it.1);
                runs.push((address, 0));
            }
            let run = runs.len() - 1;
            let offset = (address - runs[run].0) as usize;
            runs[run].1 = runs[run].1.max(offset + length);
            places[index] = Some((run, total + offset..total + offset + length));
        }
        let mut bytes = vec![0; total + runs.last().map_or(0, |it| it.1)];
        let is_read = memory.read_each(&runs, &mut bytes);
        let places =
            places.into_iter().map(|it| it.filter(|(run, _)| is_read[*run]).map(|it| it.1));
        Self { bytes, places: places.collect() }
    }

    pub fn get(&self, index: usize) -> Option<&[u8]> {
        self.bytes.get(self.places.get(index)?.clone()?)
    }

    pub fn get_mut(&mut self, index: usize) -> Option<&mut [u8]> {
        self.bytes.get_mut(self.places.get(index)?.clone()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each byte is the low byte of its address, but for a hole.
    struct Holed;

    impl Memory for Holed {
        fn read(&self, address: u64, into: &mut [u8]) -> bool {
            let range = address..address + into.len() as u64;
            into.iter_mut().zip(range.clone()).for_each(|(byte, at)| *byte = at as u8);
            !range.contains(&50)
        }
    }

    #[test]
    fn a_hole_or_a_bad_address_costs_only_its_own_range() {
        let batch =
            Batch::read(&Holed, &[(60, 2), (10, 3), (49, 4), (0, 8), (u64::MAX, 8), (11, 1)]);
        let got: Vec<Option<&[u8]>> = (0..6).map(|it| batch.get(it)).collect();
        assert_eq!(got, [Some(&[60, 61][..]), Some(&[10, 11, 12]), None, None, None, Some(&[11])]);
    }
}
