//! Looks for several texts at once.

use aho_corasick::{AhoCorasick, MatchKind};

pub(crate) fn searcher(texts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Option<AhoCorasick> {
    // Only a leftmost search is vectorised.
    AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(texts).ok()
}
