//! A goroutine's pprof labels.

use std::sync::Arc;

use foldhash::HashMap;
use gdump_parse::mark::Quoted;

use crate::memory::{Memory, byte, word};
use crate::runtime::Types;

const MAX_LABELS: usize = 64;
const MAX_TEXT_BYTES: u64 = 4096;
/// A key and a value, each a string.
const PAIR_BYTES: usize = 32;

/// Each set that has been read, as Go prints it. Many goroutines share one.
#[derive(Debug, Default)]
pub(crate) struct Labels(HashMap<u64, Option<Arc<str>>>);

impl Labels {
    pub fn at(&mut self, memory: &dyn Memory, types: &Types, address: u64) -> Option<Arc<str>> {
        let read = || {
            let mut pairs = if types.has_label_map {
                in_map(memory, address)
            } else {
                in_slice(memory, address)
            }?;
            pairs.sort();
            let pairs: Vec<String> = pairs
                .iter()
                .map(|(key, value)| format!("{}: {}", Quoted(key), Quoted(value)))
                .collect();
            (!pairs.is_empty()).then(|| format!("{{{}}}", pairs.join(", ")).into())
        };
        (address != 0).then(|| self.0.entry(address).or_insert_with(read).clone())?
    }
}

fn pair(memory: &dyn Memory, key: &[u8], value: &[u8]) -> Option<(String, String)> {
    let text = |header: &[u8]| {
        let length = word(header, 8);
        let bytes = memory.bytes(word(header, 0), length.min(MAX_TEXT_BYTES), MAX_TEXT_BYTES)?;
        let more = if length > MAX_TEXT_BYTES { "..." } else { "" };
        Some(format!("{}{more}", String::from_utf8_lossy(&bytes)))
    };
    Some((text(key)?, text(value)?))
}

fn in_slice(memory: &dyn Memory, address: u64) -> Option<Vec<(String, String)>> {
    let header = memory.array::<16>(address)?;
    let length = word(&header, 8).min(MAX_LABELS as u64) * PAIR_BYTES as u64;
    let pairs = memory.bytes(word(&header, 0), length, length)?;
    Some(pairs.chunks(PAIR_BYTES).filter_map(|it| pair(memory, it, &it[16..])).collect())
}

/// A map of Go 1.23 or earlier has buckets of eight tags, eight keys, eight values and a link.
fn in_map(memory: &dyn Memory, address: u64) -> Option<Vec<(String, String)>> {
    const BUCKET_BYTES: usize = 8 + 8 * PAIR_BYTES + 8;
    const LEAST_FULL_TAG: u8 = 5;
    let header = memory.array::<32>(memory.word(address)?)?;
    let count = 1_u64 << byte(&header, 9).min(4);
    // While it grows, some are still in the old buckets, of which there are half as many.
    let arrays = [(word(&header, 16), count), (word(&header, 24), count / 2)]
        .into_iter()
        .filter(|it| it.0 != 0);
    let mut buckets: Vec<u64> = arrays
        .flat_map(|(start, count)| {
            (0..count).map(move |it| start.wrapping_add(it * BUCKET_BYTES as u64))
        })
        .collect();
    let mut pairs = Vec::new();
    for _ in 0..MAX_LABELS {
        let Some(next) = buckets.pop() else { break };
        let bucket = memory.array::<BUCKET_BYTES>(next)?;
        let full = (0..8).filter(|&it| bucket[it] >= LEAST_FULL_TAG);
        pairs.extend(
            full.filter_map(|it| pair(memory, &bucket[8 + 16 * it..], &bucket[136 + 16 * it..])),
        );
        buckets.extend(Some(word(&bucket, BUCKET_BYTES - 8)).filter(|&it| it != 0));
    }
    pairs.truncate(MAX_LABELS);
    Some(pairs)
}
